// The refits behind validation on rows with holes.
#pragma once

#include <algorithm>
#include <numeric>
#include <type_traits>
#include <vector>

#include "separa/detail/evaluation/validation/any_classifier.hpp"
#include "separa/detail/models/missing/fit.hpp"
#include "separa/detail/models/missing/scorer.hpp"

namespace separa::detail {

/// Refuses what a fit to all rows would, while the message can still name the caller's own row.
template <class T, int Dim, class Label>
void require_validatable(const WithMissing<T, Dim>& X, const WeightedLabels<Label>& labels) {
  const IncompleteSample<T> data = rows_of(X).sample(labels.codes(), labels.checked_weights());
  require_data(data.sample.X);
  if (!has_holes(data.sample.X) || labels.classes().empty()) return;
  ObservedCells<>(data, size_of(labels.classes()), namer_of(labels.classes()));
}

template <class T, int Dim>
auto fold_taker(const WithMissing<T, Dim>& X) {
  return [&all = Access::rows(X)](const std::vector<Index>& rows) {
    return owning_with_missing(select_rows(all.cells, rows), all.options, /*is_fold=*/true);
  };
}

/// Fits `Model` to the rows outside a fold, which may lack some of the classes.
template <class Model, class Label, class Options>
struct FoldFit {
  const std::vector<Label>& classes;
  Options options;

  template <class Rows, class Weights = Unweighted>
  Model operator()(const Rows& rows, const std::vector<Label>& y, const Weights& weights = {}) const {
    Options own = options;
    own.priors.clear();
    Fitted<Label> fitted = fit_gaussians(own, rows, y, weights);
    if (!options.priors.empty()) {
      const Vector all = checked_priors(options.priors, filled(size_of(classes), 1));
      for (const Label& label : fitted.classes) own.priors.push_back(all(index_of<Label>(classes, label)));
      fitted = fitted.with_priors(own.priors);
    }
    if (fitted.components) {
      require_discriminants(fitted.components, size_of(classes), rows.cols());
      fitted.components = smaller(*fitted.components, size_of(fitted.classes) - 1);
    }
    return Access::make<Model>(fitted);
  }
};

/// Each row's posteriors under a refit without it, with the priors of all rows.
template <class Model, bool Weighted, class T, int Dim, class Label, class Options>
MatrixOf<T> refit_each_row(const WithMissing<T, Dim>& X, const WeightedLabels<Label>& labels,
                           Options options) {
  const Sample<T> sample = rows_of(X).sample(labels.codes(), labels.checked_weights()).sample;
  if (options.priors.empty() && !labels.classes().empty()) {
    const Vector counts = class_weights(sample, size_of(labels.classes()));
    options.priors.assign(counts.begin(), counts.end());
  }
  VectorOf<std::uint32_t> folds(X.rows());
  std::iota(folds.data(), folds.data() + folds.size(), 0U);
  return refit_each_fold<T, Weighted>(labels, folds, X.rows(), fold_taker(X),
                                      FoldFit<Model, Label, Options>{labels.classes(), options});
}

}  // namespace separa::detail
