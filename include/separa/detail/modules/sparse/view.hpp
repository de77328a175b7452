// The caller's sparse matrix, read in place a block at a time. Nothing else knows its types or its order.
#pragma once

#include <Eigen/SparseCore>
#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <numeric>
#include <type_traits>
#include <utility>
#include <vector>

#include "separa/detail/core/input/input.hpp"
#include "separa/detail/modules/sparse/block.hpp"
#include "separa/detail/modules/sparse/constants.hpp"
#include "separa/detail/modules/sparse/expressions.hpp"
#include "separa/kernel/sizes.hpp"

namespace separa::detail {

/// Compressed storage. Its lines are the rows of a row-major matrix, and the columns of a column-major one.
template <class T, class Inner, class Start = Inner>
struct CompressedLines {
  const Start* starts;
  const Start* sizes;  ///< Null, unless there are gaps between the lines.
  const Inner* inner;
  const T* values;
  Index count;
  Index length;                         ///< Of a line.
  std::shared_ptr<const void> owner{};  ///< Of the arrays, if nothing else keeps them alive.

  Index begin(Index line) const { return static_cast<Index>(starts[line]); }
  Index end(Index line) const {
    return sizes != nullptr ? begin(line) + static_cast<Index>(sizes[line]) : begin(line + 1);
  }

  Index entries() const {
    Index sum = 0;
    for (Index line = 0; line < count; ++line) sum += end(line) - begin(line);
    return sum;
  }

  /// Copies part of some lines to a block: as its rows or, if `across`, as its columns.
  void operator()(IndexRange lines, IndexRange part, bool across, SparseBlock& block) const {
    const Scratch<IndexRange> found(lines.count);
    Index total = 0;
    for (Index l = 0; l < lines.count; ++l) {
      const Index first = find(lines.first + l, part.first);
      found[l] = {first, find(lines.first + l, part.end()) - first};
      total += found[l].count;
    }
    const auto for_each_entry = [&](const auto& visit) {
      for (Index l = 0; l < lines.count; ++l) {
        for (Index k = found[l].first, last = found[l].end(); k < last; ++k) {
          visit(l, static_cast<Index>(inner[k]) - part.first, static_cast<double>(values[k]));
        }
      }
    };
    block.cols = across ? lines.count : part.count;
    block.resize_entries(total);
    if (across) {  // A counting sort, after which each row's cursor stands at the start of the next.
      block.starts.assign(static_cast<std::size_t>(part.count + 2), 0);
      for_each_entry([&](Index, Index i, double) { ++at(block.starts, i + 2); });
      std::partial_sum(block.starts.begin(), block.starts.end(), block.starts.begin());
      for_each_entry(
          [&](Index j, Index i, double value) { block.set_entry(at(block.starts, i + 1)++, j, value); });
      block.starts.pop_back();
    } else {
      block.starts.assign(1, 0);
      for (Index l = 0; l < lines.count; ++l) block.starts.push_back(block.starts.back() + found[l].count);
      Index used = 0;
      for_each_entry([&](Index, Index j, double value) { block.set_entry(used++, j, value); });
    }
  }

  /// Checks a line's indices and values. Returns whether the indices ascend, which reading a part of it
  /// needs.
  bool check(Index line, bool by_rows) const {
    bool ascending = true;
    for (Index k = begin(line), last = end(line), previous = -1; k < last; ++k) {
      const auto index = static_cast<Index>(inner[k]);
      const auto value = static_cast<double>(values[k]);
      if (index < 0 || index >= length || !is_finite(value)) refuse(line, by_rows, index, value);
      ascending = std::exchange(previous, index) < index && ascending;
    }
    return ascending;
  }

 private:
  /// Where a line's entries from `index` on begin.
  Index find(Index line, Index index) const {
    if (index == 0 || index == length) return index == 0 ? begin(line) : end(line);
    return std::lower_bound(inner + begin(line), inner + end(line), index) - inner;
  }

  [[noreturn]] SEPARA_NOINLINE void refuse(Index line, bool by_rows, Index index, double value) const {
    if (index < 0 || index >= length) refuse_index(line, by_rows, index, length);
    fail(ErrorCode::not_finite, AtRow{by_rows ? line : index}, ", ", AtColumn{by_rows ? index : line}, " is ",
         value, ", not a finite number; remove the row or fill in the value");
  }
};

inline CompressedLines<double, std::uint32_t, Index> lines_of(
    const std::shared_ptr<const SparseBlock>& block) {
  return {block->starts.data(), nullptr, block->columns.data(), block->values.data(), block->rows(),
          block->cols,          block};
}

/// A rectangle of a sparse matrix, used as a dense `View` is.
class SparseView {
 public:
  Index rows;
  Index cols;

  /// `lines` is a `CompressedLines`.
  template <class Lines>
  SparseView(const Lines& lines, bool by_rows, double input_epsilon)
      : rows(by_rows ? lines.count : lines.length),
        cols(by_rows ? lines.length : lines.count),
        read_(lines),
        by_rows_(by_rows),
        density_(static_cast<double>(lines.entries()) / larger(cells(), 1.0)),
        input_epsilon_(input_epsilon) {}

  /// How many are stored: for a part of a matrix, at the density of the whole.
  double entries() const { return density_ * cells(); }
  double input_epsilon() const { return input_epsilon_; }

  SparseView middle_rows(Index first, Index count) const {
    SparseView part = *this;
    part.top_ += first;
    part.rows = count;
    return part;
  }
  SparseView middle_cols(Index first, Index count) const {
    return transposed().middle_rows(first, count).transposed();
  }
  SparseView transposed() const {
    SparseView result = *this;
    std::swap(result.rows, result.cols);
    std::swap(result.top_, result.left_);
    result.by_rows_ = !by_rows_;
    return result;
  }

  void read(SparseBlock& block) const {
    const IndexRange down{top_, rows};
    const IndexRange along{left_, cols};
    read_(by_rows_ ? down : along, by_rows_ ? along : down, !by_rows_, block);
  }

  /// Calls `visit(first, block)` on blocks of rows that cover the matrix. It may change them.
  void for_each_block(const std::function<void(Index, SparseBlock&)>& visit) const {
    const auto width = static_cast<double>(cols);
    const double searches =
        by_rows_ ? 0 : smaller(sparse_search_cost * width, most_sparse_block_share * entries());
    const double wanted = larger(sparse_block_entries, searches);
    const auto height = static_cast<Index>(std::ceil(wanted / (density_ * width + 1)));
    SparseBlock block;
    for (Index first = 0; first < rows; first += height) {
      middle_rows(first, smaller(height, rows - first)).read(block);
      visit(first, block);
    }
  }

  /// Calls `visit(i, j, value)` on the entries, in the order in which they are stored.
  template <class Visit>
  void for_each_entry(const Visit& visit) const {
    (by_rows_ ? *this : transposed()).for_each_block([&](Index first, const SparseBlock& block) {
      for (Index line = 0; line < block.rows(); ++line) {
        for (Index k = block.begin(line), end = block.end(line); k < end; ++k) {
          visit(by_rows_ ? first + line : block.column(k), by_rows_ ? block.column(k) : first + line,
                block.value(k));
        }
      }
    });
  }

 private:
  double cells() const { return static_cast<double>(rows) * static_cast<double>(cols); }

  std::function<void(IndexRange, IndexRange, bool, SparseBlock&)> read_;
  Index top_ = 0;
  Index left_ = 0;
  bool by_rows_;
  double density_;
  double input_epsilon_;
};

/// A checked view of `CompressedLines`.
template <class Lines>
SparseView view_lines(const Lines& lines, bool by_rows, double input_epsilon) {
  bool sorted = true;
  for (Index line = 0; line < lines.count; ++line) sorted = lines.check(line, by_rows) && sorted;
  if (sorted) return {lines, by_rows, input_epsilon};
  // SciPy allows indices in any order. Transposing a copy sorts them.
  const auto copy = std::make_shared<SparseBlock>();
  lines({0, lines.count}, {0, lines.length}, /*across=*/true, *copy);
  copy->sum_duplicates();
  return {lines_of(copy), !by_rows, input_epsilon};
}

/// Matrices, maps, their transposes and ranges of a matrix's lines are read in place. Other expressions are
/// copied, and stay sparse.
template <class Derived>
SparseView sparse_view(const Eigen::SparseMatrixBase<Derived>& expression) {
  using T = std::remove_const_t<typename Derived::Scalar>;
  static_assert(std::is_arithmetic_v<T>, "separa: a sparse matrix must hold real numbers");
  const Derived& X = expression.derived();
  constexpr Index most = highest<std::int32_t>;
  if (larger(X.rows(), X.cols()) > most) {
    fail(ErrorCode::too_large, "the sparse matrix is ", X.rows(), " x ", X.cols(), ", and the limit is ",
         most, " rows or columns; drop the empty ones");
  }
  if constexpr (is_compressed<Derived> && !Derived::IsVectorAtCompileTime) {
    using Lines = CompressedLines<T, typename Derived::StorageIndex>;
    const Lines lines{X.outerIndexPtr(), X.innerNonZeroPtr(), X.innerIndexPtr(),
                      X.valuePtr(),      X.outerSize(),       X.innerSize()};
    return view_lines(lines, Derived::IsRowMajor, epsilon<T>);
  } else {
    const auto copy = std::make_shared<SparseBlock>();
    const bool by_rows = EntriesOf<Derived>::copy(X, {0, X.rows()}, {0, X.cols()}, *copy);
    return view_lines(lines_of(copy), by_rows, epsilon<T>);
  }
}

/// Listed rows of a block, as an Eigen matrix.
template <class Value, class Stored>
Eigen::SparseMatrix<Value, Eigen::RowMajor, Stored> sparse_matrix_of(const SparseBlock& block,
                                                                     const std::vector<Index>& rows) {
  Eigen::SparseMatrix<Value, Eigen::RowMajor, Stored> copy(size_of(rows), block.cols);
  for (Index i = 0; i < size_of(rows); ++i) {
    copy.startVec(i);
    for (Index k = block.begin(at(rows, i)); k < block.end(at(rows, i)); ++k) {
      copy.insertBack(i, block.column(k)) = static_cast<Value>(block.value(k));
    }
  }
  copy.finalize();
  return copy;
}

using SparseSample = SampleOf<SparseView>;

/// The entries were checked when the view was made.
inline void require_finite(const SparseView& /*X*/) {}

/// What `rows_of` gives for a sparse matrix.
template <class Derived>
class OtherRows<Derived, std::enable_if_t<is_sparse<Derived>>> {
 public:
  using Scalar = std::remove_const_t<typename Derived::Scalar>;

  explicit OtherRows(const Derived& X) : view_(sparse_view(X)) {}
  const SparseView& view() const { return view_; }
  SparseSample sample(const std::uint32_t* codes, const Weights& weights) const {
    return {view_, codes, weights.data()};
  }

 private:
  SparseView view_;
};

}  // namespace separa::detail
