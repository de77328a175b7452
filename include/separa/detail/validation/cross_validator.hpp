// Cross-validation in two passes over the rows: one for the folds' moments, and one to judge the rows.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "separa/detail/validation/fold_reader.hpp"
#include "separa/detail/validation/refit.hpp"
#include "separa/kernel/codes.hpp"

namespace separa::detail {

/// Validates any number of plans on the same folds. `Rule` is how their models score.
template <class Rule, class T>
class CrossValidator {
 public:
  CrossValidator(const Sample<T>& sample, Index classes, Scatter scatter, VectorOf<std::uint32_t> folds,
                 Index count)
      : sample_(sample),
        classes_(classes),
        count_(count),
        folds_(std::move(folds)),
        matrices_(scatter == Scatter::per_class ? classes : 1) {
    const bool fits = static_cast<double>(count) * statistic_bytes() <= SEPARA_MEMORY_LIMIT / 4;
    if (fits && suits_moments(sample.X.rows - sample.X.rows / count, classes, sample.X.cols))
      sum_folds(scatter);
    if (moments_.empty()) require_finite(sample.X);
  }

  /// Records and decides every row.
  void run(Plan plan, Verdicts<T>& verdicts) {
    // Models wait until a pass over the rows can serve several, as far as memory allows.
    const double batch = moments_.empty() ? 1 : 0x1p27 / statistic_bytes();
    std::vector<Refit<Rule, T>> models;
    const auto fit = [&](Index fold, const Statistic* others) {
      models.emplace_back(
          sample_, classes_, plan,
          HeldOut{[&](Index i) { return static_cast<Index>(folds_(i)) == fold; }, "fold", fold}, others);
      if (others != nullptr && models.back().looked_again()) confirm(plan, *others, fold);
      if (fold + 1 < count_ && static_cast<double>(models.size()) < batch) return;
      judge(models, fold + 1 - size_of(models), verdicts);
      models.clear();
    };
    if (moments_.empty()) {
      for (Index fold = 0; fold < count_; ++fold) fit(fold, nullptr);
    } else {
      for_each_complement(
          Statistic(plan.scatter(), sample_.X.cols, classes_), 0, count_,
          [&](Statistic& sum, Index first, Index end) {
            for (; first < end; ++first) sum.merge(at(moments_, first));
            sum.require_in_range();
          },
          [&](Index fold, const Statistic& others) { fit(fold, &others); });
    }
  }

 private:
  double statistic_bytes() const {
    const auto features = static_cast<double>(sample_.X.cols);
    return 8 * features * (features * static_cast<double>(matrices_) + 2 * static_cast<double>(classes_));
  }

  /// One pass serves all folds, with a group for each class of each. Keeps no moments if a fold leaves too
  /// few rows.
  void sum_folds(Scatter scatter) {
    const Index rows = sample_.X.rows;
    const Scratch<std::uint32_t> groups(rows + 32);
    kernel::run(kernel::PairedCodes{folds_.data(), sample_.codes, rows, static_cast<std::uint32_t>(classes_),
                                    groups.data()});
    std::fill_n(&groups[rows], 32, 0U);
    moments_.assign(static_cast<std::size_t>(count_), Statistic(scatter, sample_.X.cols, classes_));
    accumulate_into<double>(moments_.data(), count_, Sample<T>{sample_.X, groups.data()});
    bool enough = true;
    for (Statistic& statistic : moments_) {
      require_sound(statistic, sample_);
      statistic.rows = static_cast<std::int64_t>(statistic.count());
      enough = enough && suits_moments(rows - static_cast<Index>(statistic.rows), classes_, sample_.X.cols);
    }
    if (!enough) moments_.clear();
  }

  /// One second look at all the rows can spare the remaining folds theirs. They then try their moments first,
  /// so options that can fail without the rows are left out.
  void confirm(Plan& plan, Statistic others, Index fold) const {
    const Recipe& recipe = plan.recipe;
    if (plan.confirmed || recipe.shrinkage.method() == Shrinkage::Method::ledoit_wolf ||
        (recipe.pooling && recipe.pooling->method() != Pooling::Method::automatic))
      return;
    others.merge(at(moments_, fold));
    const Residuals rows(sample_, others);
    plan.confirmed = estimate(Spread(others, &rows), recipe)->report;
  }

  /// The models are those of the folds from `begin` on.
  void judge(const std::vector<Refit<Rule, T>>& models, Index begin, Verdicts<T>& verdicts) {
    const Index end = begin + size_of(models);
    const double work = static_cast<double>(sample_.X.rows) * statistic_bytes() / 8;
    // The larger a model, the more rows it should see once it is in cache.
    const auto piece = static_cast<Index>(std::clamp(statistic_bytes() / 1024, 128.0, 512.0));
    for_each_part(part_count(work), sample_.X.rows, [&](Index, Index top, Index bottom) {
      FoldReader<T> reader(sample_.X, folds_.data(), count_, classes_ + 1, piece);
      for (Index first = top; first < bottom; first += reader.chunk_length()) {
        const Index rows = std::min(reader.chunk_length(), bottom - first);
        verdicts.prefetch(first, rows);
        reader.for_each_block(first, rows, begin, end, [&](Index fold, RowBlock<T, T>& block, T* scratch) {
          at(models, fold - begin).judge(block, scratch, verdicts);
        });
        if (end == count_) verdicts.decide(first, rows);
      }
    });
  }

  Sample<T> sample_;
  Index classes_;
  Index count_;
  VectorOf<std::uint32_t> folds_;
  Index matrices_;  // In one statistic.

  std::vector<Statistic> moments_;  // Of each fold, or none if the models are fitted to copies of the rows.
};

}  // namespace separa::detail
