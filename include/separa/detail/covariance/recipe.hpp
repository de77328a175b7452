// What the caller asks of a discriminant model's covariances.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "separa/detail/matrix.hpp"
#include "separa/options.hpp"

namespace separa::detail {

class Estimator;
struct Statistic;

/// QDA's option, with the step that acts on it. A file that makes none does not compile that step.
struct PoolingStep : Pooling {
  inline PoolingStep(Pooling option);  // NOLINT(google-explicit-constructor)

  void (Estimator::*run)(Statistic*);
};

struct Recipe {
  Shrinkage shrinkage = Shrinkage::automatic();
  Divisor divisor = Divisor::unbiased;
  std::optional<PoolingStep> pooling{};      ///< Given for QDA only.
  std::vector<double> pooling_amounts{};     ///< One a class, tried in place of `pooling`'s amount.
  bool known = false;                        ///< The covariances are given, so rows are never too few.
  std::function<std::string(Index)> name{};  ///< A class's label, for messages.
  const char* singular_remedy = "use Pooling::automatic(), more pooling, or LDA";
  bool tentative = false;  ///< If a QDA class is singular, do not pool or fail, but give no class a whitener.
};

}  // namespace separa::detail
