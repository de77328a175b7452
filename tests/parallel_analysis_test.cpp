#include "separa/parallel_analysis.hpp"

#include "separa/sparse.hpp"
#include "separa/with_missing.hpp"
#include "support/compare.hpp"
#include "support/errors.hpp"
#include "support/random.hpp"

namespace parallel_analysis_test {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using separa::parallel_analysis;
using support::relative_error;

separa::ParallelOptions quick(bool standardize = false) { return {standardize, 0.95, 19}; }

/// Factors of variance 25 in noise of variance 1.
MatrixXd planted(Index rows, Index features, Index rank, unsigned seed) {
  MatrixXd X = support::normal_matrix(rows, features, 3 * seed);
  if (rank == 0) return X;
  return X + 5 * std::sqrt(static_cast<double>(rows)) *
                 support::orthonormal_columns(rows, rank, 3 * seed + 1) *
                 support::orthonormal_columns(features, rank, 3 * seed + 2).transpose();
}

TEST_CASE("eigenvalues alone equal those that were planted") {
  for (const Index n : {1, 2, 3, 9, 40}) {
    const MatrixXd basis = support::orthonormal_columns(n, n, 1);
    VectorXd values = VectorXd::LinSpaced(n, 1, 6).reverse().array().floor();  // With ties,
    values.tail(n / 3).setZero();                                              // and with zeros.
    const MatrixXd a = basis * values.asDiagonal() * basis.transpose();
    CHECK(relative_error(separa::detail::semidefinite_eigenvalues(a), values) < 1e-13);
    CHECK(relative_error(separa::detail::semidefinite_eigenvalues(values.reverse().asDiagonal()), values) <
          1e-15);
  }
}

TEST_CASE("parallel analysis finds planted ranks, tall and wide") {
  int right = 0;
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Index rank = 1 + seed % 5;
    const MatrixXd X = seed < 10 ? planted(120, 30, rank, seed) : planted(30, 120, rank, seed);
    right += parallel_analysis(X, quick(seed % 2 == 0)).components() == rank ? 1 : 0;
  }
  CHECK(right >= 18);
}

TEST_CASE("noise has a component as often as the level says, also if sampled, weighted or with holes") {
  constexpr unsigned trials = 200;
  int found[4] = {};
  for (unsigned seed = 0; seed < trials; ++seed) {
    MatrixXd X = support::uniform_matrix(90, 4, seed);
    separa::ParallelOptions options{true, 0.8, 9, seed};
    const auto count = [&](const auto&... data) {
      return parallel_analysis(data..., options).components() > 0 ? 1 : 0;
    };
    found[0] += count(X);
    found[1] += count(X, VectorXd(VectorXd::LinSpaced(90, 0, 1).cwiseAbs2()));
    options.max_rows = 30;
    found[2] += count(X);
    options.max_rows = 90;
    X.topLeftCorner(70, 3).setConstant(std::numeric_limits<double>::quiet_NaN());
    found[3] += count(separa::with_missing(X));
  }
  for (const int count : found) CHECK(std::abs(count - 40) < 20);  // The standard deviation is 5.7.
}

TEST_CASE("two columns' threshold is one plus the quantile of a chance correlation") {
  const MatrixXd X = support::normal_matrix(400, 2, 1);
  for (const Index max_rows : {400, 100}) {
    const auto result = parallel_analysis(X, {true, 0.95, 999, 0, max_rows});
    CHECK(std::abs((result.thresholds()(0) - 1) * std::sqrt(399) - 1.96) < 0.2);
    CHECK(relative_error(result.variances(), separa::fit_pca(X, {{}, {}, true}).variances()) == 0);
  }
}

TEST_CASE("parallel analysis gives the same for counts, sparse rows and other units") {
  const MatrixXd X = support::on_grid(planted(30, 6, 2, 1));
  const VectorXd expected = parallel_analysis(X, quick()).thresholds();
  CHECK(relative_error(parallel_analysis(Eigen::SparseMatrix<double>(X.sparseView()), quick()).thresholds(),
                       expected) < 1e-12);
  CHECK(relative_error(parallel_analysis(MatrixXd(1e100 * (X.array() + 1e6)), quick()).thresholds(),
                       1e200 * expected) < 1e-8);
  CHECK(relative_error(parallel_analysis(X, {false, 0.95, 19, 1}).thresholds(), expected) > 1e-3);

  VectorXd counts(30);
  std::vector<Index> copies;
  for (Index i = 0; i < 30; ++i) {
    counts(i) = static_cast<double>(i % 3);
    copies.insert(copies.end(), static_cast<std::size_t>(i % 3), i);
  }
  CHECK(relative_error(parallel_analysis(X, counts, quick()).thresholds(),
                       parallel_analysis(MatrixXd(X(copies, Eigen::seqN(0, 6))), quick()).thresholds()) <
        1e-12);
}

TEST_CASE("a lone column or constants have no component, and a PCA still keeps one") {
  MatrixXd X = MatrixXd::Constant(20, 3, 0.1);
  CHECK(parallel_analysis(X).variances().size() == 0);
  X.col(1) = support::normal_matrix(20, 1, 1);
  const auto result = parallel_analysis(X, quick(true));
  CHECK(result.components() == 0);
  CHECK(result.pca_options().components == 1);
  CHECK(result.pca_options().standardize);
}

TEST_CASE("parallel analysis refuses bad options and cells") {
  MatrixXd X = support::normal_matrix(20, 3, 1);
  CHECK_REFUSED(parallel_analysis(X, {false, 95}), invalid_option, "level", "not 95");
  CHECK_REFUSED(parallel_analysis(X, {false, 0.95, 0}), invalid_option, "shuffles");
  CHECK_REFUSED(parallel_analysis(X, {false, 0.95, {}, 0, 1}), invalid_option, "max_rows");
  CHECK_REFUSED(parallel_analysis(Eigen::SparseMatrix<double>(4001, 4001)), too_large, "over 4000");
  X(4, 2) = std::numeric_limits<double>::infinity();
  CHECK_REFUSED(parallel_analysis(X), not_finite, "row 4", "column 2");
  CHECK_REFUSED(parallel_analysis(separa::with_missing(X)), not_finite, "row 4", "column 2");
}

}  // namespace parallel_analysis_test
