#include <iostream>
#include <separa/separa.hpp>

#include "../support/csv.hpp"

namespace {

using Labels = std::vector<std::string>;

/// Returns whether the robust fit undoes the damage.
bool outliers(Eigen::MatrixXd X, const Labels& y) {
  const Eigen::MatrixXd clean = X;
  for (Eigen::Index i = 0; i < 150; i += 25) X(i, i % 2 + 2) *= 100;  // Six lost decimal points.

  // [outliers]
  const auto outliers = separa::find_outliers(X, y);
  for (const Eigen::Index i : outliers.rows()) std::cout << i << ' ';  // 0 25 50 75 100 125
  const auto robust = separa::fit_lda(X, y, outliers.weights());
  // [/outliers]

  const auto errors = [&](const auto& model) {
    return separa::confusion_matrix(y, model.predict(clean)).errors();
  };
  std::cout << "\nErrors with and without them: " << errors(separa::fit_lda(X, y)) << ' ' << errors(robust)
            << "\n\n";
  return outliers.rows().size() == 6 && errors(robust) <= 3;
}

bool selection(const Eigen::MatrixXd& X, const Labels& y, const Labels& names) {
  // [selection]
  separa::SelectionOptions options;
  options.max_features = 3;
  const auto chosen = separa::select_features(X, y, options);
  std::cout << separa::summary(chosen, names);
  const auto lda = separa::fit_lda(chosen.transform(X), y);
  // [/selection]

  return chosen.features() == std::vector<Eigen::Index>{27, 20, 21} &&
         separa::f_to_remove_tests(lda)[0].p_value < 1e-9;
}

bool kernel(const Eigen::MatrixXd& X, const Labels& y) {
  // [kernel]
  const auto curved = separa::fit_pipeline(X, y, separa::KernelOptions{}, separa::LdaOptions{});
  const auto labels = curved.predict(X);

  const auto map = separa::fit_kernel_map(X);
  const auto kernel_pca = separa::fit_pca(map.transform(X), separa::PcaOptions{2});
  // [/kernel]

  return separa::confusion_matrix(y, labels).errors() < 15 && kernel_pca.variances().size() == 2;
}

bool pipeline(const Eigen::MatrixXd& X, const Labels& y) {
  // [pipeline]
  separa::PcaOptions reduce;
  reduce.components = 10;
  reduce.standardize = true;
  const auto fit = [&](const auto& rows, const auto& labels) {
    return separa::fit_pipeline(rows, labels, reduce, separa::LdaOptions{});
  };
  const auto validated = separa::cross_validate(X, y, 10, fit);
  const Eigen::MatrixXd weights = fit(X, y).coefficients();  // One row for each of the 30 raw columns.
  // [/pipeline]

  std::cout << "\nPCA, then LDA: " << validated.errors << " errors\n";
  return validated.error_rate() < 0.06 && weights.rows() == 30;
}

}  // namespace

int main() {
  const auto iris = example::read_csv(SEPARA_EXAMPLE_DATA "/iris.csv");
  const auto [names, X, y] = example::read_csv(SEPARA_EXAMPLE_DATA "/wdbc.csv");
  return outliers(iris.X, iris.y) && selection(X, y, names) && kernel(X, y) && pipeline(X, y) ? 0 : 1;
}
