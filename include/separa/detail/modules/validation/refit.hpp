// Fits a model without some of the rows, and lets it judge them.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "separa/detail/core/input/gather.hpp"
#include "separa/detail/modules/validation/decide.hpp"
#include "separa/detail/modules/validation/plan.hpp"

namespace separa::detail {

/// Whether a second look would leave an estimate from moments as it is: the directions that it took for null
/// are known to be, and the others have their digits. Dependent columns then cost no pass over the rows.
inline bool needs_no_rows(const Estimate& estimate, const FitReport& confirmed) {
  const auto has_digits = [](const Whitener& whitener) {
    const Vector variances = diagonal_of(whitener.covariance());
    for (Index j = 0; j < whitener.rank; ++j) {
      if (!(weighted_squares(whitener.factor()->matrix.col(j), variances) < 1 / resolved_share)) return false;
    }
    return true;
  };
  const FitReport& report = estimate.report;
  return !estimate.few_rows && report.rank == confirmed.rank &&
         report.separating_directions == confirmed.separating_directions &&
         report.shrinkage == confirmed.shrinkage && has_digits(estimate.pooled) &&
         std::all_of(estimate.classes.begin(), estimate.classes.end(), has_digits);
}

/// Which rows a fit goes without.
struct HeldOut {
  std::function<bool(Index)> contains;
  std::string name;  ///< For messages.
};

/// The model of the rows that are not held out. `Rule` is how it scores complete rows, and `Judge` how it
/// scores those that are held out.
template <class Rule, class Judge = Rule>
class Refit {
  using Real = typename Rule::Scalar;

 public:
  /// `others` is the statistic of the remaining rows. Without it, they are copied.
  template <class Rows>
  Refit(Gatherer<Rows>& gather, Index classes, const Plan<Rule>& plan, const HeldOut& held,
        const Statistic* others) {
    const Rows& sample = gather.source;
    std::vector<Index> rows;
    Vector counts = others != nullptr ? others->counts : Vector::Zero(classes);
    for (Index i = 0; others == nullptr && i < sample.X.rows; ++i) {
      if (held.contains(i) || sample.weight(i) == 0) continue;
      rows.push_back(i);
      counts(sample.code(i)) += sample.weight(i);
    }
    std::vector<Index> groups(static_cast<std::size_t>(classes));  // Each class's place among those left.
    known_.reserve(groups.size());
    for (Index k = 0; k < classes; ++k) {
      if (counts(k) == 0) continue;
      at(groups, k) = size_of(known_);
      known_.push_back(k);
    }
    const std::vector<double> priors = of_known(plan.priors);
    require_fittable(counts.sum(), priors, plan.settings.divisor, held);
    if (known_.size() == 1) return;

    Settings settings = plan.settings;
    if constexpr (quadratic) settings.held = {of_known(settings.held.amounts), of_known(settings.held.added)};
    settings.name = [&](Index k) {
      return plan.settings.name(at(known_, k)) + ", without " + held.name + ",";
    };
    const auto result = others != nullptr
                            ? from_moments(sample, *others, held, groups, settings, plan.confirmed)
                            : from_rows(gather, rows, groups, settings);
    looked_again_ = result->report.second_look;
    const Vector checked = checked_priors(priors, result->counts);
    std::optional<Index> components = plan.components;
    if (components) components = smaller(*components, size_of(known_) - 1);
    if constexpr (!std::is_same_v<Judge, Rule>) {
      rule_.emplace(result, checked, components);
    } else if constexpr (quadratic) {
      rule_.emplace(result, checked);
    } else {
      rule_.emplace(*result, solve_slopes(*result, checked, components), checked);
    }
  }

  bool looked_again() const { return looked_again_; }

  Index work_per_row() const { return rule_ ? rule_->work_per_row() : 0; }

  /// Records the log posteriors of a block of listed rows. `scores` has a column for each class, and one
  /// more.
  template <class Block>
  void judge(Block& block, Real* scores, MatrixOf<Real>& all) const {
    const Index classes = size_of(known_);
    const Index stride = block.capacity();
    if (rule_) {
      rule_->score(block, scores);
    } else {
      std::fill_n(scores, block.padded_count(), Real(0));
    }
    to_log_posteriors(Scores<Real>{scores, 0, block.count(), stride}, classes);
    record_log_posteriors(all, kernel::make_view<Real>(scores, block.count(), classes, 1, stride), known_,
                          block.list());
  }

 private:
  static constexpr bool quadratic = Plan<Rule>::quadratic;
  using Settings = typename Plan<Rule>::Settings;

  /// The entries of the classes that are left, if there are any entries.
  std::vector<double> of_known(const std::vector<double>& values) const {
    std::vector<double> kept;
    for (Index k = 0; !values.empty() && k < size_of(known_); ++k) kept.push_back(at(values, at(known_, k)));
    return kept;
  }

  Matrix of_known(const Matrix& columns) const {
    return columns.size() > 0 ? select_columns(view(columns), known_) : Matrix();
  }

  void require_fittable(double count, const std::vector<double>& priors, Divisor divisor,
                        const HeldOut& held) const {
    if (count == 0) fail(ErrorCode::too_few_rows, "without ", held.name, ", every weight is 0");
    if (!priors.empty() && *std::max_element(priors.begin(), priors.end()) == 0) {
      fail(ErrorCode::invalid_priors, "without ", held.name,
           ", every class that is left has a prior of 0; give another class a positive prior");
    }
    if (known_.size() > 1 && divisor == Divisor::unbiased && !leaves_freedom(count, size_of(known_))) {
      fail(ErrorCode::too_few_rows, "without ", held.name,
           ", no class has two rows to estimate a covariance from; add rows, or rescale any weights so that "
           "they count rows");
    }
  }

  /// The rows stay at hand, so Ledoit-Wolf and the second look work as they do in any fit to rows.
  template <class Rows>
  std::shared_ptr<const Estimate> from_moments(const Rows& sample, const Statistic& others,
                                               const HeldOut& held, const std::vector<Index>& groups,
                                               const Settings& settings,
                                               const std::optional<FitReport>& confirmed) const {
    std::optional<Statistic> fewer;
    if (size_of(known_) < others.groups()) fewer = others.regrouped(others.kind, size_of(known_), groups);
    const Statistic& statistic = fewer ? *fewer : others;
    if (confirmed) {
      auto quick = estimate(ScatterSource(statistic), settings);
      if (needs_no_rows(*quick, *confirmed)) return quick;
    }
    Residuals rows = residuals_of(sample, statistic);
    rows.select([&](Index i) { return held.contains(i) ? -1 : at(groups, sample.code(i)); });
    return estimate(ScatterSource(statistic, reader_of(rows)), settings);
  }

  template <class Rows>
  std::shared_ptr<const Estimate> from_rows(Gatherer<Rows>& gather, const std::vector<Index>& rows,
                                            const std::vector<Index>& groups,
                                            const Settings& settings) const {
    const Rows training = gather(rows.data(), size_of(rows));
    for (std::uint32_t& code : gather.codes) code = static_cast<std::uint32_t>(groups[code]);
    return estimate(training, size_of(known_), settings);
  }

  std::vector<Index> known_;   // The classes that still have rows.
  std::optional<Judge> rule_;  // None if only one class is left.
  bool looked_again_ = false;
};

}  // namespace separa::detail
