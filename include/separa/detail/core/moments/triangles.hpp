// Sums of outer products, cut up so that few lanes of a register go to waste.
//
//     b               Each letter is a square as wide as a register.
//     p b             b: bands, which `kernel::Center` sums while it packs the rows.
//     p p b           p: products that go straight to the scatter matrix.
//     e e e b         e: the edge of fewer features than a register holds. It is summed as its transpose.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "separa/detail/linalg/product.hpp"
#include "separa/kernel/center.hpp"

namespace separa::detail {

/// Holds the bands and the edges of several scatter matrices until a pass ends.
template <class T>
class Triangles {
 public:
  Triangles(Index features, Index matrices)
      : path_(kernel::active_path()),
        width_(kernel::lanes_on<T>(path_)),
        features_(features),
        whole_(features / width_ * width_),
        edge_path_(narrowest_path(features - whole_)),
        edge_start_(kernel::round_up(features, width_) * kernel::band_count(width_)),
        size_(edge_start_ + whole_ * (features - whole_)),
        sums_(size_ * matrices),
        begun_(matrices) {
    std::fill_n(begun_.data(), matrices, false);
  }

  /// About how many steps the kernels' inner loops take for a row.
  double steps_per_row() const {
    const double registers = std::ceil(static_cast<double>(features_) / width_);
    const double columns = static_cast<double>(whole_) / (path_ == kernel::Path::avx512 ? 8 : 4);
    return registers + (registers > 1 ? columns * (registers + 1) / 6 : 0);
  }

  /// Runs `job` on all features, and keeps its bands.
  template <class Source>
  void center(Index matrix, kernel::Center<Source, T>& job) {
    job.bands = bands(matrix);
    job.end = edge_path_ == path_ ? features_ : whole_;
#ifdef SEPARA_VECTOR_EXTENSIONS
    if (job.end > 0) kernel::run(job, path_);
    if (job.end == features_) return;
    job.bands += whole_ * kernel::band_count(width_);
    job.first = std::exchange(job.end, features_);
    kernel::run(job, edge_path_);
#else
    portable_center(job);
#endif
  }

  /// Adds the rest of A A', where `kernel::Center` has packed A from rows of `block`.
  template <class Block>
  // NOLINTNEXTLINE(readability-non-const-parameter): the product writes to it.
  void add(Index matrix, kernel::Panels<const T> a, Index depth, double* scatter, Block& block) {
    kernel::Product<T, double> product{
        a, a, whole_, whole_, depth, scatter, features_, Store::add, Shape::below_blocks};
    product.next = &block.next;
    if (whole_ > width_) run_product(product, path_);
    if (whole_ == 0 || whole_ == features_) return;
    product.b = {a.address(whole_, 0), a.stride};
    product.cols = features_ - whole_;
    product.c = bands(matrix) + edge_start_;
    product.c_stride = whole_;
    product.shape = Shape::full;
    run_product(product, path_);
  }

  /// The sum of squares of feature j so far, which is in the first band of its register.
  double square(Index matrix, Index j) const {
    const Index lane = j & (width_ - 1);
    return begun_[matrix] ? sums_[matrix * size_ + (j - lane) * kernel::band_count(width_) + lane] : 0;
  }

  /// Moves the bands and the edge to their places in the lower triangle.
  void finish(Index matrix, double* scatter) const {
    if (!begun_[matrix]) return;
    const double* sums = &sums_[matrix * size_];
    for (Index first = 0; first < features_; first += width_) {
      const int width = first < whole_ ? width_ : kernel::lanes_on<T>(edge_path_);
      const Index used = smaller<Index>(width, features_ - first);
      double* corner = scatter + first * (features_ + 1);
      // Each pair of features lies in the band of its distance, the shorter way round.
      for (Index d = 0; d < used; ++d) {
        const bool wraps = 2 * d > width;
        const int band = static_cast<int>(wraps ? width - d : d);
        const Index turn = (wraps ? d : 0) - kernel::left_turn(band);
        for (Index j = 0; j + d < used; ++j)
          corner[d + j * (features_ + 1)] += sums[band * width + ((j + turn) & (width - 1))];
      }
      sums += kernel::band_count(width) * width;
    }
    sums = &sums_[matrix * size_ + edge_start_];
    for (Index i = whole_; i < features_; ++i) {
      for (Index j = 0; j < whole_; ++j) scatter[i + j * features_] += *sums++;
    }
  }

 private:
  /// Narrower registers have fewer bands. A processor that has a path has the narrower ones too.
  kernel::Path narrowest_path(Index features) const {
    for (const kernel::Path path : {kernel::Path::baseline, kernel::Path::avx2}) {
      if (const int width = kernel::lanes_on<T>(path); features <= width && width < width_) return path;
    }
    return path_;
  }

  double* bands(Index matrix) {
    double* sums = &sums_[matrix * size_];
    if (!std::exchange(begun_[matrix], true)) std::fill_n(sums, size_, 0.0);
    return sums;
  }

  kernel::Path path_;
  int width_;
  Index features_;
  Index whole_;  // The features in whole registers.
  kernel::Path edge_path_;
  Index edge_start_;  // Within one matrix's sums.
  Index size_;
  Scratch<double> sums_;
  Scratch<bool, 256> begun_;
};

}  // namespace separa::detail
