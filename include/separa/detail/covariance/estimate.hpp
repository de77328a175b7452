// From the spread of the training data to Gaussian classes. The rules for singular data are here.
#pragma once

#include <memory>
#include <vector>

#include "separa/detail/covariance/pooling.hpp"
#include "separa/detail/covariance/separators.hpp"
#include "separa/detail/covariance/shrinkage.hpp"

namespace separa::detail {

/// All that a discriminant model knows of its data. It does not depend on the priors.
struct Estimate {
  Vector counts;
  Matrix means;                   ///< p x K.
  Vector center;                  ///< A point at the overall mean.
  Matrix deviations;              ///< p x K: the means less the center, with all their digits.
  Vector resolution;              ///< The standard deviation that rounding the input could give each feature.
  double freedom = 0;             ///< W = freedom C.
  Whitener pooled;                ///< Of C.
  std::vector<Whitener> classes;  ///< Of each C_k, for QDA.
  FitReport report;
};

class Estimator {
 public:
  Estimator(const Spread& spread, const Recipe& recipe)
      : recipe_(recipe),
        result_(describe(spread, recipe.divisor)),
        factorize_(spread, {1 / result_.freedom}),
        separators_(factorize_, result_.deviations, result_.report) {}

  /// For `spent`, see `ClassWhiteners::find`.
  Estimate run(Statistic* spent) && {
    result_.resolution = factorize_.resolution();
    estimate_pooled();
    if (recipe_.pooling) (this->*recipe_.pooling->run)(spent);
    separators_.complete(result_.pooled);
    for (Whitener& whitener : result_.classes) separators_.complete(whitener);
    return std::move(result_);
  }

 private:
  friend PoolingStep;

  static Estimate describe(const Spread& spread, Divisor divisor) {
    const Statistic& statistic = spread.statistic();
    Estimate estimate;
    estimate.freedom = degrees_of_freedom(statistic.count(), statistic.groups(), divisor);
    estimate.counts = statistic.counts;
    estimate.means = spread.means();
    estimate.center = statistic.center();
    estimate.deviations = statistic.deviations(estimate.center);
    return estimate;
  }

  void estimate_pooled() {
    FitReport& report = result_.report;
    const Index varying = factorize_.scaling().size();
    const bool few_rows =
        !recipe_.known &&
        result_.counts.sum() - static_cast<double>(result_.counts.size()) < static_cast<double>(varying);
    const bool may_rescue = few_rows && recipe_.shrinkage.method() == Shrinkage::Method::automatic;
    report.shrinkage = requested_shrinkage(recipe_.shrinkage, factorize_);
    Factorization pooled;
    if (!may_rescue || factorize_.spread().rank_bound() >= varying) {
      pooled = factorize_.of_pooled(report.shrinkage);
    }
    rescued_ = may_rescue && (pooled.whitener.rank < varying || varying == 0);
    if (rescued_) {
      report.shrinkage = rescuing_shrinkage(factorize_);
      pooled = factorize_.of_pooled(report.shrinkage);
    }
    if (!few_rows && pooled.whitener.rank < varying) {
      separators_.find_directions(factorize_, pooled, result_.deviations);
    }
    report.rank = pooled.whitener.rank;
    report.separating_directions = separators_.directions();
    report.second_look = pooled.second_look;
    result_.pooled = std::move(pooled.whitener);
  }

  void estimate_classes(Statistic* spent) {
    result_.classes =
        ClassWhiteners(factorize_, recipe_, result_.pooled, result_.freedom, rescued_, result_.report)
            .find(spent);
  }

  const Recipe& recipe_;
  Estimate result_;
  Factorizer factorize_;
  Separators separators_;
  bool rescued_ = false;  // Automatic shrinkage was needed.
};

inline PoolingStep::PoolingStep(Pooling option) : Pooling(option), run(&Estimator::estimate_classes) {}

inline void require_classes(Index classes, const Recipe& recipe) {
  if (classes == 0) fail(ErrorCode::too_few_rows, "there are no rows to fit, or all their weights are 0");
  if (classes == 1) {
    fail(ErrorCode::class_count, "every row is in one class, ", recipe.name(0),
         "; a classifier needs at least 2 classes");
  }
}

/// A fit holds about four matrices for each covariance.
inline void require_fit_room(Index classes, Index size, const Recipe& recipe) {
  require_room(4 * (recipe.pooling ? classes + 1 : 1), size, Statistic::remedy(recipe.pooling ? classes : 1));
}

/// QDA on classes of a few rows each is all but LDA, so it gets only a small share of the memory limit.
inline void require_populated(Index classes, Index rows, Index size) {
  const double bytes = 4.0 * sizeof(double) * static_cast<double>(classes * size * size);
  if (rows >= 4 * classes || bytes <= SEPARA_MEMORY_LIMIT / 8) return;
  fail(ErrorCode::too_large, "the ", rows, " rows hold ", classes, " classes, whose ", size, " x ", size,
       " matrices would take ", std::ceil(bytes / 0x1p30),
       " GiB; if the labels are a continuous target, bin them, "
       "and otherwise use LDA");
}

inline std::shared_ptr<const Estimate> estimate(const Spread& spread, const Recipe& recipe,
                                                Statistic* spent = nullptr) {
  return std::make_shared<const Estimate>(Estimator(spread, recipe).run(spent));
}

inline std::shared_ptr<const Estimate> estimate(const Statistic& statistic, const Recipe& recipe) {
  require_classes(statistic.groups(), recipe);
  require_fit_room(statistic.groups(), statistic.features(), recipe);
  return estimate(Spread(statistic, nullptr), recipe);
}

/// Whether a classifier works from the n x n Gram matrix. Up to 64 features, p x p matrices are cheap.
inline bool is_wide(Index rows, Index features) { return features > std::max<Index>(rows, 64); }

/// QDA scores a row in p^2 operations a class from p x p matrices, and in 2 n p without. So it keeps them a
/// little beyond p = n, if they are small.
inline bool is_wide(Index rows, Index features, Index classes, const Recipe& recipe) {
  const double bytes =
      4.0 * sizeof(double) * static_cast<double>(classes + 1) * square(static_cast<double>(features));
  const bool keeps = recipe.pooling && 2 * features <= 3 * rows && bytes <= SEPARA_MEMORY_LIMIT / 8;
  return is_wide(rows, features) && !keeps;
}

template <class T>
std::shared_ptr<const Estimate> estimate(const Sample<T>& sample, Index classes, const Recipe& recipe) {
  require_data(sample.X);
  require_classes(classes, recipe);
  const bool wide = is_wide(sample.X.rows, sample.X.cols, classes, recipe);
  const Index size = wide ? sample.X.rows : sample.X.cols;
  require_fit_room(classes, size, recipe);
  if (recipe.pooling) require_populated(classes, sample.X.rows, size);
  if (sample.weights == nullptr) {
    degrees_of_freedom(static_cast<double>(sample.X.rows), classes, recipe.divisor);
  }
  const Scatter kind = recipe.pooling ? Scatter::per_class : Scatter::pooled;
  Statistic statistic =
      wide ? wide_statistic(sample, classes, Extras::residuals) : statistic_of(sample, kind, classes);
  const Residuals rows(sample, statistic);
  return estimate(Spread(statistic, &rows), recipe, &statistic);
}

}  // namespace separa::detail
