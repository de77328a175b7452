// The principal axes of a scaled covariance, tall or wide. PCA reports them; whitening divides by them.
#pragma once

#include "separa/detail/covariance/covariance_forms.hpp"
#include "separa/detail/covariance/spread.hpp"
#include "separa/detail/linalg/thin_svd.hpp"
#include "separa/detail/moments/wide_statistic.hpp"

namespace separa::detail {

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
          [&spread, &scaling, rows, members = spread.rows()->by_class(mix)](Index first, Index count,
                                                                            Strips::Buffers& buffers) {
            const Residuals::Tile tile{0, rows, first, count};
            const Aligned out(buffers.strip, count, rows);
            spread.rows()->make(tile, spread.rows()->read(tile, buffers.input, buffers.next.data()), members,
                                {out.data, out.stride}, &scaling.factors);
            return out.view();
          }};
}

/// The c for which `factors` are c times `others` to rounding, or 0.
inline double common_ratio(const Vector& factors, const Vector& others) {
  double ratio = 0;
  for (Index j = 0; j < factors.size(); ++j) {
    if (ratio == 0 && others(j) > 0) ratio = factors(j) / others(j);
    if ((factors(j) == 0) != (others(j) == 0)) return 0;
    if (std::abs(factors(j) - ratio * others(j)) > 8 * epsilon<double> * factors(j)) return 0;
  }
  return ratio;
}

/// A' A for the `wide_factor`. The statistic's own Gram matrix serves, unless its features had other weights
/// (one may have turned out to be mere rounding) or its sums came near the ends of a double's range.
inline Matrix wide_gram(const Spread& spread, const Mix& mix, const Scaling& scaling) {
  const Statistic& statistic = spread.statistic();
  if (mix.own == 0 && statistic.gram.size() > 0) {
    const double root = common_ratio(scaling.factors, statistic.gram_factors) * std::sqrt(mix.all);
    if (root > 1e-100 && root < 1e100) {
      Matrix result = statistic.gram;
      scale_by(result, root * root);
      return result;
    }
  }
  return wide_factor(spread, mix, scaling).gram();
}

/// The eigenpairs of the n x n matrix A' A that stand above rounding. `left_vectors` turns them into axes.
inline Axes wide_axes(const Strips& factor, const Matrix& gram, const Scaling& scaling, Index wanted) {
  Axes axes = right_axes(factor, gram, std::min(wanted, scaling.size()));
  drop_rounding(factor, scaling.floors, axes);
  return axes;
}

}  // namespace separa::detail
