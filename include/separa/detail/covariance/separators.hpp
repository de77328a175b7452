// Features and directions with no variance within classes. Where the class means differ along one, it
// separates the classes perfectly, and dropping it would throw away the best evidence there is.
#pragma once

#include <algorithm>
#include <vector>

#include "separa/detail/covariance/factorize.hpp"
#include "separa/detail/input/priors.hpp"
#include "separa/report.hpp"

namespace separa::detail {

/// The within-class standard deviation that a separator is given, so that coefficients stay finite: a tiny
/// share of its total, well above the input's rounding, and far below the `gap` between two classes.
inline double floored_deviation(double between, double resolution, double gap) {
  return std::min(std::max(1e-4 * between, 100 * resolution), 1e-2 * gap);
}

/// The least difference between two levels that is more than rounding, or `most` if that is less.
inline double smallest_gap(Matrix levels, double resolution, double most) {
  std::sort(levels.data(), levels.data() + levels.size());
  for (Index k = 1; k < levels.size(); ++k) {
    const double gap = levels(k) - levels(k - 1);
    if (gap > 4 * resolution) most = std::min(most, gap);
  }
  return most;
}

class Separators {
 public:
  /// `deviations` holds the class means, less their center. Notes the constant and separating features.
  Separators(const Factorizer& pooled, const Matrix& deviations, FitReport& report) {
    if (pooled.scaling().size() == deviations.rows()) return;
    const Statistic& statistic = pooled.spread().statistic();
    const Vector between = root_mean_square(deviations, proportions(statistic.counts));
    std::vector<double> gains;
    for (Index j = 0; j < deviations.rows(); ++j) {
      if (pooled.scaling().factors(j) != 0) continue;
      const double resolution = pooled.resolution()(j);
      const bool separates = between(j) > resolution + 1e-300;
      (separates ? report.separating_features : report.ignored_features).push_back(j);
      if (!separates) continue;
      const double gap = smallest_gap(matrix_of(view(deviations).middle_rows(j, 1)), resolution, between(j));
      gains.push_back(1 / floored_deviation(between(j), resolution, gap));
    }
    features_ = report.separating_features;
    gains_ = to_vector(gains);
  }

  /// Finds the separating directions in the null space of a singular pooled covariance.
  void find_directions(const Factorizer& pooled, const Factorization& singular, const Matrix& deviations) {
    const Scaling& scaling = pooled.scaling();
    const Statistic& statistic = pooled.spread().statistic();
    Matrix basis = singular.whitener.factor()->matrix;  // Becomes the orthonormal eigenvectors again.
    for (Index i = 0; i < basis.cols(); ++i) {
      for (const Index j : scaling.used) basis(j, i) *= std::sqrt(singular.values(i)) / scaling.factors(j);
    }
    Matrix rest = weighted_deviations(scale_rows(deviations, scaling.factors), proportions(statistic.counts));
    // Noise tilts the null space towards each eigenvector, so a little of the means along those leaks in.
    const double noise = statistic.noise();
    Vector inverses = singular.values;
    for (Index i = 0; i < inverses.size(); ++i) inverses(i) = 1 / inverses(i);
    double leak = noise * noise * squared_norm(scale_rows(inner(basis, rest), inverses));
    if (pooled.spread().rows() == nullptr) leak += 16 * noise;
    for (int pass = 0; pass < 2; ++pass) {
      multiply_into(rest.data(), rest.rows(), view(basis), view(inner(basis, rest)), Store::add, -1);
    }
    Axes axes = column_axes(rest, std::min(scaling.size() - basis.cols(), rest.cols() - 1));
    std::vector<Index> kept;
    for (Index i = 0; i < axes.count(); ++i) {
      const double floor = weighted_squares(axes.vectors.col(i), scaling.floors);
      if (axes.values(i) <= (16 + static_cast<double>(scaling.size())) * (floor + 16 * leak)) continue;
      const double between = std::sqrt(axes.values(i));
      divide_by(axes.vectors.col(i), floored_deviation(between, std::sqrt(floor), between));
      kept.push_back(i);
    }
    axes.keep(kept);
    directions_ = scale_rows(std::move(axes.vectors), scaling.factors);
  }

  Index directions() const { return directions_.cols(); }

  /// Gives a whitener a coordinate for each separator.
  void complete(Whitener& whitener) const {
    whitener.separating = {features_, gains_};
    if (directions() == 0) return;
    whitener.form = Factor{side_by_side(whitener.factor()->matrix, directions_)};
  }

 private:
  std::vector<Index> features_;
  Vector gains_;
  Matrix directions_;
};

}  // namespace separa::detail
