// The pass over rows of one or two features that are already listed by group. A register of features would
// be nearly empty, so each group's rows are picked out for the narrow kernel, which then needs no mask.
#pragma once

#include <algorithm>
#include <cstdint>

#include "separa/detail/input/row_order.hpp"
#include "separa/detail/moments/masked_pass.hpp"
#include "separa/kernel/pick.hpp"

namespace separa::detail {

inline constexpr Index picked_pass_features = 2;

/// The sample has no weights, and begins at block `number` of `order`.
template <class T, class Source>
SEPARA_NOINLINE void picked_pass(const Groups<T>& groups, const Sample<Source>& sample, const RowOrder& order,
                                 Index number) {
  const PanelScratch<T> packed(most_masked, groups.features());
  const kernel::Panels<T> panels = packed.panels();
  const Scratch<T, 4160> scratch(most_masked);
  groups.for_each_block(sample, order.length(), [&](const Sample<Source>& block, kernel::Lookahead& next) {
    const Lists lists = order.lists(number++);
    for (Index g = 0; g < groups.size(); ++g) {
      for (const std::uint32_t* list = lists.begin(g); list != lists.begin(g + 1);) {
        const Index count = std::min<Index>(lists.begin(g + 1) - list, most_masked);
        const Index rows = kernel::round_up(count, kernel::narrow_rows);
        kernel::run(kernel::Pick<Source, T>{block.X, list, count, rows, panels});
        add_narrow<T>(0, groups.features(), panels, panels, rows, unit_roots<T>(count), nullptr, 0U,
                      scratch.data(), groups.mean(g), groups.scatter(g), &next);
        list += count;
      }
    }
    next.fetch_rest();
  });
}

}  // namespace separa::detail
