// Squared distances from the shrunk classes of wide data, with one product with the residuals a class.
//
// In the terms of estimate/woodbury.hpp, u' C^-1 u = (|v|^2 - |F' A' v|^2) / a. Where that difference
// cancels, the row is whitened instead, which takes a second product.
#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "separa/detail/estimate/estimate.hpp"
#include "separa/detail/scoring/row_block.hpp"
#include "separa/kernel/standardize.hpp"

namespace separa::detail {

class WoodburyDistances {
 public:
  /// Every class must have a `woodbury`.
  explicit WoodburyDistances(std::shared_ptr<const Estimate> estimate) : estimate_(std::move(estimate)) {
    for (const Whitener& own : estimate_->classes) {
      const Matrix map = scale_rows(own.woodbury->factor, own.wide->shrunk_roots());
      PagedArray<double>& packed = maps_.emplace_back(Panels::size_for(map.rows(), map.rows()));
      pack(view(map).transposed(), Panels{packed.data(), Panels::stride_for(map.rows())});
    }
  }

  /// One column a class.
  template <class Source>
  Matrix operator()(View<Source> X) const {
    const Index classes = size_of(maps_);
    const Index n = residuals().cols();
    const Index padded = kernel::round_up(X.rows, kernel::panel_height<double>);
    Matrix lengths = zeros(padded, classes);
    const Scratch<double> scores(padded * n * classes);
    multiply_by_residuals(X, scores.data(), lengths);

    Matrix result(X.rows, classes);
    const PanelScratch<double> packed(padded, n);
    for (Index k = 0; k < classes; ++k) {
      Vector rest = vector_of(lengths.col(k));
      pack(kernel::make_view<double>(&scores[k * padded * n], padded, n, 1, padded), packed.panels());
      run_product<double, double>({packed.panels(),
                                   {at(maps_, k).data(), Panels::stride_for(n)},
                                   padded,
                                   n,
                                   n,
                                   rest.data(),
                                   0,
                                   Store::add_squares,
                                   Shape::lower_b,
                                   -1});
      const Whitener& own = at(estimate_->classes, k);
      std::vector<Index> canceled;
      for (Index i = 0; i < X.rows; ++i) {
        if (rest(i) < least_share * lengths(i, k)) canceled.push_back(i);
        result(i, k) = rest(i) / own.wide->shrinkage +
                       own.squared_separation([&](Index j) { return difference(X, i, j, k); });
      }
      if (!canceled.empty()) whiten(X, canceled, k, result);
    }
    return result;
  }

 private:
  using Panels = kernel::Panels<double>;

  /// A difference that keeps this share of its terms has about eleven digits.
  static constexpr double least_share = 1e-4;

  const Matrix& residuals() const { return *estimate_->pooled.wide->residuals; }

  template <class Source>
  double difference(View<Source> X, Index i, Index j, Index k) const {
    return static_cast<double>(X(i, j)) - estimate_->means(j, k);
  }

  /// For each class, writes the block of Z' S v, as high as `lengths`, and adds |v|^2 to that.
  template <class Source>
  void multiply_by_residuals(View<Source> X, double* scores, Matrix& lengths) const {
    const View<double> z = view(residuals()).transposed();
    const Index padded = lengths.rows();
    const Index depth = std::min(block_depth, X.cols);
    const PanelScratch<double> rows(X.rows, depth);
    const PanelScratch<double> scaled(X.rows, depth);
    const PanelScratch<double> strip(z.rows, depth);
    for (Index first = 0; first < X.cols; first += depth) {
      const Index count = std::min(depth, X.cols - first);
      const Index following = std::min(depth, X.cols - first - count);
      kernel::Lookahead next;
      if (following > 0) next = kernel::Lookahead(z.middle_cols(first + count, following));
      pack(X.middle_cols(first, count), rows.panels());
      pack(z.middle_cols(first, count), strip.panels());
      for (Index k = 0; k < lengths.cols(); ++k) {
        kernel::run(kernel::Standardize{rows.panels(), scaled.panels(), X.rows, count,
                                        &estimate_->means(first, k),
                                        &at(estimate_->classes, k).woodbury->scale(first), &lengths(0, k)});
        run_product<double, double>({scaled.panels(), strip.panels(), padded, z.rows, count,
                                     scores + k * padded * z.rows, padded,
                                     first == 0 ? Store::assign : Store::add, Shape::full, 1, &next});
      }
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
  std::vector<PagedArray<double>> maps_;  // For each class, the panels of Z' S v -> F' A' v.
};

}  // namespace separa::detail
