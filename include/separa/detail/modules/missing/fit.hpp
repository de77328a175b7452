// From rows with holes to a model's state: through expected moments if they are tall, and through completed
// rows if they are wide. Rows that turn out to have no hole get the ordinary fit.
#pragma once

#include <memory>
#include <vector>

#include "separa/detail/core/components/principal.hpp"
#include "separa/detail/core/input/gather.hpp"
#include "separa/detail/modules/missing/constants.hpp"
#include "separa/detail/modules/missing/em.hpp"
#include "separa/detail/modules/missing/wide_completion.hpp"

namespace separa::detail {

/// `from_rows(sample)` or `from_moments(statistic)`, with a report of how the iteration ended.
template <class T, class Settings, class FromRows, class FromMoments>
auto fit_incomplete(const IncompleteSample<T>& sample, Index groups, const Settings& settings,
                    const FromRows& from_rows, const FromMoments& from_moments) {
  const auto reported = [](auto state, const auto& found) {
    state.report.iterations = found.iterations;
    state.report.converged = found.converged;
    return state;
  };
  // The methods give different estimates, so rows of weight 0 must have no say in which is used.
  Index count = 0;
  bool holes = false;
  for (Index i = 0; i < sample.X.rows; ++i) {
    if (sample.weight(i) == 0) continue;
    ++count;
    holes = holes || has_holes(sample.X.middle_rows(i, 1));
  }
  if (count == 0) fail_without_weight();
  if (!holes) {
    const std::vector<Index> rows = rows_by_class(Sample<T>{sample.X, nullptr, sample.weights}, 1)[0];
    return from_rows(Gatherer<Sample<T>>(sample)(rows.data(), count));
  }
  if (is_wide(count, sample.X.cols)) {
    const auto found = WideCompletion<T>(sample, groups, settings.name).solve();
    return reported(from_rows(Sample<T>{view(found.point), sample.codes, sample.weights}), found);
  }
  const auto found = MissingEm<T>(sample, groups, settings).solve();
  return reported(from_moments(found.point), found);
}

template <class T, class Settings>
std::shared_ptr<const Estimate> estimate(const IncompleteSample<T>& sample, Index classes,
                                         const Settings& settings) {
  const auto from_rows = [&](const Sample<T>& rows) { return estimate(rows, classes, settings); };
  if (!has_holes(sample.X)) return from_rows(sample);
  require_fittable_rows(sample, classes, settings);
  return std::make_shared<const Estimate>(fit_incomplete(
      sample, classes, settings, [&](const Sample<T>& rows) { return *from_rows(rows); },
      [&](const Statistic& moments) { return *estimate(ScatterSource(moments), settings); }));
}

/// PCA itself is never shrunk, but where rows are few, its holes are filled as a classifier's are.
template <class T>
Principal<T> find_principal(const IncompleteSample<T>& sample, const PcaOptions& options) {
  const auto from_rows = [&options](const Sample<T>& rows) { return find_principal<T>(rows, options); };
  if (!has_holes(sample.X)) return from_rows(sample);
  require_valid(options);
  require_pca_room(smaller(sample.X.rows, sample.X.cols));
  const auto from_moments = [&options](Statistic moments) {
    // Filled cells give a null direction about this much variance, which must not pass for a component.
    moments.sum_epsilon = least_residual_variance;
    return find_principal<T>(moments, options);
  };
  const LinearSettings settings{Shrinkage::automatic(), options.divisor};
  return fit_incomplete(sample, 1, settings, from_rows, from_moments);
}

}  // namespace separa::detail
