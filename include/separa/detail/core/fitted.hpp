// The way from rows, moments or known parameters to the state of a Fisher, LDA or QDA model.
#pragma once

#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "separa/detail/access.hpp"
#include "separa/detail/core/covariance/estimate.hpp"
#include "separa/detail/core/input/labels.hpp"
#include "separa/detail/core/input/priors.hpp"

namespace separa::detail {

/// A model is a function of this. Copies share the estimate, which never changes.
template <class Label>
struct Fitted {
  std::vector<Label> classes;
  std::shared_ptr<const Estimate> estimate;
  Vector priors;
  std::optional<Index> components{};  ///< For LDA, the number of directions that was asked for.

  /// Those of the estimate's Gaussians.
  const Vector& group_priors() const { return priors; }

  Fitted with_priors(const std::vector<double>& given) const {
    return {classes, estimate, checked_priors(given, estimate->counts), components};
  }
};

/// `data` is what `estimate` takes before the settings.
template <class Label, class Settings, class... Data>
Fitted<Label> fit_classes(const std::vector<Label>& classes, const std::vector<double>& priors,
                          Settings settings, const Data&... data) {
  settings.name = namer_of(classes);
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

/// From `PooledMoments` or `ClassMoments`. Other kinds of input have overloads of their own.
template <class Settings = LinearSettings, class Moments>
auto fit_from(Settings settings, const std::vector<double>& priors, const Moments& moments) {
  return fit_classes(moments.classes(), priors, std::move(settings), Access::statistic(moments), RowReader());
}

/// What a fit must know of how its features were made. The fields are those of `LinearSettings`.
struct FeatureOrigin {
  Vector target{};
  bool chosen_from_many = false;

  template <class Settings>
  Settings told_to(Settings settings) const {
    if (!settings.shrinks_automatically()) return settings;
    settings.target = target;
    settings.chosen_from_many = chosen_from_many;
    return settings;
  }
};

/// The state of the model that `LdaOptions` or `QdaOptions` ask for. `data` is what `fit_from` takes.
template <class Options, class... Data>
auto fit_gaussians_after(const FeatureOrigin& origin, const Options& options, const Data&... data) {
  auto fitted = fit_from(origin.told_to(settings_of(options)), options.priors, data...);
  if constexpr (std::is_same_v<Options, LdaOptions>) fitted.components = options.components;
  return fitted;
}

template <class Options, class... Data>
auto fit_gaussians(const Options& options, const Data&... data) {
  return fit_gaussians_after({}, options, data...);
}

/// Classes whose parameters are known. Here the priors follow the order in which the classes are given.
template <class Moments, class Settings, class Label, class Means, class Covariance>
Fitted<Label> fit_known(Settings settings, const std::vector<Label>& classes,
                        const Eigen::DenseBase<Means>& means, const Covariance& covariance,
                        const std::vector<double>& priors) {
  const std::vector<double> ones(classes.size(), 1);
  const auto moments = Moments::from_summary(classes, ones, means, covariance, Divisor::maximum_likelihood);
  const Vector given = checked_priors(priors, moments.counts());
  std::vector<double> ascending = ones;
  for (Index k = 0; k < given.size(); ++k) {
    at(ascending, position_of<Label>(moments.classes(), at(classes, k))) = given(k);
  }
  settings.divisor = Divisor::maximum_likelihood;
  settings.known = true;
  return fit_from(std::move(settings), ascending, moments);
}

}  // namespace separa::detail
