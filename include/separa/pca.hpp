// Principal component analysis: the eigenvectors of the total scatter S = sum (x - m)(x - m)'.
#pragma once

#include <utility>

#include "separa/class_moments.hpp"
#include "separa/detail/lazy.hpp"
#include "separa/detail/models/components/principal.hpp"
#include "separa/detail/models/scoring/affine_map.hpp"

namespace separa {

/// A fitted model is a value that owns its data. Its methods are const, and safe to call from many threads.
///
///     separa::PcaOptions options;
///     options.components = 2;
///     auto pca = separa::fit_pca(X, options);
///     auto scores = pca.transform(X);
template <class Scalar = double, int Dim = Eigen::Dynamic>
class Pca {
 public:
  /// For the library's own use: call `fit_pca`.
  explicit Pca(detail::Principal<Scalar> fitted) : fitted_(std::move(fitted)) {
    if (Dim != Eigen::Dynamic) detail::require_width(features(), Dim);
    mean_ = detail::narrow_all<VectorOf<Scalar, Dim>>(fitted_.mean);
    scale_ = detail::narrow_all<VectorOf<Scalar, Dim>>(fitted_.scale);
    variances_ = detail::narrow_all<VectorOf<Scalar>>(fitted_.variances);
    shares_ = (fitted_.variances / fitted_.total_variance).template cast<Scalar>();
    if constexpr (Dim != Eigen::Dynamic) fixed_components_ = fitted_.components;
  }

  Index features() const { return fitted_.mean.size(); }
  /// Zero if the data were not centered.
  const VectorOf<Scalar, Dim>& mean() const { return mean_; }
  /// What each feature is divided by: its standard deviation if standardized, and otherwise 1.
  const VectorOf<Scalar, Dim>& scale() const { return scale_; }

  /// p x k orthonormal loadings, largest variance first.
  const MatrixOf<Scalar, Dim>& components() const {
    if constexpr (Dim == Eigen::Dynamic) {
      return fitted_.components;
    } else {
      return fixed_components_;
    }
  }

  const VectorOf<Scalar>& variances() const { return variances_; }
  /// Each variance's share of the total over all features.
  const VectorOf<Scalar>& explained_variance_ratio() const { return shares_; }
  /// What the fit did about awkward data.
  const FitReport& report() const { return fitted_.report; }

  /// n x k scores: (x - mean) / scale along each component, over its standard deviation if whitened.
  template <class Derived>
  MatrixOf<Scalar> transform(const Eigen::DenseBase<Derived>& X) const {
    return to_scores_.get([this] { return scores_map(); }).map_rows(detail::rows_of(X).view());
  }

  /// n x p: the points that have the scores Z and lie in the span of the components.
  template <class Derived>
  MatrixOf<Scalar> inverse_transform(const Eigen::DenseBase<Derived>& Z) const {
    return to_points_.get([this] { return points_map(); }).map_rows(detail::rows_of(Z).view());
  }

  /// The same model in another scalar type and, if given, with a fixed dimension.
  template <class NewScalar, int NewDim = Dim>
  Pca<NewScalar, NewDim> cast() const {
    return Pca<NewScalar, NewDim>({fitted_.mean, fitted_.scale, fitted_.components.template cast<NewScalar>(),
                                   fitted_.variances, fitted_.total_variance, fitted_.count, fitted_.whiten,
                                   fitted_.report});
  }

  /// For the library's own use.
  const detail::Principal<Scalar>& fitted() const { return fitted_; }

 private:
  detail::Vector score_units() const {
    return fitted_.whiten ? detail::Vector(fitted_.variances.cwiseSqrt())
                          : detail::Vector::Ones(variances_.size());
  }

  /// diag(per_feature) components diag(per_score)
  detail::Matrix loadings(const detail::Vector& per_feature, const detail::Vector& per_score) const {
    detail::Matrix result = detail::allocate(features(), per_score.size());
    for (Index k = 0; k < result.cols(); ++k) {
      result.col(k) =
          fitted_.components.col(k).template cast<double>().cwiseProduct(per_feature) * per_score(k);
    }
    return result;
  }

  detail::AffineMap<Scalar> scores_map() const {
    const detail::Matrix forward = loadings(fitted_.scale.cwiseInverse(), score_units().cwiseInverse());
    return {fitted_.mean, detail::view(forward)};
  }

  detail::AffineMap<Scalar> points_map() const {
    const detail::Matrix backward = loadings(fitted_.scale, score_units());
    return {detail::filled(backward.cols(), 0), detail::view(backward).transposed(), fitted_.mean.data()};
  }

  detail::Principal<Scalar> fitted_;
  VectorOf<Scalar, Dim> mean_;
  VectorOf<Scalar, Dim> scale_;
  VectorOf<Scalar> variances_;
  VectorOf<Scalar> shares_;
  MatrixOf<Scalar, Dim> fixed_components_;
  // Each is as large as the components, and many models need neither.
  detail::Lazy<detail::AffineMap<Scalar>> to_scores_;
  detail::Lazy<detail::AffineMap<Scalar>> to_points_;
};

/// Fits PCA to the rows of X. A weight of 3 equals three copies of its row.
template <class Derived, class Weights, detail::IfWeights<Weights> = 0>
auto fit_pca(const Eigen::DenseBase<Derived>& X, const Weights& weights, const PcaOptions& options = {}) {
  using Scalar = detail::ScalarOf<Derived>;
  const auto rows = detail::rows_of(X);
  const detail::Weights checked(weights, X.rows());
  return Pca<Scalar, Derived::ColsAtCompileTime>(
      detail::find_principal(detail::Sample<Scalar>{rows.view(), nullptr, checked.data()}, options));
}

template <detail::Deduced..., class Derived>
auto fit_pca(const Eigen::DenseBase<Derived>& X, const PcaOptions& options = {}) {
  return fit_pca(X, detail::Unweighted{}, options);
}

template <class Scalar = double, int Dim = Eigen::Dynamic>
Pca<Scalar, Dim> fit_pca(const Moments& moments, const PcaOptions& options = {}) {
  return Pca<Scalar, Dim>(detail::find_principal<Scalar>(moments.statistic(), options));
}

/// Fits PCA to labeled moments, ignoring the labels.
template <class Scalar = double, int Dim = Eigen::Dynamic, class Label, detail::Scatter Kind>
Pca<Scalar, Dim> fit_pca(const LabeledMoments<Label, Kind>& moments, const PcaOptions& options = {}) {
  return fit_pca<Scalar, Dim>(moments.total(), options);
}

}  // namespace separa
