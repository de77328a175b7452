// A first run of EM, which knows no labels. It chooses the ridge by how well it fills cells that it has
// hidden.
#pragma once

#include <cmath>
#include <limits>

#include "separa/detail/modules/missing/standardized.hpp"

namespace separa::detail {

/// Makes more holes in standardized rows, one a column. A cell's lot is drawn from the low digits of its
/// value and of its row's length. So it depends on no unit or order, and the copies of a row hide the same
/// cells.
inline Matrix with_hidden_cells(Matrix z, double rows) {
  const double share = smaller(most_hidden_share, most_hidden_cells / (rows * static_cast<double>(z.rows())));
  for (Index i = 0; i < z.cols(); ++i) {
    double length = 0;
    for (Index j = 0; j < z.rows(); ++j) length += is_finite(z(j, i)) ? square(z(j, i)) : 0;
    for (Index j = 0; j < z.rows(); ++j) {
      const double digits = 997 * (length + std::abs(z(j, i)));
      if (!is_finite(digits) || digits - std::floor(digits) < 1 - share) continue;
      z(j, i) = std::numeric_limits<double>::quiet_NaN();
    }
  }
  return z;
}

template <class T>
struct Pilot {
  double ridge = 0;
  MatrixOf<T> rows;  ///< Completed under that ridge.
};

/// Lowers the ridge until the hidden cells are filled no better. Each ridge starts from the last one's
/// estimate, which is also the quickest way to a small one. `count` is how many rows the weights stand for.
template <class Engine, class T>
Pilot<T> run_pilot(const StandardizedCells<T>& data, const Vector& independence, double count) {
  const Matrix z = data.values(data.sample.X);
  Engine em(data.observations(with_hidden_cells(z, count), 1, Scatter::pooled));
  em.prior.independence = independence;
  Matrix point = em.start();
  const double tolerance = negligible_error / std::sqrt(count);
  double least_error = highest<double>;
  double strength = first_ridge * static_cast<double>(z.rows()) / count;
  Pilot<T> best;
  do {
    em.prior.ridge = strength / (1 + strength);
    em.converge(point, steps_a_ridge, tolerance, std::sqrt(tolerance));
    double error = 0;  // Absolute, since a few wild cells would decide a sum of squares.
    em.for_each_hole([&](Index i, Index a, double value) {
      if (is_finite(z(a, i))) error += data.sample.weight(i) * std::abs(value - z(a, i));
    });
    if (error >= (1 - least_ridge_gain) * least_error) break;
    least_error = error;
    best = {em.prior.ridge, data.completed(em)};
    strength /= ridge_ratio;
  } while (strength >= least_ridge);
  // A class's mean in a column that it lacks stays as the pilot leaves it, and is slow to settle.
  if (count_positive(data.units.cells) < data.units.cells.size()) {
    em.prior.ridge = best.ridge;
    em.converge(point, steps_for_unseen_means, 0, 0);
    best.rows = data.completed(em);
  }
  return best;
}

}  // namespace separa::detail
