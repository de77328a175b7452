// Walks over the rows that a model is applied to, a cached block at a time, with no n x p temporary.
#pragma once

#include <algorithm>

#include "separa/detail/algebra/product.hpp"
#include "separa/detail/sample.hpp"
#include "separa/kernel/scores.hpp"

namespace separa::detail {

/// Says why `row` of X has no finite result. X begins at `first_row` of the input.
template <class Source>
[[noreturn]] SEPARA_NOINLINE void explain_overflow(View<Source> X, Index first_row, Index row) {
  require_finite(X, first_row);
  fail(ErrorCode::out_of_range, "row ", first_row + row,
       " is so far from the training data that its result overflows");
}

/// A block of the caller's rows, and scratch space to pack it as [1, x - center].
template <class T, class Source>
class RowBlock {
 public:
  RowBlock(View<Source> X, Index outputs)
      : X_(X), capacity_(capacity_for(X, outputs)), packed_(capacity_, X.cols + 1) {
    for (Index i = 0; i < capacity_; ++i) *packed_.panels().address(i, 0) = 1;
  }

  /// Moves to the rows from `first` on, stopping before `end`.
  void move_to(Index first, Index end) {
    first_ = first;
    count_ = std::min(capacity_, end - first);
    if (first < fetched_) return;
    // Small blocks are fetched in pairs, a pair ahead: memory is quicker in longer runs.
    const Index span = capacity_ * (X_.cols > most_small ? 1 : 2);
    fetched_ = std::min(first + span, end);
    next_ = fetched_ < end ? kernel::Lookahead(X_.middle_rows(fetched_, std::min(span, end - fetched_)))
                           : kernel::Lookahead();
  }

  void pack(const VectorOf<T>& center) {
    detail::pack(rows(), packed_.panels().from_col(1), center.data(), &next_);
  }

  View<Source> rows() const { return X_.middle_rows(first_, count_); }
  Index first() const { return first_; }
  Index count() const { return count_; }
  /// `count()` in whole panels: what the kernels read and write.
  Index padded_count() const { return kernel::round_up(count_, kernel::panel_height<T>); }
  Index capacity() const { return capacity_; }
  kernel::Panels<const T> panels() const { return packed_.panels(); }
  kernel::Lookahead* next() { return &next_; }

  /// Names the cause if this block's column-major results are not finite.
  void require_finite_results(const T* results, Index columns, Index stride) const {
    if (columns > 0 && kernel::run(kernel::AllFinite<T>{results, count_, columns, stride})) return;
    require_finite(rows(), first_);
    for (Index i = 0; i < count_ * columns; ++i) {
      if (!is_finite(results[i / columns + i % columns * stride])) {
        explain_overflow(rows(), first_, i / columns);
      }
    }
  }

 private:
  static constexpr Index most_small = 128;  // With more features, a block outgrows the first-level cache.

  static Index capacity_for(View<Source> X, Index outputs) {
    constexpr Index tile = 6 * kernel::panel_height<T>;
    const Index tiles = std::clamp<Index>(16'000 / Index{sizeof(T)} / (X.cols + outputs + 1) / tile, 1, 8);
    return std::min(tile * (X.cols > most_small ? 2 : tiles),
                    kernel::round_up(std::max<Index>(X.rows, 1), kernel::panel_height<T>));
  }

  View<Source> X_;
  Index capacity_;
  PanelScratch<T> packed_;
  Index first_ = 0;
  Index count_ = 0;
  Index fetched_ = 0;  // Where the rows that `next_` covers begin.
  kernel::Lookahead next_;
};

/// Calls `visit(block, scratch)` on blocks that cover X. The scratch has `columns` x capacity entries.
template <class T, class Source, class Visit>
void for_each_block(View<Source> X, Index columns, Index work_per_row, const Visit& visit) {
  const double work = static_cast<double>(X.rows) * static_cast<double>(work_per_row + 32 * X.cols);
  for_each_part(part_count(work), X.rows, [&](Index, Index begin, Index end) {
    RowBlock<T, Source> block(X, columns);
    const Scratch<T> scratch(block.capacity() * columns);
    for (Index first = begin; first < end; first += block.capacity()) {
      block.move_to(first, end);
      visit(block, scratch.data());
    }
  });
}

/// The rows of a view as columns of doubles, less a point.
template <class Source, class Point>
Matrix differences(View<Source> X, const Point& point) {
  Matrix result(X.cols, X.rows);
  for (Index i = 0; i < X.rows; ++i) {
    for (Index j = 0; j < X.cols; ++j) result(j, i) = static_cast<double>(X(i, j)) - point(j);
  }
  return result;
}

}  // namespace separa::detail
