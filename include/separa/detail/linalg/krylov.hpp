// The basis of block Lanczos, with full reorthogonalization and thick restarts.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "separa/detail/linalg/eigen.hpp"
#include "separa/detail/linalg/thin_product.hpp"
#include "separa/detail/random.hpp"

namespace separa::detail {

/// Makes column j a unit vector orthogonal to the columns before it. Returns its length after the projection.
inline double orthonormalize_column(Matrix& block, Index j) {
  const double length = orthogonalize(block.col(j), block, j);
  if (length > 0) scale_by(block.col(j), 1 / length);
  return length;
}

/// Removes the block's part in the span of orthonormal columns, and returns that part's coordinates.
template <class = OnDemand>
Matrix project_out(View<double> basis, Matrix& block) {
  Matrix overlaps = multiply_block(basis.transposed(), block);
  add_scaled(block, -1, multiply_block(basis, overlaps));
  return overlaps;
}

/// A growing orthonormal basis Q, with the operator's projection Q' A Q. The caller applies the operator:
/// `absorb(A * block())`, perhaps `rayleigh_ritz()`, `advance()`, and again.
template <class = OnDemand>
class Krylov {
 public:
  /// The basis is full at this many vectors for each wanted pair, or at `least_blocks` blocks. A restart
  /// keeps half of them, which costs a flat spectrum few more steps than no restart would.
  static constexpr Index vectors_per_pair = 4;
  static constexpr Index least_blocks = 20;

  /// For the `count` leading pairs of an operator of order `size`, in blocks of `width` vectors.
  Krylov(Index size, Index width, Index count, Random& random)
      : width_(width),
        random_(random),
        basis_(allocate(
            size, smaller(size / width / 2, larger(least_blocks, vectors_per_pair * count / width)) * width)),
        projection_(zeros(basis_.cols(), basis_.cols())),
        block_(size, width) {
    for (Index j = 0; j < width; ++j) randomize(j);
    advance();
  }

  const Matrix& block() const { return block_; }
  Index dimension() const { return used_; }
  /// If so, `advance` restarts from the Ritz pairs, which must be up to date.
  bool is_full() const { return used_ == basis_.cols(); }

  /// Takes the image of the last block. Q' A Q is block tridiagonal, so only the latest blocks have a part in
  /// it.
  void absorb(Matrix image) {
    block_ = std::move(image);
    const Matrix overlaps = project_out(basis().middle_cols(coupled_, used_ - coupled_), block_);
    const Index first = used_ - width_;
    for (Index j = first; j < used_; ++j) {
      for (Index i = coupled_; i <= j; ++i) {
        projection_(i, j) = projection_(j, i) = overlaps(i - coupled_, j - first);
      }
    }
    coupled_ = first;
  }

  /// Finds the Ritz pairs that a restart would keep, and returns their values, descending.
  const Vector& rayleigh_ritz() {
    const Index kept = smaller(used_, basis_.cols() / width_ / 2 * width_);
    ritz_ = symmetric_eigen(matrix_of(view(projection_).block(0, 0, used_, used_)), kept);
    return ritz_.values;
  }

  /// The leading Ritz vectors.
  Matrix vectors(Index count) const { return multiply(basis(), view(ritz_.vectors).middle_cols(0, count)); }

  /// The length of A v - value v, for the leading Ritz pairs.
  Vector residuals(Index count) const {
    const View<double> last_block = view(ritz_.vectors).block(used_ - width_, 0, width_, count);
    return square_roots(squared_norms(view(multiply(view(block_), last_block))));
  }

  /// Extends the basis by what the operator added to the last block.
  void advance() {
    orthonormalize();
    if (is_full()) restart();
    copy_to(column_range(basis_, used_, width_), block_);
    used_ += width_;
  }

 private:
  View<double> basis() const { return view(basis_).middle_cols(0, used_); }

  void randomize(Index j) {
    for (Index i = 0; i < block_.rows(); ++i) {
      block_(i, j) = static_cast<double>(random_.word() >> 11U) * 0x1p-52 - 1;
    }
  }

  /// Repeats Gram-Schmidt until no column loses half its length (Kahan and Parlett's test). Where the
  /// operator added no direction, takes a random one.
  void orthonormalize() {
    for (Index j = 0; j < width_; ++j) orthonormalize_column(block_, j);
    for (bool canceled = true; canceled;) {
      if (used_ > 0) project_out(basis(), block_);
      canceled = false;
      for (Index j = 0; j < width_; ++j) {
        const double length = orthonormalize_column(block_, j);
        if (length < lanczos_breakdown) {
          randomize(j);
          orthonormalize_column(block_, j);
        }
        canceled = canceled || length < 0.5;
      }
    }
  }

  /// Shrinks a full basis to its leading Ritz vectors, each of which is coupled to the next block.
  void restart() {
    const Index kept = ritz_.values.size();
    copy_to(column_range(basis_, 0, kept), vectors(kept));
    projection_ = zeros(basis_.cols(), basis_.cols());
    for (Index j = 0; j < kept; ++j) projection_(j, j) = ritz_.values[j];
    used_ = kept;
    coupled_ = 0;
  }

  Index width_;
  Random& random_;
  Index used_ = 0;
  Index coupled_ = 0;  // The first basis vector in which the last block's image has a part.
  Matrix basis_;
  Matrix projection_;
  Matrix block_;
  Spectrum ritz_;
};

}  // namespace separa::detail
