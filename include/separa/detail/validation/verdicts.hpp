// The posteriors of held-out rows, collected from many models, and the decisions that follow from them.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "separa/detail/columns.hpp"
#include "separa/detail/sample.hpp"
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

  /// Rows that are recorded out of order are quicker if they are in cache.
  void prefetch(Index first, Index rows) const {
    kernel::Lookahead(view(posteriors_).middle_rows(first, rows)).fetch_rest();
  }

  /// Notes the posteriors of rows `first + rows[i]`, from a model that knows the ascending classes `known`.
  /// Null rows are consecutive.
  template <class Row>
  void record(View<T> given, const std::vector<int>& known, const Row* rows, Index first = 0) {
    for (Index k = 0, source = 0; k < posteriors_.cols(); ++k) {
      T* column = &posteriors_(first, k);
      if (source == given.cols || at(known, source) != k) {
        for (Index i = 0; i < given.rows; ++i) column[rows != nullptr ? static_cast<Index>(rows[i]) : i] = 0;
        continue;
      }
      const T* from = given.address(0, source++);
      if (rows == nullptr) {
        std::copy_n(from, given.rows, column);
        continue;
      }
      SEPARA_UNROLL
      for (Index i = 0; i < given.rows; ++i) column[rows[i]] = from[i];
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
