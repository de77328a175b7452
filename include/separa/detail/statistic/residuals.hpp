// The training rows minus their class means, made a block at a time, for steps that need more than moments.
#pragma once

#include <algorithm>
#include <functional>
#include <utility>

#include "separa/detail/statistic/add_rows.hpp"
#include "separa/kernel/residual.hpp"

namespace separa::detail {

/// A covariance as a combination of class scatters: `all` times their sum, plus `own` times that of `group`.
struct Mix {
  double all = 0;
  Index group = 0;
  double own = 0;

  double of(Index code) const { return all + (code == group ? own : 0); }
};

/// sqrt(w) (x - m_k). Refers to the caller's rows, and to the statistic that holds their means.
class Residuals {
 public:
  /// A range of rows and of features.
  struct Tile {
    Index row;
    Index rows;
    Index feature;
    Index features;
  };

  /// Where a tile's residuals go. Matrices have one column a row, or one a class.
  struct Target {
    double* out = nullptr;  ///< The tile's first element.
    Index stride = 0;
    Matrix* squares = nullptr;  ///< Gains their squares.
    Matrix* sums = nullptr;     ///< Gains w (x - m_k).
  };

  template <class T>
  Residuals(const Sample<T>& sample, const Statistic& means)
      : labels_{{nullptr, sample.X.rows, sample.X.cols, 0, 0, nullptr}, sample.codes, sample.weights},
        means_(means),
        read_([X = sample.X](const Tile& tile, Matrix& buffer) { return read(X, tile, buffer); }) {}

  Index rows() const { return labels_.X.rows; }
  Index features() const { return labels_.X.cols; }
  Index code(Index i) const { return group_of_ ? std::max<Index>(group_of_(i), 0) : labels_.code(i); }
  double weight(Index i) const { return group_of_ && group_of_(i) < 0 ? 0 : labels_.weight(i); }

  /// For a statistic of only some of the rows: `group_of(i)` is row i's group in it, or -1 if it is left out.
  void select(std::function<Index(Index)> group_of) { group_of_ = std::move(group_of); }

  /// Makes a tile, with each row times the root of its share of `mix`, and each feature times its factor.
  void make(const Tile& tile, const Target& target, Matrix& buffer, const Mix& mix = {1},
            const Vector* factors = nullptr) const {
    const Scratch<double> roots(tile.rows);
    const Scratch<std::uint32_t> codes(tile.rows);
    for (Index i = 0; i < tile.rows; ++i) {
      const Index k = code(tile.row + i);
      codes[i] = static_cast<std::uint32_t>(k);
      roots[i] = std::sqrt(weight(tile.row + i) * mix.of(k));
    }
    const auto from = [&](auto* matrix) {
      return matrix != nullptr ? matrix->data() + tile.feature : nullptr;
    };
    kernel::run(kernel::Residual{read_(tile, buffer), codes.data(), roots.data(), from(factors),
                                 from(&means_.origins), from(&means_.offsets), from(target.sums),
                                 from(target.squares), features(), target.out, target.stride});
  }

  /// Calls `visit(residuals)` on p x m blocks that hold, in order, every row with a share of `mix`.
  void for_each_block(const Mix& mix, const Vector* factors,
                      const std::function<void(View<double>)>& visit) const {
    Matrix block(features(), std::min(rows(), block_depth));
    Matrix buffer;
    for (Index row = 0; row < rows();) {
      Index used = 0;
      while (row < rows() && used < block.cols()) {
        Index run = 0;
        while (row + run < rows() && used + run < block.cols() && mix.of(code(row + run)) != 0) ++run;
        if (run > 0) make({row, run, 0, features()}, {&block(0, used), features()}, buffer, mix, factors);
        used += run;
        row += std::max<Index>(run, 1);
      }
      visit(view(block).middle_cols(0, used));
    }
  }

  /// U' C U for the covariance C of `mix`, from the rows' own scores along U.
  Matrix covariance_along(const Matrix& directions, const Mix& mix) const {
    Matrix sum = zeros(directions.cols(), directions.cols());
    for_each_block(mix, nullptr, [&](View<double> block) {
      rank_update(sum.data(), sum.rows(), view(multiply(block.transposed(), view(directions))).transposed());
    });
    mirror_lower(sum);
    return sum;
  }

 private:
  /// A tile as contiguous columns of doubles: in place if it is stored so.
  template <class T>
  static View<double> read(View<T> X, const Tile& tile, Matrix& buffer) {
    const View<T> source = X.block(tile.row, tile.feature, tile.rows, tile.features).transposed();
    if constexpr (std::is_same_v<T, double>) {
      if (source.row_stride == 1) return source;
    }
    // With this stride and these slots, panels are a plain column-major matrix.
    constexpr Index line = kernel::panel_height<double>;
    const Index lines = kernel::round_up(tile.features, line) / line | 1;
    const Scratch<std::uint32_t> slots(tile.rows);
    for (Index i = 0; i < tile.rows; ++i) slots[i] = static_cast<std::uint32_t>(i * lines);
    if (buffer.size() < (lines * tile.rows + 1) * line) buffer.resize((lines * tile.rows + 1) * line, 1);
    double* start = on_cache_line(buffer.data());
    const Index following = std::min(tile.features, X.cols - tile.feature - tile.features);
    kernel::Lookahead next;
    if (following > 0 && tile.rows == X.rows) {
      next = kernel::Lookahead(X.middle_cols(tile.feature + tile.features, following));
    }
    pack<T, double>(source, {start, line}, nullptr, slots.data(), &next);
    return kernel::make_view<double>(start, tile.features, tile.rows, 1, lines * line);
  }

  Sample<double> labels_;  // The shape, codes and weights, without the values.
  const Statistic& means_;
  std::function<View<double>(const Tile&, Matrix&)> read_;
  std::function<Index(Index)> group_of_;
};

/// The statistic of data too wide for a scatter matrix. `keep` makes it hold the residuals too.
template <class T>
Statistic wide_statistic(const Sample<T>& sample, Index groups, bool keep = false) {
  const View<T> X = sample.X;
  Statistic result(Scatter::none, X.cols, groups);
  for (Index i = 0; i < X.rows; ++i) {
    const Index k = sample.code(i);
    if (result.counts(k) == 0 && sample.weight(i) > 0) {
      for (Index j = 0; j < X.cols; ++j) result.origins(j, k) = static_cast<double>(X(i, j));
    }
    result.counts(k) += sample.weight(i);
  }
  result.squares = zeros(X.cols, groups);
  if (keep) result.residuals = std::make_shared<Matrix>(allocate(X.cols, X.rows));

  const Residuals residuals(sample, result);
  for_each_part(
      part_count(64 * static_cast<double>(X.rows * X.cols)), X.cols, [&](Index, Index begin, Index end) {
        Matrix buffer;
        // A strip at a time, so that the second pass finds it in cache.
        for (Index first = begin; first < end; first += block_depth) {
          const Index count = std::min(block_depth, end - first);
          const auto tile = [&](Index row) {
            return Residuals::Tile{row, std::min(block_depth, X.rows - row), first, count};
          };
          for (Index row = 0; row < X.rows; row += block_depth) {
            residuals.make(tile(row), {nullptr, 0, nullptr, &result.squares}, buffer);
          }
          for (Index k = 0; k < groups; ++k) {
            for (Index j = first; j < first + count; ++j) {
              const double sum = std::exchange(result.squares(j, k), 0.0);
              if (result.counts(k) > 0) result.offsets(j, k) = sum / result.counts(k);
            }
          }
          for (Index row = 0; row < X.rows; row += block_depth) {
            residuals.make(tile(row),
                           {keep ? &(*result.residuals)(first, row) : nullptr, X.cols, &result.squares},
                           buffer);
          }
        }
      });
  result.rows = X.rows;
  result.input_epsilon = epsilon<T>;
  require_sound(result, sample);
  return result;
}

}  // namespace separa::detail
