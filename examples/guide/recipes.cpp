// The code of docs/recipes.md. Each recipe checks its own result.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <optional>
#include <random>
#include <separa/separa.hpp>
#include <separa/sparse.hpp>

#include "../support/csv.hpp"
#include "../support/spectra.hpp"

namespace {

using Eigen::Index;
using Sparse = Eigen::SparseMatrix<double>;

std::vector<int> alternating(Index rows) {
  std::vector<int> y;
  for (Index i = 0; i < rows; ++i) y.push_back(static_cast<int>(i % 2));
  return y;
}

bool spectra() {
  const auto [X, oils, bottles] = example::simulate_spectra(30, 1);

  // [spectra]
  const auto folds = separa::Folds::grouped(bottles, 5);  // A bottle's replicates stay together.
  const Eigen::MatrixXd slopes = X.rightCols(X.cols() - 1) - X.leftCols(X.cols() - 1);
  const double raw_error = separa::cross_validate_lda(X, oils, folds).error_rate();
  const double slope_error = separa::cross_validate_lda(slopes, oils, folds).error_rate();
  // [/spectra]

  std::cout << "Spectra: errors of " << raw_error << " and " << slope_error << ".\n";
  return std::min(raw_error, slope_error) < 1.0 / 3;  // Half that of guessing.
}

/// The first 10 of 400 genes differ between the classes.
bool genes() {
  Eigen::MatrixXd X = example::noise(40, 400, 1);
  const std::vector<int> y = alternating(X.rows());
  for (Index i = 0; i < X.rows(); i += 2) X.row(i).head(10).array() += 2;

  // [genes]
  const double error = separa::cross_validate_lda(X, y, 5).error_rate();
  const auto ranking = separa::rank_features(separa::fit_lda(X, y));  // The best gene is first.
  // [/genes]

  const auto is_planted = [](const separa::RankedFeature& gene) { return gene.feature < 10; };
  const auto found = std::count_if(ranking.begin(), ranking.begin() + 10, is_planted);
  std::cout << "Genes: an error of " << error << ", and " << found << " planted genes in the top 10.\n";
  return error < 0.15 && found >= 8;
}

/// Documents of 10 to 50 words, on two topics in turn. A quarter of the words are the topic's own.
Sparse word_counts(Index documents, unsigned seed) {
  std::mt19937 engine(seed);
  const auto below = [&engine](unsigned bound) { return static_cast<int>(engine() % bound); };
  std::vector<Eigen::Triplet<double>> words;
  for (int i = 0; i < documents; ++i) {
    for (int left = 10 + below(41); left > 0; --left)
      words.emplace_back(i, below(4) == 0 ? 30 * (i % 2) + below(30) : below(1000), 1);
  }
  Sparse counts(documents, 1000);
  counts.setFromTriplets(words.begin(), words.end());
  return counts;
}

bool text() {
  const Sparse counts = word_counts(80, 1);
  const Sparse new_counts = word_counts(100, 2);
  const std::vector<int> topics = alternating(counts.rows());

  // [text]
  const Eigen::ArrayXd documents = counts.cwiseSign().transpose() * Eigen::VectorXd::Ones(counts.rows());
  const Eigen::VectorXd idf = 1 + (static_cast<double>(1 + counts.rows()) / (1 + documents)).log();
  const auto tf_idf = [&idf](const Sparse& rows) -> Sparse {
    const Sparse S = rows.unaryExpr([](double count) { return std::log1p(count); }) * idf.asDiagonal();
    const Eigen::VectorXd squares = S.cwiseAbs2() * Eigen::VectorXd::Ones(S.cols());
    return squares.cwiseSqrt().cwiseInverse().asDiagonal() * S;  // Rows of length 1.
  };
  const auto model =
      separa::fit_pipeline(tf_idf(counts), topics, separa::PcaOptions{300}, separa::LdaOptions{});
  const auto predicted = model.predict(tf_idf(new_counts));
  // [/text]

  const double accuracy = separa::accuracy(separa::confusion_matrix(alternating(100), predicted));
  std::cout << "Text: an accuracy of " << accuracy << ".\n";
  return accuracy > 0.9;
}

/// Each batch is judged before its labels arrive.
bool stream() {
  const example::Table table = example::read_csv(SEPARA_EXAMPLE_DATA "/wdbc.csv");
  const Index p = table.X.cols();

  // [stream]
  separa::PooledMoments<std::string> moments(p);
  std::vector<std::pair<Eigen::MatrixXd, std::vector<std::string>>> kept;
  const auto reread = [&kept](auto add) {
    for (const auto& [X, y] : kept) add(X, y);
  };
  const auto learn = [&](const Eigen::MatrixXd& X, const std::vector<std::string>& y) {
    moments.add(X, y);
    if (moments.rows() > 10 * p) {
      kept.clear();
      return separa::fit_lda(moments);
    }
    kept.emplace_back(X, y);
    return separa::fit_lda(separa::with_rereading(moments, reread));
  };
  const auto answer = [](const auto& model, const auto& x) -> std::string {
    return model.predict_proba_one(x).maxCoeff() >= 0.9 ? model.predict_one(x) : "unsure";
  };
  // [/stream]

  constexpr Index batch = 70;
  std::optional<separa::Lda<double, std::string>> model;
  int judged = 0;
  int answered = 0;
  int wrong = 0;
  int wrong_if_forced = 0;
  for (Index first = 0; first + batch <= table.X.rows(); first += batch) {
    const Eigen::MatrixXd X = table.X.middleRows(first, batch);
    const std::vector<std::string> y(table.y.begin() + first, table.y.begin() + first + batch);
    for (Index i = 0; model && i < batch; ++i, ++judged) {
      const std::string& label = y[static_cast<std::size_t>(i)];
      const std::string said = answer(*model, X.row(i));
      answered += said != "unsure" ? 1 : 0;
      wrong += said != "unsure" && said != label ? 1 : 0;
      wrong_if_forced += model->predict_one(X.row(i)) != label ? 1 : 0;
    }
    model = learn(X, y);
  }
  std::cout << "Stream: " << answered << " of " << judged << " answered, with " << wrong
            << " errors in place of " << wrong_if_forced << ".\n";
  return 3 * answered > 2 * judged && 2 * wrong < wrong_if_forced;
}

/// Three traits have four questions each, on a scale from 1 to 5. A tenth of the answers are 9, for
/// "skipped".
bool survey() {
  const Eigen::MatrixXd traits = example::noise(300, 3, 1);
  const Eigen::MatrixXd skips = example::noise(300, 12, 2);
  Eigen::MatrixXd answers = 0.7 * example::noise(300, 12, 3);
  std::vector<std::string> questions;
  for (Index j = 0; j < answers.cols(); ++j) {
    answers.col(j) += traits.col(j / 4);
    questions.push_back("q" + std::to_string(j + 1));
  }
  answers = (skips.array() > 1.28).select(9, (answers.array() + 3).round().max(1).min(5));

  // [survey]
  const Eigen::MatrixXd cells = (answers.array() == 9).select(NAN, answers);  // 9 means "skipped".
  const auto X = separa::with_missing(cells);
  separa::ParallelOptions options;
  options.standardize = true;
  const auto keep = separa::parallel_analysis(X, options);
  const auto factors = separa::varimax(separa::fit_pca(X, keep.pca_options()));
  std::cout << separa::summary(factors, questions);     // The questions, grouped by factor.
  const Eigen::MatrixXd scores = factors.transform(X);  // One row for each respondent.
  // [/survey]

  const Eigen::MatrixXd correlations = traits.transpose() * scores / 300;
  return keep.components() == 3 && correlations.cwiseAbs().rowwise().maxCoeff().minCoeff() > 0.75;
}

}  // namespace

int main() { return spectra() && genes() && text() && stream() && survey() ? 0 : 1; }
