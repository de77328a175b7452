// The usual refit of QDA: no shrinkage, no pooling, and every class regular. It is only asked for scores, so
// it needs no pooled whitener and keeps no covariance.
#pragma once

#include <algorithm>

#include "separa/detail/covariance/factorize.hpp"
#include "separa/detail/covariance/recipe.hpp"
#include "separa/detail/input/priors.hpp"
#include "separa/detail/models/scoring/class_maps.hpp"

namespace separa::detail {

/// Whether a recipe leaves regular classes their own covariances.
inline bool is_plain_qda(const Recipe& recipe) {
  const Shrinkage::Method method = recipe.shrinkage.method();
  const auto& amounts = recipe.pooling_amounts;
  return recipe.pooling && recipe.pooling->amount() == 0 && recipe.shrinkage.amount() == 0 &&
         method != Shrinkage::Method::ledoit_wolf && method != Shrinkage::Method::oas &&
         std::all_of(amounts.begin(), amounts.end(), [](double amount) { return amount == 0; });
}

template <class T>
class PlainQda {
 public:
  PlainQda() = default;

  /// The model is empty if the classes need more care.
  PlainQda(const Statistic& statistic, Divisor divisor, const std::vector<double>& priors) {
    const Index features = statistic.features();
    if (statistic.counts.minCoeff() <= static_cast<double>(features)) return;
    const Spread spread(statistic, nullptr);
    const Factorizer factorize(spread,
                               {1 / degrees_of_freedom(statistic.count(), statistic.groups(), divisor)});
    if (factorize.scaling().size() < features) return;
    constants_ = log_priors<T>(checked_priors(priors, statistic.counts));
    const auto whiten = [&](Index k) {
      Whitener own =
          factorize.of_regular_class({0, k, 1 / degrees_of_freedom(statistic.counts(k), 1, divisor)});
      constants_(k) -= own.log_determinant / 2;
      return own;
    };
    const Vector center = statistic.center();
    const bool triangular = features > 2;  // Two features are whitened in closed form.
    maps_ = {center, statistic.deviations(center), features, triangular, whiten};
  }

  bool empty() const { return maps_.empty(); }
  void score(RowBlock<T, T>& block, T* scores) const { maps_.score(block, constants_, scores); }

 private:
  Vector constants_;
  ClassMaps<T> maps_;
};

}  // namespace separa::detail
