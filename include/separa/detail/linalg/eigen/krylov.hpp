// Block Lanczos, with full reorthogonalization and thick restarts, for a positive semidefinite operator.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "separa/detail/linalg/eigen.hpp"
#include "separa/detail/linalg/product.hpp"

namespace separa::detail {

/// Makes column j a unit vector orthogonal to the columns before it. Returns the share of its length that was
/// left after the projection.
template <class = OnDemand>
double orthonormalize_column(Matrix& block, Index j) {
  const double before = block.col(j).norm();
  for (Index k = 0; k < j; ++k) block.col(j) -= block.col(k).dot(block.col(j)) * block.col(k);
  const double after = block.col(j).norm();
  if (after == 0) return 0;
  block.col(j) /= after;
  return after / before;
}

/// A growing orthonormal basis Q, with the operator's projection Q' A Q. The caller applies the operator:
/// `absorb(A * block())`, look at the result, `advance()`, and again.
template <class = OnDemand>
class Krylov {
 public:
  /// A block of `width` vectors finds eigenvalues that repeat up to `width` times. `size` >= 8 `width`.
  Krylov(Index size, Index width)
      : width_(width),
        basis_(allocate(size, std::min<Index>(size / width / 2, most_blocks) * width)),
        projection_(basis_.cols(), basis_.cols()),
        block_(size, width) {
    for (Index j = 0; j < width; ++j) randomize(j);
    advance();
  }

  const Matrix& block() const { return block_; }

  /// Of the Ritz pairs, descending.
  const Vector& values() const { return ritz_.values; }
  Matrix vectors(Index count) const { return multiply(basis(), view(ritz_.vectors).middle_cols(0, count)); }

  /// A v - value v, for the leading Ritz pairs.
  Matrix residuals(Index count) const {
    return multiply(view(block_), view(ritz_.vectors).block(used_ - width_, 0, width_, count));
  }

  void absorb(Matrix image) {
    block_ = std::move(image);
    const Matrix overlaps = project_out();
    const Index first = used_ - width_;
    for (Index j = first; j < used_; ++j) {
      for (Index i = 0; i <= j; ++i) projection_(i, j) = projection_(j, i) = overlaps(i, j - first);
    }
    const Index kept = std::min(used_, basis_.cols() / width_ / 2 * width_);
    ritz_ = symmetric_eigen(projection_.topLeftCorner(used_, used_), kept);
  }

  /// Extends the basis by what the operator added to the last block.
  void advance() {
    orthonormalize();
    if (used_ == basis_.cols()) restart();
    std::copy_n(block_.data(), block_.size(), &basis_(0, used_));
    used_ += width_;
  }

 private:
  static constexpr Index most_blocks = 20;

  View<double> basis() const { return view(basis_).middle_cols(0, used_); }

  void randomize(Index j) {
    for (Index i = 0; i < block_.rows(); ++i) {
      state_ = state_ * 6364136223846793005U + 1442695040888963407U;
      block_(i, j) = static_cast<double>(state_ >> 11U) * 0x1p-52 - 1;
    }
  }

  /// Removes the block's part in the basis, and returns that part's coordinates.
  Matrix project_out() {
    if (used_ == 0) return {};
    Matrix overlaps = multiply(basis().transposed(), view(block_));
    multiply_into(block_.data(), block_.rows(), basis(), view(overlaps), Store::add, -1);
    return overlaps;
  }

  /// Repeats Gram-Schmidt until nothing cancels. Where the operator added no direction, takes a random one.
  void orthonormalize() {
    for (Index j = 0; j < width_; ++j) orthonormalize_column(block_, j);
    for (bool cancelled = true; cancelled;) {
      project_out();
      cancelled = false;
      for (Index j = 0; j < width_; ++j) {
        const double outside = block_.col(j).norm();
        const double left = outside * orthonormalize_column(block_, j);
        if (left < 1e-3) {
          randomize(j);
          orthonormalize_column(block_, j);
        }
        cancelled = cancelled || left < 0.5;
      }
    }
  }

  /// Shrinks a full basis to its leading Ritz vectors.
  void restart() {
    const Index kept = ritz_.values.size();
    std::copy_n(vectors(kept).data(), basis_.rows() * kept, basis_.data());
    projection_.setZero();
    for (Index j = 0; j < kept; ++j) projection_(j, j) = ritz_.values[j];
    used_ = kept;
  }

  Index width_;
  Index used_ = 0;
  std::uint64_t state_ = 1;
  Matrix basis_;
  Matrix projection_;
  Matrix block_;
  Spectrum ritz_;
};

}  // namespace separa::detail
