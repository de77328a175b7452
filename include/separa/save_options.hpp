// What a saved file holds, and how it is encoded.
#pragma once

#include <cstddef>

namespace separa {

/// The largest file that is written or read unless the caller allows more: about 50 million numbers as text.
inline constexpr std::size_t default_file_limit = std::size_t{1} << 30;

struct SaveOptions {
  /// Whether a Fisher, LDA or MDA model keeps its covariance, which `mahalanobis` and rows with holes need.
  /// It gives away any row that has a feature to itself, and for wide data is as large as the training data.
  bool covariance = false;
  /// MessagePack in place of JSON text: under half the size, and several times as fast. Open the stream with
  /// `std::ios::binary`.
  bool binary = false;
  /// A larger file is refused, since `load` would refuse it. If you raise this, pass `load` the same limit.
  std::size_t most_bytes = default_file_limit;
};

}  // namespace separa
