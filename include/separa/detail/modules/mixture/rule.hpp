// Scores classes that are mixtures of Gaussian subclasses with one covariance.
#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "separa/detail/core/discriminants.hpp"
#include "separa/detail/core/scoring/linear_rule.hpp"

namespace separa::detail {

/// score_k(x) = log sum_r exp(score_r(x)), over the linear scores of class k's subclasses.
template <class T>
class MixtureRule {
 public:
  /// `priors` are the subclasses', and `sizes` says how many of those each class has.
  MixtureRule(const Estimate& estimate, const Vector& priors, std::vector<Index> sizes)
      : linear_(estimate, solve_discriminants(estimate, priors).slopes, priors), sizes_(std::move(sizes)) {}

  Index work_per_row() const { return linear_.work_per_row() + kernel::exponential_cost * linear_.classes(); }

  /// Writes one column a class, with the block's capacity as stride.
  template <class Source>
  void score(RowBlock<T, Source>& block, T* scores) const {
    using Column = Eigen::Map<Eigen::Array<T, Eigen::Dynamic, 1>>;
    const Index stride = block.capacity();
    const Index rows = block.padded_count();
    const Scratch<T> scratch(stride * (1 + linear_.classes()));
    T* totals = scratch.data();
    T* own = totals + stride;
    linear_.score(block, own);
    for (const Index size : sizes_) {
      Column sum(scores, rows);
      sum = Column(own, rows);
      if (size > 1) {
        for (Index r = 1; r < size; ++r) sum = sum.cwiseMax(Column(own + r * stride, rows));
        kernel::run(kernel::Softmax<T>{own, rows, size, stride, own, totals});
        sum += Column(totals, rows).log();
      }
      own += size * stride;
      scores += stride;
    }
  }

  /// Calls `visit(k, score_k)` for each class in turn. It allocates nothing.
  template <class Row, class Visit>
  void for_each_score(Row x, const Visit& visit) const {
    Index k = 0;
    Index seen = 0;  // Of class k's subclasses. The sum of their exp(score) is `odds` exp(`top`).
    double top = 0;
    double odds = 1;
    linear_.for_each_score(x, [&](Index, double value) {
      if (!is_finite(value)) fail_on(x, linear_.features());
      const double ratio = seen > 0 ? std::exp(-std::abs(value - top)) : 0;
      const bool leads = seen == 0 || value > top;
      odds = leads ? odds * ratio + 1 : odds + ratio;
      top = leads ? value : top;
      if (++seen < at(sizes_, k)) return;
      visit(k++, seen > 1 ? top + std::log(odds) : top);
      seen = 0;
    });
  }

 private:
  LinearRule<T> linear_;
  std::vector<Index> sizes_;
};

}  // namespace separa::detail
