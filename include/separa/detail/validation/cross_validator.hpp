// Cross-validation in two passes over the rows: one for the folds' moments, and one to judge the rows.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "separa/detail/validation/refit.hpp"

namespace separa::detail {

/// Visits the rows by fold. They are sorted a chunk at a time, so that each is read from memory once.
template <class T>
class FoldReader {
 public:
  /// A fold's piece of a chunk should have about `piece` rows.
  FoldReader(const Sample<T>& sample, const std::uint32_t* folds, Index count, Index piece)
      : sample_(sample),
        count_(count),
        length_(std::min(sample.X.rows, chunk_length(sample.X.cols, count, piece))),
        order_(allocate<VectorOf<std::uint32_t>>(sample.X.rows, 1)),
        starts_(MatrixOf<Index>::Zero(count + 1, (sample.X.rows + length_ - 1) / length_)),
        gather_(length_, sample.X.cols) {
    for (Index chunk = 0; chunk < starts_.cols(); ++chunk) {
      const Index first = chunk * length_;
      const Index rows = std::min(length_, sample.X.rows - first);
      Index* next = &starts_(1, chunk);  // Ends up one fold on, as the start of the following piece.
      for (Index i = 0; i < rows; ++i) ++next[folds[first + i]];
      for (Index fold = 0, total = 0; fold < count; ++fold) total += std::exchange(next[fold], total);
      for (Index i = 0; i < rows; ++i)
        order_(first + next[folds[first + i]]++) = static_cast<std::uint32_t>(i);
    }
  }

  Index largest_fold() const {
    return (starts_.bottomRows(count_) - starts_.topRows(count_)).rowwise().sum().maxCoeff();
  }

  /// Calls `visit(fold, piece, rows, first)` for the folds in [begin, end). The piece's row i is row
  /// `first + rows[i]` of the data. Its codes are meaningless unless `labeled` is set.
  template <class Visit>
  void for_each_piece(Index begin, Index end, bool labeled, const Visit& visit) {
    const Sample<T> all{sample_.X, labeled ? sample_.codes : nullptr};
    const auto chunk_from = [&](Index first) {
      return all.middle_rows(first, std::min(length_, all.X.rows - first));
    };
    for (Index chunk = 0; chunk < starts_.cols(); ++chunk) {
      const Index first = chunk * length_;
      const Index* starts = &starts_(0, chunk);
      const std::uint32_t* order = &order_(first);
      const auto next =
          chunk + 1 < starts_.cols() ? kernel::Lookahead(chunk_from(first + length_).X) : kernel::Lookahead();
      const Sample<T> sorted =
          gather_(chunk_from(first), order + starts[begin], starts[end] - starts[begin], next);
      for (Index fold = begin; fold < end; ++fold) {
        const Index rows = starts[fold + 1] - starts[fold];
        if (rows > 0)
          visit(fold, sorted.middle_rows(starts[fold] - starts[begin], rows), order + starts[fold], first);
      }
    }
  }

 private:
  /// In values: enough to fill a second-level cache, and at most 64 MB of doubles.
  static Index chunk_length(Index features, Index count, Index piece) {
    return std::clamp<Index>(count * piece * features, 1 << 15, 1 << 23) / features + 1;
  }

  Sample<T> sample_;
  Index count_;
  Index length_;
  VectorOf<std::uint32_t> order_;  // Each chunk's rows, sorted by fold.
  MatrixOf<Index> starts_;         // Where each fold begins in that order, one column a chunk.
  Gathered<T> gather_;
};

/// Validates any number of plans on the same folds. `Model` has the class indices as its labels.
template <class Model, class T>
class CrossValidator {
 public:
  CrossValidator(const Sample<T>& sample, Index classes, Scatter scatter, VectorOf<std::uint32_t> folds,
                 Index count)
      : sample_(sample),
        classes_(classes),
        count_(count),
        folds_(std::move(folds)),
        matrices_(scatter == Scatter::per_class ? classes : 1),
        reader_(sample, folds_.data(), count,
                std::max(block_depth, matrices_ * std::min<Index>(sample.X.cols / 2, 128))) {
    const bool fits = static_cast<double>(count) * statistic_bytes() <= SEPARA_MEMORY_LIMIT / 4;
    if (!fits || !suits_moments(sample.X.rows - reader_.largest_fold(), classes, sample.X.cols)) {
      require_finite(sample.X);
      return;
    }
    const Statistic empty(scatter, sample.X.cols, classes);
    moments_.assign(static_cast<std::size_t>(count), empty);
    reader_.for_each_piece(0, count, true,
                           [&](Index fold, const Sample<T>& piece, const std::uint32_t*, Index) {
                             accumulate<double>(at(moments_, fold), piece);
                           });
    for (const Statistic& statistic : moments_) require_sound(statistic, sample);
  }

  Verdicts<T> run(Plan plan) {
    Verdicts<T> verdicts(sample_.X.rows, classes_);
    // Models wait until a pass over the rows can serve several, as far as memory allows.
    const double batch = moments_.empty() ? 1 : 0x1p27 / statistic_bytes();
    std::vector<Refit<Model, T>> models;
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
    return verdicts;
  }

 private:
  double statistic_bytes() const {
    const auto features = static_cast<double>(sample_.X.cols);
    return 8 * features * (features * static_cast<double>(matrices_) + 2 * static_cast<double>(classes_));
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
  void judge(const std::vector<Refit<Model, T>>& models, Index begin, Verdicts<T>& verdicts) {
    reader_.for_each_piece(begin, begin + size_of(models), false,
                           [&](Index fold, const Sample<T>& piece, const std::uint32_t* rows, Index first) {
                             at(models, fold - begin).judge(piece.X, rows, first, verdicts);
                           });
  }

  Sample<T> sample_;
  Index classes_;
  Index count_;
  VectorOf<std::uint32_t> folds_;
  Index matrices_;  // In one statistic.
  FoldReader<T> reader_;
  std::vector<Statistic> moments_;  // Of each fold, or none if the models are fitted to copies of the rows.
};

}  // namespace separa::detail
