// Products of a sparse matrix with eight vectors, whose entries for one feature fill one cache line.
#pragma once

#include "separa/kernel/simd.hpp"

namespace separa::kernel {

inline constexpr int sparse_width = 8;

/// For compressed rows S: U += S In, and then Out += S' U. Either is left out if its matrix is null. With
/// both, each row is read from memory once. In, U and Out have `sparse_width` columns, and are stored row
/// after row.
template <class Column>
struct SparseProduct {
  const Index* starts;
  const Column* columns;
  const double* values;
  Index rows;
  const double* in;
  double* u;
  double* out;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    const SparseProduct self = *this;  // Stores to Out could otherwise change the fields.
    for (Index i = 0; i < self.rows; ++i) {
      if (self.in != nullptr) self.gather<lanes<double, Bytes>>(i);
      if (self.out != nullptr) self.scatter<lanes<double, Bytes>>(i);
    }
  }

 private:
  static constexpr Index ahead = 256;  // Entries: about the latency of memory.

  template <int W>
  SEPARA_INLINE void add_entry(Vec<double, W>* sum, Index k) const {
    SEPARA_UNROLL
    for (Index v = 0; v < sparse_width / W; ++v) {
      Vec<double, W> factor;
      load(factor, in + static_cast<Index>(columns[k]) * sparse_width + v * W);
      sum[v] += values[k] * factor;
    }
  }

  template <int W>
  SEPARA_INLINE void gather(Index i) const {
    constexpr int chains = (W + 1) / 2;  // Four registers in all hide the latency of an addition.
    Vec<double, W> sums[chains][sparse_width / W] = {};
    Index k = starts[i];
    for (const Index end = starts[i + 1]; k + chains <= end; k += chains) {
      prefetch(values, k + ahead);
      prefetch(columns, k + ahead);
      SEPARA_UNROLL
      for (int c = 0; c < chains; ++c) add_entry<W>(sums[c], k + c);
    }
    for (; k < starts[i + 1]; ++k) add_entry<W>(sums[0], k);
    SEPARA_UNROLL
    for (Index v = 0; v < sparse_width / W; ++v) {
      SEPARA_UNROLL
      for (int c = 1; c < chains; ++c) sums[0][v] += sums[c][v];
      add_as<W>(u + i * sparse_width + v * W, sums[0][v]);
    }
  }

  template <int W>
  SEPARA_INLINE void scatter(Index i) const {
    Vec<double, W> factors[sparse_width / W];
    SEPARA_UNROLL
    for (Index v = 0; v < sparse_width / W; ++v) load(factors[v], u + i * sparse_width + v * W);
    for (Index k = starts[i], end = starts[i + 1]; k < end; ++k) {
      double* target = out + static_cast<Index>(columns[k]) * sparse_width;
      const double value = values[k];
      SEPARA_UNROLL
      for (Index v = 0; v < sparse_width / W; ++v) {
        const Vec<double, W> term = value * factors[v];
        add_as<W>(target + v * W, term);
      }
    }
  }
};

}  // namespace separa::kernel
