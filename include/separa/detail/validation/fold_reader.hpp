// Visits the rows fold by fold. They are sorted a chunk at a time, so that each is read from memory once.
#pragma once

#include <algorithm>
#include <cstdint>

#include "separa/detail/row_order.hpp"
#include "separa/detail/scoring/row_block.hpp"

namespace separa::detail {

template <class T>
class FoldReader {
 public:
  /// The blocks come with `columns` columns of scratch. A fold should have about `piece` rows of each chunk.
  FoldReader(View<T> X, const std::uint32_t* folds, Index count, Index columns, Index piece)
      : X_(X),
        folds_(folds),
        block_(X, columns, X.rows),
        scratch_(block_.capacity() * columns),
        length_(std::min(X.rows, length_for(count, piece))),
        order_(length_, count),
        lines_(kernel::round_up(X.cols, line) / line | (X.cols > 4 * line ? 1 : 0)),
        staged_(lies_in_lines(X) ? 0 : length_ * lines_ * line) {}

  Index chunk_length() const { return length_; }

  /// Calls `visit(fold, block, scratch)` on the rows of the folds in [begin, end), within one chunk.
  template <class Visit>
  void for_each_block(Index first, Index rows, Index begin, Index end, const Visit& visit) {
    order_.sort(folds_ + first, rows);
    const View<T> chunk = in_lines(X_.middle_rows(first, rows));
    const Index following = std::min(length_, X_.rows - first - rows);
    *block_.next() =
        following > 0 ? kernel::Lookahead(X_.middle_rows(first + rows, following)) : kernel::Lookahead();
    for (Index fold = begin; fold < end; ++fold) {
      const std::uint32_t* last = order_.begin(fold + 1);
      for (const std::uint32_t* list = order_.begin(fold); list != last; list += block_.count()) {
        block_.move_to(chunk, first, list, std::min<Index>(last - list, block_.capacity()));
        visit(fold, block_, scratch_.data());
      }
    }
    block_.next()->fetch_rest();
  }

 private:
  static constexpr Index line = kernel::panel_height<T>;

  /// Nearly a whole number of blocks for each fold, and at most 64 MB of doubles.
  Index length_for(Index folds, Index piece) const {
    const Index blocks = std::max<Index>(piece / block_.capacity(), 1);
    const Index most = (Index{1} << 23) / std::max(X_.cols, line) + 1;
    return kernel::round_up(std::min(folds * blocks * block_.capacity() * 9 / 10, most), line);
  }

  static bool lies_in_lines(View<T> X) { return X.cols > 1 && X.row_stride > 1 && X.reads_rows_of(4); }

  /// The chunk itself or, with this stride and this spacing, panels that are a row-major copy of it.
  View<T> in_lines(View<T> chunk) const {
    if (lies_in_lines(chunk)) return chunk;
    pack<T, T>(chunk.transposed(), {staged_.data(), line}, nullptr, nullptr, lines_);
    return kernel::make_view<T>(staged_.data(), chunk.rows, chunk.cols, lines_ * line, 1);
  }

  View<T> X_;
  const std::uint32_t* folds_;
  RowBlock<T, T> block_;
  Scratch<T> scratch_;
  Index length_;
  RowOrder order_;
  Index lines_;  // From one staged row to the next. If long, it is odd, to spread the rows over the cache.
  Scratch<T> staged_;
};

}  // namespace separa::detail
