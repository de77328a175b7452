// Leave-one-out validation: each row is judged by the model of all the others.
#pragma once

#include <utility>

#include "separa/detail/modules/validation/incomplete.hpp"
#include "separa/detail/modules/validation/instances.hpp"
#include "separa/detail/modules/validation/leave_one_out.hpp"
#include "separa/lda.hpp"
#include "separa/qda.hpp"
#include "separa/validation.hpp"

namespace separa {
namespace detail {

template <class Derived, class Labels, class Weights, class Options>
auto leave_one_out(const Eigen::EigenBase<Derived>& X, const Labels& y, const Weights& weights,
                   const Options& options) {
  require_real_weights<Weights>();
  using Rule = RuleFor<Options, ScalarOf<Derived>>;
  const LabeledData<Derived, Labels> data(X, y, weights);
  const auto plan = checked_plan<Rule>(options, data.classes(), data.sample().X);
  LeaveOneOut<Rule, decltype(data.sample())> validator(data.sample(), size_of(data.classes()), plan);
  return decide<Validation<ScalarOf<Derived>, LabelOf<Labels>>>(std::move(validator).run(), data);
}

}  // namespace detail

/// Whether leave-one-out of a model with this report refits every row, so that folds are much cheaper.
inline bool leave_one_out_refits(const FitReport& report) { return !detail::has_downdate(report); }

/// What `fit_lda` without each row predicts for it, exactly. The priors stay those of the fit to all rows, as
/// does a Ledoit-Wolf or OAS amount. A model that tunes itself does so anew each time. A row is left out with
/// all of its weight.
///
///     auto loo = separa::leave_one_out_lda(X, y);
///     std::cout << separa::confusion_matrix(y, loo.predictions);
template <class Derived, class Labels, class Weights, detail::IfWeights<Weights> = 0>
Validation<detail::ScalarOf<Derived>, detail::LabelOf<Labels>> leave_one_out_lda(
    const Eigen::EigenBase<Derived>& X, const Labels& y, const Weights& weights,
    const LdaOptions& options = {}) {
  return detail::leave_one_out(X, y, weights, options);
}

template <class Input, class Labels, detail::IfMatrix<Input> = 0>
auto leave_one_out_lda(const Input& X, const Labels& y, const LdaOptions& options = {}) {
  return leave_one_out_lda(X, y, detail::Unweighted{}, options);
}

/// Likewise for `fit_qda`. Amounts of pooling from a formula stay too, except where they would leave a class
/// singular: that row's model is pooled automatically.
template <class Derived, class Labels, class Weights, detail::IfWeights<Weights> = 0>
Validation<detail::ScalarOf<Derived>, detail::LabelOf<Labels>> leave_one_out_qda(
    const Eigen::EigenBase<Derived>& X, const Labels& y, const Weights& weights,
    const QdaOptions& options = {}) {
  return detail::leave_one_out(X, y, weights, options);
}

template <class Input, class Labels, detail::IfMatrix<Input> = 0>
auto leave_one_out_qda(const Input& X, const Labels& y, const QdaOptions& options = {}) {
  return leave_one_out_qda(X, y, detail::Unweighted{}, options);
}

}  // namespace separa
