// From a block of scores to the caller's labels and matrices.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "separa/detail/core/input/input.hpp"
#include "separa/detail/memory.hpp"
#include "separa/kernel/scores.hpp"

namespace separa::detail {

/// The results for `count` rows of the input from row `first` on, in column-major scratch space.
template <class T>
struct Scores {
  T* data;
  Index first;
  Index count;
  Index stride;  ///< A multiple of `kernel::panel_height<T>`, so that kernels need no tail loop.

  T* col(Index k) const { return data + k * stride; }
  Index padded_count() const { return kernel::round_up(count, kernel::panel_height<T>); }
};

/// A matrix to fill, with any strides.
template <class T>
struct Output {
  T* data;
  Index cols;
  Index row_stride;
  Index col_stride;

  T& operator()(Index i, Index k) const { return data[i * row_stride + k * col_stride]; }

  /// Copies a block's first `cols` columns to its rows, in the order in which those are stored.
  template <class From>
  void write(const Scores<From>& block) const {
    for (Index k = 0; row_stride == 1 && k < cols; ++k) {
      std::transform(block.col(k), block.col(k) + block.count, &(*this)(block.first, k),
                     [](From value) { return static_cast<T>(value); });
    }
    for (Index i = 0; row_stride != 1 && i < block.count; ++i) {
      for (Index k = 0; k < cols; ++k) (*this)(block.first + i, k) = static_cast<T>(block.col(k)[i]);
    }
  }
};

template <class T, class Buffer>
constexpr void require_buffer() {
  static_assert(has_data<Buffer, T>,
                "separa: the output must be a matrix, vector, map or block of the model's scalar type");
}

/// The caller's matrix, map or block, once it is known to be `rows` x `cols`.
template <class T, class Buffer>
Output<T> output_of(Buffer& buffer, Index rows, Index cols, const char* what) {
  require_buffer<T, Buffer>();
  if (buffer.rows() != rows || buffer.cols() != cols) {
    fail(ErrorCode::size_mismatch, what, " need a ", rows, " x ", cols, " matrix, not ", buffer.rows(), " x ",
         buffer.cols());
  }
  return {buffer.data(), cols, buffer.rowStride(), buffer.colStride()};
}

/// The caller's Eigen row or column, `std::vector` or `std::array`, as one row of `size` results.
template <class T, class Buffer>
SEPARA_INLINE Output<T> output_of(Buffer& buffer, Index size, const char* what) {
  require_buffer<T, Buffer>();
  if (size_of(buffer) != size) {
    fail(ErrorCode::size_mismatch, what, " need a vector of size ", size, ", not ", size_of(buffer));
  }
  if constexpr (is_eigen<Buffer>) {
    require_vector(buffer.rows(), buffer.cols(), what);
    return {buffer.data(), size, 0, buffer.rows() == 1 ? buffer.colStride() : buffer.rowStride()};
  } else {
    return {buffer.data(), size, 0, 1};
  }
}

/// A matrix that the library has made to measure.
template <class Dense>
Output<typename Dense::Scalar> output_of(Dense& m) {
  return {m.data(), m.cols(), m.rowStride(), m.colStride()};
}

/// Writes the softmax of each row of scores to its row of `out`. The block needs one spare column, and is
/// spoiled.
template <class T, class Out>
void write_posteriors(Scores<T> block, const Output<Out>& out) {
  const auto softmax = [&](Index count) {
    return kernel::Softmax<T>{block.data, count, out.cols, block.stride, block.data, block.col(out.cols)};
  };
  if constexpr (std::is_same_v<T, Out>) {
    // Whole registers go straight to contiguous columns, so the stores overlap the exponentials.
    const Index whole = block.count / kernel::panel_height<T> * kernel::panel_height<T>;
    if (out.row_stride == 1 && whole > 0) {
      kernel::run(softmax(whole).into(&out(block.first, 0), out.col_stride));
      block = {block.data + whole, block.first + whole, block.count - whole, block.stride};
    }
  }
  if (block.count == 0) return;
  kernel::run(softmax(block.count));
  out.write(block);
}

/// Turns each row of scores into its log posteriors. The block needs one spare column.
template <class T>
void to_log_posteriors(const Scores<T>& block, Index classes) {
  const Scratch<T> posteriors(block.stride * classes);
  T* totals = block.col(classes);
  kernel::run(kernel::Softmax<T>{block.data, block.count, classes, block.stride, posteriors.data(), totals});
  for (Index i = 0; i < block.count; ++i) totals[i] = std::log(totals[i]);
  using Column = Eigen::Map<VectorOf<T>>;
  for (Index k = 0; k < classes; ++k) Column(block.col(k), block.count) -= Column(totals, block.count);
}

template <class Label>
std::vector<Label> room_for_labels(Index rows) {
  std::vector<Label> labels;
  labels.reserve(static_cast<std::size_t>(rows));
  if constexpr (!std::is_same_v<Label, bool>) prefer_huge_pages(labels.data(), rows);
  labels.resize(static_cast<std::size_t>(rows));
  return labels;
}

template <class Label, class Iterator>
void write_labels(const std::vector<Label>& classes, const std::int32_t* indices, Index count, Iterator out) {
  const auto names = classes.begin();
  SEPARA_UNROLL
  for (Index i = 0; i < count; ++i) out[i] = names[indices[i]];
}

}  // namespace separa::detail
