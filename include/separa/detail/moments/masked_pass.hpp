// The pass over rows of few features in few groups: registers hold rows, and a mask picks out each group.
#pragma once

#include <algorithm>
#include <array>

#include "separa/detail/moments/groups.hpp"
#include "separa/kernel/narrow.hpp"

namespace separa::detail {

/// Runs the narrow kernel on the features from `first` on, as many as it takes.
template <class T, int Count = 1, class... Arguments>
void add_narrow(Index first, Index features, Arguments... arguments) {
  if constexpr (Count < kernel::narrow_features) {
    if (features - first > Count) return add_narrow<T, Count + 1>(first, features, arguments...);
  }
  kernel::run(kernel::NarrowScatter<T, Count>{first, features, arguments...});
}

inline constexpr Index most_masked = 512;

/// `rows` ones, and then zeros up to whole steps of the narrow kernel.
template <class T>
const T* unit_roots(Index rows) {
  static constexpr auto ones = [] {
    std::array<T, most_masked + kernel::narrow_rows> values{};
    for (std::size_t i = 0; i < most_masked; ++i) values[i] = 1;
    return values;
  }();
  return ones.data() + most_masked - rows;
}

/// The roots of a block's weights, padded likewise.
template <class T, class Source>
const T* roots_of(const Sample<Source>& block, T* scratch) {
  const Index rows = block.X.rows;
  if (block.weights == nullptr) return unit_roots<T>(rows);
  write_roots(block, scratch);
  std::fill(scratch + rows, scratch + kernel::round_up(rows, kernel::narrow_rows), T(0));
  return scratch;
}

template <class T, class Source>
SEPARA_NOINLINE void masked_pass(const Groups<T>& groups, const Sample<Source>& sample) {
  const Index features = groups.features();
  const bool several = groups.size() > 1;
  const Index most = std::is_same_v<T, double> && features > 6 ? most_masked / 2 : most_masked;
  const Index length = kernel::round_up(std::min(sample.X.rows, most), kernel::narrow_rows);
  const PanelScratch<T> packed(length, features);
  const PanelScratch<T> centered(length, several && features > kernel::narrow_features ? features : 0);
  const Scratch<T, 8256> scratch(2 * length);
  groups.for_each_block(sample, length, [&](const Sample<Source>& block, kernel::Lookahead& next) {
    const Index rows = kernel::round_up(block.X.rows, kernel::narrow_rows);
    const T* roots = roots_of(block, scratch.data());
    if (rows > block.X.rows) {
      std::fill(packed.panels().address(rows - kernel::narrow_rows, 0), packed.panels().address(rows, 0),
                T(0));
    }
    pack(block.X, packed.panels());
    for (Index g = 0; g < groups.size(); ++g) {
      for (Index first = 0; first < features; first += kernel::narrow_features) {
        add_narrow<T>(first, features, packed.panels(), (several ? centered : packed).panels(), rows, roots,
                      several ? block.codes : nullptr, static_cast<std::uint32_t>(g), &scratch[length],
                      groups.mean(g), groups.scatter(g), &next);
      }
    }
  });
}

}  // namespace separa::detail
