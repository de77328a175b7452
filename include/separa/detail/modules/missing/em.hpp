// EM for the moments of rows with holes (Dempster, Laird and Rubin, 1977). Its result is an ordinary
// statistic, which every model is then fitted to.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include "separa/detail/core/covariance/estimate.hpp"
#include "separa/detail/modules/missing/constants.hpp"
#include "separa/detail/modules/missing/expectation.hpp"
#include "separa/detail/modules/missing/moment_space.hpp"
#include "separa/detail/modules/missing/observed.hpp"
#include "separa/detail/modules/missing/options.hpp"

namespace separa::detail {

template <class T>
class MissingEm {
 public:
  /// The M-step shrinks and pools as a model with these settings would.
  template <class Settings>
  MissingEm(const IncompleteSample<T>& sample, Index groups, const Settings& settings)
      : options_(sample.options),
        observed_(sample, groups, settings.name),
        variances_(Settings::scatter == Scatter::per_class ? observed_.group_variances()
                                                           : matrix_of(view(observed_.variances))),
        start_(starting_moments(sample, Settings::scatter)),
        expect_(sample, start_),
        amounts_for_([&settings](const Statistic& moments) {
          return estimate(ScatterSource(moments), settings)->report;
        }),
        pseudo_shares_(filled(variances_.cols(), 0)) {
    const Shrinkage::Method method = settings.shrinkage.method();
    if (method == Shrinkage::Method::ledoit_wolf) {
      fail(ErrorCode::invalid_option, AtOption{"shrinkage"},
           "Ledoit-Wolf shrinkage needs fourth powers, which rows with missing values lack; use ",
           Remedy{"Shrinkage::oas()"});
    }
    if (method != Shrinkage::Method::fixed || settings.shrinkage.amount() > 0) add_pseudo_row(sample);
    discount_holes();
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
    if (++steps_ == 2 || is_regularized()) amounts_ = amounts_for_(from);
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
    return largest_magnitude(standardized_change(from, to, to)) <= tolerance &&
           std::abs(log_determinant_ - old_log_determinant) <= std::sqrt(tolerance);
  }

  static bool accepts(const Statistic& jump, const Statistic& third) { return is_semidefinite(jump, third); }

 private:
  /// The observed means and variances, with no correlation.
  Statistic starting_moments(const Sample<T>& sample, Scatter kind) const {
    Statistic start(kind, sample.X.cols, observed_.cells.cols());
    start.counts = class_weights(sample, start.groups());
    start.tally_weights(nullptr, sample);
    start.origins = observed_.origins;
    start.offsets = observed_.offsets;
    start.rows = sample.X.rows;
    start.input_epsilon = epsilon<T>;
    for (Index s = 0; s < variances_.cols(); ++s) {
      const double weight = start.weight_in(s);
      for (Index j = 0; j < variances_.rows(); ++j) at(start.scatters, s)(j, j) = variances_(j, s) * weight;
    }
    start.require_in_range();
    return start;
  }

  /// When the defaults judge whether rows are few, a row counts by the share of its cells that it has.
  void discount_holes() {
    Vector varies = observed_.variances;
    for (double& variance : varies) variance = variance > 0 ? 1 : 0;
    for (Index k = 0; k < start_.groups(); ++k) {
      const double present = dot(observed_.weights.col(k), varies) / start_.counts(k);
      if (present > 0) start_.mean_weights(k) *= varies.sum() / present;
    }
  }

  bool is_regularized() const {
    const std::vector<double>& pooling = amounts_.pooling;
    return amounts_.shrinkage > 0 ||
           std::any_of(pooling.begin(), pooling.end(), [](double a) { return a > 0; });
  }

  /// The inverse of covariance s, which has the divisor of maximum likelihood, whatever the model's own.
  /// Constant features get the identity.
  Matrix precision(const Statistic& current, Index s, double pooling) {
    Vector factors = filled(variances_.cols(), pooling / current.count());
    factors(s) += (1 - pooling) / current.weight_in(s);
    scale_by(factors, 1 - pseudo_shares_(s));
    Matrix matrix = shrunk(current.combined_scatter(factors), amounts_.shrinkage);
    for (Index j = 0; j < matrix.rows(); ++j) {
      matrix(j, j) = (matrix(j, j) + pseudo_shares_(s) * variances_(j, s)) * (1 + least_residual_variance);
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

  /// Where complete rows are few, the likelihood has no maximum, and EM drifts to a singular covariance. So
  /// each gets a pseudo-row of the observed variances. Complete rows bound a covariance away from singular,
  /// so it fades as their degrees of freedom go from 2 p to 3 p, as automatic shrinkage does.
  void add_pseudo_row(const Sample<T>& sample) {
    const bool per_class = start_.kind == Scatter::per_class;
    Vector complete = filled(variances_.cols(), 0);
    for (Index i = 0; i < sample.X.rows; ++i) {
      const Index s = per_class ? sample.code(i) : 0;
      Index j = 0;
      while (j < sample.X.cols && (is_finite(*sample.X.address(i, j)) || variances_(j, s) == 0)) ++j;
      if (j == sample.X.cols) complete(s) += sample.weight(i) / start_.weight_in(s);
    }
    for (Index s = 0; s < complete.size(); ++s) {
      const auto varying = static_cast<double>(count_positive(variances_.col(s)));
      const double rows = per_class ? start_.effective_size(s) : start_.effective_size();
      const double freedom = rows * complete(s) - static_cast<double>(per_class ? 1 : start_.groups());
      const double pseudo_rows = scarcity(freedom, larger(varying, 1.0));
      pseudo_shares_(s) = pseudo_rows / (rows + pseudo_rows);
    }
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
  ObservedCells<> observed_;
  // p x 1 or, for a scatter a class, p x K. Where one is 0, the holes take the constant and add no variance.
  Matrix variances_;
  Statistic start_;
  Expectation<T> expect_;
  std::function<FitReport(const Statistic&)> amounts_for_;
  FitReport amounts_;     // Of shrinkage and pooling.
  Vector pseudo_shares_;  // The pseudo-row's share of each covariance.
  Index steps_ = 0;
  double log_determinant_ = 0;  // Of the last step's covariances,
  double condition_ = 1;        // and their largest variance inflation factor.
};

}  // namespace separa::detail
