// Data with missing values: fits by EM, prediction from the cells that a row has, and imputation.
//
// All of it assumes that values are missing at random: whether a cell is missing may depend on the row's
// class and on its other cells, but not on the value that it would have had.
//
//     auto qda = separa::fit_qda(separa::with_missing(X), y);
//     auto posteriors = qda.predict_proba(separa::with_missing(T));  // on any model, however it was fitted
//     auto filled = separa::impute(qda, T);
#pragma once

#include <vector>

#include "separa/cross_validation.hpp"
#include "separa/detail/modules/missing/instances.hpp"
#include "separa/detail/modules/missing/validation.hpp"
#include "separa/fisher.hpp"
#include "separa/leave_one_out.hpp"
#include "separa/pca.hpp"
#include "separa/with_missing.hpp"

namespace separa {

/// `fit(rows, labels, weights)` gets its rows `with_missing`.
template <class Scalar, int Dim, class Labels, class Weights, class Fit>
auto cross_validate(const WithMissing<Scalar, Dim>& X, const Labels& y, const Weights& weights,
                    const Folds& folds, const Fit& fit) {
  const detail::LabeledData<WithMissing<Scalar, Dim>, Labels> data(X, y, weights);
  const auto all = data.sample();
  detail::require_validatable(all, detail::size_of(data.classes()), detail::namer_of(data.classes()));
  const auto take = [&all](const std::vector<Index>& rows) {
    return detail::owning_with_missing(detail::select_rows(all.X, rows), all.options, /*is_fold=*/true);
  };
  return detail::validate_copies<Scalar>(X.rows(), take, y, weights, folds, fit);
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
  const auto cells = detail::Access::rows(X).cells;
  if (!detail::has_holes(cells)) return detail::as_matrix(cells);
  auto result = detail::allocate<MatrixOf<Scalar>>(X.rows(), X.cols());
  detail::marginal_rule(model).template fill_blocks<Scalar>(
      cells, [&result](Index first, const auto& rows) { result.middleRows(first, rows.rows()) = rows; });
  return result;
}

template <class Model, class Derived>
auto impute(const Model& model, const Eigen::DenseBase<Derived>& X) {
  return impute(model, with_missing(X));
}

}  // namespace separa
