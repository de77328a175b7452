// Which features a discriminant rests on, and which rows a PCA does not describe.
//
// A raw coefficient depends on its feature's unit, and on which other features are present. The functions
// take an `Lda` or a `Fisher`. For an `Mda`, pass its `subclass_model()`.
#pragma once

#include "separa/detail/modules/explain/classical_tests.hpp"
#include "separa/fisher.hpp"
#include "separa/pca.hpp"

namespace separa {
namespace detail {

template <template <class, class, int> class Model, class Scalar, class Label, int Dim>
using LdaOrFisher = GaussianClassifier<Model, Scalar, Label, Dim, LinearRule<Scalar>>;

/// The LDA of the same two classes. With their own proportions as priors, its direction is Fisher's, sign
/// too.
template <class Scalar, class Label, int Dim>
Lda<Scalar, Label, Dim> as_lda(const Fisher<Scalar, Label, Dim>& fisher) {
  return Access::make<Lda<Scalar, Label, Dim>>(Access::fitted(fisher));
}

}  // namespace detail

/// p x r: the directions, for features of variance 1 within classes. Each is a feature's weight given the
/// rest.
template <class Scalar, class Label, int Dim>
MatrixOf<Scalar> standardized_coefficients(const Lda<Scalar, Label, Dim>& lda) {
  return detail::scale_rows(lda.directions().template cast<double>(),
                            detail::pooled_standard_deviations(*detail::Access::fitted(lda).estimate))
      .template cast<Scalar>();
}

template <class Scalar, class Label, int Dim>
MatrixOf<Scalar> standardized_coefficients(const Fisher<Scalar, Label, Dim>& fisher) {
  return standardized_coefficients(detail::as_lda(fisher.with_priors({})));
}

/// p x r: each feature's correlation with each score, within classes. It is 0 for a constant.
template <class Scalar, class Label, int Dim>
MatrixOf<Scalar> structure_correlations(const Lda<Scalar, Label, Dim>& lda) {
  const detail::Estimate& estimate = *detail::Access::fitted(lda).estimate;
  const detail::Matrix directions = lda.directions().template cast<double>();
  if (directions.cols() == 0) return directions.cast<Scalar>();
  const detail::Matrix result = detail::score_correlations(estimate, directions);
  return result.cast<Scalar>().cwiseMax(-1).cwiseMin(1);  // Rounding can pass 1 if C is nearly singular.
}

template <class Scalar, class Label, int Dim>
MatrixOf<Scalar> structure_correlations(const Fisher<Scalar, Label, Dim>& fisher) {
  return structure_correlations(detail::as_lda(fisher.with_priors({})));
}

/// sqrt(lambda / (1 + lambda)) for each direction. Its square is the share of the score's scatter that lies
/// between classes.
template <class Scalar, class Label, int Dim>
VectorOf<Scalar> canonical_correlations(const Lda<Scalar, Label, Dim>& lda) {
  return (lda.eigenvalues().array() / (1 + lda.eigenvalues().array())).sqrt();
}

template <class Scalar, class Label, int Dim>
VectorOf<Scalar> canonical_correlations(const Fisher<Scalar, Label, Dim>& fisher) {
  return canonical_correlations(detail::as_lda(fisher));
}

/// The share of each feature's variance within classes that the others do not explain: 1 / VIF. It is 0 for a
/// feature with no such variance. Any shrinkage is undone first.
template <template <class, class, int> class Model, class Scalar, class Label, int Dim>
VectorOf<Scalar> tolerances(const detail::LdaOrFisher<Model, Scalar, Label, Dim>& model) {
  const detail::Estimate estimate = detail::unshrunk(*detail::Access::fitted(model).estimate, "tolerance");
  return detail::tolerances_of(estimate).template cast<Scalar>();
}

/// For each feature, the F statistic of what it adds to the others, on K - 1 and n - K - p + 1 degrees of
/// freedom. It is 0 for a feature that others determine. Shrinkage and priors play no part.
template <template <class, class, int> class Model, class Scalar, class Label, int Dim>
VectorOf<Scalar> f_to_remove(const detail::LdaOrFisher<Model, Scalar, Label, Dim>& model) {
  return detail::partial_f(*detail::Access::fitted(model).estimate).template cast<Scalar>();
}

/// Hotelling's T^2 = sum_k score_k^2 / variance_k: how far out each row lies within the components.
template <class Scalar, int Dim, class Input>
VectorOf<Scalar> hotelling_t2(const Pca<Scalar, Dim>& pca, const Input& X) {
  const MatrixOf<Scalar> scores = pca.transform(X);
  detail::Vector sums = detail::Vector::Zero(X.rows());
  for (Index k = 0; k < scores.cols() && X.rows() > 0; ++k) {
    const double deviation =
        detail::Access::fitted(pca).whiten ? 1 : std::sqrt(detail::Access::fitted(pca).variances(k));
    sums += (scores.col(k).template cast<double>() / deviation).cwiseAbs2();
  }
  return detail::checked_cast_all<VectorOf<Scalar>>(sums);
}

/// Q: each row's squared distance from the span of the components, in standardized units if the PCA has them.
template <class Scalar, int Dim, class Derived>
VectorOf<Scalar> q_residuals(const Pca<Scalar, Dim>& pca, const Eigen::EigenBase<Derived>& X) {
  using detail::for_each_block;  // Sparse rows bring their own.
  const auto rows = detail::rows_of(X.derived());
  detail::require_width(X.rows(), X.cols(), pca.features());
  const detail::Vector factors = detail::Access::fitted(pca).scale.cwiseInverse();
  const auto components = detail::view(detail::Access::fitted(pca).components);
  VectorOf<Scalar> result(X.rows());
  for_each_block<Scalar>(rows.view(), 0, 2 * pca.components().size(), [&](const auto& block, Scalar*) {
    detail::Matrix rest =
        detail::scale_rows(detail::differences(block.rows(), detail::Access::fitted(pca).mean), factors);
    // Subtracting the squared scores from the squared length would cancel a small Q.
    const detail::Matrix scores = detail::multiply(components.transposed(), detail::view(rest));
    detail::multiply_into(rest.data(), rest.rows(), components, detail::view(scores), detail::Store::add, -1);
    result.segment(block.first(), block.count()) = detail::squared_norms(detail::view(rest)).cast<Scalar>();
    block.require_finite_results(&result(block.first()), 1, X.rows());
  });
  return result;
}

}  // namespace separa
