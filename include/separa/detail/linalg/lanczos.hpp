// A few leading components of a matrix that is large both ways, without its scatter or Gram matrix.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "separa/detail/linalg/eigen/krylov.hpp"
#include "separa/detail/linalg/thin_product.hpp"

namespace separa::detail {

/// A block of vectors comes in multiples of this.
inline constexpr int lanczos_width = 16;

/// How many Lanczos steps cost as much as the dense route. The costs are in operations at the product
/// kernel's rate, with measured factors.
inline double lanczos_budget(Index rows, Index cols, Index count) {
  const auto small = static_cast<double>(std::min(rows, cols));
  const auto large = static_cast<double>(std::max(rows, cols));
  const auto width = static_cast<double>(kernel::round_up(count, lanczos_width));
  const double dense = small * small * (large + 3 * small);
  const double step = 5 * width * small * (large + 20 * width) + 1e4 * width * width * width;
  return dense / step;
}

/// Whether `leading_components` is worth a try. A spectrum that decays takes about ten steps.
inline bool lanczos_pays(Index rows, Index cols, Index count) {
  return count > 0 && lanczos_budget(rows, cols, count) >= 15;
}

/// The factor by which the worst of the leading residuals is still too large.
template <class = OnDemand>
double residual_excess(const Krylov<>& krylov, Index count, double tolerance) {
  const Vector& values = krylov.values();
  const Matrix residuals = krylov.residuals(count);
  double excess = 0;
  for (Index j = 0; j < count; ++j) {
    excess =
        std::max(excess, residuals.col(j).norm() / (tolerance * values[j] + epsilon<double> * values[0]));
  }
  return excess;
}

/// Chebyshev's estimate of the steps to come. In the first dozen it errs low, because Ritz values
/// lie farther apart than eigenvalues.
inline double steps_left(const Vector& values, Index count, double excess) {
  const double rest = values[std::min(values.size() - 1, kernel::round_up(count, lanczos_width) + count)];
  if (rest <= 0 || values[count - 1] <= rest) return 0;
  return std::log(excess) / std::acosh(2 * values[count - 1] / rest - 1);
}

/// The `count` leading eigenpairs of A'A, where A = diag(sqrt(weights)) (X - mean) diag(inverse_scale).
///
/// Empty when the dense route is the better one: it is cheaper (by `budget`, in steps), or the last value is
/// below 1e-6 of the first, or the products are not finite or near the ends of double's range.
template <class T>
std::optional<Spectrum> leading_components(View<T> X, const Vector& mean, const Vector& inverse_scale,
                                           const double* weights, Index count, double budget) {
  const Index width = kernel::round_up(count, lanczos_width);
  const Index size = std::min(X.rows, X.cols);
  if (count == 0 || size < 8 * width) return std::nullopt;
  Vector roots(X.rows);
  for (Index i = 0; i < X.rows; ++i) roots[i] = weights != nullptr ? std::sqrt(weights[i]) : 1;
  const auto to_rows = [&](const Matrix& block) {
    return multiply_thin<Shift::columns, lanczos_width>(roots, X, mean, inverse_scale, block);
  };
  const auto to_features = [&](const Matrix& block) {
    return multiply_thin<Shift::rows, lanczos_width>(inverse_scale, X.transposed(), mean, roots, block);
  };
  const bool wide = X.cols > X.rows;  // Then A A' has the same values, and shorter vectors.
  constexpr double tolerance = sizeof(T) == 4 ? 1e-10 : 1e-13;

  Krylov krylov(size, width);
  for (int step = 1;; ++step, krylov.advance()) {
    Matrix image = wide ? to_rows(to_features(krylov.block())) : to_features(to_rows(krylov.block()));
    const double square = image.squaredNorm();
    if (!is_finite(square) || square > 1e200 || (step == 1 && square < 1e-200)) return std::nullopt;
    krylov.absorb(std::move(image));
    const Vector& values = krylov.values();
    const double excess = residual_excess(krylov, count, tolerance);
    const bool graded = values[count - 1] < 1e-6 * values[0];
    if (graded && (step >= 3 || excess <= 1)) return std::nullopt;
    if (excess <= 1) break;
    const bool hopeless = step >= 3 && step <= 12 && steps_left(values, count, excess) > budget;
    if (hopeless || step > 2 * budget) return std::nullopt;
  }
  Spectrum result{krylov.values().head(count), krylov.vectors(count)};
  if (wide) result.vectors = to_features(result.vectors);
  for (Index j = 0; j < count; ++j) orthonormalize_column(result.vectors, j);
  return result;
}

template <class T>
std::optional<Spectrum> leading_components(View<T> X, const Vector& mean, const Vector& inverse_scale,
                                           const double* weights, Index count) {
  return leading_components(X, mean, inverse_scale, weights, count, lanczos_budget(X.rows, X.cols, count));
}

}  // namespace separa::detail
