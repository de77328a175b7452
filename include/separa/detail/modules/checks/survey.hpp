// The rows that the checks look at: all of small data, and a seeded sample of large data.
#pragma once

#include <algorithm>
#include <vector>

#include "separa/detail/core/input/input.hpp"
#include "separa/detail/modules/text/prose.hpp"
#include "separa/detail/random.hpp"

namespace separa::detail {

/// Each check raises a false alarm about this rarely. Most also ask for an effect large enough to matter.
inline constexpr double false_alarm = 0.002;

struct Survey {
  /// The rows drawn from one class.
  struct Group {
    Index code;  ///< Among all classes.
    Index first;
    Index count;
  };

  Matrix X;                          ///< Group after group.
  std::vector<Index> rows;           ///< Where each stands in the input.
  std::vector<std::uint32_t> codes;  ///< Each row's group.
  std::vector<Group> groups;

  Sample<double> sample() const { return {view(X), codes.data()}; }
  Span<const double> column(const Group& group, Index j) const {
    return {X.data() + j * X.rows() + group.first, group.count};
  }
};

/// If classes are too many, it takes the largest. A weight is 0 or 1, and `counts` are the classes' sums of
/// them.
template <class T>
Survey survey_of(const Sample<T>& sample, const Vector& counts) {
  // A class's least rows show a gross departure, and its most any that matters. The totals bound the time.
  constexpr Index least_class_rows = 100;
  constexpr Index most_class_rows = 1000;
  constexpr Index most_rows = 20'000;
  constexpr Index most_cells = 10'000'000;
  const Index budget = std::clamp(most_cells / sample.X.cols, 2 * least_class_rows, most_rows);
  const Index quota = std::clamp(budget / counts.size(), least_class_rows, most_class_rows);
  Vector quotas = counts;
  for (double& count : quotas) count = smaller(count, static_cast<double>(quota));
  const Index classes = quotas.sum() <= static_cast<double>(budget)
                            ? counts.size()
                            : larger<Index>(2, budget / static_cast<Index>(quotas.maxCoeff()));

  const std::vector<std::vector<Index>> all = rows_by_class(sample, counts.size());
  Survey survey;
  Random random(0);
  for (const Index k : largest(counts, classes)) {
    const std::vector<Index> drawn = sample_of(at(all, k), quota, random);
    survey.codes.insert(survey.codes.end(), drawn.size(), static_cast<std::uint32_t>(survey.groups.size()));
    survey.groups.push_back({k, size_of(survey.rows), size_of(drawn)});
    survey.rows.insert(survey.rows.end(), drawn.begin(), drawn.end());
  }
  survey.X = select_rows(sample.X, survey.rows).template cast<double>();
  return survey;
}

}  // namespace separa::detail
