// The training rows as EM sees them: less their class means, and whitened by the pooled covariance. Units,
// offsets, constant columns and dependent columns are gone before the search for subclasses begins.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

#include "separa/detail/core/covariance/estimate.hpp"
#include "separa/detail/core/input/levels.hpp"
#include "separa/detail/core/input/priors.hpp"
#include "separa/detail/modules/mixture/constants.hpp"
#include "separa/detail/random.hpp"

namespace separa::detail {

/// The rows of one class.
struct ClassPoints {
  Matrix columns;  ///< One [1, z] a row. The 1 lets a product add a bias, or count.
  Vector weights;
  /// Each point's share of the class, times that of all its copies together, which thus count as one row.
  Vector share_squares;
  std::vector<Index> rows{};  ///< Where each stands in the input.

  Index size() const { return columns.cols(); }
  Index dimension() const { return columns.rows() - 1; }
  /// Kish's effective number.
  double distinct_rows() const { return 1 / share_squares.sum(); }
  View<double> coordinates() const { return view(columns).middle_rows(1, dimension()); }
};

struct WhitenedRows {
  std::vector<ClassPoints> classes;
  double count = 0;  ///< The total weight.
  double size = 0;   ///< How many rows carry it: Kish's effective size, unless the rows are categories.
  Matrix axes;       ///< Maps z to the principal components of the standardized features.
  Matrix features;   ///< Maps z to each continuous feature. It has no rows if components were left out.

  Index dimension() const { return axes.rows(); }
};

/// Zeroes the unit of each feature that is a combination of earlier ones. `basis` spans the data.
inline void drop_dependent(const Matrix& basis, Vector& units) {
  Matrix found = zeros(basis.cols(), basis.cols());
  for (Index j = 0, count = 0; j < basis.rows(); ++j) {
    Matrix rest = matrix_of(view(basis).middle_rows(j, 1));
    const double length = orthogonalize(rest, found, count);
    if (count < found.cols() && length > mda::dependent_length) {
      divide_by(rest, length);
      copy_to(found.col(count++), rest);
    } else {
      units(j) = 0;
    }
  }
}

/// The principal axes of the standardized residuals, as far as the rows can support a search.
template <class = OnDemand>
struct SearchAxes {
  Axes axes;
  Vector factors;  ///< What standardizes each feature: 0 for one that is left out.
  bool complete;   ///< Whether no direction was left out for want of rows.

  SearchAxes(const CovarianceSource& source, bool wide) {
    const PoolingWeights pooled{1 / source.groups().count()};
    const FeatureScales scales = source.scales(pooled);
    const double freedom = source.groups().effective_size() - static_cast<double>(source.groups().groups());
    const auto few =
        static_cast<Index>(std::clamp(freedom / mda::freedom_for_component, 2.0, mda::most_components));
    Scaling scaling(scales);
    axes = source.axes(pooled, 0, scaling, {wide ? smaller(few, source.rank_bound()) : scaling.size()});
    // Faint directions are mostly rounding, whose levels would pass for groups.
    Index strong = axes.count();
    while (strong > 0 && axes.values(strong - 1) < faint_variance) --strong;
    axes.keep_leading(strong);
    if (!wide && axes.count() < scaling.size() && static_cast<double>(axes.count()) < freedom) {
      Vector units = scales.standard_deviations;
      drop_dependent(axes.vectors, units);
      scaling = Scaling(scales, units);
      axes = source.axes(pooled, 0, scaling, {axes.count()});
    }
    complete =
        !wide && (axes.count() <= few || static_cast<double>(axes.count()) <=
                                             smaller(freedom / mda::freedom_for_all, mda::most_dimensions));
    if (!complete) axes.keep_leading(few);
    factors = std::move(scaling.factors);
  }
};

/// For each listed row, the weight of all the rows in the list that equal it.
template <class T>
Vector weights_of_copies(const Sample<T>& sample, const std::vector<Index>& rows,
                         const std::vector<std::uint64_t>& hashes) {
  std::unordered_map<std::uint64_t, double> totals(rows.size());
  for (const Index i : rows) totals[at(hashes, i)] += sample.weight(i);
  Vector weights(size_of(rows));
  for (Index i = 0; i < weights.size(); ++i) weights(i) = totals[at(hashes, at(rows, i))];
  return weights;
}

/// Sorts each class by distance from its mean, so that the starts do not depend on the order of the rows, nor
/// on whether a row is repeated or weighted. If the rows are `categories`, copies count as distinct rows.
template <class T>
std::vector<ClassPoints> by_class(const Matrix& z, const Sample<T>& sample, Index classes, bool categories) {
  const Vector distances = squared_norms(view(z));
  const std::vector<std::uint64_t> hashes = row_hashes(sample.X);
  std::vector<ClassPoints> result;
  for (std::vector<Index>& rows : rows_by_class(sample, classes)) {
    std::stable_sort(rows.begin(), rows.end(), [&](Index a, Index b) { return distances(a) < distances(b); });
    ClassPoints& points = result.emplace_back(
        ClassPoints{allocate(1 + z.rows(), size_of(rows)), Vector(size_of(rows)), {}, rows});
    for (Index i = 0; i < size_of(rows); ++i) {
      points.columns(0, i) = 1;
      copy_to({&points.columns(1, i), z.rows()}, z.col(at(rows, i)));
      points.weights(i) = sample.weight(at(rows, i));
    }
    points.share_squares = categories ? points.weights : weights_of_copies(sample, rows, hashes);
    for (Index i = 0; i < size_of(rows) && categories; ++i)
      points.share_squares(i) = smaller(points.weights(i), 1.0);
    divide_by(points.share_squares, points.weights.sum());
    scale_each(points.share_squares, proportions(points.weights));
  }
  return result;
}

template <class T>
WhitenedRows whiten_along(const SearchAxes<>& search, const Sample<T>& sample, const GroupMeans& statistic) {
  const Index n = sample.X.rows;
  const Index p = sample.X.cols;
  const Matrix& vectors = search.axes.vectors;
  if (search.axes.count() == 0) return {};

  // A subclass for each value of a flag would have no variance, and so an infinite likelihood. Spreading each
  // level over its cell, as if it were jittered, leaves nothing to gain there.
  Vector jitter = filled(p, 0);
  std::vector<Index> continuous;
  double log_combinations = 0;  // Of the features' levels.
  for (Index j = 0; j < p; ++j) {
    if (search.factors(j) == 0) continue;
    const std::vector<T> levels = levels_of(sample, j);
    log_combinations += std::log(levels.empty() ? highest<double> : static_cast<double>(levels.size()));
    if (levels.size() < 2) {
      if (search.complete) continuous.push_back(j);
      continue;
    }
    const double range = static_cast<double>(levels.back()) - static_cast<double>(levels.front());
    jitter(j) =
        range * search.factors(j) / static_cast<double>(levels.size() - 1) * std::sqrt(mda::level_variance);
  }

  // `axes` holds first the covariance of the principal components, with the jitter, and then its factor.
  WhitenedRows data{{},
                    statistic.count(),
                    statistic.effective_size(),
                    gram(view(scale_rows(vectors, jitter)).transposed()),
                    {}};
  for (Index j = 0; j < data.dimension(); ++j) {
    // Where the jitter swamps directions of next to no variance, the factor keeps them positive.
    data.axes(j, j) = (data.axes(j, j) + search.axes.values(j)) * (1 + mda::tie_tolerance);
  }
  Matrix upper = data.axes;
  if (!inverse_cholesky(upper)) return {};
  data.axes = multiply(data.axes, upper);  // The Cholesky factor.
  data.features = multiply(select_rows(view(vectors), continuous), data.axes);
  const Matrix map =
      multiply(view(upper).transposed(), view(scale_rows(vectors, search.factors)).transposed());

  Matrix z = allocate(map.rows(), n);
  Index done = 0;
  Residuals(Sample<T>{sample.X, sample.codes}, statistic)
      .for_each_block({1}, nullptr, [&](View<double> block) {
        multiply_into(z.data() + done * z.rows(), z.rows(), view(map), block);
        done += block.cols;
      });
  // Where the levels allow so few different rows, as in exclusive or, each is a category and not someone's
  // own.
  const bool categories =
      log_combinations <= std::log(data.count / mda::least_distinct_rows) + mda::tie_tolerance;
  if (!categories && sample.weights != nullptr)
    data.size = 1 / squared_norm(proportions(vector_of({sample.weights, n})));
  data.classes = by_class(z, sample, statistic.groups(), categories);
  return data;
}

template <class T>
WhitenedRows whiten_rows(const Sample<T>& sample, Index classes) {
  if (is_wide(sample.X.rows, sample.X.cols)) {
    const WideStatistic statistic = wide_statistic(sample, classes, Extras::standardized_gram);
    return whiten_along({GramSource(statistic, Residuals(sample, statistic)), true}, sample, statistic);
  }
  Statistic statistic(Scatter::pooled, sample.X.cols, classes);
  // EM subtracts from this scatter, so sums in float would be too coarse.
  accumulate<double>(statistic, sample);
  return whiten_along({ScatterSource(statistic, reader_of(Residuals(sample, statistic))), false}, sample,
                      statistic);
}

}  // namespace separa::detail
