// The routes from scatter matrices to whiteners and maps, at the sizes where one gives way to another.
#include "separa/detail/core/discriminants.hpp"
#include "separa/lda.hpp"
#include "separa/pca.hpp"
#include "separa/qda.hpp"
#include "support/trials.hpp"

namespace whitening_test {

using namespace support;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

TEST_CASE("sums and dot products of every length are exact on a grid", "[whitening]") {
  for (Index size = 1; size < 100; ++size) {
    CAPTURE(size);
    const separa::detail::Matrix m = on_grid(normal_matrix(size, 2, 1));
    on_each_path([&] {
      separa::detail::Vector sum = m.col(0);
      separa::detail::add_scaled(sum, 3, m.col(1));
      CHECK(sum == m.col(0) + 3 * m.col(1));
      CHECK(separa::detail::dot(m.col(0), m.col(1)) == m.col(0).dot(m.col(1)));
    });
  }
}

TEST_CASE("QDA on many features, some of them constant, has the textbook's posteriors", "[whitening]") {
  for (const Index p : {63, 64, 65, 131}) {
    Sample train = gaussian_classes(12 * p, p, 3, 1);
    train.X = on_grid(train.X);
    const MatrixXd test = train.X.topRows(9);
    const textbook::Classes classes = textbook::summarize(train.X, train.y);
    const auto expected =
        textbook::log_posteriors(test, classes.means, classes.covariances(), classes.priors());
    const auto padded = [](const MatrixXd& X) {
      const MatrixXd ones = MatrixXd::Ones(X.rows(), 1);
      return beside(beside(beside(ones, X.leftCols(20)), ones), beside(X.rightCols(X.cols() - 20), ones));
    };
    for (const Route& route : all_routes) {
      INFO(p << " features, " << route.name());
      const double tolerance = route.pick(1e-11, 1e-4);
      CHECK(relative_error(classify(Model::qda, route, train, test, textbook_choices()).log_posteriors,
                           expected) <= tolerance);
      CHECK(relative_error(
                classify(Model::qda, route, {padded(train.X), train.y}, padded(test), textbook_choices())
                    .log_posteriors,
                expected) <= tolerance);
    }
    const auto qda = separa::fit_qda(train.X, train.y, {{}, 0, 0});
    for (Index k = 0; k < 3; ++k) CHECK(relative_error(qda.covariance(k), classes.covariance(k)) <= 1e-13);
  }
}

TEST_CASE("a class is pooled for its number of rows, whatever their weights", "[whitening]") {
  constexpr Index p = 4;
  for (const Index rows : {p, p + 1}) {
    for (const double weight : {0.5, 1.0, 5.0}) {
      CAPTURE(rows, weight);
      const auto [X, y] = gaussian_classes(60, p, 2, 3);
      VectorXd weights = VectorXd::Ones(60);
      for (Index i = 0; i < 30; ++i) weights(2 * i + 1) = i < rows ? weight : 0;
      separa::ClassMoments<int> moments(p);
      moments.add(X, y, weights);
      CHECK((separa::fit_qda(X, y, weights).pooling()[0] > 0) == (rows == p));
      CHECK((separa::fit_qda(moments).pooling()[0] > 0) == (rows == p));
    }
  }
}

TEST_CASE("a log determinant is right where the determinant leaves the range of a double", "[whitening]") {
  for (const Index p : {2, 3, 40}) {
    const auto [X, y] = gaussian_classes(8 * p, p, 2, 5);
    const auto plain =
        static_cast<double>(textbook::invert(textbook::summarize(X, y).covariance(1)).log_determinant);
    for (const double unit : {1e-130, 1e-20, 1e20, 1e130}) {
      CAPTURE(p, unit);
      CHECK_THAT(separa::fit_qda(unit * X, y, {{}, 0, 0}).log_determinants()(1),
                 WithinRel(plain + 2 * static_cast<double>(p) * std::log(unit), 1e-13));
    }
  }
}

TEST_CASE("the slopes alone are C^-1 (m_k - m), and zero where the means differ by rounding", "[whitening]") {
  const auto slopes_of = [](const MatrixXd& X, const std::vector<int>& y) {
    const auto fitted = separa::detail::Access::fitted(separa::fit_lda(X, y));
    return separa::detail::solve_slopes(*fitted.estimate, fitted.priors);
  };
  auto [X, y] = gaussian_classes(90, 5, 3, 7);
  const textbook::Classes classes = textbook::summarize(X, y);
  const textbook::Matrix centered = classes.means.rowwise() - classes.means.colwise().mean().eval();
  const textbook::Matrix expected =
      textbook::invert(classes.pooled()).matrix.lazyProduct(centered.transpose());
  CHECK(relative_error(slopes_of(X, y), expected) <= 1e-13);
  for (Index i = 0; i < X.rows(); ++i)
    X.row(i) += (10 - classes.means.row(i % 3).array()).matrix().cast<double>();
  CHECK(slopes_of(X, y).isZero(0));
}

TEST_CASE("a PCA that has been applied takes on the maps of one that is assigned to it", "[whitening][pca]") {
  const MatrixXd X = normal_matrix(40, 5, 1);
  const auto check = [&X](const separa::Pca<>& pca) {
    const MatrixXd scores = (X.rowwise() - pca.mean().transpose()) * pca.components();
    CHECK(absolute_error(pca.transform(X), scores) <= 1e-13);
    CHECK(absolute_error(pca.inverse_transform(scores), X) <= 1e-13);
  };
  auto pca = separa::fit_pca(X);
  auto other = separa::fit_pca(X.topRows(20));
  check(pca);
  check(other);
  pca = other;
  check(pca);
  other = separa::fit_pca(X.bottomRows(20));
  check(other);
  pca = std::move(other);
  check(pca);
}

}  // namespace whitening_test
