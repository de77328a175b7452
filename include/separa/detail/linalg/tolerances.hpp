// The numerical tolerances, each with its error bound or its source. Below, eps is 2.2e-16, the spacing of
// doubles at 1. The sizes at which one route gives way to another are in kernel/sizes.hpp.
#pragma once

#include "separa/detail/matrix.hpp"

namespace separa::detail {

// ---- Signs ----

/// Loadings of a unit vector this close count as tied for the largest. It is sqrt(eps): far above the
/// rounding of loadings that are equal by symmetry, so that every solver picks the same one.
inline constexpr double tied_loadings = 1e-8;

/// A class whose mean score is within this share of the farthest class's lies at the origin, and cannot
/// decide a sign. It is ten times the rounding of float input.
inline constexpr double negligible_class_score = 1e-6;

// ---- The eigensolver ----

/// The matrix is scaled so that its largest entry is near 1. Dropping entries below this keeps products of
/// four of them, and their quotients, within the range of double.
inline constexpr double negligible_entry = 1e-60;

/// A length below this has a square near the underflow threshold of 1e-308, with 1 / eps to spare. Above its
/// inverse, the square nears overflow.
inline constexpr double least_safe_length = 1e-140;

/// The search for a root of the secular equation converges quadratically, so a relative step below sqrt(eps)
/// leaves an error below eps.
inline constexpr double converged_secular_step = 1e-9;

// ---- Lanczos iteration ----

/// A Ritz pair has converged when its residual is this share of its value. The vector's error is then that
/// share over the relative gap to the next eigenvalue, so gaps down to 1e-4 leave nine digits, or six for
/// float.
template <class T>
inline constexpr double lanczos_tolerance = sizeof(T) == 4 ? 1e-10 : 1e-13;

/// Eigenvalues that differ by a smaller share may be copies of one. Those farther apart than the tolerance
/// keep the residuals large until each has been found, and this leaves a margin of 100 above float's.
inline constexpr double tied_eigenvalues = 1e-8;

/// A unit vector that keeps less than this length outside the Krylov basis was rounding error: a true new
/// direction is orthogonal to the basis already. Any value well between eps and 1 would serve.
inline constexpr double lanczos_breakdown = 1e-3;

// ---- The axes of points ----

/// A variance below this share of the largest, sqrt(eps), has lost half its digits to the rounding of the
/// scatter. The points are then measured again along the axes found, where the scatter is nearly diagonal.
inline constexpr double poorly_resolved = 1e-8;

/// The normal of flat points errs by eps over the share that their second variance has of the first. Above
/// this share it keeps 14 digits, and only the thickness needs measuring again.
inline constexpr double narrow_strip = 0.01;

/// The 3 x 3 closed form takes fourth powers of the scatter, and the squares of differences of eps among
/// them. They stay in range if the trace lies between this and its inverse.
inline constexpr double least_closed_form_trace = 1e-50;

/// A 3 x 3 matrix whose squared distance from a I is under this share of a^2, about (eps / 20)^2, is a I.
inline constexpr double isotropic_share = 1e-34;

/// Below this scatter, a direction eps times as thin as the widest has squares near underflow. Points are
/// then multiplied by `underflow_magnification`, which brings all from the least double up to there into
/// range.
inline constexpr double least_safe_scatter = 1e-250;
inline constexpr double underflow_magnification = 1e180;

// ---- The passes over the rows ----

/// The relative error of a block's float sum when one term dominates: each of up to 384 later additions
/// rounds at that term's scale, and the smallest are lost whole. Outliers of any size and place gave up to
/// about this.
inline constexpr double float_block_error = 32 * epsilon<float>;

// ---- Rank, and the digits of a scatter matrix ----

// ---- Covariances and classifiers ----

// ---- Scoring ----

/// A linear score has an error of about eps r, where r is the class's squared Mahalanobis distance from the
/// origin of the scores. Up to this r, log odds are right to 1e-4 in float, and to 2e-10 in double.
template <class T>
inline constexpr double most_squared_radius = sizeof(T) == 4 ? 1e3 : 1e6;

/// A bound on that error, as a share of r: 4 sqrt(eps), which leaves a factor of 1 / sqrt(eps) for terms that
/// cancel because features are correlated.
template <class T>
inline constexpr double score_rounding = sizeof(T) == 4 ? 1.4e-3 : 6e-8;

/// A class this far behind the best has a posterior below exp(-50) = 2e-22, which no sum with 1 can see.
inline constexpr double negligible_log_odds = 50;

/// Whitening a row about a point at the Mahalanobis distance d from its class leaves an error of about eps d
/// in each coordinate. Up to this d, that is 1e-5 in float, and 2e-13 in double.
template <class T>
inline constexpr double most_whitened_offset = sizeof(T) == 4 ? 100 : 1e3;

/// Expanding a squared distance into a polynomial costs as many digits as its terms have above 1. This gives
/// up four of sixteen.
inline constexpr double most_conic_term = 1e4;

/// The polynomial's quadratic coefficients are inverse variances. Past this they come within 1 / sqrt(eps) of
/// underflow.
inline constexpr double most_conic_variance = 4e299;

/// A squared distance that is a difference, and keeps this share of its terms, has about eleven digits.
inline constexpr double least_uncanceled_share = 1e-4;

// ---- Saved models ----

/// Principal axes of n residuals have products of about n eps of the largest squared length. Below this
/// share, which allows for n = 100,000, they count as orthogonal.
inline constexpr double orthogonal_axes = 1e-10;

/// A computed null vector of the Gram matrix leaves an axis of a few eps times the longest, for each residual
/// that it sums. This is the square of 16 eps.
inline constexpr double null_axis_share = 256 * epsilon<double> * epsilon<double>;

// ---- Validation and checks ----

/// A class's covariance is compared with the pooled one along eigenvalues above this share of the largest.
/// The ratio's error is eps over that share, so it keeps six digits.
inline constexpr double least_ranked_eigenvalue = 1e-10;

}  // namespace separa::detail
