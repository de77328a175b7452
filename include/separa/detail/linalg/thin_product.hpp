// The product of a large matrix with a few vectors, at the speed of memory.
#pragma once

#include <algorithm>

#include "separa/detail/linalg/product.hpp"
#include "separa/kernel/thin_product.hpp"

namespace separa::detail {

using kernel::Shift;

/// diag(left) (X - shift) diag(right) times a block of vectors, which are taken `Width` at a time.
template <Shift By, int Width, class T>
Matrix multiply_thin(const Vector& left, View<T> X, const Vector& shift, const Vector& right,
                     const Matrix& block) {
  const Index width = kernel::round_up(block.cols(), Width);
  const Scratch<double> in(X.cols * width);
  const Scratch<double> out(kernel::round_up(X.rows, 8) * width);
  for (Index k = 0; k < X.cols; ++k) {
    for (Index j = 0; j < width; ++j) in[k * width + j] = j < block.cols() ? right[k] * block(k, j) : 0;
  }
  std::fill_n(out.data(), kernel::round_up(X.rows, 8) * width, 0.0);
  const Index parts = part_count(static_cast<double>(X.rows * X.cols) * static_cast<double>(width));
  for_each_part(parts, X.rows, [&](Index, Index begin, Index end) {
    kernel::run(kernel::ThinProduct<T, By, Width>{X.middle_rows(begin, end - begin),
                                                  shift.data() + (By == Shift::rows ? begin : 0), in.data(),
                                                  out.data() + begin * width, width});
  });
  Matrix result(X.rows, block.cols());
  for (Index i = 0; i < X.rows; ++i) {
    for (Index j = 0; j < block.cols(); ++j) result(i, j) = left[i] * out[i * width + j];
  }
  return result;
}

/// A B, by the quicker product for the width of B.
template <class = OnDemand>
Matrix multiply_block(View<double> a, const Matrix& b) {
  if (b.cols() > kernel::most_thin_vectors) return multiply(a, view(b));
  return multiply_thin<Shift::none, kernel::most_thin_vectors>(filled(a.rows, 1), a, {}, filled(a.cols, 1),
                                                               b);
}

}  // namespace separa::detail
