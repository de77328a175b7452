// EM for the moments of rows with holes (Dempster, Laird and Rubin, 1977). Its result is an ordinary
// statistic, which every model is then fitted to.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "separa/detail/covariance/covariance_forms.hpp"
#include "separa/detail/covariance/shrinkage.hpp"
#include "separa/detail/models/missing/expectation.hpp"
#include "separa/detail/models/missing/moment_space.hpp"
#include "separa/detail/models/missing/observed.hpp"
#include "separa/report.hpp"

namespace separa::detail {

/// How the M-step turns expected moments into covariances.
struct Regularization {
  /// The amounts of shrinkage and pooling that the model would apply to these moments.
  std::function<FitReport(const Statistic&)> amounts;
  /// Whether to add a pseudo-row of the diagonal variances where complete rows are few. With none, the
  /// likelihood has no maximum there, and EM drifts to a singular covariance.
  bool pseudo_row = true;
};

template <class T>
class MissingEm {
 public:
  MissingEm(const Sample<T>& sample, const ObservedCells<>& observed, Scatter kind,
            Regularization regularization, const MissingOptions& options)
      : options_(options),
        observed_(observed),
        variances_(observed_variances(observed, kind)),
        start_(starting_moments(sample, observed, kind)),
        expect_(sample, start_),
        regularization_(std::move(regularization)),
        pseudo_shares_(regularization_.pseudo_row ? pseudo_shares(sample) : filled(variances_.cols(), 0)) {
    discount_holes(observed);
  }

  FixedPoint<Statistic> solve() && {
    FixedPoint<Statistic> found = find_fixed_point(start_, options_.max_iterations, *this);
    for (Index k = 0; k < start_.groups(); ++k) {
      if (observed_.unseen(k).empty()) continue;
      const Matrix pooled = precision(found.point, variances_.cols() > 1 ? k : 0, 1);
      PrecisionRegression<> regression(pooled);
      observed_.regress_unseen(k, regression, found.point.offsets);
    }
    return found;
  }

  /// One M-step and one E-step.
  bool step(const Statistic& from, Statistic& to) {
    // The start is uncorrelated, which says nothing of the amounts. Where rows are many, they stay at 0.
    if (++steps_ == 2 || is_regularized()) amounts_ = regularization_.amounts(from);
    const double old_log_determinant = std::exchange(log_determinant_, 0);
    condition_ = 1;
    std::vector<Matrix> precisions;
    for (Index s = 0; s < variances_.cols(); ++s) {
      precisions.push_back(precision(from, s, amounts_.pooling.empty() ? 0 : at(amounts_.pooling, s)));
    }
    Statistic expected = expect_(from, precisions);
    to.offsets = std::move(expected.offsets);
    to.scatters = std::move(expected.scatters);
    restore_constants(to);
    to.require_in_range();
    // The determinant watches directions whose variance is too small to show in the entries.
    const double tolerance = larger(options_.tolerance, epsilon<double> * condition_);
    return largest_magnitude(change(from, to, to)) <= tolerance &&
           std::abs(log_determinant_ - old_log_determinant) <= std::sqrt(tolerance);
  }

  static Vector change(const Statistic& from, const Statistic& to, const Statistic& units) {
    return standardized_change(from, to, units);
  }

  static std::optional<Statistic> jump(const Statistic& first, const Statistic& second,
                                       const Statistic& third, double length) {
    Statistic moments = extrapolated(first, second, third, length);
    return is_semidefinite(moments, third) ? std::optional(std::move(moments)) : std::nullopt;
  }

 private:
  /// p x 1 or, for a scatter a class, p x K. Where one is 0, the holes take the constant and add no variance.
  static Matrix observed_variances(const ObservedCells<>& observed, Scatter kind) {
    Matrix variances(observed.cells.rows(), kind == Scatter::per_class ? observed.cells.cols() : 1);
    for (Index s = 0; s < variances.cols(); ++s) {
      for (Index j = 0; j < variances.rows(); ++j) {
        variances(j, s) = observed.variance(j, kind == Scatter::per_class ? s : -1);
        if (!is_finite(variances(j, s))) Statistic::overflowed(j);
      }
    }
    return variances;
  }

  /// The observed means and variances, with no correlation.
  Statistic starting_moments(const Sample<T>& sample, const ObservedCells<>& observed, Scatter kind) const {
    Statistic start(kind, sample.X.cols, observed.cells.cols());
    start.counts = class_weights(sample, start.groups());
    start.tally_weights(nullptr, sample);
    start.origins = observed.origins;
    start.offsets = observed.offsets;
    start.rows = sample.X.rows;
    start.input_epsilon = epsilon<T>;
    for (Index s = 0; s < variances_.cols(); ++s) {
      for (Index j = 0; j < start.features(); ++j) {
        start.scatter_of(s)(j, j) = variances_(j, s) * start.weight_in(s);
      }
    }
    start.require_in_range();
    return start;
  }

  /// When the defaults judge whether rows are few, a row counts by the share of its cells that it has.
  void discount_holes(const ObservedCells<>& observed) {
    double varying = 0;
    Vector present = filled(start_.groups(), 0);
    for (Index j = 0; j < start_.features(); ++j) {
      if (observed.variance(j, -1) == 0) continue;
      ++varying;
      for (Index k = 0; k < present.size(); ++k) present(k) += observed.weights(j, k) / start_.counts(k);
    }
    for (Index k = 0; k < present.size(); ++k) {
      if (present(k) > 0) start_.mean_weights(k) *= varying / present(k);
    }
  }

  bool is_regularized() const {
    const std::vector<double>& pooling = amounts_.pooling;
    return amounts_.shrinkage > 0 ||
           std::any_of(pooling.begin(), pooling.end(), [](double a) { return a > 0; });
  }

  /// The inverse of covariance s. Constant features get the identity.
  Matrix precision(const Statistic& current, Index s, double pooling) {
    Matrix matrix = covariance(current, s, pooling);
    for (Index j = 0; j < matrix.rows(); ++j) {
      matrix(j, j) *= 1 + least_residual_variance;
      if (variances_(j, s) > 0) continue;
      for (Index i = 0; i < matrix.rows(); ++i) matrix(i, j) = matrix(j, i) = i == j ? 1 : 0;
    }
    const Matrix factor = definite_factor(matrix);
    Matrix inverse = gram(view(factor));
    log_determinant_ += log_determinant_from(factor);
    for (Index j = 0; j < matrix.rows(); ++j) {
      condition_ = larger(condition_, inverse(j, j) * matrix(j, j));
    }
    return inverse;
  }

  /// With the divisor of maximum likelihood, whatever the model's own.
  Matrix covariance(const Statistic& current, Index s, double pooling) const {
    Vector factors = filled(variances_.cols(), pooling / current.count());
    factors(s) += (1 - pooling) / current.weight_in(s);
    Matrix result = shrunk(current.combined_scatter(factors), amounts_.shrinkage);
    const double share = pseudo_shares_(s);
    scale_by(result, 1 - share);
    for (Index j = 0; j < result.rows(); ++j) result(j, j) += share * variances_(j, s);
    return result;
  }

  /// The pseudo-row's share of each covariance. Complete rows bound a covariance away from singular, so it
  /// fades as their degrees of freedom go from 2 p to 3 p, as automatic shrinkage does.
  Vector pseudo_shares(const Sample<T>& sample) const {
    const bool per_class = start_.kind == Scatter::per_class;
    Vector complete = filled(variances_.cols(), 0);
    for (Index i = 0; i < sample.X.rows; ++i) {
      const Index s = per_class ? sample.code(i) : 0;
      Index j = 0;
      while (j < sample.X.cols && (is_finite(*sample.X.address(i, j)) || variances_(j, s) == 0)) ++j;
      if (j == sample.X.cols) complete(s) += sample.weight(i) / start_.weight_in(s);
    }
    Vector shares(complete.size());
    for (Index s = 0; s < shares.size(); ++s) {
      double varying = 0;
      for (Index j = 0; j < variances_.rows(); ++j) varying += variances_(j, s) > 0 ? 1 : 0;
      const double rows = per_class ? start_.effective_size(s) : start_.effective_size();
      const double freedom = rows * complete(s) - static_cast<double>(per_class ? 1 : start_.groups());
      const double pseudo_rows = scarcity(freedom, larger(varying, 1.0));
      shares(s) = pseudo_rows / (rows + pseudo_rows);
    }
    return shares;
  }

  /// Takes back what the identity in `precision` added to constant features, and fills both triangles.
  void restore_constants(Statistic& moments) const {
    for (Index k = 0; k < moments.groups(); ++k) {
      const Index s = variances_.cols() > 1 ? k : 0;
      Matrix& scatter = moments.scatter_of(k);
      if (s == k) mirror_lower(scatter);
      for (Index j = 0; j < moments.features(); ++j) {
        if (variances_(j, s) > 0) continue;
        moments.offsets(j, k) = start_.offsets(j, k);
        for (Index i = 0; s == k && i < moments.features(); ++i) scatter(i, j) = scatter(j, i) = 0;
      }
    }
  }

  MissingOptions options_;
  const ObservedCells<>& observed_;
  Matrix variances_;
  Statistic start_;
  Expectation<T> expect_;
  Regularization regularization_;
  Vector pseudo_shares_;
  FitReport amounts_;
  Index steps_ = 0;
  double log_determinant_ = 0;  // Of the last step's covariances,
  double condition_ = 1;        // and their largest variance inflation factor.
};

}  // namespace separa::detail
