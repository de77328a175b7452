// The class indices of the commonest labels, consecutive integers.
#pragma once

#include "separa/kernel/view.hpp"

namespace separa::kernel {

/// codes[i] = labels[i] - first, a whole chunk at a time, for as long as that stays below `classes`.
/// Returns the number of rows done.
template <class Unsigned>
struct ConsecutiveCodes {
  const Unsigned* labels;
  Index rows;
  Unsigned first;
  Unsigned classes;
  std::uint32_t* codes;

  template <int Bytes>
  SEPARA_INLINE Index run() const {
    constexpr int width = lanes<Unsigned, Bytes>;
    constexpr Index chunk = 256;
    const ConsecutiveCodes job = *this;
    Lookahead ahead(make_view(labels, rows, 1, 1, 1), 4 * chunk);
    Index done = 0;
    while (done < job.rows && job.rows >= width) {
      const Index end = smaller(done + chunk, job.rows);
      Vec<Unsigned, width> signs{};  // The top bit is set by a code below 0 or above classes - 1.
      for (Index next = done; next < end; next += width) {
        const Index i = smaller(next, job.rows - width);  // The last vector overlaps the one before.
        if (next % panel_height<Unsigned> == 0) ahead.fetch<1>();
        Vec<Unsigned, width> code;
        Vec<std::uint32_t, width> low_words;
        load(code, job.labels + i);
        code -= job.first;
        signs |= code | (job.classes - 1 - code);
        convert(low_words, code);
        store(job.codes + i, low_words);
      }
      signs >>= 8 * sizeof(Unsigned) - 1;
      if (sum_lanes<Unsigned, width>(signs) != 0) break;
      done = end;
    }
    return done;
  }
};

}  // namespace separa::kernel
