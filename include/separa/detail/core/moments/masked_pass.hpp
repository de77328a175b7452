// The pass over rows of few features in few groups: registers hold rows, and a mask picks out each group.
#pragma once

#include <algorithm>
#include <cstdint>

#include "separa/detail/core/moments/groups.hpp"
#include "separa/kernel/masked_scatter.hpp"

namespace separa::detail {

/// Runs the kernel that is compiled for this many features.
template <class T, int Features = 1, class... Arguments>
void add_masked(Index features, Arguments... arguments) {
  if constexpr (Features < kernel::most_masked_features) {
    if (features > Features) return add_masked<T, Features + 1>(features, arguments...);
  }
  kernel::run(kernel::MaskedScatter<T, Features>{arguments...});
}

template <class T, class Source>
SEPARA_NOINLINE void masked_pass(Groups<T>& groups, const Sample<Source>& sample) {
  constexpr Index most = kernel::masked_block_rows;
  const Index features = groups.features();
  const Index length = kernel::round_up(smaller(sample.X.rows, most), kernel::masked_step);
  const PanelScratch<T> packed(length, features);
  const kernel::Panels<T> panels = packed.panels();
  alignas(kernel::cache_line) T weights[most];
  alignas(kernel::cache_line) T scratch[most];
  std::uint32_t padded_codes[most];
  std::fill_n(weights, length, T(1));
  groups.for_each_block(sample, length, [&](SampleBlock<Source>& block) {
    const Index count = block.X.rows;
    const Index rows = kernel::round_up(count, kernel::masked_step);
    const std::uint32_t* codes = groups.size() > 1 ? block.codes : nullptr;
    if constexpr (std::is_same_v<T, double>) {  // Weighted rows are never masked in float.
      if (block.weights != nullptr) std::copy_n(block.weights, count, weights);
    }
    if (rows > count) {  // The last block is padded with rows of weight 0.
      std::fill(panels.address(rows - kernel::masked_step, 0), panels.address(rows, 0), T(0));
      std::fill(weights + count, weights + rows, T(0));
      if (codes != nullptr) {
        std::fill(std::copy_n(codes, count, padded_codes), padded_codes + rows, 0U);
        codes = padded_codes;
      }
    }
    pack(block.X, panels);
    for (Index g = 0; g < groups.size(); ++g) {
      add_masked<T>(features, panels, rows, weights, codes, static_cast<std::uint32_t>(g), scratch,
                    groups.mean(g), groups.scatter(g), &block.next);
      groups.note_squares(g, [&](Index j) { return groups.scatter(g)[j * (features + 1)]; });
    }
  });
}

}  // namespace separa::detail
