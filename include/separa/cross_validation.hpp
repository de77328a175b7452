// K-fold cross-validation, and the choice of options by it.
#pragma once

#include <algorithm>
#include <type_traits>
#include <utility>
#include <vector>

#include "separa/detail/modules/validation/any_classifier.hpp"
#include "separa/detail/modules/validation/cross_validator.hpp"
#include "separa/detail/modules/validation/incomplete.hpp"
#include "separa/detail/modules/validation/instances.hpp"
#include "separa/folds.hpp"
#include "separa/lda.hpp"
#include "separa/qda.hpp"
#include "separa/validation.hpp"

namespace separa {

/// The candidate with the fewest validation errors. A tie goes to the first.
template <class Options>
struct Choice {
  Options options;
  Index index = 0;                    ///< Its place among the candidates.
  std::vector<Index> errors;          ///< Of every candidate.
  std::vector<double> error_rates{};  ///< Likewise. With weights, these decide.
};

namespace detail {

struct FoldAccess {
  /// Each row's fold. Weights can drop a class from `labels`, but do not change the folds.
  template <class Labels, class Label>
  static auto numbers(const Folds& folds, const Labels& y, const WeightedLabels<Label>& labels, Index rows) {
    if (labels.weights() != nullptr) return folds.numbers(y);
    return folds.numbers(labels.codes(), rows, size_of(labels.classes()));
  }
};

/// `cross_validate` on any kind of X, which has `rows` rows. `take(indices)` copies some of them, as whatever
/// `fit` and its classifier's `predict_proba` accept. The weights may be `Unweighted`.
template <class Scalar, class Take, class Labels, class Weights, class Fit>
Validation<Scalar, LabelOf<Labels>> validate_copies(Index rows, const Take& take, const Labels& y,
                                                    const Weights& weights, const Folds& folds,
                                                    const Fit& fit) {
  require_real_weights<Weights>();
  constexpr bool weighted = !std::is_same_v<Weights, Unweighted>;
  const WeightedLabels<LabelOf<Labels>> labels(y, weights, rows);
  const auto fold_of = FoldAccess::numbers(folds, y, labels, rows);
  return decide<Validation<Scalar, LabelOf<Labels>>>(
      refit_each_fold<Scalar, weighted>(labels, fold_of, folds.count(), take, fit), labels);
}

/// Returns a function that gives a plan's `Validation`. It refers to the data.
template <class Rule, class Derived, class Labels>
auto make_validator(const LabeledData<Derived, Labels>& data, const Labels& y, const Folds& folds) {
  const Index rows = data.sample().X.rows;
  const Index classes = size_of(data.classes());
  CrossValidator<Rule, decltype(data.sample())> validator(
      data.sample(), classes, {FoldAccess::numbers(folds, y, data, rows), folds.count()});
  return [&data, rows, classes, folded = std::move(validator)](const Plan<Rule>& plan) mutable {
    auto posteriors = allocate<MatrixOf<ScalarOf<Derived>>>(rows, classes);
    folded.run(plan, posteriors);
    return decide<Validation<ScalarOf<Derived>, LabelOf<Labels>>>(std::move(posteriors), data);
  };
}

template <class Derived, class Labels, class Weights, class Options>
auto validate_folds(const Eigen::EigenBase<Derived>& X, const Labels& y, const Weights& weights,
                    const Folds& folds, const Options& options) {
  require_real_weights<Weights>();
  using Rule = RuleFor<Options, ScalarOf<Derived>>;
  const LabeledData<Derived, Labels> data(X, y, weights);
  const auto plan = checked_plan<Rule>(options, data.classes(), data.sample().X);
  return make_validator<Rule>(data, y, folds)(plan);
}

/// `validate(i)` returns the `Validation` of candidate i.
template <class Options, class Validate>
Choice<Options> best_of(const std::vector<Options>& candidates, const Validate& validate) {
  if (candidates.empty()) fail(ErrorCode::invalid_option, "there are no candidates to choose from");
  std::vector<Index> errors;
  std::vector<double> rates;
  for (Index i = 0; i < size_of(candidates); ++i) {
    const auto result = validate(i);
    errors.push_back(result.errors);
    rates.push_back(result.error_rate());
  }
  const Index best = std::min_element(rates.begin(), rates.end()) - rates.begin();
  return {at(candidates, best), best, std::move(errors), std::move(rates)};
}

template <class Derived, class Labels, class Weights, class Options>
Choice<Options> choose(const Eigen::EigenBase<Derived>& X, const Labels& y, const Weights& weights,
                       const Folds& folds, const std::vector<Options>& candidates) {
  require_real_weights<Weights>();
  using Rule = RuleFor<Options, ScalarOf<Derived>>;
  const LabeledData<Derived, Labels> data(X, y, weights);
  std::vector<Plan<Rule>> plans;
  plans.reserve(candidates.size());
  for (const Options& options : candidates) {
    plans.push_back(checked_plan<Rule>(options, data.classes(), data.sample().X));
  }
  auto validate = make_validator<Rule>(data, y, folds);
  return best_of(candidates, [&](Index i) { return validate(at(plans, i)); });
}

}  // namespace detail

/// What `fit_lda` without each fold predicts for that fold's rows. Whatever the options leave to the data,
/// such as the priors, each fit takes from its own rows. A row is held out with all of its weight.
///
///     auto cv = separa::cross_validate_lda(X, y, 10);
///     double rate = cv.error_rate();
template <class Derived, class Labels, class Weights, detail::IfWeights<Weights> = 0>
Validation<detail::ScalarOf<Derived>, detail::LabelOf<Labels>> cross_validate_lda(
    const Eigen::EigenBase<Derived>& X, const Labels& y, const Weights& weights,
    const Folds& folds = Folds::stratified(), const LdaOptions& options = {}) {
  return detail::validate_folds(X, y, weights, folds, options);
}

template <class Input, class Labels, detail::IfMatrix<Input> = 0>
auto cross_validate_lda(const Input& X, const Labels& y, const Folds& folds = Folds::stratified(),
                        const LdaOptions& options = {}) {
  return cross_validate_lda(X, y, detail::Unweighted{}, folds, options);
}

/// Likewise for `fit_qda`.
template <class Derived, class Labels, class Weights, detail::IfWeights<Weights> = 0>
Validation<detail::ScalarOf<Derived>, detail::LabelOf<Labels>> cross_validate_qda(
    const Eigen::EigenBase<Derived>& X, const Labels& y, const Weights& weights,
    const Folds& folds = Folds::stratified(), const QdaOptions& options = {}) {
  return detail::validate_folds(X, y, weights, folds, options);
}

template <class Input, class Labels, detail::IfMatrix<Input> = 0>
auto cross_validate_qda(const Input& X, const Labels& y, const Folds& folds = Folds::stratified(),
                        const QdaOptions& options = {}) {
  return cross_validate_qda(X, y, detail::Unweighted{}, folds, options);
}

/// Cross-validates each candidate, on folds whose moments are computed once.
template <class Derived, class Labels, class Weights, detail::IfWeights<Weights> = 0>
Choice<LdaOptions> choose_lda(const Eigen::EigenBase<Derived>& X, const Labels& y, const Weights& weights,
                              const Folds& folds, const std::vector<LdaOptions>& candidates) {
  return detail::choose(X, y, weights, folds, candidates);
}

template <class Input, class Labels, detail::IfMatrix<Input> = 0>
Choice<LdaOptions> choose_lda(const Input& X, const Labels& y, const Folds& folds,
                              const std::vector<LdaOptions>& candidates) {
  return choose_lda(X, y, detail::Unweighted{}, folds, candidates);
}

template <class Derived, class Labels, class Weights, detail::IfWeights<Weights> = 0>
Choice<QdaOptions> choose_qda(const Eigen::EigenBase<Derived>& X, const Labels& y, const Weights& weights,
                              const Folds& folds, const std::vector<QdaOptions>& candidates) {
  return detail::choose(X, y, weights, folds, candidates);
}

template <class Input, class Labels, detail::IfMatrix<Input> = 0>
Choice<QdaOptions> choose_qda(const Input& X, const Labels& y, const Folds& folds,
                              const std::vector<QdaOptions>& candidates) {
  return choose_qda(X, y, detail::Unweighted{}, folds, candidates);
}

/// Cross-validates any classifier on weighted rows, by `fit(rows, labels, weights)`.
template <class Derived, class Labels, class Weights, class Fit>
Validation<detail::ScalarOf<Derived>, detail::LabelOf<Labels>> cross_validate(
    const Eigen::EigenBase<Derived>& X, const Labels& y, const Weights& weights, const Folds& folds,
    const Fit& fit) {
  using Scalar = detail::ScalarOf<Derived>;
  if constexpr (detail::may_be_incomplete<Derived>) {
    const detail::LabeledData<Derived, Labels> data(X, y, weights);
    return detail::validate_copies<Scalar>(X.rows(), fold_copier(data, data.sample()), y, weights, folds,
                                           fit);
  } else {
    const auto rows = detail::rows_of(X.derived());
    detail::require_data(rows.view());
    return detail::validate_copies<Scalar>(X.rows(), row_copier(rows), y, weights, folds, fit);
  }
}

/// Cross-validates any classifier. `fit(rows, labels)` gets a matrix of the same kind as X, and a
/// `std::vector`, copied for each fold, and returns something with ascending `classes()` and
/// `predict_proba(rows)`.
///
///     separa::cross_validate(X, y, folds, [](const auto& rows, const auto& labels) {
///       return separa::fit_mda(rows, labels);
///     });
template <class Input, class Labels, class Fit, detail::IfMatrix<Input> = 0>
auto cross_validate(const Input& X, const Labels& y, const Folds& folds, const Fit& fit) {
  return cross_validate(X, y, detail::Unweighted{}, folds, fit);
}

}  // namespace separa
