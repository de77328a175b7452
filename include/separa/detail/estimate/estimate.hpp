// From the spread of the training data to Gaussian classes. The rules for singular data are here.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "separa/detail/estimate/separators.hpp"
#include "separa/detail/estimate/shrinkage.hpp"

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

struct Recipe {
  Shrinkage shrinkage = Shrinkage::automatic();
  Divisor divisor = Divisor::unbiased;
  std::optional<Pooling> pooling{};          ///< Given for QDA only.
  std::vector<double> pooling_amounts{};     ///< One a class, tried in place of `pooling`'s amount.
  bool known = false;                        ///< The covariances are given, so rows are never too few.
  std::function<std::string(Index)> name{};  ///< A class's label, for messages.
  const char* singular_remedy = "use Pooling::automatic(), more pooling, or LDA";
};

class Estimator {
 public:
  Estimator(const Spread& spread, const Recipe& recipe)
      : recipe_(recipe),
        result_(describe(spread, recipe.divisor)),
        factorize_(spread, {1 / result_.freedom}),
        separators_(factorize_, result_.deviations, result_.report) {}

  Estimate run() && {
    result_.resolution = factorize_.resolution();
    estimate_pooled();
    if (recipe_.pooling) estimate_classes();
    separators_.complete(result_.pooled);
    for (Whitener& whitener : result_.classes) separators_.complete(whitener);
    return std::move(result_);
  }

 private:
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
      pooled = factorize_(factorize_.pooled(), report.shrinkage, varying);
    }
    rescued_ = may_rescue && (pooled.whitener.rank < varying || varying == 0);
    if (rescued_) {
      report.shrinkage = rescuing_shrinkage(factorize_);
      pooled = factorize_(factorize_.pooled(), report.shrinkage, varying);
    }
    if (!few_rows && pooled.whitener.rank < varying) {
      separators_.find_directions(factorize_, pooled, result_.deviations);
    }
    report.rank = pooled.whitener.rank;
    report.separating_directions = separators_.directions();
    report.second_look = pooled.second_look;
    result_.pooled = std::move(pooled.whitener);
  }

  void estimate_classes() {
    const bool automatic = recipe_.pooling->method() == Pooling::Method::automatic;
    std::vector<double>& amounts = result_.report.pooling;
    amounts = recipe_.pooling_amounts;
    amounts.resize(static_cast<std::size_t>(result_.counts.size()), recipe_.pooling->amount());
    const std::string complaint = try_classes();
    if (complaint.empty()) return;
    if (recipe_.known) fail(ErrorCode::singular, complaint, "; give it some variance in every direction");
    if (!automatic) fail(ErrorCode::singular, complaint, "; ", recipe_.singular_remedy);
    const auto rank = static_cast<double>(result_.report.rank);
    for (Index k = 0; k < result_.counts.size(); ++k) {
      at(amounts, k) = result_.counts(k) > 1 ? rank / (result_.counts(k) - 1 + rank) : 1;
    }
    if (const std::string again = try_classes(); !again.empty()) {
      fail(ErrorCode::singular, again, " even when pooled; use LDA");
    }
  }

  /// Whitens every class at the amounts of pooling in the report, or says which class is singular.
  std::string try_classes() {
    FitReport& report = result_.report;
    result_.classes.clear();
    for (Index k = 0; k < result_.counts.size(); ++k) {
      const double count = result_.counts(k);
      const double freedom = count - (recipe_.divisor == Divisor::unbiased ? 1 : 0);
      const bool lone = freedom <= 1e-9 * count;
      const double amount = at(report.pooling, k);
      const auto about = [&] {
        const std::string size = to_text(count) + (count == 1 ? " row" : " rows");
        return "class " + recipe_.name(k) + " has " + (recipe_.known ? "" : size + " and ");
      };
      // Automatic shrinkage mends only the pooled covariance: where that lacks rows, so does every class.
      if (amount == 0 && (lone || rescued_)) {
        return about() + "too few degrees of freedom for a covariance that is not singular";
      }
      if (amount == 1 || lone) {
        result_.classes.push_back(result_.pooled);
        continue;
      }
      const Mix mix{amount / result_.freedom, k, (1 - amount) / freedom};
      // Finding a singular class's rank is slow, and only an error needs it.
      if (amount == 0 && recipe_.pooling->method() == Pooling::Method::automatic &&
          factorize_.varying(mix) < report.rank) {
        return about() + "a constant feature";
      }
      Factorization own = factorize_(mix, report.shrinkage, report.rank);
      if (own.whitener.rank < report.rank) {
        return about() + "a singular covariance (rank " + to_text(own.whitener.rank) + " of " +
               to_text(report.rank) + ")";
      }
      report.second_look = report.second_look || own.second_look;
      result_.classes.push_back(std::move(own.whitener));
    }
    return {};
  }

  const Recipe& recipe_;
  Estimate result_;
  Factorizer factorize_;
  Separators separators_;
  bool rescued_ = false;  // Automatic shrinkage was needed.
};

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

inline std::shared_ptr<const Estimate> estimate(const Spread& spread, const Recipe& recipe) {
  return std::make_shared<const Estimate>(Estimator(spread, recipe).run());
}

inline std::shared_ptr<const Estimate> estimate(const Statistic& statistic, const Recipe& recipe) {
  require_classes(statistic.groups(), recipe);
  require_fit_room(statistic.groups(), statistic.features(), recipe);
  return estimate(Spread(statistic, nullptr), recipe);
}

/// Whether a classifier works from the n x n Gram matrix. Up to 64 features, p x p matrices are cheap.
inline bool is_wide(Index rows, Index features) { return features > std::max<Index>(rows, 64); }

template <class T>
std::shared_ptr<const Estimate> estimate(const Sample<T>& sample, Index classes, const Recipe& recipe) {
  require_data(sample.X);
  require_classes(classes, recipe);
  const bool wide = is_wide(sample.X.rows, sample.X.cols);
  const Index size = wide ? sample.X.rows : sample.X.cols;
  require_fit_room(classes, size, recipe);
  if (recipe.pooling) require_populated(classes, sample.X.rows, size);
  if (sample.weights == nullptr) {
    degrees_of_freedom(static_cast<double>(sample.X.rows), classes, recipe.divisor);
  }
  const Scatter kind = recipe.pooling ? Scatter::per_class : Scatter::pooled;
  const Statistic statistic =
      wide ? wide_statistic(sample, classes, true) : statistic_of(sample, kind, classes);
  const Residuals rows(sample, statistic);
  return estimate(Spread(statistic, &rows), recipe);
}

}  // namespace separa::detail
