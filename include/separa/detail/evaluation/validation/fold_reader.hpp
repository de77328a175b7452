// Visits the rows fold by fold, a chunk at a time, so that each is read from memory once.
#pragma once

#include <algorithm>
#include <cstdint>

#include "separa/detail/evaluation/validation/fold_order.hpp"
#include "separa/detail/input/row_block.hpp"

namespace separa::detail {

template <class T>
class FoldReader {
  using Real = RealOf<T>;

 public:
  /// The blocks come with `columns` columns of scratch.
  FoldReader(View<T> X, const FoldOrder& order, Index columns)
      : X_(X), order_(order), block_(X, columns, X.rows), scratch_(block_.capacity() * columns) {}

  /// Calls `visit(fold, block, scratch)` on the rows of the folds in [begin, end), within one chunk.
  template <class Visit>
  void for_each_block(Index first, Index rows, Index begin, Index end, const Visit& visit) {
    const Lists folds = order_.folds_of_chunk(first);
    const View<T> chunk = X_.middle_rows(first, rows);
    // Each block fetches as many rows of the next chunk as it holds. Small data are still in cache.
    Index ahead = X_.rows * X_.cols * Index{sizeof(T)} > kernel::most_cached_bytes ? first + rows : X_.rows;
    for (Index fold = begin; fold < end; ++fold) {
      const std::uint32_t* last = folds.begin(fold + 1);
      for (const std::uint32_t* list = folds.begin(fold); list != last; list += block_.count()) {
        block_.move_to(chunk, first, list, smaller<Index>(last - list, block_.capacity()));
        fetch_listed(chunk, list, block_.count());
        const Index share = smaller(block_.count(), X_.rows - ahead);
        block_.look_ahead(X_.middle_rows(share > 0 ? ahead : 0, share));
        ahead += share;
        visit(fold, block_, scratch_.data());
        block_.next()->fetch_rest();
      }
    }
  }

 private:
  static constexpr Index line = kernel::panel_height<T>;

  /// Long rows make a chunk outgrow the cache, and the processor cannot guess their order.
  static SEPARA_INLINE void fetch_listed(View<T> chunk, const std::uint32_t* list, Index count) {
    if (chunk.col_stride != 1 || chunk.cols <= 4 * line) return;
    for (Index i = 0; i < count; ++i) {
      const T* row = chunk.address(static_cast<Index>(list[i]), 0);
      for (Index j = 0; j < smaller(chunk.cols, 16 * line); j += line) kernel::prefetch(row, j);
    }
  }

  View<T> X_;
  const FoldOrder& order_;
  RowBlock<Real, T> block_;
  Scratch<Real> scratch_;
};

}  // namespace separa::detail
