#include "separa/outliers.hpp"

#include <algorithm>
#include <array>

#include "separa/lda.hpp"
#include "support/compare.hpp"
#include "support/errors.hpp"
#include "support/splits.hpp"

namespace outliers_test {

using Eigen::Index;
using Eigen::MatrixXd;
using Indices = std::vector<Index>;
using separa::find_outliers;
using support::normal_matrix;
using support::Sample;

/// Three Gaussian classes with the identity as their covariance.
Sample three_classes(Index rows, Index features, unsigned seed) {
  Sample data{normal_matrix(rows, features, seed), {}};
  for (int i = 0; i < rows; ++i) data.X(i, i % 3 / 2) += 2.5 * std::min(data.y.emplace_back(i % 3), 1);
  return data;
}

MatrixXd correlated(MatrixXd X) {
  for (Index j = 1; j < X.cols(); ++j) X.col(j) = 0.6 * X.col(j - 1) + 0.8 * X.col(j);
  return X;
}

TEST_CASE("the outliers of hbk are its first 14 rows, and those of bushfire are R's") {
  const std::string name = GENERATE("hbk", "bushfire");
  const auto set = support::load_dataset(name);
  if (!set) return;
  const MatrixXd& X = set->train.X;
  const auto expected = set->reference["outliers"].get<Indices>();
  const separa::Outliers textbook = find_outliers(X, {0.975});
  CHECK(textbook.rows() == expected);
  CHECK_THAT(textbook.cutoff(), WithinRel(std::sqrt(set->reference["cutoff"].get<double>()), 1e-8));
  // Both keep the same rows of bushfire, so there the distances differ only by a factor for small samples.
  const MatrixXd squares = support::to_matrix(set->reference["mcd"]["squared_distances"]);
  if (name == "bushfire") CHECK(support::entrywise_error(textbook.distances(), squares.cwiseSqrt()) < 0.08);
  if (name == "hbk") CHECK(find_outliers(X).rows() == expected);
}

TEST_CASE("under 0.2% of Gaussian rows are flagged, at any shape") {
  using Shape = std::array<int, 2>;
  const auto [rows, features] = GENERATE(Shape{5, 2}, Shape{12, 4}, Shape{25, 5}, Shape{50, 30},
                                         Shape{40, 300}, Shape{150, 30}, Shape{3000, 3});
  CAPTURE(rows, features);
  std::size_t flagged = 0;
  int seen = 0;
  for (unsigned seed = 0; seen < 1200; ++seed, seen += rows) {
    MatrixXd X = normal_matrix(rows, features, 2 * seed);
    X.colwise() += 2 * normal_matrix(rows, 1, 2 * seed + 1).col(0);
    flagged += find_outliers(X).rows().size();
  }
  CHECK(static_cast<double>(flagged) < 0.002 * seen);
}

TEST_CASE("the level is the share of many Gaussian rows that is kept") {
  const auto flagged = static_cast<double>(find_outliers(normal_matrix(5000, 3, 1), {0.975}).rows().size());
  CHECK_THAT(flagged / 5000, WithinAbs(0.025, 0.007));
}

TEST_CASE("LDA without the outliers withstands a fifth of the rows in a far cluster, or scattered") {
  const Index features = GENERATE(2, 10, 30);
  const double spread = GENERATE(0.0, 0.3, 30.0);
  CAPTURE(features, spread);
  Sample train = three_classes(600, features, 1);
  Sample test = three_classes(3000, features, 2);
  test.X = correlated(test.X);
  const double clean = support::percent_wrong(separa::fit_lda(correlated(train.X), train.y), test);
  const MatrixXd noise = spread * normal_matrix(120, features, 4);
  for (Index i = 0; i < 120; ++i) {  // The cluster of each class pulls it across the others.
    train.X.row(i) = noise.row(i);
    train.X(i, i % 3 / 2) += i % 3 == 0 ? 20 : -20;
  }
  train.X = correlated(train.X);
  const separa::Outliers outliers = find_outliers(train.X, train.y);
  CHECK(support::percent_wrong(separa::fit_lda(train.X, train.y, outliers.weights()), test) <= clean + 1.5);
  CHECK(support::percent_wrong(separa::fit_lda(train.X, train.y), test) > clean + 1.5);
}

TEST_CASE("leaving out the outliers of clean real data costs at most 2 points") {
  const auto split = support::load_split(GENERATE("iris", "wdbc", "waveform"));
  if (!split) return;
  const auto& [train, test] = *split;
  const auto robust = separa::fit_lda(train.X, train.y, find_outliers(train.X, train.y).weights());
  CHECK(support::percent_wrong(robust, test) <=
        support::percent_wrong(separa::fit_lda(train.X, train.y), test) + 2);
}

TEST_CASE("slips are found in tall and wide data and in small classes, whatever the units") {
  using Shape = std::array<int, 2>;
  const auto [rows, features] = GENERATE(Shape{18, 4}, Shape{60, 500}, Shape{90, 12}, Shape{7000, 2});
  CAPTURE(rows, features);
  Sample data = three_classes(rows, features, 5);
  data.X(4, 1) = 999;
  data.X(rows - 1, 0) = -1e200;
  const separa::Outliers outliers = find_outliers(data.X, data.y);
  CHECK(outliers.distances()(4) > 5 * outliers.cutoff());
  CHECK(outliers.distances()(rows - 1) > 5 * outliers.cutoff());
  CHECK(outliers.rows().size() <= 2 + static_cast<std::size_t>(rows) / 1000);
  CHECK(outliers.weights() == (outliers.distances().array() <= outliers.cutoff()).cast<double>().matrix());
  const MatrixXd rescaled =
      (data.X.array() + 100).matrix() * support::random_units(features, 6, 1).asDiagonal();
  CHECK(find_outliers(rescaled, data.y).rows() == outliers.rows());
}

/// Three classes of smooth curves, each a sum of 8 peaks, with a noise of 0.01.
Sample spectra(Index rows, unsigned seed) {
  const Eigen::ArrayXd places = Eigen::ArrayXd::LinSpaced(300, 0, 9);
  MatrixXd peaks(8, places.size());
  for (int b = 0; b < 8; ++b) peaks.row(b) = (-2 * (places - b - 1).square()).exp();
  Sample data = three_classes(rows, 8, seed);
  data.X = (1 + 0.1 * data.X.array()).matrix() * peaks + 0.01 * normal_matrix(rows, places.size(), seed + 50);
  return data;
}

TEST_CASE("spikes, dead stretches, shifts and noise are found in wide classes, and sound spectra are kept") {
  const unsigned seed = GENERATE(1U, 2U, 3U);
  CAPTURE(seed);
  Sample data = spectra(60, seed);
  CHECK(find_outliers(data.X, data.y).rows().empty());
  data.X(3, 100) += 0.5;
  data.X(10, 217) -= 0.5;
  data.X.row(20).array() += 0.3;
  data.X.row(31).segment(140, 20).setZero();
  data.X.row(42) += 0.04 * normal_matrix(1, data.X.cols(), seed + 100);
  data.X.row(53) += 0.05 * Eigen::RowVectorXd::LinSpaced(data.X.cols(), 0, 90).array().sin().matrix();
  CHECK(find_outliers(data.X, data.y).rows() == Indices{3, 10, 20, 31, 42, 53});
}

TEST_CASE("a class of noisier spectra, or of repeated ones, makes no outliers") {
  Sample data = spectra(60, 4);
  const MatrixXd noise = 0.05 * normal_matrix(60, data.X.cols(), 5);
  for (Index i = 0; i < 60; i += 3) data.X.row(i) += noise.row(i);
  for (Index i = 1; i < 30; i += 3) data.X.row(i + 30) = data.X.row(i);
  CHECK(find_outliers(data.X, data.y).rows().empty());
}

TEST_CASE("a row with a wrong label is an outlier only if the labels are given") {
  Sample data = three_classes(300, 3, 6);
  for (Index i = 0; i < 300; ++i) data.X(i, 2) += 10 * static_cast<double>(i % 3);
  data.y[9] = 2;
  CHECK(find_outliers(data.X, data.y).rows() == Indices{9});
  CHECK(find_outliers(data.X).rows().empty());
}

TEST_CASE("neither of two groups of nearly one size is taken for outliers") {
  MatrixXd X = normal_matrix(200, GENERATE(1, 2, 10, 80), 9);
  X.topRows(GENERATE(85, 100)).array() += GENERATE(12, 100);
  X(150, 0) = 1e4;
  const separa::Outliers outliers = find_outliers(X);
  CHECK(outliers.weights()(150) == 0);
  CHECK(outliers.rows().size() <= 2);  // One sound row may be flagged by chance.
}

TEST_CASE("ties, flags, constants and dependent columns make no outliers, and hide none") {
  const Index rows = GENERATE(24, 400);
  MatrixXd X = normal_matrix(rows, 6, 7);
  X.col(0).setConstant(3);
  X.col(1) = (X.col(1).array() > GENERATE(0.0, 1.5)).cast<double>();
  X.col(2) = X.col(2).cwiseMax(0);
  X.col(3) = X.col(3).array().round();
  X.col(4) = X.col(3) - X.col(5);
  CHECK(find_outliers(X).rows().empty());
  X(5, 2) = 999;
  CHECK(find_outliers(X).rows() == Indices{5});
}

TEST_CASE("no shape or mix of columns is refused, and most of each class is always kept") {
  for (unsigned seed = 0; seed < 120; ++seed) {
    const Index rows = 1 + seed * 7 % 61;
    const Index features = 1 + seed * 5 % 13;
    CAPTURE(seed, rows, features);
    MatrixXd X = normal_matrix(rows, features, seed);
    for (Index j = 0; j < features; ++j) {
      const Index kind = (j + seed) % (2 + seed % 6);
      if (kind == 0) X.col(j) = (X.col(j).array() > 1).cast<double>();
      if (kind == 2) X.col(j) = X.col(0);
      if (kind == 3) X.col(j) = (3 * X.col(j)).array().exp();
      if (kind == 4) X.col(j) = (X.col(j).array() * 1e-9).round() + 1e9;
    }
    if (seed % 4 == 0) X.topRows(rows / 2).rowwise() = X.row(rows - 1);
    const separa::Outliers outliers =
        find_outliers(X, seed % 3 == 0 ? separa::OutlierOptions{0.975} : separa::OutlierOptions{});
    CHECK(outliers.distances().allFinite());
    CHECK(2 * static_cast<Index>(outliers.rows().size()) <= rows);
  }
}

TEST_CASE("degenerate rows have no outliers, and bad input is refused by name") {
  CHECK(find_outliers(MatrixXd(MatrixXd::Ones(30, 3))).rows().empty());
  CHECK(find_outliers(MatrixXd{{1, 2}}).rows().empty());
  CHECK(find_outliers(MatrixXd{{1}, {500}, {2}}, std::vector<int>{0, 0, 1}).rows().empty());
  MatrixXd X = normal_matrix(20, 2, 8);
  CHECK_REFUSED(find_outliers(X, {97.5}), invalid_option, "such as 0.975", "97.5");
  CHECK_REFUSED(find_outliers(X, std::vector<int>(19)), size_mismatch, "20 rows but 19 labels");
  CHECK_REFUSED(find_outliers(MatrixXd(0, 2)), too_few_rows, "no rows");
  X(7, 1) = std::nan("");
  CHECK_REFUSED(find_outliers(X), not_finite, "row 7, column 1");
}

TEST_CASE("order statistics are those of std::sort, with ties or without") {
  for (const Index size : {1, 2, 7, 8, 9, 50, 301}) {
    for (const double step : {1e-9, 0.5, 100.0}) {
      Eigen::VectorXd values = (normal_matrix(size, 1, 5) / step).array().round();
      Eigen::VectorXd expected = values;
      std::sort(expected.begin(), expected.end());
      for (const Index rank : {Index{0}, size / 3, size - 1}) {
        CHECK(separa::detail::order_statistic(values, rank) == expected(rank));
      }
      separa::detail::Partitioner(size).sort(values.data(), size);
      CHECK(values == expected);
    }
  }
}

}  // namespace outliers_test
