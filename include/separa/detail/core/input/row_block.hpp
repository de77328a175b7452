// Walks over the rows that a model is applied to, a cached block at a time, with no n x p temporary.
#pragma once

#include <algorithm>
#include <vector>

#include "separa/detail/core/input/sample.hpp"
#include "separa/detail/memory.hpp"
#include "separa/detail/parallel.hpp"
#include "separa/kernel/dispatch.hpp"
#include "separa/kernel/pack.hpp"
#include "separa/kernel/scores.hpp"
#include "separa/kernel/sizes.hpp"

namespace separa::detail {

[[noreturn]] SEPARA_NOINLINE inline void too_far(Index row) {
  fail(ErrorCode::out_of_range, AtRow{row}, " is so far from the training data that its result overflows");
}

/// A block of the caller's rows, and scratch space to pack it as [1, x - center].
template <class T, class Source>
class RowBlock {
 public:
  /// No block will have more than `most` rows. X begins at row `offset` of the input.
  RowBlock(View<Source> X, Index outputs, Index most, Index offset = 0)
      : X_(X),
        offset_(offset),
        capacity_(capacity_for(X.middle_rows(0, most), outputs)),
        packed_(capacity_, X.cols + 1) {
    for (Index i = 0; i < capacity_; ++i) *packed_.panels().address(i, 0) = 1;
  }

  /// Moves to the rows from `first` on, stopping before `end`.
  void move_to(Index first, Index end) {
    first_ = first;
    count_ = smaller(capacity_, end - first);
    if (first < fetched_) return;
    // Small blocks are fetched in pairs, a pair ahead: memory is quicker in longer runs.
    const Index span = capacity_ * (X_.cols > kernel::most_cached_features ? 1 : 2);
    fetched_ = smaller(first + span, end);
    next_ = kernel::Lookahead(X_.middle_rows(0, end).rows_from(fetched_, span));
  }

  /// Moves to listed rows, which must be finite, and has the work on them prefetch `next`. A block that has
  /// moved so cannot move otherwise.
  void move_to(const Index* list, Index count, View<Source> next) {
    list_ = list;
    count_ = count;
    next_ = kernel::Lookahead(next);
    copy_.clear();
    pack_list_ = pack_list;
  }

  /// For a block that is a copy of the listed rows.
  void name_rows(const Index* list) { list_ = list; }

  /// Spreads the prefetching over packing and a product with `outputs` columns.
  void expect_product(Index outputs) {
    const double requests = kernel::score_prefetches(outputs, kernel::active_path() == kernel::Path::avx512);
    if (requests > 0) next_.slow_down(requests * sizeof(T) / sizeof(Source));
  }

  void pack(const VectorOf<T>& center) {
    if (pack_list_ != nullptr) return pack_list_(*this, center.data());
    kernel::run(kernel::Pack<Source, T>{X_.middle_rows(first_, count_), packed_.panels().from_col(1),
                                        center.data(), &next_});
  }

  View<Source> rows() const {
    return pack_list_ != nullptr ? copy_of_list() : X_.middle_rows(first_, count_);
  }
  Index first() const { return offset_ + first_; }
  /// Row i of the block is row `list()[i]` of the input. Null: it is `first() + i`.
  const Index* list() const { return list_; }
  Index count() const { return count_; }
  /// `count()` in whole panels: what the kernels read and write.
  Index padded_count() const { return kernel::round_up(count_, kernel::panel_height<T>); }
  Index capacity() const { return capacity_; }
  kernel::Panels<const T> panels() const { return packed_.panels(); }
  kernel::Lookahead* next() { return &next_; }

  /// Names the cause if this block's column-major results are not finite.
  template <class Result>
  void require_finite_results(const Result* results, Index columns, Index stride) const {
    if (columns > 0 && kernel::run(kernel::AllFinite<Result>{results, count_, columns, stride})) return;
    require_finite(rows(), first());
    for (Index i = 0; i < count_ * columns; ++i) {
      const Index row = i / columns;
      if (is_finite(results[row + i % columns * stride])) continue;
      too_far(list_ != nullptr ? list_[row] : first() + row);
    }
  }

 private:
  static Index capacity_for(View<Source> X, Index outputs) {
    constexpr Index tile = 6 * kernel::panel_height<T>;  // Two of the tallest register tiles.
    const Index tiles =
        std::clamp<Index>(kernel::score_block_bytes / Index{sizeof(T)} / (X.cols + outputs + 1) / tile, 1,
                          kernel::most_score_tiles);
    return smaller(tile * (X.cols > kernel::most_cached_features ? 2 : tiles),
                   kernel::round_up(larger<Index>(X.rows, 1), kernel::panel_height<T>));
  }

  static void pack_list(RowBlock& block, const T* center) {
    kernel::run(kernel::Pack<Source, T, true>{block.X_.middle_rows(0, block.count_),
                                              block.packed_.panels().from_col(1), center, &block.next_, 1,
                                              block.list_});
  }

  View<Source> copy_of_list() const {
    for (Index i = size_of(copy_) / X_.cols; i < count_; ++i) {
      for (Index j = 0; j < X_.cols; ++j) copy_.push_back(X_(list_[i], j));
    }
    return kernel::make_view(copy_.data(), count_, X_.cols, X_.cols, 1);
  }

  View<Source> X_;
  Index offset_;
  Index capacity_;
  PanelScratch<T> packed_;
  Index first_ = 0;
  Index count_ = 0;
  Index fetched_ = 0;  // Where the rows that `next_` covers begin.
  kernel::Lookahead next_;
  const Index* list_ = nullptr;
  void (*pack_list_)(RowBlock&, const T*) = nullptr;  // So that only users of lists compile their kernels.
  mutable std::vector<Source> copy_;  // The listed rows, for the few callers that need them side by side.
};

/// Calls `visit(block, scratch)` on blocks that cover X. The scratch has `columns` x capacity entries.
template <class T, class Source, class Visit>
void for_each_block(View<Source> X, Index columns, Index work_per_row, const Visit& visit, Index offset = 0) {
  const double work =
      static_cast<double>(X.rows) * static_cast<double>(work_per_row + kernel::packing_cost * X.cols);
  for_each_part(part_count(work), X.rows, [&](Index, Index begin, Index end) {
    RowBlock<T, Source> block(X, columns, end - begin, offset);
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
