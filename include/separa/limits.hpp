// Limits past which a row is a stranger: it resembles none that the model was fitted to.
//
// Training rows lie nearer to a model than new ones do, by far if there are few rows for the features, and
// real rows are not Gaussian. So each limit is a quantile over rows that were held out of the fit.
#pragma once

#include <algorithm>
#include <type_traits>
#include <vector>

#include "separa/detail/core/input/gather.hpp"
#include "separa/detail/modules/limits/held_out.hpp"
#include "separa/detail/modules/limits/pca_limits.hpp"
#include "separa/explain.hpp"
#include "separa/folds.hpp"

namespace separa {

/// The values of T^2 and of Q that new rows stay within, each with probability `level`, under
/// `fit_pca(X, options)`. Rows that belong together, such as replicates, must share a fold.
///
///     auto limits = separa::pca_limits(X, separa::Folds::grouped(samples, 10), options);
///     bool stranger = separa::q_residuals(pca, row)(0) > limits.q;
template <class Derived>
PcaLimits pca_limits(const Eigen::EigenBase<Derived>& X, const Folds& folds, PcaOptions options,
                     double level = 0.95) {
  detail::require_level(level);
  const auto pca = fit_pca(X.derived(), options);
  const Index components = pca.variances().size();
  if (components == 0) detail::fail(ErrorCode::singular, "all rows are equal, so PCA has no limits");
  options.variance_fraction.reset();  // Every fold must have the model's own number of components.

  const auto rows = detail::rows_of(X.derived());
  const auto take = row_copier(rows);
  detail::Draws t2;
  detail::Draws q;
  const std::vector<int> one_class(static_cast<std::size_t>(X.rows()));
  detail::for_each_split(folds.assign(one_class), folds.count(), [&](const auto& training, const auto& held) {
    detail::require_rows_for_components(detail::size_of(training), components, options.center);
    options.components = components;
    const auto without = fit_pca(take(training), options);
    const auto held_rows = take(held);
    for (const auto value : hotelling_t2(without, held_rows)) t2.add(value);
    for (const auto value : q_residuals(without, held_rows)) q.add(value);
  });
  return {detail::limit_of(t2, level),
          detail::larger(detail::limit_of(q, level), detail::negligible_q(detail::Access::fitted(pca)))};
}

/// The distance from the nearest class, `model.mahalanobis(X).rowwise().minCoeff()`, that new rows stay
/// within with probability `level`. `fit(rows, labels, weights)` is as in `cross_validate`.
template <class Derived, class Labels, class Weights, class Fit, detail::IfWeights<Weights> = 0>
double distance_limit(const Eigen::EigenBase<Derived>& X, const Labels& y, const Weights& weights,
                      const Folds& folds, const Fit& fit, double level = 0.95) {
  detail::require_level(level);
  const auto rows = detail::rows_of(X.derived());
  detail::require_data(rows.view());
  const auto take = row_copier(rows);
  const detail::WeightedLabels<detail::LabelOf<Labels>> all(y, weights, X.rows());
  const auto weight = [&all](Index i) { return all.weights() != nullptr ? all.weights()[i] : 1; };
  const auto label = [&all](Index i) { return all.classes()[all.codes()[i]]; };

  std::vector<Index> fold_of = folds.assign(y);
  for (Index i = 0; i < X.rows(); ++i) {
    if (weight(i) == 0) detail::at(fold_of, i) = detail::in_no_fold;
  }
  detail::Draws nearest;
  detail::for_each_split(fold_of, folds.count(), [&](const auto& training, const auto& held) {
    std::vector<detail::LabelOf<Labels>> labels;
    std::vector<double> own_weights;
    for (const Index i : training) {
      labels.push_back(label(i));
      own_weights.push_back(weight(i));
    }
    const auto training_rows = take(training);
    const auto model = [&] {
      if constexpr (std::is_same_v<Weights, detail::Unweighted>) {
        return fit(training_rows, labels);
      } else {
        return fit(training_rows, labels, own_weights);
      }
    }();
    const auto distances = model.mahalanobis(take(held));
    for (Index i = 0; i < distances.rows(); ++i) {
      // A row whose whole class was held out is a stranger to this model, but not to that of all rows.
      const Index row = detail::at(held, i);
      if (!std::binary_search(model.classes().begin(), model.classes().end(), label(row))) continue;
      nearest.add(distances.row(i).minCoeff(), weight(row));
    }
  });
  return detail::limit_of(nearest, level);
}

/// Without weights, by `fit(rows, labels)`.
///
///     auto fit = [](const auto& rows, const auto& labels) { return separa::fit_lda(rows, labels); };
///     double limit = separa::distance_limit(X, y, separa::Folds::grouped(samples, 10), fit);
template <class Input, class Labels, class Fit, detail::IfMatrix<Input> = 0>
double distance_limit(const Input& X, const Labels& y, const Folds& folds, const Fit& fit,
                      double level = 0.95) {
  return distance_limit(X, y, detail::Unweighted{}, folds, fit, level);
}

}  // namespace separa
