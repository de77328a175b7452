// Each column's center and scale within each class, from medians, and what its ties and its tails call for.
//
// Half of the rows can often be found that share a value, as with flags, counts and rounded measurements.
// Their variance is 0, and every other row would be infinitely far from them. So each column gets a ridge: a
// variance that is added to that of any subset of the rows. Without ties it is negligible.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "separa/detail/modules/outliers/standardized.hpp"
#include "separa/detail/random.hpp"

namespace separa::detail {

/// A component takes this many rows to estimate, and the MCD as many for each feature.
inline constexpr Index rows_a_component = 5;

inline Index supported_components(Index rows) {
  return rows < 2 * rows_a_component ? 0 : rows / rows_a_component;
}

inline bool suits_mcd(Index rows, Index features) {
  constexpr Index most_features = 100;  // The MCD grows slow past this.
  return features <= smaller(supported_components(rows), most_features);
}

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

/// How far a column's ordinary cells go, however long its tail: its 99th percentile of absolute deviation, or
/// where a gap opens above the upper quartile. It reorders the deviations.
template <class = OnDemand>
double tail_extent(std::vector<double>& deviations) {
  constexpr double gap = 3;  // As a ratio of neighbors. A lognormal tail seldom has one before its last two.
  const Index n = size_of(deviations);
  const Index last = larger<Index>(n - larger<Index>(n / 100, 3), 0);
  Index i = smaller(3 * n / 4, last);
  Partitioner partitioner(n);
  partitioner.select(deviations.data(), n, i);
  partitioner.sort(&at(deviations, i), n - i);
  while (i < last && at(deviations, i + 1) <= gap * at(deviations, i)) ++i;
  return at(deviations, i);
}

template <class = OnDemand>
class RobustScales {
 public:
  using Classes = std::vector<std::vector<Index>>;

  /// `classes` lists the rows of each class.
  template <class T>
  RobustScales(View<T> X, const Classes& classes)
      : medians_(X.cols, size_of(classes)),
        scales_(X.cols, size_of(classes)),
        ridges_(X.cols, size_of(classes)),
        extents_(X.cols) {
    Classes pilots;
    for (const std::vector<Index>& rows : classes) pilots.push_back(pilot_rows(rows));
    Vector pooled(X.cols);
    std::vector<double> values;
    std::vector<double> absolute_deviations;  // From each class's median, of the cells that differ from it.
    for (Index j = 0; j < X.cols; ++j) {
      absolute_deviations.clear();
      Index cells = 0;
      for (Index k = 0; k < size_of(classes); ++k) {
        values.clear();
        for (const Index i : at(pilots, k)) values.push_back(static_cast<double>(X(i, j)));
        describe(j, k, values, absolute_deviations);
        cells += size_of(values);
      }
      const bool steady = size_of(absolute_deviations) * steady_cells_a_departure <= cells;
      const double level = steady ? steady_level(X, classes, j).value_or(highest<double>) : highest<double>;
      if (absolute_deviations.empty() && level == highest<double>) continue;
      varying_.push_back(j);
      pooled(j) = absolute_deviations.empty() ? highest<double> : scale_of(absolute_deviations, 0);
      if (level < highest<double> && mad_to_deviation * level < pooled(j)) {
        make_steady(j, pooled(j) = mad_to_deviation * level);
      } else {
        extents_(j) = tail_extent(absolute_deviations);
      }
    }
    for (Index k = 0; k < size_of(classes); ++k) {
      // Without a covariance, a scale that is small by chance would make its column count for all.
      const bool trusted = suits_mcd(size_of(at(classes, k)), features());
      for (const Index j : varying_) {
        if (!trusted || scales_(j, k) == 0) scales_(j, k) = larger(scales_(j, k), pooled(j));
      }
    }
  }

  /// How many columns vary within classes. The others are left out of what follows.
  Index features() const { return size_of(varying_); }

  /// Any rows of class k. `added` goes on every ridge.
  template <class T>
  Standardized standardize(View<T> X, const std::vector<Index>& rows, Index k, double added) const {
    constexpr double farthest = 1e50;  // Sums of its fourth power do not overflow.
    Standardized result{allocate(size_of(rows), features()), Vector(features())};
    for (Index f = 0; f < features(); ++f) {
      const Index j = at(varying_, f);
      for (Index i = 0; i < size_of(rows); ++i) {
        const double deviation = static_cast<double>(X(at(rows, i), j)) - medians_(j, k);
        result.rows(i, f) = std::clamp(deviation / scales_(j, k), -farthest, farthest);
      }
      result.ridges(f) = ridges_(j, k) + added;
    }
    return result;
  }

  /// Each column's `tail_extent` over all classes, in the standardized units of class k.
  Vector extents(Index k) const {
    Vector result(features());
    for (Index f = 0; f < features(); ++f)
      result(f) = extents_(at(varying_, f)) / scales_(at(varying_, f), k);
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

  /// A column is steady if at most one cell in so many departs from its class's value.
  static constexpr Index steady_cells_a_departure = 5;

  /// Leaving out the cells at the median gives a flag the scale of its step, however rare it is.
  static double scale_of(const std::vector<double>& absolute_deviations, Index first) {
    return mad_to_deviation *
           median_of({absolute_deviations.data() + first, size_of(absolute_deviations) - first});
  }

  /// Spikes in a steady column, such as a set point, would be its only measure of spread and so hide each
  /// other. The size of the steady value is the one other measure. There is none where that value is 0, as
  /// with rare flags, words and amounts, or is only what centering made of a 0. It reads all rows, since the
  /// pilot may hold no spike.
  template <class T>
  std::optional<double> steady_level(View<T> X, const Classes& classes, Index j) const {
    const double level = largest_magnitude(row_of(medians_, j));
    if (level == 0) return std::nullopt;
    double mean = 0;
    bool varies = false;
    for (Index k = 0; k < size_of(classes); ++k) {
      for (const Index i : at(classes, k)) {
        mean += static_cast<double>(X(i, j)) / static_cast<double>(X.rows);
        varies = varies || static_cast<double>(X(i, j)) != medians_(j, k);
      }
    }
    const bool centered = 2 * std::abs(mean) < level;
    return varies && !centered ? std::optional(level) : std::nullopt;
  }

  /// As a flag with this scale.
  void make_steady(Index j, double scale) {
    extents_(j) = scale;
    for (Index k = 0; k < scales_.cols(); ++k) {
      scales_(j, k) = scale;
      ridges_(j, k) = 1;
    }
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
  Vector extents_;
  std::vector<Index> varying_;
};

}  // namespace separa::detail
