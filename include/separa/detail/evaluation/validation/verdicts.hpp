// The posteriors of held-out rows, collected from many models, and the decisions that follow from them.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "separa/detail/columns.hpp"
#include "separa/detail/input/sample.hpp"
#include "separa/kernel/codes.hpp"
#include "separa/kernel/dispatch.hpp"
#include "separa/kernel/scores.hpp"

namespace separa::detail {

/// Threads may work on different rows at once.
template <class T>
class Verdicts {
 public:
  /// Is told the most probable classes of `count` rows, from `first` on.
  using Listener = std::function<void(Index first, Index count, const std::int32_t* best)>;

  Verdicts(const Sample<T>& sample, Index classes, Listener listener = {})
      : posteriors_(allocate<MatrixOf<T>>(sample.X.rows, classes)),
        codes_(sample.codes),
        listener_(std::move(listener)) {}

  /// n x K.
  MatrixOf<T>& posteriors() { return posteriors_; }
  /// Among the rows decided so far.
  Index errors() const { return errors_; }

  /// Notes the posteriors of rows `first + rows[i]`, from a model that knows the ascending classes `known`.
  /// Null rows are consecutive.
  void record(View<T> given, const std::vector<int>& known, Index first, const Index* rows = nullptr) {
    for (Index k = 0, source = 0; k < posteriors_.cols(); ++k) {
      const bool seen = source < given.cols && at(known, source) == k;
      const T* from = seen ? given.address(0, source++) : nullptr;
      T* column = &posteriors_(first, k);
      for (Index i = 0; i < given.rows; ++i) column[rows != nullptr ? rows[i] : i] = seen ? from[i] : 0;
    }
  }

  /// Moves the posteriors of row `first + i` to row `first + rows[i]`. `spare` has room for `count` values.
  void permute(Index first, const std::uint32_t* rows, Index count, T* spare) {
    for (Index k = 0; k < posteriors_.cols(); ++k) {
      T* column = &posteriors_(first, k);
      std::copy_n(column, count, spare);
      SEPARA_UNROLL
      for (Index i = 0; i < count; ++i) column[rows[i]] = spare[i];
    }
  }

  /// Picks the classes of recorded rows, each of them once.
  void decide(Index first, Index rows) {
    constexpr Index length = 1024;
    std::int32_t best[length];
    for (const Index end = first + rows; first < end; first += length) {
      const Index count = std::min(length, end - first);
      kernel::run(
          kernel::ArgMax<T>{&posteriors_(first, 0), count, posteriors_.cols(), posteriors_.rows(), best});
      errors_ += kernel::run(
          kernel::CountDifferences{codes_ + first, reinterpret_cast<const std::uint32_t*>(best), count});
      if (listener_) listener_(first, count, best);
    }
  }

 private:
  MatrixOf<T> posteriors_;
  const std::uint32_t* codes_;
  Listener listener_;
  std::atomic<Index> errors_{0};
};

}  // namespace separa::detail
