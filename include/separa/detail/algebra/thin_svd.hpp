// The left singular vectors of a matrix with many rows and few columns, through its small Gram matrix.
#pragma once

#include <functional>
#include <vector>

#include "separa/detail/algebra/cholesky.hpp"
#include "separa/detail/algebra/resolve.hpp"

namespace separa::detail {

/// A matrix that exists only a strip of rows at a time.
struct Strips {
  struct Buffers {
    Matrix input;
    Matrix strip;
  };
  Index rows;
  Index cols;
  /// Makes rows [first, first + count), using the buffers if it must.
  std::function<View<double>(Index first, Index count, Buffers& buffers)> make;

  Index parts() const { return part_count(static_cast<double>(rows * cols) * static_cast<double>(cols)); }

  /// Calls `visit(part, first, strip)` on every strip.
  void for_each(const std::function<void(Index, Index, View<double>)>& visit) const {
    for_each_part(parts(), rows, [&](Index part, Index begin, Index end) {
      Buffers buffers;
      for (Index first = begin; first < end; first += block_depth) {
        visit(part, first, make(first, std::min(block_depth, end - first), buffers));
      }
    });
  }

  /// This matrix times `right`. Both must outlive the result.
  Strips times(const Matrix& right) const {
    return {rows, right.cols(), [this, &right](Index first, Index count, Buffers& buffers) {
              buffers.strip = multiply(make(first, count, buffers), view(right));
              return view(buffers.strip);
            }};
  }

  /// A' A
  Matrix gram() const {
    std::vector<Matrix> sums(static_cast<std::size_t>(parts()));
    for (Matrix& sum : sums) sum = zeros(cols, cols);
    for_each([&](Index part, Index, View<double> strip) {
      rank_update(at(sums, part).data(), cols, strip.transposed());
    });
    return symmetric_sum(std::move(sums));
  }
};

/// The leading eigenpairs of A' A, which is `gram`.
inline Axes right_axes(const Strips& a, const Matrix& gram, Index wanted) {
  const double floor = 16 * epsilon<double> * epsilon<double> * diagonal_of(gram).sum();
  return resolve(gram, wanted, {filled(a.cols, floor), 8 * epsilon<double>},
                 [&](const Matrix& directions) { return a.times(directions).gram(); });
}

/// Drops the pairs whose part of A is no larger than the input's rounding. `floors` has one variance a row.
inline void drop_rounding(const Strips& a, const Vector& floors, Axes& right) {
  const double chance = 1 + static_cast<double>(a.rows) / static_cast<double>(a.cols);
  if (right.count() == 0 || right.values(right.count() - 1) > chance * largest_magnitude(floors)) return;
  const Strips scores = a.times(right.vectors);
  Matrix excess = zeros(right.count(), scores.parts());
  scores.for_each([&](Index part, Index first, View<double> strip) {
    for (Index j = 0; j < strip.cols; ++j) {
      for (Index i = 0; i < strip.rows; ++i) {
        if (floors(first + i) > 0) excess(j, part) += strip(i, j) * strip(i, j) / floors(first + i);
      }
    }
  });
  const Vector totals = weighted_sum(excess, filled(excess.cols(), 1));
  std::vector<Index> kept;
  for (Index j = 0; j < right.count(); ++j) {
    if (totals(j) > chance) kept.push_back(j);
  }
  right.keep(kept);
}

/// The unit eigenvectors of A A' that go with those of A' A.
template <class T>
MatrixOf<T> left_vectors(const Strips& a, const Axes& right) {
  const Index count = right.count();
  auto result = allocate<MatrixOf<T>>(a.rows, count);
  if (count == 0) return result;
  Matrix scaled = right.vectors;
  for (Index j = 0; j < count; ++j) divide_by(scaled.col(j), std::sqrt(right.values(j)));
  const Strips vectors = a.times(scaled);

  // Rounding tilts the vectors of small values towards the large ones. A Cholesky QR straightens them.
  Matrix straighten;
  if (right.values(count - 1) < resolved_share * right.values(0)) {
    if (Matrix lower = vectors.gram(); cholesky(lower)) {
      invert_lower(lower);
      transpose_lower(lower);
      straighten = std::move(lower);
    }
  }
  const bool crooked = straighten.size() > 0;
  const View<double> last = view(crooked ? straighten : scaled);
  (crooked ? vectors : a).for_each([&](Index, Index first, View<double> strip) {
    if constexpr (std::is_same_v<T, double>) {
      multiply_serially(&result(first, 0), a.rows, strip, last, Store::assign, 1);
    } else {
      result.middleRows(first, strip.rows) = multiply(strip, last).cast<T>();
    }
  });
  return result;
}

/// The leading eigenpairs of M M', from the smaller of M's two Gram matrices.
inline Axes column_axes(const Matrix& m, Index wanted) {
  const bool tall = m.rows() > m.cols();
  const View<double> whole = tall ? view(m) : view(m).transposed();
  const Strips a{whole.rows, whole.cols,
                 [&](Index first, Index count, Strips::Buffers&) { return whole.middle_rows(first, count); }};
  Axes axes = right_axes(a, gram(whole.transposed()), wanted);
  if (tall) axes.vectors = left_vectors<double>(a, axes);
  return axes;
}

}  // namespace separa::detail
