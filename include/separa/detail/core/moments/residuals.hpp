// The training rows minus their class means, made a block at a time, for steps that need more than moments.
#pragma once

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "separa/detail/core/moments/add_rows.hpp"
#include "separa/detail/linalg/strips.hpp"
#include "separa/kernel/residual.hpp"

namespace separa::detail {

/// A covariance as a combination of class scatters: `all` times their sum, plus `own` times that of `group`.
struct PoolingWeights {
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

  using Buffers = Strips::Buffers;
  using Members = std::vector<kernel::Member>;

  /// Where a tile's residuals go. Matrices have one column a row, or one a class.
  struct Target {
    double* out = nullptr;  ///< The tile's first element.
    Index stride = 0;
    kernel::Pass pass = kernel::Pass::scaled;
    Matrix* totals = nullptr;
  };

  template <class T>
  Residuals(const Sample<T>& sample, const GroupMeans& means)
      : Residuals(sample, means, [X = sample.X](const Tile& tile, Buffers& buffers) {
          return read_from(X, tile, buffers);
        }) {}

  /// For rows of any kind, whose `reader` does what `read` says.
  using Reader = std::function<View<double>(const Tile&, Buffers&)>;
  template <class Rows>
  Residuals(const Rows& sample, const GroupMeans& means, Reader reader)
      : labels_{{nullptr, sample.X.rows, sample.X.cols, 0, 0, nullptr}, sample.codes, sample.weights},
        means_(means),
        read_(std::move(reader)) {}

  Index rows() const { return labels_.X.rows; }
  Index features() const { return labels_.X.cols; }
  Index code(Index i) const { return group_of_ ? larger<Index>(group_of_(i), 0) : labels_.code(i); }
  double weight(Index i) const { return group_of_ && group_of_(i) < 0 ? 0 : labels_.weight(i); }

  /// For a statistic of only some of the rows: `group_of(i)` is row i's group in it, or -1 if it is left out.
  void select(std::function<Index(Index)> group_of) { group_of_ = std::move(group_of); }

  /// A tile's values, one contiguous column a row: in place if they are stored so. The buffers then expect
  /// the features that follow.
  View<double> read(const Tile& tile, Buffers& buffers) const { return read_(tile, buffers); }

  /// Lists the rows of a tile, each with the root of its share of `weights`.
  void list(const Tile& tile, const PoolingWeights& weights, Members& members) const {
    members.resize(static_cast<std::size_t>(tile.rows));
    for (Index i = 0; i < tile.rows; ++i) {
      const Index k = code(tile.row + i);
      at(members, i) = {i, k, std::sqrt(weight(tile.row + i) * weights.of(k))};
    }
  }

  /// The same for all rows, in the order that is quickest to make.
  Members by_class(const PoolingWeights& weights) const {
    Vector codes(rows());
    for (Index i = 0; i < rows(); ++i) codes(i) = static_cast<double>(code(i));
    Members members(static_cast<std::size_t>(rows()));
    auto next = members.begin();
    for (const Index i : ascending_order(codes))
      *next++ = {i, code(i), std::sqrt(weight(i) * weights.of(code(i)))};
    return members;
  }

  /// Makes a tile from its values, with each row times its root, and each feature times its factor.
  void make(const Tile& tile, View<double> values, const Members& members, const Target& target,
            const Vector* factors = nullptr) const {
    const auto from = [&](auto* matrix) {
      return matrix != nullptr ? matrix->data() + tile.feature : nullptr;
    };
    kernel::run(kernel::Residual{target.pass, values, members.data(), from(factors), from(&means_.origins),
                                 from(&means_.offsets), from(target.totals), features(), target.out,
                                 target.stride});
  }

  /// Calls `visit(residuals)` on p x m blocks that hold, in order, every row with a share of `weights`.
  void for_each_block(const PoolingWeights& weights, const Vector* factors,
                      const std::function<void(View<double>)>& visit) const {
    constexpr Index most_values = Index{1} << 21;  // Sparse rows may be a million features long.
    Matrix block(features(), smaller(smaller(rows(), block_depth), most_values / features() + 1));
    Buffers buffers;
    Members members;
    for (Index row = 0; row < rows();) {
      Index used = 0;
      while (row < rows() && used < block.cols()) {
        Index run = 0;
        while (row + run < rows() && used + run < block.cols() && weights.of(code(row + run)) != 0) ++run;
        const Tile tile{row, run, 0, features()};
        if (run > 0) {
          list(tile, weights, members);
          make(tile, read(tile, buffers), members, {&block(0, used), features()}, factors);
        }
        used += run;
        row += larger<Index>(run, 1);
      }
      visit(view(block).middle_cols(0, used));
    }
  }

 private:
  template <class T>
  static View<double> read_from(View<T> X, const Tile& tile, Buffers& buffers) {
    buffers.expect_input(
        X.middle_rows(tile.row, tile.rows).cols_from(tile.feature + tile.features, tile.features));
    const View<T> source = X.block(tile.row, tile.feature, tile.rows, tile.features).transposed();
    if constexpr (std::is_same_v<T, double>) {
      if (source.row_stride == 1) return source;
    }
    const Aligned copy(buffers.input, tile.features, tile.rows);
    return copy_columns(source, copy.data, copy.stride);
  }

  Sample<double> labels_;  // The shape, codes and weights, without the values.
  const GroupMeans& means_;
  Reader read_;
  std::function<Index(Index)> group_of_;
};

/// Sparse samples have an overload of their own.
template <class T>
Residuals residuals_of(const Sample<T>& sample, const GroupMeans& means) {
  return {sample, means};
}

}  // namespace separa::detail
