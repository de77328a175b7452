// The results of the classical tests.
#pragma once

#include <vector>

#include "separa/options.hpp"

namespace separa {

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
