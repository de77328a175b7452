// The entries of a sparse expression, whatever the order of the indices within its matrices' lines.
//
// SciPy allows any order, and Eigen assumes that they ascend: its slices stop at the first index past their
// end, and its sums merge two lines. So slices are taken here, and what still needs the order checks it.
#pragma once

#include <Eigen/SparseCore>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "separa/detail/core/input/input.hpp"
#include "separa/detail/modules/sparse/block.hpp"

namespace separa::detail {

/// Whether an expression has compressed arrays. The transpose of a slice of a map only claims to.
template <class X>
inline constexpr bool is_compressed = std::is_base_of_v<Eigen::SparseCompressedBase<X>, X>;
template <class X>
inline constexpr bool is_compressed<Eigen::Transpose<X>> = is_compressed<std::remove_const_t<X>>;

/// Whether Eigen's last operation is right for indices in any order.
template <class X>
inline constexpr bool takes_any_order = false;
template <class X>
inline constexpr bool takes_any_order<Eigen::Transpose<X>> = true;
template <class X, int Rows, int Cols, bool WholeLines>
inline constexpr bool takes_any_order<Eigen::Block<X, Rows, Cols, WholeLines>> = WholeLines;
template <class Operation, class X>
inline constexpr bool takes_any_order<Eigen::CwiseUnaryOp<Operation, X>> = true;
template <class Operation, class Left, class Right>
inline constexpr bool takes_any_order<Eigen::CwiseBinaryOp<Operation, Left, Right>> =
    !is_sparse<Left> || !is_sparse<Right>;
template <class Left, class Right, int Option>
inline constexpr bool takes_any_order<Eigen::Product<Left, Right, Option>> = true;

template <class X, class = void>
inline constexpr bool has_one_operand = false;
template <class X>
inline constexpr bool has_one_operand<X, std::void_t<decltype(std::declval<const X&>().nestedExpression())>> =
    true;
template <class X, class = void>
inline constexpr bool has_two_operands = false;
template <class X>
inline constexpr bool has_two_operands<X, std::void_t<decltype(std::declval<const X&>().rhs())>> = true;

/// Refuses an expression in which unsorted indices reach an operation that needs them sorted.
template <bool NeedsOrder = false, class X>
void require_order([[maybe_unused]] const X& x) {
  [[maybe_unused]] constexpr bool needs_order = NeedsOrder || !takes_any_order<X>;
  if constexpr (!is_sparse<X>) {
    return;
  } else if constexpr (is_compressed<X> && NeedsOrder) {
    using Evaluator = Eigen::internal::evaluator<X>;
    const Evaluator entries(x);
    for (Index line = 0; line < x.outerSize(); ++line) {
      Index previous = -1;
      for (typename Evaluator::InnerIterator entry(entries, line); entry; ++entry) {
        if (std::exchange(previous, entry.index()) < entry.index()) continue;
        fail(ErrorCode::invalid_option,
             "the sparse matrix's indices are not sorted, so Eigen would get this expression of it wrong; "
             "sort "
             "them first, as SciPy's sum_duplicates() does, or take any slice last");
      }
    }
  } else if constexpr (has_one_operand<X>) {
    require_order<needs_order>(x.nestedExpression());
  } else if constexpr (has_two_operands<X>) {
    require_order<needs_order>(x.lhs());
    require_order<needs_order>(x.rhs());
  }
}

[[noreturn]] inline void refuse_index(Index line, bool by_rows, Index index, Index length) {
  fail(ErrorCode::size_mismatch, by_rows ? to_part(AtRow{line}) : to_part(AtColumn{line}),
       " of the sparse matrix has the index ", index, ", outside 0 to ", length - 1,
       "; check the sizes and the storage order of the map");
}

/// Copies the entries within some rows and columns to a block, unsorted. Returns true if the block's rows are
/// the expression's, and false if they are its columns.
template <class X>
struct EntriesOf {
  static bool copy(const X& x, IndexRange rows, IndexRange cols, SparseBlock& block) {
    require_order(x);
    using Evaluator = Eigen::internal::evaluator<X>;
    constexpr bool by_rows = (Evaluator::Flags & Eigen::RowMajorBit) != 0;
    const IndexRange lines = by_rows ? rows : cols;
    const IndexRange part = by_rows ? cols : rows;
    const Index length = by_rows ? x.cols() : x.rows();
    const Evaluator entries(x);
    block.cols = part.count;
    for (Index line = lines.first; line < lines.end(); ++line) {
      for (typename Evaluator::InnerIterator entry(entries, line); entry; ++entry) {
        const Index index = entry.index();
        if (index < 0 || index >= length) refuse_index(line, by_rows, index, length);
        if (index < part.first || index >= part.end()) continue;
        block.columns.push_back(static_cast<std::uint32_t>(index - part.first));
        block.values.push_back(static_cast<double>(entry.value()));
      }
      block.starts.push_back(size_of(block.values));
    }
    return by_rows;
  }
};

template <class X, int Rows, int Cols, bool WholeLines>
struct EntriesOf<Eigen::Block<X, Rows, Cols, WholeLines>> {
  static bool copy(const Eigen::Block<X, Rows, Cols, WholeLines>& x, IndexRange rows, IndexRange cols,
                   SparseBlock& block) {
    return EntriesOf<std::remove_const_t<X>>::copy(x.nestedExpression(),
                                                   {x.startRow() + rows.first, rows.count},
                                                   {x.startCol() + cols.first, cols.count}, block);
  }
};

template <class X>
struct EntriesOf<Eigen::Transpose<X>> {
  static bool copy(const Eigen::Transpose<X>& x, IndexRange rows, IndexRange cols, SparseBlock& block) {
    const IndexRange inner_rows = cols;
    const IndexRange inner_cols = rows;
    return !EntriesOf<std::remove_const_t<X>>::copy(x.nestedExpression(), inner_rows, inner_cols, block);
  }
};

}  // namespace separa::detail
