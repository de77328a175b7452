// The one pass over the rows: blocks are packed, centered and multiplied while they are in cache.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "separa/detail/sample.hpp"
#include "separa/detail/statistic/statistic.hpp"
#include "separa/kernel/narrow.hpp"

namespace separa::detail {

/// Adds rows of type Source to a statistic. Sums within a block are in T; totals are in double.
template <class Source, class T>
class Accumulator {
 public:
  Accumulator(Statistic& statistic, const Sample<Source>& sample)
      : statistic_(statistic),
        sample_(sample),
        features_(statistic.features()),
        groups_(statistic.groups()),
        padded_(kernel::round_up(features_, kernel::panel_height<T>)),
        origins_(padded_ * groups_),
        offsets_(padded_ * groups_) {}

  void run() {
    load_means();
    if (is_narrow()) {
      run_narrow();
    } else {
      run_sorted();
    }
    for (Index k = 0; k < groups_; ++k) {
      std::copy_n(&origins_[k * padded_], features_, statistic_.origins.col(k).data());
      std::copy_n(&offsets_[k * padded_], features_, statistic_.offsets.col(k).data());
    }
  }

 private:
  /// Masking costs a pass a class. Sorting costs a little a row, and pads the features to whole panels.
  /// The constants are fitted to timings.
  bool is_narrow() const {
    const Index weight = kernel::active_path() == kernel::Path::avx512 ? 17 : 20;
    return weight * groups_ * features_ * (features_ + 12) <
           10 * (padded_ * (padded_ + 30) + (groups_ > 1 ? 150 : 0));
  }

  /// A group that is still empty takes its first row as origin.
  void load_means() {
    std::fill_n(origins_.data(), padded_ * groups_, T(0));
    std::fill_n(offsets_.data(), padded_ * groups_, 0.0);
    const Scratch<bool> placed(groups_);
    Index missing = groups_;
    for (Index k = 0; k < groups_; ++k) {
      placed[k] = statistic_.counts(k) > 0;
      if (!placed[k]) continue;
      --missing;
      for (Index j = 0; j < features_; ++j) {
        origins_[k * padded_ + j] = static_cast<T>(statistic_.origins(j, k));
      }
      std::copy_n(statistic_.offsets.col(k).data(), features_, &offsets_[k * padded_]);
    }
    for (Index i = 0; i < sample_.X.rows && missing > 0; ++i) {
      const Index k = sample_.code(i);
      if (placed[k] || sample_.weight(i) == 0) continue;
      for (Index j = 0; j < features_; ++j) origins_[k * padded_ + j] = static_cast<T>(sample_.X(i, j));
      placed[k] = true;
      --missing;
    }
  }

  kernel::RunningMean<T> mean_of(Index k) {
    return {&statistic_.counts(k), &origins_[k * padded_], &offsets_[k * padded_]};
  }

  /// Calls `add(block, next)` for each block. Origins follow the means, in case a first row is an outlier.
  template <class Add>
  void for_each_block(Index length, const Add& add) {
    const Index rows = sample_.X.rows;
    for (Index first = 0, done = 1; first < rows; first += length, ++done) {
      const Index end = std::min(first + length, rows);
      // The last block looks ahead too: a batch is usually a slice, and the next one begins where it ends.
      kernel::Lookahead next(sample_.X.middle_rows(0, std::min(length, rows)), end);
      add(sample_.middle_rows(first, end - first), next);
      if (end == rows || (done & (done - 1)) != 0) continue;
      for (Index mean = 0; mean < padded_ * groups_; mean += padded_) {
        for (Index j = mean; j < mean + features_; ++j) settle(origins_[j], offsets_[j]);
      }
    }
  }

  static constexpr Index most_narrow = 512;

  /// The roots of a block's weights, and then zeros up to whole steps of the narrow kernel.
  static const T* roots_of(const Sample<Source>& block, T* scratch) {
    static constexpr auto ones = [] {
      std::array<T, most_narrow + kernel::narrow_rows> values{};
      for (std::size_t i = 0; i < most_narrow; ++i) values[i] = 1;
      return values;
    }();
    const Index rows = block.X.rows;
    if (block.weights == nullptr) return ones.data() + most_narrow - rows;
    Eigen::Map<VectorOf<T>>(scratch, rows) =
        Eigen::Map<const Vector>(block.weights, rows).cwiseSqrt().cast<T>();
    std::fill(scratch + rows, scratch + kernel::round_up(rows, kernel::narrow_rows), T(0));
    return scratch;
  }

  void run_narrow() {
    const Index most = std::is_same_v<T, double> && features_ > 6 ? most_narrow / 2 : most_narrow;
    const Index length = kernel::round_up(std::min(sample_.X.rows, most), kernel::narrow_rows);
    const PanelScratch<T> packed(length, features_);
    const PanelScratch<T> centered(length,
                                   groups_ > 1 && features_ > kernel::narrow_features ? features_ : 0);
    const Scratch<T, 8256> scratch(2 * length);
    for_each_block(length, [&](const Sample<Source>& block, kernel::Lookahead& next) {
      const Index rows = kernel::round_up(block.X.rows, kernel::narrow_rows);
      const T* roots = roots_of(block, scratch.data());
      if (rows > block.X.rows) {
        std::fill(packed.panels().address(rows - kernel::narrow_rows, 0), packed.panels().address(rows, 0),
                  T(0));
      }
      pack(block.X, packed.panels());
      for (Index k = 0; k < groups_; ++k) {
        for (Index first = 0; first < features_; first += kernel::narrow_features) {
          add_narrow<1>(first, features_, packed.panels(), (groups_ > 1 ? centered : packed).panels(), rows,
                        roots, groups_ > 1 ? block.codes : nullptr, static_cast<std::uint32_t>(k),
                        &scratch[length], mean_of(k), statistic_.scatter_of(k).data(), &next);
        }
      }
    });
  }

  template <int Count, class... Arguments>
  void add_narrow(Index first, Arguments... arguments) const {
    if constexpr (Count < kernel::narrow_features) {
      if (features_ - first > Count) return add_narrow<Count + 1>(first, arguments...);
    }
    kernel::run(kernel::NarrowScatter<T, Count>{first, arguments...});
  }

  /// Each block is packed in class order, so that a class's rows are centered, and multiplied, as one run.
  void run_sorted() {
    const bool per_class = statistic_.kind == Scatter::per_class;
    const Index run =
        per_class ? std::clamp<Index>(2 * features_, 32, 192) : std::clamp<Index>(512 / features_, 1, 24);
    // One stream of short rows is quickest in the first-level cache. Columns and classes want longer runs.
    const bool one_stream = groups_ == 1 && sample_.X.col_stride == 1;
    const Index least = features_ > 32 ? block_depth : one_stream ? 1024 / Index{sizeof(T)} : 2 * block_depth;
    const Index length = std::min(sample_.X.rows, kernel::round_up(std::max(least, groups_ * run), 16));
    const PanelScratch<T> packed(features_, length);
    const Scratch<std::uint32_t> slots(groups_ > 1 ? length : 0);
    const Scratch<std::uint32_t> starts(groups_ + 1);
    const Scratch<T> roots(sample_.weights != nullptr ? length : 0);
    const Scratch<double> totals(groups_);
    for_each_block(length, [&](const Sample<Source>& block, kernel::Lookahead& next) {
      const std::uint32_t* order = sort_by_class(block, slots.data(), starts.data());
      pack<Source, T>(block.X.transposed(), packed.panels(), nullptr, order);
      if (block.weights != nullptr) {
        std::fill_n(totals.data(), groups_, 0.0);
        for (Index i = 0; i < block.X.rows; ++i) {
          roots[order != nullptr ? static_cast<Index>(order[i]) : i] =
              static_cast<T>(std::sqrt(block.weights[i]));
          totals[block.code(i)] += block.weights[i];
        }
      }
      for (Index k = 0; k < groups_; ++k) {
        const auto begin = static_cast<Index>(starts[k]);
        const auto count = static_cast<Index>(starts[k + 1] - starts[k]);
        if (count == 0) continue;
        const bool weighted = block.weights != nullptr;
        center(packed.panels().from_col(begin), count, weighted ? &roots[begin] : nullptr,
               weighted ? totals[k] : static_cast<double>(count), k);
        if (per_class) multiply(packed.panels().from_col(begin), count, k, next);
      }
      if (!per_class) multiply(packed.panels(), block.X.rows, 0, next);
    });
  }

  /// A counting sort. Gives each row's place, or null if nothing moves, and where each class's run starts.
  const std::uint32_t* sort_by_class(const Sample<Source>& block, std::uint32_t* slots,
                                     std::uint32_t* starts) const {
    const Index rows = block.X.rows;
    const std::uint32_t* codes = block.codes;
    std::fill_n(starts, groups_ + 1, 0U);
    if (groups_ == 1) {
      starts[1] = static_cast<std::uint32_t>(rows);
      return nullptr;
    }
    std::uint32_t* sizes = starts + 1;
    SEPARA_UNROLL
    for (Index i = 0; i < rows; ++i) slots[i] = sizes[codes[i]]++;
    for (Index k = 0; k < groups_; ++k) starts[k + 1] += starts[k];
    SEPARA_UNROLL
    for (Index i = 0; i < rows; ++i) slots[i] += starts[codes[i]];
    return slots;
  }

  void center(kernel::Panels<T> run, Index count, const T* roots, double weight, Index group) {
    if (weight > 0) {
      kernel::run(kernel::Center<T>{run, features_, count, roots, weight, mean_of(group)});
      return;
    }
    for (Index i = 0; i < features_; i += kernel::panel_height<T>) {
      std::fill(run.address(i, 0), run.address(i, count), T(0));
    }
  }

  void multiply(kernel::Panels<T> run, Index count, Index group, kernel::Lookahead& next) {
    const Index pieces = (count + block_depth - 1) / block_depth;
    const Index depth = (count + pieces - 1) / pieces;
    for (Index first = 0; first < count; first += depth) {
      run_product<T, double>({run.from_col(first), run.from_col(first), features_, features_,
                              std::min(depth, count - first), statistic_.scatter_of(group).data(), features_,
                              Store::add, Shape::lower_result, 1, &next});
    }
  }

  Statistic& statistic_;
  Sample<Source> sample_;
  Index features_;
  Index groups_;
  Index padded_;
  Scratch<T> origins_;
  Scratch<double> offsets_;
};

/// Each further thread fills a statistic of its own, so it must have enough rows to pay for the merge.
template <class T, class Source>
void accumulate_in_parts(Statistic& statistic, const Sample<Source>& sample, Index most_parts) {
  const View<Source> X = sample.X;
  const Index parts = std::min(most_parts, 1 + X.rows / (64 * (1 + size_of(statistic.scatters))));
  std::vector<Statistic> others;
  for (Index part = 1; part < parts; ++part) others.emplace_back(statistic.kind, X.cols, statistic.groups());
  for_each_part(parts, X.rows, [&](Index part, Index begin, Index end) {
    if (begin == end) return;
    Statistic& own = part == 0 ? statistic : at(others, part - 1);
    Accumulator<Source, T>(own, sample.middle_rows(begin, end - begin)).run();
  });
  for (const Statistic& other : others) statistic.merge(other);
}

/// Adds the rows, unchecked: NaN and overflow show in `broken_feature()`. Float sums need an empty statistic.
template <class T, class Source>
void accumulate(Statistic& statistic, const Sample<Source>& sample) {
  const View<Source> X = sample.X;
  if (X.rows > 0 && statistic.groups() > 0) {
    const double work = static_cast<double>(X.rows * X.cols) * static_cast<double>(X.cols + 32);
    if (const Index parts = part_count(work); parts > 1) {
      accumulate_in_parts<T>(statistic, sample, parts);
    } else {
      Accumulator<Source, T>(statistic, sample).run();
    }
  }
  statistic.rows += X.rows;
  statistic.input_epsilon = std::max(statistic.input_epsilon, epsilon<Source>);
  statistic.sum_epsilon = std::max(statistic.sum_epsilon, epsilon<T>);
}

}  // namespace separa::detail
