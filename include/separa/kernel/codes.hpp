// Loops over class indices: finding those of the commonest labels, consecutive integers; pairing; comparing.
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
        Vec<std::uint32_t, width> narrow;
        load(code, job.labels + i);
        code -= job.first;
        signs |= code | (job.classes - 1 - code);
        convert(narrow, code);
        store(job.codes + i, narrow);
      }
      signs >>= 8 * sizeof(Unsigned) - 1;
      if (sum_lanes<Unsigned, width>(signs) != 0) break;
      done = end;
    }
    return done;
  }
};

/// pairs[i] = outer[i] inners + inner[i].
struct PairedCodes {
  const std::uint32_t* outer;
  const std::uint32_t* inner;
  Index rows;
  std::uint32_t inners;
  std::uint32_t* pairs;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    constexpr int width = lanes<std::uint32_t, Bytes>;
    const PairedCodes job = *this;
    Index i = 0;
    for (; i + width <= job.rows; i += width) job.pair<width>(i);
    for (; i < job.rows; ++i) job.pair<1>(i);
  }

 private:
  template <int W>
  SEPARA_INLINE void pair(Index i) const {
    Vec<std::uint32_t, W> code;
    Vec<std::uint32_t, W> rest;
    prefetch(outer, i + 2048);
    prefetch(inner, i + 2048);
    load(code, outer + i);
    load(rest, inner + i);
    code = code * inners + rest;
    store(pairs + i, code);
  }
};

/// In how many of fewer than 2^32 places two arrays differ.
struct CountDifferences {
  const std::uint32_t* one;
  const std::uint32_t* other;
  Index rows;

  template <int Bytes>
  SEPARA_INLINE Index run() const {
    constexpr int width = lanes<std::uint32_t, Bytes>;
    const Index whole = rows / width * width;
    return count<width>(0, whole) + count<1>(whole, rows);
  }

 private:
  template <int W>
  SEPARA_INLINE Index count(Index begin, Index end) const {
    using V = Vec<std::uint32_t, W>;
    V tally{};
    for (Index i = begin; i < end; i += W) {
      V a;
      V b;
      prefetch(one, i + 2048);
      load(a, one + i);
      load(b, other + i);
      tally += a != b ? V{} + 1 : V{};
    }
    return static_cast<Index>(sum_lanes<std::uint32_t, W>(tally));
  }
};

}  // namespace separa::kernel
