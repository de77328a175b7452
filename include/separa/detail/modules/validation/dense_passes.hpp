// Passes over dense rows that serve all folds at once, in place. Copying each fold's rows takes twice as
// long.
#pragma once

#include <cstdint>
#include <vector>

#include "separa/detail/core/input/row_block.hpp"
#include "separa/detail/core/input/row_order.hpp"
#include "separa/detail/core/moments/add_rows.hpp"
#include "separa/detail/modules/validation/constants.hpp"
#include "separa/detail/modules/validation/fold_lists.hpp"

namespace separa::detail {

/// Fills each fold's empty statistic. To the pass, each class of each fold is a group.
template <class T>
void sum_folds(const Sample<T>& sample, const FoldLists& folds, std::vector<Statistic>& moments) {
  const Index classes = moments.front().groups();
  const Scratch<std::uint32_t> groups(sample.X.rows);
  for (Index i = 0; i < sample.X.rows; ++i) {
    groups[i] = folds.numbers()[i] * static_cast<std::uint32_t>(classes) + sample.codes[i];
  }
  const Sample<T> grouped{sample.X, groups.data(), sample.weights};
  accumulate_into<double>(moments.data(), folds.count(), grouped);
  require_finite_if_weightless(sample);

  GroupMeans all(1, folds.count() * classes);
  for (Index g = 0; g < all.groups(); ++g) all.counts(g) = at(moments, g / classes).counts(g % classes);
  all.tally_weights(nullptr, grouped);
  for (Index fold = 0; fold < folds.count(); ++fold) {
    Statistic& statistic = at(moments, fold);
    require_sound(statistic, Sample<T>{sample.X});
    copy_to(statistic.mean_weights, {&all.mean_weights(fold * classes), classes});
    statistic.rows = folds.size(fold);
  }
}

/// Calls `visit(fold, block, scratch)` on blocks that cover some folds' finite rows, with `columns` columns
/// of scratch. The folds take turns within each chunk of X, so that it is read from memory once.
template <class T, class Visit>
void for_each_fold_block(View<T> X, const FoldLists& folds, IndexRange some, Index columns,
                         Index work_per_row, const Visit& visit) {
  const Index length = smaller(X.rows, fold_chunk_rows(X.cols, folds.count()));
  const auto visit_part = [&](Index, Index top, Index bottom) {
    RowBlock<RealOf<T>, T> block(X, columns, X.rows);
    const Scratch<RealOf<T>> scratch(block.capacity() * columns);
    const Scratch<Index> rows(block.capacity());
    RowOrder order(length, folds.count() + 1);
    for (Index first = top; first < bottom; first += length) {
      const Lists lists = order.sort(folds.numbers() + first, smaller(length, bottom - first));
      Index ahead = first + length;
      for (Index fold = some.first; fold < some.end(); ++fold) {
        for (const std::uint32_t* list = lists.begin(fold); list != lists.begin(fold + 1);) {
          const Index count = smaller<Index>(lists.begin(fold + 1) - list, block.capacity());
          for (Index i = 0; i < count; ++i) rows[i] = first + static_cast<Index>(*list++);
          // Each block fetches as many rows of the next chunk as it holds.
          block.move_to(rows.data(), count, X.rows_from(ahead, count));
          ahead += count;
          visit(fold, block, scratch.data());
          block.next()->fetch_rest();
        }
      }
    }
  };
  const double work = static_cast<double>(smaller(X.rows, some.count * folds.longest())) *
                      static_cast<double>(work_per_row + kernel::packing_cost * X.cols);
  for_each_part(part_count(work), X.rows, visit_part, length);
}

}  // namespace separa::detail
