// The numbers that define MDA's search. They steer which optimum is found, and play no part in the estimate
// that follows from it. The rows are whitened, so lengths are in standard deviations within classes.
#pragma once

#include "separa/detail/matrix.hpp"

namespace separa::detail::mda {

// ---- The space that is searched ----

/// With few rows for the features, some direction splits any set of rows. All directions are searched only if
/// there are this many degrees of freedom for each, and at most `most_dimensions`, past which it is slow.
inline constexpr double freedom_for_all = 3;
inline constexpr double most_dimensions = 256;

/// Otherwise the search takes a leading component for this many degrees of freedom, from 2 to
/// `most_components`. Real groups stand out in those.
inline constexpr double freedom_for_component = 10;
inline constexpr double most_components = 100;

/// A feature whose unit loadings lie this close to the span of earlier ones depends on them. It is the square
/// root of the variance at which a direction counts as faint.
inline constexpr double dependent_length = 1e-4;

/// The variance given to a discrete feature within each level, in squared steps between levels: a little more
/// than the 1/12 of a uniform.
inline constexpr double level_variance = 1.0 / 8;

// ---- EM ----

/// Sums of n terms in another order differ by up to n eps. A relative change below this is such rounding, and
/// must decide nothing, or the result would depend on the order of the rows.
inline constexpr double tie_tolerance = 1e-9;

/// A subclass with less than this share of its class is dropped: it is under one row in a hundred million.
inline constexpr double least_subclass_share = 1e-8;

/// The share of the variance that subclasses cannot explain, which keeps C positive if they are mere points.
inline constexpr double unexplained_share = 1e-6;

/// In log-likelihood a row, more than any partition can gain: that is log(1 / unexplained_share) / 2 = 7 for
/// each subclass.
inline constexpr double decisive_gain = 100;

/// The loss a row of a partition that rounding has made singular: more than any count of decisive gains.
inline constexpr double hopeless_loss = 1e6;

/// In log-likelihood a row, a tenth of EM's default tolerance. Candidates this close are one optimum.
inline constexpr double least_gain = 1e-6;

// ---- The number of subclasses ----

/// The fewest distinct rows in a subclass, by Kish's effective number, to the nearest whole. A saved model
/// holds the subclasses' means, and that of fewer rows would give them away. No row then makes up half of a
/// mean.
inline constexpr double least_distinct_rows = 5;

/// BIC tries this many subclasses more than a class's best so far: one more may lose where two more gain.
inline constexpr Index levels_ahead = 2;

// ---- Starts ----

/// k-means runs on at most this many points of a class, which place a center to a few percent.
inline constexpr Index most_start_points = 1000;

/// Lloyd's steps. EM finishes what they leave.
inline constexpr int most_kmeans_steps = 20;

/// Squared distances, as shares of the largest, are multiplied by this in a softmax, which then gives each
/// point to its nearest center.
inline constexpr double hard_assignment = 1e6;

/// The least squared length that `hard_assignment` is divided by: points within 1e-6 are one point.
inline constexpr double least_squared_length = 1e-12;

/// A variance below this is that of equal points, up to rounding a million times eps.
inline constexpr double no_variance = 1e-18;

/// A few steps of EM tell good starts from bad, and the more rows there are, the fewer it takes: this many
/// rows' worth, from 1 to `most_trial_steps`.
inline constexpr double trial_rows = 1e5;
inline constexpr double most_trial_steps = 10;

/// BIC's candidates are fitted to this many times EM's tolerance, and only the winner to the end.
inline constexpr double trial_tolerance = 10;

/// Passes in which each class takes its best candidate. Each gains, so this only bounds the time.
inline constexpr int most_sweeps = 8;

}  // namespace separa::detail::mda
