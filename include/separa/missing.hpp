// Data with missing values: fits by EM, prediction from the cells that a row has, and imputation.
//
// All of it assumes that values are missing at random: whether a cell is missing may depend on the row's
// class and on its other cells, but not on the value that it would have had.
//
//     auto qda = separa::fit_qda(separa::with_missing(X), y);
//     auto posteriors = qda.predict_proba(separa::with_missing(T));  // on any model, however it was fitted
//     auto filled = separa::impute(qda, T);
#pragma once

#include "separa/detail/models/missing/fit.hpp"
#include "separa/detail/models/missing/scorer.hpp"
#include "separa/fisher.hpp"
#include "separa/missing_validation.hpp"
#include "separa/pca.hpp"
#include "separa/qda.hpp"
#include "separa/with_missing.hpp"

namespace separa {

template <class Scalar, int Dim, class Weights, detail::IfWeights<Weights> = 0>
Pca<Scalar, Dim> fit_pca(const WithMissing<Scalar, Dim>& X, const Weights& weights,
                         const PcaOptions& options = {}) {
  const detail::Weights checked = detail::pca_weights(weights, X.rows());
  return detail::Access::make<Pca<Scalar, Dim>>(
      detail::find_principal(detail::incomplete(X, nullptr, checked.data()), options));
}

template <class Scalar, int Dim, class Labels, class Weights, detail::IfWeights<Weights> = 0>
auto fit_fisher(const WithMissing<Scalar, Dim>& X, const Labels& y, const Weights& weights,
                const LdaOptions& options = {}) {
  return detail::Access::make<Fisher<Scalar, detail::LabelOf<Labels>, Dim>>(
      detail::fit_gaussians(options, X, y, weights));
}

template <class Scalar, int Dim, class Labels, class Weights, detail::IfWeights<Weights> = 0>
auto fit_lda(const WithMissing<Scalar, Dim>& X, const Labels& y, const Weights& weights,
             const LdaOptions& options = {}) {
  return detail::Access::make<Lda<Scalar, detail::LabelOf<Labels>, Dim>>(
      detail::fit_gaussians(options, X, y, weights));
}

template <class Scalar, int Dim, class Labels, class Weights, detail::IfWeights<Weights> = 0>
auto fit_qda(const WithMissing<Scalar, Dim>& X, const Labels& y, const Weights& weights,
             const QdaOptions& options = {}) {
  return detail::Access::make<Qda<Scalar, detail::LabelOf<Labels>, Dim>>(
      detail::fit_gaussians(options, X, y, weights));
}

template <class Scalar, int Dim, class... Rest>
void fit_mda(const WithMissing<Scalar, Dim>& /*X*/, const Rest&... /*rest*/) {
  static_assert(sizeof(Scalar) == 0,
                "separa: MDA is fitted to complete rows, such as impute(fit_qda(with_missing(X), y), X); "
                "the model then predicts with_missing(X)");
}

template <class Model>
class Pipeline;

template <class Model, class Scalar, int Dim>
MatrixOf<Scalar> impute(const Pipeline<Model>& /*model*/, const WithMissing<Scalar, Dim>& /*X*/) {
  static_assert(sizeof(Scalar) == 0,
                "separa: a pipeline has no model of the raw columns; impute with its PCA step, or with "
                "fit_lda(with_missing(X), y)");
  return {};
}

/// A copy of X in which each NaN is replaced by its mean under the model, given the row's other cells. The
/// model is a PCA, Fisher, LDA, QDA or MDA. A classifier averages over the classes, by their posteriors.
template <class Model, class Scalar, int Dim>
MatrixOf<Scalar> impute(const Model& model, const WithMissing<Scalar, Dim>& X) {
  detail::require_width(X.rows(), X.cols(), model.features());
  auto result = detail::allocate<MatrixOf<Scalar>>(X.rows(), X.cols());
  detail::impute_into(model, detail::Access::rows(X).cells, result);
  return result;
}

template <class Model, class Derived>
auto impute(const Model& model, const Eigen::DenseBase<Derived>& X) {
  return impute(model, with_missing(X));
}

}  // namespace separa
