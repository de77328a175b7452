// Stepwise selection by Wilks' lambda, det W / det S, with the rules of SAS STEPDISC.
//
// A feature multiplies lambda by w / s: what the others leave of its scatter within classes, over what they
// leave of its total scatter. Sweeps of W and of S hold both for every feature.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "separa/detail/modules/selection/class_scatter.hpp"
#include "separa/detail/modules/selection/options.hpp"
#include "separa/detail/modules/selection/sweep.hpp"

namespace separa::detail {

/// A feature may enter a selection only if those in it leave this share of its scatter unexplained. It is the
/// default of SAS STEPDISC, and sqrt(eps): a sweep then keeps half of its digits.
inline constexpr double least_entry_tolerance = 1e-8;

/// Refuses a cell of those columns that is not finite.
template <class Source, class T>
void copy_selected(View<Source> X, const std::vector<Index>& columns, MatrixOf<T>& out) {
  for (Index f = 0; f < out.cols(); ++f) {
    const Index j = at(columns, f);
    for (Index i = 0; i < out.rows(); ++i) {
      out(i, f) = static_cast<T>(X(i, j));
      if (!is_finite(out(i, f))) fail_on_cell(i, j, static_cast<double>(X(i, j)));
    }
  }
}

/// The features that the steps leave selected, or nothing if a step is impossible.
template <class = OnDemand>
std::optional<std::vector<Index>> selected_by(const std::vector<SelectionStep>& steps, Index features) {
  std::map<Index, Index> entries;  // The step at which each selected feature entered.
  for (Index s = 0; s < size_of(steps); ++s) {
    const Index j = at(steps, s).feature;
    const bool changed = at(steps, s).entered ? entries.emplace(j, s).second : entries.erase(j) > 0;
    if (j < 0 || j >= features || !changed) return std::nullopt;
  }
  std::vector<Index> selected;
  for (Index s = 0; s < size_of(steps); ++s) {
    const auto entry = entries.find(at(steps, s).feature);
    if (entry != entries.end() && entry->second == s) selected.push_back(entry->first);
  }
  return selected;
}

template <class = OnDemand>
class StepwiseSearch {
 public:
  StepwiseSearch(const ClassScatter& scatter, const SelectionOptions& options)
      : scatter_(scatter),
        options_(options),
        within_(scatter.within, scatter.within_floors),
        total_(scatter.total, filled(scatter.features(), 0)) {}

  std::vector<SelectionStep> run() && {
    std::vector<SelectionStep> steps;
    while (true) {
      std::optional<SelectionStep> step = next_removal();
      if (!step) step = next_entry();
      if (!step) return steps;
      take(*step);
      steps.push_back(*step);
    }
  }

 private:
  Index size() const { return size_of(within_.swept()); }
  double partial_lambda(Index j) const { return smaller(within_.residual(j) / total_.residual(j), 1.0); }

  /// An entry also needs a degree of freedom to be left.
  Index most_features() const {
    constexpr double largest_count = 1e15;  // Weights can make more than an Index holds.
    const auto freedom = static_cast<Index>(smaller(scatter_.freedom, largest_count));
    // Where features are many for the rows, some would go on entering by chance until none were left.
    const Index usual = 2 * scatter_.features() > freedom ? larger<Index>(freedom / 4, 1) : freedom;
    return smaller(options_.max_features.value_or(usual), freedom);
  }

  SelectionStep test(Index j, bool entering) const {
    const double ratio = partial_lambda(j);
    const auto df1 = static_cast<double>(scatter_.classes() - 1);
    const double df2 = scatter_.freedom - static_cast<double>(entering ? size() : size() - 1);
    const double f = df2 / df1 * (1 - ratio) / ratio;
    return {j,   entering,           entering ? wilks_ * ratio : wilks_ / ratio, 1 - ratio, f, df1,
            df2, f_tail(f, df1, df2)};
  }

  std::optional<SelectionStep> next_removal() const {
    if (!options_.stepwise || size() == 0) return std::nullopt;
    const auto adds_more = [this](Index a, Index b) { return partial_lambda(a) < partial_lambda(b); };
    const SelectionStep step =
        test(*std::max_element(within_.swept().begin(), within_.swept().end(), adds_more), false);
    return step.p_value > options_.stay ? std::optional(step) : std::nullopt;
  }

  std::optional<SelectionStep> next_entry() {
    if (size() >= most_features()) return std::nullopt;
    Index best = -1;
    for (Index j = 0; j < scatter_.features(); ++j) {
      const double least = larger(least_entry_tolerance * scatter_.total(j), scatter_.rounding(j));
      if (total_.holds(j) || total_.residual(j) <= least) continue;
      if (best < 0 || partial_lambda(j) < partial_lambda(best)) best = j;
    }
    if (best < 0) return std::nullopt;
    const SelectionStep step = test(best, true);
    // If the level to stay is the stricter, a feature could enter and leave for ever.
    std::vector<Index> reached = within_.swept();
    reached.push_back(best);
    std::sort(reached.begin(), reached.end());
    return step.p_value <= options_.enter && visited_.insert(reached).second ? std::optional(step)
                                                                             : std::nullopt;
  }

  void take(const SelectionStep& step) {
    const Index j = step.feature;
    wilks_ = step.wilks;
    if (!step.entered) {
      within_.remove(j);
      return total_.remove(j);
    }
    Vector column = scatter_.within_column(j);
    within_.enter(j, column);
    const Matrix& factor = scatter_.between_factor;
    for (Index k = 0; k < factor.cols(); ++k) add_scaled(column, factor(j, k), factor.col(k));
    total_.enter(j, column);
  }

  const ClassScatter& scatter_;
  const SelectionOptions& options_;
  Sweep<> within_;
  Sweep<> total_;
  double wilks_ = 1;
  std::set<std::vector<Index>> visited_;
};

template <class = OnDemand>
std::vector<SelectionStep> stepwise(const ClassScatter& scatter, const SelectionOptions& options) {
  checked_share(options.enter, "enter");
  checked_share(options.stay, "stay");
  if (options.max_features.value_or(1) < 1) {
    fail(ErrorCode::invalid_option, AtOption{"max_features"}, "max_features must be at least 1, not ",
         *options.max_features);
  }
  return StepwiseSearch<>(scatter, options).run();
}

}  // namespace separa::detail
