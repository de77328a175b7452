// Random integers that are the same on every platform, which the standard distributions are not.
#pragma once

#include <cstdint>

#include "separa/detail/matrix.hpp"

namespace separa::detail {

/// SplitMix64 (Steele, Lea and Flood, 2014): a counter, scrambled. It costs about a nanosecond a draw.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  /// From 0 to `bound` - 1, where `bound` is at most 2^32.
  Index below(Index bound) {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return static_cast<Index>(((bits ^ bits >> 31) >> 32) * static_cast<std::uint64_t>(bound) >> 32);
  }

 private:
  std::uint64_t state_;
};

}  // namespace separa::detail
