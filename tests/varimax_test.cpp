#include "separa/varimax.hpp"

#include <sstream>

#include "support/compare.hpp"
#include "support/datasets.hpp"
#include "support/errors.hpp"
#include "support/random.hpp"

namespace varimax_test {

using Eigen::Index;
using Eigen::MatrixXd;
using support::absolute_error;

separa::Pca<> pca_of(const MatrixXd& X, Index components, bool standardize = true, bool whiten = false) {
  return separa::fit_pca(X, separa::PcaOptions{components, {}, standardize, whiten});
}

void check_against_r(const std::string& name) {
  const auto set = support::load_dataset(name);
  if (!set) return;
  const support::Json all = support::read_json(SEPARA_TEST_DIR "/data/varimax.json");
  for (const support::Json& entry : all.at(name)) {
    const MatrixXd unordered = support::to_matrix(entry.at("loadings"));
    const MatrixXd expected =
        unordered(Eigen::seqN(0, unordered.rows()),
                  separa::detail::ascending_order(-unordered.colwise().squaredNorm().transpose()));
    const auto rotated = separa::varimax(pca_of(set->train.X, expected.cols(), entry.at("standardize")));
    CHECK(rotated.converged());
    CHECK(absolute_error(support::signed_like(rotated.loadings(), expected), expected) < 1e-5);
  }
}

TEST_CASE("varimax matches R on wdbc") { check_against_r("wdbc"); }
TEST_CASE("varimax matches R on usarrests") { check_against_r("usarrests"); }

TEST_CASE("rotated scores are white, and the loadings are the features' correlations with them") {
  for (unsigned seed = 0; seed < 6; ++seed) {
    const MatrixXd X = support::normal_matrix(50, 7, seed) * support::normal_matrix(7, 7, seed + 10);
    const auto pca = pca_of(X, 5, true, seed % 2 == 1);
    const auto rotated = separa::varimax(pca, 3);
    const MatrixXd scores = rotated.transform(X);
    const MatrixXd standard = (X.rowwise() - X.colwise().mean()).colwise().normalized();
    CHECK(support::orthogonality_error(scores / 7) < 1e-12);
    CHECK(absolute_error(rotated.loadings(), standard.transpose() * scores / 7) < 1e-12);
    CHECK(absolute_error(rotated.loadings() * rotated.rotation().transpose(),
                         pca.components().leftCols(3) * pca.variances().head(3).cwiseSqrt().asDiagonal()) <
          1e-12);
    CHECK(absolute_error(rotated.variances(), rotated.loadings().colwise().squaredNorm().transpose()) <
          1e-12);
    CHECK(absolute_error(rotated.explained_variance_ratio(), rotated.variances() / 7) < 1e-12);
    CHECK(std::is_sorted(rotated.variances().begin(), rotated.variances().end(), std::greater<>()));
    CHECK(rotated.loadings().colwise().maxCoeff() == rotated.loadings().cwiseAbs().colwise().maxCoeff());
  }
}

TEST_CASE("varimax finds a simple structure, whatever constants stand beside it") {
  const MatrixXd factors = support::orthonormal_columns(40, 2, 1);
  MatrixXd X(80, 6);
  X.topRows(40) << factors.col(0), factors.col(1), -factors.col(0), MatrixXd::Zero(40, 1), factors.col(0),
      factors.col(1);
  X.bottomRows(40) = -X.topRows(40);
  const MatrixXd expected{{1, 0}, {0, 1}, {-1, 0}, {0, 0}, {1, 0}, {0, 1}};
  const auto rotated = separa::varimax(pca_of(X, 2));
  CHECK(absolute_error(rotated.loadings(), expected) < 1e-9);
  CHECK(absolute_error(separa::varimax(pca_of(X, 2).cast<float>()).loadings(), expected) < 1e-5);
  CHECK_THAT(separa::summary(rotated, {"a", "b", "c", "d", "e", "f"}),
             ContainsSubstring("c         -1.000  0.000\n"));
  std::ostringstream out;
  out << rotated;
  CHECK_THAT(out.str(), ContainsSubstring("RC1         3  60.0%"));
}

TEST_CASE("varimax leaves a start that is the criterion's minimum") {
  // Two standardized features load equally on both components. At the best, each has the same two loadings.
  const MatrixXd X = support::normal_matrix(30, 2, 1) * MatrixXd{{1, 0.5}, {0, 1}};
  const MatrixXd standard = (X.rowwise() - X.colwise().mean()).colwise().normalized();
  const double correlation = standard.col(0).dot(standard.col(1));
  CHECK(std::abs(separa::varimax(pca_of(X, 2)).loadings().maxCoeff() - std::cos(std::asin(correlation) / 2)) <
        1e-9);
}

TEST_CASE("varimax refuses what it cannot rotate") {
  const MatrixXd X = support::normal_matrix(103, 101, 1);
  CHECK_REFUSED(separa::varimax(pca_of(X, 2), 3), invalid_option, "the PCA has 2");
  CHECK_REFUSED(separa::varimax(pca_of(X, 2), 0), invalid_option, "the PCA has 2");
  CHECK_REFUSED(separa::varimax(pca_of(X, 101)), too_large, "the most is 100");
  CHECK_REFUSED(separa::varimax(separa::fit_pca(MatrixXd(MatrixXd::Ones(5, 2)))), singular, "no component");
}

}  // namespace varimax_test
