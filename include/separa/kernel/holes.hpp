// A Gaussian row's holes, given its other cells: their mean and covariance, from the precision matrix P.
//
// With M the holes and O the other cells, the holes have the covariance P_MM^-1 and the mean
// -P_MM^-1 P_MO u_O. Both kernels take the upper triangular F with F F' = P_MM^-1, h x h without gaps.
#pragma once

#include "separa/kernel/arrays.hpp"

namespace separa::kernel {

/// Replaces the zeros in the holes of a centered row by their conditional means, in O(h p) operations.
/// F' and F are applied in turn: their product would spread its rounding into directions of little variance.
struct FillHoles {
  const double* precision;  ///< p x p, both triangles.
  Index features;
  const Index* holes;
  Index count;
  const double* factor;
  double* row;
  double* spare;  ///< Room for 2 h values.

  template <int Bytes>
  SEPARA_INLINE void run() const {
    const FillHoles job = *this;
    double* gradient = job.spare;
    double* means = job.spare + job.count;
    for (Index a = 0; a < job.count; ++a) {
      gradient[a] = Dot{job.precision + job.holes[a] * job.features, job.row, job.features}.run<Bytes>();
      means[a] = 0;
    }
    for (Index a = 0; a < job.count; ++a) {
      const double* column = job.factor + a * job.count;
      const double score = Dot{column, gradient, a + 1}.run<Bytes>();
      Combine{means, -score, column, 1, means, job.count}.run<Bytes>();
    }
    for (Index a = 0; a < job.count; ++a) job.row[job.holes[a]] = means[a];
  }
};

/// Adds `weight` times the holes' covariance to the lower triangle of a p x p scatter matrix.
struct AddHoleCovariance {
  const Index* holes;  ///< Ascending.
  Index count;
  const double* factor;
  double weight;
  double* scatter;
  Index features;
  double* spare;  ///< Room for h values.

  template <int Bytes>
  SEPARA_INLINE void run() const {
    const AddHoleCovariance job = *this;
    for (Index a = 0; a < job.count; ++a) {
      const double* column = job.factor + a * job.count;
      Combine{job.spare, column[a], column, 0, column, a + 1}.run<Bytes>();
      for (Index c = a + 1; c < job.count; ++c) {
        column += job.count;
        Combine{job.spare, column[a], column, 1, job.spare, a + 1}.run<Bytes>();
      }
      for (Index b = 0; b <= a; ++b) {
        job.scatter[job.holes[a] + job.holes[b] * job.features] += job.weight * job.spare[b];
      }
    }
  }
};

}  // namespace separa::kernel
