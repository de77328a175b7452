// From rows with holes to a model's state. Rows that turn out to have no hole get the ordinary fit.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "separa/detail/core/input/gather.hpp"
#include "separa/detail/modules/missing/components.hpp"

namespace separa::detail {

/// Refuses what a fit to all rows would, before a validation renumbers them.
template <class T>
void require_validatable(const IncompleteSample<T>& sample, Index classes, const Namer& name) {
  require_data(sample.X);
  if (!has_holes(sample) || classes == 0) return;
  const ObservedCells checked(sample, classes, name);
}

/// What `cross_validate` copies each fold's rows with.
template <class Rows, class T>
auto fold_copier(const Rows& data, const IncompleteSample<T>& all) {
  require_validatable(all, size_of(data.classes()), namer_of(data.classes()));
  return [all](const std::vector<Index>& rows) {
    return owning_with_missing(select_rows(all.X, rows), all.options, /*is_fold=*/true);
  };
}

/// `from_rows(sample)` or `from_completion(sample, completion)`, of the rows that have some weight.
template <class T, class FromRows, class FromCompletion>
auto fit_incomplete(const IncompleteSample<T>& given, const CompletionSettings& settings,
                    const FromRows& from_rows, const FromCompletion& from_completion) {
  const std::vector<Index> rows = rows_by_class(Sample<T>{given.X, nullptr, given.weights}, 1)[0];
  if (rows.empty()) fail_without_weight();
  Gatherer<IncompleteSample<T>> gather(given);
  const IncompleteSample<T> sample =
      size_of(rows) < given.X.rows ? gather(rows.data(), size_of(rows)) : given;
  if (!has_holes(sample)) return from_rows(sample);

  Completion<T> completion = Completer<T>(sample, settings).run();
  auto state = from_completion(sample, completion);
  state.report.iterations = completion.convergence.iterations;
  state.report.converged = completion.convergence.converged;
  state.report.unpaired_features = unpaired_columns(sample.X, completion.columns);
  return state;
}

/// Completed rows cannot validate a model, since their holes were filled from their own class. So where rows
/// are few, the amounts and the calibration are those of a fit to the rows that the pilot filled.
template <class T, class Settings>
Estimate completed_estimate(const Sample<T>& given, Completion<T>& completion, Index classes,
                            Settings settings) {
  const Sample<T> completed{view(completion.rows), given.codes, given.weights};
  const double undoing =
      completion.is_tall() ? 0
                           : stretch_residuals(completion.rows, completed, completion.hole_squares, classes);
  std::shared_ptr<const Estimate> pilot;
  if (completion.unlabeled_rows.size() > 0 && settings.is_default()) {
    pilot =
        estimate(Sample<T>{view(completion.unlabeled_rows), given.codes, given.weights}, classes, settings);
    if (pilot->report.validated_rows == 0) pilot = nullptr;
  }
  settings.independent_rows = false;
  if (pilot) {
    settings.shrinkage = Shrinkage::fixed(1 - (1 - pilot->report.shrinkage) * (1 - undoing));
    if constexpr (Settings::scatter == Scatter::per_class) {
      settings.held = {pilot->report.pooling};
      settings.holds_defaults = true;
    }
  }
  Estimate result = [&] {
    if (!completion.is_tall()) return *estimate(completed, classes, settings);
    const ExpectedMoments<T> moments(completed, completion, Settings::scatter, classes);
    return *estimate(moments.statistic, moments.reader(), settings);
  }();
  if (!pilot) return result;
  FitReport& report = result.report;
  report.score_scale = pilot->report.score_scale;
  report.score_offsets = pilot->report.score_offsets;
  report.validated_rows = pilot->report.validated_rows;
  return result;
}

template <class T, class Settings>
std::shared_ptr<const Estimate> estimate(const IncompleteSample<T>& sample, Index classes,
                                         const Settings& settings) {
  const auto from_rows = [&](const Sample<T>& rows) { return estimate(rows, classes, settings); };
  if (!has_holes(sample)) return from_rows(sample);
  require_fittable_rows(sample, classes, settings);
  const Shrinkage& shrinkage = settings.shrinkage;
  CompletionSettings asked{classes, Settings::scatter, settings.name};
  asked.has_prior = shrinkage.method() != Shrinkage::Method::fixed || shrinkage.amount() > 0;
  if constexpr (Settings::scatter == Scatter::per_class) asked.pooling = settings.pooling;
  return std::make_shared<const Estimate>(fit_incomplete(
      sample, asked, [&](const Sample<T>& rows) { return *from_rows(rows); },
      [&](const Sample<T>& rows, Completion<T>& completion) {
        return completed_estimate(rows, completion, classes, settings);
      }));
}

template <class T>
Principal<T> find_principal(const IncompleteSample<T>& sample, const PcaOptions& options) {
  const auto from_rows = [&options](const Sample<T>& rows) { return find_principal<T>(rows, options); };
  if (!has_holes(sample)) return from_rows(sample);
  require_valid(options);
  require_pca_room(smaller(sample.X.rows, sample.X.cols));
  return fit_incomplete(sample, {}, from_rows, [&](const Sample<T>& rows, const Completion<T>& completion) {
    return completed_principal({view(completion.rows), nullptr, rows.weights}, completion, options);
  });
}

}  // namespace separa::detail
