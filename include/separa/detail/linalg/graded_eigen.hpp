// Eigenpairs of a scatter matrix S, each to its own relative accuracy, without those that are only rounding.
//
// An eigensolver's values are good to eps times the largest, so it resolves only the leading ones. The others
// span a subspace, which is solved again by itself (Rayleigh-Ritz), and so on down. Two errors stand in the
// way.
//
// 1. S's entries have the relative error `noise`. Along a unit vector v that comes to about noise * m(v),
//    where m(v) = sum v_j^2 S_jj is the variance that v would have if nothing canceled. Where the features
//    merely differ in scale, v' S v is near m(v) and the matrix holds its digits. Where they cancel, it has
//    lost them, and the subspace's scatter is formed anew from the rows: the second look.
// 2. By first-order perturbation theory, that error rotates v towards each accepted eigenvector u by the
// angle
//    noise * sqrt(m(u) m(v)) / lambda_u. So the variance noise^2 m(v) a leaks into v, where the
//    `amplification` a is sum_u m(u) / lambda_u. Where that matters, one Newton step with the rows' products
//    undoes the rotation.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "separa/detail/linalg/eigen.hpp"
#include "separa/detail/linalg/product.hpp"
#include "separa/detail/linalg/tolerances.hpp"

namespace separa::detail {

/// Given directions U, computes U' S U from the rows.
using ScatterAlong = std::function<Matrix(const Matrix&)>;

/// What is known of the rounding in a scatter matrix.
struct Rounding {
  Vector floors;        ///< For each feature, the scatter that rounding the input could cause.
  double noise;         ///< The relative error of the matrix's entries.
  Vector magnitudes{};  ///< What that is relative to, if not to the diagonal.
};

/// Principal axes, and whether finding them took the rows.
struct Axes : Spectrum {
  bool second_look = false;

  /// Keeps the listed pairs, in that order.
  void keep(const std::vector<Index>& kept) {
    if (size_of(kept) == count() && std::is_sorted(kept.begin(), kept.end())) return;
    values = select_entries(values, kept);
    vectors = select_columns(view(vectors), kept);
  }

  void keep_leading(Index wanted) {
    if (wanted >= count()) return;
    values = vector_of({values.data(), wanted});
    vectors = columns_of(vectors, 0, wanted);
  }

  /// Adds orthonormal vectors, each with this value, until they span the whole space.
  SEPARA_COLD void complete(double value) {
    const Index missing = vectors.rows() - count();
    if (missing == 0) return;
    Matrix projector = identity(vectors.rows());
    multiply_into(projector.data(), projector.rows(), view(vectors), view(vectors).transposed(), Store::add,
                  -1);
    Vector all = filled(vectors.rows(), value);
    copy_to({all.data(), count()}, values);
    values = std::move(all);
    vectors = side_by_side(vectors, symmetric_eigen(std::move(projector), missing).vectors);
  }
};

class GradedEigensolver {
 public:
  /// Without `from_rows`, what lies below the matrix's rounding counts as null.
  GradedEigensolver(const Matrix& scatter, const Rounding& rounding, const ScatterAlong& from_rows)
      : scatter_(scatter),
        magnitudes_(rounding.magnitudes.size() > 0 ? rounding.magnitudes : diagonal_of(scatter)),
        rounding_(rounding),
        from_rows_(from_rows),
        size_(scatter.rows()) {}

  /// At most `wanted` pairs, largest first.
  Axes leading(Index wanted) {
    wanted = smaller(wanted, size_);
    if (wanted <= 0) return {{Vector(0), Matrix(size_, 0)}};
    start(2 * wanted > size_ ? size_ : wanted);
    if (size_of(real_) < wanted && axes_.count() < size_) start(size_);
    while (size_of(real_) < wanted && accepted_ < size_ && refine()) accept_resolved();
    for (Index i = 1; i < size_of(real_); ++i) {  // A later round can reorder near ties.
      for (Index j = i; j > 0 && value(at(real_, j)) > value(at(real_, j - 1)); --j) {
        std::swap(at(real_, j), at(real_, j - 1));
      }
    }
    real_.resize(smaller(real_.size(), static_cast<std::size_t>(wanted)));
    axes_.keep(real_);
    return std::move(axes_);
  }

 private:
  double value(Index i) const { return axes_.values(i); }
  /// m(v) of direction i.
  double magnitude(Index i) const { return weighted_squares(axes_.vectors.col(i), magnitudes_); }
  bool lacks_digits(Index i, double variance) const {
    return variance <= trusted_share(rounding_.noise) * magnitude(i);
  }

  /// The most variance that rounding could give direction i.
  double floor(Index i, double amplification) const {
    const double share =
        from_rows_ ? leaked_variance(rounding_.noise, amplification) : matrix_error(rounding_.noise, size_);
    return weighted_squares(axes_.vectors.col(i), rounding_.floors) + share * magnitude(i);
  }

  void start(Index count) {
    axes_ = {symmetric_eigen(scatter_, count)};
    inverses_ = filled(count, 0);
    real_.clear();
    accepted_ = 0;
    amplification_ = 0;
    accept_resolved();
  }

  /// Accepts the pairs that the latest eigenproblem resolved.
  void accept_resolved() {
    const double least = resolved_share * value(accepted_);
    for (Index& i = accepted_; i < axes_.count() && value(i) >= least && value(i) > 0; ++i) {
      if (!axes_.second_look && !lacks_digits(i, value(i))) {
        inverses_(i) = 1 / value(i);
        amplification_ += magnitude(i) / value(i);
      } else if (!axes_.second_look && from_rows_) {
        needs_rows_ = i == stalled_at_;
        stalled_at_ = i;
        return;
      }
      if (value(i) > floor(i, amplification_)) real_.push_back(i);
    }
  }

  /// Solves the eigenproblem of the remaining directions. Returns false if they hold nothing.
  SEPARA_COLD bool refine() {
    const Index count = size_ - accepted_;
    const View<double> known = view(axes_.vectors).middle_cols(0, accepted_);
    rayleigh_ritz(
        multiply(known.transposed(), view(multiply(scatter_, columns_of(axes_.vectors, accepted_, count)))));
    if (axes_.second_look && leakage_matters()) {
      amplification_ = 0;
      rayleigh_ritz(matrix_of(view(from_rows_(axes_.vectors)).block(0, accepted_, accepted_, count)));
      inverses_ = filled(size_, 0);  // Another step from the matrix would bring its noise back.
    }
    const double error = eigenvalue_error * value(accepted_);
    for (Index i = accepted_; i < size_ && error > 0; ++i) {
      if (value(i) + error > floor(i, amplification_)) return true;
    }
    return false;
  }

  /// Whether a remaining direction holds some variance, yet so little that leakage spoils its digits.
  bool leakage_matters() const {
    for (Index i = accepted_; i < size_; ++i) {
      if (value(i) > floor(i, 0) && value(i) <= floor(i, amplification_ / harmless_leakage)) return true;
    }
    return false;
  }

  /// `coupling` is the scatter between the accepted directions and the rest.
  SEPARA_COLD void rayleigh_ritz(Matrix coupling) {
    const Index count = size_ - accepted_;
    // One Newton step removes the traces of the large directions, which would pass for variance.
    Matrix rest = columns_of(axes_.vectors, accepted_, count);
    for (Index i = 0; i < count; ++i) scale_each(coupling.col(i), {inverses_.data(), accepted_});
    multiply_into(rest.data(), size_, view(axes_.vectors).middle_cols(0, accepted_), view(coupling),
                  Store::add, -1);
    copy_to(column_range(axes_.vectors, accepted_, count), rest);
    // The opposite turn keeps the accepted directions orthogonal to them.
    multiply_into(axes_.vectors.data(), size_, view(rest), view(coupling).transposed(), Store::add);

    Matrix block = inner(rest, multiply(scatter_, rest));
    for (Index i = 0; i < count && from_rows_; ++i) {
      axes_.second_look = axes_.second_look || needs_rows_ || lacks_digits(accepted_ + i, block(i, i));
    }
    if (axes_.second_look) block = from_rows_(rest);
    mirror_lower(block);
    const Spectrum rotation = symmetric_eigen(std::move(block), count);
    copy_to({&axes_.values(accepted_), count}, rotation.values);
    copy_to(column_range(axes_.vectors, accepted_, count), multiply(rest, rotation.vectors));
  }

  const Matrix& scatter_;
  Vector magnitudes_;
  const Rounding& rounding_;
  const ScatterAlong& from_rows_;
  Index size_;
  Axes axes_;
  Vector inverses_;          // 1 / value of the pairs that the matrix itself resolves, and 0 for others.
  std::vector<Index> real_;  // The accepted pairs that stand above rounding.
  Index accepted_ = 0;
  double amplification_ = 0;
  Index stalled_at_ = -1;
  bool needs_rows_ = false;  // A round without the rows has made no progress.
};

inline Axes graded_eigen(const Matrix& scatter, Index wanted, const Rounding& rounding,
                         const ScatterAlong& from_rows) {
  return GradedEigensolver(scatter, rounding, from_rows).leading(wanted);
}

}  // namespace separa::detail
