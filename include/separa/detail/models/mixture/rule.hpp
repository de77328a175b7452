// Scores classes that are mixtures of Gaussian subclasses with one covariance.
#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "separa/detail/models/discriminants.hpp"
#include "separa/detail/models/scoring/linear_rule.hpp"

namespace separa::detail {

/// score_k(x) = log sum_r exp(score_r(x)), over the linear scores of class k's subclasses.
template <class T>
class MixtureRule {
 public:
  /// `priors` are the subclasses', and `sizes` says how many of those each class has.
  MixtureRule(const Estimate& estimate, const Vector& priors, std::vector<Index> sizes)
      : linear_(estimate.center, estimate.deviations, solve_discriminants(estimate, priors).slopes, priors),
        sizes_(std::move(sizes)) {}

  Index work_per_row() const { return linear_.work_per_row() + 16 * linear_.classes(); }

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
        for (Index r = 1; r < size; ++r) sum = sum.max(Column(own + r * stride, rows));
        kernel::run(kernel::Softmax<T>{own, rows, size, stride, own, totals});
        sum += Column(totals, rows).log();
      }
      own += size * stride;
      scores += stride;
    }
  }

  /// The best class for a column x, or -1 if a score is not finite. It allocates nothing.
  template <int Dim, class Source>
  Index best(View<Source> x) const {
    const Index likeliest = linear_.template best<Dim>(x);
    if (likeliest < 0 || linear_.classes() == size_of(sizes_)) return likeliest;
    Index winner = 0;
    double top = 0;
    for (Index k = 0, r = 0; k < size_of(sizes_); ++k) {
      double odds = 0;
      for (const Index end = r + at(sizes_, k); r < end; ++r) {
        odds += std::exp(linear_.advantage(x, r, likeliest));
      }
      if (odds > top) winner = k;
      top = std::max(top, odds);
    }
    return winner;
  }

 private:
  LinearRule<T> linear_;
  std::vector<Index> sizes_;
};

}  // namespace separa::detail
