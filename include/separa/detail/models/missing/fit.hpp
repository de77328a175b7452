// From rows with holes to a model's state: through expected moments if they are tall, and through completed
// rows if they are wide. Rows that turn out to have no hole get the ordinary fit.
#pragma once

#include <memory>
#include <utility>

#include "separa/detail/models/components/principal.hpp"
#include "separa/detail/models/missing/em.hpp"
#include "separa/detail/models/missing/wide_completion.hpp"

namespace separa::detail {

/// `from_rows(sample)` or `from_moments(statistic)`, with a report of how the iteration ended.
template <class T, class Settings, class FromRows, class FromMoments>
auto fit_incomplete(const IncompleteSample<T>& data, Index groups, const Settings& settings,
                    const FromRows& from_rows, const FromMoments& from_moments) {
  const auto reported = [](auto state, const auto& found) {
    state.report.iterations = found.iterations;
    state.report.converged = found.converged;
    return state;
  };
  const Sample<T>& sample = data.sample;
  const ObservedCells<> observed(data, groups, settings.name);
  if (is_wide(sample.X.rows, sample.X.cols)) {
    const auto found = WideCompletion<T>(sample, observed, data.options).solve();
    return reported(from_rows(Sample<T>{view(found.point), sample.codes, sample.weights}), found);
  }
  const auto found = MissingEm<T>(sample, observed, settings, data.options).solve();
  return reported(from_moments(found.point), found);
}

template <class T, class Settings>
std::shared_ptr<const Estimate> estimate(const IncompleteSample<T>& data, Index classes,
                                         const Settings& settings) {
  if (!has_holes(data.sample.X)) return estimate(data.sample, classes, settings);
  require_fittable_rows(data.sample, classes, settings);
  return std::make_shared<const Estimate>(fit_incomplete(
      data, classes, settings, [&](const Sample<T>& rows) { return *estimate(rows, classes, settings); },
      [&](const Statistic& moments) { return *estimate(ScatterSource(moments), settings); }));
}

/// PCA itself is never shrunk, but where rows are few, its holes are filled as a classifier's are.
template <class T>
Principal<T> find_principal(const IncompleteSample<T>& data, const PcaOptions& options) {
  if (!has_holes(data.sample.X)) return find_principal(data.sample, options);
  require_valid(options);
  require_pca_room(smaller(data.sample.X.rows, data.sample.X.cols));
  const auto find = [&options](const auto& source) { return find_principal<T>(source, options); };
  return fit_incomplete(data, 1, LinearSettings{Shrinkage::automatic(), options.divisor}, find, find);
}

}  // namespace separa::detail
