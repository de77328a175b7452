// The two ways in which kernels see a matrix: as the caller stored it, and packed into panels.
#pragma once

#include <algorithm>
#include <utility>

#include "separa/kernel/simd.hpp"

namespace separa::kernel {

/// A read-only matrix with any strides.
template <class T>
struct View {
  const T* data;
  Index rows;
  Index cols;
  Index row_stride;
  Index col_stride;
  const T* end;  ///< A vector load may run over a row's edge, but not past here.

  const T* address(Index i, Index j) const { return data + i * row_stride + j * col_stride; }
  T operator()(Index i, Index j) const { return *address(i, j); }

  View block(Index i, Index j, Index height, Index width) const {
    return {address(i, j), height, width, row_stride, col_stride, end};
  }
  View middle_rows(Index i, Index height) const { return block(i, 0, height, cols); }
  View middle_cols(Index j, Index width) const { return block(0, j, rows, width); }
  /// Up to `most` rows from i on, and likewise columns. Past the last there are none.
  View rows_from(Index i, Index most) const {
    return i < rows ? middle_rows(i, smaller(most, rows - i)) : middle_rows(0, 0);
  }
  View cols_from(Index j, Index most) const { return transposed().rows_from(j, most).transposed(); }

  /// Whether the rows are contiguous, and `reach` values can be loaded from the start of each.
  bool reads_rows_of(Index reach) const {
    return (col_stride == 1 || cols == 1) && row_stride > 0 && end - address(rows - 1, 0) >= reach;
  }

  View transposed() const { return {data, cols, rows, col_stride, row_stride, end}; }
};

template <class T>
View<T> make_view(const T* data, Index rows, Index cols, Index row_stride, Index col_stride) {
  View<T> view{data, rows, cols, row_stride, col_stride, data};
  if (rows > 0 && cols > 0) {
    view.end = view.address(row_stride > 0 ? rows - 1 : 0, col_stride > 0 ? cols - 1 : 0) + 1;
  }
  return view;
}

/// Rows in a panel: one cache line's worth, whatever the register width.
template <class T>
inline constexpr Index panel_height = cache_line / static_cast<Index>(sizeof(T));

/// A matrix cut into strips of `panel_height` rows, each stored column after column. The last strip is
/// padded with zeros, or with copies of the last row.
template <class T>
struct Panels {
  T* data;
  Index stride;  ///< From one strip to the next.

  /// An odd number of cache lines, so that the strips do not compete for the same cache sets.
  static constexpr Index stride_for(Index cols) { return (cols | 1) * panel_height<T>; }
  static constexpr Index size_for(Index rows, Index cols) {
    return round_up(rows, panel_height<T>) / panel_height<T> * stride_for(cols);
  }

  T* address(Index i, Index j) const {
    constexpr auto height = static_cast<std::size_t>(panel_height<T>);
    const auto row = static_cast<std::size_t>(i);
    return data + static_cast<Index>(row / height) * stride + j * panel_height<T> + row % height;
  }
  Panels from_col(Index j) const { return {address(0, j), stride}; }
  operator Panels<const T>() const { return {data, stride}; }  // NOLINT(google-explicit-constructor)
};

/// Walks over the block that will be read next, so that a compute-bound loop can fetch it piecemeal.
class Lookahead {
 public:
  Lookahead() = default;

  /// Walks over the block that lies `rows_on` rows beyond `next`, where there need not be any memory.
  template <class T>
  explicit Lookahead(View<T> next, Index rows_on = 0) {
    constexpr auto size = static_cast<Index>(sizeof(T));
    run_ = reinterpret_cast<std::uintptr_t>(next.data) +
           static_cast<std::uintptr_t>(rows_on * next.row_stride * size);
    if (next.rows == 0 || next.cols == 0) return;
    if (next.cols > 1 && (next.col_stride < next.row_stride || next.rows == 1)) next = next.transposed();
    if (next.row_stride < 1 || next.row_stride * size > cache_line) return;
    length_ = next.rows * next.row_stride * size;
    stride_ = next.col_stride * size;
    runs_ = next.cols;
    if (stride_ >= length_ && stride_ - length_ < 2 * cache_line) {  // The gaps hardly skip a line.
      length_ = stride_ * std::exchange(runs_, 1);
    } else if (length_ < 3 * cache_line && stride_ > length_) {  // Short runs are walked across.
      runs_ = (std::exchange(length_, stride_ * runs_) + 2 * cache_line - size - 1) / cache_line;
      pace_ = step_ = std::exchange(stride_, cache_line);
      run_ -= cache_line - 1;
    }
  }

  /// Makes the walk last for `requests` times as many requests as the block has lines. Memory that is asked
  /// for faster than it comes stalls the loop that asks.
  void slow_down(double requests) {
    if (step_ == cache_line)
      pace_ = static_cast<Index>(std::clamp(cache_line / requests, 8.0, double{cache_line}));
  }

  /// Requests the next `Lines` cache lines.
  template <int Lines>
  SEPARA_INLINE void fetch() {
    if (runs_ == 0) return;
    const auto address = run_ + static_cast<std::uintptr_t>(at_) + cache_line - 1;
    SEPARA_UNROLL
    for (std::uintptr_t line = 0; line < Lines; ++line) {
      prefetch(address + line * static_cast<std::uintptr_t>(step_));
    }
    at_ += Lines * pace_;
    if (at_ >= length_) {
      at_ = 0;
      --runs_;
      run_ += static_cast<std::uintptr_t>(stride_);
    }
  }

  void fetch_rest() {
    for (pace_ = step_; runs_ > 0;) fetch<4>();
  }

 private:
  std::uintptr_t run_ = 0;  // The block is `runs_` runs of `length_` bytes, `stride_` apart.
  Index length_ = 0;
  Index stride_ = 0;
  Index runs_ = 0;
  Index at_ = 0;
  Index step_ = cache_line;  // From one line of a run to the next.
  Index pace_ = cache_line;  // How far a request advances.
};

}  // namespace separa::kernel
