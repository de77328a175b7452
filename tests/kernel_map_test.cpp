#include "separa/kernel_map.hpp"

#include "separa/pipeline.hpp"
#include "support/compare.hpp"
#include "support/errors.hpp"
#include "support/splits.hpp"

namespace kernel_map_test {

using Eigen::Index;
using Eigen::MatrixXd;
using separa::fit_kernel_map;
using separa::KernelOptions;
using support::normal_matrix;

TEST_CASE("the inner product of a mapped row and a mapped landmark is their Gaussian kernel") {
  const MatrixXd X =
      (normal_matrix(200, 5, 1).array() + 1e4).matrix() * support::random_units(5, 4, 1).asDiagonal();
  const std::optional<double> bandwidth = GENERATE(std::optional<double>(), std::optional(0.7));
  const auto map = fit_kernel_map(X, {30, bandwidth});
  const double width = bandwidth.value_or(std::sqrt(5.0));
  CHECK(map.bandwidth() == width);
  const MatrixXd landmarks = map.landmarks();
  const Eigen::RowVectorXd deviations =
      (X.rowwise() - X.colwise().mean()).colwise().norm() / std::sqrt(200.0);
  MatrixXd kernel(200, map.outputs());
  for (Index i = 0; i < 200; ++i) {
    for (Index c = 0; c < map.outputs(); ++c) {
      kernel(i, c) =
          std::exp(-(X.row(i) - landmarks.row(c)).cwiseQuotient(width * deviations).squaredNorm() / 2);
    }
  }
  CHECK(support::absolute_error(map.transform(X).lazyProduct(map.transform(landmarks).transpose()), kernel) <
        1e-5);
}

TEST_CASE("a landmark is random, or the plain mean of five distinct rows or more, each in no other") {
  // Row i is 1 in column i alone, so a mean shows its rows, and a random point has negative entries.
  const MatrixXd X = MatrixXd::Identity(80, 80).replicate(GENERATE(1, 2), 1);
  Eigen::VectorXd weights = Eigen::VectorXd::Ones(X.rows());
  weights(3) = GENERATE(1, 1000);
  const MatrixXd all = fit_kernel_map(X, weights, {GENERATE(5, 1000)}).landmarks();
  std::vector<Index> means;
  for (Index c = 0; c < all.rows(); ++c) {
    if (all.row(c).minCoeff() > -1e-9) means.push_back(c);
  }
  REQUIRE(means.size() >= 5);
  const Eigen::ArrayXXd landmarks = all(means, Eigen::seqN(0, 80));
  const Eigen::ArrayXXd members = (landmarks > 1e-9).cast<double>();
  CHECK(members.rowwise().sum().minCoeff() >= 5);
  CHECK(members.colwise().sum().maxCoeff() == 1);
  CHECK(support::absolute_error(landmarks.matrix(), (members.colwise() / members.rowwise().sum()).matrix()) <
        1e-9);
}

TEST_CASE("no landmark rounds to a row") {
  const double step = GENERATE(1.0, 0.1);
  for (unsigned seed = 0; seed < 5; ++seed) {
    // Rows that differ from one of ten patterns in a few answers, so that the majority is often a row.
    const MatrixXd patterns = (normal_matrix(10, 40, seed).array() > 0).cast<double>();
    const MatrixXd flips = (normal_matrix(300, 40, seed + 50).array() > 1.7).cast<double>();
    const MatrixXd X = (patterns.replicate(30, 1) - flips).cwiseAbs();
    const MatrixXd rounded = (fit_kernel_map(MatrixXd(step * X)).landmarks() / step).array().round();
    CHECK(rounded.rows() >= 30);
    for (Index c = 0; c < rounded.rows(); ++c)
      CHECK((X.rowwise() - rounded.row(c)).rowwise().norm().minCoeff() > 0.5);
  }
}

TEST_CASE("the kernel discriminant solves exclusive or and a chessboard, whose few rows all repeat") {
  const int side = GENERATE(2, 3);
  support::Sample data{MatrixXd(180, 2), {}};
  for (int i = 0; i < 180; ++i) {
    data.X.row(i) << i % side, i / side % side;
    data.y.push_back((i % side + i / side % side) % 2);
  }
  separa::LdaOptions textbook;
  textbook.shrinkage = separa::Shrinkage::none();
  CHECK(separa::fit_pipeline(data.X, data.y, KernelOptions{}, textbook).predict(data.X) == data.y);
  const MatrixXd landmarks = fit_kernel_map(data.X).landmarks();
  CHECK((landmarks.array() - landmarks.array().round()).matrix().rowwise().norm().minCoeff() > 1e-3);
}

TEST_CASE("a kernel map depends on its seed, and not on constants or rows without weight") {
  MatrixXd X = normal_matrix(70, 3, 3);
  const MatrixXd plain = fit_kernel_map(MatrixXd(X.topLeftCorner(60, 2))).transform(MatrixXd(X.leftCols(2)));
  X.col(2).setConstant(0.1);
  Eigen::VectorXd weights = Eigen::VectorXd::Ones(70);
  weights.tail(10).setZero();
  CHECK(support::absolute_error(fit_kernel_map(X, weights).transform(X), plain) < 1e-6);
  CHECK(fit_kernel_map(X).transform(X) == fit_kernel_map(X).transform(X));
  CHECK(support::absolute_error(fit_kernel_map(X, {1000, {}, 1}).landmarks(), fit_kernel_map(X).landmarks()) >
        0.1);
}

TEST_CASE("the default kernel discriminant beats LDA on real data") {
  const auto [name, most] = GENERATE(std::pair("digits", 4.5), std::pair("wdbc", 4.5),
                                     std::pair("vowel", 47.0), std::pair("waveform", 18.0));
  CAPTURE(name);
  const auto split = support::load_split(name);
  if (!split) return;
  const auto model =
      separa::fit_pipeline(split->train.X, split->train.y, KernelOptions{}, separa::LdaOptions{});
  CHECK(support::percent_wrong(model, split->test) <= most);
}

TEST_CASE("on two rings the kernel discriminant is within a point of the Bayes error") {
  const support::Sample train = support::two_rings(1000, GENERATE(1U, 3U, 4U, 5U));
  const auto model = separa::fit_pipeline(train.X, train.y, KernelOptions{}, separa::LdaOptions{});
  const support::Sample test = support::two_rings(6000, 2);
  double bayes = 0;  // The error, on the same rows, of the circle midway between the rings.
  for (Index i = 0; i < 6000; ++i) bayes += (test.X.row(i).norm() > 1.5) != (i % 2 == 1) ? 100.0 / 6000 : 0;
  CHECK(support::percent_wrong(model, test) <= bayes + 1);
}

TEST_CASE("a kernel map takes any finite row, and refuses bad input by name") {
  MatrixXd X = normal_matrix(30, 2, 4);
  const auto map = fit_kernel_map(X);
  CHECK(map.transform(MatrixXd{{1e300, -1e300}}).isZero(0));
  CHECK_REFUSED(fit_kernel_map(X, {0}), invalid_option, "landmarks");
  CHECK_REFUSED(fit_kernel_map(X, {10, -1}), invalid_option, "bandwidth");
  CHECK_REFUSED(fit_kernel_map(MatrixXd(X.topRows(2))), too_few_rows, "3 rows");
  CHECK_REFUSED(fit_kernel_map(MatrixXd(0 * X)), singular, "all rows are equal");
  CHECK_REFUSED(map.transform(MatrixXd(X.leftCols(1))), size_mismatch, "1 columns");
  X(7, 1) = std::nan("");
  CHECK_REFUSED(fit_kernel_map(X), not_finite, "row 7, column 1");
  CHECK_REFUSED(map.transform(X), not_finite, "row 7, column 1");
}

}  // namespace kernel_map_test
