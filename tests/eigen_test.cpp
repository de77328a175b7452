#include "separa/detail/linalg/eigen.hpp"

#include <Eigen/Cholesky>
#include <cmath>
#include <functional>
#include <limits>
#include <vector>

#include "separa/detail/linalg/cholesky.hpp"
#include "support/catch.hpp"
#include "support/spectra.hpp"

namespace eigen_test {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using separa::detail::Spectrum;
using separa::detail::symmetric_eigen;
using support::largest_entry;

constexpr double eps = std::numeric_limits<double>::epsilon();
using Profile = std::function<double(double)>;

double tolerance(Index n) { return eps * (16 + 4 * std::sqrt(static_cast<double>(n))); }

VectorXd tabulate(Index n, const Profile& profile) {
  VectorXd values(n);
  for (Index i = 0; i < n; ++i) values[i] = profile(static_cast<double>(i));
  return values;
}

MatrixXd symmetrized(const MatrixXd& m) { return (m + m.transpose()) / 2; }

MatrixXd with_spectrum(const VectorXd& values) {
  const MatrixXd q = support::orthonormal_columns(values.size(), values.size(), 1);
  return symmetrized(MatrixXd(q * values.asDiagonal()) * q.transpose());
}

MatrixXd tridiagonal(Index n, const Profile& diagonal, const Profile& coupling) {
  MatrixXd t = tabulate(n, diagonal).asDiagonal();
  for (Index i = 0; i + 1 < n; ++i) t(i, i + 1) = t(i + 1, i) = coupling(static_cast<double>(i));
  return t;
}

/// Small residuals of orthonormal vectors prove the pairs right. `norm` is of the order of the 2-norm.
void check_pairs(const MatrixXd& a, const Spectrum& found, double norm) {
  const MatrixXd vectors = found.vectors;
  const MatrixXd scaled = a / norm;
  const VectorXd values = found.values / norm;
  CHECK(largest_entry(scaled * vectors - vectors * values.asDiagonal()) <= tolerance(a.rows()));
  CHECK(support::orthogonality_error(vectors) <= tolerance(a.rows()));
  CHECK(std::is_sorted(values.data(), values.data() + values.size(), std::greater<>()));
}

/// Checks all pairs and the leading few on every path, and returns the values.
VectorXd check_solver(const MatrixXd& a) {
  const Index n = a.rows();
  INFO("size " << n);
  Spectrum all;
  support::on_each_path([&] {
    all = symmetric_eigen(a, n);
    const double norm = std::max(largest_entry(all.values), std::numeric_limits<double>::min());
    check_pairs(a, all, norm);
    const Index count = std::min<Index>(n, 5);
    const Spectrum few = symmetric_eigen(a, count);
    check_pairs(a, few, norm);
    CHECK(largest_entry(few.values - all.values.head(count)) <= tolerance(n) * norm);
  });
  return all.values;
}

TEST_CASE("the eigensolver is backward stable at every small size", "[eigen]") {
  for (Index n = 0; n <= 70; ++n) check_solver(symmetrized(support::uniform_matrix(n, n, 2)));
  check_solver(symmetrized(support::uniform_matrix(301, 301, 3)));
}

TEST_CASE("the eigensolver recovers clustered, repeated, graded and rank-deficient spectra", "[eigen]") {
  const std::vector<std::pair<const char*, Profile>> spectra = {
      {"all equal", [](double) { return 1.0; }},
      {"repeated", [](double i) { return 1 - std::floor(i / 7) / 10; }},
      {"clustered at rounding level", [](double i) { return 1 - i * eps; }},
      {"clustered", [](double i) { return i < 2 ? 1 : 0.5 - i * 1e-11; }},
      {"graded", [](double i) { return std::pow(0.5, i); }},
      {"steeply graded", [](double i) { return std::pow(1e-5, i); }},
      {"rank one", [](double i) { return i < 1 ? 1.0 : 0.0; }},
      {"rank three", [](double i) { return std::max(1 - i / 3, 0.0); }},
      {"negative", [](double i) { return -1 - i / 100; }}};
  for (const auto& [name, profile] : spectra) {
    INFO(name);
    for (const Index n : {3, 11, 32, 45, 130}) {
      const VectorXd expected = tabulate(n, profile);
      const VectorXd found = check_solver(with_spectrum(expected));
      CHECK(largest_entry(found - expected) <= tolerance(n) * largest_entry(expected));
    }
  }
}

TEST_CASE("the eigensolver separates the close pairs of glued Wilkinson matrices", "[eigen]") {
  for (const double glue : {1.0, 1e-4, 1e-8, 1e-14, 1e-200, 0.0}) {
    INFO("glue " << glue);
    const auto diagonal = [](double i) { return std::abs(std::fmod(i, 21) - 10); };
    const auto coupling = [&](double i) { return std::fmod(i, 21) == 20 ? glue : 1; };
    const MatrixXd a = tridiagonal(126, diagonal, coupling);
    check_solver(a);

    // The full solver reorders the rows, so give the tridiagonal one this very matrix too.
    VectorXd d = tabulate(126, diagonal);
    VectorXd e = tabulate(126, coupling);
    separa::detail::Matrix z(126, 126);
    VectorXd work(separa::detail::tridiagonal_work(126));
    separa::detail::solve_tridiagonal({d.data(), e.data(), 126, z.data(), 126}, 126, work.data());
    const MatrixXd vectors = z;
    CHECK(largest_entry(a * vectors - vectors * d.asDiagonal()) <= 12 * tolerance(126));
    CHECK(support::orthogonality_error(vectors) <= tolerance(126));
  }
}

TEST_CASE("the second difference matrix has its textbook eigenvalues", "[eigen]") {
  const VectorXd found = check_solver(tridiagonal(
      150, [](double) { return 2.0; }, [](double) { return -1.0; }));
  const VectorXd expected =
      tabulate(150, [](double i) { return 2 + 2 * std::cos((i + 1) * std::acos(-1.0) / 151); });
  CHECK(largest_entry(found - expected) <= 4 * tolerance(150));
}

TEST_CASE("the eigensolver handles matrices with no generic entries", "[eigen]") {
  const auto zero = [](double) { return 0.0; };
  for (const Index n : {1, 2, 3, 20, 90}) {
    check_solver(MatrixXd::Zero(n, n));
    check_solver(MatrixXd::Ones(n, n));
    check_solver(MatrixXd::Identity(n, n).rowwise().reverse());
    check_solver(tridiagonal(
        n, [](double i) { return std::sin(i); }, zero));
    check_solver(tridiagonal(n, zero, [](double i) { return std::pow(1e-7, i); }));
    check_solver(tridiagonal(n, zero, [](double i) { return std::pow(1e-25, std::fmod(i, 5)); }));
  }
}

TEST_CASE("the eigensolver works from 1e-300 to 1e300", "[eigen]") {
  for (const Index n : {2, 7, 50}) {
    const MatrixXd a = symmetrized(support::uniform_matrix(n, n, 4));
    for (const double scale : {1e-300, 1e-160, 1e160, 1e300}) check_solver(a * scale);
  }
}

TEST_CASE("a small matrix in mixed units keeps its small eigenvalues", "[eigen]") {
  // det(D C D) = det(C) det(D)^2, and every eigenvalue's relative error shows in the product.
  const Index n = 12;
  const VectorXd values = tabulate(n, [](double i) { return 1 + i / 4; });
  const VectorXd units = tabulate(n, [](double i) { return std::pow(10, std::fmod(5 * i, 12) - 6); });
  const MatrixXd a = symmetrized(units.asDiagonal() * with_spectrum(values) * units.asDiagonal());
  CHECK_THAT(check_solver(a).prod(), WithinRel(values.prod() * units.prod() * units.prod(), 1e-11));
}

TEST_CASE("a zero row is an axis of its own and exactly zero in the other eigenvectors", "[eigen]") {
  for (const Index n : {2, 6, 60}) {
    MatrixXd a = with_spectrum(tabulate(n, [](double i) { return 1 + i; }));
    a.row(n / 2).setZero();
    a.col(n / 2).setZero();
    check_solver(a);
    const Spectrum found = symmetric_eigen(a, n);
    CHECK(found.values[n - 1] == 0);
    CHECK(largest_entry(found.vectors.row(n / 2).head(n - 1)) == 0);
    CHECK(std::abs(found.vectors(n / 2, n - 1)) == 1);
  }
}

TEST_CASE("the eigensolver repeats bit for bit", "[eigen]") {
  const MatrixXd a = symmetrized(support::uniform_matrix(100, 100, 5));
  const Spectrum first = symmetric_eigen(a, 100);
  const Spectrum second = symmetric_eigen(a, 100);
  CHECK(first.values == second.values);
  CHECK(first.vectors == second.vectors);
}

TEST_CASE("the inverse Cholesky factor whitens the matrix, whatever its scales", "[eigen]") {
  for (const Index n : {0, 1, 2, 3, 7, 8, 9, 15, 16, 17, 31, 33, 48, 64, 65, 81, 150}) {
    INFO("size " << n);
    const MatrixXd a = with_spectrum(tabulate(n, [](double i) { return 1 / (1 + i); }));
    const MatrixXd l = a.llt().matrixL();
    const VectorXd scales = tabulate(n, [](double i) { return std::exp2(std::round(300 * std::sin(i))); });
    support::on_each_path([&] {
      separa::detail::Matrix factor = scales.asDiagonal() * a * scales.asDiagonal();
      factor.triangularView<Eigen::StrictlyUpper>().setConstant(std::numeric_limits<double>::quiet_NaN());
      REQUIRE(separa::detail::inverse_cholesky(factor));
      const MatrixXd u = scales.asDiagonal() * factor;
      CHECK(u.isUpperTriangular(0));
      CHECK(largest_entry(u.transpose() * a * u - MatrixXd::Identity(n, n)) <= tolerance(n));
      CHECK(largest_entry(u.transpose() * l - MatrixXd::Identity(n, n)) <= tolerance(n));
    });
  }
}

TEST_CASE("the inverse Cholesky factor loses no more digits than the condition number takes", "[eigen]") {
  const Index n = GENERATE(12, 40, 100);
  const double last = static_cast<double>(n - 1);
  const Profile graded = [last](double i) { return std::pow(1e-8, i / last); };
  const Profile clustered = [last](double i) { return 2 * i < last ? 1 : 1e-8; };
  for (const Profile& profile : {graded, clustered}) {
    const MatrixXd a = with_spectrum(tabulate(n, profile));
    support::on_each_path([&] {
      separa::detail::Matrix factor = a;
      REQUIRE(separa::detail::inverse_cholesky(factor));
      const MatrixXd u = factor;
      CHECK(largest_entry(u.transpose() * a * u - MatrixXd::Identity(n, n)) <= 1e8 * tolerance(n));
    });
  }
}

TEST_CASE("the Cholesky factorization refuses a pivot that is not positive", "[eigen]") {
  for (const Index place : {0, 5, 39}) {
    for (const double pivot : {0.0, -1.0, std::numeric_limits<double>::quiet_NaN()}) {
      separa::detail::Matrix a = MatrixXd::Identity(40, 40);
      a(place, place) = pivot;
      CHECK_FALSE(separa::detail::inverse_cholesky(a));
    }
  }
}

}  // namespace eigen_test
