// The pass over data too wide for a scatter matrix: a strip of features at a time, so that X is read once.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "separa/detail/core/moments/residuals.hpp"
#include "separa/detail/linalg/strips.hpp"

namespace separa::detail {

/// What the pass finds beside the means and the sums of squares.
enum class Extras {
  none,
  gram,               ///< The Gram matrix of the residuals.
  standardized_gram,  ///< The same, with every feature scaled to a sum of squares of 1.
  residuals           ///< That, and the residuals themselves.
};

/// In place of the scatter matrices, their diagonals. It cannot grow.
struct WideStatistic : GroupMeans {
  Matrix squares;                     ///< p x K.
  std::shared_ptr<Matrix> residuals;  ///< Perhaps Z, whose n columns are sqrt(w) (x - m_k).
  Matrix gram;                        ///< Perhaps Z' diag(gram_factors)^2 Z.
  Vector gram_factors;

  WideStatistic(Index features, Index groups)
      : GroupMeans(features, groups), squares(zeros(features, groups)) {}

  /// Turns the moments of one group into moments about 0.
  void uncenter() {
    const Matrix mean = means();
    for (Index j = 0; j < mean.size(); ++j) squares(j) += count() * square(mean(j));
    origins = offsets = zeros(mean.rows(), 1);
  }

  /// The first feature whose sums are NaN or overflowed, or -1.
  Index broken_feature() const {
    for (Index j = 0; j < features(); ++j) {
      double sum = 0;
      for (Index k = 0; k < groups(); ++k) sum += std::abs(offsets(j, k));
      if (!is_finite(sum)) return j;
    }
    return is_finite(count()) ? -1 : 0;
  }
};

template <class T>
class WidePass {
 public:
  WidePass(const Sample<T>& sample, Index groups, Extras extras)
      : X_(sample.X),
        extras_(extras),
        result_(X_.cols, groups),
        rows_(sample, result_),
        heaviest_rows_(static_cast<std::size_t>(groups), -1) {
    for (Index i = 0; i < X_.rows; ++i) {
      const Index k = sample.code(i);
      if (result_.counts(k) == 0 || sample.weight(i) > sample.weight(at(heaviest_rows_, k)))
        at(heaviest_rows_, k) = i;
      result_.counts(k) += sample.weight(i);
    }
    result_.tally_weights(nullptr, sample);
    result_.rows = X_.rows;
    result_.input_epsilon = epsilon<T>;
    if (extras == Extras::residuals) result_.residuals = std::make_shared<Matrix>(allocate(X_.cols, X_.rows));
  }

  WideStatistic run() && {
    if (extras_ != Extras::none) {
      result_.gram_factors.resize(X_.cols);
      const Residuals::Members members = rows_.by_class({1});
      const auto make = [&](Index first, Index count, Strips::Buffers& buffers) {
        return strip({0, X_.rows, first, count}, members, buffers);
      };
      result_.gram = Strips{X_.cols, X_.rows, make}.gram();
    } else {
      for_each_part(part_count(static_cast<double>(2 * kernel::reading_work * X_.rows * X_.cols)), X_.cols,
                    [this](Index, Index begin, Index end) { summarize(begin, end); });
    }
    return std::move(result_);
  }

 private:
  using Pass = kernel::Pass;
  using Tile = Residuals::Tile;

  /// Summarizes features [begin, end) in tiles, since the rows may be very many.
  void summarize(Index begin, Index end) {
    Strips::Buffers buffers;
    Residuals::Members members;
    for (Index first = begin; first < end; first += block_depth) {
      const Index count = smaller(block_depth, end - first);
      const auto sweep = [&](const Residuals::Target& target) {
        for (Index row = 0; row < X_.rows; row += block_depth) {
          const Tile tile{row, smaller(block_depth, X_.rows - row), first, count};
          rows_.list(tile, {1}, members);
          rows_.make(tile, rows_.read(tile, buffers), members, target);
        }
      };
      find_means(first, count, sweep);
      sweep({nullptr, 0, Pass::squares, &result_.squares});
    }
  }

  /// Summarizes the features of a tile of all rows, and returns their residuals times the Gram factors.
  View<double> strip(const Tile& tile, const Residuals::Members& members, Strips::Buffers& buffers) {
    const View<double> values = rows_.read(tile, buffers);
    const auto sweep = [&](const Residuals::Target& target) { rows_.make(tile, values, members, target); };
    find_means(tile.feature, tile.features, sweep);
    const Aligned out(buffers.strip, tile.features, tile.rows);
    const bool standardize = extras_ != Extras::gram;
    if (result_.residuals) {
      Matrix& kept = *result_.residuals;
      sweep({&kept(tile.feature, 0), kept.rows(), Pass::squares, &result_.squares});
      buffers.expect_copy(view(kept).rows_from(tile.feature + tile.features, tile.features));
    } else {
      sweep({standardize ? nullptr : out.data, out.stride, Pass::squares, &result_.squares});
    }
    for (Index j = tile.feature; j < tile.feature + tile.features; ++j) {
      double total = 0;
      for (Index k = 0; k < result_.groups(); ++k) total += result_.squares(j, k);
      result_.gram_factors(j) = total == 0 ? 0 : standardize ? 1 / std::sqrt(total) : 1;
    }
    if (standardize) {
      rows_.make(tile, values, members, {out.data, out.stride}, &result_.gram_factors);
    }
    return out.view();
  }

  /// Each class's heaviest row is its origin, since a light one may lie any number of standard deviations
  /// away. `sweep(target)` makes the residuals of all rows.
  template <class Sweep>
  void find_means(Index first, Index count, const Sweep& sweep) {
    for (Index k = 0; k < result_.groups(); ++k) {
      if (result_.counts(k) == 0) continue;
      const View<T> row = X_.block(at(heaviest_rows_, k), first, 1, count);
      double* origin = &result_.origins(first, k);
      for (Index j = 0; j < count; ++j) origin[j] = static_cast<double>(row(0, j));
    }
    sweep({nullptr, 0, Pass::sums, &result_.offsets});
    for (Index k = 0; k < result_.groups(); ++k) {
      if (result_.counts(k) > 0) divide_by({&result_.offsets(first, k), count}, result_.counts(k));
    }
  }

  View<T> X_;
  Extras extras_;
  WideStatistic result_;
  Residuals rows_;
  std::vector<Index> heaviest_rows_;
};

/// The statistic of data too wide for a scatter matrix.
template <class T>
WideStatistic wide_statistic(const Sample<T>& sample, Index groups, Extras extras = Extras::none) {
  WideStatistic result = WidePass<T>(sample, groups, extras).run();
  require_sound(result, sample);
  return result;
}

}  // namespace separa::detail
