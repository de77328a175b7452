// The way from rows, moments or known parameters to the state of a Fisher, LDA or QDA model.
#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "separa/class_moments.hpp"
#include "separa/detail/covariance/estimate.hpp"

namespace separa::detail {

/// A model is a function of this. Copies share the estimate, which never changes.
template <class Label>
struct Fitted {
  std::vector<Label> classes;
  std::shared_ptr<const Estimate> estimate;
  Vector priors;
  std::optional<Index> components{};  ///< For LDA, the number of directions that was asked for.

  Fitted with_priors(const std::vector<double>& given) const {
    return {classes, estimate, checked_priors(given, estimate->counts), components};
  }
};

/// `data` is what `estimate` takes before the settings.
template <class Label, class Settings, class... Data>
Fitted<Label> fit_classes(const std::vector<Label>& classes, const std::vector<double>& priors,
                          Settings settings, const Data&... data) {
  settings.name = [&classes](Index k) { return to_text<Label>(at(classes, k)); };
  auto result = estimate(data..., settings);
  Vector checked = checked_priors(priors, result->counts);
  return {classes, std::move(result), std::move(checked)};
}

template <class Settings = LinearSettings, class Derived, class Labels, class Weights>
Fitted<LabelOf<Labels>> fit_from(Settings settings, const std::vector<double>& priors,
                                 const Eigen::EigenBase<Derived>& X, const Labels& y,
                                 const Weights& weights) {
  const LabeledData<Derived, Labels> data(X, y, weights);
  return fit_classes(data.classes(), priors, std::move(settings), data.sample(), size_of(data.classes()));
}

template <class Settings = LinearSettings, class Label, Scatter Kind>
Fitted<Label> fit_from(Settings settings, const std::vector<double>& priors,
                       const LabeledMoments<Label, Kind>& moments) {
  return fit_classes(moments.classes(), priors, std::move(settings), Access::statistic(moments), RowReader());
}

/// Classes whose parameters are known. Here the priors follow the order in which the classes are given.
template <Scatter Kind, class Label, class Means, class Covariance>
Fitted<Label> fit_known(const std::vector<Label>& classes, const Eigen::DenseBase<Means>& means,
                        const Covariance& covariance, const std::vector<double>& priors) {
  const std::vector<double> ones(classes.size(), 1);
  const auto moments = LabeledMoments<Label, Kind>::from_summary(classes, ones, means, covariance,
                                                                 Divisor::maximum_likelihood);
  const Vector given = checked_priors(priors, moments.counts());
  std::vector<double> ascending = ones;
  for (Index k = 0; k < given.size(); ++k) {
    at(ascending, position_of<Label>(moments.classes(), at(classes, k))) = given(k);
  }
  std::conditional_t<Kind == Scatter::per_class, QuadraticSettings, LinearSettings> settings;
  if constexpr (Kind == Scatter::per_class) settings.pooling = Pooling::none();
  settings.shrinkage = Shrinkage::none();
  settings.divisor = Divisor::maximum_likelihood;
  settings.known = true;
  return fit_from(std::move(settings), ascending, moments);
}

}  // namespace separa::detail
