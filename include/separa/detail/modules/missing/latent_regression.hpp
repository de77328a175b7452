// The regression of holes where C has a low rank q, or is that plus a diagonal: wide data, and PCA.
//
// A standardized row is v = L z + e, where z has the covariance I and e has a I. The ridge regression of the
// observed cells gives z = (L_O' L_O + a I)^+ L_O' v_O, and the holes are L_M z. No p x p matrix is formed.
#pragma once

#include <algorithm>
#include <cmath>

#include "separa/detail/modules/missing/constants.hpp"
#include "separa/detail/modules/missing/regression.hpp"

namespace separa::detail {

/// C = L L' + a I on standardized features.
struct LatentCovariance {
  Vector scale;     ///< What standardizes each feature. Those that C leaves out have 0 here.
  Matrix loadings;  ///< L', q x p: a feature's loadings are adjacent.
  double noise;     ///< a, which may be 0.
  Matrix products = gram(view(loadings));  ///< L' L
};

/// O(h q^2 + q^3) to select, and O(p q) to fill.
template <class = OnDemand>
class LatentRegression final : public HoleRegression {
 public:
  explicit LatentRegression(const LatentCovariance& model)
      : model_(model), whole_log_determinant_(invert(model.products)) {}

  void select(const Holes& holes) override {
    holes_ = &holes;
    log_determinant_change_ = invert(observed_products()) - whole_log_determinant_;
    for (const Index j : holes) {
      if (model_.noise > 0 && model_.scale(j) > 0) {
        log_determinant_change_ -= std::log(model_.noise) - 2 * std::log(model_.scale(j));
      }
    }
  }

  void fill(double* u, Index count) override {
    Eigen::Map<Matrix> rows(u, model_.scale.size(), count);
    for (Index i = 0; i < count; ++i) {
      for (const Index j : *holes_) rows(j, i) = 0;
    }
    if (inverse_root_.size() == 0) return;
    const Matrix products = multiply(model_.loadings, scale_rows(matrix_of(view(rows)), model_.scale));
    const Matrix z = multiply(inverse_root_, inner(inverse_root_, products));
    for (const Index j : *holes_) {
      for (Index i = 0; i < count && model_.scale(j) > 0; ++i) {
        rows(j, i) = dot(model_.loadings.col(j), z.col(i)) / model_.scale(j);
      }
    }
  }

  double log_determinant_change() const override { return log_determinant_change_; }

 private:
  /// L_O' L_O, from the holes or from the other cells, whichever are fewer.
  Matrix observed_products() const {
    const Index p = model_.scale.size();
    const Index q = model_.products.rows();
    const bool from_holes = 2 * size_of(*holes_) < p;
    Holes others;
    for (Index j = 0; j < p && !from_holes; ++j) {
      if (!std::binary_search(holes_->begin(), holes_->end(), j)) others.push_back(j);
    }
    const Matrix part = select_columns(view(model_.loadings), from_holes ? *holes_ : others);
    Matrix result = from_holes ? model_.products : zeros(q, q);
    if (part.size() > 0) rank_update(result.data(), q, view(part), from_holes ? -1 : 1);
    mirror_lower(result);
    return result;
  }

  /// Finds F with F F' = (products + a I)^+, and returns the logarithm of the pseudo-determinant.
  double invert(const Matrix& products) {
    const Index q = products.rows();
    if (q == 0) return 0;
    if (model_.noise > 0) {
      factor_definite(inverse_root_, [&](Matrix& a) {
        a = products;
        for (Index j = 0; j < q; ++j) a(j, j) = larger(a(j, j), 0.0) + model_.noise;
      });
      return log_determinant_from(inverse_root_);
    }
    const Spectrum spectrum = symmetric_eigen(products, q);
    const Index rank = spectrum.count_above(least_residual_variance * largest_on_diagonal(model_.products));
    inverse_root_ = inverse_root(columns_of(spectrum.vectors, 0, rank), spectrum.values);
    return log_product(rank, [&spectrum](Index a) { return spectrum.values(a); });
  }

  const LatentCovariance& model_;
  const Holes* holes_ = nullptr;
  Matrix inverse_root_;
  double whole_log_determinant_;
  double log_determinant_change_ = 0;
};

}  // namespace separa::detail
