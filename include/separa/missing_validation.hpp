// Validation on data with missing values. Every fold runs EM anew, so no held-out cell reaches its model.
#pragma once

#include <type_traits>
#include <vector>

#include "separa/cross_validation.hpp"
#include "separa/detail/evaluation/validation/missing.hpp"
#include "separa/leave_one_out.hpp"
#include "separa/with_missing.hpp"

namespace separa {

/// `fit(rows, labels, weights)` gets its rows `with_missing`.
template <class Scalar, int Dim, class Labels, class Weights, class Fit>
auto cross_validate(const WithMissing<Scalar, Dim>& X, const Labels& y, const Weights& weights,
                    const Folds& folds, const Fit& fit) {
  detail::require_validatable(X, detail::WeightedLabels<detail::LabelOf<Labels>>(y, weights, X.rows()));
  return detail::validate_copies<Scalar>(X.rows(), detail::fold_taker(X), y, weights, folds, fit);
}

namespace detail {

template <class Options, class Scalar, class Label>
using ModelFor =
    std::conditional_t<std::is_same_v<Options, LdaOptions>, Lda<Scalar, Label>, Qda<Scalar, Label>>;

template <class Scalar, int Dim, class Labels, class Weights, class Options>
auto validate_incomplete(const WithMissing<Scalar, Dim>& X, const Labels& y, const Weights& weights,
                         const Folds& folds, const Options& options) {
  using Label = LabelOf<Labels>;
  const WeightedLabels<Label> labels(y, weights, X.rows());
  const FoldFit<ModelFor<Options, Scalar, Label>, Label, Options> fit{labels.classes(), options};
  return separa::cross_validate(X, y, weights, folds, fit);
}

template <class Scalar, int Dim, class Labels, class Weights, class Options>
auto leave_incomplete_out(const WithMissing<Scalar, Dim>& X, const Labels& y, const Weights& weights,
                          const Options& options) {
  using Label = LabelOf<Labels>;
  const WeightedLabels<Label> labels(y, weights, X.rows());
  require_validatable(X, labels);
  constexpr bool weighted = !std::is_same_v<Weights, Unweighted>;
  return decide<Validation<Scalar, Label>>(
      refit_each_row<ModelFor<Options, Scalar, Label>, weighted>(X, labels, options), labels);
}

}  // namespace detail

template <class Scalar, int Dim, class Labels, class Weights, detail::IfWeights<Weights> = 0>
auto cross_validate_lda(const WithMissing<Scalar, Dim>& X, const Labels& y, const Weights& weights,
                        const Folds& folds = Folds::stratified(), const LdaOptions& options = {}) {
  return detail::validate_incomplete(X, y, weights, folds, options);
}

template <class Scalar, int Dim, class Labels, class Weights, detail::IfWeights<Weights> = 0>
auto cross_validate_qda(const WithMissing<Scalar, Dim>& X, const Labels& y, const Weights& weights,
                        const Folds& folds = Folds::stratified(), const QdaOptions& options = {}) {
  return detail::validate_incomplete(X, y, weights, folds, options);
}

template <class Scalar, int Dim, class Labels, class Weights>
Choice<LdaOptions> choose_lda(const WithMissing<Scalar, Dim>& X, const Labels& y, const Weights& weights,
                              const Folds& folds, const std::vector<LdaOptions>& candidates) {
  return detail::best_of(candidates, [&](Index i) {
    return cross_validate_lda(X, y, weights, folds, detail::at(candidates, i));
  });
}

template <class Scalar, int Dim, class Labels, class Weights>
Choice<QdaOptions> choose_qda(const WithMissing<Scalar, Dim>& X, const Labels& y, const Weights& weights,
                              const Folds& folds, const std::vector<QdaOptions>& candidates) {
  return detail::best_of(candidates, [&](Index i) {
    return cross_validate_qda(X, y, weights, folds, detail::at(candidates, i));
  });
}

/// There is no closed form with holes, so this takes a fit for each row. The priors stay those of all rows.
template <class Scalar, int Dim, class Labels, class Weights, detail::IfWeights<Weights> = 0>
auto leave_one_out_lda(const WithMissing<Scalar, Dim>& X, const Labels& y, const Weights& weights,
                       const LdaOptions& options = {}) {
  const auto cells = detail::Access::rows(X).cells;
  return detail::has_holes(cells) ? detail::leave_incomplete_out(X, y, weights, options)
                                  : leave_one_out_lda(detail::as_matrix(cells), y, weights, options);
}

template <class Scalar, int Dim, class Labels, class Weights, detail::IfWeights<Weights> = 0>
auto leave_one_out_qda(const WithMissing<Scalar, Dim>& X, const Labels& y, const Weights& weights,
                       const QdaOptions& options = {}) {
  const auto cells = detail::Access::rows(X).cells;
  return detail::has_holes(cells) ? detail::leave_incomplete_out(X, y, weights, options)
                                  : leave_one_out_qda(detail::as_matrix(cells), y, weights, options);
}

}  // namespace separa
