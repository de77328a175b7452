// The shape of each class, in all features at once.
//
// Whitened Gaussian rows have one distribution, whatever their covariance, and keep it along any axes that
// the covariance picks. So where rows are few, the tests hold on the leading components.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "separa/detail/modules/checks/survey.hpp"
#include "separa/detail/modules/explain/classical_tests.hpp"
#include "separa/detail/modules/explain/results.hpp"
#include "separa/detail/modules/mixture/options.hpp"
#include "separa/detail/modules/mixture/search.hpp"

namespace separa::detail {

/// One class in some features, whitened by its own covariance.
template <class = OnDemand>
WhitenedRows whitened_class(const Survey& survey, const Survey::Group& group,
                            const std::vector<Index>& features) {
  if (features.empty()) return {};
  const Matrix rows = select_columns(view(survey.X).middle_rows(group.first, group.count), features);
  return whiten_rows(Sample<double>{view(rows)}, 1);
}

/// Whether the rows thin out between two subclasses, markedly and by `margin` standard errors. BIC alone
/// would also split a skewed or heavy-tailed class.
inline bool has_gap(const ClassPoints& points, const Partition& partition, const Matrix& rule, Index a,
                    Index b, double margin) {
  constexpr double least_gap = 2.5;  // Two equal Gaussians have one mode up to 2 standard deviations apart.
  constexpr double least_dip = 1.0 / 3;      // Of the lower peak.
  static constexpr double window = 1.0 / 3;  // Of the way between the means.
  constexpr double least_share = 0.05;       // Fewer rows are outliers rather than a group.
  const double gap = partition.squared_gap(rule, a, b);
  if (gap < square(least_gap) || partition.counts(b) < least_share * partition.counts.sum()) return false;
  Vector normal(points.dimension());
  for (Index j = 0; j < normal.size(); ++j) normal(j) = rule(1 + j, a) - rule(1 + j, b);
  const Matrix scores = multiply(points.coordinates().transposed(), view(normal));
  const double origin = dot(normal, partition.means.col(b));
  // Places run from 0 at one mean to 1 at the other, and each has a window around it.
  const auto rows_around = [&](double place) {
    double count = 0;
    for (Index i = 0; i < scores.size(); ++i) {
      count += std::abs((scores(i) - origin) / gap - place) < window / 2 ? 1 : 0;
    }
    return count;
  };
  const double peak = smaller(rows_around(0), rows_around(1));
  const double valley = rows_around(0.5);
  return peak - valley > larger(least_dip * peak, margin * std::sqrt(peak + valley));
}

/// Whether one of `classes` classes falls into distinct groups.
template <class = OnDemand>
bool has_groups(const WhitenedRows& whitened, Index classes) {
  if (whitened.dimension() == 0) return false;
  MdaOptions options;  // A short search, with each kind of start once. Any one gap will do.
  options.starts = 4;
  options.max_iterations = 30;
  options.max_subclasses = 4;
  const Mixture mixture = MixtureSearch(whitened, options).by_bic();
  const Partition& partition = mixture.partitions[0];
  const Matrix rule = Precision(whitened, mixture.partitions).rule(partition);
  // The largest of m Gaussian errors is near sqrt(2 log m).
  constexpr double pairs_a_class = 5;  // Roughly how many are tried.
  const double margin = std::sqrt(2 * std::log(pairs_a_class * static_cast<double>(classes)));
  for (Index b = 1; b < partition.size(); ++b) {
    for (Index a = 0; a < b; ++a) {
      if (has_gap(whitened.classes[0], partition, rule, a, b, margin)) return true;
    }
  }
  return false;
}

/// Mardia's kurtosis (1970), against its Gaussian mean and variance.
inline bool has_heavy_tails(const WhitenedRows& whitened, Index classes) {
  constexpr double least_excess = 0.15;  // Of the mean. Student's t with 17 degrees of freedom has this much.
  constexpr double least_margin = 2.5;   // In standard errors. It grows with the classes that are tried.
  if (whitened.dimension() == 0) return false;
  const auto r = static_cast<double>(whitened.dimension());
  const double n = whitened.count;
  const double expected = r * (r + 2) * (n - 1) / (n + 1);
  const double excess = squared_norm(squared_norms(whitened.classes[0].coordinates())) / n - expected;
  const double margin = least_margin + std::sqrt(std::log(static_cast<double>(classes)));
  return excess > least_excess * expected && excess > margin * std::sqrt(8 * r * (r + 2) / n);
}

/// If Box's M finds a difference that matters, the class that departs most from the pooled covariance, or
/// both of two.
template <class = OnDemand>
std::vector<Index> unlike_classes(const Survey& survey) {
  constexpr Index rows_a_dimension = 4;  // With fewer, Box's correction fails.
  constexpr Index most_dimensions = 64;  // The leading ones, which bounds the time.
  // In chi-square a row: what one feature with twice the variance in one of two classes gives.
  constexpr double least_effect = 0.05;
  std::vector<Index> tested;
  Index fewest = survey.X.rows();
  for (Index g = 0; g < size_of(survey.groups); ++g) {
    if (at(survey.groups, g).count <= 2 * rows_a_dimension) continue;
    tested.push_back(g);
    fewest = smaller(fewest, at(survey.groups, g).count);
  }
  if (tested.size() < 2) return {};
  const WhitenedRows whitened = whiten_rows(survey.sample(), size_of(survey.groups));
  const Index size = smaller(whitened.dimension(), (fewest - 1) / rows_a_dimension, most_dimensions);
  if (size == 0) return {};

  const auto log_determinant = [size](Matrix covariance) {
    // A singular class is merely very unlike the others.
    for (Index j = 0; j < size; ++j) covariance(j, j) += definite_ridge;
    return inverse_cholesky(covariance) ? log_determinant_from(covariance)
                                        : std::log(definite_ridge) * static_cast<double>(size);
  };
  Vector counts(size_of(tested));
  Vector shortfalls(counts.size());
  Vector departures(counts.size());
  Matrix pooled = zeros(size, size);
  for (Index t = 0; t < counts.size(); ++t) {
    const ClassPoints& points = at(whitened.classes, at(tested, t));
    Matrix own = gram(points.coordinates().middle_rows(0, size));
    add_scaled(pooled, 1, own);
    counts(t) = static_cast<double>(points.size());
    divide_by(own, counts(t) - 1);
    shortfalls(t) = -log_determinant(own);
    departures(t) = std::sqrt(squared_distance(own, identity(size)));
  }
  divide_by(pooled, counts.sum() - static_cast<double>(counts.size()));
  add_scaled(shortfalls, log_determinant(pooled), filled(counts.size(), 1));
  const BoxM test = box_test(counts, shortfalls, size);
  if (test.p_value > false_alarm || test.chi_square - test.df < least_effect * counts.sum()) return {};
  std::vector<Index> classes = largest(departures, tested.size() == 2 ? 2 : 1);
  for (Index& k : classes) k = at(survey.groups, at(tested, k)).code;
  return classes;
}

}  // namespace separa::detail
