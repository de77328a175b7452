// The principal axes of a scaled covariance, tall or wide. PCA reports them; whitening divides by them.
#pragma once

#include "separa/detail/algebra/thin_svd.hpp"
#include "separa/detail/statistic/spread.hpp"

namespace separa::detail {

/// (1 - a) C + a diag(C)
inline Matrix shrunk(Matrix covariance, double amount) {
  if (amount == 0) return covariance;
  const Vector variances = diagonal_of(covariance);
  scale_by(covariance, 1 - amount);
  for (Index j = 0; j < variances.size(); ++j) covariance(j, j) = variances(j);
  return covariance;
}

/// `covariance` is that of `mix`, already shrunk by `shrinkage`. If so, `scaling` must standardize it.
inline Axes tall_axes(const Spread& spread, const Mix& mix, const Matrix& covariance, double shrinkage,
                      const Scaling& scaling, Index wanted) {
  Probe probe;
  if (spread.rows() != nullptr) {
    probe = [&](const Matrix& directions) {
      Matrix along =
          spread.rows()->covariance_along(scale_rows(scaling.widen(directions), scaling.factors), mix);
      scale_by(along, 1 - shrinkage);
      add_scaled(along, shrinkage, inner(directions, directions));
      return along;
    };
  }
  Axes axes =
      resolve(scaling.apply(covariance), wanted, {scaling.used_floors(), spread.statistic().noise()}, probe);
  axes.vectors = scaling.widen(std::move(axes.vectors));
  return axes;
}

/// Each row's share of the covariance of `mix`, as a root.
inline Vector row_roots(const Residuals& rows, const Mix& mix) {
  Vector roots(rows.rows());
  for (Index i = 0; i < rows.rows(); ++i) roots(i) = std::sqrt(mix.of(rows.code(i)));
  return roots;
}

/// The p x n matrix A of wide data for which A A' is the scaled covariance.
inline Strips wide_factor(const Spread& spread, const Mix& mix, const Scaling& scaling) {
  const Index rows = spread.rows()->rows();
  return {spread.features(), rows,
          [&spread, &scaling, rows, mix](Index first, Index count, Strips::Buffers& buffers) {
            buffers.strip.resize(count, rows);
            spread.rows()->make({0, rows, first, count}, {buffers.strip.data(), count}, buffers.input, mix,
                                &scaling.factors);
            return view(buffers.strip);
          }};
}

/// The eigenpairs of the n x n matrix A' A that stand above rounding. `left_vectors` turns them into axes.
inline Axes wide_axes(const Strips& factor, const Matrix& gram, const Scaling& scaling, Index wanted) {
  Axes axes = right_axes(factor, gram, std::min(wanted, scaling.size()));
  drop_rounding(factor, scaling.floors, axes);
  return axes;
}

}  // namespace separa::detail
