// The way from a symmetric matrix to a tridiagonal one, and the way back for its eigenvectors.
#pragma once

#include <algorithm>
#include <cmath>

#include "separa/detail/columns.hpp"
#include "separa/detail/linalg/eigen/tridiagonal.hpp"
#include "separa/detail/parallel.hpp"
#include "separa/kernel/dispatch.hpp"
#include "separa/kernel/reflect.hpp"

namespace separa::detail {

/// factor A(rows, rows) = Q T Q'
class Reduction {
 public:
  /// How many numbers of storage the reduction of n rows needs.
  static Index size_for(Index n) { return kernel::Triangle::size_for(n) + 7 * kernel::round_up(n, 8); }

  Reduction(const Matrix& a, const Index* rows, Index n, double factor, double* storage)
      : rows_(rows),
        n_(n),
        padded_(kernel::round_up(n, 8)),
        storage_(storage),
        triangle_{storage + 7 * padded_} {
    std::fill_n(storage, size_for(n), 0.0);
    for (Index j = 0; j < n; ++j) {
      const double* source = a.data() + rows[j] * a.rows();
      double* target = triangle_.column(j);
      for (Index i = 0; i < smaller(n, kernel::Triangle::height(j)); ++i) {
        target[i] = factor * source[rows[i]];
      }
    }
    kernel::run(kernel::Tridiagonalize{triangle_, n, diagonal(), coupling(), tau(), overlaps()});
    for (Index k = 0; k < padded_; ++k) {
      const Index first = k - k % group;
      for (Index j = first; j < k; ++j) {
        overlaps()[group * k + j - first] = dot({triangle_.column(k), j}, {triangle_.column(j), j});
      }
    }
  }

  double* diagonal() const { return storage_; }
  double* coupling() const { return storage_ + padded_; }

  /// Sets result(rows, j) = Q t.column(sources[j]), skipping the j whose source is past t's last column.
  void restore(const Tridiagonal& t, const Index* sources, Matrix& result) const {
    static constexpr Index strip = kernel::Reflect::strip;
    const Index parts = part_count(static_cast<double>(n_ * n_) * static_cast<double>(result.cols()));
    for_each_part(parts, result.cols(), [&](Index, Index begin, Index end) {
      const Scratch<double, 8192> z(n_ * strip);
      for (Index left = begin; left < end; left += strip) {
        const Index cols = smaller(strip, end - left);
        if (cols < strip) std::fill_n(z.data(), n_ * strip, 0.0);
        for (Index j = 0; j < cols; ++j) {
          const double* source = t.column(smaller(sources[left + j], n_ - 1));
          for (Index i = 0; i < n_; ++i) z[i * strip + j] = source[i];
        }
        kernel::run(kernel::Reflect{triangle_, n_, tau(), overlaps(), z.data(), cols});
        for (Index j = 0; j < cols; ++j) {
          if (sources[left + j] >= n_) continue;
          double* target = &result(0, left + j);
          for (Index i = 0; i < n_; ++i) target[rows_[i]] = z[i * strip + j];
        }
      }
    });
  }

 private:
  static constexpr Index group = kernel::Reflect::group;

  double* tau() const { return storage_ + 2 * padded_; }
  double* overlaps() const { return storage_ + 3 * padded_; }  ///< At first, the reduction's work space.

  const Index* rows_;
  Index n_;
  Index padded_;
  double* storage_;
  kernel::Triangle triangle_;
};

}  // namespace separa::detail
