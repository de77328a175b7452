// K-fold cross-validation, and the choice of options by it.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "separa/detail/evaluation/validation/cross_validator.hpp"
#include "separa/detail/input/posteriors.hpp"
#include "separa/folds.hpp"
#include "separa/lda.hpp"
#include "separa/qda.hpp"
#include "separa/validation.hpp"

namespace separa {

/// The candidate with the fewest validation errors. A tie goes to the first.
template <class Options>
struct Choice {
  Options options;
  Index index = 0;            ///< Its place among the candidates.
  std::vector<Index> errors;  ///< Of every candidate.
};

namespace detail {

template <class Rule, class T>
CrossValidator<Rule, T> make_validator(const Sample<T>& sample, Index classes, const Plan& plan,
                                       const Folds& folds) {
  return {sample, classes, plan.scatter(), folds.assign(sample.codes, sample.X.rows, classes), folds.count()};
}

template <class Rule, class Derived, class Labels, class Options>
auto validate_folds(const Eigen::DenseBase<Derived>& X, const Labels& y, const Folds& folds,
                    const Options& options) {
  const LabeledData<Derived, Labels> data(X, y, Unweighted{});
  const Plan plan = checked_plan(options, data.classes(), data.sample().X);
  auto validator = make_validator<Rule>(data.sample(), size_of(data.classes()), plan, folds);
  return validate(data.sample(), data.classes(), [&](auto& verdicts) { validator.run(plan, verdicts); });
}

template <class Rule, class Derived, class Labels, class Options>
Choice<Options> choose(const Eigen::DenseBase<Derived>& X, const Labels& y, const Folds& folds,
                       const std::vector<Options>& candidates) {
  if (candidates.empty()) fail(ErrorCode::invalid_option, "there are no candidates to choose from");
  const LabeledData<Derived, Labels> data(X, y, Unweighted{});
  std::vector<Plan> plans;
  plans.reserve(candidates.size());
  for (const Options& options : candidates) {
    plans.push_back(checked_plan(options, data.classes(), data.sample().X));
  }
  auto validator = make_validator<Rule>(data.sample(), size_of(data.classes()), plans.front(), folds);
  std::vector<Index> errors;
  errors.reserve(plans.size());
  for (const Plan& plan : plans) {
    Verdicts verdicts(data.sample(), size_of(data.classes()));
    validator.run(plan, verdicts);
    errors.push_back(verdicts.errors());
  }
  const Index best = std::min_element(errors.begin(), errors.end()) - errors.begin();
  return {at(candidates, best), best, std::move(errors)};
}

}  // namespace detail

/// What `fit_lda` without each fold predicts for that fold's rows. Whatever the options leave to the data,
/// such as the priors, each fit takes from its own rows.
///
///     auto cv = separa::cross_validate_lda(X, y, separa::Folds::stratified(10));
///     double rate = cv.error_rate();
template <class Derived, class Labels>
Validation<detail::ScalarOf<Derived>, detail::LabelOf<Labels>> cross_validate_lda(
    const Eigen::DenseBase<Derived>& X, const Labels& y, const Folds& folds = Folds::stratified(),
    const LdaOptions& options = {}) {
  return detail::validate_folds<detail::LinearRule<detail::ScalarOf<Derived>>>(X, y, folds, options);
}

/// Likewise for `fit_qda`.
template <class Derived, class Labels>
Validation<detail::ScalarOf<Derived>, detail::LabelOf<Labels>> cross_validate_qda(
    const Eigen::DenseBase<Derived>& X, const Labels& y, const Folds& folds = Folds::stratified(),
    const QdaOptions& options = {}) {
  return detail::validate_folds<detail::QuadraticRule<detail::ScalarOf<Derived>>>(X, y, folds, options);
}

/// Cross-validates each candidate, on folds whose moments are computed once.
template <class Derived, class Labels>
Choice<LdaOptions> choose_lda(const Eigen::DenseBase<Derived>& X, const Labels& y, const Folds& folds,
                              const std::vector<LdaOptions>& candidates) {
  return detail::choose<detail::LinearRule<detail::ScalarOf<Derived>>>(X, y, folds, candidates);
}

template <class Derived, class Labels>
Choice<QdaOptions> choose_qda(const Eigen::DenseBase<Derived>& X, const Labels& y, const Folds& folds,
                              const std::vector<QdaOptions>& candidates) {
  return detail::choose<detail::QuadraticRule<detail::ScalarOf<Derived>>>(X, y, folds, candidates);
}

/// Cross-validates any classifier. `fit(rows, labels)` gets a matrix and a `std::vector`, copied for each
/// fold, and returns something with ascending `classes()` and `predict_proba(rows)`.
///
///     separa::cross_validate(X, y, folds, [](const auto& rows, const auto& labels) {
///       return separa::fit_mda(rows, labels);
///     });
template <class Derived, class Labels, class Fit>
Validation<detail::ScalarOf<Derived>, detail::LabelOf<Labels>> cross_validate(
    const Eigen::DenseBase<Derived>& X, const Labels& y, const Folds& folds, const Fit& fit) {
  using Scalar = detail::ScalarOf<Derived>;
  using Label = detail::LabelOf<Labels>;
  const detail::LabeledData<Derived, Labels> data(X, y, detail::Unweighted{});
  const auto sample = data.sample();
  const auto& classes = data.classes();
  detail::require_data(sample.X);
  detail::require_finite(sample.X);
  const auto fold_of = folds.assign(sample.codes, X.rows(), detail::size_of(classes));
  const auto copy = [&](const std::vector<Index>& rows) -> MatrixOf<Scalar> {
    return detail::as_matrix(sample.X)(rows, Eigen::seqN(0, X.cols()));
  };
  const auto judge = [&](Index fold, detail::Verdicts<Scalar>& verdicts) {
    std::vector<Index> training;
    std::vector<Index> held;
    std::vector<Label> labels;
    for (Index i = 0; i < X.rows(); ++i) (fold_of(i) == fold ? held : training).push_back(i);
    labels.reserve(training.size());
    for (const Index i : training) labels.push_back(classes[sample.codes[i]]);
    const MatrixOf<Scalar> rows = copy(training);
    const auto model = fit(rows, labels);
    const MatrixOf<Scalar> posteriors = model.predict_proba(copy(held)).template cast<Scalar>();
    detail::require_posteriors(detail::view(posteriors), detail::size_of(held),
                               detail::size_of(model.classes()));
    std::vector<int> known;
    for (const Label& label : model.classes()) {
      known.push_back(static_cast<int>(detail::index_of(classes, label)));
    }
    verdicts.record(detail::view(posteriors), known, 0, held.data());
  };
  return detail::validate(sample, classes, [&](auto& verdicts) {
    for (Index fold = 0; fold < folds.count(); ++fold) judge(fold, verdicts);
    verdicts.decide(0, X.rows());
  });
}

}  // namespace separa
