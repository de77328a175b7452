// Each kind of hard input for PCA, tall and wide, against Jacobi rotations in long double.
#include "separa/pca.hpp"
#include "support/trials.hpp"

namespace hard_pca_test {

using namespace support;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

struct Shape {
  Index rows;
  Index features;
  Index rank() const { return std::min(rows - 1, features); }
};

Shape any_shape(Trial& trial) {
  const int small = trial.one_of({2, 3, 5, 8, 13});
  if (trial.between(0, 2) == 0)
    return {small + 1, small + trial.one_of({1, 2, 20, trial.route.streamed ? 40 : 300})};
  return {small + trial.one_of({1, 10, 200, 2100}), small};
}

/// Centered rows with these standard deviations along oblique axes.
MatrixXd with_deviations(Trial& trial, Shape shape, const VectorXd& deviations) {
  MatrixXd scores = normal_matrix(shape.rows, deviations.size(), trial.seed());
  scores.rowwise() -= scores.colwise().mean().eval();
  for (Index j = 0; j < scores.cols(); ++j) {
    for (int pass = 0; pass < 2; ++pass)
      scores.col(j) -= scores.leftCols(j) * (scores.leftCols(j).transpose() * scores.col(j));
    scores.col(j).normalize();
  }
  return std::sqrt(static_cast<double>(shape.rows - 1)) * scores * deviations.asDiagonal() *
         orthonormal_columns(shape.features, deviations.size(), trial.seed()).transpose();
}

VectorXd falling(Index count, double decades) {
  return VectorXd::LinSpaced(count, 0, -decades).unaryExpr([](double e) { return std::pow(10.0, e); });
}

/// The leading `count` pairs must be found, and no more: each variance to its own relative accuracy.
Decomposition check_pairs(const Trial& trial, const MatrixXd& given, Index count, double tolerance,
                          const separa::PcaOptions& options = {}) {
  const MatrixXd X = trial.route.rounded(given);
  CAPTURE(X.rows(), X.cols());
  const textbook::Axes expected = textbook::principal_components(X);
  Decomposition got = decompose(trial.route, X, X, options);
  CHECK(got.variances.size() == count);
  CHECK(entrywise_error(got.variances, expected.values.head(count)) <= tolerance);
  const Doubles vectors = expected.vectors.leftCols(count);
  CHECK(absolute_error(signed_like(got.components, vectors), vectors) <= tolerance);
  return got;
}

TEST_CASE("principal components do not depend on a huge offset", "[hard][pca]") {
  for_each_trial(all_routes, [](Trial& trial) {
    const Shape shape = any_shape(trial);
    const double size = std::pow(10.0, trial.between(0, trial.route.single ? 4 : 12));
    const Eigen::RowVectorXd offset = size * uniform_matrix(1, shape.features, trial.seed());
    const MatrixXd X =
        trial.route.rounded(with_deviations(trial, shape, falling(shape.rank(), 1)).rowwise() + offset);
    CAPTURE(size);
    const Decomposition got = check_pairs(trial, X, shape.rank(),
                                          trial.route.pick(1e-11, 1e-4) + trial.route.fast_math_error(size));
    const MatrixXd scores = (X.rowwise() - X.row(0)) * got.components;
    CHECK(absolute_error(got.scores, scores.rowwise() - scores.colwise().mean()) <=
          trial.route.pick(1e-11 + 1e-15 * size, 1e-5));
  });
}

TEST_CASE("a graded spectrum along oblique axes keeps its small variances", "[hard][pca]") {
  for_each_trial(
      row_routes,
      [](Trial& trial) {
        const Shape shape = any_shape(trial);
        const int decades = trial.between(2, trial.route.single ? 5 : 12);
        CAPTURE(decades);
        check_pairs(trial, with_deviations(trial, shape, falling(shape.rank(), decades)), shape.rank(),
                    trial.route.pick(1e-9 + 1e-15 * std::pow(10.0, decades), 1e-3));
      },
      8);
}

TEST_CASE("features in very different units keep their small variances", "[hard][pca]") {
  for_each_trial(all_routes, [](Trial& trial) {
    const Index features = trial.one_of({2, 3, 5, 8, 13});
    const int decades = trial.one_of({3, 6, trial.route.single ? 8 : 30});
    const MatrixXd X =
        gaussian_classes(features + trial.one_of({10, 200, 2100}), features, 2, trial.seed()).X;
    CAPTURE(decades);
    check_pairs(trial, X * random_units(features, decades, trial.seed()).asDiagonal(), features,
                trial.route.pick(1e-8, 2e-4));
  });
}

TEST_CASE("wide data in very different units keep their small variances", "[hard][pca]") {
  for_each_trial(row_routes, [](Trial& trial) {
    const Index rows = trial.between(4, 12);
    MatrixXd X = normal_matrix(rows, rows + trial.one_of({1, 20, 300}), trial.seed());
    const int decades = trial.one_of({3, 6, 9});
    X.col(0) *= std::pow(10.0, decades);
    X.col(1) *= std::pow(10.0, decades - 2);
    CAPTURE(decades);
    check_pairs(trial, X, rows - 1, trial.route.pick(1e-8 + 1e-14 * std::pow(10.0, decades), 2e-4));
  });
}

TEST_CASE("principal components scale with the data, to the ends of the scalar's range", "[hard][pca]") {
  for_each_trial(all_routes, [](Trial& trial) {
    const Shape shape = any_shape(trial);
    const double scale = std::pow(trial.route.pick(1e149, 1e17), trial.one_of({-1, 1}));
    CAPTURE(scale);
    check_pairs(trial, scale * with_deviations(trial, shape, falling(shape.rank(), 1)), shape.rank(),
                trial.route.pick(1e-11, 1e-4));
  });
}

TEST_CASE("whitening leaves out the components beyond the rank", "[hard][pca]") {
  for_each_trial(
      all_routes,
      [](Trial& trial) {
        const Shape shape = any_shape(trial);
        const Index rank = trial.between(1, static_cast<int>(shape.rank()) - 1);
        const double offset = trial.one_of({0, 1, trial.route.single ? 100 : 1'000'000});
        const MatrixXd X = with_deviations(trial, shape, falling(rank, 1)).array() + offset;
        separa::PcaOptions options;
        options.whiten = true;
        CAPTURE(offset);
        const Decomposition got = check_pairs(
            trial, X, rank,
            trial.route.pick(1e-10, 1e-4 + 4e-6 * offset) + trial.route.fast_math_error(offset), options);
        const MatrixXd covariance = got.scores.transpose() * got.scores / (shape.rows - 1);
        CHECK(absolute_error(covariance, MatrixXd::Identity(rank, rank)) <=
              trial.route.pick(1e-10, 1e-4) + trial.route.fast_math_error(offset));
        CHECK(relative_error(got.restored, X) <= trial.route.pick(1e-12, 1e-5));
      },
      8);
}

TEST_CASE("standardized components do not depend on the units", "[hard][pca]") {
  for_each_trial(all_routes, [](Trial& trial) {
    const Shape shape = any_shape(trial);
    MatrixXd X = with_deviations(trial, shape, falling(shape.rank(), 1));
    X = std::sqrt(static_cast<double>(shape.rows - 1)) * X.colwise().normalized();
    separa::PcaOptions options;
    options.standardize = true;
    const VectorXd units = random_units(shape.features, trial.route.pick(150, 30), trial.seed());
    const Decomposition got = decompose(trial.route, X * units.asDiagonal(), X * units.asDiagonal(), options);
    CHECK(entrywise_error(got.variances, textbook::principal_components(X).values.head(shape.rank())) <=
          trial.route.pick(1e-10, 1e-4));
    CHECK(absolute_error(got.scores, X * got.components) <= trial.route.pick(1e-10, 1e-4));
  });
}

TEST_CASE("an outlier among float rows leaves every variance good to 1e-4", "[hard][pca]") {
  const Index features = GENERATE(3, 12);
  const double distance = GENERATE(1000.0, 1500.0, 2000.0);
  MatrixXd X = on_grid(normal_matrix(6000, features, 5));
  X.row(2050).array() += distance;
  const Eigen::MatrixXf floats = X.cast<float>();
  CHECK(entrywise_error(separa::fit_pca(floats).variances(), textbook::principal_components(X).values) <=
        1e-4);
}

TEST_CASE("a long sum of floats does not drift", "[hard][pca]") {
  for_each_trial(
      {{true, false}, {true, true}, {true, true, true}},
      [](Trial& trial) {
        const Index features = trial.one_of({1, 3, 6, 17});
        const MatrixXd pattern =
            trial.route.rounded(with_deviations(trial, {40, features}, falling(features, 1)).array() + 200);
        const Index copies = 20'000 / features;
        const Decomposition got = decompose(trial.route, pattern.replicate(copies, 1), pattern);
        const double divisors = 39.0 * static_cast<double>(copies) / static_cast<double>(40 * copies - 1);
        CHECK(relative_error(got.mean, pattern.colwise().mean().transpose()) <= 1e-7);
        CHECK(entrywise_error(got.variances, divisors * textbook::principal_components(pattern).values) <=
              1e-4);
      },
      2);
}

TEST_CASE("a far row of little weight gives wide data no false component", "[hard]") {
  for (unsigned seed = 0; seed < 5; ++seed) {
    Eigen::MatrixXd X = normal_matrix(30, 6, seed) * normal_matrix(6, 80, seed + 9);
    X.row(0) *= 1e6;
    Eigen::VectorXd weights = Eigen::VectorXd::Ones(30);
    weights(0) = 1e-12;
    CHECK(decompose({}, X, X, {}, weights).variances.size() == 6);
  }
}

}  // namespace hard_pca_test
