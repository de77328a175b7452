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

/// The mean of a share over so many seeds.
template <class Share>
double mean_over(unsigned seeds, const Share& share) {
  double sum = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) sum += share(seed);
  return sum / seeds;
}

double share_flagged(const separa::Outliers& outliers) { return 1 - outliers.weights().mean(); }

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

/// Gaussian rows, most of whose variance is common to all features.
MatrixXd one_factor(Index rows, Index features, unsigned seed) {
  return normal_matrix(rows, features, 2 * seed).colwise() + 2 * normal_matrix(rows, 1, 2 * seed + 1).col(0);
}

TEST_CASE("nine Gaussian samples in ten have no outlier at all, at any shape") {
  using Shape = std::array<int, 2>;
  const Shape shape = GENERATE(Shape{5, 2}, Shape{12, 4}, Shape{25, 5}, Shape{50, 30}, Shape{40, 300},
                               Shape{150, 30}, Shape{3000, 3});
  CAPTURE(shape);
  CHECK(mean_over(30, [&](unsigned seed) {
          return find_outliers(one_factor(shape[0], shape[1], seed)).rows().empty() ? 1 : 0;
        }) >= 0.9);
}

TEST_CASE("the level is the share of many Gaussian rows that is kept") {
  const auto flagged = [](Index rows, Index features) {
    return mean_over(8, [=](unsigned seed) {
      return share_flagged(find_outliers(one_factor(rows, features, seed), {0.975}));
    });
  };
  CHECK_THAT(flagged(2000, 3), WithinAbs(0.025, 0.005));
  CHECK_THAT(flagged(200, 120), WithinAbs(0.025, 0.02));
}

TEST_CASE("long tails and nearby subgroups are not outliers") {
  const Index features = GENERATE(3, 20, 150);
  const bool skewed = GENERATE(true, false);
  CAPTURE(features, skewed);
  CHECK(mean_over(8, [&](unsigned seed) {
          MatrixXd X = one_factor(200, features, seed);
          if (skewed) X = (0.3 * X).array().exp();
          if (!skewed) X.topLeftCorner(40, features / 3).array() += 3;
          return share_flagged(find_outliers(X));
        }) < 0.04);
}

TEST_CASE("the cutoff grows over a tail, and stops at a gap") {
  Eigen::VectorXd powers = Eigen::VectorXd::LinSpaced(104, 0, 103);
  powers.tail(3).array() += 300;
  // Up to the gap, the median power is 50 and the upper quartile 75. The fence is three such steps further.
  CHECK_THAT(separa::detail::gross_cutoff((0.1 * powers).array().exp(), 1), WithinRel(std::exp(15), 1e-9));
}

TEST_CASE("LDA without the outliers withstands a fifth of the rows in a far cluster, or scattered") {
  const Index features = GENERATE(2, 10, 30);
  const double spread = GENERATE(0.0, 0.3, 30.0);
  CAPTURE(features, spread);
  Sample test = three_classes(1000, features, 100);
  test.X = correlated(test.X);
  const auto cost = [&](bool robust) {
    return mean_over(4, [&](unsigned seed) {
      Sample train = three_classes(600, features, seed);
      const double clean = support::percent_wrong(separa::fit_lda(correlated(train.X), train.y), test);
      const MatrixXd noise = spread * normal_matrix(120, features, seed + 50);
      for (Index i = 0; i < 120; ++i) {  // The cluster of each class pulls it across the others.
        train.X.row(i) = noise.row(i);
        train.X(i, i % 3 / 2) += i % 3 == 0 ? 20 : -20;
      }
      train.X = correlated(train.X);
      const Eigen::VectorXd weights =
          robust ? find_outliers(train.X, train.y).weights() : Eigen::VectorXd(Eigen::VectorXd::Ones(600));
      return support::percent_wrong(separa::fit_lda(train.X, train.y, weights), test) - clean;
    });
  };
  CHECK(cost(true) <= 1.5);
  CHECK(cost(false) > 1.5);
}

TEST_CASE("few rows of clean real data are flagged, and leaving them out costs at most 2 points") {
  const auto split = support::load_split(GENERATE("iris", "wdbc", "waveform", "vowel"));
  if (!split) return;
  const auto& [train, test] = *split;
  const separa::Outliers outliers = find_outliers(train.X, train.y);
  CHECK(share_flagged(outliers) < 0.06);
  CHECK(support::percent_wrong(separa::fit_lda(train.X, train.y, outliers.weights()), test) <=
        support::percent_wrong(separa::fit_lda(train.X, train.y), test) + 2);
}

TEST_CASE("nine in ten typos and far clusters are found in real data, tall or wide") {
  const support::Table table = support::load_dataset("wdbc")->train;
  const Index rows = GENERATE(569, 60);
  const bool cluster = GENERATE(false, true);
  CAPTURE(rows, cluster);
  const Eigen::RowVectorXd deviations =
      (table.X.rowwise() - table.X.colwise().mean()).colwise().norm() / std::sqrt(569.0);
  CHECK(mean_over(6, [&](unsigned seed) {
          MatrixXd X = table.X.topRows(rows);
          const Eigen::RowVectorXd shift =
              10 * normal_matrix(1, 30, seed).cwiseSign().cwiseProduct(deviations);
          Indices planted;
          for (Index i = seed; i < rows; i += cluster ? 10 : 20) {
            if (cluster) X.row(i) += shift;
            if (!cluster) X(i, (7 * i + seed) % 30) *= 100;
            planted.push_back(i);
          }
          return 1 - find_outliers(X).weights()(planted).mean();
        }) >= 0.9);
}

TEST_CASE("typos are found in tall and wide data and in small classes, whatever the units") {
  using Shape = std::array<int, 2>;
  const Shape shape = GENERATE(Shape{18, 4}, Shape{60, 500}, Shape{90, 12}, Shape{7000, 2});
  CAPTURE(shape);
  CHECK(mean_over(10, [&](unsigned seed) {
          Sample data = three_classes(shape[0], shape[1], seed);
          data.X(4, 1) = 30;
          data.X(shape[0] - 1, 0) = -1e200;
          const separa::Outliers outliers = find_outliers(data.X, data.y);
          CHECK(outliers.weights() ==
                (outliers.distances().array() <= outliers.cutoff()).cast<double>().matrix());
          const MatrixXd rescaled =
              (data.X.array() + 100).matrix() * support::random_units(shape[1], 6, 1).asDiagonal();
          CHECK(find_outliers(rescaled, data.y).rows() == outliers.rows());
          return outliers.rows() == Indices{4, shape[0] - 1} ? 1 : 0;
        }) >= 0.9);
}

/// Three classes of smooth curves, each a sum of 4 peaks, with a noise of 0.01.
Sample spectra(Index rows, unsigned seed) {
  const Eigen::ArrayXd places = Eigen::ArrayXd::LinSpaced(200, 0, 5);
  MatrixXd peaks(4, places.size());
  for (int b = 0; b < 4; ++b) peaks.row(b) = (-2 * (places - b - 1).square()).exp();
  Sample data = three_classes(rows, 4, seed);
  data.X =
      (1 + 0.1 * data.X.array()).matrix() * peaks + 0.01 * normal_matrix(rows, places.size(), seed + 500);
  return data;
}

TEST_CASE("spikes, dead stretches and noise are found in spectra, and sound ones are kept") {
  CHECK(mean_over(10, [](unsigned seed) {
          Sample data = spectra(120, seed);
          data.X(3, 100) += 2;
          data.X.row(31).segment(140, 20).setZero();
          data.X.row(41) += 0.1 * normal_matrix(1, data.X.cols(), seed + 100);
          return find_outliers(data.X, data.y).rows() == Indices{3, 31, 41} ? 1 : 0;
        }) >= 0.9);
}

TEST_CASE("a class of noisier spectra, or of repeated ones, makes no outliers") {
  CHECK(mean_over(10, [](unsigned seed) {
          Sample data = spectra(60, seed);
          const MatrixXd noise = 0.05 * normal_matrix(60, data.X.cols(), seed + 100);
          for (Index i = 0; i < 60; i += 3) data.X.row(i) += noise.row(i);
          for (Index i = 1; i < 30; i += 3) data.X.row(i + 30) = data.X.row(i);
          return share_flagged(find_outliers(data.X, data.y));
        }) < 0.01);
}

TEST_CASE("a row with a wrong label is an outlier only if the labels are given") {
  CHECK(mean_over(20, [](unsigned seed) {
          Sample data = three_classes(300, 3, seed);
          for (Index i = 0; i < 300; ++i) data.X(i, 2) += 10 * static_cast<double>(i % 3);
          data.y[9] = 2;
          return find_outliers(data.X, data.y).rows() == Indices{9} && find_outliers(data.X).weights()(9) == 1
                     ? 1
                     : 0;
        }) >= 0.9);
}

TEST_CASE("neither of two groups of like size is taken for outliers") {
  const Index features = GENERATE(1, 2, 10, 80);
  const Index second = GENERATE(75, 100);
  const double gap = GENERATE(12, 100);
  CAPTURE(features, second, gap);
  CHECK(mean_over(10, [&](unsigned seed) {
          MatrixXd X = normal_matrix(200, features, seed);
          X.topRows(second).array() += gap;
          X(150, 0) = 1e4;
          return find_outliers(X).rows() == Indices{150} ? 1 : 0;
        }) >= 0.9);
}

TEST_CASE("ties, flags, constants and dependent columns make no outliers, and hide none") {
  const Index rows = GENERATE(24, 400);
  const double threshold = GENERATE(0.0, 1.5);
  CAPTURE(rows, threshold);
  CHECK(mean_over(20, [&](unsigned seed) {
          MatrixXd X = normal_matrix(rows, 6, seed);
          X.col(0).setConstant(3);
          X.col(1) = (X.col(1).array() > threshold).cast<double>();
          X.col(2) = X.col(2).cwiseMax(0);
          X.col(3) = X.col(3).array().round();
          X.col(4) = X.col(3) - X.col(5);
          const bool clean = find_outliers(X).rows().empty();
          X(5, 2) = 999;
          return clean && find_outliers(X).rows() == Indices{5} ? 1 : 0;
        }) >= 0.9);
}

TEST_CASE("spikes in a steady column do not hide each other") {
  using Shape = std::array<int, 2>;
  const Shape shape = GENERATE(Shape{100, 4}, Shape{40, 60}, Shape{9000, 2});
  const auto spikes =
      GENERATE(std::vector<double>{5000, 300, -999}, std::vector<double>{5000}, std::vector<double>(6, -999));
  CAPTURE(shape, spikes);
  CHECK(mean_over(10, [&](unsigned seed) {
          MatrixXd X = normal_matrix(shape[0], shape[1], seed);
          X.col(1).setConstant(2);
          Indices planted;
          for (const double spike : spikes)
            X(planted.emplace_back(static_cast<Index>(seed + 5 * planted.size())), 1) = spike;
          return find_outliers(X).rows() == planted ? 1 : 0;
        }) >= 0.9);
}

TEST_CASE("a rare flag or amount is no spike, however it is coded") {
  Eigen::ArrayXd flag = Eigen::ArrayXd::Zero(200);
  flag.head(3) = 1;
  const std::array<Eigen::ArrayXd, 5> codings{flag, flag + 1, 2 * flag - 1, flag - flag.mean(),
                                              flag * Eigen::ArrayXd::LinSpaced(200, 100, 9000)};
  for (const Eigen::ArrayXd& column : codings) {
    CHECK(mean_over(10, [&](unsigned seed) {
            MatrixXd X = normal_matrix(200, 3, seed);
            X.col(0) = column;
            return find_outliers(X).weights().head(3).mean();
          }) >= 0.9);
  }
}

TEST_CASE("weights in the place of labels are refused with the right call") {
  const MatrixXd X = normal_matrix(60, 2, 1);
  const Eigen::VectorXd counts = Eigen::VectorXd::LinSpaced(60, 1, 60);
  CHECK_REFUSED(find_outliers(X, Eigen::VectorXd(counts / 8)), class_count, "0.125", "find_outliers(X)");
  CHECK_REFUSED(find_outliers(X, counts), class_count, "60 classes", "takes no weights");
  const Eigen::VectorXd labels = (counts.array() > 30).cast<double>();
  CHECK(find_outliers(X, labels).distances() ==
        find_outliers(X, Eigen::VectorXi(labels.cast<int>())).distances());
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
