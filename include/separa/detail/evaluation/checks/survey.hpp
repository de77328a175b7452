// The rows that the checks look at: all of small data, and a seeded sample of large data.
#pragma once

#include <algorithm>
#include <vector>

#include "separa/detail/input/input.hpp"
#include "separa/detail/io/text/prose.hpp"
#include "separa/detail/memory.hpp"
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
  std::vector<std::uint32_t> codes;  ///< Each row's group.
  std::vector<Index> rows;           ///< Where each stands in the input.
  std::vector<Group> groups;

  Sample<double> sample() const { return {view(X), codes.data()}; }
  auto column(const Group& group, Index j) const { return X.col(j).segment(group.first, group.count); }
};

/// Up to 1,000 rows a class and 20,000 in all, or fewer if they are long. The largest classes come first.
/// A weight is 0 or 1, and `counts` are the classes' sums of them.
template <class T>
Survey survey_of(const Sample<T>& sample, const Vector& counts) {
  const Index budget = std::clamp<Index>(10'000'000 / sample.X.cols, 200, 20'000);
  const Index quota = std::clamp<Index>(budget / counts.size(), 100, 1000);
  const Vector quotas = counts.cwiseMin(static_cast<double>(quota));
  const auto classes = static_cast<Index>(larger(2.0, static_cast<double>(budget) / quotas.maxCoeff()));

  Survey survey;
  std::vector<Index> places(static_cast<std::size_t>(counts.size()));
  Vector wanted = Vector::Zero(counts.size());
  for (const Index k :
       largest(counts, quotas.sum() <= static_cast<double>(budget) ? counts.size() : classes)) {
    wanted(k) = quotas(k);
    at(places, k) = size_of(survey.codes);
    survey.codes.insert(survey.codes.end(), static_cast<std::size_t>(quotas(k)),
                        static_cast<std::uint32_t>(survey.groups.size()));
    survey.groups.push_back({k, at(places, k), static_cast<Index>(quotas(k))});
  }
  survey.rows.resize(survey.codes.size());

  // Selection sampling. Every m-th row would fall in step with data that repeat a pattern.
  Random random(0);
  Vector left = counts;
  for (Index i = 0; i < sample.X.rows; ++i) {
    if (sample.weight(i) == 0) continue;
    const Index k = sample.code(i);
    if (static_cast<double>(random.below(static_cast<Index>(left(k)--))) >= wanted(k)) continue;
    at(survey.rows, at(places, k)++) = i;
    --wanted(k);
  }
  survey.X = allocate(size_of(survey.rows), sample.X.cols);
  for (Index j = 0; j < sample.X.cols; ++j) {
    for (Index i = 0; i < survey.X.rows(); ++i) {
      survey.X(i, j) = static_cast<double>(sample.X(at(survey.rows, i), j));
    }
  }
  return survey;
}

}  // namespace separa::detail
