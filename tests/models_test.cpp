// What each model's accessors and options mean, by their defining formulas.
#include "separa/fisher.hpp"
#include "separa/pca.hpp"
#include "separa/qda.hpp"
#include "support/trials.hpp"

namespace models_test {

using namespace support;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

const std::vector<Route> in_double = {Route{}};

TEST_CASE("no direction beats Fisher's, which is the first discriminant", "[fisher]") {
  for_each_trial(
      in_double,
      [](Trial& trial) {
        const Index p = trial.one_of({1, 2, 3, 9});
        const auto [X, y] = gaussian_classes(101, p, 2, trial.seed());
        const textbook::Classes classes = textbook::summarize(X, y);
        const MatrixXd within = Doubles(classes.within);
        const VectorXd gap = Doubles((classes.means.row(1) - classes.means.row(0)).transpose());
        const auto criterion = [&](const VectorXd& w) { return std::pow(w.dot(gap), 2) / w.dot(within * w); };

        const auto fisher = separa::fit_fisher(X, y);
        CHECK_THAT(fisher.criterion(), WithinRel(criterion(fisher.direction()), 1e-12));
        CHECK(fisher.direction().dot(gap) > 0);
        CHECK(absolute_error(fisher.direction(), separa::fit_lda(X, y).directions().normalized()) <= 1e-12);
        for (const double step : {1e-3, 0.1, 1e3}) {
          const VectorXd w = fisher.direction() + step * normal_matrix(p, 1, trial.seed());
          CHECK_THAT(fisher.criterion(w), WithinRel(criterion(w), 1e-11));
          CHECK(criterion(w) <= fisher.criterion() * (1 + 1e-12));
        }
      },
      12);
}

TEST_CASE("the posteriors are equal at Fisher's threshold, for any priors", "[fisher]") {
  const auto [X, y] = gaussian_classes(50, 3, 2, 1);
  const auto fisher = separa::fit_fisher(X, y).with_priors({9, 1});
  const MatrixXd on_threshold = fisher.threshold() * fisher.direction().transpose();
  CHECK_THAT(fisher.predict_proba(on_threshold)(0), WithinAbs(0.5, 1e-13));
  CHECK(absolute_error(fisher.transform(X), X * fisher.direction()) <= 1e-13);
}

TEST_CASE("LDA's directions solve B a = lambda W a, with unit within-class variance", "[lda]") {
  for_each_trial(
      in_double,
      [](Trial& trial) {
        const auto [X, y] = trial.tall();
        textbook::Classes classes = textbook::summarize(X, y);
        const MatrixXd within = Doubles(classes.within);
        const MatrixXd covariance = Doubles(classes.pooled());
        const VectorXd priors = random_units(trial.classes, 1, trial.seed());
        classes.counts = (priors / priors.sum() * X.rows()).cast<textbook::Real>();  // Priors weight B only.

        const auto lda = separa::fit_lda(X, y).with_priors({priors.begin(), priors.end()});
        const MatrixXd& a = lda.directions();
        REQUIRE(a.cols() == std::min<Index>(X.cols(), trial.classes - 1));
        CHECK(relative_error(within * a * lda.eigenvalues().asDiagonal(),
                             MatrixXd(Doubles(classes.between())) * a) <= 1e-11);
        CHECK(absolute_error(a.transpose() * covariance * a, MatrixXd::Identity(a.cols(), a.cols())) <=
              1e-10);
        CHECK(relative_error(lda.covariance(), covariance) <= 1e-13);
        const MatrixXd centers = lda.transform(lda.means());
        CHECK(largest_entry(lda.priors().transpose() * centers) <= 1e-12);
        CHECK(centers.bottomRows(1).minCoeff() > 0);
      },
      12);
}

TEST_CASE("coefficients, boundaries and distances are the printed formulas", "[lda][qda]") {
  const auto [X, y] = gaussian_classes(70, 4, 3, 2);
  const MatrixXd shifted = X.array() + 3;
  const textbook::Classes classes = textbook::summarize(shifted, y);
  const MatrixXd means = Doubles(classes.means);
  const VectorXd log_priors = Doubles(classes.priors().array().log());
  const auto distances = [&](const textbook::Matrix& covariance, Index k) -> VectorXd {
    const MatrixXd residuals = shifted.rowwise() - means.row(k);
    const MatrixXd inverse = Doubles(textbook::invert(covariance).matrix);
    return (residuals * inverse).cwiseProduct(residuals).rowwise().sum().cwiseSqrt();
  };

  const auto lda = separa::fit_lda(shifted, y);
  const MatrixXd slopes = MatrixXd(Doubles(textbook::invert(classes.pooled()).matrix)) * means.transpose();
  CHECK(relative_error(lda.coefficients(), slopes) <= 1e-12);
  CHECK(relative_error(lda.intercepts(), log_priors - (means * slopes).diagonal() / 2) <= 1e-12);
  CHECK(relative_error(lda.mahalanobis(shifted).col(1), distances(classes.pooled(), 1)) <= 1e-12);
  const auto plane = lda.boundary(2, 0);
  const MatrixXd linear = lda.decision_function(shifted);
  CHECK(absolute_error((shifted * plane.normal).array() + plane.offset, linear.col(2) - linear.col(0)) <=
        1e-12);

  const auto qda = separa::fit_qda(shifted, y);
  CHECK(relative_error(qda.covariance(1), classes.covariance(1)) <= 1e-13);
  CHECK(relative_error(qda.mahalanobis(shifted).col(1), distances(classes.covariance(1), 1)) <= 1e-12);
  const auto surface = qda.boundary(2, 0);
  const MatrixXd quadratic = qda.decision_function(shifted);
  const VectorXd values =
      (shifted * surface.quadratic).cwiseProduct(shifted).rowwise().sum() + shifted * surface.linear;
  CHECK(absolute_error(values.array() + surface.constant, quadratic.col(2) - quadratic.col(0)) <= 1e-11);
}

TEST_CASE("known parameters give Bayes' rule, with the priors in the order given", "[lda][qda]") {
  const Sample sample = gaussian_classes(30, 5, 3, 3);
  const MatrixXd& X = sample.X;
  const textbook::Classes classes = textbook::summarize(X, sample.y);
  std::vector<MatrixXd> covariances;
  for (const textbook::Matrix& covariance : classes.covariances())
    covariances.emplace_back(Doubles(covariance));
  const MatrixXd means = Doubles(classes.means);
  const textbook::Vector priors{{0.5L, 0.3L, 0.2L}};
  const auto bayes = [&](const std::vector<textbook::Matrix>& given) -> textbook::Matrix {
    return textbook::log_posteriors(X, classes.means, given, priors).rowwise().reverse();
  };
  const std::vector<int> descending{9, 5, 1};
  CHECK(relative_error(separa::make_lda(descending, means, covariances[0], {5, 3, 2}).predict_log_proba(X),
                       bayes({classes.covariance(0)})) <= 1e-11);
  CHECK(relative_error(separa::make_qda(descending, means, covariances, {5, 3, 2}).predict_log_proba(X),
                       bayes(classes.covariances())) <= 1e-11);
}

TEST_CASE("the maximum likelihood divisor is the number of rows", "[lda][qda][pca]") {
  const auto [X, y] = gaussian_classes(30, 3, 3, 4);
  const textbook::Classes classes = textbook::summarize(X, y);
  separa::LdaOptions linear;
  separa::QdaOptions quadratic;
  separa::PcaOptions principal;
  linear.divisor = quadratic.divisor = principal.divisor = separa::Divisor::maximum_likelihood;
  CHECK(relative_error(separa::fit_lda(X, y, linear).covariance(), classes.within / 30) <= 1e-13);
  CHECK(relative_error(separa::fit_lda(X, y, linear).eigenvalues(), separa::fit_lda(X, y).eigenvalues()) <=
        1e-13);
  CHECK(relative_error(separa::fit_qda(X, y, quadratic).covariance(2), classes.scatters[2] / 10) <= 1e-13);
  CHECK(relative_error(separa::fit_pca(X, principal).variances(),
                       textbook::principal_components(X).values * 29 / 30) <= 1e-13);
}

TEST_CASE("PCA keeps the fewest components that reach a share of the variance", "[pca]") {
  const MatrixXd axes = Eigen::Vector4d(4, 3, 2, 1).cwiseSqrt().asDiagonal();
  const MatrixXd X = beside(axes, -axes).transpose() * orthonormal_columns(6, 4, 1).transpose();
  const std::pair<double, Index> expected[] = {{1e-9, 1}, {0.4, 1},  {0.41, 2}, {0.7, 2},
                                               {0.9, 3},  {0.95, 4}, {1, 4}};
  for (const Route& route : all_routes) {
    for (const auto& [fraction, count] : expected) {
      separa::PcaOptions options;
      options.variance_fraction = fraction;
      INFO(route.name() << ", fraction " << fraction);
      CHECK(absolute_error(decompose(route, X, X, options).shares,
                           Eigen::Vector4d(0.4, 0.3, 0.2, 0.1).head(count)) <= 1e-6);
    }
  }
}

TEST_CASE("uncentered PCA decomposes the second moments about zero", "[pca]") {
  separa::PcaOptions options;
  options.center = false;
  for (const Index rows : {4, 30}) {
    const MatrixXd X = on_grid(normal_matrix(rows, 7, 5)).array() + 2;
    const textbook::Vector values =
        textbook::right_axes(X.cast<textbook::Real>()).values.head(std::min<Index>(rows, 7));
    for (const Route& route : all_routes) {
      const Decomposition got = decompose(route, X, X, options);
      CHECK(got.mean.isZero(0));
      CHECK(entrywise_error(got.variances * (rows - 1), values) <= route.pick(1e-12, 1e-5));
      CHECK(absolute_error(got.restored, X) <= route.pick(1e-12, 1e-5));
    }
  }
}

TEST_CASE("the first of a component's largest loadings is positive", "[pca]") {
  separa::PcaOptions options;
  options.standardize = true;
  for_each_trial(
      all_routes,
      [&](Trial& trial) {
        const MatrixXd X = trial.tall(2).X;
        CHECK(decompose(trial.route, X.leftCols(2), X.leftCols(2), options).components.row(0).minCoeff() >
              0.7);
        const MatrixXd loadings = decompose(trial.route, X, X).components;
        CHECK((loadings.colwise().maxCoeff() + loadings.colwise().minCoeff()).minCoeff() > 0);
      },
      2);
}

TEST_CASE("any Eigen expression, of fixed width or not, gives the same model", "[lda]") {
  const auto [X, y] = gaussian_classes(40, 2, 3, 6);
  const MatrixXd expected = Doubles(textbook::lda_posteriors(X, textbook::summarize(X, y)));
  const Eigen::Matrix<double, Eigen::Dynamic, 2, Eigen::RowMajor> fixed = X;
  const separa::Lda<double, int, 2> small = separa::fit_lda(fixed, y);
  CHECK(absolute_error(small.predict_proba(fixed), expected) <= 1e-13);
  CHECK(absolute_error(small.cast<float>().predict_proba(X), expected) <= 1e-5);
  CHECK(absolute_error(separa::fit_lda(X.array() * 2, y).predict_proba(X + X), expected) <= 1e-13);

  const auto lda = separa::fit_lda(X.colwise().reverse(), std::vector<int>(y.rbegin(), y.rend()));
  RowMajor<double> buffer = RowMajor<double>::Zero(40, 5);
  lda.predict_proba(X, buffer.middleCols(1, 3));
  CHECK(absolute_error(buffer.middleCols(1, 3), expected) <= 1e-13);
  CHECK((buffer.col(0).isZero(0) && buffer.col(4).isZero(0)));
}

}  // namespace models_test
