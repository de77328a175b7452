// The numerical tolerances, each with its error bound or its source. Below, eps is 2.2e-16, the spacing of
// doubles at 1. The sizes at which one route gives way to another are in kernel/sizes.hpp.
#pragma once

#include <algorithm>
#include <cmath>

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

// ---- The passes over the rows ----

/// Floats underflow at 1e-38, so squares below this have lost digits that a float sum would keep.
inline constexpr double least_float_variance = 1e-28;

/// About a larger mean, floats are over 1e-14 apart. A variance below `least_float_variance` is then a true
/// 0.
inline constexpr double least_float_mean = 1e-6;

/// Less than half the spacing of the largest doubles, 1e292: adding it cannot make a finite one overflow.
inline constexpr double harmless_increment = 1e290;

/// About 2^200. A weight times the square of a difference, summed over any rows, then stays under 1e200.
inline constexpr double harmless_magnitude = 1e60;

/// How far a covariance that the caller gives may be from symmetric and semidefinite, in correlations: ten
/// printed digits, or a few roundings in each entry, which add up to sqrt(features) of them in an eigenvalue.
inline double given_covariance_error(double rounding, Index features) {
  return larger(1e-10, 16 * rounding * std::sqrt(static_cast<double>(features)));
}

/// The relative error of a block's float sum when one term dominates: each of up to 384 later additions
/// rounds at that term's scale, and the smallest are lost whole. Outliers of any size and place gave up to
/// about this.
inline constexpr double float_block_error = 32 * epsilon<float>;

// ---- Rank, and the digits of a scatter matrix ----

/// The relative error of a sum of products over n rows: a few eps for centering and multiplying, and a random
/// walk over the additions, of which blocking leaves one in sixteen or fewer to a long sum.
inline double summation_error(double rows) { return epsilon<double> * (8 + std::sqrt(rows) / 4); }

/// An eigensolver's values are within this share of the largest: a modest multiple of eps (LAPACK's p(n)).
inline constexpr double eigenvalue_error = 16 * epsilon<double>;

/// So one eigenproblem resolves the values down to this share of the largest, to nine or ten digits.
inline constexpr double resolved_share = 1e-6;

/// A direction keeps enough digits in a matrix with this relative error if its variance is this share of what
/// uncorrelated features would give: nine or ten digits after sums in double, and four after sums in float.
inline double trusted_share(double noise) { return larger(resolved_share, 1e4 * noise); }

/// The most that independent errors of size `noise` move an eigenvalue of a correlation matrix. Their matrix
/// has a norm near 2 noise sqrt(size), by the semicircle law; this is twice that, and more for a small one.
inline double matrix_error(double noise, Index size) {
  return 4 * noise * (1 + std::sqrt(static_cast<double>(size)));
}

/// A variance is held to be real at this multiple of what rounding is expected to give: 4 sigma.
inline constexpr double rounding_margin = 16;

/// The same limit for a variance that is measured on the rows, along a direction that came from such a
/// matrix. graded_eigen.hpp derives the amplification, and the 1 is the rounding of the direction's own
/// entries.
inline double leaked_variance(double noise, double amplification) {
  return rounding_margin * noise * noise * (1 + amplification);
}

/// That false variance may stay in a real one of which it is at most this share, since it is a 4 sigma bound.
inline constexpr double harmless_leakage = 1e-5;

/// Independent rounding in p features of n rows gives its leading axis up to (1 + sqrt(p / n))^2 times a
/// feature's own variance (Marchenko and Pastur, 1967). This is within a factor of 2 of that.
inline double aligned_rounding(Index features, Index rows) {
  return 1 + static_cast<double>(features) / static_cast<double>(rows);
}

/// A covariance of p features stays positive definite through Cholesky's rounding, which is at most p^2 eps
/// of its diagonal, if this share is added to that diagonal and p is in the hundreds.
inline constexpr double definite_ridge = 1e-9;

// ---- Weights ----

/// The reciprocal of a smaller total weight would near overflow, so its group counts as empty.
inline constexpr double least_weight = 1e-300;

/// Weights that are meant to sum to a whole number may miss it by this much, if they were rounded to float.
inline constexpr double weight_sum_error = 1e-6;

/// Two sums of the same weights, in any order, agree to this share: sqrt(n) eps, for any n that can be read.
inline constexpr double rereading_error = 1e-9;

/// The fresh share of a forgetting stream's weight is a difference from 1. Below this it has too few digits
/// to be divided by.
inline constexpr double least_fresh_share = 1e-3;

/// A variance that fades below this is set to 0, so that it never reaches `least_variance`. It is below the
/// 1e-300 that the documented range of the data allows.
inline constexpr double least_fading_variance = 1e-302;

// ---- Covariances and classifiers ----

/// Rounding the input moves a value by up to eps / 2 of its size, and the arithmetic that made it by a few
/// times that. A standard deviation of this many eps of the values' size is therefore no spread at all.
inline constexpr double rounding_units = 2;

/// R and spreadsheets write 15 digits, which moves a value by up to this share of its size.
inline constexpr double printed_rounding = 5e-15;

/// A direction is faint if its variance is below this share of what its features would give it if they were
/// uncorrelated. That is a standard deviation of 1e-4, the `tol` of MASS's `lda` and of scikit-learn's.
inline constexpr double faint_variance = 1e-8;

/// The classes differ along a faint direction if a chi-square statistic passes this many standard deviations
/// on Wilson and Hilferty's scale. That is a level of 1e-6, to within a factor of 2 from 1 degree of freedom
/// up.
inline constexpr double faint_significance = 4.6;

/// A class is singular along a faint direction where its variance is below this share of the pooled one.
/// Otherwise all the classes are about as faint there, and the direction was kept for its means.
inline constexpr double collapsed_variance = 1e-4;

/// What separates the classes has no variance within them, and is given a standard deviation so that the
/// coefficients stay finite. It is this share of the deviation between classes, which leaves a float half its
/// digits for the other features...
inline constexpr double separator_deviation = 1e-4;
/// ...but at least this multiple of the input's rounding, and at most this fraction of the smallest gap
/// between two classes, so that neither rounding nor the other features can outweigh it.
inline constexpr double separator_clearance = 100;

/// A stream's feature is constant in a class once the rows in which it varied have faded to this share of
/// their weight. Its variance has then fallen as far, which is worth log(100) / 2 = 2.3 on the class's every
/// score.
inline constexpr double faded_in_class = 1e-2;

/// The same for all classes at once, where the faded variance does no harm until its root nears a float's
/// rounding. `Statistic::recency` is itself good to about 1e-13.
inline constexpr double faded_in_all = 1e-10;

/// A sum of variances that misses its fraction of the total by less has reached it: p eps, for p in
/// thousands, or the rounding of the squares of coarser input.
inline double fraction_error(double input_epsilon) { return larger(1e-12, 4 * input_epsilon); }

/// A difference below this share of its terms is taken for 0. They are sums of up to p^2 squares, so each may
/// be off by far more than eps.
inline constexpr double canceled_share = 1e-10;

/// A variance below this has underflowed: it is a subnormal number with 13 digits or fewer.
inline constexpr double least_variance = 1e-310;

/// A matrix in other units serves if the factor between them is this far from the ends of a double's range.
inline constexpr double least_rescaling = 1e-100;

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

/// A squared distance that is a difference, and keeps this share of its terms, has about eleven digits.
inline constexpr double least_uncanceled_share = 1e-4;

// ---- Wide covariances without their rows ----

/// Principal axes of n residuals have products of about n eps of the largest squared length. Below this
/// share, which allows for n = 100,000, they count as orthogonal.
inline constexpr double orthogonal_axes = 1e-10;

/// A computed null vector of the Gram matrix leaves an axis of a few eps times the longest, for each residual
/// that it sums. This is the square of 16 eps.
inline constexpr double null_axis_share = 256 * epsilon<double> * epsilon<double>;

}  // namespace separa::detail
