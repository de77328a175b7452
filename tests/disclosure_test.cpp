// What a default file of a classifier does not give away. A column that varies in one row of a class makes
// its column of the scatter matrix a multiple of that row less the mean.
#include <separa/json.hpp>
#include <separa/sparse.hpp>

#include "support/trials.hpp"

namespace disclosure_test {

using namespace support;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// The largest correlation, over all covariances in a QDA's file, of column 0 of one with the row less its
/// class's mean. The first feature itself is left out.
double resemblance(const separa::Qda<>& fitted, const Sample& data, const VectorXd& weights, Index row) {
  const auto qda = separa::from_json<separa::Qda<>>(separa::to_json(fitted));
  const Index p = data.X.cols() - 1;
  const MatrixXd means = Doubles(textbook::summarize(data.X, data.y, weights).means);
  const VectorXd secret = (data.X.row(row) - means.row(row % 2)).tail(p).normalized();
  const VectorXd columns[] = {qda.covariance(0).col(0).tail(p), qda.covariance(1).col(0).tail(p)};
  // The pooled share is taken out too, as whoever has the file could.
  const auto own = [&](std::size_t k) -> VectorXd {
    return qda.pooling()[1 - k] * columns[k] - qda.pooling()[k] * columns[1 - k];
  };
  double largest = 0;
  for (const VectorXd& column : {columns[0], columns[1], own(0)}) {
    if (column.norm() > 1e-12) largest = std::max(largest, std::abs(column.normalized().dot(secret)));
  }
  return largest;
}

TEST_CASE("a default QDA's file does not hold the one row that has a flag", "[disclosure]") {
  // Plenty of rows, few, and wide data.
  const auto [n, p] = GENERATE(table<Index, Index>({{400, 12}, {40, 12}, {30, 70}}));
  const double level = GENERATE(0.0, 3.0);
  const double weight = GENERATE(1.0, 2.5);
  CAPTURE(n, p, level, weight);
  Sample data = gaussian_classes(n, p, 2, 1);
  data.X.col(0) = VectorXd::Unit(n, 7).array() + level;
  VectorXd weights = VectorXd::Ones(n);
  weights(7) = weight;
  const separa::QdaOptions named{{}, 0.5, 0.1};
  CHECK(resemblance(separa::fit_qda(data.X, data.y, weights, named), data, weights, 7) > 0.999);

  const auto qda = separa::fit_qda(data.X, data.y, weights);
  CHECK(qda.report().rare_features == std::vector<Index>{0});
  CHECK(resemblance(qda, data, weights, 7) == 0);
  const Eigen::SparseMatrix<double> sparse = data.X.sparseView();
  CHECK(resemblance(separa::fit_qda(sparse, data.y, weights), data, weights, 7) == 0);
  if (weight != 1) return;
  separa::ClassMoments<int> moments(p);
  moments.add(data.X, data.y);
  CHECK(resemblance(separa::fit_qda(moments), data, weights, 7) == 0);
}

TEST_CASE("a flag of one row in each class, or of one row and its copy, is hidden too", "[disclosure]") {
  Sample data = gaussian_classes(GENERATE(400, 40), 12, 2, 2);
  const VectorXd ones = VectorXd::Ones(data.X.rows());
  data.X.col(0) = VectorXd::Unit(data.X.rows(), 7);
  data.X.row(GENERATE(8, 9)) = data.X.row(7);
  CHECK(resemblance(separa::fit_qda(data.X, data.y), data, ones, 7) == 0);
}

TEST_CASE("hiding a rare flag costs a faint direction none of its digits", "[disclosure]") {
  Sample data = gaussian_classes(400, 4, 2, 3);
  data.X = on_grid(data.X);
  data.X.col(0) = VectorXd::Unit(400, 7);
  for (Index i = 0; i < 400; i += 2) data.X(i, 2) += 4;
  MatrixXd hard = data.X;
  hard.col(2) = hard.col(1) + 0x1p-28 * hard.col(2);
  CHECK(absolute_error(separa::fit_qda(hard, data.y).predict_proba(hard),
                       separa::fit_qda(data.X, data.y).predict_proba(data.X)) <= 1e-5);
}

TEST_CASE("a linear model's file holds a few numbers for each feature and class, and no covariance",
          "[disclosure]") {
  const Sample data = gaussian_classes(GENERATE(600, 30), 50, 2, 4);
  const auto lda = separa::fit_lda(data.X, data.y);
  const nlohmann::json file = separa::to_json(lda);
  CHECK(file.flatten().size() < 15 * 50);
  const auto loaded = separa::from_json<separa::Lda<>>(file);
  CHECK(absolute_error(loaded.with_priors({0.2, 0.8}).predict_proba(data.X),
                       lda.with_priors({0.2, 0.8}).predict_proba(data.X)) <= 1e-12);
  CHECK_THROWS_WITH(loaded.mahalanobis(data.X), ContainsSubstring("SaveOptions::covariance"));
}

}  // namespace disclosure_test
