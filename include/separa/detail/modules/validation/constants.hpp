// The tolerances and block sizes of validation. Below, eps is 2.2e-16.
#pragma once

#include "separa/detail/matrix.hpp"

namespace separa::detail {

/// A row that leaves less than this share of a covariance's determinant may lower its rank, and dividing by
/// the share would cost digits. Leverages sum to the rank, so few rows do; they are refitted.
inline constexpr double least_remainder = 0.01;

/// Leave-one-out expands squared distances about the center. A class this far from it, in squared standard
/// deviations, leaves the scores an error of 2e-10; beyond, every row is refitted.
inline constexpr double most_expanded_distance = 1e6;

/// Within this distance of 1, four terms of the logarithm's series leave an error of h^5 / 5 = eps.
inline constexpr double log_series_radius = 1e-3;

/// Classes are decided for this many rows at a time, whose indices stay in the first-level cache.
inline constexpr Index decided_rows = 1024;

/// Listed rows are copied this many at a time: enough for a pass to repay its start.
inline constexpr Index gathered_rows = 1024;

/// The rows in a chunk of cross-validation. About 24,000 values stay in the second-level cache. But each
/// fold's model should see 96 rows once it is in cache, up to a chunk of 2^23 values.
constexpr Index fold_chunk_rows(Index features, Index folds) {
  const Index width = larger<Index>(features, 8);
  return smaller(larger(24'000 / width, folds * 96), (Index{1} << 23) / width + 1);
}

/// The moments of all folds may take this many bytes. Beyond, as with a fold for each of thousands of
/// patients, their rows are added again wherever they are needed.
inline constexpr double most_fold_moment_bytes = 0x1p31;

/// Models wait until they take this many bytes, so that one pass over the rows serves several folds.
inline constexpr double most_waiting_model_bytes = 0x1p27;

}  // namespace separa::detail
