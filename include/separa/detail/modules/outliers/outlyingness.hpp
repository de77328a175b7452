// Each row's outlyingness: its squared robust distance from its class, over the cutoff for that distance.
//
// A class with enough rows gets the MCD, which is then reweighted. Any other is reduced to a few robust
// components first, and a row's distance from their span counts too, as in ROBPCA (Hubert, Rousseeuw and
// Vanden Branden, 2005). Wide classes are also judged together, as residuals.hpp explains.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "separa/detail/modules/outliers/mcd.hpp"
#include "separa/detail/modules/outliers/residuals.hpp"

namespace separa::detail {

struct OutlierRule {
  /// With which a Gaussian row is flagged.
  double chance = 1e-4;
  /// One reweighting and a chi-square cutoff. Otherwise the cutoff allows for few rows and for heavy tails.
  bool textbook = false;

  /// In units of a feature's variance. By default a direction with under 1% of the features' standard
  /// deviation is taken to have that much: a relation that most rows meet exactly need not hold in the rest.
  double least_ridge() const { return textbook ? 1e-8 : 1e-4; }
};

/// The rows from which medians, components and the raw MCD are found. The reweighting uses all.
template <class = OnDemand>
std::vector<Index> pilot_rows(const std::vector<Index>& rows) {
  constexpr Index most = 2000;  // They place a median to 3% of a standard deviation.
  Random random(0);
  return sample_of(rows, most, random);
}

template <class = OnDemand>
Matrix pilot_of(const Matrix& all) {
  return select_rows(view(all), pilot_rows(first_indices(all.rows())));
}

/// As R's `covMcd` does it. Its factors for small samples are near 1 + 2 (p + 1) / n and then 1 + p / n.
template <class = OnDemand>
Vector reweight_once(const Standardized& data, const Ellipsoid& raw, double pilots, double chance) {
  constexpr double trimmed = 0.025;  // R's.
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
    divide_by(ratios, larger(hotelling_cutoff(chance, n - 1, kept.dimension),
                             empirical_cutoff(chance, vector_of(pilot_of(own)), kept.dimension)));
  }
  return ratios;
}

template <class = OnDemand>
Vector reweight_until_stable(const Standardized& data, const Ellipsoid& raw, double pilots, double chance) {
  // A sound row that is left out at first comes back, but an outlier that is let in stays.
  constexpr double first_chance = 0.01;
  // Two groups of nearly one size are both sound. The nearest three quarters of the rows span them.
  constexpr double least_kept = 0.6;
  Vector ratios = squared_distances(data, raw);
  divide_by(ratios, consistency_factor(raw.count / pilots, raw.dimension) *
                        hotelling_cutoff(first_chance, raw.count, raw.dimension));
  ratios = grow_until_stable(data, std::move(ratios), chance);
  if (at_most(ratios, 1).sum() > least_kept * static_cast<double>(ratios.size())) return ratios;
  divide_by(ratios, order_statistic(ratios, 3 * ratios.size() / 4));
  return grow_until_stable(data, std::move(ratios), chance);
}

template <class = OnDemand>
Vector mcd_outlyingness(const Standardized& data, const OutlierRule& rule) {
  if (data.rows.cols() == 0) return filled(data.rows.rows(), 0);
  const Standardized pilot{pilot_of(data.rows), data.ridges};
  const Ellipsoid raw = minimum_covariance_determinant(pilot);
  const auto reweight = rule.textbook ? reweight_once<> : reweight_until_stable<>;
  return reweight(data, raw, static_cast<double>(pilot.rows.rows()), rule.chance);
}

/// The components are those of all rows, with the far ones shortened, so that sound rows are treated alike.
/// Components of a subset would make the other rows look far from them.
template <class = OnDemand>
Vector reduced_outlyingness(Standardized data, Index components, const OutlierRule& rule) {
  const Index n = data.rows.rows();
  const auto p = static_cast<double>(data.rows.cols());
  Vector ratios = filled(n, 0);
  if (components > 0) {
    const Matrix bounded = shortened(pilot_of(data.rows), component_reach);
    const Matrix axes = column_axes(matrix_of(view(bounded).transposed()), components).vectors;
    ratios = mcd_outlyingness(standardized_scores(data, axes), rule);
    data.rows = less_projection(std::move(data.rows), axes);
  }
  const Vector residuals = ridged_squares(std::move(data));
  // A few rows may lie close together by chance. The scales, which all classes share then, say how close.
  const double cutoff =
      empirical_cutoff(rule.chance, residuals, p - static_cast<double>(components), components == 0 ? p : 0);
  for (Index i = 0; i < n; ++i) ratios(i) = larger(ratios(i), residuals(i) / cutoff);
  return ratios;
}

/// Of two rows, neither is the odd one.
inline constexpr Index least_judged_rows = 3;

template <class = OnDemand>
Vector class_outlyingness(Standardized data, const OutlierRule& rule) {
  constexpr Index most_mcd_features = 100;  // The MCD grows slow past this.
  constexpr Index most_components = 10;     // ROBPCA's default.
  const Index n = data.rows.rows();
  const Index p = data.rows.cols();
  if (n < least_judged_rows || p == 0) return filled(n, 0);
  const Index supported = n < 2 * rows_a_component ? 0 : n / rows_a_component;
  if (p <= smaller(supported, most_mcd_features)) return mcd_outlyingness(data, rule);
  return reduced_outlyingness(std::move(data), smaller(supported, most_components), rule);
}

/// Raises the ratios of the rows in classes that have more features than rows.
template <class T>
void judge_wide_classes(View<T> X, const std::vector<std::vector<Index>>& classes, const OutlierRule& rule,
                        Vector& ratios) {
  std::vector<Index> rows;
  std::vector<Index> sizes;
  for (const std::vector<Index>& own : classes) {
    if (size_of(own) < least_judged_rows || size_of(own) >= X.cols) continue;
    rows.insert(rows.end(), own.begin(), own.end());
    sizes.push_back(size_of(own));
  }
  if (size_of(rows) < least_regressed_size) return;
  const Standardized data = RobustScales<>(X, {pilot_rows(rows)}).standardize(X, rows, 0, rule.least_ridge());
  if (data.rows.cols() < least_regressed_size) return;
  const Vector own = residual_outlyingness(data, sizes, rule.chance);
  for (Index i = 0; i < own.size(); ++i) ratios(at(rows, i)) = larger(ratios(at(rows, i)), own(i));
}

/// Above 1 for an outlier. The rows must be finite, and every class must have some.
template <class T>
Vector outlyingness(const Sample<T>& sample, Index classes, const OutlierRule& rule) {
  constexpr double work_a_cell = 100;  // Roughly, to judge whether threads pay.
  const std::vector<std::vector<Index>> rows = rows_by_class(sample, classes);
  std::vector<std::vector<Index>> pilots;
  for (const std::vector<Index>& own : rows) pilots.push_back(pilot_rows(own));
  const RobustScales<> scales(sample.X, pilots);
  Vector result(sample.X.rows);
  for_each_job(classes, work_a_cell * static_cast<double>(sample.X.rows * sample.X.cols), [&](Index k) {
    const Vector own =
        class_outlyingness(scales.standardize(sample.X, at(rows, k), k, rule.least_ridge()), rule);
    for (Index i = 0; i < own.size(); ++i) result(at(at(rows, k), i)) = own(i);
  });
  judge_wide_classes(sample.X, rows, rule, result);
  return result;
}

}  // namespace separa::detail
