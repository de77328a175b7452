// The tolerances and sizes of missing values. Below, eps is 2.2e-16. Those of the prior were chosen on real
// tables, spectra, images, genes and words, with 10% to 60% of the cells removed.
#pragma once

#include "separa/detail/matrix.hpp"

namespace separa::detail {

/// EM adds this share to each variance, so that a singular covariance has an inverse. Rounding then moves a
/// filled value by up to eps over this, 2e-4 of a standard deviation, and only where two holes depend on each
/// other. It is also where a regression through normal equations takes an eigenvalue for 0.
inline constexpr double least_residual_variance = 1e-12;

/// What the holes add to a standardized covariance below this is only that share, summed over EM's steps.
inline constexpr double artificial_variance = 1e-10;
/// This much of it is kept, to cover the error that EM leaves in the filled values.
inline constexpr double kept_artificial_share = 1e-4;

/// By default EM stops when no standardized moment moves by more than this or, under a prior, by more than
/// this share of its sampling error.
inline constexpr double em_tolerance = 1e-8;
inline constexpr double negligible_error = 0.1;
/// A wide row's own values are a large part of what fills its holes, so its steps are that much shorter.
inline constexpr double low_rank_step_share = 0.1;

/// From this many complete rows a feature, EM needs no pilot, and a classifier no tuning.
inline constexpr double ample_rows_a_feature = 10;

/// The pilot's first ridge is as strong as this many rows a feature, and each next one this much weaker.
inline constexpr double first_ridge = 0.5;
inline constexpr double ridge_ratio = 4;
/// Each gets three steps, and one from their extrapolation. It is taken if it lowers the error by this share.
inline constexpr Index steps_a_ridge = 4;
inline constexpr double least_ridge_gain = 0.005;
/// The chosen one gets this many more if some class has no cell in some column.
inline constexpr Index steps_for_unseen_means = 28;
/// A weaker ridge would fall among the directions that a classifier takes for faint.
inline constexpr double least_ridge = 1e-8;

/// The pilot hides this many cells, but no more than this share.
inline constexpr double most_hidden_cells = 4000;
inline constexpr double most_hidden_share = 0.1;

/// A column with too few cells to be regressed on the others gets this many pseudo-rows for each that it
/// lacks.
inline constexpr double pseudo_rows_a_cell = 0.25;

/// A flag with this many cells is constant within two classes by chance in two of a billion columns.
inline constexpr double fewest_separator_cells = 30;

/// EM fills up to this many holes of a tall row jointly. Batches of 48 gave the same errors as joint fills of
/// 150, in a third of the time or less.
inline constexpr Index most_joint_holes = 96;

/// The most factors that fill the holes of wide data. Half as many were too few for spectra.
inline constexpr Index most_factors = 32;

/// Data that only constant columns make wide are fitted as tall, up to scatter matrices of 8 MB.
inline constexpr Index most_features_with_moments = 1024;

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
