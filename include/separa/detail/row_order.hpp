// The rows of a block, listed by group.
#pragma once

#include <algorithm>
#include <cstdint>

#include "separa/detail/memory.hpp"
#include "separa/kernel/dispatch.hpp"
#include "separa/kernel/list_by_group.hpp"

namespace separa::detail {

class RowOrder {
 public:
  /// For blocks of up to `capacity` rows.
  RowOrder(Index capacity, Index groups)
      : groups_(groups), rows_(capacity), places_(groups > 1 ? capacity : 0), starts_(groups + 1) {
    for (Index i = 0; groups == 1 && i < capacity; ++i) rows_[i] = static_cast<std::uint32_t>(i);
  }

  /// With one group, `codes` may be null.
  void sort(const std::uint32_t* codes, Index count) {
    std::uint32_t* rows = rows_.data();
    std::uint32_t* places = places_.data();
    std::uint32_t* starts = starts_.data();
    std::fill_n(starts, groups_ + 1, 0U);
    if (groups_ == 1) {
      starts[1] = static_cast<std::uint32_t>(count);
    } else if (groups_ <= kernel::lanes_on<std::uint32_t>(kernel::active_path()) * 3 / 4) {
      kernel::run(kernel::ListByGroup{codes, count, groups_, places, starts, rows});
    } else {
      std::uint32_t* sizes = starts + 1;
      SEPARA_UNROLL
      for (Index i = 0; i < count; ++i) places[i] = sizes[codes[i]]++;
      for (Index g = 0; g < groups_; ++g) starts[g + 1] += starts[g];
      SEPARA_UNROLL
      for (Index i = 0; i < count; ++i) rows[starts[codes[i]] + places[i]] = static_cast<std::uint32_t>(i);
    }
  }

  /// Where a group's rows begin, and the rows of the group before it end.
  const std::uint32_t* begin(Index group) const { return rows_.data() + starts_[group]; }

 private:
  Index groups_;
  Scratch<std::uint32_t, 2112> rows_;
  Scratch<std::uint32_t, 2112> places_;
  Scratch<std::uint32_t, 256> starts_;
};

}  // namespace separa::detail
