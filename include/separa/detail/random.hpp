// Random numbers that are the same on every platform, which the standard distributions are not.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

#include "separa/detail/matrix.hpp"

namespace separa::detail {

/// SplitMix64 (Steele, Lea and Flood, 2014): a counter, scrambled. It costs about a nanosecond a word.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t word() {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  }

  /// Maps a word's upper half to a number from 0 to `bound` - 1, where `bound` is at most 2^32.
  static Index scaled(std::uint64_t word, Index bound) {
    return static_cast<Index>((word >> 32) * static_cast<std::uint64_t>(bound) >> 32);
  }

  Index below(Index bound) { return scaled(word(), bound); }

  /// Strictly between 0 and 1.
  double uniform() { return (static_cast<double>(word() >> 12) + 0.5) * 0x1p-52; }

  /// A standard Gaussian, by Box and Muller's method. It is the same on every platform only to rounding.
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(6.283185307179586 * uniform());
  }

 private:
  std::uint64_t state_;
};

/// The hash of a sequence of numbers, from that of all but its last. Both zeros hash alike.
inline std::uint64_t hash_with(std::uint64_t hash, double value) {
  std::uint64_t bits = 0;
  if (value != 0) std::memcpy(&bits, &value, sizeof(bits));
  return Random(hash ^ bits).word();
}

/// Copies of a row get the same number.
template <class T>
std::vector<std::uint64_t> row_hashes(View<T> X) {
  std::vector<std::uint64_t> hashes(static_cast<std::size_t>(X.rows));
  for (Index j = 0; j < X.cols; ++j) {
    for (Index i = 0; i < X.rows; ++i) at(hashes, i) = hash_with(at(hashes, i), static_cast<double>(X(i, j)));
  }
  return hashes;
}

/// `most` of the items, in their order, or all if there are no more. This is selection sampling (Knuth's
/// Algorithm S): every m-th item would fall in step with data that repeat a pattern.
template <class Item>
std::vector<Item> sample_of(const std::vector<Item>& items, Index most, Random& random) {
  if (size_of(items) <= most) return items;
  std::vector<Item> drawn;
  for (Index i = 0; size_of(drawn) < most; ++i) {
    if (random.below(size_of(items) - i) < most - size_of(drawn)) drawn.push_back(at(items, i));
  }
  return drawn;
}

}  // namespace separa::detail
