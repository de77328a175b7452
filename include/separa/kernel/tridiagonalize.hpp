// Householder's reduction of a symmetric matrix to tridiagonal form.
#pragma once

#include <cmath>

#include "separa/kernel/simd.hpp"

namespace separa::kernel {

/// The upper triangle of a symmetric matrix, column after column, in whole 8 x 8 tiles. The tiles on the
/// diagonal hold both their halves, so no loop has a ragged end. The padding is zero.
struct Triangle {
  static constexpr Index tile = 8;
  double* data;

  static constexpr Index height(Index j) { return (j | (tile - 1)) + 1; }
  static constexpr Index offset(Index j) { return height(j) * (j - height(j) / 2 + tile / 2); }
  static constexpr Index size_for(Index n) { return offset(round_up(n, tile)); }
  double* column(Index j) const { return data + offset(j); }
};

/// A = Q T Q', with Q = H(n - 1) ... H(1) and H(k) = I - tau[k] u u'. Column k of A becomes that u, which is
/// zero from row k on. A's largest entry must be near 1.
///
/// Step k owes the rest of the matrix the update A -= v w' + w v'. It is made during the next step's product
/// A u, so each step passes over the matrix once.
struct Tridiagonalize {
  Triangle a;
  Index n;
  double* diagonal;
  double* coupling;  ///< coupling[k] = T(k, k + 1)
  double* tau;
  double* work;  ///< 4 round_up(n, 8) zeros.

  template <int Bytes>
  SEPARA_INLINE void run() const {
    constexpr int width = lanes<double, Bytes>;
    const Index padded = round_up(n, Triangle::tile);
    const Step step{work, work + padded, work + 2 * padded, work + 3 * padded};
    for (Index k = n - 1; k >= 0; --k) {
      double* u = a.column(k);
      step.update_column<width>(u, k);
      diagonal[k] = u[k];
      for (Index i = k; i < Triangle::height(k); ++i) u[i] = 0;
      step.v[k] = step.w[k] = 0;
      if (k == 0) break;
      make_reflector<width>(u, k);
      constexpr int group = width < 4 ? width : 4;
      const Index last = (k - 1) / group * group;
      // Back and forth, so that a pass starts on what the previous one left in the cache.
      for (Index j = 0; j <= last; j += group) step.multiply<width, group>(a, u, k % 2 == 0 ? j : last - j);
      step.prepare_update<width>(u, k, tau[k]);
    }
  }

 private:
  template <int W>
  static SEPARA_INLINE double dot(const double* x, const double* y, Index count) {
    Vec<double, W> sum{};
    for (Index i = 0; i < count; i += W) {
      Vec<double, W> left;
      Vec<double, W> right;
      load(left, x + i);
      load(right, y + i);
      sum += left * right;
    }
    return sum_lanes<double, W>(sum);
  }

  /// Turns a column into the u that reflects it onto its entry k - 1.
  template <int W>
  SEPARA_INLINE void make_reflector(double* u, Index k) const {
    const double pivot = u[k - 1];
    u[k - 1] = 0;
    const double others = dot<W>(u, u, k - 1);
    coupling[k - 1] = pivot;
    tau[k] = 0;
    // Beside entries near 1 the rest of such a column is nothing, and 1 / length^2 could overflow.
    constexpr double negligible_squares = 1e-200;
    if (others < negligible_squares) return;
    const double length = std::copysign(std::sqrt(pivot * pivot + others), pivot);
    coupling[k - 1] = -length;
    u[k - 1] = pivot + length;
    tau[k] = 1 / (length * u[k - 1]);
  }

  struct Step {
    double* v;
    double* w;
    double* upper;  ///< The part of A u that comes from the stored tiles.
    double* lower;  ///< The part that comes from their mirror images.

    template <int W>
    SEPARA_INLINE void update(Vec<double, W>& entries, double* column, Index i, double vj, double wj) const {
      Vec<double, W> vi;
      Vec<double, W> wi;
      load(vi, v + i);
      load(wi, w + i);
      load(entries, column + i);
      entries -= vi * wj;
      entries -= wi * vj;
    }

    template <int W>
    SEPARA_INLINE void update_column(double* column, Index j) const {
      for (Index i = 0; i <= j; i += W) {
        Vec<double, W> entries;
        update<W>(entries, column, i, v[j], w[j]);
        store(column + i, entries);
      }
    }

    /// Updates `Group` columns from j on, and adds their share of A u.
    template <int W, int Group>
    SEPARA_INLINE void multiply(Triangle matrix, const double* u, Index j) const {
      double* first = matrix.column(j);
      const Index height = Triangle::height(j);
      double vj[Group];
      double wj[Group];
      double uj[Group];
      Vec<double, W> mirrored[Group];
      SEPARA_UNROLL
      for (int c = 0; c < Group; ++c) {
        vj[c] = v[j + c];
        wj[c] = w[j + c];
        uj[c] = u[j + c];
        mirrored[c] = Vec<double, W>{};
      }
      for (Index i = 0; i < height; i += W) {
        Vec<double, W> ui{};
        Vec<double, W> sum;
        Vec<double, W> entries[Group];
        if (i < height - Triangle::tile) load(ui, u + i);
        load(sum, upper + i);
        SEPARA_UNROLL
        for (int c = 0; c < Group; ++c) {
          update<W>(entries[c], first + c * height, i, vj[c], wj[c]);
          sum += entries[c] * uj[c];
          mirrored[c] += entries[c] * ui;
        }
        SEPARA_UNROLL
        for (int c = 0; c < Group; ++c) store(first + c * height + i, entries[c]);
        store(upper + i, sum);
      }
      SEPARA_UNROLL
      for (int c = 0; c < Group; ++c) lower[j + c] = sum_lanes<double, W>(mirrored[c]);
    }

    /// v = u and w = p - (tau u'p / 2) u, where p = tau A u.
    template <int W>
    SEPARA_INLINE void prepare_update(const double* u, Index k, double factor) const {
      const double shift = factor * (dot<W>(u, upper, k) + dot<W>(u, lower, k)) / 2;
      for (Index i = 0; i < Triangle::height(k - 1); i += W) {
        Vec<double, W> ui;
        Vec<double, W> above;
        Vec<double, W> below;
        load(ui, u + i);
        load(above, upper + i);
        load(below, lower + i);
        above = factor * (above + below - shift * ui);
        store(v + i, ui);
        store(w + i, above);
        store(upper + i, Vec<double, W>{});
      }
      for (Index i = k; i < Triangle::height(k - 1); ++i) w[i] = 0;
    }
  };
};

}  // namespace separa::kernel
