// Which features a discriminant rests on, and which rows a PCA does not describe.
//
// A raw coefficient depends on its feature's unit, and on which other features are present. The functions
// take an `Lda` or a `Fisher`. For an `Mda`, pass its `subclass_model()`.
#pragma once

#include <algorithm>

#include "separa/detail/covariance/within.hpp"
#include "separa/fisher.hpp"
#include "separa/pca.hpp"

namespace separa {
namespace detail {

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
/// feature with no such variance. The model must not be shrunk.
template <class Scalar, class Label, int Dim>
VectorOf<Scalar> tolerances(const Lda<Scalar, Label, Dim>& lda) {
  detail::require_textbook_covariance(*detail::Access::fitted(lda).estimate, "tolerance");
  return detail::tolerances_of(*detail::Access::fitted(lda).estimate).template cast<Scalar>();
}

template <class Scalar, class Label, int Dim>
VectorOf<Scalar> tolerances(const Fisher<Scalar, Label, Dim>& fisher) {
  return tolerances(detail::as_lda(fisher.with_priors({})));
}

/// For each feature, the F statistic of what it adds to the others, on K - 1 and n - K - p + 1 degrees of
/// freedom. It is 0 for a feature that others determine. The model must not be shrunk. Priors play no part.
template <class Scalar, class Label, int Dim>
VectorOf<Scalar> f_to_remove(const Lda<Scalar, Label, Dim>& lda) {
  const detail::Estimate& estimate = *detail::Access::fitted(lda).estimate;
  detail::require_textbook_covariance(estimate, "F-to-remove");
  const detail::Whitener& within = estimate.pooled;
  const detail::Discriminants all =
      detail::solve_discriminants(estimate, detail::proportions(estimate.counts));
  const detail::Vector standard_deviations = detail::pooled_standard_deviations(estimate);
  const detail::Vector tolerance = detail::tolerances_of(estimate);
  const double freedom =
      std::max(detail::error_freedom(estimate) - static_cast<double>(within.size()), 0.0) + 1;
  VectorOf<Scalar> result = VectorOf<Scalar>::Zero(lda.features());
  for (Index j = 0; j < result.size() && all.values.size() > 0; ++j) {
    detail::Vector row(within.factor()->size());
    for (Index i = 0; i < row.size(); ++i) row(i) = standard_deviations(j) * within.factor()->matrix(j, i);
    const bool alone =
        std::binary_search(within.separating.features.begin(), within.separating.features.end(), j);
    const Index directions = estimate.report.separating_directions;
    const bool separates =
        alone || detail::squared_norm({row.data() + row.size() - directions, directions}) > 1;
    if (tolerance(j) == 0 && !separates) continue;
    // The partial Wilks' lambda is ((W + B)^-1)_jj / (W^-1)_jj, and B has the rank of the directions.
    double lost = 0;
    for (Index i = 0; i < all.values.size(); ++i) {
      lost += detail::square(standard_deviations(j) * all.directions(j, i)) *
              (all.values(i) / (1 + all.values(i)));
    }
    if (!alone) lost /= detail::squared_norm(row);
    result(j) = static_cast<Scalar>(freedom / static_cast<double>(estimate.counts.size() - 1) * lost /
                                    std::max(1 - lost, detail::epsilon<double>));
  }
  return result;
}

template <class Scalar, class Label, int Dim>
VectorOf<Scalar> f_to_remove(const Fisher<Scalar, Label, Dim>& fisher) {
  return f_to_remove(detail::as_lda(fisher.with_priors({})));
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
