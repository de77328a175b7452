// From the raw MCD, which rests on half of the rows, to distances from all the sound ones. Each function
// gives the rows' squared distances over their cutoff.
#pragma once

#include <utility>

#include "separa/detail/modules/outliers/cutoffs.hpp"
#include "separa/detail/modules/outliers/mcd.hpp"
#include "separa/detail/modules/outliers/scales.hpp"

namespace separa::detail {

/// The textbook's step (Rousseeuw and Van Driessen, 1999). In small samples both covariances are too small,
/// which the factors 1 + 2 (p + 1) / n and then 1 + p / n roughly make up for.
template <class = OnDemand>
Vector reweight_once(const Standardized& data, const Ellipsoid& raw, double pilots, double chance) {
  constexpr double trimmed = 0.025;  // Theirs.
  Vector squares = squared_distances(data, raw);
  const double raw_factor =
      consistency_factor(raw.count / pilots, raw.dimension) * (1 + 2 * (raw.dimension + 1) / pilots);
  const Ellipsoid kept =
      fit_ellipsoid(data, at_most(squares, raw_factor * chi_square_quantile(trimmed, raw.dimension)));
  const double factor = consistency_factor(1 - trimmed, kept.dimension) *
                        (1 + kept.dimension / static_cast<double>(squares.size()));
  squares = squared_distances(data, kept);
  divide_by(squares, factor * chi_square_quantile(chance, kept.dimension));
  return squares;
}

/// Refits to the rows whose ratio is at most 1 until they stay the same. The ellipsoid so grows over a skewed
/// or heavy tail, and stops at a gap. Each member is judged by the other members alone.
template <class = OnDemand>
Vector grow_until_stable(const Standardized& data, Vector ratios, double chance) {
  constexpr int most_steps = 12;  // It only bounds the time.
  Vector members = filled(ratios.size(), 0);
  for (int step = 0; step < most_steps; ++step) {
    Vector within = at_most(ratios, 1);
    if (squared_distance(within, members) == 0) break;
    members = std::move(within);
    const Ellipsoid kept = fit_ellipsoid(data, members);
    const double n = kept.count;
    ratios = squared_distances(data, kept);
    Matrix own(static_cast<Index>(n), 1);
    for (Index i = 0, next = 0; i < ratios.size(); ++i) {
      if (members(i) == 0) continue;
      // Sherman and Morrison's formula takes the row out of the mean and the covariance.
      const double rest = larger(1 - n * ratios(i) / square(n - 1), epsilon<double>);
      own(next++) = ratios(i) *= n * n * (n - 2) / ((n - 1) * square(n - 1) * rest);
    }
    divide_by(ratios,
              larger(hotelling_cutoff(chance, n - 1, kept.dimension), upper_fence(vector_of(pilot_of(own)))));
  }
  return ratios;
}

template <class = OnDemand>
Vector reweight_until_stable(const Standardized& data, const Ellipsoid& raw, double pilots, double chance) {
  // A sound row that is left out at first comes back, but an outlier that is let in stays.
  constexpr double first_chance = 0.01;
  Vector ratios = squared_distances(data, raw);
  divide_by(ratios, consistency_factor(raw.count / pilots, raw.dimension) *
                        hotelling_cutoff(first_chance, raw.count, raw.dimension));
  ratios = grow_until_stable(data, std::move(ratios), chance);
  if (at_most(ratios, 1).sum() >= least_kept_share * static_cast<double>(ratios.size())) return ratios;
  divide_by(ratios, order_statistic(ratios, 3 * ratios.size() / 4));
  return grow_until_stable(data, std::move(ratios), chance);
}

}  // namespace separa::detail
