// Directions in which the pooled covariance has little or no variance. Most are the rounding of a dependent
// column, to as few digits as a file held, and a classifier that whitens one is wrecked by the next file's
// rounding. So such a direction stays only if the classes differ along it.
//
// The plain F of a direction is fooled: noise turns it towards the others, and it picks up a little of the
// means along those. The partial F, given the other directions, allows for that. Let the K-vector b hold a
// direction's class means, centered, weighted and divided by the root of its within-class scatter, and let B
// be the sum of b b' over the others. Principal axes are uncorrelated within classes, so the partial Wilks'
// lambda is 1 / (1 + b' (I + B)^-1 b).
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "separa/detail/core/covariance/separators.hpp"
#include "separa/detail/linalg/thin_svd.hpp"

namespace separa::detail {

/// By Wilson and Hilferty (1931), the cube root of chi-square / df is near normal, with variance 2 / (9 df).
inline bool is_significant(double chi_square, double df) {
  const double variance = 2 / (9 * df);
  return std::cbrt(chi_square / df) > 1 - variance + faint_significance * std::sqrt(variance);
}

class FaintDirections {
 public:
  /// `axes` are all those of the pooled correlation matrix that stand above rounding. `centered_means` is p x
  /// K, and the pooled scatter is `freedom` times the covariance.
  SEPARA_COLD FaintDirections(const CovarianceSource& source, const Scaling& standardize, const Axes& axes,
                              const Matrix& centered_means, double freedom)
      : source_(source),
        standardize_(standardize),
        axes_(axes),
        levels_(scale_rows(centered_means, standardize.factors)),
        means_(between_factor(levels_, proportions(source.groups().counts))),
        scatter_ratio_(source.groups().count() / freedom),
        rows_(source.groups().effective_size()),
        given_(classes(), 0),
        separating_(source.features(), 0) {}

  /// The axes that stay as ordinary directions. Those under the variance `faint` are tested, largest first.
  SEPARA_COLD std::vector<Index> screen(double faint) {
    std::vector<Index> kept;
    while (size_of(kept) < axes_.count() && axes_.values(size_of(kept)) >= faint)
      kept.push_back(size_of(kept));
    const Index strong = size_of(kept);
    condition_on(whitened_means(0, strong));
    for (Index i = strong; i < axes_.count(); ++i) {
      const Matrix b = whitened_means(i, 1);
      if (!differs(squared_norm(adjusted(b)), axes_.count() - strong)) continue;
      condition_on(b);
      // If rounding is all its variance, the next file's rounding must not decide between classes on one
      // level.
      const double standard_deviation = std::sqrt(axes_.values(i));
      const Matrix direction = columns_of(axes_.vectors, i, 1);
      const double floored = floored_scale(direction, 2 * standard_deviation / std::sqrt(smallest_class()));
      if (floored > standard_deviation) {
        add_separator(direction, floored);
      } else {
        kept.push_back(i);
      }
    }
    return kept;
  }

  /// Looks for the class means in what the axes do not span, where the variance is unknown but below a floor.
  SEPARA_COLD void search_null_space() {
    Matrix rest = means_;
    for (int pass = 0; pass < 2; ++pass) {
      multiply_into(rest.data(), rest.rows(), view(axes_.vectors), view(inner(axes_.vectors, rest)),
                    Store::add, -1);
    }
    const Index nullity = standardize_.size() - axes_.count();
    const Axes found = column_axes(matrix_of(view(adjusted(matrix_of(view(rest).transposed()))).transposed()),
                                   smaller(nullity, classes() - 1));
    double amplification = 0;  // The rows have undone the leakage into faint axes.
    for (const double value : axes_.values) {
      if (value >= faint_variance || !source_.has_rows()) amplification += 1 / value;
    }
    const double hidden = source_.has_rows() ? 0 : matrix_error(source_.noise(), standardize_.size());
    for (Index i = 0; i < found.count(); ++i) {
      const Matrix direction = columns_of(found.vectors, i, 1);
      // Rounding and leakage need not average out over the rows, and may line up over the features. The
      // variance that a matrix hides does average out.
      const double bias =
          weighted_squares(direction, standardize_.floors) + leaked_variance(source_.noise(), amplification);
      if (found.values(i) <= (rounding_margin + static_cast<double>(standardize_.size())) * bias) continue;
      const double df = static_cast<double>(nullity * (classes() - 1));
      if (hidden > 0 && !is_significant(rows_ * found.values(i) / hidden, df)) {
        ++unresolved_;
        continue;
      }
      const double noise = std::sqrt(bias + hidden);
      add_separator(direction, larger(floored_scale(direction, noise), noise));
    }
  }

  /// The directions that separate the classes, as a whitener's columns.
  Matrix separating() const { return scale_rows(separating_, standardize_.factors); }
  /// How many were dropped although the means differ along them, since the matrix may hide a variance that
  /// explains it.
  Index unresolved() const { return unresolved_; }

 private:
  Index classes() const { return means_.cols(); }

  double smallest_class() const {
    double least = rows_;
    for (Index k = 0; k < classes(); ++k) least = smaller(least, source_.groups().effective_size(k));
    return least;
  }

  /// The b of each of `count` axes.
  Matrix whitened_means(Index first, Index count) const {
    Matrix b = inner(means_, columns_of(axes_.vectors, first, count));
    for (Index i = 0; i < count; ++i) scale_by(b.col(i), std::sqrt(scatter_ratio_ / axes_.values(first + i)));
    return b;
  }

  void condition_on(const Matrix& b) {
    given_ = side_by_side(given_, b);
    if (given_.cols() > 0) given_axes_ = column_axes(given_, smaller<Index>(classes() - 1, given_.cols()));
  }

  /// (I + B)^-1/2 b
  Matrix adjusted(Matrix b) const {
    if (given_axes_.count() == 0) return b;
    Vector changes = given_axes_.values;
    for (double& change : changes) change = 1 / std::sqrt(1 + change) - 1;
    const Matrix steps = scale_rows(inner(given_axes_.vectors, b), changes);
    multiply_into(b.data(), b.rows(), view(given_axes_.vectors), view(steps), Store::add);
    return b;
  }

  /// Bartlett's chi-square for the partial lambda 1 / (1 + ratio), of one among `faint` axes. The least of
  /// many variances is too small by chance, down to the lower edge of Marchenko and Pastur's law.
  bool differs(double ratio, Index faint) const {
    const auto df = static_cast<double>(classes() - 1);
    const double error_df = rows_ - static_cast<double>(classes() + axes_.count() - 1);
    if (error_df < 1) return false;
    const auto others = static_cast<double>(faint - 1);
    const double edge = square(1 - std::sqrt(others / (error_df + others)));
    return is_significant((error_df + df / 2 - 1) * std::log1p(ratio * edge), df);
  }

  /// The standard deviation that a direction would get as a separator, if its class means have this noise.
  double floored_scale(const Matrix& direction, double noise) const {
    const double between = std::sqrt(squared_norm(inner(means_, direction)));
    return separator_scale(between, noise, smallest_gap(inner(levels_, direction), noise, between));
  }

  void add_separator(Matrix direction, double standard_deviation) {
    divide_by(direction, standard_deviation);
    separating_ = side_by_side(separating_, direction);
  }

  const CovarianceSource& source_;
  const Scaling& standardize_;
  const Axes& axes_;
  Matrix levels_;         // The standardized class means.
  Matrix means_;          // The same, centered and weighted: their outer products sum to B / n.
  double scatter_ratio_;  // Turns a ratio of variances into one of scatters.
  double rows_;
  Matrix given_;  // The b of the directions that are kept so far.
  Axes given_axes_;
  Matrix separating_;
  Index unresolved_ = 0;
};

}  // namespace separa::detail
