// A covariance C, known through a map T with T T' = C^-1. Fisher, LDA and QDA see nothing else of it.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "separa/detail/covariance/woodbury.hpp"

namespace separa::detail {

/// T = [core, separators]. The core is `factor` or, for shrunk wide data, `woodbury`.
struct Whitener {
  /// C itself is one of these.
  Matrix dense;
  std::optional<WideCovariance> wide;

  /// p x r. Directions that separate the classes come last. With `woodbury`, r is 0.
  Matrix factor;
  /// Whether factor(i, j) is 0 for i > j + p - r.
  bool triangular = false;
  std::optional<Woodbury> woodbury;

  /// Each feature that separates the classes is a coordinate of its own, times its gain.
  std::vector<Index> separators;
  Vector separator_gains;

  Index rank = 0;              ///< Without what separates the classes.
  double log_determinant = 0;  ///< Over those `rank` dimensions.

  Index features() const { return factor.rows(); }
  /// The dimension of the whitened space. With `woodbury`, its points have more coordinates than that.
  Index size() const { return (woodbury ? features() : factor.cols()) + size_of(separators); }

  /// How much of `factor`'s column j can be nonzero.
  Index height(Index j) const { return triangular ? j + 1 + features() - factor.cols() : features(); }

  /// The share of a whitened point's squared length that can be mere rounding. Slight shrinkage magnifies it.
  double rounding_share() const {
    return square(epsilon<double>) / (woodbury ? std::max(wide->shrinkage, epsilon<double>) : 1);
  }

  /// T' u, for each column u of differences between points.
  Matrix whiten(const Matrix& u) const {
    Matrix core = woodbury ? woodbury->whiten(*wide, u) : inner(factor, u);
    if (separators.empty()) return core;
    Matrix all(core.rows() + size_of(separators), u.cols());
    for (Index i = 0; i < u.cols(); ++i) {
      copy_to({&all(0, i), core.rows()}, core.col(i));
      for (Index s = 0; s < size_of(separators); ++s) {
        all(core.rows() + s, i) = separator_gains(s) * u(at(separators, s), i);
      }
    }
    return all;
  }

  /// T z: the coefficients on the features of each direction z, which must be a combination of whitened
  /// points. `noisy` says that those nearly cancel, so that z is one only up to magnified rounding.
  Matrix to_features(const Matrix& z, bool noisy = false) const {
    const Index core = z.rows() - size_of(separators);
    Matrix a = woodbury ? woodbury->to_features(*wide, z, noisy)
                        : multiply(view(factor), view(z).middle_rows(0, core));
    for (Index s = 0; s < size_of(separators); ++s) {
      for (Index i = 0; i < z.cols(); ++i) a(at(separators, s), i) += separator_gains(s) * z(core + s, i);
    }
    return a;
  }

  /// u' C^-1 u. Only `woodbury` makes it allocate.
  template <class Difference>
  double squared_distance(const Difference& u) const {
    if (woodbury) return squared_norm(whiten(u));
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
      const double z = factor.col(j).head(height(j)).dot(u.head(height(j)));
      sum += z * z;
    }
    return sum + squared_separation(u);
  }

  /// The part of u' C^-1 u that the separating features give.
  template <class Difference>
  double squared_separation(const Difference& u) const {
    double sum = 0;
    for (Index s = 0; s < size_of(separators); ++s) sum += square(separator_gains(s) * u(at(separators, s)));
    return sum;
  }

  /// The diagonal of C.
  Vector variances() const { return wide ? wide->variances() : diagonal_of(dense); }
  /// C W
  Matrix covariance_times(const Matrix& w) const { return wide ? wide->times(w) : multiply(dense, w); }
  /// w' C w
  double variance_along(const Matrix& w) const {
    return wide ? wide->variance_along(w) : dot(w, multiply(dense, w));
  }
  /// C as a p x p matrix, which for wide data is formed only now.
  Matrix covariance() const { return wide ? wide->dense() : dense; }
};

}  // namespace separa::detail
