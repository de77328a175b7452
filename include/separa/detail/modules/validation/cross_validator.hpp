// Judges each fold by the model of the others, in two passes over the rows: one for the folds' moments, and
// one for the scores. The rows that leave-one-out refits are folds too.
#pragma once

#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "separa/detail/modules/validation/constants.hpp"
#include "separa/detail/modules/validation/dense_passes.hpp"
#include "separa/detail/modules/validation/refit.hpp"
#include "separa/kernel/sizes.hpp"

namespace separa::detail {

/// Whether `rows` rows are enough to be fitted from their moments. Fewer are copied, which then costs little.
inline bool suits_moments(Index rows, Index classes, Index features) { return rows - classes >= features; }

/// It refers to the folds.
inline HeldOut held_out(FoldLists& folds, Index fold) {
  return {[&folds, fold](Index i) { return static_cast<Index>(folds.numbers()[i]) == fold; },
          folds.by_row() ? "row " + to_text(*folds.begin(fold)) : "fold " + to_text(fold)};
}

/// Validates any number of plans on the same folds. `Rule` is how their models score, and `Rows` is a dense
/// or sparse sample.
template <class Rule, class Rows>
class CrossValidator {
  using Real = typename Rule::Scalar;
  static constexpr Scatter scatter = Plan<Rule>::Settings::scatter;
  static constexpr bool dense = is_dense_sample<Rows>;

 public:
  CrossValidator(const Rows& sample, Index classes, FoldLists folds);

  /// Writes the log posteriors of each fold's rows to theirs of the n x K matrix.
  void run(Plan<Rule> plan, MatrixOf<Real>& posteriors);

 private:
  double statistic_bytes() const {
    const auto features = static_cast<double>(sample_.X.cols);
    const auto classes = static_cast<double>(classes_);
    return sizeof(double) * features *
           (features * (scatter == Scatter::per_class ? classes : 1) + 2 * classes);
  }

  /// Adds the rows of the folds [first, end). Sparse ones are only listed, not copied, so they come at once.
  void add_listed(Statistic& sum, Index first, Index end) {
    for (const Index* rows = folds_.begin(first); rows < folds_.begin(end);) {
      const Index count = smaller<Index>(folds_.begin(end) - rows, dense ? gathered_rows : highest<Index>);
      add_rows(sum, gather_(rows, count));
      rows += count;
    }
  }

  /// The same by their moments, if those were kept.
  void add_folds(Statistic& sum, Index first, Index end) {
    if (moments_.empty()) return add_listed(sum, first, end);
    for (; first < end; ++first) sum.merge(at(moments_, first));
  }

  /// Calls `visit(fold, &statistic)` for each fold in [first, end), with the statistic of `outside` and the
  /// other folds, and spoils `outside`. Halving takes O(m log m) additions for m folds, and subtracts
  /// nothing, which would lose the digits that an outlier had swamped.
  template <class Visit>
  void for_each_complement(Statistic& outside, Index first, Index end, const Visit& visit) {
    std::optional<Statistic> beside;  // Keeps its memory from one round to the next.
    while (end - first > 1) {
      const Index middle = first + (end - first) / 2;
      beside = outside;
      add_folds(*beside, middle, end);
      for_each_complement(*beside, first, middle, visit);
      add_folds(outside, first, middle);
      first = middle;
    }
    visit(first, &outside);
  }

  /// One second look at all the rows can spare the remaining folds theirs. They then try their moments first.
  void confirm(Plan<Rule>& plan, const Statistic& others, Index fold) {
    if (plan.confirmed || !plan.may_skip_rows()) return;
    Statistic all = others;
    add_folds(all, fold, fold + 1);
    LinearSettings pooled{plan.settings.shrinkage, plan.settings.divisor};
    pooled.independent_rows = false;  // A fold that tunes itself reads its rows anyway.
    plan.confirmed = estimate(ScatterSource(all, reader_of(residuals_of(sample_, all))), pooled)->report;
  }

  /// The models are those of the folds from `first` on. Sparse rows have one at a time.
  void judge(const std::vector<Refit<Rule>>& models, Index first, MatrixOf<Real>& posteriors) {
    const Index work = models.front().work_per_row();
    const auto judge_block = [&](Index fold, auto& block, Real* scratch) {
      at(models, fold - first).judge(block, scratch, posteriors);
    };
    if constexpr (dense) {
      for_each_fold_block(sample_.X, folds_, {first, size_of(models)}, classes_ + 1, work, judge_block);
    } else {
      const Index* rows = folds_.begin(first);
      for_each_block<Real>(gather_(rows, folds_.size(first)).X, classes_ + 1, work,
                           [&](auto& block, Real* scratch) {
                             block.name_rows(rows + block.first());
                             judge_block(first, block, scratch);
                           });
    }
  }

  Rows sample_;
  Index classes_;
  FoldLists folds_;
  Gatherer<Rows> gather_;
  bool by_moments_;                 // Otherwise each model is fitted to a copy of its rows.
  std::vector<Statistic> moments_;  // Of each fold, unless they are single rows or too many.
};

// Outside the class these are not inline, so `separa::compiled` can hold them.
template <class Rule, class Rows>
CrossValidator<Rule, Rows>::CrossValidator(const Rows& sample, Index classes, FoldLists folds)
    : sample_(sample),
      classes_(classes),
      folds_(std::move(folds)),
      gather_(sample),
      by_moments_(suits_moments(sample.X.rows - folds_.longest(), classes, sample.X.cols)) {
  const double bytes = static_cast<double>(folds_.count()) * statistic_bytes();
  if (by_moments_ && folds_.longest() > 1 && bytes <= most_fold_moment_bytes) {
    moments_.assign(static_cast<std::size_t>(folds_.count()), Statistic(scatter, sample.X.cols, classes));
  }
  if (moments_.empty()) {
    if (!folds_.by_row()) require_finite(sample.X);  // Leave-one-out's first fit has checked them.
  } else if constexpr (dense) {
    sum_folds(sample, folds_, moments_);
  } else {
    for (Index fold = 0; fold < folds_.count(); ++fold) add_listed(at(moments_, fold), fold, fold + 1);
  }
}

template <class Rule, class Rows>
void CrossValidator<Rule, Rows>::run(Plan<Rule> plan, MatrixOf<Real>& posteriors) {
  // Models wait until a pass over the rows can serve several, as far as memory allows. Once they outweigh
  // the rows, fresh memory for them costs more than another pass.
  const double row_bytes = sizeof(Real) * static_cast<double>(sample_.X.rows * sample_.X.cols);
  const double batch =
      dense && by_moments_ ? smaller(most_waiting_model_bytes, row_bytes) / statistic_bytes() : 1;
  std::vector<Refit<Rule>> models;
  const auto fit = [&](Index fold, const Statistic* others) {
    models.emplace_back(gather_, classes_, plan, held_out(folds_, fold), others);
    if (others != nullptr && models.back().looked_again()) confirm(plan, *others, fold);
    if (fold + 1 < folds_.count() && static_cast<double>(models.size()) < batch) return;
    judge(models, fold + 1 - size_of(models), posteriors);
    models.clear();
  };
  if (!by_moments_) {
    for (Index fold = 0; fold < folds_.count(); ++fold) fit(fold, nullptr);
    return;
  }
  Statistic always(scatter, sample_.X.cols, classes_);
  if (folds_.size(folds_.count()) > 0) add_listed(always, folds_.count(), folds_.count() + 1);
  for_each_complement(always, 0, folds_.count(), fit);
}

}  // namespace separa::detail
