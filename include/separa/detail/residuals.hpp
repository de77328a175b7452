// The training rows minus their class means, made a block at a time, for the steps that need more than
// moments.
#pragma once

#include <functional>

#include "separa/detail/add_rows.hpp"

namespace separa::detail {

/// A covariance as a combination of class scatters: `all` times their sum, plus `own` times that of `group`.
struct Mix {
  double all = 0;
  Index group = 0;
  double own = 0;

  double of(Index code) const { return all + (code == group ? own : 0); }
};

/// Refers to the caller's rows, and to the statistic that holds their means.
class Residuals {
 public:
  template <class T>
  Residuals(const Sample<T>& sample, const Statistic& means)
      : labels_{{nullptr, sample.X.rows, sample.X.cols, 0, 0, nullptr}, sample.codes, sample.weights},
        means_(means),
        copy_([X = sample.X](Index row, Index rows, Index feature, Index features, double* out) {
          // With these strides and slots, panels are a plain column-major matrix.
          const Scratch<std::uint32_t> slots(rows);
          for (Index i = 0; i < rows; ++i) slots[i] = static_cast<std::uint32_t>(i * height(features) / line);
          pack<T, double>(X.block(row, feature, rows, features).transposed(), {out, line}, nullptr,
                          slots.data());
        }) {}

  Index rows() const { return labels_.X.rows; }
  Index code(Index i) const { return labels_.code(i); }
  double weight(Index i) const { return labels_.weight(i); }

  /// Writes sqrt(w) (x - m_k) for a range of rows and features, one row a column from `column` on.
  /// `block` has `height(features)` rows.
  void fill(Index row, Index rows, Index feature, Index features, Matrix& block, Index column = 0) const {
    copy_(row, rows, feature, features, block.col(column).data());
    for (Index i = 0; i < rows; ++i) {
      const Index k = code(row + i);
      auto x = block.col(column + i).head(features);
      x = ((x - means_.origins.col(k).segment(feature, features)) -
           means_.offsets.col(k).segment(feature, features)) *
          std::sqrt(weight(row + i));
    }
  }

  static Index height(Index features) { return kernel::round_up(features, line); }

  /// U' C U for the covariance C of `mix`, from the rows' own scores along U.
  Matrix covariance_along(const Matrix& directions, const Mix& mix) const {
    const Index features = directions.rows();
    Matrix sum = Matrix::Zero(directions.cols(), directions.cols());
    Matrix block(height(features), std::min(rows(), block_depth));
    for (Index row = 0; row < rows();) {
      Index used = 0;
      while (row < rows() && used < block.cols()) {
        Index run = 0;
        while (row + run < rows() && used + run < block.cols() && mix.of(code(row + run)) != 0) ++run;
        if (run > 0) fill(row, run, 0, features, block, used);
        for (Index i = 0; i < run; ++i) block.col(used++) *= std::sqrt(mix.of(code(row + i)));
        row += std::max<Index>(run, 1);
      }
      const Matrix scores = multiply(view(block).block(0, 0, features, used).transposed(), view(directions));
      rank_update(sum.data(), sum.rows(), view(scores).transposed());
    }
    mirror_lower(sum);
    return sum;
  }

  /// Calls `visit(row, feature, residual)` on pieces that cover all residuals.
  template <class Visit>
  void for_each_piece(const Visit& visit) const {
    const Index total = labels_.X.cols;
    Matrix block(height(std::min(total, block_depth)), std::min(rows(), block_depth));
    for (Index feature = 0; feature < total; feature += block_depth) {
      const Index features = std::min(block_depth, total - feature);
      block.resize(height(features), block.cols());
      for (Index row = 0; row < rows(); row += block.cols()) {
        const Index count = std::min(block.cols(), rows() - row);
        fill(row, count, feature, features, block);
        for (Index i = 0; i < count; ++i) visit(row + i, feature, block.col(i).head(features));
      }
    }
  }

 private:
  static constexpr Index line = kernel::panel_height<double>;

  Sample<double> labels_;  // The shape, codes and weights, without the values.
  const Statistic& means_;
  std::function<void(Index, Index, Index, Index, double*)> copy_;
};

/// The class means alone, a strip of features at a time, for data too wide for a scatter matrix.
template <class T>
Statistic means_of(const Sample<T>& sample, Index groups) {
  Statistic means(Scatter::none, sample.X.cols, groups);
  for (Index first = 0; first < sample.X.cols; first += block_depth) {
    const Index count = std::min(block_depth, sample.X.cols - first);
    Statistic strip(Scatter::none, count, groups);
    accumulate<double, T>(strip, {sample.X.middle_cols(first, count), sample.codes, sample.weights});
    means.origins.middleRows(first, count) = strip.origins;
    means.offsets.middleRows(first, count) = strip.offsets;
    means.counts = strip.counts;
  }
  means.rows = sample.X.rows;
  means.input_epsilon = epsilon<T>;
  require_sound(means, sample);
  return means;
}

}  // namespace separa::detail
