// The usual pass over the rows. Each block is taken group by group, so that a group's rows are centered, and
// multiplied, as one run.
#pragma once

#include <algorithm>
#include <type_traits>

#include "separa/detail/core/input/row_order.hpp"
#include "separa/detail/core/moments/deferred_means.hpp"
#include "separa/detail/core/moments/triangles.hpp"

namespace separa::detail {

template <class Source, class T>
class SortedPass {
  using Line = RealOf<Source>;  // Integers are converted a block at a time.

 public:
  SortedPass(Groups<T>& groups, const Sample<Source>& sample)
      : groups_(groups),
        sample_(sample),
        depth_(kernel::scatter_depth(groups.features(), row_bytes(), groups.sharing() < groups.size())),
        length_(smaller(sample.X.rows, block_length())),
        triangles_(groups.features(), groups.size() / groups.sharing()),
        deferred_(groups, sample.X.rows),
        order_(length_, groups.size()),
        centered_(groups.features(), smaller(depth_, length_)),
        staged_(groups.features(), staged_rows(),
                kernel::staging_bytes(staged_rows() * row_bytes()) / Index{sizeof(Line)}),
        roots_(sample.weights != nullptr ? length_ : 0) {}

  void run() {
    const Index sharing = groups_.sharing();
    Index left = sample_.X.rows;
    const double requests = kernel::prefetch_share * triangles_.steps_per_row() *
                            kernel::panel_height<Source> / static_cast<double>(groups_.features());
    groups_.for_each_block(sample_, length_, [&](SampleBlock<Source>& rows) {
      rows.next.slow_down(requests);
      const Lists lists = order_.sort(rows.codes, rows.X.rows);
      if (rows.weights != nullptr) write_roots(rows);
      const Block block{rows, lists, lines_of(rows.X)};
      for (Index g = 0, matrix = 0; g < groups_.size(); g += sharing) add_to_scatter(block, matrix++, g);
      deferred_.count(rows.X.rows);
      // Taken out of order, rows that are not in cache would come one by one.
      left -= rows.X.rows;
      if (left > 0) rows.next.fetch_rest();
    });
    deferred_.flush();
    for (Index g = 0, matrix = 0; g < groups_.size(); g += sharing)
      triangles_.finish(matrix++, groups_.scatter(g));
  }

 private:
  struct Block {
    SampleBlock<Source>& rows;
    Lists lists;
    kernel::RowLines<Line> lines;
  };

  Index row_bytes() const { return groups_.padded() * Index{sizeof(T)}; }

  Index block_length() const {
    const bool own_matrices = groups_.sharing() == 1 && groups_.size() > 1;
    const Index run = kernel::shortest_run(groups_.features(), own_matrices, depth_);
    return kernel::sorted_block_rows(row_bytes(), sample_.X.col_stride == 1, groups_.size(), run);
  }

  /// Whether the kernel can read these rows in place. Its last load from a row may run over the edge.
  bool lies_in_lines(View<Source> X) const {
    return std::is_same_v<Source, Line> && X.reads_rows_of(groups_.padded());
  }

  Index staged_rows() const { return lies_in_lines(sample_.X) ? 0 : length_; }

  kernel::RowLines<Line> lines_of(View<Source> X) const {
    constexpr Index line = kernel::panel_height<Line>;
    if constexpr (std::is_same_v<Source, Line>) {
      if (lies_in_lines(X)) return {X.data, X.row_stride, line};
    }
    pack(X.transposed(), staged_.panels());
    return {staged_.panels().data, line, staged_.panels().stride};
  }

  /// Adds the rows of the groups, from `first` on, that share a scatter matrix, in products of even depth.
  void add_to_scatter(const Block& block, Index matrix, Index first) {
    const std::uint32_t* rows = block.lists.begin(first);
    const std::uint32_t* end = block.lists.begin(first + groups_.sharing());
    const Index pieces = (end - rows + depth_ - 1) / depth_;
    const Index most = pieces > 1 ? kernel::round_up((end - rows + pieces - 1) / pieces, 4) : depth_;
    for (Index g = first; rows != end;) {
      const Index depth = smaller<Index>(most, end - rows);
      for (Index used = 0; used < depth;) {
        while (rows == block.lists.begin(g + 1)) ++g;
        const Index count = smaller<Index>(depth - used, block.lists.begin(g + 1) - rows);
        center(block, matrix, g, rows, count, centered_.panels().from_col(used));
        rows += count;
        used += count;
      }
      triangles_.add(matrix, centered_.panels(), depth, groups_.scatter(first), block.rows);
      groups_.note_squares(first, [&](Index j) { return triangles_.square(matrix, j); });
    }
  }

  /// The kernel scales each row by the root of its weight.
  void write_roots(const Sample<Source>& rows) {
    Eigen::Map<VectorOf<T>>(roots_.data(), rows.X.rows) =
        Eigen::Map<const Vector>(rows.weights, rows.X.rows).cwiseSqrt().cast<T>();
  }

  static double listed_sum(const double* weights, const std::uint32_t* rows, Index count) {
    double sums[2] = {count % 2 == 1 ? weights[rows[count - 1]] : 0, 0};
    for (Index i = 0; i + 1 < count; i += 2) {
      sums[0] += weights[rows[i]];
      sums[1] += weights[rows[i + 1]];
    }
    return sums[0] + sums[1];
  }

  void center(const Block& block, Index matrix, Index g, const std::uint32_t* rows, Index count,
              kernel::Panels<T> to) {
    const bool weighted = block.rows.weights != nullptr;
    const double weight = weighted ? listed_sum(block.rows.weights, rows, count) : static_cast<double>(count);
    if (weight == 0) {
      for (Index j = 0; j < groups_.features(); j += kernel::panel_height<T>) {
        std::fill(to.address(j, 0), to.address(j, count), T(0));
      }
      return;
    }
    const T* roots = weighted ? roots_.data() : nullptr;
    // Filled in place: copying what was just stored would stall the processor.
    kernel::Center<Line, T> job{block.lines,     rows, count,           roots, weight,
                                groups_.mean(g), to,   &block.rows.next};
    job.deferred = deferred_.defer(g, weight);
    if (job.deferred == nullptr) job.blend = kernel::Blend(*job.mean.count, weight);
    triangles_.center(matrix, job);
  }

  Groups<T>& groups_;
  Sample<Source> sample_;
  Index depth_;   // The most rows in one product.
  Index length_;  // The rows in a block.
  Triangles<T> triangles_;
  DeferredMeans<T> deferred_;
  RowOrder order_;
  PanelScratch<T> centered_;   // The rows of one product.
  PanelScratch<Line> staged_;  // A block that cannot be read in place.
  Scratch<T, 2048> roots_;     // Of the weights of a block.
};

/// Not inlined, so that its scratch space is on the stack only while it runs.
template <class T, class Source>
SEPARA_NOINLINE void sorted_pass(Groups<T>& groups, const Sample<Source>& sample) {
  SortedPass<Source, T>(groups, sample).run();
}

}  // namespace separa::detail
