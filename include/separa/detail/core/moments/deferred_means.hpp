// Updates of the groups' means that are put off.
//
// Welford's point (see kernel/welford.hpp) depends on the new rows' mean, so centering on it reads them
// twice. Rows that their group outweighs can be centered on its old mean instead. Before their weight w
// passes the group's n, their sum s moves the mean, and s s' / (n + w) is taken from the scatter. That
// cancels at most one bit.
#pragma once

#include <algorithm>

#include "separa/detail/core/moments/groups.hpp"

namespace separa::detail {

template <class T>
class DeferredMeans {
 public:
  /// Catching up costs about what putting off 4 p rows saves. So a pass must have as many a group, and with
  /// new groups, whose weights double quickly, it first waits for as many.
  DeferredMeans(const Groups<T>& groups, Index rows)
      : groups_(groups),
        wait_(4 * groups.features() * groups.size()),
        size_(rows > wait_ ? groups.size() : 0),
        sums_(groups.padded() * size_),
        weights_(size_) {
    std::fill_n(sums_.data(), groups.padded() * size_, 0.0);
    std::fill_n(weights_.data(), size_, 0.0);
    if (size_ > 0 && *groups.mean(0).count > 0) wait_ = -1;
  }

  /// Notes that the pass has got further.
  void count(Index rows) { wait_ -= rows; }

  /// Where the sum of new rows of this weight goes. Null: the group is up to date, and must take them now.
  double* defer(Index g, double weight) {
    if (wait_ >= 0) return nullptr;
    const double* known = groups_.mean(g).count;
    if (weights_[g] + weight > *known) catch_up(g);
    if (weight > *known) return nullptr;
    weights_[g] += weight;
    return &sums_[g * groups_.padded()];
  }

  void flush() {
    for (Index g = 0; g < size_; ++g) catch_up(g);
  }

 private:
  void catch_up(Index g) {
    if (weights_[g] == 0) return;
    const kernel::RunningMean<T> mean = groups_.mean(g);
    double* sum = &sums_[g * groups_.padded()];
    *mean.count += weights_[g];
    for (Index j = 0; j < groups_.features(); ++j) sum[j] /= *mean.count;
    kernel::run(kernel::AddOuter{sum, groups_.features(), -*mean.count, groups_.scatter(g), 1, mean.offset});
    std::fill_n(sum, groups_.padded(), 0.0);
    weights_[g] = 0;
  }

  const Groups<T>& groups_;
  Index wait_;  // The rows to go before anything is put off.
  Index size_;
  Scratch<double, 2048> sums_;
  Scratch<double, 256> weights_;
};

}  // namespace separa::detail
