// Cuppen's divide and conquer for a tridiagonal matrix, with Gu and Eisenstat's stable eigenvectors.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "separa/detail/linalg/eigen/ql.hpp"
#include "separa/detail/linalg/eigen/secular.hpp"
#include "separa/detail/linalg/product.hpp"

namespace separa::detail {

/// Joins two solved halves. In the basis of their eigenvectors the whole is diagonal plus z z'.
class Merge {
 public:
  Merge(const Tridiagonal& t, Index cut)
      : t_(t), cut_(cut), stride_(kernel::round_up(t.n, 8)), numbers_(6 * stride_), indices_(3 * t.n) {}

  /// Finds at least the `wanted` largest pairs. Each work array holds round_up(n, 8) n numbers.
  void solve(Index wanted, double* basis, double* mixing) {
    couple();
    deflate();
    if (size_ == 0) return;
    wanted = smaller(wanted, size_);
    for (Index k = 0; k < stride_; ++k) {
      poles()[k] = t_.diagonal[active()[smaller(k, size_ - 1)]];
      weights()[k] = k < size_ ? z()[active()[k]] : 0;
    }
    solve_secular(poles(), weights(), size_, origins(), offsets());
    kernel::run(kernel::SecularWeights{poles(), origins(), offsets(), size_, squares()});
    gather(basis);
    for (Index j = 0; j < size_; ++j) {
      const Index root = size_ - 1 - j;
      t_.diagonal[j] = j < wanted ? origins()[root] + offsets()[root] : std::numeric_limits<double>::lowest();
      if (j >= wanted) continue;
      kernel::run(kernel::SecularVector{poles(), weights(), size_, origins()[root], offsets()[root],
                                        mixing + j * stride_});
    }
    const View<double> left = kernel::make_view<double>(basis, t_.n, size_, 1, stride_);
    const View<double> right = kernel::make_view<double>(mixing, size_, wanted, 1, stride_);
    const Index upper = size_ - counts_[lower_half];
    const Index skip = counts_[upper_half];
    multiply_into(t_.vectors, t_.stride, left.block(0, 0, cut_, upper), right.middle_rows(0, upper));
    multiply_into(t_.vectors + cut_, t_.stride, left.block(cut_, skip, t_.n - cut_, size_ - skip),
                  right.middle_rows(skip, size_ - skip));
  }

 private:
  /// The rows in which a column is not zero; or `settled`, if it is an eigenvector of the whole already.
  enum Extent : Index { upper_half, both_halves, lower_half, settled };

  double* z() const { return numbers_.data(); }
  double* poles() const { return z() + stride_; }
  double* weights() const { return z() + 2 * stride_; }
  double* squares() const { return z() + 3 * stride_; }
  double* origins() const { return z() + 4 * stride_; }
  double* offsets() const { return z() + 5 * stride_; }
  Index* order() const { return indices_.data(); }
  Index* extents() const { return order() + t_.n; }
  Index* active() const { return order() + 2 * t_.n; }  ///< The columns not settled, by ascending pole.

  void couple() {
    const double coupling = t_.coupling[cut_ - 1];
    const double root = std::sqrt(std::abs(coupling));
    for (Index j = 0; j < t_.n; ++j) {
      const bool upper = j < cut_;
      z()[j] = upper ? root * t_.column(j)[cut_ - 1] : std::copysign(root, coupling) * t_.column(j)[cut_];
      extents()[j] = upper ? upper_half : lower_half;
      std::fill_n(t_.column(j) + (upper ? cut_ : 0), upper ? t_.n - cut_ : cut_, 0.0);
    }
  }

  /// Settles the columns whose z is negligible, and one of each two whose poles are too close to tell apart.
  void deflate() {
    double* d = t_.diagonal;
    sort_indices(d, t_.n, order());
    const double z_squared = 2 * std::abs(t_.coupling[cut_ - 1]);
    const double z_length = std::sqrt(z_squared);
    const double norm = larger(-d[order()[0]], d[order()[t_.n - 1]], z_squared);
    const double tolerance = 2 * epsilon<double> * norm + negligible_entry;
    for (Index k = 0; k < t_.n; ++k) {
      const Index j = order()[k];
      if (std::abs(z()[j]) * z_length <= tolerance) {
        extents()[j] = settled;
        continue;
      }
      if (size_ > 0) {
        const Index i = active()[size_ - 1];
        const double square = z()[i] * z()[i] + z()[j] * z()[j];
        if (std::abs((d[j] - d[i]) * z()[i] * z()[j]) <= tolerance * square) {
          absorb(i, j, std::sqrt(square));
          --size_;
        }
      }
      active()[size_++] = j;
    }
  }

  /// Rotates all of z[i] into z[j].
  void absorb(Index i, Index j, double length) {
    const double cosine = z()[j] / length;
    const double sine = z()[i] / length;
    rotate_pair(t_.column(i), t_.column(j), t_.n, cosine, sine);
    const double moved = (t_.diagonal[j] - t_.diagonal[i]) * sine * sine;
    t_.diagonal[i] += moved;
    t_.diagonal[j] -= moved;
    z()[j] = length;
    if (extents()[i] != extents()[j]) extents()[j] = both_halves;
    extents()[i] = settled;
  }

  /// Copies out the active columns by extent, so that the products skip their zeros, and orders the poles and
  /// the corrected z alike. Settled columns then move behind the places of the new eigenvectors.
  void gather(double* basis) {
    for (Index k = 0; k < size_; ++k) ++counts_[extents()[active()[k]]];
    Index next[] = {0, counts_[upper_half], size_ - counts_[lower_half]};
    for (Index k = 0; k < size_; ++k) {
      const Index j = active()[k];
      const Index place = next[extents()[j]]++;
      const Index top = extents()[j] == lower_half ? cut_ : 0;
      const Index bottom = extents()[j] == upper_half ? cut_ : t_.n;
      std::copy(t_.column(j) + top, t_.column(j) + bottom, basis + place * stride_ + top);
      poles()[place] = t_.diagonal[j];
      weights()[place] = std::copysign(std::sqrt(std::abs(squares()[k])), z()[j]);
    }
    for (Index j = 0, vacant = size_; j < size_; ++j) {
      if (extents()[j] != settled) continue;
      while (extents()[vacant] == settled) ++vacant;
      std::copy_n(t_.column(j), t_.n, t_.column(vacant));
      t_.diagonal[vacant++] = t_.diagonal[j];
    }
  }

  Tridiagonal t_;
  Index cut_;
  Index stride_;
  Index size_ = 0;        // Of the active set.
  Index counts_[3] = {};  // Active columns by extent.
  Scratch<double> numbers_;
  Scratch<Index> indices_;
};

/// How many numbers of work space `solve_tridiagonal` needs.
inline Index tridiagonal_work(Index n) { return n > largest_ql ? 2 * kernel::round_up(n, 8) * n : 0; }

/// Finds at least the `wanted` largest eigenpairs. The values of those left out are the lowest double.
inline void solve_tridiagonal(const Tridiagonal& t, Index wanted, double* work) {
  if (t.n <= largest_ql) return solve_by_ql(t);
  const Index cut = (t.n + 8) / 16 * 8;
  t.diagonal[cut - 1] -= std::abs(t.coupling[cut - 1]);
  t.diagonal[cut] -= std::abs(t.coupling[cut - 1]);
  solve_tridiagonal(t.part(0, cut), cut, work);
  solve_tridiagonal(t.part(cut, t.n - cut), t.n - cut, work);
  Merge(t, cut).solve(wanted, work, work + tridiagonal_work(t.n) / 2);
}

}  // namespace separa::detail
