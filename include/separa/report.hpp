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
  /// t and the b_k of a classifier's scores, delta_k = t (Gaussian score) + b_k + log pi_k. With few rows
  /// they make the posteriors as sure as the model deserves to be. Otherwise they are 1 and 0.
  double score_scale = 1;
  std::vector<double> score_offsets{};
  /// How many rows were left out in turn to choose the amounts, t and the b_k: 0 if the fit did not tune
  /// itself.
  Index validated_rows = 0;
  /// Columns that vary in only one row of some class of a default QDA. There they are taken to be
  /// uncorrelated with the others, since their covariances would spell out that row.
  std::vector<Index> rare_features{};
  /// How many combinations of columns were dropped although the class means differ along them, because
  /// moments alone cannot measure so faint a variance. A fit to the rows can.
  Index unresolved_directions = 0;
  /// Two columns that have values in no common row, so that their correlation is not measured. Empty if every
  /// pair has such a row.
  std::vector<Index> unpaired_features{};
};

}  // namespace separa
