// Cross-validation of any classifier on any kind of rows: each fold's model is fitted to a copy.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "separa/detail/core/input/posteriors.hpp"
#include "separa/detail/modules/validation/decide.hpp"

namespace separa::detail {

template <class Model, class Rows, class = void>
inline constexpr bool has_log_posteriors = false;
template <class Model, class Rows>
inline constexpr bool has_log_posteriors<
    Model, Rows,
    std::void_t<decltype(std::declval<const Model&>().predict_log_proba(std::declval<Rows>()))>> = true;

/// From the model if it has them, and otherwise from its posteriors.
template <class Scalar, class Model, class Rows>
MatrixOf<Scalar> log_posteriors_of(const Model& model, const Rows& rows, Index count) {
  constexpr auto least = static_cast<Scalar>(log_of_zero<Scalar>);
  MatrixOf<Scalar> logs;
  if constexpr (has_log_posteriors<Model, const Rows&>) {
    logs = model.predict_log_proba(rows).template cast<Scalar>();
    for (Index i = 0; i < logs.size(); ++i) logs(i) = logs(i) < least ? least : logs(i);
    MatrixOf<Scalar> posteriors = logs;
    for (Index i = 0; i < logs.size(); ++i) posteriors(i) = std::exp(logs(i));
    require_posteriors(view(posteriors), count, size_of(model.classes()));
  } else {
    logs = model.predict_proba(rows).template cast<Scalar>();
    require_posteriors(view(logs), count, size_of(model.classes()));
    for (Index i = 0; i < logs.size(); ++i) logs(i) = logs(i) > 0 ? std::log(logs(i)) : least;
  }
  return logs;
}

/// The held-out log posteriors of rows that are in the folds `fold_of`, of `count`. `take(indices)` copies
/// rows. `fit(rows, labels)` makes a classifier of them, with the weights as a third argument if `Weighted`.
template <class Scalar, bool Weighted, class Label, class Take, class Fit>
MatrixOf<Scalar> refit_each_fold(const WeightedLabels<Label>& all, const VectorOf<std::uint32_t>& fold_of,
                                 Index count, const Take& take, const Fit& fit) {
  if (all.classes().empty()) fail_without_weight();
  auto result = allocate<MatrixOf<Scalar>>(fold_of.size(), size_of(all.classes()));
  for (Index fold = 0; fold < count; ++fold) {
    std::vector<Index> training;
    std::vector<Index> held;
    std::vector<Label> labels;
    std::vector<double> weights;
    for (Index i = 0; i < fold_of.size(); ++i) {
      if (static_cast<Index>(fold_of(i)) == fold) {
        held.push_back(i);
      } else if (!Weighted || all.weights()[i] > 0) {
        training.push_back(i);
        labels.push_back(all.classes()[all.codes()[i]]);
        if (Weighted) weights.push_back(all.weights()[i]);
      }
    }
    const auto rows = take(training);
    const auto model = [&] {
      if constexpr (Weighted) {
        return fit(rows, labels, weights);
      } else {
        return fit(rows, labels);
      }
    }();
    const MatrixOf<Scalar> logs = log_posteriors_of<Scalar>(model, take(held), size_of(held));
    std::vector<Index> known;
    for (const Label& label : model.classes()) known.push_back(index_of(all.classes(), label));
    record_log_posteriors(result, view(logs), known, held.data());
  }
  return result;
}

}  // namespace separa::detail
