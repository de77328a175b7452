// The 3 x 3 eigenproblem without iteration.
//
// The roots of the characteristic cubic lose half their digits where two are close. So only the root farthest
// from the others is used: it gives one axis, and the 2 x 2 closed form gives the two across it.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "separa/detail/linalg/closed_form.hpp"
#include "separa/detail/modules/geometry/constants.hpp"

namespace separa::detail {

using Triple = std::array<double, 3>;

/// A symmetric matrix. `opposite[k]` is the entry in neither row k nor column k.
struct Entries3x3 {
  Triple diagonal;
  Triple opposite;

  Triple operator*(const Triple& v) const {
    return {diagonal[0] * v[0] + opposite[2] * v[1] + opposite[1] * v[2],
            opposite[2] * v[0] + diagonal[1] * v[1] + opposite[0] * v[2],
            opposite[1] * v[0] + opposite[0] * v[1] + diagonal[2] * v[2]};
  }

  /// The inverse times the determinant.
  Entries3x3 adjugate() const {
    const auto& [a, b, c] = diagonal;
    const auto& [x, y, z] = opposite;
    return {{b * c - x * x, a * c - y * y, a * b - z * z}, {y * z - a * x, x * z - b * y, x * y - c * z}};
  }
};

struct Axes3x3 {
  Triple values;  ///< Descending.
  std::array<Triple, 3> vectors;
};

inline double dot(const Triple& u, const Triple& v) { return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]; }

inline Triple combine(double a, const Triple& u, double b, const Triple& v) {
  return {a * u[0] + b * v[0], a * u[1] + b * v[1], a * u[2] + b * v[2]};
}

/// The largest root of x^3 - 3 x = 2 r for r in [0, 1], which is 2 cos(acos(r) / 3). The polynomial
/// interpolates it to 1e-5, and one step of Halley's method cubes that error.
inline double cubic_root(double r) {
  const double r2 = r * r;
  const double x = (1.7320609 + 0.3328234 * r) + r2 * (-0.0918439 + 0.0350244 * r - 0.0080708 * r2);
  const double f = x * (x * x - 3) - 2 * r;
  const double slope = 3 * (x * x - 1);
  return x - f * slope / (slope * slope - 3 * x * f);
}

/// Solves a positive semidefinite matrix whose trace is zero or in the range of `least_closed_form_trace`.
SEPARA_INLINE Axes3x3 diagonalize(const Entries3x3& m) {
  const auto& [a, b, c] = m.diagonal;
  // 3 m - trace I, whose eigenvalues are `radius` times the cubic's roots.
  Entries3x3 shifted{{(a - b) + (a - c), (b - c) + (b - a), (c - a) + (c - b)},
                     {3 * m.opposite[0], 3 * m.opposite[1], 3 * m.opposite[2]}};
  const double square =
      (dot(shifted.diagonal, shifted.diagonal) + 2 * dot(shifted.opposite, shifted.opposite)) * (1.0 / 6);
  if (square <= isotropic_share * a * a) return {{a, a, a}, {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}};
  const double radius = std::sqrt(square);
  const Entries3x3 minors = shifted.adjugate();
  const double determinant = dot({shifted.diagonal[0], shifted.opposite[2], shifted.opposite[1]},
                                 {minors.diagonal[0], minors.opposite[2], minors.opposite[1]});
  const double root = cubic_root(std::abs(determinant) / (2 * square * square) * radius);
  const std::size_t first =
      determinant < 0 ? 0 : 1;  // Of the two places that this root leaves to the others.
  const double shift = (2 * static_cast<double>(first) - 1) * radius * root;
  SEPARA_UNROLL
  for (double& entry : shifted.diagonal) entry -= shift;

  // Now the adjugate is a positive multiple of v v'. Its longest column, k, is the most accurate.
  const Entries3x3 outer = shifted.adjugate();
  const auto& [x, y, z] = outer.diagonal;
  const std::size_t k = larger(std::size_t{y > x}, 2 * std::size_t{z > larger(x, y)});
  const std::size_t i = (k + 1) % 3;
  const std::size_t j = (k + 2) % 3;
  const Triple column{outer.opposite[j], outer.opposite[i], outer.diagonal[k]};  // In the order i, j, k.
  const double length = std::sqrt(dot(column, column));
  const Triple v{column[0] / length, column[1] / length, column[2] / length};

  // The reflection that takes axis k to -v takes the other two axes to a basis of the plane across v.
  const double bend = 1 / (length + column[2]);
  const Triple u{1 - column[0] * bend * v[0], -column[0] * bend * v[1], -v[0]};
  const Triple w{u[1], 1 - column[1] * bend * v[1], -v[1]};
  const Entries3x3 turned{{m.diagonal[i], m.diagonal[j], m.diagonal[k]},
                          {m.opposite[i], m.opposite[j], m.opposite[k]}};
  const Triple image = turned * u;
  const Axes2x2 plane = diagonalize(Entries2x2{dot(u, image), dot(w, image), dot(w, turned * w)});
  const double along = dot(v, turned * v);

  Axes3x3 axes;
  const auto put = [&](std::size_t place, double value, const Triple& vector) {
    axes.values[place] = value;
    axes.vectors[place][i] = vector[0];
    axes.vectors[place][j] = vector[1];
    axes.vectors[place][k] = vector[2];
  };
  put(first, plane.first, combine(plane.cosine, u, plane.sine, w));
  put(first + 1, plane.second, combine(-plane.sine, u, plane.cosine, w));
  put(2 - 2 * first, first == 1 ? larger(along, plane.first) : smaller(along, plane.second), v);
  return axes;
}

}  // namespace separa::detail
