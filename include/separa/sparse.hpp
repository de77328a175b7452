// Sparse input. With this header, X may be any Eigen sparse matrix, map or expression in `fit_pca`,
// `fit_fisher`, `fit_lda` and `fit_qda`, in the moments' `add`, in validation, selection, `manova` and
// `box_m`, and in their models' `transform` and any classifier's prediction.
//
// The result is that of the dense X, which is never formed: centering and standardizing are implicit.
//
//   Eigen::SparseMatrix<double> X = ...;  // documents x words
//   const auto pca = separa::fit_pca(X, separa::PcaOptions{50});
//   const auto lda = separa::fit_lda(X, topics);
#pragma once

#include "separa/detail/modules/sparse/components.hpp"
#include "separa/detail/modules/sparse/instances.hpp"
#include "separa/detail/modules/sparse/scoring.hpp"
#include "separa/detail/modules/sparse/selection.hpp"
#include "separa/detail/modules/sparse/validation.hpp"
#include "separa/fisher.hpp"
#include "separa/lda.hpp"
#include "separa/pca.hpp"
#include "separa/qda.hpp"
