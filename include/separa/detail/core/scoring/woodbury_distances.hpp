// Squared distances from the shrunk classes of wide data, with one product with the residuals a class.
//
// In the terms of covariance/woodbury.hpp, u' C^-1 u = (|v|^2 - |F' A' v|^2) / a. Where that difference
// cancels, the row is whitened instead, which takes a second product.
#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "separa/detail/core/covariance/estimate.hpp"
#include "separa/detail/core/input/row_block.hpp"
#include "separa/detail/linalg/product.hpp"
#include "separa/detail/linalg/tolerances.hpp"
#include "separa/kernel/standardize.hpp"

namespace separa::detail {

class WoodburyDistances {
 public:
  /// Every class must have a `woodbury`.
  explicit WoodburyDistances(std::shared_ptr<const Estimate> estimate) : estimate_(std::move(estimate)) {
    const Index n = residuals().cols();
    for (const Whitener& own : estimate_->classes) {
      const Matrix map = scale_rows(own.woodbury()->factor, own.wide()->shrunk_roots());
      pack(view(map).transposed(),
           Panels{maps_.emplace_back(Panels::size_for(n, n)).data(), Panels::stride_for(n)});
    }
  }

  /// One column a class.
  template <class Source>
  Matrix operator()(View<Source> X) const {
    Matrix lengths = zeros(kernel::round_up(X.rows, kernel::panel_height<double>), size_of(maps_));
    Matrix explained = lengths;
    project(X, lengths, explained);
    Matrix result(X.rows, lengths.cols());
    for (Index k = 0; k < result.cols(); ++k) {
      const Whitener& own = at(estimate_->classes, k);
      std::vector<Index> canceled;
      for (Index i = 0; i < X.rows; ++i) {
        const double rest = lengths(i, k) - explained(i, k);
        if (rest < least_uncanceled_share * lengths(i, k)) canceled.push_back(i);
        result(i, k) = rest / own.wide()->shrinkage +
                       own.separating.squared_distance([&](Index j) { return difference(X, i, j, k); });
      }
      if (!canceled.empty()) whiten(X, canceled, k, result);
    }
    return result;
  }

 private:
  using Panels = kernel::Panels<double>;
  using Room = PanelScratch<double, kernel::cache_line>;  // Wide rows would not fit the stack.

  const Matrix& residuals() const { return *estimate_->pooled.wide()->residuals->stored(); }

  template <class Source>
  double difference(View<Source> X, Index i, Index j, Index k) const {
    return static_cast<double>(X(i, j)) - estimate_->means(j, k);
  }

  /// Adds |v|^2 to `lengths` and |F' A' v|^2 to `explained`. Each strip of Z is packed once for all classes.
  template <class Source>
  void project(View<Source> X, Matrix& lengths, Matrix& explained) const {
    const View<double> z = view(residuals()).transposed();
    const Index padded = lengths.rows();
    const Scratch<double> scores(padded * z.rows * lengths.cols());
    const auto scores_of = [&](Index k) { return &scores[k * padded * z.rows]; };
    const Index depth = smaller(block_depth, X.cols);
    const Room rows(X.rows, depth);
    const Room scaled(X.rows, depth);
    const Room strip(z.rows, depth);
    for (Index first = 0; first < X.cols; first += depth) {
      const Index count = smaller(depth, X.cols - first);
      kernel::Lookahead next(z.cols_from(first + count, depth));
      pack(X.middle_cols(first, count), rows.panels());
      pack(z.middle_cols(first, count), strip.panels());
      for (Index k = 0; k < lengths.cols(); ++k) {
        kernel::run(kernel::Standardize{rows.panels(), scaled.panels(), padded, count,
                                        &estimate_->means(first, k),
                                        &at(estimate_->classes, k).woodbury()->scale(first), &lengths(0, k)});
        run_product<double, double>({scaled.panels(), strip.panels(), padded, z.rows, count, scores_of(k),
                                     padded, first == 0 ? Store::assign : Store::add, Shape::full, 1, &next});
      }
    }
    const Room packed(padded, z.rows);
    for (Index k = 0; k < lengths.cols(); ++k) {
      pack(kernel::make_view<double>(scores_of(k), padded, z.rows, 1, padded), packed.panels());
      run_product<double, double>({packed.panels(),
                                   {at(maps_, k).data(), Panels::stride_for(z.rows)},
                                   padded,
                                   z.rows,
                                   z.rows,
                                   &explained(0, k),
                                   0,
                                   Store::add_squares,
                                   Shape::lower_b});
    }
  }

  /// Measures the chosen rows from class k again.
  template <class Source>
  void whiten(View<Source> X, const std::vector<Index>& chosen, Index k, Matrix& result) const {
    Matrix u = allocate(X.cols, size_of(chosen));
    for (Index c = 0; c < u.cols(); ++c) {
      for (Index j = 0; j < X.cols; ++j) u(j, c) = difference(X, at(chosen, c), j, k);
    }
    const Vector squares = squared_norms(view(at(estimate_->classes, k).whiten(u)));
    for (Index c = 0; c < u.cols(); ++c) result(at(chosen, c), k) = squares(c);
  }

  std::shared_ptr<const Estimate> estimate_;
  std::vector<Vector> maps_;  // Packed. Each leads from Z' S v to its class's F' A' v.
};

}  // namespace separa::detail
