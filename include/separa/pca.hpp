// Principal component analysis: the eigenvectors of the total scatter S = sum (x - m)(x - m)'.
#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include "separa/class_moments.hpp"
#include "separa/detail/core/components/principal.hpp"
#include "separa/transformer.hpp"

namespace separa {

/// A fitted model is a value that owns its data. Its methods are const, and safe to call from many threads.
/// `transform` gives (x - mean) / scale along each component, over its standard deviation if whitened.
///
///     separa::PcaOptions options;
///     options.components = 2;
///     auto pca = separa::fit_pca(X, options);
///     auto scores = pca.transform(X);
template <class Scalar = double, int Dim = Eigen::Dynamic>
class Pca : public Transformer<Scalar, Dim, Pca<Scalar, Dim>> {
 public:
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

  /// n x p: the points that have the scores Z and lie in the span of the components.
  template <class Derived>
  MatrixOf<Scalar> inverse_transform(const Eigen::DenseBase<Derived>& Z) const {
    detail::require_width(Z.rows(), Z.cols(), variances_.size());
    auto X = detail::allocate<MatrixOf<Scalar>>(Z.rows(), features());
    to_points_.get([this] { return points_map(); }).map_rows(detail::rows_of(Z).view(), detail::output_of(X));
    return X;
  }

  /// The same model in another scalar type and, if given, with a fixed dimension.
  template <class NewScalar, int NewDim = Dim>
  Pca<NewScalar, NewDim> cast() const {
    return detail::Access::make<Pca<NewScalar, NewDim>>(detail::Principal<NewScalar>{
        fitted_.mean, fitted_.scale, fitted_.components.template cast<NewScalar>(), fitted_.variances,
        fitted_.total_variance, fitted_.count, fitted_.whiten, fitted_.report});
  }

 private:
  friend detail::Access;

  explicit Pca(detail::Principal<Scalar> fitted) : fitted_(std::move(fitted)) {
    if (Dim != Eigen::Dynamic) detail::require_width(features(), Dim);
    mean_ = detail::checked_cast_all<VectorOf<Scalar, Dim>>(fitted_.mean);
    scale_ = detail::checked_cast_all<VectorOf<Scalar, Dim>>(fitted_.scale);
    variances_ = detail::checked_cast_all<VectorOf<Scalar>>(fitted_.variances);
    detail::Vector shares = fitted_.variances;
    detail::divide_by(shares, fitted_.total_variance);
    shares_ = detail::checked_cast_all<VectorOf<Scalar>>(shares);
    if constexpr (Dim != Eigen::Dynamic) fixed_components_ = fitted_.components;
    if (std::count(fitted_.scale.data(), fitted_.scale.data() + features(), 1.0) < features()) {
      inverse_scale_ = detail::reciprocals(fitted_.scale);
    }
    if (fitted_.whiten) whitening_ = detail::reciprocals(detail::square_roots(fitted_.variances));
    this->prepare_transform();
  }

  detail::Projection<Scalar> projection() const {
    return {fitted_.mean.data(),
            fitted_.components.data(),
            features(),
            variances_.size(),
            nullptr,
            inverse_scale_.size() > 0 ? inverse_scale_.data() : nullptr,
            fitted_.whiten ? whitening_.data() : nullptr};
  }

  detail::AffineMap<Scalar> points_map() const {
    const detail::Vector standard_deviations = fitted_.variances.cwiseSqrt();
    detail::Projection<Scalar> inverse = projection();
    inverse.input_scales = fitted_.scale.data();
    if (fitted_.whiten) inverse.output_scales = standard_deviations.data();
    const detail::Matrix backward = inverse.scaled_coefficients();
    return {detail::filled(backward.cols(), 0), detail::view(backward).transposed(), fitted_.mean.data()};
  }

  detail::Principal<Scalar> fitted_;
  VectorOf<Scalar, Dim> mean_;
  VectorOf<Scalar, Dim> scale_;
  VectorOf<Scalar> variances_;
  VectorOf<Scalar> shares_;
  MatrixOf<Scalar, Dim> fixed_components_;
  detail::Vector inverse_scale_;  // Empty if the scale is all ones.
  detail::Vector whitening_;      // Each score's inverse standard deviation, if whitened.
  detail::Lazy<detail::AffineMap<Scalar>> to_points_;  // As large as the components, and often not needed.
  detail::Cache cache_;
};

namespace detail {

/// PCA takes no labels, so `fit_pca(X, y)` must not take them for weights.
template <class Sequence>
Weights pca_weights([[maybe_unused]] const Sequence& weights, Index rows) {
  if constexpr (std::is_same_v<Sequence, Unweighted> || holds_reals<Sequence>()) {
    return {weights, rows};
  } else {
    static_assert(
        holds_reals<Sequence>(),
        "separa: fit_pca takes no labels, and its weights must be float or double; call fit_pca(X), or "
        "pass counts as counts.cast<double>() or in a std::vector<double>");
    return {Unweighted{}, rows};
  }
}

}  // namespace detail

/// Fits PCA to the rows of X. A weight of 3.0 equals three copies of its row. Weights are float or double.
template <class Derived, class Weights, detail::IfWeights<Weights> = 0>
auto fit_pca(const Eigen::EigenBase<Derived>& X, const Weights& weights, const PcaOptions& options = {}) {
  using detail::find_principal;
  const auto rows = detail::rows_of(X.derived());
  const detail::Weights checked = detail::pca_weights(weights, X.rows());
  return detail::Access::make<Pca<detail::ScalarOf<Derived>, Derived::ColsAtCompileTime>>(
      find_principal<detail::ValueOf<Derived>>(rows.sample(nullptr, checked), options));
}

template <class Input, detail::IfMatrix<Input> = 0>
auto fit_pca(const Input& X, const PcaOptions& options = {}) {
  return fit_pca(X, detail::Unweighted{}, options);
}

template <class Scalar = double, int Dim = Eigen::Dynamic>
Pca<Scalar, Dim> fit_pca(const Moments& moments, const PcaOptions& options = {}) {
  return detail::Access::make<Pca<Scalar, Dim>>(
      detail::find_principal<Scalar>(detail::Access::statistic(moments), options));
}

/// Fits PCA to labeled moments, ignoring the labels.
template <class Scalar = double, int Dim = Eigen::Dynamic, class Label, detail::Scatter Kind>
Pca<Scalar, Dim> fit_pca(const LabeledMoments<Label, Kind>& moments, const PcaOptions& options = {}) {
  return fit_pca<Scalar, Dim>(moments.total(), options);
}

/// Keeps this many components, of rows or of moments.
template <class Data, class Count, std::enable_if_t<std::is_arithmetic_v<Count>, int> = 0>
auto fit_pca(const Data& data, Count components) {
  static_assert(std::is_integral_v<Count> && !std::is_same_v<Count, bool>,
                "separa: give fit_pca a whole number of components, or set PcaOptions::variance_fraction");
  return fit_pca(data, PcaOptions{static_cast<Index>(components)});
}

}  // namespace separa
