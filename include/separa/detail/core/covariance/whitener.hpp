// A covariance C, known through a map T with T T' = C^-1. Fisher, LDA and QDA see nothing else of it.
#pragma once

#include <utility>
#include <variant>
#include <vector>

#include "separa/detail/core/covariance/woodbury.hpp"

namespace separa::detail {

/// T as a p x r matrix. Directions that separate the classes come last.
struct Factor {
  Matrix matrix;
  /// Whether matrix(i, j) is 0 for i > j + p - r.
  bool triangular = false;

  /// How much of column j can be nonzero.
  Index height(Index j) const { return triangular ? j + 1 + matrix.rows() - matrix.cols() : matrix.rows(); }

  Index features() const { return matrix.rows(); }
  Index size() const { return matrix.cols(); }
  static double rounding_share() { return square(epsilon<double>); }
  Matrix whiten(const Matrix& u) const { return inner(matrix, u); }
  Matrix to_features(const Matrix& z, bool /*noisy*/) const {
    return multiply(view(matrix), view(z).middle_rows(0, size()));
  }

  /// |T' u|^2, with no allocation.
  template <class Difference>
  double squared_distance(const Difference& u) const {
    if constexpr (constexpr int n = Difference::SizeAtCompileTime;
                  n != Eigen::Dynamic && n <= kernel::most_unrolled) {
      if (size() == n) {
        return Eigen::Map<const MatrixOf<double, n, n>>(matrix.data())
            .transpose()
            .lazyProduct(u)
            .squaredNorm();
      }
    }
    double sum = 0;
    for (Index j = 0; j < size(); ++j) sum += square(matrix.col(j).head(height(j)).dot(u.head(height(j))));
    return sum;
  }
};

/// A covariance with such a T.
template <class Covariance>
struct Factored : Factor {
  Covariance covariance;
};

/// T Q, where Q is an orthonormal basis of the whitened class means and center. Combinations of those keep
/// their lengths and their C^-1 u, which is all that a linear model needs; other points do not.
struct MeansFactor {
  Factor on_means;
  Index dimension = 0;  ///< The `size` of T.
  OmittedCovariance covariance;

  Index features() const { return on_means.features(); }
  Index size() const { return dimension; }
  static double rounding_share() { return Factor::rounding_share(); }
  Matrix whiten(const Matrix& u) const { return on_means.whiten(u); }
  Matrix to_features(const Matrix& z, bool noisy) const { return on_means.to_features(z, noisy); }
};

/// Features with no variance within classes that separate them. Each is a coordinate of its own, times its
/// gain.
struct SeparatingFeatures {
  std::vector<Index> features;
  Vector gains;

  Index size() const { return size_of(features); }

  /// Their part of u' C^-1 u.
  template <class Difference>
  double squared_distance(const Difference& u) const {
    double sum = 0;
    for (Index s = 0; s < size(); ++s) sum += square(gains(s) * u(at(features, s)));
    return sum;
  }
};

/// T = [form, separating]. The form is chosen when the covariance is factored or loaded:
///
///     tall data                           Factored<DenseCovariance>
///     wide data, not shrunk               Factored<WideCovariance>
///     wide data, shrunk                   Woodbury
///     a linear model from a default file  MeansFactor
struct Whitener {
  using Tall = Factored<DenseCovariance>;
  using Wide = Factored<WideCovariance>;

  std::variant<Tall, Wide, Woodbury, MeansFactor> form;
  SeparatingFeatures separating{};
  Index rank = 0;              ///< Without what separates the classes.
  double log_determinant = 0;  ///< Over those `rank` dimensions.

  /// For a caller that has a faster way with one part. Each is null unless the form has that part.
  const Factor* factor() const {
    if (const Tall* tall = std::get_if<Tall>(&form)) return tall;
    return std::get_if<Wide>(&form);
  }
  const Woodbury* woodbury() const { return std::get_if<Woodbury>(&form); }
  const DenseCovariance* dense() const {
    const Tall* tall = std::get_if<Tall>(&form);
    return tall != nullptr ? &tall->covariance : nullptr;
  }
  const WideCovariance* wide() const {
    if (const Wide* unshrunk = std::get_if<Wide>(&form)) return &unshrunk->covariance;
    return woodbury() != nullptr ? &woodbury()->covariance : nullptr;
  }

  /// Of a form that has a `factor`.
  void set_factor(Matrix t) { *const_cast<Factor*>(factor()) = {std::move(t)}; }

  /// Refuses a model that was loaded without its covariance.
  void require_covariance() const {
    if (std::holds_alternative<MeansFactor>(form)) fail_without_covariance();
  }

  Index features() const {
    return std::visit([](const auto& t) { return t.features(); }, form);
  }

  /// The dimension of the whitened space, which need not be the number of a whitened point's coordinates.
  Index size() const {
    return std::visit([](const auto& t) { return t.size(); }, form) + separating.size();
  }

  /// The share of a whitened point's squared length that can be mere rounding.
  double rounding_share() const {
    return std::visit([](const auto& t) { return t.rounding_share(); }, form);
  }

  /// T' u, for each column u of differences between points.
  Matrix whiten(const Matrix& u) const {
    require_covariance();
    return whiten_means(u);
  }

  /// The same for combinations of the class means and the center, which every form can whiten.
  Matrix whiten_means(const Matrix& u) const {
    Matrix core = std::visit([&u](const auto& t) { return t.whiten(u); }, form);
    if (separating.size() == 0) return core;
    Matrix all(core.rows() + separating.size(), u.cols());
    for (Index i = 0; i < u.cols(); ++i) {
      copy_to({&all(0, i), core.rows()}, core.col(i));
      for (Index s = 0; s < separating.size(); ++s) {
        all(core.rows() + s, i) = separating.gains(s) * u(at(separating.features, s), i);
      }
    }
    return all;
  }

  /// T z: the coefficients on the features of each direction z, which must be a combination of whitened
  /// points. `noisy` says that those nearly cancel, so that z is one only up to magnified rounding.
  Matrix to_features(const Matrix& z, bool noisy = false) const {
    Matrix a = std::visit([&](const auto& t) { return t.to_features(z, noisy); }, form);
    const Index core = z.rows() - separating.size();
    for (Index s = 0; s < separating.size(); ++s) {
      const Index j = at(separating.features, s);
      for (Index i = 0; i < z.cols(); ++i) a(j, i) += separating.gains(s) * z(core + s, i);
    }
    return a;
  }

  /// u' C^-1 u. A `Factor` does not allocate.
  template <class Difference>
  double squared_distance(const Difference& u) const {
    const Factor* t = factor();
    return t != nullptr ? t->squared_distance(u) + separating.squared_distance(u) : squared_norm(whiten(u));
  }

  /// The diagonal of C.
  Vector variances() const {
    return std::visit([](const auto& t) { return t.covariance.variances(); }, form);
  }
  /// C W
  Matrix covariance_times(const Matrix& w) const {
    return std::visit([&w](const auto& t) { return t.covariance.times(w); }, form);
  }
  /// w' C w
  double variance_along(const Matrix& w) const {
    return std::visit([&w](const auto& t) { return t.covariance.variance_along(w); }, form);
  }
  /// C as a p x p matrix, which for wide data is formed only now.
  Matrix covariance() const {
    return std::visit([](const auto& t) { return t.covariance.dense(); }, form);
  }
};

}  // namespace separa::detail
