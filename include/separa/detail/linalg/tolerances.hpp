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

// ---- Rank, and the digits of a scatter matrix ----

// ---- Covariances and classifiers ----

// ---- Scoring ----

// ---- Validation and checks ----

/// A class's covariance is compared with the pooled one along eigenvalues above this share of the largest.
/// The ratio's error is eps over that share, so it keeps six digits.
inline constexpr double least_ranked_eigenvalue = 1e-10;

}  // namespace separa::detail
