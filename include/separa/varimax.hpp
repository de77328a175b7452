// Turns principal components within their span, until each loads on a few features and so can be named.
#pragma once

#include <cstdio>
#include <iosfwd>
#include <string>
#include <tuple>
#include <vector>

#include "separa/detail/modules/text/summary_parts.hpp"
#include "separa/detail/modules/varimax/rotation.hpp"
#include "separa/pca.hpp"

namespace separa {

/// Kaiser-normalized, as in R's `varimax` and SPSS. The rotated components are in descending order of
/// variance, and each one's largest loading is positive.
///
///     auto rotated = separa::varimax(separa::fit_pca(X, options));
///     std::cout << separa::summary(rotated, names);
template <class Scalar = double, int Dim = Eigen::Dynamic>
class Varimax {
 public:
  Index features() const { return pca_.features(); }
  /// p x k: the components times their standard deviations, times `rotation()`. If the PCA is standardized,
  /// these are the features' correlations with the scores.
  const MatrixOf<Scalar>& loadings() const { return loadings_; }
  /// k x k, orthogonal.
  const MatrixOf<Scalar>& rotation() const { return rotation_; }
  /// Each column's sum of squared loadings. Their total is that of the k components' variances.
  const VectorOf<Scalar>& variances() const { return variances_; }
  /// Each variance's share of the total over all features.
  const VectorOf<Scalar>& explained_variance_ratio() const { return shares_; }
  /// False if the rotation was still moving at its limit of sweeps. It is a rotation all the same.
  bool converged() const { return converged_; }

  /// n x k scores, of any rows that the PCA takes. Those of its training rows are uncorrelated, with
  /// variance 1.
  template <class Input>
  MatrixOf<Scalar> transform(const Input& X) const {
    const MatrixOf<Scalar> scores = pca_.transform(X);
    return detail::checked_cast_all<MatrixOf<Scalar>>(
        detail::multiply(detail::view(scores).middle_cols(0, weights_.rows()), detail::view(weights_)));
  }

 private:
  friend detail::Access;

  Varimax(const Pca<Scalar, Dim>& pca, Index count) : pca_(pca) {
    const auto& fitted = detail::Access::fitted(pca);
    const detail::Vector deviations =
        detail::square_roots(detail::vector_of({fitted.variances.data(), count}));
    const detail::Matrix unrotated =
        detail::scale_columns(fitted.components.leftCols(count).template cast<double>(), deviations);
    const detail::VarimaxRotation found = detail::varimax_rotation(unrotated);

    detail::Vector variances = detail::squared_norms(detail::view(detail::multiply(unrotated, found.matrix)));
    const std::vector<Index> order = detail::ascending_order(-variances);
    variances = detail::select_entries(variances, order);
    detail::Matrix rotation = detail::select_columns(detail::view(found.matrix), order);
    detail::Matrix loadings = detail::multiply(unrotated, rotation);
    for (Index k = 0; k < count; ++k) {
      detail::Vector oriented = loadings.col(k) / std::sqrt(variances(k));
      detail::orient_component(oriented);
      if (detail::dot(oriented, loadings.col(k)) < 0) detail::scale_by(rotation.col(k), -1);
    }

    loadings_ = detail::checked_cast_all<MatrixOf<Scalar>>(detail::multiply(unrotated, rotation));
    rotation_ = rotation.template cast<Scalar>();
    variances_ = detail::checked_cast_all<VectorOf<Scalar>>(variances);
    shares_ = (variances / fitted.total_variance).template cast<Scalar>();
    weights_ = fitted.whiten ? rotation : detail::scale_rows(rotation, detail::reciprocals(deviations));
    converged_ = found.converged;
  }

  Pca<Scalar, Dim> pca_;
  MatrixOf<Scalar> loadings_;
  MatrixOf<Scalar> rotation_;
  VectorOf<Scalar> variances_;
  VectorOf<Scalar> shares_;
  detail::Matrix weights_;  // From the PCA's scores to the rotated ones.
  bool converged_ = false;
};

/// Rotates the first components, of which there may be up to 100.
template <class Scalar, int Dim>
Varimax<Scalar, Dim> varimax(const Pca<Scalar, Dim>& pca, Index components) {
  const Index all = pca.variances().size();
  if (all == 0) detail::fail(ErrorCode::singular, "all rows are equal, so there is no component to rotate");
  if (components < 1 || components > all) {
    detail::fail(ErrorCode::invalid_option, detail::AtOption{"components"}, "cannot rotate ", components,
                 " components: the PCA has ", all);
  }
  if (components > detail::most_rotated_components) {
    detail::fail(ErrorCode::too_large, detail::AtOption{"components"}, "cannot rotate ", components,
                 " components: the most is ", detail::most_rotated_components, "; keep fewer");
  }
  return detail::Access::make<Varimax<Scalar, Dim>>(pca, components);
}

/// Rotates all the components that the PCA kept.
template <class Scalar, int Dim>
Varimax<Scalar, Dim> varimax(const Pca<Scalar, Dim>& pca) {
  return varimax(pca, pca.variances().size());
}

namespace detail {

/// Correlations line up at three decimals, and other loadings get four digits.
inline std::string loading_text(double loading, double largest) {
  if (largest < 0.1 || largest > 1.001) return rounded(loading);
  char text[32];
  std::snprintf(text, sizeof(text), "%.3f", std::abs(loading) < 0.0005 ? 0 : loading);
  return text;
}

}  // namespace detail

/// The variances, and the loadings of up to 100 features on up to 10 components. Each feature is listed with
/// the component on which it loads most. `feature_names` has one name a column, or is empty.
template <class Scalar, int Dim>
std::string summary(const Varimax<Scalar, Dim>& rotated, const std::vector<std::string>& feature_names = {}) {
  constexpr Index most_features = 100;
  const detail::FeatureNames names(feature_names, rotated.features());
  const Index count = rotated.variances().size();
  const detail::Matrix loadings =
      rotated.loadings().leftCols(detail::smaller(count, detail::most_axes)).template cast<double>();
  detail::Vector strongest(loadings.rows());
  std::vector<Index> home(static_cast<std::size_t>(loadings.rows()));
  for (Index j = 0; j < loadings.rows(); ++j) {
    strongest(j) = loadings.row(j).cwiseAbs().maxCoeff(&detail::at(home, j));
  }
  const std::vector<Index> shown = detail::largest(strongest, most_features);
  const auto key = [&](Index line) {
    const Index j = detail::at(shown, line);
    return std::tuple(detail::at(home, j), -strongest(j), j);
  };

  std::vector<detail::Cells> rows{detail::numbered("RC", loadings.cols())};
  rows[0].insert(rows[0].begin(), "loadings");
  const double largest = strongest.maxCoeff();
  for (const Index line :
       detail::sorted_indices(detail::size_of(shown), [&](Index a, Index b) { return key(a) < key(b); })) {
    const Index j = detail::at(shown, line);
    detail::Cells& row = rows.emplace_back(1, names(j));
    for (Index k = 0; k < loadings.cols(); ++k) row.push_back(detail::loading_text(loadings(j, k), largest));
  }
  return "Varimax rotation of " + detail::counted(count, "component\n", "components\n") +
         detail::axis_table("RC", "variance", rotated.variances().template cast<double>(),
                            rotated.explained_variance_ratio().template cast<double>()) +
         detail::excerpt(rows, loadings.rows(), "more, of less weight") +
         (rotated.converged() ? "" : "\nThe rotation had not yet converged.\n");
}

template <class Traits, class Scalar, int Dim>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             const Varimax<Scalar, Dim>& rotated) {
  return out << summary(rotated);
}

}  // namespace separa
