// Each row's outlyingness: its squared robust distance from its class, over the cutoff for that distance.
//
// A class with enough rows gets the MCD, which is then reweighted. In any other a row is judged by its length
// in standardized units, and by its distance from the span of a few robust components. One wild cell is lost
// in any sum over many features, so by default each row's largest cell is judged too.
#pragma once

#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "separa/detail/linalg/thin_svd.hpp"
#include "separa/detail/modules/outliers/reweighting.hpp"

namespace separa::detail {

struct OutlierRule {
  /// With which a Gaussian row is flagged, at most.
  double chance;
  /// One reweighting, and Gaussian cutoffs alone.
  bool textbook;

  /// Without a level, only gross outliers: a whole Gaussian sample has one with a chance of about 0.002.
  OutlierRule(std::optional<double> level, Index rows)
      : chance(level ? 1 - *level : 0.002 / static_cast<double>(rows)), textbook(level.has_value()) {}

  /// In units of a feature's variance. By default a direction with under 1% of the features' standard
  /// deviation is taken to have that much: a relation that most rows meet exactly need not hold in the rest.
  double least_ridge() const { return textbook ? 1e-8 : 1e-4; }
};

template <class = OnDemand>
Vector mcd_outlyingness(const Standardized& data, const OutlierRule& rule) {
  const Standardized pilot{pilot_of(data.rows), data.ridges};
  const Ellipsoid raw = minimum_covariance_determinant(pilot);
  const auto reweight = rule.textbook ? reweight_once<> : reweight_until_stable<>;
  return reweight(data, raw, static_cast<double>(pilot.rows.rows()), rule.chance);
}

/// The components are those of all rows, with the far ones shortened, so that sound rows are treated alike.
/// Components of a subset would make the other rows look far from them.
template <class = OnDemand>
Vector length_outlyingness(const Standardized& data, const OutlierRule& rule) {
  constexpr Index most_components = 10;  // As in ROBPCA (Hubert, Rousseeuw and Vanden Branden, 2005).
  constexpr double longest = 3;          // In median lengths. It leaves nearly all sound rows whole.
  const Index n = data.rows.rows();
  const auto p = static_cast<double>(data.rows.cols());
  const Index components = smaller(supported_components(n), most_components);
  Vector ratios = filled(n, 0);
  const auto judge = [&](const Vector& squares, double gaussian) {
    const double cutoff = rule.textbook ? gaussian : gross_cutoff(squares, gaussian);
    for (Index i = 0; i < n; ++i) ratios(i) = larger(ratios(i), squares(i) / cutoff);
  };
  const Vector lengths = ridged_squares(data);
  if (components == 0) {
    // A few rows may lie close together by chance. The scales, which all classes share then, say how close.
    judge(lengths, empirical_cutoff(rule.chance, lengths, p, p));
    return ratios;
  }
  const double chance = rule.chance / 2;
  const Matrix pilot = pilot_of(data.rows);
  const Matrix axes =
      column_axes(matrix_of(view(shortened(pilot, longest)).transposed()), components).vectors;
  const Vector residuals = ridged_squares({less_projection(data.rows, axes), data.ridges});
  judge(residuals, empirical_cutoff(chance, residuals, p - static_cast<double>(components)));

  // Where one component outweighs the rest, the lengths have its tail, which is longer than their bulk shows.
  const Matrix scores = multiply(pilot, axes);
  double deviation = 0;
  for (Index c = 0; c < scores.cols(); ++c)
    deviation = larger(deviation, median_and_scale(vector_of(scores.col(c))).scale);
  const double along_one = median_of(lengths) + square(deviation) * one_feature_cutoff(chance, n);
  judge(lengths, larger(empirical_cutoff(chance, lengths, p), along_one));
  return ratios;
}

/// By each row's largest cell. A gross one lies far past its column's tail, its square is over `least_limit`,
/// and other rows have none like it.
template <class = OnDemand>
Vector cell_outlyingness(const Matrix& rows, const Vector& extents, double least_limit) {
  Vector squares = filled(rows.rows(), 0);
  for (Index j = 0; j < rows.cols(); ++j) {
    const double factor = 1 / larger(least_limit, least_gross_ratio * square(extents(j)));
    for (Index i = 0; i < rows.rows(); ++i) squares(i) = larger(squares(i), factor * square(rows(i, j)));
  }
  divide_by(squares, gross_cutoff(select_entries(squares, pilot_rows(first_indices(rows.rows()))), 1));
  return squares;
}

/// Of two rows, neither is the odd one.
inline constexpr Index least_judged_rows = 3;

/// Above 1 for an outlier. The rows must be finite, and every class must have some.
template <class T>
Vector outlyingness(const Sample<T>& sample, Index classes, std::optional<double> level = {}) {
  constexpr double work_a_cell = 100;  // Roughly, to judge whether threads pay.
  const Index n = sample.X.rows;
  const OutlierRule rule(level, n);
  const std::vector<std::vector<Index>> rows = rows_by_class(sample, classes);
  const RobustScales<> scales(sample.X, rows);
  const Index p = scales.features();
  Vector result = filled(n, 0);
  if (p == 0) return result;
  const double gaussian_cell = one_feature_cutoff(rule.chance / static_cast<double>(p), n);
  for_each_job(classes, work_a_cell * static_cast<double>(n * p), [&](Index k) {
    const std::vector<Index>& own = at(rows, k);
    if (size_of(own) < least_judged_rows) return;
    const Standardized data = scales.standardize(sample.X, own, k, rule.least_ridge());
    const Vector ratios =
        suits_mcd(size_of(own), p) ? mcd_outlyingness(data, rule) : length_outlyingness(data, rule);
    for (Index i = 0; i < ratios.size(); ++i) result(at(own, i)) = ratios(i);
    if (rule.textbook) return;
    const Vector cells = cell_outlyingness(data.rows, scales.extents(k), gaussian_cell);
    for (Index i = 0; i < cells.size(); ++i) {
      if (cells(i) > larger(ratios(i), 1.0)) result(at(own, i)) = cells(i);
    }
  });
  return result;
}

}  // namespace separa::detail
