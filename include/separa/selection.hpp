// Stepwise and forward selection of features, by Wilks' lambda.
#pragma once

#include <algorithm>
#include <iosfwd>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "separa/class_moments.hpp"
#include "separa/detail/core/input/refusals.hpp"
#include "separa/detail/core/scoring/one_row.hpp"
#include "separa/detail/modules/selection/instances.hpp"
#include "separa/detail/modules/selection/stepwise.hpp"
#include "separa/detail/modules/text/prose.hpp"
#include "separa/kernel/sizes.hpp"

namespace separa {

/// Some of the columns, and the steps that chose them. To validate a model of them, use `fit_pipeline`, which
/// selects again in each fold.
///
///     auto chosen = separa::select_features(X, y);
///     auto lda = separa::fit_lda(chosen.transform(X), y);
class Selection {
 public:
  /// What these steps leave selected.
  template <class = detail::OnDemand>
  Selection(Index input_features, std::vector<SelectionStep> steps)
      : input_features_(input_features), steps_(std::move(steps)) {
    std::optional<std::vector<Index>> selected = detail::selected_by(steps_, input_features);
    if (!selected) {
      detail::fail(ErrorCode::invalid_option, "each step must enter one of the ", input_features,
                   " columns that is not yet selected, or remove one that is");
    }
    features_ = std::move(*selected);
  }

  /// The selected columns, in the order of their entry. It is empty if none passed the test.
  const std::vector<Index>& features() const { return features_; }
  const std::vector<SelectionStep>& steps() const { return steps_; }
  /// How many columns there were to choose from.
  Index input_features() const { return input_features_; }

  /// The selected columns of X, in the order of `features()`. The others are not read.
  template <class Derived>
  MatrixOf<detail::ScalarOf<Derived>> transform(const Eigen::EigenBase<Derived>& X) const {
    using Scalar = detail::ScalarOf<Derived>;
    detail::require_width(X.rows(), X.cols(), input_features_);
    const auto rows = detail::rows_of(X.derived());
    auto result = detail::allocate<MatrixOf<Scalar>>(X.rows(), detail::size_of(features_));
    using detail::copy_selected;  // Sparse rows bring their own.
    copy_selected(rows.view(), features_, result);
    return result;
  }

  /// Of one observation, as a column.
  template <class Input>
  auto transform_one(const Input& x) const {
    const auto row = transform(detail::one_row(x, input_features_));
    return VectorOf<typename decltype(row)::Scalar>(row.transpose());
  }

  template <class Input, class Buffer>
  void transform_one(const Input& x, Buffer&& z) const {
    detail::write_one_row(transform_one(x), z, "the results");
  }

 private:
  Index input_features_;
  std::vector<SelectionStep> steps_;
  std::vector<Index> features_;
};

/// Selects from `PooledMoments` or `ClassMoments`.
template <class Label, detail::Scatter Kind>
Selection select_features(const LabeledMoments<Label, Kind>& moments, const SelectionOptions& options = {}) {
  return {moments.features(),
          detail::stepwise(detail::class_scatter_of(detail::Access::statistic(moments)), options)};
}

/// Selects the columns of X that best tell the labels y apart. A weight of 3 equals three copies of its row.
template <class Derived, class Labels, class Weights, detail::IfWeights<Weights> = 0>
Selection select_features(const Eigen::EigenBase<Derived>& X, const Labels& y, const Weights& weights,
                          const SelectionOptions& options = {}) {
  const Index wanted = std::clamp<Index>(options.max_features.value_or(X.cols()), 1, X.cols() + 1);
  if (X.cols() <= detail::smaller(X.rows(), detail::scatter_columns_a_pass * wanted)) {
    return select_features(PooledMoments<detail::LabelOf<Labels>>(X.cols()).add(X, y, weights), options);
  }
  const detail::LabeledData<Derived, Labels> data(X, y, weights);
  return {X.cols(),
          detail::stepwise(class_scatter_of(data.sample(), detail::size_of(data.classes())), options)};
}

template <class Derived, class Labels>
Selection select_features(const Eigen::EigenBase<Derived>& X, const Labels& y,
                          const SelectionOptions& options = {}) {
  return select_features(X, y, detail::Unweighted{}, options);
}

/// A table of the steps. `feature_names` has one name a column, or is empty.
template <class = detail::OnDemand>
std::string summary(const Selection& selection, const std::vector<std::string>& feature_names = {}) {
  using detail::rounded;
  const detail::FeatureNames names(feature_names, selection.input_features());
  std::vector<detail::Cells> rows{
      {"feature", "step", "Wilks' lambda", "partial R2", "F", "df1", "df2", "p-value"}};
  for (const SelectionStep& step : selection.steps()) {
    rows.push_back({names(step.feature), step.entered ? "enters" : "leaves", rounded(step.wilks),
                    rounded(step.partial_r2), rounded(step.f), rounded(step.df1), rounded(step.df2),
                    rounded(step.p_value)});
  }
  return "Selection by Wilks' lambda: " + detail::to_text(selection.features().size()) + " of " +
         detail::counted(selection.input_features(), "feature", "features") + '\n' +
         (rows.size() > 1 ? '\n' + detail::table(rows) : "");
}

template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             const Selection& selection) {
  return out << summary(selection);
}

template <class Input, class... Rest>
detail::NeedsComplete<Input> select_features(const Input&, const Rest&...);

}  // namespace separa
