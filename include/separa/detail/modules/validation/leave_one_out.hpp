// Leave-one-out: a downdate of the fit to all rows for the rows that allow one, and refits for the others. A
// model that tunes itself is refitted whole, since amounts that a row helped to choose would flatter it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "separa/detail/modules/validation/constants.hpp"
#include "separa/detail/modules/validation/cross_validator.hpp"
#include "separa/detail/modules/validation/quadratic_downdate.hpp"

namespace separa::detail {

/// Whether a default fit made choices that depend on single rows.
inline bool adapts_to_rows(const FitReport& report) {
  return report.validated_rows > 0 || report.score_scale != 1 || !report.rare_features.empty();
}

/// Whether a rule depends on a row through the means and covariances alone. Losing one also moves the target
/// of shrinkage, and the variance that a separator is given.
inline bool has_downdate(const FitReport& report) {
  return !adapts_to_rows(report) && report.shrinkage == 0 && report.rank > 0 &&
         report.separating_features.empty() && report.separating_directions == 0;
}

/// `Rows` is a dense or sparse sample.
template <class Rule, class Rows>
class LeaveOneOut {
  using Real = typename Rule::Scalar;

 public:
  LeaveOneOut(const Rows& sample, Index classes, Plan<Rule> plan)
      : sample_(sample),
        classes_(classes),
        plan_(std::move(plan)),
        posteriors_(allocate<MatrixOf<Real>>(sample.X.rows, classes)) {}

  /// The held-out log posteriors, n x K.
  MatrixOf<Real> run() &&;

 private:
  /// Fixes the priors, and the amounts that were named or came from a formula. Pooling that leaves a refit
  /// singular gives way to automatic.
  void hold_choices(const Estimate& full) {
    const Vector priors = checked_priors(plan_.priors, full.counts);
    plan_.priors.assign(priors.begin(), priors.end());
    if (full.few_rows || adapts_to_rows(full.report)) return;
    plan_.settings.shrinkage = Shrinkage::fixed(full.report.shrinkage);
    if (full.report.second_look) plan_.confirmed = full.report;
    if constexpr (Plan<Rule>::quadratic) {
      plan_.settings.held = {full.report.pooling, full.added_variances};
      plan_.settings.pooling = Pooling::automatic();
    }
  }

  /// Losing a row also moves the leading directions. Pooled QDA would need other whiteners for each weight.
  bool allows_downdate(const Estimate& full) const {
    const FitReport& report = full.report;
    if (Plan<Rule>::quadratic && sample_.weights != nullptr) {
      const bool pooled = *std::max_element(report.pooling.begin(), report.pooling.end()) > 0;
      if (pooled || full.counts.minCoeff() < fewest_remaining_rows) return false;
    }
    return !full.few_rows && has_downdate(report) &&
           (!plan_.components || *plan_.components >= smaller(report.rank, classes_ - 1));
  }

  /// Judges the rows that allow a downdate, and clears their marks.
  void downdate(std::vector<char>& marks) {
    const Statistic statistic = statistic_of(sample_, Plan<Rule>::Settings::scatter, classes_);
    const Residuals rows = residuals_of(sample_, statistic);
    const ScatterSource source(statistic, reader_of(rows));
    const auto full = estimate(source, plan_.settings);
    hold_choices(*full);
    if (!allows_downdate(*full)) return;
    const Vector priors = to_vector(plan_.priors);
    if constexpr (!Plan<Rule>::quadratic) {
      downdate_rows(LinearDowndate(*full, priors), sample_, posteriors_, marks);
    } else {
      downdate_rows(QuadraticDowndate(source, plan_.settings, full, priors), sample_, posteriors_, marks);
      if (plan_.settings.held.is_automatic() && full->report.pooling[0] > 0)
        mark_sole_variation(statistic, marks);
    }
  }

  /// Marks each row without which a feature would be constant in its class, and so be given a variance.
  void mark_sole_variation(const Statistic& statistic, std::vector<char>& marks) const {
    const Matrix means = statistic.means();
    for_each_block<double>(sample_.X, 0, sample_.X.cols, [&](const auto& block, double*) {
      const auto X = block.rows();
      for (Index i = 0; i < X.rows; ++i) {
        const Index k = sample_.code(block.first() + i);
        const double share = (1 - least_remainder) * (1 - 1 / statistic.counts(k));
        for (Index j = 0; j < X.cols; ++j) {
          const double scatter = at(statistic.scatters, k)(j, j);
          if (scatter > 0 && square(static_cast<double>(X(i, j)) - means(j, k)) > share * scatter)
            at(marks, block.first() + i) = 1;
        }
      }
    });
  }

  /// Each marked row is a fold of its own.
  void refit(const std::vector<char>& marks) {
    if (std::memchr(marks.data(), 1, marks.size()) == nullptr) return;
    const auto count = static_cast<std::uint32_t>(std::count(marks.begin(), marks.end(), char{1}));
    VectorOf<std::uint32_t> numbers(size_of(marks));
    std::uint32_t next = 0;
    for (Index i = 0; i < numbers.size(); ++i) numbers(i) = at(marks, i) != 0 ? next++ : count;
    FoldLists folds(std::move(numbers), static_cast<Index>(count), /*by_row=*/true);
    CrossValidator<Rule, Rows>(sample_, classes_, std::move(folds)).run(plan_, posteriors_);
  }

  Rows sample_;
  Index classes_;
  Plan<Rule> plan_;
  MatrixOf<Real> posteriors_;
};

template <class Rule, class Rows>
MatrixOf<typename Rule::Scalar> LeaveOneOut<Rule, Rows>::run() && {
  std::vector<char> marks(static_cast<std::size_t>(sample_.X.rows), 1);
  if (suits_moments(sample_.X.rows - 1, classes_, sample_.X.cols)) {
    downdate(marks);
  } else {
    hold_choices(*estimate(sample_, classes_, plan_.settings));
  }
  refit(marks);
  return std::move(posteriors_);
}

}  // namespace separa::detail
