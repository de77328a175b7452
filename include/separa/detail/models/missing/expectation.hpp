// The E-step: the moments that rows with holes are expected to have, under Gaussian classes.
#pragma once

#include <cmath>
#include <vector>

#include "separa/detail/models/missing/regression.hpp"
#include "separa/detail/moments/statistic.hpp"

namespace separa::detail {

/// Complete rows are summed once. The others are read again, in place, for each step.
template <class T>
class Expectation {
 public:
  /// `start` has the groups' counts, and means near theirs.
  Expectation(const Sample<T>& sample, const Statistic& start)
      : sample_(sample), incomplete_(start.scatters.size()), complete_(start) {
    std::vector<std::vector<Index>> whole(incomplete_.size());
    Holes holes;
    for (Index i = 0; i < sample.X.rows; ++i) {
      if (sample.weight(i) == 0) continue;
      find_holes(sample.X, i, holes);
      at(holes.empty() ? whole : incomplete_, whole.size() > 1 ? sample.code(i) : 0).push_back(i);
    }
    for (std::vector<Index>& rows : incomplete_) order_by_holes(sample.X, rows);
    complete_ = sum(whole, start, std::vector<Matrix>(whole.size()));
  }

  /// Given the means of `current`, and a precision matrix for each of its scatter matrices.
  Statistic operator()(const Statistic& current, const std::vector<Matrix>& precisions) const {
    Statistic result = sum(incomplete_, current, precisions);
    result.merge(complete_);
    return result;
  }

 private:
  Statistic sum(const std::vector<std::vector<Index>>& lists, const Statistic& current,
                const std::vector<Matrix>& precisions) const {
    const Index p = current.features();
    Index rows = 0;
    for (const std::vector<Index>& list : lists) rows += size_of(list);
    const Index parts = part_count(static_cast<double>(rows) * square(static_cast<double>(p + 16)));
    std::vector<Statistic> sums(static_cast<std::size_t>(parts), {current.kind, p, current.groups()});
    for (Index s = 0; s < size_of(lists); ++s) {
      for_each_part(parts, size_of(at(lists, s)), [&](Index part, Index begin, Index end) {
        add_rows(at(lists, s).data() + begin, end - begin, current, at(precisions, s), at(sums, part));
      });
    }
    for (Statistic& part : sums) center(part, current);
    for (Index part = 1; part < parts; ++part) sums[0].merge(at(sums, part));
    return std::move(sums[0]);
  }

  /// Sums w, w u and w E[u u'] into the counts, offsets and scatter, where u is a row less its current mean.
  /// The rows share one scatter matrix.
  void add_rows(const Index* rows, Index count, const Statistic& current, const Matrix& precision,
                Statistic& sums) const {
    if (count == 0) return;
    const Index p = current.features();
    Matrix& scatter = sums.scatter_of(sample_.code(rows[0]));
    Matrix block = allocate(p, smaller(count, block_depth));
    PrecisionRegression<> regression(precision);
    Holes selected;
    Holes holes;
    double selected_weight = 0;
    for (Index done = 0; done < count; ++done) {
      find_holes(sample_.X, rows[done], holes);
      if (holes != selected) {
        if (!selected.empty()) regression.add_covariance(std::exchange(selected_weight, 0), scatter);
        selected.swap(holes);
        regression.select(selected);
      }
      const Index k = sample_.code(rows[done]);
      const double weight = sample_.weight(rows[done]);
      const Index place = done % block.cols();
      double* u = &block(0, place);
      center_row(sample_.X, rows[done], selected, &current.origins(0, k), &current.offsets(0, k), u);
      if (!selected.empty()) regression.fill(u);
      selected_weight += weight;
      sums.counts(k) += weight;
      add_scaled(sums.offsets.col(k), weight, {u, p});
      if (weight != 1) scale_by({u, p}, std::sqrt(weight));
      if (place + 1 == block.cols() || done + 1 == count) {
        rank_update(scatter.data(), p, view(block).middle_cols(0, place + 1));
      }
    }
    if (!selected.empty()) regression.add_covariance(selected_weight, scatter);
    sums.rows += count;
  }

  /// Moves the sums to the rows' own means. Those are near the current ones, so that little cancels.
  static void center(Statistic& sums, const Statistic& current) {
    sums.origins = current.origins;
    for (Index k = 0; k < sums.groups(); ++k) {
      if (sums.counts(k) == 0) continue;
      divide_by(sums.offsets.col(k), sums.counts(k));
      kernel::run(
          kernel::AddOuter{&sums.offsets(0, k), sums.features(), -sums.counts(k), sums.scatter_of(k).data()});
      add_scaled(sums.offsets.col(k), 1, current.offsets.col(k));
    }
  }

  Sample<T> sample_;
  std::vector<std::vector<Index>> incomplete_;  // The rows of each scatter matrix.
  Statistic complete_;
};

}  // namespace separa::detail
