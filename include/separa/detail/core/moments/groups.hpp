// The groups that a pass over the rows adds to, with their means laid out for the kernels.
#pragma once

#include <algorithm>
#include <type_traits>

#include "separa/detail/core/input/sample.hpp"
#include "separa/detail/core/moments/statistic.hpp"
#include "separa/detail/core/moments/sum_rounding.hpp"
#include "separa/kernel/sizes.hpp"

namespace separa::detail {

/// The K groups of each of several like statistics: group g is group g % K of statistic g / K.
template <class T>
class Groups {
 public:
  template <class Source>
  Groups(Statistic* statistics, Index count, const Sample<Source>& sample)
      : statistics_(statistics),
        size_(count * statistics->groups()),
        sharing_(statistics->kind == Scatter::per_class ? 1 : statistics->groups()),
        features_(statistics->features()),
        padded_(kernel::round_up(features_, kernel::panel_height<T>)),
        homes_(size_),
        origins_(padded_ * size_),
        offsets_(padded_ * size_),
        rounding_(size_ / sharing_, features_) {
    std::fill_n(origins_.data(), padded_ * size_, T(0));
    std::fill_n(offsets_.data(), padded_ * size_, 0.0);
    for (Index g = 0; g < size_; ++statistics) {
      for (Index k = 0; k < statistics->groups(); ++k, ++g) {
        homes_[g] = {&statistics->counts(k), &statistics->origins(0, k), &statistics->offsets(0, k),
                     statistics->scatter_of(k).data()};
        if (statistics->counts(k) == 0) continue;
        for (Index j = 0; j < features_; ++j) origins_[g * padded_ + j] = static_cast<T>(homes_[g].origin[j]);
        std::copy_n(homes_[g].offset, features_, mean(g).offset);
      }
    }
    place_origins(sample);
  }

  Index size() const { return size_; }
  Index features() const { return features_; }
  /// The features in whole panels, which is the length of each mean.
  Index padded() const { return padded_; }
  /// How many consecutive groups share a scatter matrix.
  Index sharing() const { return sharing_; }

  kernel::RunningMean<T> mean(Index g) const {
    return {homes_[g].count, &origins_[g * padded_], &offsets_[g * padded_]};
  }
  double* scatter(Index g) const { return homes_[g].scatter; }

  /// Calls `add(block)` for each block. Origins follow the means, in case a first row is an outlier.
  template <class Source, class Add>
  void for_each_block(const Sample<Source>& sample, Index length, const Add& add) const {
    const Index rows = sample.X.rows;
    for (Index first = 0, done = 1; first < rows; first += length, ++done) {
      const Index end = smaller(first + length, rows);
      SampleBlock<Source> block(sample, first, end - first);
      add(block);
      if (end == rows || (done & (done - 1)) != 0) continue;
      for (Index start = 0; start < padded_ * size_; start += padded_) {
        for (Index j = start; j < start + features_; ++j) settle(origins_[j], offsets_[j]);
      }
    }
  }

  /// Follows each sum that a kernel has added to group g's matrix. `square(j)` is its diagonal so far.
  template <class Square>
  void note_squares(Index g, const Square& square) {
    rounding_.note(g / sharing_, square);
  }

  /// Gives the statistics their new means, and the precision of their sums.
  void finish() const {
    for (Index g = 0; g < size_; ++g) {
      std::copy_n(mean(g).origin, features_, homes_[g].origin);
      std::copy_n(mean(g).offset, features_, homes_[g].offset);
    }
    const double error = rounding_.relative_error();
    for (Index s = 0; s * statistics_->groups() < size_; ++s) {
      statistics_[s].sum_epsilon = larger(statistics_[s].sum_epsilon, error);
    }
  }

 private:
  /// Where a group's statistic keeps it.
  struct Home {
    double* count;
    double* origin;
    double* offset;
    double* scatter;
  };

  /// A group that is still empty takes its first row as origin or, in float, the mean of several. Float sums
  /// about an outlier would miss the mean by enough to give dependent columns a variance.
  template <class Source>
  void place_origins(const Sample<Source>& sample) {
    struct Tally {
      Index wanted;
      double weight;
    };
    const Scratch<Tally, 1024> tallies(size_);
    Index missing = 0;
    for (Index g = 0; g < size_; ++g) {
      tallies[g] = {*homes_[g].count > 0 ? 0 : std::is_same_v<T, float> ? kernel::float_origin_rows : 1, 0};
      missing += tallies[g].wanted;
    }
    for (Index i = 0; i < sample.X.rows && missing > 0; ++i) {
      Tally& tally = tallies[sample.code(i)];
      if (tally.wanted == 0 || sample.weight(i) == 0) continue;
      --tally.wanted;
      --missing;
      tally.weight += sample.weight(i);
      const auto share = static_cast<T>(sample.weight(i) / tally.weight);
      T* origin = &origins_[sample.code(i) * padded_];
      for (Index j = 0; j < features_; ++j) origin[j] += share * (static_cast<T>(sample.X(i, j)) - origin[j]);
    }
  }

  Statistic* statistics_;
  Index size_;
  Index sharing_;
  Index features_;
  Index padded_;
  Scratch<Home, 1024> homes_;
  Scratch<T, 2048> origins_;
  Scratch<double, 2048> offsets_;
  SumRounding<T> rounding_;
};

}  // namespace separa::detail
