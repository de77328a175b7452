// Lists rows by group, for a few groups. There a plain loop stalls, since each row waits for the
// counter that one just before it stored. Here each lane counts for itself, in a register.
#pragma once

#include <utility>

#include "separa/kernel/view.hpp"

namespace separa::kernel {

/// Lists the rows of group g from rows[starts[g]] on. Every register width gives the same order.
struct ListByGroup {
  const std::uint32_t* codes;
  Index count;
  Index groups;
  std::uint32_t* places;  ///< Scratch, one a row.
  std::uint32_t* starts;  ///< One more than there are groups. The first must be 0.
  std::uint32_t* rows;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    const ListByGroup job = *this;
    for (Index i = 0; i < job.count; i += line) prefetch(job.codes, job.count + i);  // The next block's.
    for (Index g = 0; g < job.groups; ++g) job.starts[g + 1] = job.place<Bytes>(g, job.starts[g]);
    SEPARA_UNROLL
    for (Index i = 0; i < job.count; ++i) job.rows[job.places[i]] = static_cast<std::uint32_t>(i);
  }

 private:
  static constexpr Index line = panel_height<std::uint32_t>;

  /// Gives a group's rows the places from `next` on, and returns the one after them.
  template <int Bytes>
  SEPARA_INLINE std::uint32_t place(Index g, std::uint32_t next) const {
    constexpr int width = lanes<std::uint32_t, Bytes>;
    const auto group = static_cast<std::uint32_t>(g);
    const Index whole = count / line * line;
    for (Index first = 0; first < line; first += width) place_lanes<width>(first, whole, group, next);
    for (Index i = whole; i < count; ++i) {
      if (codes[i] == group) places[i] = next++;
    }
    return next;
  }

  /// Lane after lane, where a lane has one row of each line.
  template <int W>
  SEPARA_INLINE void place_lanes(Index first, Index end, std::uint32_t group, std::uint32_t& next) const {
    using V = Vec<std::uint32_t, W>;
    V code;
    V tally{};
    for (Index i = first; i < end; i += line) {
      load(code, codes + i);
      tally -= code == group ? V{} - 1 : V{};
    }
    std::uint32_t firsts[W];
    store(firsts, tally);
    SEPARA_UNROLL
    for (int lane = 0; lane < W; ++lane) next += std::exchange(firsts[lane], next);
    load(tally, firsts);
    for (Index i = first; i < end; i += line) {
      V place;
      load(code, codes + i);
      load(place, places + i);
      place = code == group ? tally : place;
      tally -= code == group ? V{} - 1 : V{};
      store(places + i, place);
    }
  }
};

}  // namespace separa::kernel
