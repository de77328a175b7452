// What a fit did about awkward data.
#pragma once

#include <vector>

#include "separa/detail/matrix.hpp"
#include "separa/options.hpp"

namespace separa {

struct FitReport {
  /// The rank of the pooled covariance, after shrinkage and without what separates the classes. For PCA, the
  /// number of directions with variance, counted no further than `components`.
  Index rank = 0;
  /// Columns that are constant, to the precision of the input.
  std::vector<Index> ignored_features{};
  /// Columns that are constant within each class but differ between classes.
  std::vector<Index> separating_features{};
  /// How many combinations of the other columns do the same.
  Index separating_directions = 0;
  /// The amount of shrinkage that was applied.
  double shrinkage = 0;
  /// The amount of pooling applied to each class of a QDA.
  std::vector<double> pooling{};
  /// Whether the rows were read again, because the scatter matrix had lost digits.
  bool second_look = false;
  /// The steps that EM took for missing values: 0 if there were none.
  Index iterations = 0;
  /// False if it stopped at its `max_iterations`. The model is usable either way.
  bool converged = true;
};

}  // namespace separa
