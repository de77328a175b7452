// Leave-one-out for LDA with shrinkage a, without refits. The notation is that of downdate.hpp.
//
// Features are standardized as in the fit to all rows, and z = sqrt(b) u, so z_j^2 is the row's share of
// feature j's scatter. Without the row, the covariance is s (C - (1 - a) z z' - a diag(z^2)). The last term
// is small but has full rank, and must not be dropped: on wide data it would leak the row's label. So the
// squared distance of each difference v from a class mean is brought to the form of perturbed_identity.hpp.
//
// Tall data: Q' C Q = I. With t along Q' z, N undoes the term of rank one if (1 + kappa)^-2 is the remainder
// 1 - (1 - a) |Q' z|^2. Then e = -a z^2, and s times the distance is the form of b = Q' v.
//
// Wide data: A and F are those of woodbury.hpp, and Q = A F. The remaining rows' residuals are A (I - h h'),
// where h is the row's indicator, centered in its class and of unit length. So N projects out t, along F' h.
// With O = diag(1 - z^2)^-1 = I + diag(e), a s times the distance is the minimum of |v - Q N x|_O^2 +
// a |F N x|^2, whose system has b = Q' O v. Both terms are summed at the solution, since the equal difference
// of v' O v and the form would cancel.
//
// Either way, d = m / (1 - m) will do, where m is the largest z_j^2.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "separa/detail/core/covariance/within.hpp"
#include "separa/detail/modules/validation/constants.hpp"
#include "separa/detail/modules/validation/downdate.hpp"
#include "separa/detail/modules/validation/perturbed_identity.hpp"

namespace separa::detail {

/// Refers to the estimate and to its rows.
template <class = OnDemand>
class ShrunkDowndate {
 public:
  /// Whether the whitener has a form that serves, and the classes are few enough for this to beat refits.
  static bool suits(const Estimate& estimate) {
    const Woodbury* wide = estimate.pooled.woodbury();
    const Index size = wide != nullptr ? wide->factor.rows() : estimate.report.rank;
    if (estimate.counts.size() > most_iterated_classes(size)) return false;
    if (wide == nullptr) return estimate.pooled.factor()->triangular;
    return wide->covariance.residuals->stored() != nullptr &&
           estimate.report.shrinkage >= least_iterated_shrinkage;
  }

  ShrunkDowndate(const Estimate& estimate, const Residuals& rows, const Vector& priors)
      : estimate_(estimate),
        rows_(rows),
        wide_(estimate.pooled.woodbury()),
        shrinkage_(estimate.report.shrinkage),
        log_priors_(log_priors<double>(priors)),
        scale_(filled(rows.features(), 0)),
        most_shares_(filled(rows.features(), 1)) {
    const Vector standard_deviations = pooled_standard_deviations(estimate);
    for (Index j = 0; j < standard_deviations.size(); ++j) {
      if (standard_deviations(j) == 0) continue;
      scale_(j) = 1 / standard_deviations(j);
      // What is left of the feature must also stay clear of the rounding at which a fit ignores it.
      most_shares_(j) -= larger(least_remainder, 2 * square(estimate.resolution(j) * scale_(j)));
    }
    means_ = scale_rows(estimate.centered_means, scale_);
    if (wide_ == nullptr) {
      basis_ = scale_rows(estimate.pooled.factor()->matrix, standard_deviations);
      return;
    }
    const WideCovariance& covariance = wide_->covariance;
    basis_ =
        scale_rows(covariance.residuals->times(scale_rows(wide_->factor, covariance.shrunk_roots())), scale_);
    Matrix members = zeros(rows.rows(), classes());
    for (Index i = 0; i < rows.rows(); ++i) {
      members(i, rows.code(i)) = std::sqrt(rows.weight(i)) / estimate.counts(rows.code(i));
    }
    class_axes_ = inner(wide_->factor, members);
  }

  /// Fills in the posteriors of the rows that it covers, and marks the others.
  template <class Real>
  void judge(MatrixOf<Real>& posteriors, std::vector<char>& refit) const {
    const Index length = larger<Index>(iterated_columns / classes(), 1);
    const Index stride = kernel::round_up(length, kernel::panel_height<double>);
    const Scratch<double> scores(stride * (classes() + 1));
    for (Index first = 0; first < rows_.rows(); first += length) {
      const Scores<double> block{scores.data(), first, smaller(length, rows_.rows() - first), stride};
      std::fill_n(block.data, stride * classes(), 0.0);
      score(block, iterated_distance_error<Real>, &at(refit, first));
      write_posteriors(block, output_of(posteriors));
    }
  }

 private:
  /// Consecutive rows, with a column for each. A row that needs a refit has zeros, and takes no steps.
  struct Batch {
    Index first;
    Matrix residuals;  // u
    Matrix
        metrics;  // The diagonal of O, or 1 for tall data; but 0 for a feature that the refit would ignore.
    PerturbedIdentities<> systems;
  };

  Index classes() const { return log_priors_.size(); }
  double factor_of(Index row) const {
    return deletion_factor(estimate_.counts(rows_.code(row)), rows_.weight(row));
  }
  /// b
  double loss_of(Index row) const { return factor_of(row) * rows_.weight(row) / estimate_.freedom; }

  void score(const Scores<double>& block, double tolerance, char* refit) const {
    Batch batch{block.first, residuals(block.first, block.count), zeros(scale_.size(), block.count),
                PerturbedIdentities<>(basis_, block.count)};
    batch.systems.axes =
        wide_ != nullptr ? indicators(block.first, block.count) : inner(basis_, batch.residuals);
    for (Index i = 0; i < block.count; ++i) {
      refit[i] = remove_diagonal(batch, i) && remove_rank_one(batch, i) ? 0 : 1;
      if (refit[i] == 0) continue;
      for (Matrix* m : {&batch.residuals, &batch.metrics, &batch.systems.axes}) {
        std::fill_n(&(*m)(0, i), m->rows(), 0.0);
      }
    }
    const double unit = wide_ != nullptr ? shrinkage_ : 1;
    const auto solved = batch.systems.solve(right_hand_sides(batch), unit * tolerance);
    const Vector distances = wide_ != nullptr ? minima(batch, solved.vectors) : solved.forms;
    for (Index i = 0; i < block.count; ++i) {
      const double half = (1 - rows_.weight(block.first + i) / estimate_.freedom) / (2 * unit);
      for (Index k = 0; k < classes(); ++k)
        block.col(k)[i] = log_priors_(k) - half * distances(i * classes() + k);
    }
  }

  Matrix residuals(Index first, Index count) const {
    Strips::Buffers buffers;
    Matrix u = matrix_of(rows_.read({first, count, 0, rows_.features()}, buffers));
    for (Index i = 0; i < count; ++i) {
      add_scaled(u.col(i), -1, estimate_.center);
      add_scaled(u.col(i), -1, estimate_.centered_means.col(rows_.code(first + i)));
      scale_each(u.col(i), scale_);
    }
    return u;
  }

  /// F' h for each row, but for its length.
  Matrix indicators(Index first, Index count) const {
    Matrix axes = matrix_of(view(wide_->factor).middle_rows(first, count).transposed());
    for (Index i = 0; i < count; ++i) {
      add_scaled(axes.col(i), -std::sqrt(rows_.weight(first + i)), class_axes_.col(rows_.code(first + i)));
    }
    return axes;
  }

  /// Sets a row's e and O, unless it needs a refit. A feature that varies in this row alone drops out: the
  /// term of rank one leaves it uncorrelated, so it is enough to keep its variance and take its v for 0.
  bool remove_diagonal(Batch& batch, Index i) const {
    const Index row = batch.first + i;
    const auto features = static_cast<double>(estimate_.report.rank);
    if (factor_of(row) == 0 || estimate_.freedom - rows_.weight(row) < 1 ||
        squared_norm(batch.residuals.col(i)) > most_mean_square * features) {
      return false;
    }
    const double loss = loss_of(row);
    double largest = 0;
    for (Index j = 0; j < scale_.size(); ++j) {
      const double share = loss * square(batch.residuals(j, i));
      if (share > most_shares_(j)) {
        if (share > 1 - least_remainder && is_constant_without(row, j)) continue;
        return false;
      }
      largest = larger(largest, share);
      const double metric = wide_ != nullptr ? 1 / (1 - share) : 1;
      batch.metrics(j, i) = metric;
      batch.systems.diagonals(j, i) = share * (wide_ != nullptr ? metric : -shrinkage_);
    }
    const double bound = largest / (1 - largest);
    batch.systems.bounds(i) = wide_ != nullptr ? square(bound) : bound;
    return true;
  }

  /// Sets a row's t and kappa, unless it needs a refit.
  bool remove_rank_one(Batch& batch, Index i) const {
    const Span<double> axis = batch.systems.axes.col(i);
    const double length = squared_norm({axis.data, axis.size});
    if (length > 0) divide_by(axis, std::sqrt(length));
    if (wide_ != nullptr) {
      batch.systems.rank_one_weights(i) = -1;
      return true;
    }
    const double remainder = 1 - (1 - shrinkage_) * loss_of(batch.first + i) * length;
    if (remainder < least_remainder) return false;
    batch.systems.rank_one_weights(i) = 1 / std::sqrt(remainder) - 1;
    return true;
  }

  /// Whether the other rows all have one value. Sums cannot tell that from a spread that an outlier swamps.
  bool is_constant_without(Index row, Index feature) const {
    Strips::Buffers buffers;
    const View<double> values = rows_.read({0, rows_.rows(), feature, 1}, buffers);
    std::optional<double> level;
    for (Index i = 0; i < rows_.rows(); ++i) {
      if (i == row || rows_.weight(i) == 0) continue;
      if (level && values(0, i) != *level) return false;
      level = values(0, i);
    }
    return true;
  }

  /// Writes v from feature `first` on, for each row and then each class.
  void write_differences(const Batch& batch, Index first, Matrix& strip) const {
    for (Index s = 0; s < strip.cols(); ++s) {
      const Index i = s / classes();
      const Index k = s % classes();
      const Index c = rows_.code(batch.first + i);
      combine(strip.col(s), 1, &means_(first, c), -1, &means_(first, k));
      add_scaled(strip.col(s), k == c ? factor_of(batch.first + i) : 1,
                 {&batch.residuals(first, i), strip.rows()});
    }
  }

  /// Q' O v
  Matrix right_hand_sides(const Batch& batch) const {
    Matrix sides = zeros(basis_.cols(), batch.residuals.cols() * classes());
    for_each_strip_of(basis_, sides.cols(), [&](Index first, View<double> q, Matrix& strip) {
      write_differences(batch, first, strip);
      for (Index s = 0; s < strip.cols(); ++s)
        scale_each(strip.col(s), {&batch.metrics(first, s / classes()), q.rows});
      multiply_into(sides.data(), q.cols, q.transposed(), view(strip), Store::add);
    });
    return sides;
  }

  /// |v - Q y|_O^2 + a |F y|^2, for each column y.
  Vector minima(const Batch& batch, const Matrix& solutions) const {
    Vector sums = squared_norms(view(multiply(wide_->factor, solutions)));
    scale_by(sums, shrinkage_);
    for_each_strip_of(basis_, sums.size(), [&](Index first, View<double> q, Matrix& strip) {
      write_differences(batch, first, strip);
      multiply_into(strip.data(), q.rows, q, view(solutions), Store::add, -1);
      for (Index s = 0; s < strip.cols(); ++s) {
        sums(s) += weighted_squares(strip.col(s), {&batch.metrics(first, s / classes()), q.rows});
      }
    });
    return sums;
  }

  const Estimate& estimate_;
  const Residuals& rows_;
  const Woodbury* wide_;  // Null for tall data.
  double shrinkage_;
  Vector log_priors_;
  Vector scale_;        // What standardizes each feature: 0 if it is ignored.
  Vector most_shares_;  // The largest z_j^2 that needs no refit.
  Matrix means_;        // Less the center, and standardized.
  Matrix basis_;        // Q
  Matrix class_axes_;   // For wide data, F' times each class's roots of weights over its count.
};

}  // namespace separa::detail
