// The choices that shape a selection, and the record of its steps.
#pragma once

#include <optional>
#include <vector>

#include "separa/detail/matrix.hpp"

namespace separa {

struct SelectionOptions {
  /// The most features to select. By default there is no limit, unless the features number over half of the
  /// n - K degrees of freedom. Some then always pass the test by chance, and the limit is (n - K) / 4.
  std::optional<Index> max_features{};
  /// Turn it off for forward selection, in which no feature leaves.
  bool stepwise = true;
  /// A feature enters if its p-value is at most this. Lower it for fewer features; 1 lets any in.
  double enter = 0.15;
  /// A feature leaves if its p-value rises above this.
  double stay = 0.15;
  /// A number for each feature, or none. Those with the same number, such as the indicators of a category,
  /// enter and leave together by one test, and count as one in `max_features`.
  std::vector<Index> groups{};
};

/// One feature's entry or removal, with the test of what it adds to the others in the selection. The
/// features of a group have a step each, with the figures of the whole group.
struct SelectionStep {
  Index feature = 0;
  bool entered = true;    ///< False if it was removed.
  double wilks = 1;       ///< Wilks' lambda of the selection after this step.
  double partial_r2 = 0;  ///< 1 less the ratio of lambda with the feature to lambda without it.
  double f = 0;
  double df1 = 0;
  double df2 = 0;
  double p_value = 1;  ///< It makes no allowance for the search, so it ranks features and proves nothing.
};

}  // namespace separa
