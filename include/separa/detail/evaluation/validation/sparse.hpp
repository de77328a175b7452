// What validation needs of sparse rows: copies of some of them, and the refits of the folds.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "separa/detail/covariance/sparse/sources.hpp"
#include "separa/detail/evaluation/validation/cross_validator.hpp"
#include "separa/detail/models/scoring/sparse.hpp"

namespace separa::detail {

/// The counterpart of `Gathered`. It copies all of X first, since one row of column-major storage is slow to
/// find.
class SparseGathered {
 public:
  explicit SparseGathered(const SparseView& X) { X.read(all_); }

  /// The result lasts until the next call.
  SparseSample operator()(const SparseSample& from, const Index* rows, Index count) {
    codes_.clear();
    weights_.clear();
    starts_.clear();
    sizes_.clear();
    Index entries = 0;
    for (const Index* row = rows; row != rows + count; ++row) {
      codes_.push_back(from.codes[*row]);
      weights_.push_back(from.weight(*row));
      starts_.push_back(all_.begin(*row));
      sizes_.push_back(all_.end(*row) - all_.begin(*row));
      entries += sizes_.back();
    }
    auto lines = lines_of(all_);
    lines.starts = starts_.data();
    lines.sizes = sizes_.data();
    return {SparseView(lines, count, all_.cols, true, entries, from.X.input_epsilon()), codes(),
            from.weights != nullptr ? weights_.data() : nullptr};
  }

  std::uint32_t* codes() { return codes_.data(); }

 private:
  SparseBlock all_;
  std::vector<Index> starts_;  // Of the chosen rows, in `all_`.
  std::vector<Index> sizes_;
  std::vector<std::uint32_t> codes_;
  std::vector<double> weights_;
};

inline SparseGathered gatherer(const SparseSample& sample, Index /*capacity*/) {
  return SparseGathered(sample.X);
}

/// A function that copies listed rows to a sparse matrix, for the caller's own fit.
template <class Derived>
auto row_copier(const OtherRows<Derived>& rows) {
  using Stored = typename Derived::StorageIndex;
  const auto all = std::make_shared<SparseBlock>();
  rows.view().read(*all);
  return [all](const std::vector<Index>& chosen) {
    Eigen::SparseMatrix<ValueOf<Derived>, Eigen::RowMajor, Stored> copy(size_of(chosen), all->cols);
    for (Index i = 0; i < size_of(chosen); ++i) {
      copy.startVec(i);
      for (Index k = all->begin(at(chosen, i)); k < all->end(at(chosen, i)); ++k) {
        copy.insertBack(i, all->column(k)) = static_cast<ValueOf<Derived>>(all->value(k));
      }
    }
    copy.finalize();
    return copy;
  };
}

/// The counterpart of `CrossValidator`.
template <class Rule, class T>
class SparseCrossValidator {
  using Real = RealOf<T>;

 public:
  SparseCrossValidator(SparseSample sample, Index classes, VectorOf<std::uint32_t> fold_of, Index count)
      : sample_(std::move(sample)),
        classes_(classes),
        fold_of_(std::move(fold_of)),
        folds_(static_cast<std::size_t>(count)),
        gather_(sample_.X) {
    for (Index i = 0; i < fold_of_.size(); ++i) folds_[fold_of_(i)].push_back(i);
  }

  /// The held-out posteriors, n x K.
  MatrixOf<Real> run(const Plan<Rule>& plan) {
    auto posteriors = allocate<MatrixOf<Real>>(sample_.X.rows, classes_);
    const auto fit = [&](Index fold, const Statistic* others) {
      const HeldOut held{[&](Index i) { return static_cast<Index>(fold_of_(i)) == fold; }, "fold", fold};
      judge(Refit<Rule, T>(sample_, classes_, plan, held, others), at(folds_, fold), posteriors);
    };
    const auto leaves_enough = [&](const std::vector<Index>& fold) {
      return suits_moments(sample_.X.rows - size_of(fold), classes_, sample_.X.cols);
    };
    if (!std::all_of(folds_.begin(), folds_.end(), leaves_enough)) {
      for (Index fold = 0; fold < size_of(folds_); ++fold) fit(fold, nullptr);
      return posteriors;
    }
    const auto add = [&](Statistic& sum, Index first, Index end) {
      for (; first < end; ++first) add_rows(sum, gather(at(folds_, first)));
    };
    Statistic none(Plan<Rule>::Settings::scatter, sample_.X.cols, classes_);
    for_each_complement(none, 0, size_of(folds_), add,
                        [&](Index fold, const Statistic& others) { fit(fold, &others); });
    return posteriors;
  }

 private:
  SparseSample gather(const std::vector<Index>& rows) { return gather_(sample_, rows.data(), size_of(rows)); }

  void judge(const Refit<Rule, T>& model, const std::vector<Index>& rows, MatrixOf<Real>& posteriors) {
    MatrixOf<Real> found(size_of(rows), classes_);
    for_each_block<Real>(
        gather(rows).X, classes_ + 1, classes_ * sample_.X.cols,
        [&](auto& block, Real* scratch) { model.judge(block, scratch, found, block.first()); });
    for (Index k = 0; k < classes_; ++k) {
      for (Index i = 0; i < size_of(rows); ++i) posteriors(at(rows, i), k) = found(i, k);
    }
  }

  SparseSample sample_;
  Index classes_;
  VectorOf<std::uint32_t> fold_of_;
  std::vector<std::vector<Index>> folds_;  // The rows of each.
  SparseGathered gather_;
};

template <class Rule, class T>
struct ValidatorOf<Rule, T, SparseSample> {
  using type = SparseCrossValidator<Rule, T>;
};

}  // namespace separa::detail
