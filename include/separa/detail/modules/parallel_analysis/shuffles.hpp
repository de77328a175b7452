// The variances that PCA finds once each column has been shuffled on its own (Buja and Eyuboglu, 1992).
//
// A shuffle keeps each column's variance, and leaves two columns a covariance that is pure chance, with a
// standard deviation in proportion to 1 / sqrt(n - 1). So m rows can stand in for n: their shuffled
// covariances are multiplied by sqrt((m - 1) / (n - 1)), and the variances are those of all rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "separa/detail/core/input/input.hpp"
#include "separa/detail/linalg/product.hpp"
#include "separa/detail/modules/parallel_analysis/eigenvalues.hpp"
#include "separa/detail/modules/parallel_analysis/options.hpp"
#include "separa/detail/quantile.hpp"
#include "separa/detail/random.hpp"

namespace separa::detail {

inline constexpr Index most_shuffles = 100000;

inline void require_valid(const ParallelOptions& options) {
  require_level(options.level);
  if (const Index shuffles = options.shuffles.value_or(1); shuffles < 1 || shuffles > most_shuffles) {
    fail(ErrorCode::invalid_option, AtOption{"shuffles"}, "there must be from 1 to ", most_shuffles,
         " shuffles, not ", shuffles);
  }
  if (options.max_rows < 2) {
    fail(ErrorCode::invalid_option, AtOption{"max_rows"}, "max_rows must be at least 2, not ",
         options.max_rows);
  }
}

/// Each shuffle is an eigenproblem of the order of the rows or the features, whichever are fewer.
inline void require_affordable(Index rows, Index features, const ParallelOptions& options) {
  constexpr Index largest_order = 4000;  // Where 19 shuffles take minutes.
  if (smaller(rows, features) > largest_order && !options.shuffles) {
    fail(ErrorCode::too_large, AtOption{"shuffles"}, "a parallel analysis of over ", largest_order,
         " rows and features is slow; name the number of components, or that of the shuffles");
  }
}

/// The rows to shuffle, and how many independent rows they stand for.
struct RowsToShuffle {
  std::vector<Index> rows;
  double population;
};

/// Cuts the total weight into equal parts, and draws a row from each. Whole weights are counts, so up to
/// `most` rows that gives exactly their copies. Other weights count for Kish's effective number of rows.
inline RowsToShuffle draw_rows(const Weights& weights, Index rows, Index most, Random& random) {
  double total = 0;
  bool whole = true;
  for (Index i = 0; i < rows; ++i) {
    total += weights[i];
    whole = whole && weights[i] == std::floor(weights[i]);
  }
  double squares = 0;
  for (Index i = 0; i < rows; ++i) squares += square(weights[i] / total);
  RowsToShuffle drawn{{}, larger(whole ? total : std::round(1 / squares), 2.0)};
  const double count = smaller(drawn.population, static_cast<double>(most));
  require_room(1, static_cast<Index>(count), 1, "lower max_rows");
  Index row = 0;
  double end = weights[0];
  for (double part = 0; part < count; ++part) {
    constexpr Index places = 1 << 16;
    const double place = part + (static_cast<double>(random.below(places)) + 0.5) / places;
    while (end < place * (total / count) && row + 1 < rows) end += weights[++row];
    drawn.rows.push_back(row);
  }
  return drawn;
}

/// Fisher and Yates's shuffle of `cell(0)` to `cell(count - 1)`. Each random word serves two swaps.
template <class Cell>
void shuffle_cells(Index count, Random& source, const Cell& cell) {
  Random random = source;  // A local state stays in a register.
  for (Index left = count; left > 1; left -= 2) {
    const std::uint64_t word = random.word();
    std::swap(cell(left - 1), cell(Random::scaled(word, left)));
    std::swap(cell(left - 2), cell(Random::scaled(word << 32, left - 1)));
  }
  source = random;
}

class ShuffledColumns {
 public:
  /// `sample` stands for `population` rows whose columns have these variances, of which one is positive. A
  /// NaN is a hole: it counts as its column's mean, and stays in its row, so that a pattern of holes is no
  /// component.
  ShuffledColumns(Matrix sample, Vector variances, double population)
      : columns_(std::move(sample)),
        variances_(std::move(variances)),
        observed_(static_cast<std::size_t>(columns_.cols())),
        chance_(std::sqrt(static_cast<double>(columns_.rows() - 1) / (population - 1))) {
    for (Index j = 0; j < columns_.cols(); ++j) normalize(j);
  }

  /// The number of multiplications in one `next_variances`, roughly.
  double work() const {
    const auto order = static_cast<double>(smaller(columns_.rows(), columns_.cols()));
    return order * (static_cast<double>(columns_.size()) / 2 + order * order);
  }

  /// Shuffles again, and gives the components' variances in descending order.
  Vector next_variances(Random& random) {
    for (Index j = 0; j < columns_.cols(); ++j) {
      double* column = &columns_(0, j);
      if (const std::vector<Index>& rows = at(observed_, j); !rows.empty()) {
        shuffle_cells(size_of(rows), random, [&](Index i) -> double& { return column[at(rows, i)]; });
      } else {
        shuffle_cells(columns_.rows(), random, [column](Index i) -> double& { return column[i]; });
      }
    }
    if (columns_.rows() < columns_.cols()) {
      const Matrix products = gram(view(columns_));
      if (largest_on_diagonal(products) > 0) return semidefinite_eigenvalues(products);
    }
    Matrix covariance = gram(view(columns_).transposed());
    scale_by(covariance, chance_);
    for (Index j = 0; j < covariance.cols(); ++j) covariance(j, j) = variances_(j);
    return semidefinite_eigenvalues(covariance);
  }

 private:
  /// Centers a column, and gives it a squared length equal to its variance.
  void normalize(Index j) {
    const Span<double> column = columns_.col(j);
    Index first = 0;
    while (first + 1 < column.size && !is_finite(column.data[first])) ++first;
    const double origin = column.data[first];  // About a value of its own, a constant is exactly 0.
    const auto count =
        std::count_if(column.data, column.data + column.size, [](double x) { return is_finite(x); });
    double sum = 0;
    for (Index i = 0; i < column.size; ++i) {
      if (!is_finite(column.data[i])) continue;
      sum += column.data[i] - origin;
      if (count < column.size) at(observed_, j).push_back(i);
    }
    const double mean = sum / static_cast<double>(larger<Index>(count, 1));
    for (Index i = 0; i < column.size; ++i) {
      column.data[i] = is_finite(column.data[i]) ? column.data[i] - origin - mean : 0;
    }
    const double largest = largest_magnitude(columns_.col(j));
    if (largest == 0) return;
    divide_by(column, largest);
    scale_by(column, std::sqrt(variances_(j) / squared_norm(columns_.col(j))));
  }

  Matrix columns_;
  Vector variances_;
  std::vector<std::vector<Index>> observed_;  // The rows that have a value, for each column with holes.
  double chance_;                             // Turns the sample's chance covariances into the population's.
};

/// With 19, 39 or 99 shuffles, one of their ranks is exactly the quantile 0.95. The larger the matrix, the
/// closer together its shuffles' eigenvalues lie, and the fewer it takes to place that.
inline Index automatic_shuffles(double work, double level) {
  constexpr double light = 5e7;
  constexpr double heavy = 2e8;
  const double usual = work < light ? 99 : (work < heavy ? 39 : 19);
  const double needed = std::round(level / (1 - level));
  return static_cast<Index>(smaller(larger(usual, needed), static_cast<double>(most_shuffles)));
}

/// For each of the first `count` components, the quantile of its variance over the shuffles.
inline Vector shuffled_quantiles(ShuffledColumns columns, Index count, const ParallelOptions& options,
                                 Random& random) {
  const Index shuffles = options.shuffles.value_or(automatic_shuffles(columns.work(), options.level));
  require_room(2, shuffles, count, "use fewer shuffles");
  std::vector<Draws> all(static_cast<std::size_t>(count));
  for (Index s = 0; s < shuffles; ++s) {
    const Vector variances = columns.next_variances(random);
    for (Index j = 0; j < count; ++j) at(all, j).add(j < variances.size() ? variances(j) : 0);
  }
  Vector quantiles(count);
  for (Index j = 0; j < count; ++j) quantiles(j) = at(all, j).quantile(options.level);
  return quantiles;
}

}  // namespace separa::detail
