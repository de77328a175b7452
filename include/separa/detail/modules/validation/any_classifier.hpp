// Cross-validation of any classifier on any kind of rows: each fold's model is fitted to a copy.
#pragma once

#include <cstdint>
#include <type_traits>
#include <vector>

#include "separa/detail/core/input/posteriors.hpp"
#include "separa/detail/modules/validation/decide.hpp"

namespace separa::detail {

/// The held-out posteriors of rows that are in the folds `fold_of`, of `count`. `take(indices)` copies rows.
/// `fit(rows, labels)` makes a classifier of them, with the weights as a third argument if `Weighted`.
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
    const MatrixOf<Scalar> posteriors = model.predict_proba(take(held)).template cast<Scalar>();
    require_posteriors(view(posteriors), size_of(held), size_of(model.classes()));
    std::vector<Index> known;
    for (const Label& label : model.classes()) known.push_back(index_of(all.classes(), label));
    record_posteriors(result, view(posteriors), known, held.data());
  }
  return result;
}

}  // namespace separa::detail
