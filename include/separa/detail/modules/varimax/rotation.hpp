// The rotation that maximizes the variance of each component's squared loadings (Kaiser, 1958).
//
// Take each feature's loadings on two components as one complex number z. As those two turn by an angle a,
// the criterion is a constant plus Re(w exp(-4 i a)) / 4p, where w = sum z^4 - (sum z^2)^2 / p. So the best
// angle is arg(w) / 4, and sweeping over all pairs climbs to a maximum.
#pragma once

#include <cmath>
#include <vector>

#include "separa/detail/columns.hpp"
#include "separa/detail/linalg/eigen/tridiagonal.hpp"

namespace separa::detail {

/// A sweep takes time in proportion to the square of the components, and more of them take more sweeps.
inline constexpr Index most_rotated_components = 100;
inline constexpr Index most_varimax_sweeps = 2000;

/// The best angle for two columns, or 0 if the criterion's slope is lost in rounding and this is no minimum.
inline double varimax_angle(const double* x, const double* y, Index features) {
  double real = 0;  // Of sum z^2,
  double imaginary = 0;
  double real_fourth = 0;  // and of sum z^4.
  double imaginary_fourth = 0;
  double magnitude = 0;
  for (Index j = 0; j < features; ++j) {
    const double u = (x[j] - y[j]) * (x[j] + y[j]);
    const double v = 2 * x[j] * y[j];
    real += u;
    imaginary += v;
    real_fourth += u * u - v * v;
    imaginary_fourth += 2 * u * v;
    magnitude += u * u + v * v;
  }
  const auto p = static_cast<double>(features);
  const double slope = imaginary_fourth - 2 * real * imaginary / p;
  const double curvature = real_fourth - (real * real - imaginary * imaginary) / p;
  const double negligible = 1e-11 * magnitude;  // Above the sums' rounding, for up to 1e9 features.
  return std::abs(slope) <= negligible && curvature >= -negligible ? 0 : std::atan2(slope, curvature) / 4;
}

/// Kaiser's normalization gives each feature's loadings the length 1, so that all have the same say. It
/// leaves out those whose loadings are mere rounding, as a constant's are.
inline Matrix normalized_loadings(Matrix loadings) {
  divide_by(loadings, largest_magnitude(loadings));
  const Vector lengths = square_roots(row_squares(loadings));
  std::vector<Index> kept;
  for (Index j = 0; j < lengths.size(); ++j) {
    if (lengths(j) > epsilon<double>) kept.push_back(j);
  }
  return scale_rows(select_rows(view(loadings), kept), reciprocals(select_entries(lengths, kept)));
}

struct VarimaxRotation {
  Matrix matrix;  ///< k x k, orthogonal.
  bool converged;
};

inline VarimaxRotation varimax_rotation(const Matrix& loadings) {
  const Index count = loadings.cols();
  Matrix turned = normalized_loadings(loadings);
  VarimaxRotation result{identity(count), false};
  for (Index sweep = 0; sweep < most_varimax_sweeps && !result.converged; ++sweep) {
    result.converged = true;
    for (Index a = 0; a < count; ++a) {
      for (Index b = a + 1; b < count; ++b) {
        const double angle = varimax_angle(&turned(0, a), &turned(0, b), turned.rows());
        if (angle == 0) continue;
        result.converged = false;
        for (Matrix* m : {&turned, &result.matrix}) {
          rotate_pair(&(*m)(0, a), &(*m)(0, b), m->rows(), std::cos(angle), -std::sin(angle));
        }
      }
    }
  }
  return result;
}

}  // namespace separa::detail
