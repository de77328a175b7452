#include "separa/explain.hpp"

#include "separa/qda.hpp"
#include "support/compare.hpp"
#include "support/errors.hpp"
#include "support/random.hpp"
#include "support/textbook.hpp"

namespace explain_test {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using support::absolute_error;
using support::relative_error;
using support::Sample;

MatrixXd without(const MatrixXd& X, Index j) {
  MatrixXd rest = X.leftCols(X.cols() - 1);
  rest.rightCols(rest.cols() - j) = X.rightCols(rest.cols() - j);
  return rest;
}

double log_det(const textbook::Matrix& m) { return static_cast<double>(textbook::invert(m).log_determinant); }

TEST_CASE("the aids to reading coefficients follow their definitions") {
  const Index p = GENERATE(2, 5);
  Sample data = support::gaussian_classes(150, p, GENERATE(2, 4), 1);
  data.X *= support::random_units(p, 3, 2).asDiagonal();
  const auto lda = separa::fit_lda(data.X, data.y);
  const Index r = lda.directions().cols();
  const auto classes = static_cast<double>(lda.classes().size());

  MatrixXd both(150, p + r);
  both << data.X, lda.transform(data.X);
  const textbook::Classes joint = textbook::summarize(both, data.y);
  const MatrixXd covariance = joint.pooled().cast<double>();
  const VectorXd deviations = covariance.diagonal().head(p).cwiseSqrt();
  CHECK(absolute_error(separa::structure_correlations(lda),
                       deviations.cwiseInverse().asDiagonal() * covariance.topRightCorner(p, r)) <= 1e-10);
  const MatrixXd standardized = data.X * deviations.cwiseInverse().asDiagonal();
  CHECK(absolute_error(separa::standardized_coefficients(lda),
                       separa::fit_lda(standardized, data.y).directions()) <= 1e-10);
  const textbook::Vector between = joint.between().diagonal().tail(r);
  CHECK(absolute_error(separa::canonical_correlations(lda).cwiseAbs2(),
                       between.cwiseQuotient(between + joint.within.diagonal().tail(r))) <= 1e-10);

  const textbook::Classes all = textbook::summarize(data.X, data.y);
  for (Index j = 0; j < p; ++j) {
    const textbook::Classes rest = textbook::summarize(without(data.X, j), data.y);
    const double within = std::exp(log_det(all.within) - log_det(rest.within));
    const double total =
        std::exp(log_det(all.within + all.between()) - log_det(rest.within + rest.between()));
    CHECK_THAT(separa::tolerances(lda)(j), WithinRel(within / static_cast<double>(all.within(j, j)), 1e-10));
    const double f = (150 - classes - static_cast<double>(p) + 1) / (classes - 1) * (total / within - 1);
    CHECK_THAT(separa::f_to_remove(lda)(j), WithinRel(f, 1e-9));
  }
  std::vector<double> priors(lda.classes().size(), 1);
  priors[0] = 0;
  CHECK(relative_error(separa::f_to_remove(lda.with_priors(priors)), separa::f_to_remove(lda)) <= 1e-12);
}

TEST_CASE("constant, copied and separating features get the limits of those aids") {
  const Sample data = support::gaussian_classes(90, 3, 3, 2);
  const auto plain = separa::fit_lda(data.X, data.y);
  MatrixXd X(90, 5);
  X << data.X, 2 * data.X.col(0), VectorXd::Constant(90, 0.1);
  const auto lda = separa::fit_lda(X, data.y);
  const VectorXd kept{{0, 1, 1, 0, 0}};
  const auto padded = [&](const VectorXd& v) {
    return VectorXd(VectorXd{{v(0), v(1), v(2), 0, 0}}.cwiseProduct(kept));
  };
  CHECK(absolute_error(separa::tolerances(lda), padded(separa::tolerances(plain))) <= 1e-10);
  CHECK(absolute_error(separa::f_to_remove(lda), padded(separa::f_to_remove(plain))) <= 1e-9);
  CHECK(absolute_error(separa::structure_correlations(lda).row(3),
                       separa::structure_correlations(plain).row(0)) <= 1e-10);
  CHECK(separa::structure_correlations(lda).row(4).isZero(0));

  const bool alone = GENERATE(true, false);
  for (Index i = 0; i < 90; ++i) X(i, 4) = static_cast<double>(i % 3) + (alone ? 0 : X(i, 1));
  const auto separated = separa::fit_lda(X, data.y);
  CHECK(separa::f_to_remove(separated)(4) > 1e6);
  CHECK(separa::f_to_remove(separated)(3) == 0);
  CHECK(separa::structure_correlations(separated).cwiseAbs().maxCoeff() <= 1 + 1e-9);
}

TEST_CASE("data with nothing to find give zeros and empty matrices") {
  const MatrixXd X = MatrixXd::Ones(6, 2);
  const auto lda = separa::fit_lda(X, std::vector<int>{0, 0, 0, 1, 1, 1});
  CHECK(separa::structure_correlations(lda).cols() == 0);
  CHECK(separa::tolerances(lda) == VectorXd::Zero(2));
  CHECK(separa::f_to_remove(lda) == VectorXd::Zero(2));
  CHECK(separa::hotelling_t2(separa::fit_pca(X), X) == VectorXd::Zero(6));
  CHECK(separa::q_residuals(separa::fit_pca(X), MatrixXd(3 * X)) == VectorXd::Constant(6, 8));
}

TEST_CASE("wide data have structure correlations, but neither tolerance nor F-to-remove") {
  const Sample data = support::gaussian_classes(20, 70, 3, 3);
  const auto lda = separa::fit_lda(data.X, data.y);
  const MatrixXd covariance =
      textbook::shrunk(textbook::summarize(data.X, data.y).pooled(), lda.shrinkage()).cast<double>();
  CHECK(absolute_error(separa::structure_correlations(lda),
                       covariance.diagonal().cwiseSqrt().cwiseInverse().asDiagonal() * covariance *
                           lda.directions()) <= 1e-10);
  CHECK_REFUSED(separa::tolerances(lda), too_few_rows, "17 for 70");
  separa::LdaOptions options;
  options.shrinkage = separa::Shrinkage::fixed(1);
  CHECK_REFUSED(separa::f_to_remove(separa::fit_lda(MatrixXd(data.X.leftCols(3)), data.y, options)),
                invalid_option, "Shrinkage::none()");
}

TEST_CASE("tolerances and F-to-remove are the textbook's, however the model was shrunk") {
  Sample data = support::gaussian_classes(50, 10, 3, GENERATE(1U, 2U, 3U));
  data.X.col(2).setConstant(0.1);
  data.X.col(5) = data.X.col(0) + data.X.col(1);
  const auto plain = separa::fit_lda(data.X, data.y, {{}, separa::Shrinkage::none()});
  const auto lda = separa::fit_lda(
      data.X, data.y, {{}, GENERATE(separa::Shrinkage::automatic(), separa::Shrinkage::fixed(0.9))});
  REQUIRE(lda.shrinkage() > 0);
  CHECK(absolute_error(separa::tolerances(lda), separa::tolerances(plain)) <= 1e-10);
  CHECK(absolute_error(separa::f_to_remove(lda), separa::f_to_remove(plain)) <= 1e-9);
}

TEST_CASE("Mahalanobis distances use the pooled covariance in LDA, and each class's in QDA") {
  const Index p = GENERATE(1, 2, 7);
  const Sample data = support::gaussian_classes(240, p, 3, 4);
  const MatrixXd X = 3 * support::normal_matrix(500, p, 5);
  const textbook::Classes classes = textbook::summarize(data.X, data.y);
  const auto expected = [&](Index k, const textbook::Matrix& covariance) -> textbook::Vector {
    const textbook::Matrix u = X.cast<long double>().rowwise() - classes.means.row(k);
    return u.lazyProduct(textbook::invert(covariance).matrix).cwiseProduct(u).rowwise().sum().cwiseSqrt();
  };
  const MatrixXd linear = separa::fit_lda(data.X, data.y).mahalanobis(X);
  const MatrixXd quadratic = separa::fit_qda(data.X, data.y).mahalanobis(X);
  for (Index k = 0; k < 3; ++k) {
    CHECK(relative_error(linear.col(k), expected(k, classes.pooled())) <= 1e-12);
    CHECK(relative_error(quadratic.col(k), expected(k, classes.covariance(k))) <= 1e-12);
  }
}

TEST_CASE("T squared and Q measure a row within the components and off them") {
  MatrixXd X = support::gaussian_classes(600, 5, 2, 6).X;
  separa::PcaOptions options;
  options.components = 2;
  options.whiten = GENERATE(false, true);
  options.standardize = GENERATE(false, true);
  const auto pca = separa::fit_pca(X, options);
  MatrixXd centered = X.rowwise() - X.colwise().mean();
  if (options.standardize) centered = std::sqrt(599.0) * centered.colwise().normalized();
  const textbook::Axes axes = textbook::principal_components(centered);
  const MatrixXd squares = (centered * axes.vectors.cast<double>()).cwiseAbs2();
  CHECK(relative_error(separa::hotelling_t2(pca, X),
                       squares.leftCols(2) * axes.values.head(2).cast<double>().cwiseInverse()) <= 1e-10);
  CHECK(relative_error(separa::q_residuals(pca, X), squares.rightCols(3).rowwise().sum()) <= 1e-10);
  CHECK(separa::q_residuals(separa::fit_pca(X), X).maxCoeff() < 1e-25);
  X(400, 3) = std::nan("");
  CHECK_REFUSED(separa::q_residuals(pca, X), not_finite, "row 400, column 3");
  CHECK_REFUSED(separa::q_residuals(pca, MatrixXd(2, 4)), size_mismatch, "4 columns");
}

TEST_CASE("Fisher is explained as the LDA of its two classes, in the sense of its direction") {
  const Sample sample = support::gaussian_classes(80, 4, 2, 9);
  const auto fisher = separa::fit_fisher(sample.X, sample.y);
  const auto lda = separa::fit_lda(sample.X, sample.y);
  CHECK(relative_error(separa::structure_correlations(fisher), separa::structure_correlations(lda)) <= 1e-12);
  CHECK(relative_error(separa::canonical_correlations(fisher), separa::canonical_correlations(lda)) <= 1e-12);
  CHECK(relative_error(separa::tolerances(fisher), separa::tolerances(lda)) <= 1e-12);
  CHECK(relative_error(separa::f_to_remove(fisher), separa::f_to_remove(lda)) <= 1e-12);
  const MatrixXd C = lda.covariance();
  const VectorXd& w = fisher.direction();
  CHECK(relative_error(separa::standardized_coefficients(fisher.with_priors({0, 1})),
                       w.cwiseProduct(C.diagonal().cwiseSqrt()) / std::sqrt(w.dot(C * w))) <= 1e-12);
}

}  // namespace explain_test
