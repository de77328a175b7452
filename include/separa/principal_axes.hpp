// The frame of a point cloud: its center, and the rotation that aligns it with the coordinate axes.
//
//   const auto axes = separa::principal_axes(points);  // n x 3
//   const Eigen::Vector3d normal = axes.rotation.col(2);
#pragma once

#include "separa/detail/core/input/input.hpp"
#include "separa/detail/core/input/refusals.hpp"
#include "separa/detail/modules/geometry/few_points.hpp"
#include "separa/detail/modules/geometry/point_axes.hpp"

namespace separa {

/// `(X.rowwise() - mean.transpose()) * rotation` has uncorrelated columns with these variances.
template <class Scalar, int Dim = Eigen::Dynamic>
struct PrincipalAxes {
  VectorOf<Scalar, Dim> mean;
  VectorOf<Scalar, Dim> variances;  ///< Descending, with divisor n - 1. Those of a single point are 0.
  /// One axis a column, with PCA's signs, except that the last makes the determinant +1.
  MatrixOf<Scalar, Dim, Dim> rotation;
};

namespace detail {

/// Rounds axes to the caller's type.
template <class Scalar, int Dim>
void set_axes(PrincipalAxes<Scalar, Dim>& result, Index size, const double* mean, const double* variances,
              const double* rotation) {
  result.mean = VectorOf<double, Dim>::Map(mean, size).template cast<Scalar>();
  result.variances = VectorOf<double, Dim>::Map(variances, size).template cast<Scalar>();
  result.rotation = MatrixOf<double, Dim, Dim>::Map(rotation, size, size).template cast<Scalar>();
  if (!is_finite(result.variances[0])) {
    fail(ErrorCode::out_of_range, "the variance of the points overflows; rescale them");
  }
}

/// The short way, if the points have `Dim` coordinates and allow it.
template <int Dim, class Derived, class Result>
bool set_small_axes(const Eigen::DenseBase<Derived>& X, Result& result) {
  if constexpr (Derived::ColsAtCompileTime == Dim || Derived::ColsAtCompileTime == Eigen::Dynamic) {
    if (X.cols() != Dim || X.rows() == 0 || X.rows() > FewPoints<Dim>::capacity) return false;
    FewPoints<Dim> points(X);
    if (!points.solve()) return false;
    set_axes(result, Dim, points.mean.data(), points.variances.data(), points.rotation.data());
    return true;
  } else {
    return false;
  }
}

}  // namespace detail

/// The principal axes of the rows of X, all of them: the last axis of an exact plane is its normal. Up to 256
/// points whose dimension is fixed at 2 or 3 use no heap.
template <class Derived>
PrincipalAxes<detail::ScalarOf<Derived>, Derived::ColsAtCompileTime> principal_axes(
    const Eigen::DenseBase<Derived>& X) {
  PrincipalAxes<detail::ScalarOf<Derived>, Derived::ColsAtCompileTime> result;
  if (detail::set_small_axes<3>(X, result) || detail::set_small_axes<2>(X, result)) return result;
  const detail::PointAxes found = detail::point_axes(detail::rows_of(X).view());
  detail::set_axes(result, X.cols(), found.mean.data(), found.axes.values.data(), found.axes.vectors.data());
  return result;
}

template <class Input>
detail::NeedsDense<Input> principal_axes(const Input&);

}  // namespace separa
