// Prints, as JSON, our side of each row of the scikit-learn table in docs/porting.md, for the data set in
// argv[1].
#include <iostream>
#include <nlohmann/json.hpp>
#include <separa/separa.hpp>

#include "../../examples/support/csv.hpp"

int main(int /*count*/, char** arguments) {
  const example::Table table = example::read_csv(arguments[1]);
  const Eigen::MatrixXd& X = table.X;
  nlohmann::json results;
  const auto put = [&results](const char* name, const Eigen::MatrixXd& m) {
    for (const auto& row : m.rowwise()) results[name].push_back(std::vector<double>(row.begin(), row.end()));
  };
  constexpr auto ml = separa::Divisor::maximum_likelihood;

  put("pca_whitened", separa::fit_pca(X, separa::PcaOptions{2, {}, false, true}).transform(X));
  put("pca_fraction", separa::fit_pca(X, separa::PcaOptions{{}, 0.95}).components());
  const auto scaled = separa::fit_pca(X, separa::PcaOptions{2, {}, true, false, true, ml});
  put("scaled_scores", scaled.transform(X));
  put("scaled_variances", scaled.variances());
  put("scaled_whitened", separa::fit_pca(X, separa::PcaOptions{2, {}, true, true}).transform(X));
  put("scaled_whitened_ml", separa::fit_pca(X, separa::PcaOptions{2, {}, true, true, true, ml}).transform(X));

  separa::LdaOptions linear;
  linear.divisor = ml;
  const auto lda = separa::fit_lda(X, table.y, linear);
  put("lda", lda.predict_proba(X));
  put("lda_scores", lda.transform(X));
  put("directions", lda.directions());
  put("coefficients", lda.coefficients());
  put("intercepts", lda.intercepts());
  put("normal", lda.boundary(1, 0).normal);
  put("decision", lda.decision_function(X));
  std::vector<int> folds(table.y.size());
  for (std::size_t i = 0; i < folds.size(); ++i) folds[i] = static_cast<int>(i % 5);
  put("validated", separa::cross_validate_lda(X, table.y, separa::Folds::given(folds), linear).posteriors);
  put("left_out", separa::leave_one_out_lda(X, table.y, linear).posteriors);

  separa::QdaOptions quadratic;
  quadratic.divisor = ml;
  put("qda", separa::fit_qda(X, table.y, quadratic).predict_proba(X));
  const auto full = separa::fit_qda(X, table.y, quadratic);
  std::vector<Eigen::MatrixXd> diagonals;
  for (Eigen::Index k = 0; k < full.priors().size(); ++k)
    diagonals.emplace_back(full.covariance(k).diagonal().asDiagonal());
  const std::vector<double> shares(full.priors().begin(), full.priors().end());
  put("naive_bayes", separa::make_qda(full.classes(), full.means(), diagonals, shares).predict_proba(X));
  std::cout << results << '\n';
}
