// A covariance C, known through a map T with T' C T = I. Fisher, LDA and QDA see nothing else of it.
#pragma once

#include <memory>
#include <vector>

#include "separa/detail/statistic/covariance_axes.hpp"

namespace separa::detail {

/// T = [core, separators]. The core is a dense matrix or, for shrunk wide data, diagonal plus low rank.
struct Whitener {
  /// p x r. Directions that separate the classes come last.
  Matrix factor;
  /// Whether factor(i, j) is 0 for i > j + p - r.
  bool triangular = false;

  /// If `coupling` is not empty, the core is S (base I + S Z coupling Z' S).
  /// Here S = diag(scale) and Z = *residuals.
  Matrix coupling;
  Vector scale;
  double base = 0;

  /// Each feature that separates the classes is a coordinate of its own, times its gain.
  std::vector<Index> separators;
  Vector separator_gains;

  /// C itself: `dense` or, for wide data, Z diag(row_roots)^2 Z' shrunk by `shrinkage`.
  Matrix dense;
  std::shared_ptr<const Matrix> residuals;
  Vector row_roots;
  double shrinkage = 0;

  Index rank = 0;              ///< Without what separates the classes.
  double log_determinant = 0;  ///< Over those `rank` dimensions.

  Index features() const { return factor.rows(); }
  bool is_low_rank() const { return coupling.size() > 0; }
  Index core_size() const { return is_low_rank() ? features() : factor.cols(); }
  /// The dimension of the whitened space.
  Index size() const { return core_size() + size_of(separators); }

  /// T' u, for each column u of differences between points.
  Matrix whiten(const Matrix& u) const {
    Matrix z = is_low_rank() ? apply_core(scale_rows(u, scale)) : inner(factor, u);
    if (separators.empty()) return z;
    Matrix all(size(), u.cols());
    for (Index i = 0; i < u.cols(); ++i) {
      copy_to({&all(0, i), core_size()}, z.col(i));
      for (Index s = 0; s < size_of(separators); ++s) {
        all(core_size() + s, i) = separator_gains(s) * u(at(separators, s), i);
      }
    }
    return all;
  }

  /// T v: the coefficients on the features of each whitened direction v.
  Matrix to_features(const Matrix& v) const {
    const View<double> core = view(v).middle_rows(0, core_size());
    Matrix a = is_low_rank() ? scale_rows(apply_core(matrix_of(core)), scale) : multiply(view(factor), core);
    for (Index s = 0; s < size_of(separators); ++s) {
      for (Index i = 0; i < v.cols(); ++i) {
        a(at(separators, s), i) += separator_gains(s) * v(core_size() + s, i);
      }
    }
    return a;
  }

  /// u' C^-1 u. It allocates nothing unless the core is of low rank.
  template <class Difference>
  double squared_distance(const Difference& u) const {
    if (is_low_rank()) return squared_norm(whiten(u));
    if constexpr (constexpr int n = Difference::SizeAtCompileTime; n != Eigen::Dynamic && n <= 8) {
      if (size() == n && separators.empty()) {
        return Eigen::Map<const MatrixOf<double, n, n>>(factor.data())
            .transpose()
            .lazyProduct(u)
            .squaredNorm();
      }
    }
    double sum = 0;
    for (Index j = 0; j < factor.cols(); ++j) {
      const Index used = triangular ? j + 1 + features() - factor.cols() : features();
      const double z = factor.col(j).head(used).dot(u.head(used));
      sum += z * z;
    }
    for (Index s = 0; s < size_of(separators); ++s) {
      const double z = separator_gains(s) * u(at(separators, s));
      sum += z * z;
    }
    return sum;
  }

  /// w' C w
  double variance_along(const Matrix& w) const {
    if (!residuals) return dot(w, multiply(dense, w));
    double diagonal = 0;
    Vector terms(features());
    for (Index i = 0; i < row_roots.size(); ++i) {
      set_scaled(terms, row_roots(i), residuals->col(i));
      scale_each(terms, w);
      diagonal += squared_norm(terms);
    }
    return (1 - shrinkage) * squared_norm(scale_rows(inner(*residuals, w), row_roots)) + shrinkage * diagonal;
  }

  /// C as a p x p matrix, which for wide data is formed only now.
  Matrix covariance() const {
    if (!residuals) return dense;
    require_room(2, features(), "with this many features, use the directions or coefficients instead");
    Matrix weighted = *residuals;
    for (Index i = 0; i < weighted.cols(); ++i) scale_by(weighted.col(i), row_roots(i));
    return shrunk(gram(view(weighted)), shrinkage);
  }

 private:
  Matrix apply_core(const Matrix& u) const {
    const Matrix weights = multiply(coupling, inner(*residuals, scale_rows(u, scale)));
    Matrix result = scale_rows(multiply(*residuals, weights), scale);
    add_scaled(result, base, u);
    return result;
  }
};

}  // namespace separa::detail
