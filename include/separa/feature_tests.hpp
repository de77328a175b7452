// F tests of each feature: alone, and given all the others.
#pragma once

#include <vector>

#include "separa/class_moments.hpp"
#include "separa/detail/core/input/refusals.hpp"
#include "separa/detail/modules/selection/class_scatter.hpp"
#include "separa/explain.hpp"
#include "separa/manova.hpp"

namespace separa {

/// Each feature's one-way analysis of variance, from `PooledMoments` or `ClassMoments`. The `statistic` is
/// its own Wilks' lambda. A constant has an F of 0.
template <class Label, detail::Scatter Kind>
std::vector<FTest> univariate_f(const LabeledMoments<Label, Kind>& moments) {
  return detail::class_scatter_of(detail::Access::statistic(moments)).tests();
}

/// From rows.
template <class Derived, class Labels, class Weights = detail::Unweighted>
std::vector<FTest> univariate_f(const Eigen::EigenBase<Derived>& X, const Labels& y,
                                const Weights& weights = {}) {
  if (X.cols() > 0 && X.cols() <= detail::smaller(X.rows(), detail::scatter_columns_a_pass)) {
    return univariate_f(PooledMoments<detail::LabelOf<Labels>>(X.cols()).add(X, y, weights));
  }
  const detail::LabeledData<Derived, Labels> data(X, y, weights);
  return class_scatter_of(data.sample(), detail::size_of(data.classes())).tests();
}

/// `f_to_remove` of an `Lda` or a `Fisher`, with degrees of freedom and p-values. The `statistic` is the
/// partial Wilks' lambda.
template <class Model>
std::vector<FTest> f_to_remove_tests(const Model& model) {
  const auto f = f_to_remove(model);
  const FitReport report = detail::unshrunk(*detail::Access::fitted(model).estimate, "F-to-remove").report;
  const Index used = report.rank + detail::size_of(report.separating_features) + report.separating_directions;
  const auto df1 = static_cast<double>(model.counts().size() - 1);
  const double df2 = detail::larger(model.counts().sum() - df1 - static_cast<double>(used), 1.0);
  std::vector<FTest> tests;
  for (Index j = 0; j < f.size(); ++j) {
    const double ratio = static_cast<double>(f(j)) * df1 / df2;
    tests.push_back(detail::f_test(1 / (1 + ratio), ratio, df1, df2));
  }
  return tests;
}

template <class Input, class... Rest>
detail::NeedsComplete<Input> univariate_f(const Input&, const Rest&...);

}  // namespace separa
