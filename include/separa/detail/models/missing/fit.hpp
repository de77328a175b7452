// From rows with holes to a model's state: through expected moments if they are tall, and through completed
// rows if they are wide. Rows that turn out to have no hole get the ordinary fit.
#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include "separa/detail/input/incomplete.hpp"
#include "separa/detail/input/labels.hpp"
#include "separa/detail/models/components/principal.hpp"
#include "separa/detail/models/fitted.hpp"
#include "separa/detail/models/missing/em.hpp"
#include "separa/detail/models/missing/wide_completion.hpp"

namespace separa::detail {

template <class T>
struct IncompleteSample {
  Sample<T> sample;
  MissingOptions options;
  bool is_fold;  ///< See `IncompleteRows`.

  Sample<T> with_cells(const MatrixOf<T>& X) const { return {view(X), sample.codes, sample.weights}; }

  ObservedCells<> observed(Index groups, const Namer& name) const {
    ObservedCells<> cells(sample, groups);
    if (is_fold) {
      cells.ignore_inestimable();
    } else {
      cells.require_estimable(name);
    }
    return cells;
  }
};

template <class T, int Dim>
IncompleteSample<T> incomplete(const WithMissing<T, Dim>& X, const std::uint32_t* codes,
                               const double* weights) {
  const IncompleteRows<T>& rows = Access::rows(X);
  require_data(rows.cells);
  return {{rows.cells, codes, weights}, rows.options, rows.is_fold};
}

template <class Point>
void note_iterations(const FixedPoint<Point>& result, FitReport& report) {
  report.iterations = result.iterations;
  report.converged = result.converged;
}

/// The M-step of a model with these settings.
template <class Settings>
Regularization regularization_for(Settings settings) {
  const Shrinkage::Method method = settings.shrinkage.method();
  if (method == Shrinkage::Method::ledoit_wolf) {
    fail(ErrorCode::invalid_option,
         "Ledoit-Wolf shrinkage needs fourth powers, which rows with missing values lack; use "
         "Shrinkage::oas()");
  }
  return {[settings](const Statistic& moments) { return estimate(ScatterSource(moments), settings)->report; },
          method != Shrinkage::Method::fixed || settings.shrinkage.amount() > 0};
}

template <class T, class Settings>
std::shared_ptr<const Estimate> estimate(const IncompleteSample<T>& data, Index classes,
                                         const Settings& settings) {
  const Sample<T>& sample = data.sample;
  if (!has_holes(sample.X)) return estimate(sample, classes, settings);
  require_fittable(classes, matrix_order(sample.X.rows, sample.X.cols), settings);
  const ObservedCells<> observed = data.observed(classes, settings.name);
  std::shared_ptr<Estimate> result;
  if (is_wide(sample.X.rows, sample.X.cols)) {
    const auto completed = WideCompletion<T>(sample, observed, data.options).solve();
    result = std::make_shared<Estimate>(*estimate(data.with_cells(completed.point), classes, settings));
    note_iterations(completed, result->report);
  } else {
    const auto found =
        MissingEm<T>(sample, observed, Settings::scatter, regularization_for(settings), data.options).solve();
    result = std::make_shared<Estimate>(*estimate(ScatterSource(found.point), settings));
    note_iterations(found, result->report);
  }
  return result;
}

template <class Settings, class T, int Dim, class Labels, class Weights>
Fitted<LabelOf<Labels>> fit_from(Settings settings, const std::vector<double>& priors,
                                 const WithMissing<T, Dim>& X, const Labels& y, const Weights& weights) {
  const WeightedLabels<LabelOf<Labels>> labels(y, weights, X.rows());
  return fit_classes(labels.classes(), priors, std::move(settings),
                     incomplete(X, labels.codes(), labels.weights()), size_of(labels.classes()));
}

/// PCA itself is never shrunk, but where rows are few, its holes are filled as a classifier's are.
template <class T>
Principal<T> find_principal(const IncompleteSample<T>& data, const PcaOptions& options) {
  const Sample<T>& sample = data.sample;
  if (!has_holes(sample.X)) return find_principal(sample, options);
  require_valid(options);
  require_pca_room(smaller(sample.X.rows, sample.X.cols));
  const ObservedCells<> observed = data.observed(1, {});
  Principal<T> result;
  if (is_wide(sample.X.rows, sample.X.cols)) {
    const auto completed = WideCompletion<T>(sample, observed, data.options).solve();
    result = find_principal(data.with_cells(completed.point), options);
    note_iterations(completed, result.report);
  } else {
    const LinearSettings settings{Shrinkage::automatic(), options.divisor};
    const auto found =
        MissingEm<T>(sample, observed, Scatter::pooled, regularization_for(settings), data.options).solve();
    result = find_principal<T>(found.point, options);
    note_iterations(found, result.report);
  }
  return result;
}

}  // namespace separa::detail
