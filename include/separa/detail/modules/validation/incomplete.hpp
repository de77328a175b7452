// Validation on rows with holes. Every fold runs EM anew, so no held-out cell reaches its model. Only those
// who include missing.hpp have such rows, so its names are only declared here.
#pragma once

#include <cstdint>
#include <numeric>
#include <utility>

#include "separa/detail/modules/validation/leave_one_out.hpp"

namespace separa::detail {

template <class T>
struct IncompleteSample;
template <class>
class MarginalRule;

template <class Rule, class T>
class CrossValidator<Rule, IncompleteSample<T>> {
 public:
  CrossValidator(const IncompleteSample<T>& sample, Index classes, FoldLists folds)
      : sample_(sample), classes_(classes), folds_(std::move(folds)) {}

  void run(const Plan<Rule>& plan, MatrixOf<T>& posteriors) {
    require_validatable(sample_, classes_, plan.settings.name);
    Gatherer<IncompleteSample<T>> gather(sample_);
    gather.source.is_fold = true;
    for (Index fold = 0; fold < folds_.count(); ++fold) {
      const Refit<Rule, MarginalRule<OnDemand>> model(gather, classes_, plan, held_out(folds_, fold),
                                                      nullptr);
      const Index* rows = folds_.begin(fold);
      for_each_block<T>(gather(rows, folds_.size(fold)).X, classes_ + 1, model.work_per_row(),
                        [&](auto& block, T* scores) {
                          block.name_rows(rows + block.first());
                          model.judge(block, scores, posteriors);
                        });
    }
  }

 private:
  IncompleteSample<T> sample_;
  Index classes_;
  FoldLists folds_;
};

/// There is no downdate with holes, so each row is a fold. The priors stay those of all rows.
template <class Rule, class T>
class LeaveOneOut<Rule, IncompleteSample<T>> {
 public:
  LeaveOneOut(const IncompleteSample<T>& sample, Index classes, Plan<Rule> plan)
      : sample_(sample), classes_(classes), plan_(std::move(plan)) {}

  MatrixOf<T> run() && {
    if (!has_holes(sample_)) return LeaveOneOut<Rule, Sample<T>>(sample_, classes_, plan_).run();
    const Vector priors = checked_priors(plan_.priors, class_weights(sample_, classes_));
    plan_.priors.assign(priors.begin(), priors.end());
    VectorOf<std::uint32_t> numbers(sample_.X.rows);
    std::iota(numbers.begin(), numbers.end(), 0U);
    auto posteriors = allocate<MatrixOf<T>>(sample_.X.rows, classes_);
    CrossValidator<Rule, IncompleteSample<T>>(sample_, classes_,
                                              {std::move(numbers), sample_.X.rows, /*by_row=*/true})
        .run(plan_, posteriors);
    return posteriors;
  }

 private:
  IncompleteSample<T> sample_;
  Index classes_;
  Plan<Rule> plan_;
};

}  // namespace separa::detail
