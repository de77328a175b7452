// The tolerances and block sizes of missing values. Below, eps is 2.2e-16.
#pragma once

#include "separa/detail/matrix.hpp"

namespace separa::detail {

/// EM adds this share to each variance, so that a singular covariance has an inverse. Rounding then moves a
/// filled value by up to eps over this, 2e-4 of a standard deviation, and only where two holes depend on each
/// other. It is also where a regression through normal equations takes an eigenvalue for 0.
inline constexpr double least_residual_variance = 1e-12;

/// A total variance less the sum of the kept ones is only rounding below this share: p eps, for p in
/// hundreds.
inline constexpr double least_unexplained_share = 1e-13;

/// EM orders rows by their holes within blocks of this many cells: a megabyte of doubles, which stays in the
/// second-level cache while it is read out of order, and in which common patterns recur.
inline constexpr Index most_reordered_cells = Index{1} << 17;

/// What scoring a row with holes costs, in the operations of a product: for each entry of the K means, which
/// are filled anew, and for the small factorization.
constexpr Index marginal_work(Index mean_entries) { return 64 * mean_entries + 4096; }

}  // namespace separa::detail
