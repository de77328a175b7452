// What validation needs of sparse rows: a way to take some of them.
#pragma once

#include <memory>
#include <vector>

#include "separa/detail/core/input/gather.hpp"
#include "separa/detail/modules/sparse/scoring.hpp"
#include "separa/detail/modules/sparse/sources.hpp"

namespace separa::detail {

/// Copies all of X first, since one row of column-major storage is slow to find, and then only lists rows.
template <>
class GatheredCells<SparseView> {
 public:
  explicit GatheredCells(const SparseView& X) : input_epsilon_(X.input_epsilon()) { X.read(*all_); }

  SparseView operator()(const Index* rows, Index count) {
    starts_.clear();
    sizes_.clear();
    for (const Index* row = rows; row != rows + count; ++row) {
      starts_.push_back(all_->begin(*row));
      sizes_.push_back(all_->end(*row) - all_->begin(*row));
    }
    auto lines = lines_of(all_);
    lines.starts = starts_.data();
    lines.sizes = sizes_.data();
    lines.count = count;
    return {lines, /*by_rows=*/true, input_epsilon_};
  }

 private:
  std::shared_ptr<SparseBlock> all_ = std::make_shared<SparseBlock>();
  double input_epsilon_;
  std::vector<Index> starts_;  // Of the listed rows, in `all_`.
  std::vector<Index> sizes_;
};

/// A function that copies listed rows to a sparse matrix, for the caller's own fit.
template <class Derived>
auto row_copier(const OtherRows<Derived>& rows) {
  using Stored = typename Derived::StorageIndex;
  const auto all = std::make_shared<SparseBlock>();
  rows.view().read(*all);
  return [all](const std::vector<Index>& chosen) {
    return sparse_matrix_of<ValueOf<Derived>, Stored>(*all, chosen);
  };
}

}  // namespace separa::detail
