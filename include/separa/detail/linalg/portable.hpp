// The two kernels that take most of a fit, for a compiler without vector extensions. Eigen's small fixed-size
// arrays stand in for vectors: it maps each to registers on every compiler that it supports.
#pragma once

#include "separa/detail/matrix.hpp"
#include "separa/kernel/center.hpp"
#include "separa/kernel/product.hpp"

namespace separa::detail {

/// The tile of A B' whose first entry is (i, j). Its 2 x 4 registers of sums leave SSE2 enough for the
/// factors.
template <class T>
struct PortableTile {
  static constexpr int rows =
      smaller<int>(2 * Eigen::internal::packet_traits<T>::size, kernel::panel_height<T>);
  static constexpr int cols = 4;
  using Column = Eigen::Array<T, rows, 1>;

  Column sums[cols];

  PortableTile(const T* a, const T* b, Index depth) {
    Column first = Column::Zero(), second = first, third = first, fourth = first;
    for (const T* end = a + depth * kernel::panel_height<T>; a != end;
         a += kernel::panel_height<T>, b += kernel::panel_height<T>) {
      const Column left = Eigen::Map<const Column>(a);
      first += left * b[0];
      second += left * b[1];
      third += left * b[2];
      fourth += left * b[3];
    }
    sums[0] = first, sums[1] = second, sums[2] = third, sums[3] = fourth;
  }
};

template <class T, class Out>
void portable_product(const kernel::Product<T, Out>& job) {
  using kernel::Shape;
  using kernel::Store;
  using Tile = PortableTile<T>;
  const bool triangular = job.shape == Shape::lower_result || job.shape == Shape::below_blocks;
  for (Index j = 0; j < job.cols; j += Tile::cols) {
    const Index cols = smaller<Index>(Tile::cols, job.cols - j);
    const Index depth = job.shape == Shape::lower_b ? job.depth - job.cols + j + cols : job.depth;
    for (Index i = triangular ? j / Tile::rows * Tile::rows : 0; i < job.rows; i += Tile::rows) {
      const Tile tile(job.a.address(i, 0), job.b.address(j, 0), depth);
      const Index rows =
          job.mode == Store::add_squares ? Tile::rows : smaller<Index>(Tile::rows, job.rows - i);
      for (Index u = 0; u < cols; ++u) {
        Out* c = job.c + i + (job.mode == Store::add_squares ? 0 : (j + u) * job.c_stride);
        // Here a block is one entry, so those below the diagonal begin just under it.
        for (Index v = job.shape == Shape::below_blocks && j + u >= i ? j + u + 1 - i : 0; v < rows; ++v) {
          const auto sum = static_cast<Out>(tile.sums[u](v));
          c[v] = (job.mode == Store::assign ? 0 : c[v]) +
                 job.alpha * (job.mode == Store::add_squares ? sum * sum : sum);
        }
      }
    }
  }
}

/// Takes a panel of features at a time. A register counts as one lane, so the only band is the diagonal.
template <class Source, class T>
void portable_center(const kernel::Center<Source, T>& job) {
  static constexpr int height = kernel::panel_height<T>;
  using Lanes = Eigen::Array<T, height, 1>;
  using Doubles = Eigen::Array<double, height, 1>;
  const auto root = [&job](Index i) { return job.roots != nullptr ? job.roots[job.rows[i]] : T(1); };
  for (Index j = job.first; j < job.end; j += height) {
    const Lanes origin = Lanes::Map(job.mean.origin + j);
    const auto row = [&, source = job.from.feature(j)](Index i) {
      const Source* values = source + static_cast<Index>(job.rows[i]) * job.from.row_stride;
      return Eigen::Array<Source, height, 1>::Map(values).template cast<T>() - origin;
    };
    Lanes sum = Lanes::Zero();
    for (Index i = 0; i < job.count; ++i) sum += row(i) * (root(i) * root(i));
    Doubles point = sum.template cast<double>();
    Doubles offset = Doubles::Map(job.mean.offset + j);
    if (job.deferred != nullptr) {
      Doubles::Map(job.deferred + j) += point - job.weight * offset;
      point = offset;
    } else {
      job.blend.apply(point, offset);
      Doubles::Map(job.mean.offset + j) = offset;
    }
    const Lanes center = point.template cast<T>();
    Lanes squares = Lanes::Zero();
    for (Index i = 0; i < job.count; ++i) {
      job.next->template fetch<1>();
      const Lanes x = (row(i) - center) * root(i);
      Lanes::Map(job.to.address(j, i)) = x;
      squares += x * x;
    }
    for (Index k = j; k < smaller<Index>(j + height, job.end); ++k)
      job.bands[k - job.first] += squares(k - j);
  }
}

}  // namespace separa::detail
