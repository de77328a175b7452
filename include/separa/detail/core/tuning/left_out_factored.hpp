// The products behind the left-out scores, from one covariance that is factored as the fit will factor it.
#pragma once

#include <optional>
#include <utility>

#include "separa/detail/core/tuning/left_out.hpp"

namespace separa::detail {

/// Of `factor` `scatter` + diag(`diagonal`), for rows and means in its coordinates. Empty if rounding leaves
/// it singular.
inline std::optional<InverseProducts> by_cholesky(Matrix scatter, double factor, const Vector& diagonal,
                                                  const Matrix& rows, const Matrix& means) {
  Matrix& upper = scatter;
  scale_by(upper, factor);
  for (Index j = 0; j < upper.rows(); ++j) upper(j, j) += diagonal(j);
  if (!inverse_cholesky(upper)) return std::nullopt;
  const Matrix whitened = inner(upper, means);
  return InverseProducts{whitened_squares(view(rows).transposed(), upper),
                         inner(rows, multiply(upper, whitened)), inner(whitened, whitened),
                         log_determinant_from(upper)};
}

/// Of this blend of the scatter matrices of all rows, shrunk by a.
template <class = OnDemand>
std::optional<InverseProducts> by_factoring(const Eigenbasis<>& basis, const PoolingWeights& blend,
                                            double a) {
  const PooledCovariance& pooled = basis.pooled;
  const GramSource* wide = basis.wide();
  if (wide == nullptr) {
    return by_cholesky(pooled.source().products(blend, pooled.by_target()), 1 - a,
                       filled(pooled.varying(), a), basis.sample.columns, basis.levels);
  }
  const Whitener whitener = *wide->factor({blend, a, pooled.target()}, pooled.scales());
  const Matrix means = whitener.whiten(scale_rows(basis.levels, pooled.target()));
  // In the terms of covariance/woodbury.hpp, A' H A = I - a F F'.
  const Vector inverses = row_squares(whitener.woodbury()->factor);
  const Vector roots = whitener.wide()->shrunk_roots();
  Vector rows(basis.sample.rows());
  for (Index i = 0; i < rows.size(); ++i) {
    const Index row = basis.row(i);
    rows(i) = (1 - a * inverses(row)) / (square(roots(row)) * wide->all_rows().weight(row));
  }
  return InverseProducts{std::move(rows), basis.rows_times(whitener.to_features(means)), inner(means, means),
                         whitener.log_determinant};
}

}  // namespace separa::detail
