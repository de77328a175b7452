// The choices of a parallel analysis.
#pragma once

#include <cstdint>
#include <optional>

#include "separa/detail/matrix.hpp"

namespace separa {

struct ParallelOptions {
  /// Divides each feature by its standard deviation, as in `PcaOptions`.
  bool standardize = false;
  /// The quantile of the shuffles that a component must beat. Pure noise has no component this often.
  double level = 0.95;
  /// By default 99, and down to 19 for large data, whose shuffles hardly differ. It must be set if
  /// there are over 4,000 of both rows and features.
  std::optional<Index> shuffles{};
  /// Chooses the shuffles. It draws the same numbers on every platform.
  std::uint64_t seed = 0;
  /// Of longer data, a sample of this many rows is shuffled, or of as many as there are features.
  Index max_rows = 20000;
};

}  // namespace separa
