// Stepwise selection by Wilks' lambda, det W / det S, with the rules of SAS STEPDISC.
//
// A feature multiplies lambda by w / s: what the others leave of its scatter within classes, over what they
// leave of its total scatter. Sweeps of W and of S hold both for every feature.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <utility>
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

/// W and S, swept on the selected features.
template <class = OnDemand>
class SweptScatter {
 public:
  explicit SweptScatter(const ClassScatter& scatter)
      : scatter_(scatter),
        within_(scatter.within, scatter.within_floors),
        total_(scatter.total, filled(scatter.features(), 0)) {}

  const std::vector<Index>& selected() const { return within_.swept(); }
  bool holds(Index j) const { return total_.holds(j); }
  double partial_lambda(Index j) const { return smaller(within_.residual(j) / total_.residual(j), 1.0); }

  bool may_enter(Index j) const {
    const double least = larger(least_entry_tolerance * scatter_.total(j), scatter_.rounding(j));
    return !holds(j) && total_.residual(j) > least;
  }

  void enter_or_remove(Index j) {
    if (holds(j)) {
      within_.remove(j);
      return total_.remove(j);
    }
    Vector column = scatter_.within_column(j);
    within_.enter(j, column);
    const Matrix& factor = scatter_.between_factor;
    for (Index k = 0; k < factor.cols(); ++k) add_scaled(column, factor(j, k), factor.col(k));
    total_.enter(j, column);
  }

 private:
  const ClassScatter& scatter_;
  Sweep<> within_;
  Sweep<> total_;
};

template <class = OnDemand>
class StepwiseSearch {
 public:
  StepwiseSearch(const ClassScatter& scatter, const SelectionOptions& options)
      : scatter_(scatter), options_(options), swept_(scatter) {
    std::map<Index, std::vector<Index>> members;
    for (Index j = 0; j < size_of(options.groups); ++j) members[at(options.groups, j)].push_back(j);
    for (Index j = 0; j < scatter.features(); ++j) {
      if (options.groups.empty() || members[at(options.groups, j)].size() == 1) singles_.push_back(j);
    }
    for (auto& entry : members) {
      if (entry.second.size() > 1) groups_.push_back(std::move(entry.second));
    }
  }

  std::vector<SelectionStep> run() && {
    std::vector<SelectionStep> steps;
    double wilks = 1;
    while (true) {
      std::optional<Move> move = next_removal();
      const bool enters = !move;
      if (enters) move = next_entry();
      if (!move) return steps;
      const FTest& test = move->test;
      wilks = enters ? wilks * test.statistic : wilks / test.statistic;
      count_ += enters ? 1 : -1;
      for (const Index j : move->features) {
        swept_.enter_or_remove(j);
        steps.push_back({j, enters, wilks, 1 - test.statistic, test.f, test.df1, test.df2, test.p_value});
      }
    }
  }

 private:
  /// Features that would enter or leave together, and the test of their partial lambda.
  struct Move {
    std::vector<Index> features;
    FTest test;
  };

  Index size() const { return size_of(swept_.selected()); }

  /// Groups differ in their degrees of freedom, so lambda only decides where p-values have underflowed.
  static bool adds_more(const Move& a, const Move& b) {
    return std::pair(a.test.p_value, a.test.statistic) < std::pair(b.test.p_value, b.test.statistic);
  }

  /// An entry also needs a degree of freedom to be left.
  Index most_features() const {
    constexpr double largest_count = 1e15;  // Weights can make more than an Index holds.
    const auto freedom = static_cast<Index>(smaller(scatter_.freedom, largest_count));
    // Where features are many for the rows, some would go on entering by chance until none were left.
    const Index usual = 2 * scatter_.features() > freedom ? larger<Index>(freedom / 4, 1) : freedom;
    return smaller(options_.max_features.value_or(usual), freedom);
  }

  Move tested(std::vector<Index> features, double log_ratio, bool entering) const {
    const Index moved = size_of(features);
    const double freedom = scatter_.freedom - static_cast<double>(entering ? size() : size() - moved);
    const auto between = static_cast<double>(scatter_.classes() - 1);
    return {std::move(features), rao_test(log_ratio, static_cast<double>(moved), between, freedom)};
  }

  /// The best single feature to enter, or the worst to stay, and the move of every group that has one.
  std::vector<Move> moves(bool entering) const {
    std::vector<Move> found;
    Index best = -1;
    const double sign = entering ? 1 : -1;
    for (const Index j : singles_) {
      if (!(entering ? swept_.may_enter(j) : swept_.holds(j))) continue;
      if (best < 0 || sign * swept_.partial_lambda(j) < sign * swept_.partial_lambda(best)) best = j;
    }
    if (best >= 0) found.push_back(tested({best}, -std::log(swept_.partial_lambda(best)), entering));

    for (const std::vector<Index>& group : groups_) {
      if (std::any_of(group.begin(), group.end(), [this](Index j) { return swept_.holds(j); }) == entering)
        continue;
      SweptScatter<> trial = swept_;
      std::vector<Index> features;
      double log_ratio = 0;
      for (const Index j : group) {
        const bool has_freedom = static_cast<double>(size_of(trial.selected()) + 1) <= scatter_.freedom;
        if (!(entering ? has_freedom && trial.may_enter(j) : trial.holds(j))) continue;
        log_ratio -= std::log(trial.partial_lambda(j));
        trial.enter_or_remove(j);
        features.push_back(j);
      }
      if (!features.empty()) found.push_back(tested(std::move(features), log_ratio, entering));
    }
    return found;
  }

  std::optional<Move> next_removal() const {
    if (!options_.stepwise || size() == 0) return std::nullopt;
    const std::vector<Move> all = moves(false);
    const Move& worst = *std::max_element(all.begin(), all.end(), adds_more);
    return worst.test.p_value > options_.stay ? std::optional(worst) : std::nullopt;
  }

  std::optional<Move> next_entry() {
    if (count_ >= most_features() || static_cast<double>(size() + 1) > scatter_.freedom) return std::nullopt;
    const std::vector<Move> all = moves(true);
    if (all.empty()) return std::nullopt;
    const Move& best = *std::min_element(all.begin(), all.end(), adds_more);
    // If the level to stay is the stricter, a feature could enter and leave for ever.
    std::vector<Index> reached = swept_.selected();
    reached.insert(reached.end(), best.features.begin(), best.features.end());
    std::sort(reached.begin(), reached.end());
    return best.test.p_value <= options_.enter && visited_.insert(reached).second ? std::optional(best)
                                                                                  : std::nullopt;
  }

  const ClassScatter& scatter_;
  const SelectionOptions& options_;
  SweptScatter<> swept_;
  std::vector<Index> singles_;
  std::vector<std::vector<Index>> groups_;
  Index count_ = 0;  ///< Of the selected singles and groups.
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
  if (!options.groups.empty() && size_of(options.groups) != scatter.features()) {
    fail(ErrorCode::size_mismatch, AtOption{"groups"}, "there are ", scatter.features(),
         " features, but groups has ", options.groups.size(), " numbers");
  }
  return StepwiseSearch<>(scatter, options).run();
}

}  // namespace separa::detail
