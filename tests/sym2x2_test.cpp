#include "separa/sym2x2.hpp"

#include <cmath>
#include <limits>
#include <vector>

#include "support/catch.hpp"
#include "support/spectra.hpp"

namespace sym2x2_test {

using separa::ErrorCode;
using separa::Sym2x2;

template <class T>
constexpr double eps = static_cast<double>(std::numeric_limits<T>::epsilon());

template <class Call>
void check_refused(ErrorCode code, const char* words, const Call& call) {
  try {
    call();
    FAIL("no error");
  } catch (const separa::Error& error) {
    CHECK(error.code() == code);
    CHECK_THAT(error.what(), ContainsSubstring(words));
  }
}

template <class T>
void check_eigenpairs(const Sym2x2<T>& m) {
  INFO(m.a << " " << m.b << " " << m.d);
  const auto found = separa::eigen_2x2(m);
  const Eigen::Matrix2d a = m.matrix().template cast<double>();
  const Eigen::Matrix2d v = found.vectors.template cast<double>();
  const double norm = std::max(support::largest_entry(a), std::numeric_limits<double>::min());
  const Eigen::Vector2d values = found.values.template cast<double>() / norm;
  const Eigen::Matrix2d scaled = a / norm;
  CHECK(support::largest_entry(scaled * v - v * values.asDiagonal()) <= 8 * eps<T>);
  CHECK(std::abs(v(0, 0) * v(1, 1) - v(0, 1) * v(1, 0) - 1) <= 4 * eps<T>);
  CHECK(found.values[0] >= found.values[1]);
}

template <class T>
void check_all_magnitudes(T huge) {
  const std::vector<T> entries = {0,
                                  1,
                                  -1,
                                  1 + std::numeric_limits<T>::epsilon(),
                                  T(0.3),
                                  T(-1e-8),
                                  T(1e8),
                                  huge,
                                  -huge,
                                  1 / huge,
                                  std::sqrt(huge),
                                  1 / std::sqrt(huge)};
  for (const T a : entries) {
    for (const T b : entries) {
      for (const T d : entries) check_eigenpairs(Sym2x2{a, b, d});
    }
  }
}

TEST_CASE("2 x 2 eigenpairs hold for diagonal, tied, graded, huge and tiny matrices", "[sym2x2]") {
  check_all_magnitudes(1e300);
  check_all_magnitudes(1e36F);
}

TEST_CASE("a diagonal 2 x 2 matrix is solved exactly", "[sym2x2]") {
  const auto ordered = separa::eigen_2x2(Sym2x2{2.0, 0.0, 1.0});
  CHECK(ordered.values == Eigen::Vector2d(2, 1));
  CHECK(ordered.vectors == Eigen::Matrix2d::Identity());
  CHECK(separa::eigen_2x2(Sym2x2{1.0F, 0.0F, 1e8F}).values == Eigen::Vector2f(1e8F, 1));
  CHECK(separa::eigen_2x2(Sym2x2{1e300, 0.0, 1e-300}).values == Eigen::Vector2d(1e300, 1e-300));
}

TEST_CASE("the small 2 x 2 eigenvalue and the inverse survive cancellation", "[sym2x2]") {
  // Fibonacci numbers: the determinant is exactly 1, though each product needs 80 bits.
  const double a = 2504730781961;
  const double b = 1548008755920;
  const double d = 956722026041;
  for (const int exponent : {0, -900, 900}) {
    const double s = std::ldexp(1.0, exponent);
    const Sym2x2 m{a * s, b * s, d * s};
    CHECK_THAT(separa::eigen_2x2(m).values[1], WithinRel(s / (a + d), 4 * eps<double>));
    CHECK(separa::inverse_2x2(m).matrix() == Sym2x2{d / s, -b / s, a / s}.matrix());
  }
  CHECK_THAT(separa::eigen_2x2(Sym2x2{1e300, 0.5, 1e-300}).values[1], WithinRel(0.75e-300, 4 * eps<double>));
  CHECK(separa::eigen_2x2(Sym2x2{1.0, 3.0, 9.0}).values[1] == 0);
}

TEST_CASE("generalized 2 x 2 eigenvectors diagonalize both matrices, in any units", "[sym2x2]") {
  for (unsigned seed = 0; seed < 100; ++seed) {
    const Eigen::MatrixXd r = support::uniform_matrix(6, 1, seed);
    const Eigen::Matrix2d m = Sym2x2{r(0), r(1), r(2)}.matrix();
    const Eigen::Matrix2d w = Sym2x2{2.5 + r(3), r(4), 2.5 + r(5)}.matrix();
    for (const double unit : {1.0, 1e-140, 1e140}) {
      const Eigen::DiagonalMatrix<double, 2> units(unit, 1 / unit);
      const auto found = separa::generalized_eigen_2x2(units * m * units, units * w * units);
      const Eigen::Matrix2d v = units * found.vectors;
      const Eigen::Matrix2d values = found.values.asDiagonal();
      CHECK(support::largest_entry(v.transpose() * w * v - Eigen::Matrix2d::Identity()) <= 16 * eps<double>);
      CHECK(support::largest_entry(v.transpose() * m * v - values) <= 16 * eps<double>);
      CHECK(found.values[0] >= found.values[1]);
    }
  }
}

TEST_CASE("a between scatter of rank one gives Fisher's criterion and an exact zero", "[sym2x2]") {
  // With B = g g' and g = (1, 3), the criterion is g' W^-1 g = 15 / 5.
  const auto found = separa::generalized_eigen_2x2(Sym2x2{1.0F, 3.0F, 9.0F}, Sym2x2{2.0F, 1.0F, 3.0F});
  CHECK(found.values == Eigen::Vector2f(3, 0));
}

TEST_CASE("the closed forms read the lower triangle of an Eigen expression", "[sym2x2]") {
  Eigen::MatrixXd m(2, 2);
  m << 1, 99, 0.5, 1;
  CHECK(separa::eigen_2x2(2 * m).values == Eigen::Vector2d(3, 1));
  CHECK(separa::inverse_2x2(m) == Sym2x2{4.0 / 3, -2.0 / 3, 4.0 / 3}.matrix());
}

TEST_CASE("the closed forms name what is wrong with a matrix", "[sym2x2]") {
  const Sym2x2 identity{1.0, 0.0, 1.0};
  for (const double bad :
       {std::numeric_limits<double>::quiet_NaN(), std::numeric_limits<double>::infinity()}) {
    for (const Sym2x2<double>& m : {Sym2x2{bad, 1.0, 2.0}, Sym2x2{1.0, bad, 2.0}, Sym2x2{1.0, 0.0, bad}}) {
      check_refused(ErrorCode::not_finite, "not finite", [&] { separa::eigen_2x2(m); });
      check_refused(ErrorCode::not_finite, "not finite", [&] { separa::inverse_2x2(m); });
      check_refused(ErrorCode::not_finite, "not finite", [&] { separa::generalized_eigen_2x2(identity, m); });
    }
  }
  check_refused(ErrorCode::singular, "singular", [] { separa::inverse_2x2(Sym2x2{1.0, 2.0, 4.0}); });
  for (const Sym2x2<double>& w : {Sym2x2{1.0, 2.0, 4.0}, Sym2x2{-1.0, 0.0, -1.0}, Sym2x2{0.0, 1.0, 0.0}}) {
    check_refused(ErrorCode::singular, "positive definite",
                  [&] { separa::generalized_eigen_2x2(identity, w); });
  }
  check_refused(ErrorCode::out_of_range, "overflows", [] { separa::eigen_2x2(Sym2x2{3e38F, 3e38F, 3e38F}); });
  check_refused(ErrorCode::out_of_range, "overflows", [] { separa::eigen_2x2(Sym2x2{1e308, 1e308, 1e308}); });
  check_refused(ErrorCode::out_of_range, "overflows", [] {
    separa::inverse_2x2(Sym2x2{1e-300, 0.999999999999e-300, 1e-300});
  });
  check_refused(ErrorCode::size_mismatch, "3 x 3", [] { separa::eigen_2x2(Eigen::MatrixXd::Zero(3, 3)); });
}

}  // namespace sym2x2_test
