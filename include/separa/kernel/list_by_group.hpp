// Lists rows by group, for a few groups. There a plain loop stalls, since each row waits for the counter
// that one just before it stored. Here each lane counts for itself, in a register.
#pragma once

#include <utility>

#include "separa/kernel/view.hpp"

namespace separa::kernel {

/// Lists the rows of group g from rows[starts[g]] on.
struct ListByGroup {
  const std::uint32_t* codes;
  Index count;
  Index groups;
  std::uint32_t* places;  ///< Scratch, one a row.
  std::uint32_t* starts;  ///< One more than there are groups.
  std::uint32_t* rows;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    constexpr int width = lanes<std::uint32_t, Bytes>;
    const ListByGroup job = *this;
    const Index whole = job.count / width * width;
    std::uint32_t next = 0;
    Lookahead ahead(make_view(codes, count, 1, 1, 1), count);
    for (Index i = 0; i < job.count; i += panel_height<std::uint32_t>) ahead.fetch<1>();
    for (Index g = 0; g < job.groups; ++g) {
      const auto group = static_cast<std::uint32_t>(g);
      job.starts[g] = next;
      job.place<width>(whole, group, next);
      for (Index i = whole; i < job.count; ++i) {
        if (job.codes[i] == group) job.places[i] = next++;
      }
    }
    job.starts[job.groups] = next;
    SEPARA_UNROLL
    for (Index i = 0; i < job.count; ++i) job.rows[job.places[i]] = static_cast<std::uint32_t>(i);
  }

 private:
  /// Gives the group's rows the places from `next` on, lane after lane.
  template <int W>
  SEPARA_INLINE void place(Index end, std::uint32_t group, std::uint32_t& next) const {
    using V = Vec<std::uint32_t, W>;
    V code;
    V tally{};
    for (Index i = 0; i < end; i += W) {
      load(code, codes + i);
      tally -= code == group ? V{} - 1 : V{};
    }
    std::uint32_t firsts[W];
    store(firsts, tally);
    SEPARA_UNROLL
    for (int lane = 0; lane < W; ++lane) next += std::exchange(firsts[lane], next);
    load(tally, firsts);
    for (Index i = 0; i < end; i += W) {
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
