// The splits that limits are taken from, and what too few rows rule out.
#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include "separa/detail/core/components/principal.hpp"
#include "separa/detail/quantile.hpp"

namespace separa::detail {

/// The fold number of a row that is neither fitted nor held out.
inline constexpr Index in_no_fold = -1;

using RowList = std::vector<Index>;

/// Calls `visit(training, held)` for each of `count` folds that holds a row.
inline void for_each_split(const std::vector<Index>& fold_of, Index count,
                           const std::function<void(const RowList&, const RowList&)>& visit) {
  for (Index fold = 0; fold < count; ++fold) {
    RowList training;
    RowList held;
    for (Index i = 0; i < size_of(fold_of); ++i) {
      if (at(fold_of, i) != in_no_fold) (at(fold_of, i) == fold ? held : training).push_back(i);
    }
    if (!held.empty()) visit(training, held);
  }
}

inline double limit_of(const Draws& held_out, double level) {
  if (held_out.size() == 0) {
    fail(ErrorCode::too_few_rows,
         "no held-out row has its class among the other rows; spread each class over two folds or more");
  }
  if (!held_out.reach(level)) {
    fail(ErrorCode::too_few_rows, AtOption{"level"}, "a limit at the level ", level, " takes ",
         std::ceil(level / (1 - level) - 1e-6), " held-out rows, but there are ", held_out.size(),
         "; lower the level, or add rows");
  }
  return held_out.quantile(level);
}

inline void require_rows_for_components(Index rows, Index components, bool center) {
  if (components > rows - (center ? 1 : 0)) {
    fail(ErrorCode::too_few_rows, AtOption{"components"}, "without one of the folds, ", rows,
         " rows are left, too few for the limits of ", components, " components; keep fewer components");
  }
}

/// Where the components span all that varies, Q is rounding, and must make no row a stranger. This is the Q
/// of a row that is 30 standard deviations out, if its residual is wrong by 30 epsilon of its length.
template <class T>
double negligible_q(const Principal<T>& pca) {
  return square(1000 * epsilon<T>) * pca.total_variance;
}

}  // namespace separa::detail
