// The rows listed by fold, and within a fold by class, a chunk at a time. One sort serves every pass.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "separa/detail/input/row_order.hpp"
#include "separa/detail/lazy.hpp"
#include "separa/kernel/codes.hpp"

namespace separa::detail {

class FoldOrder {
 public:
  /// Row i is in fold `folds[i]`, of `count`. If `classes` is over 1, each fold is split into a group for
  /// each code, and `folds` becomes the rows' groups. Chunks have `length` rows.
  FoldOrder(std::uint32_t* folds, const std::uint32_t* codes, Index rows, Index count, Index classes,
            Index length)
      : rows_(rows),
        folds_(count),
        each_(classes),
        order_(std::min(length, rows), count * classes, (rows + length - 1) / length) {
    for (Index first = 0; first < rows; first += length) {
      const Index size = std::min(length, rows - first);
      if (classes > 1) {
        kernel::run(kernel::PairedCodes{folds + first, codes + first, size,
                                        static_cast<std::uint32_t>(classes), folds + first});
      }
      order_.sort(folds + first, size, first / length);
    }
  }

  Index chunk_length() const { return order_.length(); }
  const RowOrder& by_group() const { return order_; }

  /// The folds of the chunk that starts at row `first`.
  Lists folds_of_chunk(Index first) const {
    Lists lists = order_.lists(first / chunk_length());
    lists.step = each_;
    return lists;
  }

  /// Only fits that read the rows ask, so the answers take no memory until then.
  Index fold_of(Index row) const {
    return static_cast<Index>(at(fold_of_.get([this] { return invert(); }), row));
  }

 private:
  std::vector<std::uint32_t> invert() const {
    std::vector<std::uint32_t> result(static_cast<std::size_t>(rows_));
    for (Index first = 0; first < rows_; first += chunk_length()) {
      const Lists lists = folds_of_chunk(first);
      for (Index fold = 0; fold < folds_; ++fold) {
        for (const std::uint32_t* row = lists.begin(fold); row != lists.begin(fold + 1); ++row) {
          at(result, first + static_cast<Index>(*row)) = static_cast<std::uint32_t>(fold);
        }
      }
    }
    return result;
  }

  Index rows_;
  Index folds_;
  Index each_;
  RowOrder order_;
  Lazy<std::vector<std::uint32_t>> fold_of_;
};

}  // namespace separa::detail
