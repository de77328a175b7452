#include "separa/ranking.hpp"

#include "support/compare.hpp"
#include "support/datasets.hpp"
#include "support/random.hpp"

namespace ranking_test {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using support::absolute_error;

template <class Model>
VectorXd shares_of(const Model& model) {
  VectorXd shares = VectorXd::Constant(model.features(), -1);
  double previous = 1;
  for (const auto [feature, share] : separa::rank_features(model)) {
    REQUIRE(share <= previous);
    shares(feature) = previous = share;
  }
  return shares;
}

std::vector<int> in_turn(Index rows, int classes) {
  std::vector<int> y;
  for (Index i = 0; i < rows; ++i) y.push_back(static_cast<int>(i % classes));
  return y;
}

TEST_CASE("the shares of iris are those of SciPy's matrix root and logarithm, in any units") {
  const auto iris = support::load_dataset("iris")->train;
  const MatrixXd X = iris.X * support::random_units(4, GENERATE(0, 6), 1).asDiagonal();
  std::vector<int> y(150);
  for (std::size_t i = 0; i < y.size(); ++i) y[i] = static_cast<int>(i / 50);
  const Eigen::Vector4d linear(0.0034220874, 0.1253823273, 0.5254274817, 0.3457681036);
  const Eigen::Vector4d quadratic(0.0090306904, 0.1243723369, 0.5200479891, 0.3465489836);
  separa::MdaOptions one_each;
  one_each.subclasses = 1;
  CHECK(absolute_error(shares_of(separa::fit_lda(X, y)), linear) <= 1e-9);
  CHECK(absolute_error(shares_of(separa::fit_mda(X, y, one_each)), linear) <= 1e-9);
  CHECK(absolute_error(shares_of(separa::fit_qda(X, y)), quadratic) <= 1e-9);
}

TEST_CASE("features that work only together rank first, and near copies of noise do not") {
  MatrixXd X = support::normal_matrix(600, 6, 2);
  const auto y = in_turn(600, 2);
  X.col(0) *= 1e6;
  for (Index i = 0; i < X.rows(); ++i) X(i, 1) += X(i, 0) + 4.0 * static_cast<double>(i % 2);
  X.col(3) = X.col(2) + 1e-3 * X.col(3);
  X.col(5).setConstant(7);
  for (const VectorXd& shares : {shares_of(separa::fit_lda(X, y)), shares_of(separa::fit_qda(X, y))}) {
    CHECK(shares.head(2).sum() > 0.97);  // Each other feature gets about 1 / n by chance.
    CHECK(shares.head(2).minCoeff() > 0.4);
    CHECK(shares(5) == 0);
  }
}

TEST_CASE("QDA ranks a feature that differs only in spread, among few features or many") {
  MatrixXd X = support::normal_matrix(120, GENERATE(5, 1300), 3);
  const auto y = in_turn(120, 2);
  for (Index i = 0; i < X.rows(); i += 2) X(i, 3) *= 30;
  separa::QdaOptions unpooled;
  unpooled.pooling = separa::Pooling::none();
  unpooled.shrinkage = separa::Shrinkage::fixed(0.1);
  CHECK(separa::rank_features(separa::fit_qda(X, y, unpooled))[0].feature == 3);
  for (Index i = 0; i < X.rows(); i += 2) X(i, 1) += 3;
  CHECK(separa::rank_features(separa::fit_lda(X, y))[0].feature == 1);
}

TEST_CASE("a feature that gives the class away takes the whole ranking") {
  MatrixXd X = support::normal_matrix(60, 3, 4);
  const auto y = in_turn(60, 3);
  for (Index i = 0; i < X.rows(); ++i) X(i, 2) = static_cast<double>(i % 3);
  CHECK(shares_of(separa::fit_lda(X, y))(2) > 0.99);
  CHECK(shares_of(separa::fit_qda(X, y))(2) > 0.99);
}

}  // namespace ranking_test
