// Which rows each fold holds.
#pragma once

#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "separa/detail/matrix.hpp"

namespace separa::detail {

class FoldLists {
 public:
  /// Row i is in fold `numbers(i)`. Rows with the number `count` are never held out, and are listed last.
  /// With `by_row`, the folds are leave-one-out's: one row each, by which messages name them.
  FoldLists(VectorOf<std::uint32_t> numbers, Index count, bool by_row = false)
      : numbers_(std::move(numbers)), by_row_(by_row), starts_(static_cast<std::size_t>(count + 2)) {
    for (const std::uint32_t fold : numbers_) ++starts_[fold + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (Index fold = 0; fold < count; ++fold) longest_ = larger(longest_, size(fold));
  }

  Index count() const { return size_of(starts_) - 2; }
  const std::uint32_t* numbers() const { return numbers_.data(); }
  Index size(Index fold) const { return at(starts_, fold + 1) - at(starts_, fold); }
  bool by_row() const { return by_row_; }
  Index longest() const { return longest_; }

  /// Where a fold's rows begin, and those of the fold before it end. The first call lists them.
  const Index* begin(Index fold) {
    if (rows_.empty()) {
      rows_.resize(static_cast<std::size_t>(numbers_.size()));
      std::vector<Index> next = starts_;
      for (Index i = 0; i < numbers_.size(); ++i) at(rows_, next[numbers_(i)]++) = i;
    }
    return rows_.data() + at(starts_, fold);
  }

 private:
  VectorOf<std::uint32_t> numbers_;
  bool by_row_;
  std::vector<Index> starts_;
  Index longest_ = 0;
  std::vector<Index> rows_;
};

}  // namespace separa::detail
