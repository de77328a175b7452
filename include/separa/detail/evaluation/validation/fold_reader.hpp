// Visits the rows fold by fold, a chunk at a time, so that each is read from memory once.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "separa/detail/evaluation/validation/fold_order.hpp"
#include "separa/detail/models/scoring/row_block.hpp"

namespace separa::detail {

template <class T>
class FoldReader {
  using Real = RealOf<T>;

 public:
  /// The blocks come with `columns` columns of scratch.
  FoldReader(View<T> X, const FoldOrder& order, Index columns)
      : X_(X),
        order_(order),
        block_({nullptr, X.rows, X.cols, 0, 0, nullptr}, columns, X.rows),
        scratch_(block_.capacity() * columns),
        stride_((kernel::round_up(X.cols, line) / line | (X.cols > 4 * line ? 1 : 0)) * line),
        staged_(reads_in_place(X) ? 0 : order.chunk_length() * stride_) {}

  /// Calls `visit(fold, block, scratch)` on the rows of the folds in [begin, end), within one chunk.
  template <class Visit>
  void for_each_block(Index first, Index rows, Index begin, Index end, const Visit& visit) {
    const Lists folds = order_.folds_of_chunk(first);
    const View<Real> chunk = readable(X_.middle_rows(first, rows));
    // Each block fetches as many rows of the next chunk as it holds. Small data are still in cache.
    Index ahead = X_.rows * X_.cols * Index{sizeof(T)} > kernel::most_cached_bytes ? first + rows : X_.rows;
    for (Index fold = begin; fold < end; ++fold) {
      const std::uint32_t* last = folds.begin(fold + 1);
      for (const std::uint32_t* list = folds.begin(fold); list != last; list += block_.count()) {
        block_.move_to(chunk, first, list, std::min<Index>(last - list, block_.capacity()));
        fetch_listed(chunk, list, block_.count());
        const Index share = std::min(block_.count(), X_.rows - ahead);
        block_.look_ahead(X_.middle_rows(share > 0 ? ahead : 0, share));
        ahead += share;
        visit(fold, block_, scratch_.data());
        block_.next()->fetch_rest();
      }
    }
  }

 private:
  static constexpr Index line = kernel::panel_height<Real>;

  static bool reads_in_place(View<T> X) {
    return std::is_same_v<T, Real> && (X.cols <= kernel::most_picked_features || X.col_stride == 1);
  }

  /// Long rows make a chunk outgrow the cache, and the processor cannot guess their order.
  static SEPARA_INLINE void fetch_listed(View<Real> chunk, const std::uint32_t* list, Index count) {
    if (chunk.cols <= 4 * line) return;
    for (Index i = 0; i < count; ++i) {
      const Real* row = chunk.address(static_cast<Index>(list[i]), 0);
      for (Index j = 0; j < std::min(chunk.cols, 16 * line); j += line) kernel::prefetch(row, j);
    }
  }

  /// The chunk itself, or a row-major copy of it.
  View<Real> readable(View<T> chunk) const {
    if constexpr (std::is_same_v<T, Real>) {
      if (reads_in_place(chunk)) return chunk;
    }
    return copy_columns(chunk.transposed(), staged_.data(), stride_).transposed();
  }

  View<T> X_;
  const FoldOrder& order_;
  RowBlock<Real, Real> block_;
  Scratch<Real> scratch_;
  Index stride_;  // Between staged rows. If long, an odd number of lines, to spread them over the cache.
  Scratch<Real> staged_;
};

}  // namespace separa::detail
