// Cross-validation in two passes over the rows: one for the folds' moments, and one to judge the rows.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "separa/detail/evaluation/validation/fold_reader.hpp"
#include "separa/detail/evaluation/validation/refit.hpp"
#include "separa/kernel/sizes.hpp"

namespace separa::detail {

/// Validates any number of plans on the same folds. `Rule` is how their models score.
template <class Rule, class T>
class CrossValidator {
  using Real = RealOf<T>;
  static constexpr Scatter scatter = Plan<Rule>::Settings::scatter;

 public:
  CrossValidator(const Sample<T>& sample, Index classes, VectorOf<std::uint32_t> folds, Index count)
      : sample_(sample),
        classes_(classes),
        count_(count),
        matrices_(scatter == Scatter::per_class ? classes : 1),
        order_(std::move(folds), sample.codes, count, may_sum() ? classes : 1, chunk_length()) {
    if (may_sum()) sum_folds();
    if (moments_.empty()) require_finite(sample.X);
  }

  /// The held-out posteriors, n x K.
  MatrixOf<Real> run(Plan<Rule> plan) {
    auto posteriors = allocate<MatrixOf<Real>>(sample_.X.rows, classes_);
    // Models wait until a pass over the rows can serve several, as far as memory allows. Once they outweigh
    // the rows, fresh memory for them costs more than another pass.
    const auto row_bytes = static_cast<double>(sample_.X.rows * sample_.X.cols) * sizeof(T);
    const double batch =
        moments_.empty() ? 1 : smaller(kernel::most_waiting_model_bytes, row_bytes) / statistic_bytes();
    std::vector<Refit<Rule, T>> models;
    const auto fit = [&](Index fold, const Statistic* others) {
      models.emplace_back(sample_, classes_, plan,
                          HeldOut{[&](Index i) { return order_.is_in_fold(i, fold); }, "fold", fold}, others);
      if (others != nullptr && models.back().looked_again()) confirm(plan, *others, fold);
      if (fold + 1 < count_ && static_cast<double>(models.size()) < batch) return;
      judge(models, fold + 1 - size_of(models), posteriors);
      models.clear();
    };
    if (moments_.empty()) {
      for (Index fold = 0; fold < count_; ++fold) fit(fold, nullptr);
    } else {
      Statistic none(scatter, sample_.X.cols, classes_);
      for_each_complement(
          none, 0, count_,
          [&](Statistic& sum, Index first, Index end) {
            for (; first < end; ++first) sum.merge(at(moments_, first));
          },
          [&](Index fold, const Statistic& others) { fit(fold, &others); });
    }
    return posteriors;
  }

 private:
  double statistic_bytes() const {
    const auto features = static_cast<double>(sample_.X.cols);
    return 8 * features * (features * static_cast<double>(matrices_) + 2 * static_cast<double>(classes_));
  }

  bool may_sum() const {
    return static_cast<double>(count_) * statistic_bytes() <= kernel::most_fold_moment_bytes &&
           suits_moments(sample_.X.rows - sample_.X.rows / count_, classes_, sample_.X.cols);
  }

  Index chunk_length() const {
    const Index wanted = kernel::fold_chunk_rows(sample_.X.cols, count_, classes_, matrices_ > 1);
    // Even chunks leave over the last rows, which cannot be read in place: a load would pass the data's end.
    const Index rows = larger<Index>(sample_.X.rows - (7 / sample_.X.cols + 1), 1);
    return rows / ((rows + wanted - 1) / wanted);
  }

  Index parts() const { return part_count(static_cast<double>(sample_.X.rows) * statistic_bytes() / 8); }

  /// One pass serves all folds. Keeps no moments if a fold leaves too few rows.
  void sum_folds() {
    const Sample<T> grouped{sample_.X, order_.groups(), sample_.weights};
    moments_.assign(static_cast<std::size_t>(count_), Statistic(scatter, sample_.X.cols, classes_));
    accumulate_into<double>(moments_.data(), count_, grouped, &order_.by_group());
    require_finite_if_weightless(sample_);
    if (sample_.weights != nullptr) tally_weights(grouped);
    bool enough = true;
    for (Index fold = 0; fold < count_; ++fold) {
      Statistic& statistic = at(moments_, fold);
      require_sound(statistic, Sample<T>{sample_.X});
      statistic.rows = order_.rows_in(fold);
      enough = enough && suits_moments(sample_.X.rows - order_.rows_in(fold), classes_, sample_.X.cols);
    }
    if (!enough) moments_.clear();
  }

  /// Gives each class of each fold its effective size.
  void tally_weights(const Sample<T>& grouped) {
    GroupMeans all(1, count_ * classes_);
    for (Index g = 0; g < all.groups(); ++g) all.counts(g) = at(moments_, g / classes_).counts(g % classes_);
    all.tally_weights(nullptr, grouped);
    for (Index g = 0; g < all.groups(); ++g)
      at(moments_, g / classes_).mean_weights(g % classes_) = all.mean_weights(g);
  }

  /// One second look at all the rows can spare the remaining folds theirs. They then try their moments first.
  void confirm(Plan<Rule>& plan, Statistic others, Index fold) const {
    if (plan.confirmed || !plan.may_skip_rows()) return;
    others.merge(at(moments_, fold));
    const LinearSettings pooled{plan.settings.shrinkage, plan.settings.divisor};
    plan.confirmed = estimate(ScatterSource(others, reader_of(Residuals(sample_, others))), pooled)->report;
  }

  /// The models are those of the folds from `begin` on. Scattered writes would each wait for memory, so a
  /// chunk's posteriors are written in the order of its lists, and go to their rows once they are all in
  /// cache.
  void judge(const std::vector<Refit<Rule, T>>& models, Index begin, MatrixOf<Real>& posteriors) {
    const Index end = begin + size_of(models);
    const Index length = order_.chunk_length();
    const auto judge_part = [&](Index, Index top, Index bottom) {
      FoldReader<T> reader(sample_.X, order_, classes_ + 1);
      const Scratch<Real> spare(length);
      for (Index first = top; first < bottom; first += length) {
        const Index rows = smaller(length, bottom - first);
        const std::uint32_t* order = order_.folds_of_chunk(first).rows;
        reader.for_each_block(first, rows, begin, end, [&](Index fold, auto& block, Real* scratch) {
          const Index place = first + (block.list() - order);
          at(models, fold - begin).judge(block, scratch, posteriors, place);
        });
        for (Index k = 0; end == count_ && k < classes_; ++k) {
          Real* column = &posteriors(first, k);
          std::copy_n(column, rows, spare.data());
          SEPARA_UNROLL
          for (Index i = 0; i < rows; ++i) column[order[i]] = spare[i];
        }
      }
    };
    for_each_part(parts(), sample_.X.rows, judge_part, length);
  }

  Sample<T> sample_;
  Index classes_;
  Index count_;
  Index matrices_;  // In one statistic.
  FoldOrder order_;

  std::vector<Statistic> moments_;  // Of each fold, or none if the models are fitted to copies of the rows.
};

/// The validator for a kind of sample, whose values are of type T.
template <class Rule, class T, class Rows>
struct ValidatorOf {
  using type = CrossValidator<Rule, T>;
};

}  // namespace separa::detail
