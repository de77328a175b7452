// Applies a fitted model to rows, a cached block at a time, with no n x p temporary.
#pragma once

#include <algorithm>
#include <vector>

#include "separa/detail/input.hpp"
#include "separa/detail/product.hpp"
#include "separa/kernel/scores.hpp"

namespace separa::detail {

/// A model's value in its own scalar type, which must be able to hold it.
template <class T>
T narrow(double value) {
  const auto result = static_cast<T>(value);
  if (!is_finite(result)) {
    fail(ErrorCode::out_of_range, "the model holds the value ", value, ", which overflows a ",
         sizeof(T) == 4 ? "float; rescale the data or use double" : "double; rescale the data");
  }
  return result;
}

template <class Result, class Source>
Result narrow_all(const Source& source) {
  Result result;
  result.resize(source.rows(), source.cols());
  for (Index j = 0; j < source.cols(); ++j) {
    for (Index i = 0; i < source.rows(); ++i) result(i, j) = narrow<typename Result::Scalar>(source(i, j));
  }
  return result;
}

/// Says why `row` of X has no finite result. X begins at `first_row` of the input.
template <class Source>
[[noreturn]] SEPARA_NOINLINE void explain_overflow(View<Source> X, Index first_row, Index row) {
  require_finite(X, first_row);
  fail(ErrorCode::out_of_range, "row ", first_row + row,
       " is so far from the training data that its result overflows");
}

/// A block of the caller's rows, and scratch space to pack it as [1, x - center].
template <class T, class Source>
class RowBlock {
 public:
  RowBlock(View<Source> X, Index outputs)
      : X_(X), capacity_(capacity_for(X, outputs)), packed_(capacity_, X.cols + 1) {
    for (Index i = 0; i < capacity_; ++i) *packed_.panels().address(i, 0) = 1;
  }

  /// Moves to the rows from `first` on, stopping before `end`.
  void move_to(Index first, Index end) {
    first_ = first;
    count_ = std::min(capacity_, end - first);
    if (first < fetched_) return;
    // Small blocks are fetched in pairs, a pair ahead: memory is quicker in longer runs.
    const Index span = capacity_ * (X_.cols > most_small ? 1 : 2);
    fetched_ = std::min(first + span, end);
    next_ = fetched_ < end ? kernel::Lookahead(X_.middle_rows(fetched_, std::min(span, end - fetched_)))
                           : kernel::Lookahead();
  }

  void pack(const VectorOf<T>& center) {
    detail::pack(rows(), packed_.panels().from_col(1), center.data(), nullptr, &next_);
  }

  View<Source> rows() const { return X_.middle_rows(first_, count_); }
  Index first() const { return first_; }
  Index count() const { return count_; }
  /// `count()` in whole panels: what the kernels read and write.
  Index padded_count() const { return kernel::round_up(count_, kernel::panel_height<T>); }
  Index capacity() const { return capacity_; }
  kernel::Panels<const T> panels() const { return packed_.panels(); }
  kernel::Lookahead* next() { return &next_; }

  /// Names the cause if this block's column-major results are not finite.
  void require_finite_results(const T* results, Index columns, Index stride) const {
    if (columns > 0 && kernel::run(kernel::AllFinite<T>{results, count_, columns, stride})) return;
    require_finite(rows(), first_);
    for (Index i = 0; i < count_ * columns; ++i) {
      if (!is_finite(results[i / columns + i % columns * stride]))
        explain_overflow(rows(), first_, i / columns);
    }
  }

 private:
  static constexpr Index most_small = 128;  // With more features, a block outgrows the first-level cache.

  static Index capacity_for(View<Source> X, Index outputs) {
    constexpr Index tile = 6 * kernel::panel_height<T>;
    const Index tiles = std::clamp<Index>(16'000 / Index{sizeof(T)} / (X.cols + outputs + 1) / tile, 1, 8);
    return std::min(tile * (X.cols > most_small ? 2 : tiles),
                    kernel::round_up(std::max<Index>(X.rows, 1), kernel::panel_height<T>));
  }

  View<Source> X_;
  Index capacity_;
  PanelScratch<T> packed_;
  Index first_ = 0;
  Index count_ = 0;
  Index fetched_ = 0;  // Where the rows that `next_` covers begin.
  kernel::Lookahead next_;
};

/// Calls `visit(block, scratch)` on blocks that cover X. The scratch has `columns` columns of the block's
/// capacity.
template <class T, class Source, class Visit>
void for_each_block(View<Source> X, Index columns, Index work_per_row, const Visit& visit) {
  const double work = static_cast<double>(X.rows) * static_cast<double>(work_per_row + 32 * X.cols);
  for_each_part(part_count(work), X.rows, [&](Index, Index begin, Index end) {
    RowBlock<T, Source> block(X, columns);
    const Scratch<T> scratch(block.capacity() * columns);
    for (Index first = begin; first < end; first += block.capacity()) {
      block.move_to(first, end);
      visit(block, scratch.data());
    }
  });
}

/// y_k = bias(k) + sum_j coefficient(j, k) (x_j - center_j). Centering first keeps the digits of offset data.
template <class T>
class AffineMap {
 public:
  AffineMap() = default;

  /// `triangular` promises that coefficient(j, k) is 0 for j > k + inputs - outputs.
  template <class Coefficient, class Bias>
  AffineMap(const Vector& center, Index outputs, const Coefficient& coefficient, const Bias& bias,
            bool triangular = false)
      : center_(narrow_all<VectorOf<T>>(center)), outputs_(outputs), triangular_(triangular) {
    const Index inputs = center.size();
    packed_ = allocate<VectorOf<T>>(kernel::Panels<T>::size_for(outputs, inputs + 1), 1);
    packed_.setZero();
    const kernel::Panels<T> panels{packed_.data(), kernel::Panels<T>::stride_for(inputs + 1)};
    for (Index k = 0; k < outputs; ++k) {
      double constant = bias(k);
      for (Index j = 0; j < (triangular ? k + 1 + inputs - outputs : inputs); ++j) {
        const double value = coefficient(j, k);
        *panels.address(k, j + 1) = narrow<T>(value);
        if constexpr (sizeof(T) == 4) constant += value * (static_cast<double>(center_(j)) - center(j));
      }
      *panels.address(k, 0) = narrow<T>(constant);
    }
  }

  const VectorOf<T>& center() const { return center_; }

  /// Maps the first `rows` rows of a block that is packed about this map's center.
  template <class Block>
  void apply(Block& block, Index rows, T* out, Index stride, Store mode = Store::assign, T alpha = 1) const {
    const Index depth = center_.size() + 1;
    const kernel::Panels<const T> panels{packed_.data(), kernel::Panels<T>::stride_for(depth)};
    run_product<T, T>({block.panels(), panels, rows, outputs_, depth, out, stride, mode,
                       triangular_ ? Shape::lower_b : Shape::full, alpha, block.next()});
  }

  /// Maps every row of X.
  template <class Result = MatrixOf<T>, class Source>
  Result map_rows(View<Source> X) const {
    require_width(X.rows, X.cols, center_.size());
    auto result = allocate<Result>(X.rows, outputs_);
    for_each_block<T>(X, 0, X.cols * outputs_, [&](RowBlock<T, Source>& block, T*) {
      T* out = outputs_ > 0 ? result.data() + block.first() : nullptr;
      block.pack(center_);
      apply(block, block.count(), out, X.rows);
      block.require_finite_results(out, outputs_, X.rows);
    });
    return result;
  }

 private:
  VectorOf<T> center_;
  VectorOf<T> packed_;  // Panels of [bias, coefficients'].
  Index outputs_ = 0;
  bool triangular_ = false;
};

/// The rows of a view as columns of doubles, less a point.
template <class Source, class Point>
Matrix differences(View<Source> X, const Point& point) {
  Matrix result(X.cols, X.rows);
  for (Index i = 0; i < X.rows; ++i) {
    for (Index j = 0; j < X.cols; ++j) result(j, i) = static_cast<double>(X(i, j)) - point(j);
  }
  return result;
}

/// log(prior), where a prior of 0 gets a finite stand-in that no score can make up for.
template <class T>
Vector log_priors(const Vector& priors) {
  Vector logs(priors.size());
  for (Index k = 0; k < priors.size(); ++k) {
    logs(k) = priors(k) > 0 ? std::log(priors(k)) : static_cast<double>(std::numeric_limits<T>::lowest() / 8);
  }
  return logs;
}

}  // namespace separa::detail
