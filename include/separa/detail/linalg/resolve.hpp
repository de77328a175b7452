// Eigenpairs of a scatter matrix, each to its own relative accuracy, without those that are only rounding.
//
// An eigensolver resolves the values down to a small share of the largest. The directions below that get an
// eigenproblem of their own, again and again. Where the features merely differ in scale, the matrix still
// holds their digits. Where features cancel, it has lost them, and the rows get a second look.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "separa/detail/linalg/eigen.hpp"
#include "separa/detail/linalg/product.hpp"

namespace separa::detail {

/// One eigenproblem resolves eigenvalues down to this share of the largest, to about ten digits.
inline constexpr double resolved_share = 1e-6;

/// Given directions U, computes U' S U from the rows.
using Probe = std::function<Matrix(const Matrix&)>;

/// What is known of the rounding in a scatter matrix.
struct Rounding {
  Vector floors;  ///< For each feature, the scatter that rounding the input could cause.
  double noise;   ///< The relative error of the matrix's entries.

  /// A direction has enough digits if its variance is this share of what uncorrelated features would give.
  double trusted_share() const { return noise > 1e-9 ? 1e-3 : resolved_share; }
};

struct Axes : Spectrum {
  bool second_look = false;

  Index count() const { return values.size(); }

  /// Keeps the listed pairs, in that order.
  void keep(const std::vector<Index>& kept) {
    if (size_of(kept) == count() && std::is_sorted(kept.begin(), kept.end())) return;
    Spectrum chosen{Vector(size_of(kept)), Matrix(vectors.rows(), size_of(kept))};
    for (Index i = 0; i < size_of(kept); ++i) {
      chosen.values(i) = values(at(kept, i));
      copy_to(chosen.vectors.col(i), vectors.col(at(kept, i)));
    }
    static_cast<Spectrum&>(*this) = std::move(chosen);
  }
};

class Resolver {
 public:
  /// Without a probe, what lies below the matrix's rounding counts as null.
  Resolver(const Matrix& scatter, const Rounding& rounding, const Probe& probe)
      : scatter_(scatter),
        diagonal_(diagonal_of(scatter)),
        rounding_(rounding),
        probe_(probe),
        size_(scatter.rows()) {}

  /// At most `wanted` pairs, largest first.
  Axes leading(Index wanted) {
    wanted = std::min(wanted, size_);
    if (wanted <= 0) return {{Vector(0), Matrix(size_, 0)}};
    start(2 * wanted > size_ ? size_ : wanted);
    if (size_of(real_) < wanted && axes_.count() < size_) start(size_);
    while (size_of(real_) < wanted && done_ < size_ && refine()) advance();
    for (Index i = 1; i < size_of(real_); ++i) {  // A later round can reorder near ties.
      for (Index j = i; j > 0 && value(at(real_, j)) > value(at(real_, j - 1)); --j) {
        std::swap(at(real_, j), at(real_, j - 1));
      }
    }
    real_.resize(std::min(real_.size(), static_cast<std::size_t>(wanted)));
    axes_.keep(real_);
    return std::move(axes_);
  }

 private:
  double value(Index i) const { return axes_.values(i); }
  double along(Index i, const Vector& per_feature) const {
    return weighted_squares(axes_.vectors.col(i), per_feature);
  }
  bool lacks_digits(Index i, double variance) const {
    return variance <= rounding_.trusted_share() * along(i, diagonal_);
  }

  /// The most that rounding could give direction i.
  double floor(Index i, double leak) const {
    const double noise = rounding_.noise;
    const double share =
        probe_ ? 16 * noise * noise * (1 + leak) : 4 * noise * (1 + std::sqrt(static_cast<double>(size_)));
    return along(i, rounding_.floors) + share * along(i, diagonal_);
  }

  void start(Index count) {
    axes_ = {symmetric_eigen(scatter_, count)};
    inverses_ = filled(count, 0);
    real_.clear();
    done_ = 0;
    leak_ = 0;
    advance();
  }

  /// Accepts the pairs that the latest eigenproblem resolved.
  void advance() {
    const double least = resolved_share * value(done_);
    for (; done_ < axes_.count() && value(done_) >= least && value(done_) > 0; ++done_) {
      if (!axes_.second_look && !lacks_digits(done_, value(done_))) {
        inverses_(done_) = 1 / value(done_);
        leak_ += along(done_, diagonal_) / value(done_);
      } else if (!axes_.second_look && probe_) {
        must_look_ = done_ == stalled_at_;
        stalled_at_ = done_;
        return;
      }
      if (value(done_) > floor(done_, leak_)) real_.push_back(done_);
    }
  }

  /// Solves the eigenproblem of the remaining directions. Returns false if they hold nothing.
  bool refine() {
    const Index count = size_ - done_;
    const View<double> known = view(axes_.vectors).middle_cols(0, done_);
    solve_rest(
        multiply(known.transposed(), view(multiply(scatter_, columns_of(axes_.vectors, done_, count)))));
    if (axes_.second_look && feels_leak()) {
      leak_ = 0;
      solve_rest(matrix_of(view(probe_(axes_.vectors)).block(0, done_, done_, count)));
      inverses_ = filled(size_, 0);  // Another step from the matrix would bring its noise back.
    }
    const double error = 16 * epsilon<double> * value(done_);
    for (Index i = done_; i < size_ && error > 0; ++i) {
      if (value(i) + error > floor(i, leak_)) return true;
    }
    return false;
  }

  /// Whether a remaining direction holds something, yet so little that the noisy matrix's traces matter.
  bool feels_leak() const {
    for (Index i = done_; i < size_; ++i) {
      if (value(i) > floor(i, 0) && value(i) <= floor(i, 1e5 * leak_)) return true;
    }
    return false;
  }

  /// `coupling` is the scatter between the accepted directions and the rest.
  void solve_rest(Matrix coupling) {
    const Index count = size_ - done_;
    // One Newton step removes the traces of the large directions, which would pass for variance.
    Matrix rest = columns_of(axes_.vectors, done_, count);
    for (Index i = 0; i < count; ++i) scale_each(coupling.col(i), {inverses_.data(), done_});
    multiply_into(rest.data(), size_, view(axes_.vectors).middle_cols(0, done_), view(coupling), Store::add,
                  -1);
    copy_to(column_range(axes_.vectors, done_, count), rest);
    // The opposite turn keeps the accepted directions orthogonal to them.
    multiply_into(axes_.vectors.data(), size_, view(rest), view(coupling).transposed(), Store::add);

    Matrix block = inner(rest, multiply(scatter_, rest));
    for (Index i = 0; i < count && probe_; ++i) {
      axes_.second_look = axes_.second_look || must_look_ || lacks_digits(done_ + i, block(i, i));
    }
    if (axes_.second_look) block = probe_(rest);
    mirror_lower(block);
    const Spectrum rotation = symmetric_eigen(std::move(block), count);
    copy_to({&axes_.values(done_), count}, rotation.values);
    copy_to(column_range(axes_.vectors, done_, count), multiply(rest, rotation.vectors));
  }

  const Matrix& scatter_;
  Vector diagonal_;
  const Rounding& rounding_;
  const Probe& probe_;
  Index size_;
  Axes axes_;
  Vector inverses_;          // 1 / value of the pairs that the matrix itself resolves, and 0 for others.
  std::vector<Index> real_;  // The accepted pairs that stand above rounding.
  Index done_ = 0;           // How many pairs are accepted.
  double leak_ = 0;          // How strongly the accepted pairs amplify the matrix's noise into the others.
  Index stalled_at_ = -1;
  bool must_look_ = false;  // A round without the rows has made no progress.
};

inline Axes resolve(const Matrix& scatter, Index wanted, const Rounding& rounding, const Probe& probe) {
  return Resolver(scatter, rounding, probe).leading(wanted);
}

}  // namespace separa::detail
