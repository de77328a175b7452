// The rows listed by fold, and within a fold by class, a chunk at a time. One sort serves every pass.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "separa/detail/input/row_order.hpp"

namespace separa::detail {

class FoldOrder {
 public:
  /// Row i is in fold `folds(i)`, of `count`. If `classes` is over 1, each fold is split into a group for
  /// each code. Chunks have `length` rows.
  FoldOrder(VectorOf<std::uint32_t> folds, const std::uint32_t* codes, Index count, Index classes,
            Index length)
      : groups_(std::move(folds)),
        each_(classes),
        order_(smaller<Index>(length, groups_.size()), count * classes,
               (groups_.size() + length - 1) / length) {
    const auto each = static_cast<std::uint32_t>(classes);
    for (Index first = 0; first < groups_.size(); first += length) {
      const Index size = smaller(length, groups_.size() - first);
      std::uint32_t* group = &groups_(first);
      for (Index i = 0; each > 1 && i < size; ++i) group[i] = group[i] * each + codes[first + i];
      order_.sort(group, size, first / length);
    }
  }

  Index chunk_length() const { return order_.length(); }
  /// Each row's group.
  const std::uint32_t* groups() const { return groups_.data(); }
  const RowOrder& by_group() const { return order_; }

  /// The folds of the chunk that starts at row `first`.
  Lists folds_of_chunk(Index first) const {
    Lists lists = order_.lists(first / chunk_length());
    lists.step = each_;
    return lists;
  }

  Index rows_in(Index fold) const {
    Index rows = 0;
    for (Index first = 0; first < groups_.size(); first += chunk_length()) {
      const Lists folds = folds_of_chunk(first);
      rows += folds.begin(fold + 1) - folds.begin(fold);
    }
    return rows;
  }

  bool is_in_fold(Index row, Index fold) const {
    const Index place = static_cast<Index>(groups_(row)) - fold * each_;
    return place >= 0 && place < each_;
  }

 private:
  VectorOf<std::uint32_t> groups_;
  Index each_;  // The groups in a fold.
  RowOrder order_;
};

}  // namespace separa::detail
