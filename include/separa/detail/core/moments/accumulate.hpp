// The one pass over the rows: blocks are packed, centered and multiplied while they are in cache.
#pragma once

#include <algorithm>
#include <type_traits>
#include <vector>

#include "separa/detail/core/moments/byte_pass.hpp"
#include "separa/detail/core/moments/masked_pass.hpp"
#include "separa/detail/core/moments/sorted_pass.hpp"

namespace separa::detail {

template <class T, class Source>
void accumulate_serially(Statistic* statistics, Index count, const Sample<Source>& sample) {
#ifdef SEPARA_BYTE_PRODUCTS
  if constexpr (sizeof(Source) == 1) {
    if (sample.weights == nullptr &&
        sample.X.rows >= kernel::fewest_byte_rows * count * statistics->groups()) {
      return byte_pass(statistics, count, sample);
    }
  }
#endif
  Groups<T> groups(statistics, count, sample);
  // Masking sums in T, a block a lane. In float that would spoil weighted counts or, with one lane, the
  // means.
  const bool exact = std::is_same_v<T, double> ||
                     (sample.weights == nullptr && kernel::active_path() != kernel::Path::portable);
  const bool by_rows = sample.X.col_stride == 1 || sample.X.cols == 1;
  if (exact && kernel::masking_pays(sample.X.cols, groups.size(), kernel::lanes_on<T>(kernel::active_path()),
                                    by_rows)) {
    masked_pass(groups, sample);
  } else {
    sorted_pass(groups, sample);
  }
  groups.finish();
}

/// Each further thread fills statistics of its own, so it must have enough rows to pay for the merge.
template <class T, class Source>
void accumulate_in_parts(Statistic* statistics, Index count, const Sample<Source>& sample, Index most_parts) {
  const View<Source> X = sample.X;
  const Index parts = smaller(
      most_parts, 1 + X.rows / (kernel::fewest_rows_to_merge * (1 + count * size_of(statistics->scatters))));
  std::vector<std::vector<Statistic>> others(static_cast<std::size_t>(parts));
  const auto add_part = [&](Index part, Index begin, Index end) {
    if (begin == end) return;
    std::vector<Statistic>& own = at(others, part);
    for (Index s = 0; part > 0 && s < count; ++s)
      own.emplace_back(statistics->kind, X.cols, statistics->groups());
    accumulate_serially<T>(part == 0 ? statistics : own.data(), count,
                           sample.middle_rows(begin, end - begin));
  };
  for_each_part(parts, X.rows, add_part, kernel::masked_step);
  for (const std::vector<Statistic>& own : others) {
    for (Index s = 0; s < size_of(own); ++s) statistics[s].merge(at(own, s));
  }
}

/// Adds rows to `count` like statistics, whose groups their codes number as `Groups` does, and leaves the
/// tally of rows to the caller. Sums within a block are in T, and totals in double; float sums need empty
/// statistics. Nothing is checked: NaN and overflow show in `broken_feature()`.
template <class T, class Source>
void accumulate_into(Statistic* statistics, Index count, const Sample<Source>& sample) {
  const View<Source> X = sample.X;
  if (X.rows > 0 && statistics->groups() > 0) {
    const double work =
        static_cast<double>(X.rows * X.cols) * static_cast<double>(X.cols + kernel::reading_work);
    if (const Index parts = part_count(work); parts > 1) {
      accumulate_in_parts<T>(statistics, count, sample, parts);
    } else {
      accumulate_serially<T>(statistics, count, sample);
    }
  }
  for (Statistic* statistic = statistics; statistic != statistics + count; ++statistic) {
    statistic->input_epsilon = larger(statistic->input_epsilon, epsilon<Source>);
    statistic->sum_epsilon = larger(statistic->sum_epsilon, epsilon<T>);
  }
}

template <class T, class Source>
void accumulate(Statistic& statistic, const Sample<Source>& sample) {
  const Scratch<double> before(statistic.groups());
  std::copy_n(statistic.counts.data(), statistic.groups(), before.data());
  accumulate_into<T>(&statistic, 1, sample);
  statistic.tally_weights(before.data(), sample);
  statistic.rows += sample.X.rows;
}

}  // namespace separa::detail
