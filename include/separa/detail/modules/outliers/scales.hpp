// Each column's center and scale within each class, from medians, and what its ties call for.
//
// Half of the rows can often be found that share a value, as with flags, counts and rounded measurements.
// Their variance is 0, and every other row would be infinitely far from them. So each column gets a ridge: a
// variance that is added to that of any subset of the rows. Without ties it is negligible.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "separa/detail/linalg/product.hpp"
#include "separa/detail/modules/outliers/order_statistics.hpp"

namespace separa::detail {

/// The standard deviation of a Gaussian over its median absolute deviation: 1 / Phi^-1(3/4).
inline constexpr double mad_to_deviation = 1.482602218505602;

struct MedianAndScale {
  double median;
  double scale;  ///< The median absolute deviation, scaled to estimate a Gaussian's standard deviation.
};

template <class = OnDemand>
MedianAndScale median_and_scale(Vector values) {
  const double median = median_of(values);
  for (Index i = 0; i < values.size(); ++i) values(i) = std::abs(values(i) - median);
  return {median, mad_to_deviation * median_of(values)};
}

/// Rows less their medians and over their scales, without the columns that have no scale.
struct Standardized {
  Matrix rows;
  Vector ridges;  ///< In the same units.
};

/// Gives each column a median of 0 and, with its ridge, a scale of 1.
template <class = OnDemand>
Standardized restandardized(Standardized data) {
  for (Index j = 0; j < data.rows.cols(); ++j) {
    const auto [median, scale] = median_and_scale(vector_of(data.rows.col(j)));
    const double deviation = std::sqrt(square(scale) + data.ridges(j));
    for (Index i = 0; i < data.rows.rows(); ++i) data.rows(i, j) = (data.rows(i, j) - median) / deviation;
    data.ridges(j) /= square(deviation);
  }
  return data;
}

/// The rows' scores along some axes, each with a median and a scale of its own.
template <class = OnDemand>
Standardized standardized_scores(const Standardized& data, const Matrix& axes) {
  Vector ridges(axes.cols());
  for (Index j = 0; j < axes.cols(); ++j) ridges(j) = weighted_squares(axes.col(j), data.ridges);
  return restandardized({multiply(data.rows, axes), std::move(ridges)});
}

/// Each row's squared length, with the ridges.
template <class = OnDemand>
Vector ridged_squares(Standardized data) {
  Vector squares = filled(data.rows.rows(), data.ridges.sum());
  add_scaled(squares, 1, row_squares(std::move(data.rows)));
  return squares;
}

/// Z - Z A A'
template <class = OnDemand>
Matrix less_projection(Matrix rows, const Matrix& axes) {
  multiply_into(rows.data(), rows.rows(), view(multiply(rows, axes)), view(axes).transposed(), Store::add,
                -1);
  return rows;
}

/// The rows, each cut to at most `reach` times their median length, so that a far one has a bounded say.
template <class = OnDemand>
Matrix shortened(const Matrix& rows, double reach) {
  Vector factors = row_squares(rows);
  const double most = square(reach) * larger(median_of(factors), 1.0);
  for (double& factor : factors) factor = factor > most ? std::sqrt(most / factor) : 1;
  return scale_rows(rows, factors);
}

/// The reach from which components are found. It leaves nearly all sound rows whole, so they are treated
/// alike.
inline constexpr double component_reach = 3;

template <class = OnDemand>
class RobustScales {
 public:
  /// `classes` lists some rows of each class.
  template <class T>
  RobustScales(View<T> X, const std::vector<std::vector<Index>>& classes)
      : medians_(X.cols, size_of(classes)),
        scales_(X.cols, size_of(classes)),
        ridges_(X.cols, size_of(classes)) {
    std::vector<double> values;
    std::vector<double> absolute_deviations;  // From each class's median, of the cells that differ from it.
    for (Index j = 0; j < X.cols; ++j) {
      absolute_deviations.clear();
      for (Index k = 0; k < size_of(classes); ++k) {
        values.clear();
        for (const Index i : at(classes, k)) values.push_back(static_cast<double>(X(i, j)));
        describe(j, k, values, absolute_deviations);
      }
      if (absolute_deviations.empty()) continue;
      varying_.push_back(j);
      const double pooled = scale_of(absolute_deviations, 0);
      for (Index k = 0; k < size_of(classes); ++k) scales_(j, k) = scales_(j, k) > 0 ? scales_(j, k) : pooled;
    }
  }

  /// Any rows of class k. `added` goes on every ridge.
  template <class T>
  Standardized standardize(View<T> X, const std::vector<Index>& rows, Index k, double added) const {
    constexpr double farthest = 1e50;  // Sums of its fourth power do not overflow.
    Standardized result{allocate(size_of(rows), size_of(varying_)), Vector(size_of(varying_))};
    for (Index f = 0; f < size_of(varying_); ++f) {
      const Index j = at(varying_, f);
      for (Index i = 0; i < size_of(rows); ++i) {
        const double deviation = static_cast<double>(X(at(rows, i), j)) - medians_(j, k);
        result.rows(i, f) = std::clamp(deviation / scales_(j, k), -farthest, farthest);
      }
      result.ridges(f) = ridges_(j, k) + added;
    }
    return result;
  }

 private:
  /// A class with fewer cells off its median takes the scale of all classes together.
  static constexpr Index least_cells = 8;

  /// A value that fills this share of the cells serves as the median. Were that just beside it, the median
  /// deviation would be as small as the gap.
  static constexpr double dominant_share = 0.4;

  /// The ridge grows from nothing, where this share of all pairs are tied, to a whole variance where half
  /// are, as in any flag.
  static constexpr double harmless_ties = 0.05;

  /// Leaving out the cells at the median gives a flag the scale of its step, however rare it is.
  static double scale_of(const std::vector<double>& absolute_deviations, Index first) {
    return mad_to_deviation *
           median_of({absolute_deviations.data() + first, size_of(absolute_deviations) - first});
  }

  /// Appends the class's deviations, and leaves its scale 0 if they are too few.
  void describe(Index j, Index k, std::vector<double>& values, std::vector<double>& absolute_deviations) {
    Partitioner(size_of(values)).sort(values.data(), size_of(values));
    const Index n = size_of(values);
    const Index first = size_of(absolute_deviations);
    double& median = medians_(j, k) = at(values, (n - 1) / 2);
    double tied_pairs = 0;
    double step = at(values, n - 1) - at(values, 0);  // The least gap between two values.
    for (Index i = 0, run = 0; i < n; ++i) {
      const double gap = i > 0 ? at(values, i) - at(values, i - 1) : step;
      run = i > 0 && gap == 0 ? run + 1 : 0;
      tied_pairs += static_cast<double>(run);
      if (gap > 0) step = smaller(step, gap);
      if (run > 0 && static_cast<double>(run + 1) > dominant_share * static_cast<double>(n))
        median = at(values, i);
    }
    for (const double value : values) {
      if (value != median) absolute_deviations.push_back(std::abs(value - median));
    }
    const double scale =
        size_of(absolute_deviations) - first >= least_cells ? scale_of(absolute_deviations, first) : 0;
    scales_(j, k) = scale;
    // Rounding to a step adds step^2 / 12 (Sheppard), which covers the rounded shares that sum to exactly 100
    // in most rows.
    const double tie_chance = 2 * tied_pairs / static_cast<double>(larger<Index>(n * (n - 1), 1));
    ridges_(j, k) = square(std::clamp((tie_chance - harmless_ties) / (0.5 - harmless_ties), 0.0, 1.0)) +
                    (scale > 0 ? square(step / scale) / 12 : 0);
  }

  Matrix medians_;  // p x K, as are the next two.
  Matrix scales_;
  Matrix ridges_;
  std::vector<Index> varying_;
};

}  // namespace separa::detail
