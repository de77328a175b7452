// A Gaussian row's holes, given its other cells: their mean and covariance, from the precision matrix P.
//
// With M the holes and O the other cells, the holes have the covariance P_MM^-1 and the mean
// -P_MM^-1 P_MO u_O.
#pragma once

#include "separa/kernel/arrays.hpp"

namespace separa::kernel {

struct HoleFactor {
  const Index* holes;  ///< Ascending.
  Index count;
  const double* upper;  ///< The triangular F with F F' = P_MM^-1, h x h without gaps.

  /// Adds `weight` times F c to the holes of `out`, from hole i on, with ever narrower vectors.
  template <int W>
  SEPARA_INLINE void add_product(Index i, double weight, const double* c, Index stride, double* out) const {
    for (; count - i >= W; i += W) {
      Vec<double, W> sum{};
      for (Index a = i; a < count; ++a) {
        Vec<double, W> column;
        load(column, upper + i + a * count);
        sum += column * c[a * stride];
      }
      double sums[W];
      store(sums, sum);
      SEPARA_UNROLL
      for (int v = 0; v < W; ++v) out[holes[i + v]] += weight * sums[v];
    }
    if constexpr (W > 1) add_product<W / 2>(i, weight, c, stride, out);
  }
};

/// Gives the holes of a centered row their conditional means, in O(h p) operations.
/// F' and F are applied in turn: their product would spread its rounding into directions of little variance.
struct FillHoles {
  HoleFactor factor;
  const double* precision;  ///< p x p, both triangles.
  Index features;
  double* row;
  double* spare;  ///< Room for 2 h values.

  template <int Bytes>
  SEPARA_INLINE void run() const {
    const HoleFactor f = factor;
    double* gradient = spare;
    double* scores = spare + f.count;
    for (Index a = 0; a < f.count; ++a) row[f.holes[a]] = 0;
    for (Index a = 0; a < f.count; ++a) {
      gradient[a] = Dot{precision + f.holes[a] * features, row, features}.run<Bytes>();
    }
    for (Index a = 0; a < f.count; ++a) scores[a] = Dot{f.upper + a * f.count, gradient, a + 1}.run<Bytes>();
    f.add_product<lanes<double, Bytes>>(0, -1, scores, 1, row);
  }
};

/// Adds `weight` times the holes' covariance to the lower triangle of a p x p scatter matrix.
struct AddHoleCovariance {
  HoleFactor factor;
  double weight;
  double* scatter;
  Index features;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    const HoleFactor f = factor;
    for (Index a = 0; a < f.count; ++a) {
      f.add_product<lanes<double, Bytes>>(a, weight, f.upper + a, f.count, scatter + f.holes[a] * features);
    }
  }
};

}  // namespace separa::kernel
