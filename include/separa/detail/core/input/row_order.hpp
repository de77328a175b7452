// Rows listed by group, a block at a time.
#pragma once

#include <algorithm>
#include <cstdint>

#include "separa/detail/memory.hpp"
#include "separa/kernel/dispatch.hpp"
#include "separa/kernel/list_by_group.hpp"

namespace separa::detail {

/// The rows of one block, counted from its first.
struct Lists {
  const std::uint32_t* rows;
  const std::uint32_t* starts;

  /// Where a group's rows begin, and the rows of the group before it end.
  const std::uint32_t* begin(Index group) const { return rows + starts[group]; }
};

class RowOrder {
 public:
  /// For blocks of up to `length` rows.
  RowOrder(Index length, Index groups)
      : groups_(groups),
        binned_(groups > larger(kernel::lanes_on<std::uint32_t>(kernel::active_path()) * 3 / 4, 1)),
        rows_(length),
        starts_(groups + 1),
        spare_(groups > 1 ? length + (binned_ ? 2 * length + slack * groups : 0) : 0),
        bins_(binned_ ? 3 * groups : 0) {
    for (Index i = 0; groups == 1 && i < length; ++i) rows_[i] = static_cast<std::uint32_t>(i);
    if (binned_) std::fill_n(bins_.data(), groups, static_cast<std::uint32_t>(length / groups));
  }

  /// The lists last until the next call. With one group, `codes` may be null.
  Lists sort(const std::uint32_t* codes, Index count) {
    std::uint32_t* rows = rows_.data();
    std::uint32_t* starts = starts_.data();
    starts[0] = 0;
    if (groups_ == 1) {
      starts[1] = static_cast<std::uint32_t>(count);
    } else if (!binned_) {
      kernel::run(kernel::ListByGroup{codes, count, groups_, spare_.data(), starts, rows});
    } else {
      if (!fill_bins(codes, count)) fill_bins(codes, count);
      for (Index g = 0; g < groups_; ++g) {
        std::copy_n(&spare_[begins()[g]], sizes()[g], rows + starts[g]);
        starts[g + 1] = starts[g] + sizes()[g];
      }
    }
    return {rows, starts};
  }

 private:
  static constexpr std::uint32_t slack = 16;

  std::uint32_t* sizes() const { return bins_.data(); }
  std::uint32_t* begins() const { return bins_.data() + groups_; }

  /// Drops each row into its group's bin, which has room for twice as many as the last time. That saves
  /// counting them first. If a bin runs over into the next, the sizes are still right, so a second try fits.
  bool fill_bins(const std::uint32_t* codes, Index count) {
    std::uint32_t* ends = begins() + groups_;
    std::uint32_t* bins = spare_.data();
    std::uint32_t next = 0;
    for (Index g = 0; g < groups_; ++g) {
      begins()[g] = ends[g] = next;
      next += 2 * sizes()[g] + slack;
    }
    SEPARA_UNROLL
    for (Index i = 0; i < count; ++i) bins[ends[codes[i]]++] = static_cast<std::uint32_t>(i);
    bool fits = true;
    for (Index g = 0; g < groups_; ++g) {
      fits = fits && ends[g] - begins()[g] <= 2 * sizes()[g] + slack;
      sizes()[g] = ends[g] - begins()[g];
    }
    return fits;
  }

  Index groups_;
  bool binned_;  // Few groups are listed by a kernel instead.
  Scratch<std::uint32_t, 2112> rows_;
  Scratch<std::uint32_t, 256> starts_;
  Scratch<std::uint32_t, 2112> spare_;
  Scratch<std::uint32_t, 512> bins_;  // The size of each, where it begins in `spare_`, and where it ends.
};

}  // namespace separa::detail
