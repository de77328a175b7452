// Nystroem's map (Williams and Seeger, 2001): x -> U' k(x), where k(x) holds the kernel between x and each
// landmark, and U U' is the inverse of the landmarks' own kernel matrix. Inner products of mapped rows then
// approximate the kernel, and equal it where one row is a landmark.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "separa/detail/linalg/cholesky.hpp"
#include "separa/detail/linalg/tolerances.hpp"
#include "separa/detail/modules/kernel_map/landmarks.hpp"
#include "separa/kernel/exponential.hpp"
#include "separa/kernel/sizes.hpp"

namespace separa::detail {

/// Added to the unit diagonal of the landmarks' kernel matrix. The map then amplifies the rounding of a
/// kernel value by at most its inverse root, 1e4.
inline constexpr double landmark_ridge = 1e-8;

/// A landmark is dropped if the earlier ones leave less than this of its unit variance. At 100 times the
/// ridge, what it adds is still the kernel's and not the ridge's.
inline constexpr double least_landmark_residual = 1e-6;

/// A kernel map takes this many rows at a time. Their values at 1,000 landmarks then stay near the
/// second-level cache, and still repay reading the whitener.
inline constexpr Index kernel_block_rows = 96;

/// Loading a map factors its landmarks' kernel matrix, which for this many takes 200 MB and about a second.
inline constexpr Index most_landmarks = 5000;

/// A kernel map is a function of this. The kernel is exp(-|z - l|^2 / 2), for z = (x - mean) * factors.
struct Landmarks {
  Vector mean;
  Vector factors;  ///< 1 over a feature's standard deviation and the bandwidth, or 0 if it is constant.
  Matrix points;   ///< p x m, in the units of z.
  double bandwidth = 1;
};

/// The z of row i.
template <class T>
void scale_row(const Landmarks& landmarks, View<T> X, Index i, double* z) {
  constexpr double farthest = 1e100;  // The kernel is 0 long before, and squares do not yet overflow.
  for (Index j = 0; j < X.cols; ++j) {
    const double deviation = static_cast<double>(X(i, j)) - landmarks.mean(j);
    z[j] = landmarks.factors(j) == 0 ? 0 : std::clamp(deviation * landmarks.factors(j), -farthest, farthest);
  }
}

/// n x m: the kernel between n points, one a column, and m landmarks, given the `closeness_to` those.
template <class = OnDemand>
Matrix gaussian_kernel(const Matrix& points, const AffineMap<double>& closeness, Index landmarks) {
  Matrix values(points.cols(), landmarks);
  closeness.map_rows(view(points).transposed(), output_of(values));
  const Vector squares = squared_norms(view(points));
  for (Index c = 0; c < landmarks; ++c) add_scaled(values.col(c), -0.5, squares);
  kernel::run(kernel::Exponentials<double>{values.data(), values.size()});
  return values;
}

/// U, which is upper triangular. Its diagonal holds 1 / sqrt of what earlier landmarks leave of each one.
template <class = OnDemand>
Matrix landmark_whitener(const Matrix& landmarks) {
  require_room(3, landmarks.cols(), "use fewer landmarks");
  Matrix u = gaussian_kernel(landmarks, closeness_to(landmarks), landmarks.cols());
  for (Index c = 0; c < u.cols(); ++c) u(c, c) = 1 + landmark_ridge;
  if (!inverse_cholesky(u)) {
    fail(ErrorCode::singular, "the landmarks lie too many bandwidths from their mean; use a wider bandwidth");
  }
  return u;
}

/// In few features, a few dozen landmarks already determine the kernel at all the others.
template <class = OnDemand>
Matrix without_redundant(Matrix landmarks) {
  const Matrix u = landmark_whitener(landmarks);
  Index kept = 0;
  for (Index c = 0; c < u.cols(); ++c) {
    if (square(u(c, c)) * least_landmark_residual < 1) set_scaled(landmarks.col(kept++), 1, landmarks.col(c));
  }
  return columns_of(landmarks, 0, kept);
}

/// It computes in double whatever the input, since U magnifies rounding.
template <class = OnDemand>
class NystroemMap {
 public:
  explicit NystroemMap(Landmarks landmarks)
      : landmarks_(std::move(landmarks)), closeness_(closeness_to(landmarks_.points)) {
    const Matrix u = landmark_whitener(landmarks_.points);
    whiten_ = {filled(u.rows(), 0), view(u), nullptr, true};
  }

  const Landmarks& landmarks() const { return landmarks_; }

  /// The rows must be finite.
  template <class Scalar, class T>
  MatrixOf<Scalar> map_rows(View<T> X) const {
    const Index m = landmarks_.points.cols();
    auto result = allocate<MatrixOf<Scalar>>(X.rows, m);
    for_each_part(
        part_count(static_cast<double>(X.rows * m * m)), X.rows, [&](Index, Index begin, Index end) {
          for (Index first = begin; first < end; first += kernel_block_rows) {
            Matrix points(X.cols, smaller(kernel_block_rows, end - first));
            for (Index i = 0; i < points.cols(); ++i) scale_row(landmarks_, X, first + i, &points(0, i));
            Matrix mapped(points.cols(), m);
            whiten_.map_rows(view(gaussian_kernel(points, closeness_, m)), output_of(mapped));
            output_of(result).write(Scores<double>{mapped.data(), first, mapped.rows(), mapped.rows()});
          }
        });
    return result;
  }

 private:
  Landmarks landmarks_;
  AffineMap<double> closeness_;
  AffineMap<double> whiten_;
};

}  // namespace separa::detail
