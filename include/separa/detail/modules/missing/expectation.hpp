// The E-step: the moments that rows with holes are expected to have, under Gaussian classes.
//
// A block of rows is copied less its current means, its holes are filled, and the ordinary pass sums it. The
// holes' conditional covariance is added to that.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "separa/detail/core/moments/accumulate.hpp"
#include "separa/detail/modules/missing/constants.hpp"
#include "separa/detail/modules/missing/regression.hpp"

namespace separa::detail {

/// Complete rows are summed once. The others are read again for each step.
template <class T>
class Expectation {
 public:
  /// `start` has means near the groups' own.
  Expectation(const Sample<T>& sample, const Statistic& start) : sample_(sample), complete_(start) {
    const Index length = larger(most_reordered_cells / sample.X.cols, block_depth);
    std::vector<Block> complete;
    Holes holes;
    for (Index i = 0; i < sample.X.rows; ++i) {
      if (sample.weight(i) == 0) continue;
      find_holes(sample.X, i, holes);
      std::vector<Block>& blocks = holes.empty() ? complete : incomplete_;
      if (blocks.empty() || size_of(blocks.back().rows) == length) blocks.emplace_back();
      blocks.back().rows.push_back(i);
    }
    complete_ = sum(complete, start, {});
  }

  /// Given the means of `current`, and a precision matrix for each of its scatter matrices.
  Statistic operator()(const Statistic& current, const std::vector<Matrix>& precisions) {
    Statistic result = sum(incomplete_, current, precisions);
    result.merge(complete_);
    return result;
  }

 private:
  struct Block {
    std::vector<Index> rows;
    std::optional<Patterns> patterns;  ///< From the first step on.
  };

  Statistic sum(std::vector<Block>& blocks, const Statistic& current,
                const std::vector<Matrix>& precisions) const {
    const Index parts = part_count(kernel::least_thread_work * static_cast<double>(blocks.size()));
    std::vector<Statistic> sums(static_cast<std::size_t>(parts),
                                {current.kind, current.features(), current.groups()});
    const auto add_blocks = [&](Index part, Index begin, Index end) {
      for (Index b = begin; b < end; ++b) add(at(blocks, b), current, precisions, at(sums, part));
    };
    for_each_part(parts, size_of(blocks), add_blocks, 1);
    Statistic& total = sums.front();
    for (Index part = 1; part < parts; ++part) total.merge(at(sums, part));
    total.offsets = total.means() + current.offsets;
    total.origins = current.origins;
    return std::move(total);
  }

  void add(Block& block, const Statistic& current, const std::vector<Matrix>& precisions,
           Statistic& sums) const {
    Matrix u(current.features(), size_of(block.rows));
    VectorOf<std::uint32_t> codes(u.cols());
    Vector weights(u.cols());
    for (Index i = 0; i < u.cols(); ++i) {
      const Index row = at(block.rows, i);
      const Index k = sample_.code(row);
      center_row(sample_.X, row, &current.origins(0, k), &current.offsets(0, k), u.col(i));
      codes(i) = static_cast<std::uint32_t>(k);
      weights(i) = sample_.weight(row);
    }
    if (!precisions.empty()) {
      const Sample<double> by_scatter{view(u).transposed(), precisions.size() > 1 ? codes.data() : nullptr};
      if (!block.patterns) block.patterns.emplace(by_scatter);
      std::vector<PrecisionRegression<>> regressions(precisions.begin(), precisions.end());
      block.patterns->for_each([&](const Holes& holes, auto first, auto last) {
        const Index s = by_scatter.code(*first);
        at(regressions, s).select(holes);
        double weight = 0;
        for (; first != last; ++first) {
          at(regressions, s).fill(&u(0, *first), 1);
          weight += weights(*first);
        }
        at(regressions, s).add_covariance(weight, at(sums.scatters, s));
      });
    }
    accumulate<double>(sums, Sample<double>{view(u).transposed(), codes.data(),
                                            sample_.weights != nullptr ? weights.data() : nullptr});
  }

  Sample<T> sample_;
  std::vector<Block> incomplete_;
  Statistic complete_;
};

}  // namespace separa::detail
