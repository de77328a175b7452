// Chooses the shrinkage, the pooling and the calibration by the Brier score of the left-out rows.
//
// Under 100 rows, the least Brier score is too noisy a guide. So exp(-Brier sum) serves as a likelihood, and
// the logarithm of each amount gets its posterior mean. Shrinkage a is searched as the ridge a / (1 - a).
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "separa/detail/core/tuning/calibration.hpp"
#include "separa/detail/core/tuning/gaussian_scale.hpp"
#include "separa/detail/core/tuning/left_out_quadratic.hpp"

namespace separa::detail {

/// Ridges are tried at each power of ten from spectra's to that of pure noise.
inline constexpr int least_log_ridge = -8;
inline constexpr int most_log_ridge = 3;

/// Poolings are tried at each power of 16, in rows a feature. The last is as good as LDA, whose scores are
/// much cheaper and stand in for it.
inline constexpr int least_log_pooling = -6;
inline constexpr int most_log_pooling = 2;

/// With fewer rows that can be left out, their scores say nothing.
inline constexpr Index fewest_validated_rows = 6;

/// The rows that are enough to choose by. Fewer are taken where each costs more: in QDA, and where their
/// number is the size of the eigenproblem.
inline Index most_validation_rows(bool quadratic, Index features) {
  return quadratic || features > 1000 ? 1000 : 1500;
}

struct Tuning {
  double shrinkage = 0;
  double pooled_rows = 0;  ///< For QDA: the rows' worth of the pooled covariance that each class gets.
  Index rows = 0;
  std::vector<Index> classes{};  ///< Those that were validated.
  Calibration calibration{};
  Vector log_determinants{};  ///< For QDA: of those classes' covariances, up to a constant.
};

/// Minus the log density of Student's t with 3 degrees of freedom, up to a constant.
inline double long_tailed_cost(double deviation, double width) {
  return 2 * std::log1p(square(deviation / width) / 3);
}

/// The mean of `values`, each weighted by exp(-cost).
inline double posterior_mean(const std::vector<double>& values, const std::vector<double>& costs) {
  const double least = *std::min_element(costs.begin(), costs.end());
  double sum = 0;
  double total = 0;
  for (Index i = 0; i < size_of(costs); ++i) {
    const double weight = std::exp(larger(least - at(costs, i), -negligible_log_odds));
    sum += weight * at(values, i);
    total += weight;
  }
  return sum / total;
}

template <class = OnDemand>
class Tuner {
 public:
  /// It refers to the covariance.
  Tuner(const PooledCovariance& pooled, ValidationRows rows)
      : basis_(pooled, std::move(rows)), calibrate_(basis_.sample) {
    const GroupMeans& groups = pooled.source().groups();
    distinct_rows_ = groups.effective_size();
    for (const ValidationRows::Class& own : basis_.sample.classes)
      distinct_rows_ += own.size - groups.effective_size(own.code);
    distinct_rows_ = larger(distinct_rows_, static_cast<double>(groups.groups() + 3));
    if (pooled.has_own_target()) scale_freedom_ = distinct_rows_ - static_cast<double>(groups.groups());
  }

  /// `share` of the best ridge, and the calibration of that.
  Tuning linear(double share) {
    const double a = shrinkage(best_log_ridge() + std::log10(share));
    if (basis_.coverage == 1) return finish(a, left_out_linear(basis_, a), share);
    const std::optional<InverseProducts> h = by_factoring(basis_, basis_.pooled.weights(), a);
    return h ? finish(a, leave_out_pooled(basis_, *h, a), share) : Tuning{};
  }

  /// Tries the usual poolings at LDA's ridge, and then the best one's neighbors until none is better.
  Tuning quadratic(Divisor divisor, double share) {
    LeftOutQuadratic<> left_out(basis_, divisor);
    const auto features = static_cast<double>(basis_.pooled.varying());
    const double start = best_log_ridge();
    const bool may_be_regular = least_class_freedom(basis_.pooled.source().groups()) > features;
    std::vector<double> log_poolings;  // In rows a feature, to the base 16.
    std::vector<double> log_ridges;    // From the start.
    std::vector<double> costs;
    const auto consider = [&](double log_pooling, double step) {
      if (log_pooling < (may_be_regular ? least_log_pooling : -1) || log_pooling > most_log_pooling) return;
      if (start + step < least_log_ridge - 1 || start + step > most_log_ridge + 1) return;
      for (Index i = 0; i < size_of(costs); ++i) {
        if (at(log_poolings, i) == log_pooling && at(log_ridges, i) == step) return;
      }
      const double a = shrinkage(start + step);
      auto scores = log_pooling < most_log_pooling ? left_out(features * std::pow(16, log_pooling), a)
                                                   : left_out_linear(basis_, a);
      log_poolings.push_back(log_pooling);
      log_ridges.push_back(step);
      // Pooling does part of the ridge's work, so the prior lies half a power of ten below LDA's. It also
      // doubts poolings below the usual ones, which mostly change nothing.
      const double prior =
          long_tailed_cost(step + 0.5, 1.15) + long_tailed_cost(smaller(log_pooling + 1, 0.0), 1.15);
      costs.push_back(scores ? calibration(std::move(*scores)).brier + interpolation_cost(a) + prior
                             : highest<double>);
    };
    const auto best = [&costs] { return std::min_element(costs.begin(), costs.end()) - costs.begin(); };
    // From LDA down, until a pooling is clearly worse than the best.
    static constexpr double clearly = 3;
    const auto is_in_reach = [&] { return costs.empty() || costs.back() < at(costs, best()) + clearly; };
    for (int log_pooling = most_log_pooling; log_pooling >= -1 && is_in_reach(); --log_pooling)
      consider(log_pooling, 0);
    // Classes whose spreads differ by powers of ten gain little until both amounts are tiny.
    if (may_be_regular && is_in_reach())
      consider(least_log_pooling + 2, std::ceil(least_log_ridge + 2 - start));
    for (Index from = -1; from != best();) {
      from = best();
      for (const auto& [across, up] : {std::pair{0, -1}, {0, 1}, {-1, 0}, {1, 0}}) {
        if (from == best()) consider(at(log_poolings, from) + across, at(log_ridges, from) + up);
      }
    }
    const double rows = share * features * std::pow(16, posterior_mean(log_poolings, costs));
    const double a = shrinkage(start + posterior_mean(log_ridges, costs) + std::log10(share));
    auto scores = left_out(rows, a, basis_.coverage < 1);
    Tuning result = scores ? finish(a, std::move(*scores), share) : Tuning{};
    result.pooled_rows = rows;
    result.log_determinants = left_out.log_determinants();
    return result;
  }

 private:
  static double shrinkage(double log_ridge) {
    return 1 / (1 + std::pow(10, -larger<double>(log_ridge, least_log_ridge)));
  }

  /// Offsets need every class's rows.
  Calibration calibration(LeftOutScores scores, bool with_offsets = true) {
    with_offsets = with_offsets && basis_.pooled.source().groups().groups() <= most_validated_classes;
    return calibrate_(unbiased_scores(basis_.sample, std::move(scores), scale_freedom_), with_offsets);
  }

  /// Ledoit and Wolf's amount, as a ridge.
  double ledoit_wolf_ridge() const {
    const double bias =
        1 / (basis_.coverage * basis_.pooled.weights().all * basis_.pooled.source().groups().count());
    const double norm = square(bias) * squared_norm(basis_.values);
    const double sphere = square(bias * basis_.values.sum()) / static_cast<double>(basis_.pooled.varying());
    const Vector& says = calibrate_.says();
    const double fourth = weighted_squares(squared_norms(view(basis_.residuals)), says) / says.sum();
    const double error = (fourth - norm) / (basis_.coverage * distinct_rows_);
    const double amount = std::clamp(error < norm - sphere ? error / (norm - sphere) : 1.0, 1e-6, 0.9);
    return basis_.coverage * amount / (1 - amount);
  }

  /// With about as many rows as features and hardly any shrinkage, a few tiny eigenvalues decide all the
  /// left-out scores at once, and one draw of pure noise in thirty validates well. The rows' errors then have
  /// few effective dimensions: (sum h)^2 / sum h^2, over the f eigenvalues h of the inverse of their ridged
  /// Gram matrix. Under f / 4 of them, the cost rises to about the Brier sum of guessing.
  double interpolation_cost(double a) const {
    const double freedom =
        basis_.coverage * (distinct_rows_ - static_cast<double>(basis_.pooled.source().groups().groups()));
    const Vector inverse = shrunk_inverse(basis_.values, 1, a);
    double sum = larger(freedom - static_cast<double>(inverse.size()), 0.0);
    double squares = sum;
    for (Index j = 0; j < inverse.size(); ++j) {
      const double share = std::clamp(freedom - static_cast<double>(j), 0.0, 1.0);
      sum += share * a * inverse(j);
      squares += share * square(a * inverse(j));
    }
    return 2 * larger(freedom / 4 - square(sum) / squares, 0.0);
  }

  /// The prior lies about ten times the Ledoit-Wolf ridge, since classification mostly wants more shrinkage
  /// than estimation does. Its long tails let spectra have far less.
  double best_log_ridge() {
    const double center = std::log10(ledoit_wolf_ridge()) + 1;
    std::vector<double> log_ridges;
    std::vector<double> costs;
    Vector amounts(most_log_ridge - least_log_ridge + 1);
    for (Index i = 0; i < amounts.size(); ++i)
      amounts(i) = shrinkage(log_ridges.emplace_back(most_log_ridge - i));
    for_each_left_out_linear(basis_, amounts, [&](Index i, LeftOutScores scores) {
      costs.push_back(calibration(std::move(scores), false).brier + interpolation_cost(amounts(i)) +
                      long_tailed_cost(at(log_ridges, i) - center, 0.6));
    });
    return posterior_mean(log_ridges, costs);
  }

  Tuning finish(double a, LeftOutScores scores, double share) {
    Tuning result{a, 0, basis_.sample.rows(), {}, calibration(std::move(scores))};
    for (const ValidationRows::Class& own : basis_.sample.classes) result.classes.push_back(own.code);
    Calibration& fitted = result.calibration;
    const double scale = faded_scale(fitted.scale, share);
    scale_by(fitted.offsets, share * scale / fitted.scale);
    fitted.scale = scale;
    return result;
  }

  Eigenbasis<> basis_;
  Calibrator<> calibrate_;
  double distinct_rows_;
  double scale_freedom_ = highest<double>;  // Of the features' scales, if they are estimated.
};

}  // namespace separa::detail
