// Dense rows as an operator for Lanczos iteration, which centers and scales them on the way.
#pragma once

#include <algorithm>
#include <cmath>

#include "separa/detail/linalg/lanczos.hpp"

namespace separa::detail {

/// The dense product takes vectors in multiples of this, which is two registers.
inline constexpr int lanczos_width = 16;

/// One block holds all the vectors.
template <class T>
LanczosPlan dense_lanczos_plan(Index rows, Index cols, Index count) {
  const Index width = kernel::round_up(larger<Index>(count, 1), lanczos_width);
  const auto least = static_cast<double>(smaller(rows, cols));
  const auto most = static_cast<double>(larger(rows, cols));
  return {width, lanczos_tolerance<T>, kernel::affordable_steps(most, least, static_cast<double>(width))};
}

/// A = diag(sqrt(weights)) (X - mean) diag(factors)
template <class T>
class CenteredRows {
 public:
  CenteredRows(View<T> X, const double* weights, Vector mean, Vector factors)
      : X_(X), roots_(filled(X.rows, 1)), mean_(std::move(mean)), factors_(std::move(factors)) {
    for (Index i = 0; weights != nullptr && i < X.rows; ++i) roots_[i] = std::sqrt(weights[i]);
  }

  Index rows() const { return X_.rows; }
  Index cols() const { return X_.cols; }
  Matrix times(const Matrix& block) const {
    return multiply_thin<Shift::columns, lanczos_width>(roots_, X_, mean_, factors_, block);
  }
  Matrix transposed_times(const Matrix& block) const {
    return multiply_thin<Shift::rows, lanczos_width>(factors_, X_.transposed(), mean_, roots_, block);
  }
  Matrix scatter_times(const Matrix& block) const { return transposed_times(times(block)); }
  Matrix gram_times(const Matrix& block) const { return times(transposed_times(block)); }

 private:
  View<T> X_;
  Vector roots_;
  Vector mean_;
  Vector factors_;
};

}  // namespace separa::detail
