// The symmetric eigenproblem.
#pragma once

#include <Eigen/Eigenvalues>

#include "separa/sym2x2.hpp"

namespace separa::detail {

struct Spectrum {
  Vector values;   ///< Descending.
  Matrix vectors;  ///< One a column.
};

/// The `count` largest eigenpairs of a full symmetric matrix.
inline Spectrum symmetric_eigen(Matrix a, Index count) {
  if (a.rows() == 0) return {};
  if (a.rows() == 2) {
    const auto pairs = eigen_2x2(a);
    return {pairs.values.head(count), pairs.vectors.leftCols(count)};
  }
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(a);
  return {solver.eigenvalues().tail(count).reverse(),
          solver.eigenvectors().rightCols(count).rowwise().reverse()};
}

}  // namespace separa::detail
