// Leave-one-out validation: each row is judged by the model of all the others.
#pragma once

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <utility>
#include <vector>

#include "separa/detail/evaluation/validation/quadratic_downdate.hpp"
#include "separa/detail/evaluation/validation/refit.hpp"
#include "separa/lda.hpp"
#include "separa/qda.hpp"
#include "separa/validation.hpp"

namespace separa {
namespace detail {

template <class Rule, class T>
class LeaveOneOut {
 public:
  LeaveOneOut(const Sample<T>& sample, Index classes, Plan plan, Verdicts<T>& verdicts)
      : sample_(sample), classes_(classes), plan_(std::move(plan)), verdicts_(verdicts) {}

  void run() && {
    if (suits_moments(sample_.X.rows - 1, classes_, sample_.X.cols)) {
      refit_from_moments(downdate());
    } else {
      hold_choices(*estimate(sample_, classes_, plan_.recipe));
      for (Index row = 0; row < sample_.X.rows; ++row) refit(row, nullptr);
    }
    verdicts_.decide(0, sample_.X.rows);
  }

 private:
  /// Fixes the priors, shrinkage and pooling. Pooling that leaves a refit singular gives way to automatic.
  void hold_choices(const Estimate& full) {
    const Vector priors = checked_priors(plan_.priors, full.counts);
    plan_.priors.assign(priors.begin(), priors.end());
    plan_.recipe.shrinkage = Shrinkage::fixed(full.report.shrinkage);
    if (full.report.second_look) plan_.confirmed = full.report;
    plan_.recipe.pooling_amounts = full.report.pooling;
    if (plan_.recipe.pooling) plan_.recipe.pooling = Pooling::automatic();
  }

  /// Whether losing a row is an update of rank one. It also moves the diagonal that shrinkage aims at, the
  /// variance that a separator is given, and the leading directions.
  bool has_closed_form(const FitReport& report) const {
    return report.shrinkage == 0 && report.rank > 0 && report.separating_features.empty() &&
           report.separating_directions == 0 &&
           (!plan_.components || *plan_.components >= std::min(report.rank, classes_ - 1));
  }

  /// Judges the rows that have a closed form, and marks the others.
  std::vector<char> downdate() {
    const Statistic statistic = statistic_of(sample_, plan_.scatter(), classes_);
    const Residuals rows(sample_, statistic);
    const Spread spread(statistic, &rows);
    const auto full = estimate(spread, plan_.recipe);
    hold_choices(*full);
    std::vector<char> marks(static_cast<std::size_t>(sample_.X.rows), 1);
    if (!has_closed_form(full->report)) return marks;
    const Vector priors = to_vector(plan_.priors);
    if constexpr (std::is_same_v<Rule, LinearRule<T>>) {
      downdate_rows(LinearDowndate(*full, priors), sample_, verdicts_.posteriors(), marks);
    } else {
      downdate_rows(QuadraticDowndate(spread, plan_.recipe, full, priors), sample_, verdicts_.posteriors(),
                    marks);
    }
    return marks;
  }

  /// Each marked row gets the moments of all others, for O(p^2 log n) a row.
  void refit_from_moments(const std::vector<char>& marks) {
    if (std::memchr(marks.data(), 1, marks.size()) == nullptr) return;
    const auto marked = static_cast<Index>(std::count(marks.begin(), marks.end(), char{1}));
    std::vector<Index> rows(marks.size());  // The marked ones first.
    for (Index row = 0, front = 0, back = marked; row < size_of(rows); ++row) {
      at(rows, at(marks, row) != 0 ? front++ : back++) = row;
    }

    const Index length = std::min<Index>(size_of(rows), 1024);
    Gathered<T> gather(length, sample_.X.cols);
    const auto add = [&](Statistic& statistic, Index first, Index end) {
      for (; first < end; first += length) {
        accumulate<double>(statistic, gather(sample_, &at(rows, first), std::min(length, end - first)));
      }
    };
    Statistic unmarked(plan_.scatter(), sample_.X.cols, classes_);
    add(unmarked, marked, size_of(rows));
    for_each_complement(unmarked, 0, marked, add,
                        [&](Index i, const Statistic& others) { refit(at(rows, i), &others); });
  }

  void refit(Index row, const Statistic* others) {
    const HeldOut held{[row](Index i) { return i == row; }, "row", row};
    const Refit<Rule, T> model(sample_, classes_, plan_, held, others);
    RowBlock<T, T> block(sample_.X, classes_ + 1, 1);
    block.move_to(row, row + 1);
    model.judge(block, Scratch<T>(block.capacity() * (classes_ + 1)).data(), verdicts_, row, row + 1);
  }

  Sample<T> sample_;
  Index classes_;
  Plan plan_;
  Verdicts<T>& verdicts_;
};

template <class Rule, class Derived, class Labels, class Options>
auto leave_one_out(const Eigen::DenseBase<Derived>& X, const Labels& y, const Options& options) {
  const LabeledData<Derived, Labels> data(X, y, Unweighted{});
  const auto sample = data.sample();
  Plan plan = checked_plan(options, data.classes(), sample.X);
  return validate(sample, data.classes(), [&](auto& verdicts) {
    LeaveOneOut<Rule, ScalarOf<Derived>>(sample, size_of(data.classes()), std::move(plan), verdicts).run();
  });
}

}  // namespace detail

/// What `fit_lda` without each row predicts for it, exactly. The priors and the amount of shrinkage stay
/// those of the fit to all rows.
///
///     auto loo = separa::leave_one_out_lda(X, y);
///     std::cout << separa::confusion_matrix(y, loo.predictions);
template <class Derived, class Labels>
Validation<detail::ScalarOf<Derived>, detail::LabelOf<Labels>> leave_one_out_lda(
    const Eigen::DenseBase<Derived>& X, const Labels& y, const LdaOptions& options = {}) {
  return detail::leave_one_out<detail::LinearRule<detail::ScalarOf<Derived>>>(X, y, options);
}

/// Likewise for `fit_qda`. The amounts of pooling stay too, except where they would leave a class singular:
/// that row's model is pooled automatically.
template <class Derived, class Labels>
Validation<detail::ScalarOf<Derived>, detail::LabelOf<Labels>> leave_one_out_qda(
    const Eigen::DenseBase<Derived>& X, const Labels& y, const QdaOptions& options = {}) {
  return detail::leave_one_out<detail::QuadraticRule<detail::ScalarOf<Derived>>>(X, y, options);
}

}  // namespace separa
