// What every refit of a validation is asked to do.
#pragma once

#include <optional>
#include <type_traits>
#include <vector>

#include "separa/detail/core/discriminants.hpp"
#include "separa/detail/core/input/labels.hpp"
#include "separa/detail/core/scoring/linear_rule.hpp"
#include "separa/detail/core/scoring/quadratic_rule.hpp"

namespace separa::detail {

/// Where scikit-learn takes groups, these calls take weights, and groups would pass for them in silence.
template <class Weights>
constexpr void require_real_weights() {
  if constexpr (!std::is_same_v<Weights, Unweighted>) {
    static_assert(
        holds_reals<Weights>(),
        "separa: the third argument holds weights, not groups; pass Folds::grouped(groups, 10) as the "
        "folds, or integer counts as counts.cast<double>()");
  }
}

/// How the model scores that `LdaOptions` or `QdaOptions` ask for.
template <class Options, class Scalar>
using RuleFor =
    std::conditional_t<std::is_same_v<Options, LdaOptions>, LinearRule<Scalar>, QuadraticRule<Scalar>>;

/// The options of a fit, for LDA or QDA alike. `Rule` is how its model scores.
template <class Rule>
struct Plan {
  static constexpr bool quadratic = std::is_same_v<Rule, QuadraticRule<typename Rule::Scalar>>;
  using Settings = std::conditional_t<quadratic, QuadraticSettings, LinearSettings>;

  Settings settings;
  std::vector<double> priors;
  std::optional<Index> components{};
  /// What a second look at all the rows has found, if refits may rely on it.
  std::optional<FitReport> confirmed{};

  /// Whether a fit to moments alone is worth trying: it neither needs the rows nor can fail for want of them.
  bool may_skip_rows() const {
    if constexpr (quadratic) {
      if (settings.pooling.method() == Pooling::Method::fixed && settings.pooling.amount() == 0) return false;
    }
    return settings.shrinkage.method() != Shrinkage::Method::ledoit_wolf;
  }
};

/// Checks the options against all the data, since a refit sees only a part. The result refers to `classes`.
template <class Rule, class Options, class Label, class Rows>
Plan<Rule> checked_plan(const Options& options, const std::vector<Label>& classes, const Rows& X) {
  Plan<Rule> plan{settings_of(options), options.priors};
  if constexpr (!Plan<Rule>::quadratic) plan.components = options.components;
  plan.settings.name = namer_of(classes);
  require_data(X);
  require_fittable(size_of(classes), matrix_order(X.rows, X.cols), plan.settings);
  checked_priors(plan.priors, Vector::Ones(size_of(classes)));
  require_discriminants(plan.components, size_of(classes), X.cols);
  return plan;
}

}  // namespace separa::detail
