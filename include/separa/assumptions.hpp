// Checks what a classifier assumes. For LDA, that is one Gaussian cloud a class, and one covariance for all.
#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include "separa/detail/core/input/refusals.hpp"
#include "separa/detail/modules/checks/check.hpp"
#include "separa/finding.hpp"
#include "separa/mda.hpp"
#include "separa/pipeline.hpp"
#include "separa/qda.hpp"

namespace separa {

/// What speaks against LDA in these data, with at most one finding of each kind. Outliers are found first,
/// and the rest is judged without them. Data that meet the assumptions, with enough rows, nearly always give
/// no finding. `feature_names` has one name a column, or is empty.
///
///     for (const auto& finding : separa::check_assumptions(X, y)) std::cout << finding << '\n';
template <class Derived, class Labels>
std::vector<Finding> check_assumptions(const Eigen::DenseBase<Derived>& X, const Labels& y,
                                       const std::vector<std::string>& feature_names = {}) {
  return detail::check(detail::Assumed::lda, X, y, feature_names);
}

/// What speaks against a model that was fitted to these data. For `Lda` and `Fisher` it is the same as above.
template <class Scalar, class Label, int Dim, class Model, class Derived, class Labels>
std::vector<Finding> check_assumptions(const Classifier<Scalar, Label, Dim, Model>& model,
                                       const Eigen::DenseBase<Derived>& X, const Labels& y,
                                       const std::vector<std::string>& feature_names = {}) {
  detail::require_width(X.rows(), X.cols(), model.features());
  if constexpr (std::is_same_v<Model, Mda<Scalar, Label, Dim>>) {
    return detail::check_subclasses(static_cast<const Model&>(model), X, y, feature_names);
  } else {
    constexpr bool quadratic = std::is_same_v<Model, Qda<Scalar, Label, Dim>>;
    return detail::check(quadratic ? detail::Assumed::qda : detail::Assumed::lda, X, y, feature_names);
  }
}

/// A linear pipeline is checked on the columns of `preprocess(X)`. One with a kernel map assumes no shape, so
/// its raw columns are searched only for outliers and for a feature that gives the label away.
template <class Model, class Derived, class Labels>
std::vector<Finding> check_assumptions(const Pipeline<Model>& pipeline, const Eigen::DenseBase<Derived>& X,
                                       const Labels& y, const std::vector<std::string>& feature_names = {}) {
  detail::require_width(X.rows(), X.cols(), pipeline.features());
  if (!pipeline.is_linear()) return detail::check(detail::Assumed::kernel, X, y, feature_names);
  return check_assumptions(pipeline.classifier(), pipeline.preprocess(X), y,
                           pipeline.preprocessed_names(feature_names));
}

template <class Input, class... Rest>
detail::NeedsDense<Input> check_assumptions(const Input&, const Rest&...);
template <class Model, class Input, class Labels, class... Rest, class = decltype(&Model::features)>
detail::NeedsDense<Input> check_assumptions(const Model&, const Input&, const Labels&, const Rest&...);

}  // namespace separa
