// What a fit did about awkward data, what a selection did, and the results of tests.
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
  /// False if it stopped at `MissingOptions::max_iterations`. The model is usable either way.
  bool converged = true;
};

/// One feature's entry or removal, with the test of what it adds to the others in the selection.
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

/// A statistic, and the F that approximates it.
struct FTest {
  double statistic = 0;
  double f = 0;
  double df1 = 0;
  double df2 = 0;
  double p_value = 1;
};

/// Bartlett's test that the means differ along neither this direction nor any later one.
struct DirectionTest {
  double eigenvalue = 0;  ///< Of W^-1 B.
  double wilks = 1;       ///< Over this direction and the later ones.
  double chi_square = 0;
  double df = 0;
  double p_value = 1;
};

struct Manova {
  FTest wilks;   ///< prod 1 / (1 + lambda), with Rao's F.
  FTest pillai;  ///< sum lambda / (1 + lambda). It stands unequal covariances better.
  std::vector<DirectionTest> directions;  ///< One for each of the min(p, K - 1).

  /// How many directions come before the first whose p-value is over `level`.
  Index significant_directions(double level = 0.05) const {
    detail::checked_share(level, "the level");
    Index count = 0;
    while (count < detail::size_of(directions) && detail::at(directions, count).p_value <= level) ++count;
    return count;
  }
};

struct BoxM {
  double m = 0;           ///< (n - K) log det C - sum_k (n_k - 1) log det C_k
  double chi_square = 0;  ///< M with Box's correction, which wants several rows a feature in every class.
  double df = 0;
  double p_value = 1;
};

}  // namespace separa
