// Data with missing values: fits by EM, prediction from the cells that a row has, and imputation.
//
// All of it assumes that values are missing at random: whether a cell is missing may depend on the row's
// class and on its other cells, but not on the value that it would have had.
//
//     auto qda = separa::fit_qda(separa::with_missing(X), y);
//     auto posteriors = qda.predict_proba(separa::with_missing(T));  // on any model that has its covariance
//     auto filled = separa::impute(qda, T);
#pragma once

#include "separa/detail/modules/missing/fit.hpp"
#include "separa/detail/modules/missing/instances.hpp"
#include "separa/detail/modules/missing/scorer.hpp"
#include "separa/detail/modules/missing/ties.hpp"
#include "separa/fisher.hpp"
#include "separa/lda.hpp"
#include "separa/pca.hpp"
#include "separa/qda.hpp"
#include "separa/with_missing.hpp"

namespace separa {

template <class Model>
class Pipeline;

template <class Model, class Scalar, int Dim>
MatrixOf<Scalar> impute(const Pipeline<Model>& /*model*/, const WithMissing<Scalar, Dim>& /*X*/,
                        Fill = Fill::expected) {
  static_assert(sizeof(Scalar) == 0,
                "separa: a pipeline has no model of the raw columns; impute with its PCA step, or with "
                "fit_lda(with_missing(X), y)");
  return {};
}

/// A copy of X in which each NaN is replaced by its mean under the model, given the row's other cells. The
/// model is a PCA, Fisher, LDA, QDA or MDA. A classifier averages over the classes, by their posteriors.
template <class Model, class Scalar, int Dim>
MatrixOf<Scalar> impute(const Model& model, const WithMissing<Scalar, Dim>& X, Fill fill = Fill::expected) {
  detail::require_width(X.rows(), X.cols(), model.features());
  const auto cells = detail::Access::rows(X).cells;
  if (!detail::has_holes(cells)) return detail::as_matrix(cells);
  auto result = detail::allocate<MatrixOf<Scalar>>(X.rows(), X.cols());
  detail::marginal_rule(model).template fill_blocks<Scalar>(
      cells, [&result](Index first, const auto& rows) { result.middleRows(first, rows.rows()) = rows; });
  if (fill == Fill::keeping_ties) detail::restore_ties(cells, result);
  return result;
}

template <class Model, class Derived>
auto impute(const Model& model, const Eigen::DenseBase<Derived>& X, Fill fill = Fill::expected) {
  return impute(model, with_missing(X), fill);
}

}  // namespace separa
