// Leave-one-out validation: each row is judged by the model of all the others.
#pragma once

#include <utility>

#include "separa/detail/evaluation/validation/leave_one_out.hpp"
#include "separa/lda.hpp"
#include "separa/qda.hpp"
#include "separa/validation.hpp"

namespace separa {
namespace detail {

template <class Rule, class Derived, class Labels, class Options>
auto leave_one_out(const Eigen::DenseBase<Derived>& X, const Labels& y, const Options& options) {
  const LabeledData<Derived, Labels> data(X, y, Unweighted{});
  const auto plan = checked_plan<Rule>(options, data.classes(), data.sample().X);
  LeaveOneOut<Rule, ValueOf<Derived>> validator(data.sample(), size_of(data.classes()), plan);
  return decide<Validation<ScalarOf<Derived>, LabelOf<Labels>>>(std::move(validator).run(), data);
}

}  // namespace detail

/// What `fit_lda` without each row predicts for it, exactly. The priors and the amount of shrinkage stay
/// those of the fit to all rows.
///
///     auto loo = separa::leave_one_out_lda(X, y);
///     std::cout << separa::confusion_matrix(y, loo.predictions);
template <class Derived, class Labels>
Validation<detail::ScalarOf<Derived>, detail::LabelOf<Labels>> leave_one_out_lda(
    const Eigen::DenseBase<Derived>& X, const Labels& y, const LdaOptions& options = {}) {
  return detail::leave_one_out<detail::LinearRule<detail::ScalarOf<Derived>>>(X, y, options);
}

/// Likewise for `fit_qda`. The amounts of pooling stay too, as does the variance of a feature that is
/// constant in a class. Where that would leave a class singular, the row's model is pooled automatically.
template <class Derived, class Labels>
Validation<detail::ScalarOf<Derived>, detail::LabelOf<Labels>> leave_one_out_qda(
    const Eigen::DenseBase<Derived>& X, const Labels& y, const QdaOptions& options = {}) {
  return detail::leave_one_out<detail::QuadraticRule<detail::ScalarOf<Derived>>>(X, y, options);
}

}  // namespace separa
