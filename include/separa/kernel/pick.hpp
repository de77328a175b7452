// Packs listed rows of a few features. They are picked value by value, so the strides do not matter.
#pragma once

#include <utility>

#include "separa/kernel/view.hpp"

namespace separa::kernel {

/// Beyond this many features, transposing whole pieces of rows is quicker.
inline constexpr Index most_picked = 4;

/// to(i, j) = from(list[i], j) - shift[j]. The rows from `count` to `padded` repeat listed ones.
template <class Source, class T>
struct Pick {
  View<Source> from;
  const std::uint32_t* list;
  Index count;   ///< At least 1.
  Index padded;  ///< In whole panels.
  Panels<T> to;
  const T* shift = nullptr;  ///< Null: no shift.

  template <int Bytes>
  SEPARA_INLINE void run() const {
    // More lanes than four would need more addresses than there are registers.
    constexpr int width = smaller(lanes<T, Bytes>, 4);
    constexpr Index height = panel_height<T>;
    const Pick job = *this;
    const Index whole = job.count / height * height;
    std::uint32_t last[height];
    SEPARA_UNROLL
    for (Index i = 0; i < height; ++i) last[i] = job.list[smaller(whole + i, job.count - 1)];
    for (Index j = 0; j < job.from.cols; j += 2) {
      const Column one = job.column(j);
      const Column other = job.column(smaller(j + 1, job.from.cols - 1));
      for (Index i = 0, panel = 0; i < job.padded; i += height, panel += job.to.stride) {
        prefetch(job.list, i + 512);  // The next lists usually follow.
        const std::uint32_t* rows = i < whole ? job.list + i : last;
        SEPARA_UNROLL
        for (Index lane = 0; lane < height; lane += width) {
          job.pick(one, other, rows + lane, panel + lane, std::make_integer_sequence<int, width>{});
        }
      }
    }
  }

 private:
  struct Column {
    const Source* source;
    T* target;
    T shift;
  };

  SEPARA_INLINE Column column(Index j) const {
    return {from.address(0, j), to.address(0, j), shift != nullptr ? shift[j] : T(0)};
  }

  template <int... I>
  SEPARA_INLINE void pick(const Column& one, const Column& other, const std::uint32_t* rows, Index at,
                          std::integer_sequence<int, I...>) const {
    const Index offsets[] = {static_cast<Index>(rows[I]) * from.row_stride...};
    Vec<T, sizeof...(I)> a{static_cast<T>(one.source[offsets[I]])...};
    Vec<T, sizeof...(I)> b{static_cast<T>(other.source[offsets[I]])...};
    a -= one.shift;
    b -= other.shift;
    store(one.target + at, a);
    store(other.target + at, b);
  }
};

}  // namespace separa::kernel
