// The arithmetic of the 2 x 2 closed forms, in double for either scalar type.
#pragma once

#include <algorithm>
#include <cmath>

#include "separa/detail/linalg/tolerances.hpp"
#include "separa/error.hpp"

namespace separa::detail {

/// [a b; b d]
struct Entries2x2 {
  double a;
  double b;
  double d;
};

/// The eigenvalues, descending, and the first one's vector (cosine, sine).
struct Axes2x2 {
  double first;
  double second;
  double cosine;
  double sine;
};

struct Pencil2x2 {
  double values[2];
  double vectors[2][2];
};

/// fraction * 2^exponent: a product of two doubles may lie outside their range.
struct Unbounded {
  double fraction;
  int exponent;

  double value() const { return std::ldexp(fraction, exponent); }
  Unbounded operator/(const Unbounded& divisor) const {
    return {fraction / divisor.fraction, exponent - divisor.exponent};
  }
};

inline Unbounded unbounded(double value) {
  Unbounded result{0, -4000};  // Zero lies below every product of two doubles.
  if (value != 0) result.fraction = std::frexp(value, &result.exponent);
  return result;
}

/// w x - y z to two units in the last place, however much it cancels.
inline double difference_of_products(double w, double x, double y, double z) {
  const double rounded = y * z;
  return std::fma(w, x, -rounded) - std::fma(y, z, -rounded);
}

inline void require_finite(const Entries2x2& m) {
  if (!is_finite(m.a) || !is_finite(m.b) || !is_finite(m.d)) {
    fail(ErrorCode::not_finite, "the matrix [", m.a, " ", m.b, "; ", m.b, " ", m.d, "] is not finite");
  }
}

/// Rounds a result to the caller's type, and refuses one that overflows.
template <class Scalar>
Scalar representable(double value, const char* what) {
  const auto rounded = static_cast<Scalar>(value);
  if (!is_finite(rounded)) fail(ErrorCode::out_of_range, what, " overflows; rescale the 2 x 2 matrix");
  return rounded;
}

inline Unbounded determinant(const Entries2x2& m) {
  require_finite(m);
  const Unbounded a = unbounded(m.a);
  const Unbounded b = unbounded(m.b);
  const Unbounded d = unbounded(m.d);
  const int exponent = larger(a.exponent + d.exponent, 2 * b.exponent);
  return {difference_of_products(a.fraction, std::ldexp(d.fraction, a.exponent + d.exponent - exponent),
                                 b.fraction, std::ldexp(b.fraction, 2 * b.exponent - exponent)),
          exponent};
}

/// Axes from the eigenvalue of larger magnitude and the other one, which rounding must not carry past it.
inline Axes2x2 in_order(double dominant, double other, double cosine, double sine) {
  return {larger(dominant, other), smaller(dominant, other), cosine, sine};
}

/// The first eigenvector of [h b; b -h], where radius = hypot(h, b) > 0. Of the two textbook forms,
/// (radius + h, b) and (b, radius - h), it takes the one that does not cancel.
inline void first_axis(double h, double b, double radius, double& cosine, double& sine) {
  const double sum = radius + std::abs(h);
  const double length = std::sqrt(2 * radius * sum);
  const double parts[2] = {sum / length, b / length};
  cosine = parts[h < 0 ? 1 : 0];
  sine = parts[h < 0 ? 0 : 1];
}

/// `diagonalize` for diagonal and singular matrices, and for those whose squares leave the range of double.
SEPARA_NOINLINE inline Axes2x2 diagonalize_scaled(const Entries2x2& m) {
  require_finite(m);
  if (m.b == 0) return in_order(m.a, m.d, m.a < m.d ? 0 : 1, m.a < m.d ? 1 : 0);
  const int exponent = unbounded(larger(std::abs(m.a), std::abs(m.b), std::abs(m.d))).exponent;
  const double a = std::ldexp(m.a, -exponent);
  const double b = std::ldexp(m.b, -exponent);
  const double d = std::ldexp(m.d, -exponent);
  const double radius = std::hypot((a - d) / 2, b);
  const Unbounded dominant{(a + d) / 2 + std::copysign(radius, a + d), exponent};
  Axes2x2 axes = in_order(dominant.value(), (determinant(m) / dominant).value(), 1, 0);
  if (a == d) {
    first_axis(0, std::copysign(1.0, m.b), 1, axes.cosine, axes.sine);
  } else {
    first_axis((a - d) / 2, b, radius, axes.cosine, axes.sine);
  }
  return axes;
}

/// lambda = (a + d) / 2 +- radius. The root that would cancel is the determinant over the other.
SEPARA_INLINE Axes2x2 diagonalize(const Entries2x2& m) {
  const double product = difference_of_products(m.a, m.d, m.b, m.b);
  const double h = (m.a - m.d) / 2;
  const double radius = std::sqrt(h * h + m.b * m.b);
  const double dominant = (m.a + m.d) / 2 + std::copysign(radius, m.a + m.d);
  const bool ordinary = is_finite(dominant) && std::abs(dominant) < 1 / least_safe_length &&
                        std::abs(m.b) > least_safe_length && std::abs(product) > square(least_safe_length);
  if (!ordinary) return diagonalize_scaled(m);
  Axes2x2 axes = in_order(dominant, product / dominant, 0, 0);
  first_axis(h, m.b, radius, axes.cosine, axes.sine);
  return axes;
}

/// M v = lambda W v, as the eigenproblem of L^-1 M L^-T, where W = L L'.
inline Pencil2x2 diagonalize(const Entries2x2& m, const Entries2x2& w) {
  const Unbounded m_determinant = determinant(m);
  const Unbounded w_determinant = determinant(w);
  const double pivot = w.a > 0 ? (w_determinant / unbounded(w.a)).value() : 0;
  if (pivot <= 0) {
    fail(ErrorCode::singular, "the second matrix, [", w.a, " ", w.b, "; ", w.b, " ", w.d,
         "], is not positive definite");
  }
  const double slope = w.b / w.a;
  const double first_root = std::sqrt(w.a);
  const double second_root = std::sqrt(pivot);
  const double coupling = m.b - slope * m.a;
  const Entries2x2 whitened{m.a / w.a, coupling / (first_root * second_root),
                            (m.d - slope * m.b - slope * coupling) / pivot};
  if (!is_finite(whitened.a) || !is_finite(whitened.b) || !is_finite(whitened.d)) {
    fail(ErrorCode::out_of_range, "an eigenvalue overflows; rescale the 2 x 2 matrices");
  }
  Axes2x2 axes = diagonalize(whitened);
  const double dominant = axes.first >= -axes.second ? axes.first : axes.second;
  if (dominant != 0 && is_finite(dominant)) {
    const double other = (m_determinant / w_determinant / unbounded(dominant)).value();
    axes = in_order(dominant, other, axes.cosine, axes.sine);
  }
  const double y[2] = {axes.sine / second_root, axes.cosine / second_root};
  return {{axes.first, axes.second},
          {{axes.cosine / first_root - slope * y[0], y[0]}, {-axes.sine / first_root - slope * y[1], y[1]}}};
}

}  // namespace separa::detail
