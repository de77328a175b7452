// A few leading eigenpairs of A' A by block Lanczos, for any A that can multiply a block of vectors.
//
// One run of the iteration has two blind spots. It resolves eigenvalues only down to `resolved_share` of the
// largest, and a block of w vectors finds at most w copies of a repeated eigenvalue. So a run yields only the
// pairs that are certain. Those are locked, and the next run works in their orthogonal complement.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <utility>

#include "separa/detail/linalg/graded_eigen.hpp"
#include "separa/detail/linalg/krylov.hpp"

namespace separa::detail {

struct LanczosPlan {
  Index width;       ///< How many vectors a block has.
  double tolerance;  ///< Of a pair's residual, relative to its eigenvalue.
  double budget;     ///< How many steps cost as much as the direct route.

  /// Whether iterating is worth a try.
  bool pays(Index size, Index count) const {
    const Index blocks = (count + width - 1) / width;
    return fits(size, count) && budget >= static_cast<double>(kernel::fewest_affordable_steps * blocks);
  }

  /// Whether the space has room for a basis, which takes up to half of it.
  bool fits(Index size, Index count) const { return count > 0 && size >= 8 * kernel::round_up(count, width); }
};

/// The leading eigenpairs of a positive semidefinite operator.
template <class = OnDemand>
class Lanczos {
 public:
  using Operator = std::function<Matrix(const Matrix&)>;

  Lanczos(Operator apply, Index size, const LanczosPlan& plan)
      : apply_(std::move(apply)), plan_(plan), locked_{Vector(0), Matrix(size, 0)} {}

  /// `count` pairs, or fewer if the other eigenvalues are rounding. Empty if the budget does not suffice, or
  /// the products are not finite or near the ends of double's range.
  std::optional<Spectrum> solve(Index count) && {
    while (locked_.values.size() < count) {
      const std::optional<Spectrum> found = run(count - locked_.values.size());
      if (!found) return std::nullopt;
      if (found->values.size() == 0) break;
      lock(*found);
    }
    return std::move(locked_);
  }

 private:
  /// Between these steps `steps_left` errs low, because Ritz values lie farther apart than eigenvalues. So it
  /// can show that the budget will not suffice. Earlier, the Ritz values are still those of random vectors.
  static constexpr double first_forecast = 3;
  static constexpr double last_forecast = 12;

  /// Iterates until the certain ones among the next `count` pairs have converged.
  std::optional<Spectrum> run(Index count) {
    Krylov krylov(locked_.vectors.rows(), plan_.width, count, random_);
    for (double step = 1, next_check = 0; steps_ < 2 * plan_.budget; ++step, ++steps_, krylov.advance()) {
      Matrix image = deflated(apply_(deflated(krylov.block())));
      const double length = std::sqrt(squared_norm(image));
      if (!is_finite(length) || length > 1 / least_safe_length) return std::nullopt;
      if (steps_ == 0 && length < least_safe_length) return std::nullopt;
      krylov.absorb(std::move(image));
      if (krylov.dimension() < count + plan_.width || (step < next_check && !krylov.is_full())) continue;

      const Vector& values = krylov.rayleigh_ritz();
      if (values[0] <= deflation_error_) return Spectrum{};
      const Index certain = certain_count(values, count);
      const double excess = residual_excess(krylov.residuals(certain), values);
      if (excess <= 1)
        return Spectrum{vector_of({values.data(), certain}), deflated(krylov.vectors(certain))};
      const double remaining = steps_left(values, certain, excess);
      if (step >= first_forecast && step <= last_forecast && remaining > plan_.budget) return std::nullopt;
      next_check = step + smaller(remaining, step) / 2;  // Rayleigh-Ritz can cost as much as a step.
    }
    return std::nullopt;
  }

  /// The leading values end before one that is not resolved, or after a block's worth of equal ones.
  Index certain_count(const Vector& values, Index count) const {
    const double least = larger(resolved_share * values[0], deflation_error_);
    for (Index j = 1; j < count; ++j) {
      const auto tied = [&](Index i) {
        return values[i] >= (1 - tied_eigenvalues) * values[j - plan_.width];
      };
      if (values[j] < least || (j >= plan_.width && tied(j - 1) && !tied(j))) return j;
    }
    return count;
  }

  double allowed_residual(const Vector& values, Index j) const {
    return plan_.tolerance * values[j] + epsilon<double> * values[0];
  }

  /// The factor by which the worst residual is still too large.
  double residual_excess(const Vector& residuals, const Vector& values) const {
    double excess = 0;
    for (Index j = 0; j < residuals.size(); ++j) {
      excess = larger(excess, residuals[j] / allowed_residual(values, j));
    }
    return excess;
  }

  /// Chebyshev's estimate of the steps to come, from the gap to the value that lies a block further on.
  double steps_left(const Vector& values, Index count, double excess) const {
    const double rest = values[smaller<Index>(values.size() - 1, count + plan_.width)];
    if (rest <= 0 || values[count - 1] <= rest) return 0;
    return std::log(excess) / std::acosh(2 * values[count - 1] / rest - 1);
  }

  Matrix deflated(Matrix block) const {
    if (locked_.values.size() > 0) project_out(view(locked_.vectors), block);
    return block;
  }

  /// A vector with residual r leaves up to r^2 / value of its eigenvalue in the complement.
  void lock(const Spectrum& found) {
    const Index before = locked_.values.size();
    const Vector earlier = std::exchange(locked_.values, Vector(before + found.values.size()));
    copy_to({locked_.values.data(), before}, earlier);
    locked_.vectors = side_by_side(locked_.vectors, found.vectors);
    for (Index j = 0; j < found.values.size(); ++j) {
      locked_.values[before + j] =
          smaller(found.values[j], before > 0 ? locked_.values[before - 1] : found.values[0]);
      deflation_error_ += square(allowed_residual(found.values, j)) / found.values[j];
    }
  }

  Operator apply_;
  LanczosPlan plan_;
  Spectrum locked_;
  double deflation_error_ = 0;  // The largest eigenvalue that the errors of the locked vectors could fake.
  double steps_ = 0;
  Random random_{1};
};

/// The leading eigenpairs of A' A, as `Lanczos::solve` gives them. A has `rows()` and `cols()`, and
/// multiplies a block by A' (`transposed_times`), by A' A (`scatter_times`) and by A A' (`gram_times`).
template <class Operator>
std::optional<Spectrum> leading_components(const Operator& A, Index count, const LanczosPlan& plan) {
  const Index size = smaller(A.rows(), A.cols());
  if (!plan.fits(size, count)) return std::nullopt;
  const bool by_rows = size < A.cols();  // A A' has the same values, and shorter vectors.
  const auto apply = [&](const Matrix& block) {
    return by_rows ? A.gram_times(block) : A.scatter_times(block);
  };
  std::optional<Spectrum> found = Lanczos<>(apply, size, plan).solve(count);
  if (!found) return found;
  if (by_rows) found->vectors = A.transposed_times(found->vectors);
  for (Index j = 0; j < found->vectors.cols(); ++j) orthonormalize_column(found->vectors, j);
  return found;
}

}  // namespace separa::detail
