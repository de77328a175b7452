// What the caller asks of a classifier's covariances. The type says whether the classes share one.
#pragma once

#include <string>
#include <vector>

#include "separa/detail/core/input/labels.hpp"
#include "separa/detail/core/moments/statistic.hpp"
#include "separa/options.hpp"

namespace separa::detail {

/// For Fisher, LDA and MDA.
struct LinearSettings {
  static constexpr Scatter scatter = Scatter::pooled;

  Shrinkage shrinkage = Shrinkage::automatic();
  Divisor divisor = Divisor::unbiased;
  /// The covariances are given, not estimated: rows are never too few, and a faint direction is real.
  bool known = false;
  Namer name{};  ///< A class's label, for messages.
  /// False where leaving a row out would not hide it: it is part of a row, or was filled in from its label.
  bool independent_rows = true;
  /// The target of automatic shrinkage, as standard deviations up to a factor. Empty for the pooled ones.
  Vector target{};
  /// The features were chosen from so many that they may separate the classes by chance, as wide data do.
  bool chosen_from_many = false;

  bool shrinks_automatically() const { return !known && shrinkage.method() == Shrinkage::Method::automatic; }
  /// Whether the caller named no amount.
  bool is_default() const { return shrinks_automatically(); }
};

/// How far each class of a QDA is drawn towards the pooled covariance.
struct ClassPooling {
  std::vector<double> amounts;
  /// p x K: the variance that is added to features that are constant in a class. Only automatic pooling has
  /// it.
  Matrix added{};

  bool is_automatic() const { return added.size() > 0; }
};

struct QuadraticSettings : LinearSettings {
  static constexpr Scatter scatter = Scatter::per_class;

  Pooling pooling = Pooling::automatic();
  /// What a fit to all rows chose, for a refit to try before `pooling`.
  ClassPooling held{};
  /// What to do about a singular class, if not to pool it.
  const char* singular_remedy = nullptr;
  /// The named and held amounts are those that a default fit chose on other rows.
  bool holds_defaults = false;

  bool is_default() const {
    return shrinks_automatically() && pooling.method() == Pooling::Method::automatic && held.amounts.empty();
  }
};

inline LinearSettings settings_of(const LdaOptions& options) { return {options.shrinkage, options.divisor}; }

inline QuadraticSettings settings_of(const QdaOptions& options) {
  return {{options.shrinkage, options.divisor}, options.pooling};
}

}  // namespace separa::detail
