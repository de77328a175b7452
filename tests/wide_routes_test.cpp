// The routes that wide data take, which change with the shape and with the digits at stake, against the dense
// formulas in long double.
#include <separa/lda.hpp>
#include <separa/qda.hpp>

#include "support/trials.hpp"

namespace wide_routes_test {

using namespace support;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using separa::Shrinkage;
using textbook::Real;

struct Gaussian {
  textbook::Vector distances;
  textbook::Vector slope;  ///< C^-1 (m_1 - m_0)
  Real log_determinant;
};

/// Elimination on [C, U], which unlike an inverse keeps the digits of a U in the span of the rows.
Gaussian measure(const MatrixXd& X, const textbook::Classes& classes, Index k, textbook::Matrix covariance) {
  const Index p = X.cols();
  textbook::Matrix u(X.rows() + 1, p);
  u.topRows(X.rows()) = X.cast<Real>().rowwise() - classes.means.row(k);
  u.bottomRows(1) = classes.means.row(1) - classes.means.row(0);
  Real log_determinant = 0;
  for (Index j = 0; j < p; ++j) {
    const Real root = std::sqrt(covariance(j, j));
    log_determinant += 2 * std::log(root);
    covariance.col(j) /= root;
    u.col(j) /= root;
    for (Index i = j + 1; i < p; ++i) {
      covariance.col(i).tail(p - i) -= covariance(i, j) * covariance.col(j).tail(p - i);
      u.col(i) -= covariance(i, j) * u.col(j);
    }
  }
  textbook::Vector slope = u.bottomRows(1).transpose();
  for (Index j = p - 1; j >= 0; --j) {
    slope(j) = (slope(j) - covariance.col(j).tail(p - 1 - j).dot(slope.tail(p - 1 - j))) / covariance(j, j);
  }
  return {u.topRows(X.rows()).rowwise().norm(), slope, log_determinant};
}

TEST_CASE("shrunk distances follow the dense formula at every width, for training rows too", "[wide]") {
  const int features = GENERATE(75, 101, 257);  // A second strip starts after 256.
  const double amount = GENERATE(0.3, 1e-3, 1e-8);
  CAPTURE(features, amount);
  Sample all = gaussian_classes(60, features, 2, static_cast<unsigned>(features));
  all.y.resize(50);
  const MatrixXd train = all.X.topRows(50);
  VectorXd weights = uniform_matrix(50, 1, 1).array() / 4 + 1;
  weights(0) = 0;
  const textbook::Classes classes = textbook::summarize(train, all.y, weights);
  const double tolerance = 1e-12 + 1e-14 / amount;

  separa::QdaOptions options;
  options.shrinkage = Shrinkage::fixed(amount);
  options.pooling = separa::Pooling::fixed(0.25);
  const auto qda = separa::fit_qda(train, all.y, weights, options);
  const MatrixXd distances = qda.mahalanobis(all.X);
  for (Index k = 0; k < 2; ++k) {
    const Gaussian exact = measure(
        all.X, classes, k,
        textbook::shrunk(0.75L * classes.covariance(k) + 0.25L * classes.pooled(), amount, classes.pooled()));
    CHECK(entrywise_error(distances.col(k), exact.distances) <= tolerance);
    CHECK_THAT(qda.log_determinants()(k),
               WithinAbs(static_cast<double>(exact.log_determinant), 10 * tolerance));
  }

  separa::LdaOptions linear;
  linear.shrinkage = options.shrinkage;
  const auto lda = separa::fit_lda(train, all.y, weights, linear);
  const Gaussian exact = measure(all.X, classes, 1, textbook::shrunk(classes.pooled(), amount));
  CHECK(entrywise_error(lda.mahalanobis(all.X).col(1), exact.distances) <= tolerance);
  CHECK(relative_error(lda.boundary(1, 0).normal, exact.slope) <= tolerance);
}

TEST_CASE("means that differ only within the span of the rows keep their digits under slight shrinkage",
          "[wide]") {
  Sample train = gaussian_classes(24, 3, 2, 5);
  train.X = on_grid(train.X).lazyProduct(on_grid(normal_matrix(3, 80, 6))).eval();
  const textbook::Classes classes = textbook::summarize(train.X, train.y);
  separa::LdaOptions options;
  options.shrinkage = Shrinkage::fixed(1e-9);
  const auto lda = separa::fit_lda(train.X, train.y, options);
  const Gaussian exact = measure(train.X, classes, 0, textbook::shrunk(classes.pooled(), 1e-9));
  CHECK(entrywise_error(lda.mahalanobis(train.X).col(0), exact.distances) <= 1e-11);
  CHECK(relative_error(train.X.lazyProduct(lda.boundary(1, 0).normal),
                       train.X.cast<Real>().lazyProduct(exact.slope)) <= 1e-11);
}

TEST_CASE("wide directions have variance 1 even if the means lie almost on a line", "[wide]") {
  Sample train = gaussian_classes(30, 100, 3, 9);
  const MatrixXd means = Doubles(textbook::summarize(train.X, train.y).means);
  const MatrixXd steps = normal_matrix(2, 100, 10);
  for (Index i = 0; i < 30; ++i) {
    const auto k = static_cast<double>(i % 3);
    train.X.row(i) += k * steps.row(0) + 1e-9 * k * k * steps.row(1) - means.row(i % 3);
  }
  separa::LdaOptions options;
  options.shrinkage = Shrinkage::fixed(0.1);
  const textbook::Matrix directions = separa::fit_lda(train.X, train.y, options).directions().cast<Real>();
  const textbook::Matrix images =
      textbook::shrunk(textbook::summarize(train.X, train.y).pooled(), 0.1L).lazyProduct(directions);
  CHECK(absolute_error(directions.transpose().lazyProduct(images), MatrixXd::Identity(2, 2)) <= 1e-11);
}

TEST_CASE("wide means that lie exactly on a line have one direction, however slight the shrinkage",
          "[wide]") {
  const MatrixXd step = on_grid(normal_matrix(1, 100, 11));
  const MatrixXd noise = on_grid(normal_matrix(20, 100, 12));
  MatrixXd X(40, 100);
  X << noise, -noise;
  std::vector<int> y;
  for (int i = 0; i < 40; ++i) X.row(i) += y.emplace_back(i % 4) * step;
  separa::LdaOptions options;
  options.shrinkage = Shrinkage::fixed(GENERATE(0.1, 1e-6, 1e-9, 1e-12));
  CHECK(separa::fit_lda(X, y, options).directions().cols() == 1);
}

TEST_CASE("a shrinkage below the rounding of the Gram matrix still separates the training rows", "[wide]") {
  const Sample train = gaussian_classes(21, 90, 3, 7);
  const double amount = GENERATE(1e-14, 1e-17, 1e-25);
  Choices choices;
  choices.shrinkage = Shrinkage::fixed(amount);
  CAPTURE(amount);
  CHECK(classify(Model::lda, {}, train, train.X, choices).labels == train.y);
  CHECK(classify(Model::qda, {}, train, train.X, choices).labels == train.y);
}

TEST_CASE("a column that varies only by rounding stays out of the Gram matrix", "[wide]") {
  const Sample train = gaussian_classes(16, 70, 2, 8);
  VectorXd flicker = VectorXd::Constant(16, 1e20);
  flicker(3) = flicker(4) = std::nextafter(1e20, 2e20);
  const MatrixXd X = beside(train.X, flicker);
  const textbook::Classes classes = textbook::summarize(train.X, train.y);
  Choices choices;
  choices.shrinkage = Shrinkage::fixed(0.9);
  const Classification got = classify(Model::lda, {}, {X, train.y}, X, choices);
  CHECK(got.report.ignored_features == std::vector<Index>{70});
  CHECK(entrywise_error(got.posteriors, textbook::lda_posteriors(train.X, classes, 0.9L)) <= 1e-10);

  const textbook::Matrix centered = train.X.cast<Real>().rowwise() - train.X.cast<Real>().colwise().mean();
  CHECK_THAT(decompose({}, X, X).variances.sum(),
             WithinRel(static_cast<double>(centered.squaredNorm() / 15), 1e-13));
}

TEST_CASE("wide components over several strips are eigenvectors, with the largest loading positive",
          "[wide][pca]") {
  for_each_trial(
      row_routes,
      [](Trial& trial) {
        const double unit = trial.route.single ? 1 : std::pow(2.0, trial.one_of({0, 480, -450}));
        const int rows = trial.one_of({9, 30, 101});
        const MatrixXd X = on_grid(normal_matrix(rows, trial.between(513, 800), trial.seed()));
        const Decomposition got = decompose(trial.route, unit * X, unit * X);
        const MatrixXd centered = X.rowwise() - X.colwise().mean();
        const MatrixXd scores = centered.lazyProduct(got.components) / static_cast<double>(X.rows() - 1);
        CHECK(got.components.cols() == X.rows() - 1);
        CHECK(relative_error(got.components * (got.variances / unit / unit).asDiagonal(),
                             centered.transpose().lazyProduct(scores)) <= trial.route.pick(1e-13, 1e-5));
        CHECK((got.components.colwise().maxCoeff() + got.components.colwise().minCoeff()).minCoeff() > 0);
      },
      3);
}

}  // namespace wide_routes_test
