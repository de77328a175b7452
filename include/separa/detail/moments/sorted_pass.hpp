// The usual pass over the rows. Each block is taken group by group, so that a group's rows are centered, and
// multiplied, as one run.
#pragma once

#include <algorithm>

#include "separa/detail/input/row_order.hpp"
#include "separa/detail/moments/backlog.hpp"
#include "separa/detail/moments/triangles.hpp"

namespace separa::detail {

/// Rows that the caller has already listed by group, from a block of `order` on.
struct Presorted {
  const RowOrder* order = nullptr;
  Index block = 0;
};

template <class Source, class T>
class SortedPass {
 public:
  SortedPass(const Groups<T>& groups, const Sample<Source>& sample, Presorted given)
      : groups_(groups),
        sample_(sample),
        given_(given),
        depth_(product_depth()),
        length_(std::min(sample.X.rows, given.order != nullptr ? given.order->length() : block_length())),
        triangles_(groups.features(), groups.size() / groups.sharing()),
        backlog_(groups, sample.X.rows),
        order_(given.order != nullptr ? 0 : length_, groups.size()),
        panels_(groups.features(), std::min(depth_, length_), lies_in_lines(sample.X) ? 0 : length_),
        roots_(sample.weights != nullptr ? length_ : 0) {}

  void run() {
    const Index sharing = groups_.sharing();
    Index left = sample_.X.rows;
    const double requests = 0.85 * triangles_.steps_per_row() * kernel::panel_height<Source> /
                            static_cast<double>(groups_.features());
    groups_.for_each_block(sample_, length_, [&](const Sample<Source>& rows, kernel::Lookahead& next) {
      next.slow_down(requests);
      const Lists lists = given_.order != nullptr ? given_.order->lists(given_.block++)
                                                  : order_.sort(rows.codes, rows.X.rows);
      if (rows.weights != nullptr) write_roots(rows, roots_.data());
      const Block block{lists, lines_of(rows.X), rows.weights, &next};
      for (Index g = 0, matrix = 0; g < groups_.size(); g += sharing) add_to_scatter(block, matrix++, g);
      backlog_.count(rows.X.rows);
      // Taken out of order, rows that are not in cache would come one by one.
      left -= rows.X.rows;
      if (left > 0) next.fetch_rest();
    });
    backlog_.clear();
    for (Index g = 0, matrix = 0; g < groups_.size(); g += sharing)
      triangles_.finish(matrix++, groups_.scatter(g));
  }

 private:
  struct Block {
    Lists lists;
    kernel::RowLines<Source> lines;
    const double* weights;
    kernel::Lookahead* next;
  };

  Index row_bytes() const { return groups_.padded() * Index{sizeof(T)}; }

  /// Short rows are quickest in half of the first-level cache. A large scatter matrix is best visited seldom.
  Index product_depth() const {
    if (groups_.features() > 128 && groups_.sharing() < groups_.size()) return block_depth * 3 / 2;
    return row_bytes() > 64 && row_bytes() <= 256 ? block_depth / 2 : block_depth;
  }

  /// A block stays in the second-level cache, and takes more of it to give the groups longer runs. Only the
  /// shortest useful runs make it outgrow that. Columns come from memory the quicker, the longer they are.
  Index block_length() const {
    const Index features = groups_.features();
    const Index usual =
        std::clamp<Index>((sample_.X.col_stride == 1 ? 1 << 16 : 1 << 17) / row_bytes(), block_depth, 1024);
    const Index roomy = std::min((1 << 18) / row_bytes(), 128 * groups_.size());
    const Index run = groups_.sharing() == 1 && groups_.size() > 1
                          ? std::clamp<Index>(2 * features, 32, depth_ * 7 / 8)
                          : std::clamp<Index>(512 / features, 4, 32);
    return kernel::round_up(std::max({usual, roomy, groups_.size() * run}), 16);
  }

  /// Whether the kernel can read these rows in place. Its last load from a row may run over the edge.
  bool lies_in_lines(View<Source> X) const { return X.reads_rows_of(groups_.padded()); }

  kernel::RowLines<Source> lines_of(View<Source> X) const {
    constexpr Index line = kernel::panel_height<Source>;
    if (lies_in_lines(X)) return {X.data, X.row_stride, line};
    pack(X.transposed(), panels_.second());
    return {panels_.second().data, line, panels_.second().stride};
  }

  /// Adds the rows of the groups, from `first` on, that share a scatter matrix, in products of even depth.
  void add_to_scatter(const Block& block, Index matrix, Index first) {
    const std::uint32_t* rows = block.lists.begin(first);
    const std::uint32_t* end = block.lists.begin(first + groups_.sharing());
    const Index pieces = (end - rows + depth_ - 1) / depth_;
    const Index most = pieces > 1 ? kernel::round_up((end - rows + pieces - 1) / pieces, 4) : depth_;
    for (Index g = first; rows != end;) {
      const Index depth = std::min<Index>(most, end - rows);
      for (Index used = 0; used < depth;) {
        while (rows == block.lists.begin(g + 1)) ++g;
        const Index count = std::min<Index>(depth - used, block.lists.begin(g + 1) - rows);
        center(block, matrix, g, rows, count, panels_.first().from_col(used));
        rows += count;
        used += count;
      }
      triangles_.add(matrix, panels_.first(), depth, groups_.scatter(first), block.next);
    }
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
    const bool weighted = block.weights != nullptr;
    const double weight = weighted ? listed_sum(block.weights, rows, count) : static_cast<double>(count);
    if (weight == 0) {
      for (Index j = 0; j < groups_.features(); j += kernel::panel_height<T>) {
        std::fill(to.address(j, 0), to.address(j, count), T(0));
      }
      return;
    }
    const T* roots = weighted ? roots_.data() : nullptr;
    // Filled in place: copying what was just stored would stall the processor.
    kernel::Center<Source, T> job{block.lines, rows, count, roots, weight, groups_.mean(g), to, block.next};
    job.deferred = backlog_.defer(g, weight);
    if (job.deferred == nullptr) job.blend = kernel::Blend(*job.mean.count, weight);
    triangles_.center(matrix, job);
  }

  const Groups<T>& groups_;
  Sample<Source> sample_;
  Presorted given_;
  Index depth_;   // The most rows in one product.
  Index length_;  // The rows in a block.
  Triangles<T> triangles_;
  Backlog<T> backlog_;
  RowOrder order_;
  PanelPair<T, Source> panels_;  // For one product, and for a block that cannot be read in place.
  Scratch<T, 2048> roots_;       // Of the weights of a block.
};

/// Not inlined, so that its scratch space is on the stack only while it runs.
template <class T, class Source>
SEPARA_NOINLINE void sorted_pass(const Groups<T>& groups, const Sample<Source>& sample, Presorted given) {
  SortedPass<Source, T>(groups, sample, given).run();
}

}  // namespace separa::detail
