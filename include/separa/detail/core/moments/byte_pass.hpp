// The pass over unweighted rows of bytes. It sums the raw products Q = sum x x' and each group's total t
// exactly: a block at a time in 32-bit integers, and in all in doubles, which hold 1e11 rows of 255.
//
// Q - t t' / n would cancel. So the origin first moves to the integers o nearest the group's mean, which is
// exact too: with r = t - n o, the products about it are Q - o t' - r o'. The scatter is that less r r' / n.
// Since |r| <= n / 2, and the squares of integers sum to at least |r|, this last step cancels at most one
// bit.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

#include "separa/detail/core/input/row_order.hpp"
#include "separa/detail/core/input/sample.hpp"
#include "separa/detail/core/moments/statistic.hpp"
#include "separa/kernel/bytes.hpp"
#include "separa/kernel/sizes.hpp"

#ifdef SEPARA_BYTE_PRODUCTS
namespace separa::detail {

/// Fills empty statistics, whose groups the codes number as `Groups` does.
template <class Arithmetic>
class BytePass {
 public:
  /// `lowest` is -128 if the bytes stand for signed values, and otherwise 0.
  BytePass(Statistic* statistics, Index count, const Sample<std::uint8_t>& sample, int lowest)
      : statistics_(statistics),
        sample_(sample),
        lowest_(lowest),
        each_(statistics->groups()),
        groups_(count * each_),
        sharing_(statistics->kind == Scatter::per_class ? 1 : each_),
        features_(sample.X.cols),
        padded_(kernel::round_up(features_, kernel::byte_step)),
        length_(smaller(sample.X.rows, kernel::byte_block_rows(padded_, groups_, groups_ / sharing_))),
        totals_(zeros(features_, groups_)),
        order_(length_, groups_),
        words_(features_, depth),
        ones_(1, depth),
        staged_(sample.X.reads_rows_of(padded_) ? 0 : length_ * padded_) {
    std::fill_n(ones_.panels().data, depth * kernel::panel_height<Word>, Arithmetic::ones);
  }

  void run() {
    for (Index first = 0; first < sample_.X.rows; first += length_) {
      SampleBlock<std::uint8_t> block(sample_, first, smaller(length_, sample_.X.rows - first));
      const Lists lists = order_.sort(block.codes, block.X.rows);
      block.X = readable(block.X);
      for (Index g = 0; g < groups_; g += sharing_) add_to_scatter(block, lists, g);
    }
    for (Index g = 0; g < groups_; g += sharing_) center(g);
  }

 private:
  using Word = kernel::Word;
  using Product = kernel::Product<Word, double, Arithmetic>;

  static constexpr Index depth = kernel::byte_product_words;
  static_assert(depth * Arithmetic::rows * 255 * 255 <= highest<Word>);

  Statistic& statistic_of(Index g) const { return statistics_[g / each_]; }
  double& count_of(Index g) const { return statistic_of(g).counts(g % each_); }
  double* scatter_of(Index g) const { return statistic_of(g).scatter_of(g % each_).data(); }

  /// The rows themselves, or a row-major copy.
  View<std::uint8_t> readable(View<std::uint8_t> X) const {
    if (X.reads_rows_of(padded_)) return X;
    kernel::run(kernel::CopyByteRows{X, staged_.data(), padded_});
    return kernel::make_view<std::uint8_t>(staged_.data(), X.rows, features_, padded_, 1);
  }

  /// Adds the rows of the groups, from `first` on, that share a scatter matrix.
  void add_to_scatter(SampleBlock<std::uint8_t>& block, const Lists& lists, Index first) {
    const kernel::Panels<Word> words = words_.panels();
    Index used = 0;
    const auto multiply = [&] {
      kernel::run_on_words(Product{words, words, features_, features_, used, scatter_of(first), features_,
                                   Store::add, Shape::lower_result, 1, &block.next});
      used = 0;
    };
    for (Index g = first; g < first + sharing_; ++g) {
      for (const std::uint32_t* rows = lists.begin(g); rows != lists.begin(g + 1);) {
        const Index count = smaller<Index>(lists.begin(g + 1) - rows, (depth - used) * Arithmetic::rows);
        used += pack(block.X, g, rows, count, words.from_col(used));
        rows += count;
        if (used == depth) multiply();
      }
    }
    if (used > 0) multiply();
  }

  /// Packs rows of group g, and adds them to its count and total. Returns the number of words.
  Index pack(View<std::uint8_t> X, Index g, const std::uint32_t* rows, Index count, kernel::Panels<Word> to) {
    const Index words = (count + Arithmetic::rows - 1) / Arithmetic::rows;
    kernel::run(kernel::PackWords<Arithmetic::rows>{X, rows, count, static_cast<std::uint8_t>(lowest_), to});
    kernel::run_on_words(
        Product{to, ones_.panels(), features_, 1, words, &totals_(0, g), features_, Store::add});
    biases_(g) += static_cast<double>(words * Arithmetic::rows * Arithmetic::bias);
    count_of(g) += static_cast<double>(count);
    return words;
  }

  /// Turns the raw sums of the groups that share a matrix, from `first` on, into their means and scatter.
  void center(Index first) {
    Matrix left(features_, 2 * sharing_);   // o - bias, and r. The bias is that of the products.
    Matrix right(features_, 2 * sharing_);  // t, and o.
    Matrix excess(features_, sharing_);     // r / sqrt(n)
    for (Index k = 0, g = first; k < sharing_; ++k, ++g) {
      const double n = larger(count_of(g), 1.0);
      for (Index j = 0; j < features_; ++j) {
        const double total = totals_(j, g) + biases_(g);
        const double origin = std::floor(total / n + 0.5);
        const double rest = total - n * origin;
        left(j, k) = origin - Arithmetic::bias;
        right(j, k) = total;
        left(j, sharing_ + k) = rest;
        right(j, sharing_ + k) = origin;
        excess(j, k) = rest / std::sqrt(n);
        statistic_of(g).origins(j, g % each_) = origin + lowest_;
        statistic_of(g).offsets(j, g % each_) = rest / n;
      }
    }
    multiply_into(scatter_of(first), features_, view(left), view(right).transposed(), Store::add, -1);
    rank_update(scatter_of(first), features_, view(excess), -1);
  }

  Statistic* statistics_;
  Sample<std::uint8_t> sample_;
  int lowest_;
  Index each_;  // The groups of one statistic.
  Index groups_;
  Index sharing_;  // How many consecutive groups share a scatter matrix.
  Index features_;
  Index padded_;
  Index length_;   // The rows in a block.
  Matrix totals_;  // A column a group, which lacks that group's `biases_`.
  Vector biases_ = filled(groups_, 0);
  RowOrder order_;
  PanelScratch<Word> words_;
  PanelScratch<Word> ones_;
  Scratch<std::uint8_t> staged_;
};

/// Adds unweighted rows of bytes to `count` like statistics.
template <class Byte>
SEPARA_NOINLINE void byte_pass(Statistic* statistics, Index count, const Sample<Byte>& sample) {
  const View<Byte> X = sample.X;
  const Sample<std::uint8_t> bytes{kernel::make_view(reinterpret_cast<const std::uint8_t*>(X.data), X.rows,
                                                     X.cols, X.row_stride, X.col_stride),
                                   sample.codes};
  const bool empty =
      std::all_of(statistics, statistics + count, [](const Statistic& s) { return s.count() == 0; });
  std::vector<Statistic> parts;
  for (Index s = 0; !empty && s < count; ++s)
    parts.emplace_back(statistics->kind, X.cols, statistics->groups());
  Statistic* target = empty ? statistics : parts.data();
  constexpr int lowest = std::is_signed_v<Byte> ? -128 : 0;
  if (kernel::ByteQuads::is_available()) {
    BytePass<kernel::ByteQuads>(target, count, bytes, lowest).run();
  } else {
    BytePass<kernel::BytePairs>(target, count, bytes, lowest).run();
  }
  for (Index s = 0; s < size_of(parts); ++s) statistics[s].merge(at(parts, s));
}

}  // namespace separa::detail
#endif
