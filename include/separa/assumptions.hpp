// Checks what a classifier assumes. For LDA, that is one Gaussian cloud a class, and one covariance for all.
#pragma once

#include <algorithm>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "separa/confusion.hpp"
#include "separa/detail/core/input/refusals.hpp"
#include "separa/detail/modules/checks/check.hpp"
#include "separa/detail/modules/checks/instances.hpp"
#include "separa/finding.hpp"
#include "separa/mda.hpp"
#include "separa/pipeline.hpp"
#include "separa/qda.hpp"

namespace separa {

/// What speaks against LDA in these data, with one finding for each kind and remedy. The outliers are those
/// of `find_outliers`, and the rest is judged without them. Data that meet the assumptions, with enough rows,
/// nearly always give no finding. `feature_names` has one name a column, or is empty. If rows are replicates,
/// `groups` has each one's subject, as for `Folds::given`. It too may be empty.
///
///     for (const auto& finding : separa::check_assumptions(X, y)) std::cout << finding << '\n';
template <class Derived, class Labels, class Groups = detail::Ungrouped>
std::vector<Finding> check_assumptions(const Eigen::DenseBase<Derived>& X, const Labels& y,
                                       const std::vector<std::string>& feature_names = {},
                                       const Groups& groups = {}) {
  return detail::check(detail::Assumed::lda, X, y, feature_names, groups);
}

/// The finding, if any, that a model all but never predicts some rare class. The table may be of any rows,
/// such as validated ones.
template <class Model, class Label, class Count>
std::vector<Finding> check_predictions(const Model& model, const ConfusionMatrix<Label, Count>& confusion) {
  std::vector<detail::ClassTally> tallies(model.classes().size());
  const std::vector<Label>& classes = confusion.classes();
  for (Index k = 0; k < detail::size_of(tallies); ++k) {
    const Label& label = detail::at(model.classes(), k);
    if (!std::binary_search(classes.begin(), classes.end(), label)) continue;
    const Index c = detail::position_of<Label>(classes, label);
    detail::at(tallies, k) = {static_cast<double>(confusion.counts().row(c).sum()),
                              static_cast<double>(confusion.counts().col(c).sum()),
                              static_cast<double>(confusion.counts()(c, c))};
  }
  return detail::never_predicted(tallies, model.priors().template cast<double>(),
                                 detail::namer_of(model.classes()));
}

/// What speaks against a model that was fitted to these data. For `Lda` and `Fisher` it is the same as
/// without the model, and then any class that it never predicts.
template <class Scalar, class Label, int Dim, class Model, class Derived, class Labels,
          class Groups = detail::Ungrouped>
std::vector<Finding> check_assumptions(const Classifier<Scalar, Label, Dim, Model>& model,
                                       const Eigen::DenseBase<Derived>& X, const Labels& y,
                                       const std::vector<std::string>& feature_names = {},
                                       const Groups& groups = {}) {
  detail::require_width(X.rows(), X.cols(), model.features());
  std::vector<Finding> findings;
  if constexpr (std::is_same_v<Model, Mda<Scalar, Label, Dim>>) {
    findings = detail::check_subclasses(static_cast<const Model&>(model), X, y, feature_names, groups);
  } else {
    constexpr bool quadratic = std::is_same_v<Model, Qda<Scalar, Label, Dim>>;
    findings =
        detail::check(quadratic ? detail::Assumed::qda : detail::Assumed::lda, X, y, feature_names, groups);
  }
  return detail::with_predictions(std::move(findings), model, X, y);
}

/// A linear pipeline is checked on the columns of `preprocess(X)`. One with a kernel map assumes no shape, so
/// its raw columns are searched only for outliers and for a feature that gives the label away.
template <class Model, class Derived, class Labels, class Groups = detail::Ungrouped>
std::vector<Finding> check_assumptions(const Pipeline<Model>& pipeline, const Eigen::DenseBase<Derived>& X,
                                       const Labels& y, const std::vector<std::string>& feature_names = {},
                                       const Groups& groups = {}) {
  detail::require_width(X.rows(), X.cols(), pipeline.features());
  if (!pipeline.is_linear()) {
    return detail::with_predictions(detail::check(detail::Assumed::kernel, X, y, feature_names, groups),
                                    pipeline, X, y);
  }
  return check_assumptions(pipeline.classifier(), pipeline.preprocess(X), y,
                           pipeline.preprocessed_names(feature_names), groups);
}

/// A PCA assumes no shape, but a few outliers can take its components for themselves.
template <class Scalar, int Dim, class Derived>
std::vector<Finding> check_assumptions(const Pca<Scalar, Dim>& pca, const Eigen::DenseBase<Derived>& X) {
  detail::require_width(X.rows(), X.cols(), pca.features());
  const auto rows = detail::rows_of(X);
  const detail::Sample<typename decltype(rows)::Scalar> sample{rows.view()};
  return detail::put_into_words(detail::gather_evidence(sample, 1, nullptr, detail::Assumed::pca),
                                detail::Assumed::pca, {}, {});
}

template <class Input, class... Rest>
detail::NeedsDense<Input> check_assumptions(const Input&, const Rest&...);
template <class Model, class Input, class Labels, class... Rest, class = decltype(&Model::features)>
detail::NeedsDense<Input> check_assumptions(const Model&, const Input&, const Labels&, const Rest&...);

}  // namespace separa
