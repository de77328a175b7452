// The implicit QL iteration, for small tridiagonal matrices.
#pragma once

#include <algorithm>
#include <cmath>

#include "separa/detail/linalg/eigen/tridiagonal.hpp"
#include "separa/kernel/dispatch.hpp"
#include "separa/kernel/reflect.hpp"
#include "separa/kernel/sizes.hpp"

namespace separa::detail {

using kernel::largest_ql;

/// QL takes two or three sweeps for an eigenvalue. LAPACK gives up at this many.
inline constexpr int most_ql_sweeps = 30;

/// Chases one bulge from `last` up to `first`, with Wilkinson's shift, and rotates the columns of z alike.
inline void ql_sweep(double* d, double* e, Index first, Index last, double* z, Index stride) {
  double cosines[largest_ql];
  double sines[largest_ql];
  const double half_gap = (d[first + 1] - d[first]) / 2;
  const double square = e[first] * e[first];
  const double radius = std::copysign(std::sqrt(half_gap * half_gap + square), half_gap);
  double pivot = d[last] - d[first] + square / (half_gap + radius);
  double cosine = 1;
  double sine = 1;
  double moved = 0;  // What the previous rotation took from this diagonal entry.
  Index i = last;
  for (; i > first; --i) {
    const double bulge = sine * e[i - 1];
    const double coupling = cosine * e[i - 1];
    const double length = std::sqrt(bulge * bulge + pivot * pivot);
    if (length < least_safe_length) {  // The matrix has split here.
      e[i - 1] = coupling;
      break;
    }
    e[i] = length;
    sines[i - 1] = sine = bulge / length;
    cosines[i - 1] = cosine = pivot / length;
    const double lower = d[i] - moved;
    const double mixed = (d[i - 1] - lower) * sine + 2 * coupling * cosine;
    moved = sine * mixed;
    d[i] = lower + moved;
    pivot = cosine * mixed - coupling;
  }
  d[i] -= moved;
  e[i] = pivot;
  e[last] = 0;
  kernel::run(kernel::Rotate{z, stride, i, last, cosines, sines});
}

/// Solves a matrix of at most `largest_ql` rows. If it is graded with the large entries last, the small
/// eigenvalues keep their relative accuracy.
inline void solve_by_ql(const Tridiagonal& t) {
  alignas(kernel::cache_line) double z[largest_ql * largest_ql];
  double e[largest_ql];
  double* d = t.diagonal;
  const Index stride = kernel::round_up(t.n, 8);
  std::fill_n(z, stride * t.n, 0.0);
  for (Index i = 0; i < t.n; ++i) {
    z[i + i * stride] = 1;
    e[i] = i + 1 < t.n ? t.coupling[i] : 0;
  }
  constexpr double rounding = epsilon<double> * epsilon<double> / 4;
  for (Index first = 0; first < t.n; ++first) {
    for (int sweeps = 0;; ++sweeps) {
      // A shift can drown in larger entries below it. Then settle for an error that is small beside those.
      const double floor = sweeps < most_ql_sweeps ? negligible_entry * negligible_entry : rounding;
      Index last = first;
      while (last + 1 < t.n && e[last] * e[last] > rounding * std::abs(d[last] * d[last + 1]) + floor) ++last;
      if (last == first) break;
      ql_sweep(d, e, first, last, z, stride);
    }
  }
  for (Index j = 0; j < t.n; ++j) std::copy_n(z + j * stride, t.n, t.column(j));
}

}  // namespace separa::detail
