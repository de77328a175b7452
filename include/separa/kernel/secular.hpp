// The O(n^2) loops of the eigenproblem of D + z z', where D = diag(poles).
//
// An eigenvalue is held as origin + offset, the origin being its nearest pole, so that its distance to every
// pole has a small relative error. Arrays are padded to whole registers.
#pragma once

#include <cmath>

#include "separa/kernel/simd.hpp"

namespace separa::kernel {

/// For each of `count` points x, sums z^2 / (pole - x) and its derivative, apart for the poles below x and
/// those above.
struct SecularSums {
  const double* poles;
  const double* z;
  Index n;
  const double* origins;
  const double* offsets;
  Index count;
  double* sums;  ///< Four arrays, `stride` apart: below, above, and their derivatives.
  Index stride;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    using V = Vec<double, lanes<double, Bytes>>;
    for (Index j = 0; j < count; j += lanes<double, Bytes>) {
      V origin;
      V offset;
      load(origin, origins + j);
      load(offset, offsets + j);
      V sum[4] = {};
      for (Index i = 0; i < n; ++i) {
        V distance;
        subtract_in_turn(distance, poles[i], origin, offset);
        const V ratio = z[i] / distance;
        const V below = distance < V{} ? ratio : V{};
        const V above = ratio - below;
        sum[0] += below * z[i];
        sum[1] += above * z[i];
        sum[2] += below * below;
        sum[3] += above * above;
      }
      SEPARA_UNROLL
      for (int k = 0; k < 4; ++k) store(sums + k * stride + j, sum[k]);
    }
  }
};

/// Loewner's formula: the z^2 for which the computed eigenvalues are exact.
struct SecularWeights {
  const double* poles;
  const double* origins;
  const double* offsets;
  Index n;
  double* squares;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    using V = Vec<double, lanes<double, Bytes>>;
    const V one = 1 - V{};
    for (Index i = 0; i < n; i += lanes<double, Bytes>) {
      V pole;
      load(pole, poles + i);
      V product = -one;
      for (Index j = 0; j < n; ++j) {
        V distance;
        subtract_in_turn(distance, pole, origins[j], offsets[j]);
        const V gap = pole - poles[j];
        product *= distance / (gap == V{} ? one : gap);
      }
      store(squares + i, product);
    }
  }
};

/// The unit vector along z / (pole - eigenvalue). In the padding z is zero.
struct SecularVector {
  const double* poles;
  const double* z;
  Index n;
  double origin;
  double offset;
  double* vector;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    constexpr int width = lanes<double, Bytes>;
    const SecularVector self = *this;
    Vec<double, width> entries;
    Vec<double, width> squares{};
    for (Index i = 0; i < self.n; i += width) {
      Vec<double, width> pole;
      Vec<double, width> distance;
      load(pole, self.poles + i);
      load(entries, self.z + i);
      subtract_in_turn(distance, pole, self.origin, self.offset);
      entries /= distance;
      squares += entries * entries;
      store(self.vector + i, entries);
    }
    const double inverse_length = 1 / std::sqrt(sum_lanes<double, width>(squares));
    for (Index i = 0; i < self.n; i += width) {
      load(entries, self.vector + i);
      entries *= inverse_length;
      store(self.vector + i, entries);
    }
  }
};

}  // namespace separa::kernel
