// A few rows of a sparse matrix, in the one form that the sparse machinery works on.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "separa/detail/columns.hpp"

namespace separa::detail {

/// Compressed rows: row i has the entries from starts[i] up to starts[i + 1], by ascending column.
struct SparseBlock {
  Index cols = 0;
  std::vector<Index> starts{0};
  std::vector<std::uint32_t> columns;
  std::vector<double> values;

  Index rows() const { return size_of(starts) - 1; }
  Index begin(Index i) const { return at(starts, i); }
  Index end(Index i) const { return at(starts, i + 1); }
  Index column(Index k) const { return at(columns, k); }
  double value(Index k) const { return at(values, k); }

  void resize_entries(Index count) {
    columns.resize(static_cast<std::size_t>(count));
    values.resize(static_cast<std::size_t>(count));
  }

  void set_entry(Index k, Index j, double entry) {
    at(columns, k) = static_cast<std::uint32_t>(j);
    at(values, k) = entry;
  }

  /// Replaces adjacent entries of one cell by their sum.
  void sum_duplicates() {
    Index used = 0;
    for (Index i = 0, k = 0; i < rows(); ++i) {
      for (; k < end(i); ++k) {
        const bool repeats = used > begin(i) && column(used - 1) == column(k);
        const double sum = value(k) + (repeats ? value(--used) : 0);
        set_entry(used++, column(k), sum);
      }
      at(starts, i + 1) = used;
    }
    resize_entries(used);
  }

  /// Writes row i's entries to a dense row, whose other cells stay as they are.
  void expand_row(Index i, double* row) const {
    for (Index k = begin(i); k < end(i); ++k) row[column(k)] = value(k);
  }

  /// Some rows as the dense columns of a buffer.
  View<double> expand(IndexRange some, Matrix& buffer) const {
    buffer.setZero(cols, some.count);
    for (Index i = 0; i < some.count; ++i) expand_row(some.first + i, buffer.data() + i * cols);
    return view(buffer);
  }
};

/// A point with few nonzero coordinates: (column, value), by ascending column.
using SparsePoint = std::vector<std::pair<Index, double>>;

/// Fills `to` with some rows of `from`, each less `origin_of(i)`, which is a `SparsePoint`. Stores no zeros.
template <class OriginOf>
void subtract_origins(const SparseBlock& from, IndexRange rows, const OriginOf& origin_of, SparseBlock& to) {
  Index most = from.begin(rows.end()) - from.begin(rows.first);
  for (Index i = rows.first; i < rows.end(); ++i) most += size_of(origin_of(i));
  to.cols = from.cols;
  to.starts.assign(1, 0);
  to.resize_entries(most);
  Index used = 0;
  const auto append = [&](Index j, double value) {
    to.set_entry(used, j, value);
    used += value != 0 ? 1 : 0;
  };
  for (Index i = rows.first; i < rows.end(); ++i) {
    Index k = from.begin(i);
    const Index end = from.end(i);
    for (const auto& [j, origin] : origin_of(i)) {
      for (; k < end && from.column(k) < j; ++k) append(from.column(k), from.value(k));
      append(j, (k < end && from.column(k) == j ? from.value(k++) : 0) - origin);
    }
    for (; k < end; ++k) append(from.column(k), from.value(k));
    to.starts.push_back(used);
  }
  to.resize_entries(used);
}

}  // namespace separa::detail
