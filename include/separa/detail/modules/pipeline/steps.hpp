// A list of fitted steps, applied to rows.
#pragma once

#include <algorithm>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "separa/detail/core/scoring/one_row.hpp"
#include "separa/detail/modules/missing/holes.hpp"
#include "separa/detail/modules/text/summary_parts.hpp"
#include "separa/kernel_map.hpp"
#include "separa/pca.hpp"
#include "separa/selection.hpp"
#include "separa/with_missing.hpp"

namespace separa {
template <class Model>
class Pipeline;
}

namespace separa::detail {

template <class Model>
inline constexpr bool is_pipeline = false;
template <class Model>
inline constexpr bool is_pipeline<Pipeline<Model>> = true;

/// A pipeline holds this many mapped rows at a time: 16 MB at 1,000 landmarks. Fewer would not repay the
/// update of the moments that follows each block.
inline constexpr Index pipeline_block_rows = 2048;

template <class Scalar>
using Step = std::variant<Pca<Scalar>, Selection, KernelMap<Scalar>>;

template <class Scalar>
Index inputs_of(const Step<Scalar>& step) {
  if (const auto* pca = std::get_if<Pca<Scalar>>(&step)) return pca->features();
  if (const auto* selection = std::get_if<Selection>(&step)) return selection->input_features();
  return std::get_if<KernelMap<Scalar>>(&step)->features();
}

template <class Scalar>
Index outputs_of(const Step<Scalar>& step) {
  if (const auto* pca = std::get_if<Pca<Scalar>>(&step)) return pca->variances().size();
  if (const auto* selection = std::get_if<Selection>(&step)) return size_of(selection->features());
  return std::get_if<KernelMap<Scalar>>(&step)->outputs();
}

/// A step takes time to load that its size in a file does not bound, so their number is bounded.
inline constexpr Index most_pipeline_steps = 16;

inline void require_step_count(Index steps) {
  if (steps > most_pipeline_steps)
    fail(ErrorCode::too_large, "a pipeline may have ", most_pipeline_steps, " steps, not ", steps);
}

/// `inputs` has one name a column, or is empty.
template <class Scalar>
std::vector<std::string> output_names(const Step<Scalar>& step, const std::vector<std::string>& inputs) {
  const auto* selection = std::get_if<Selection>(&step);
  if (selection == nullptr)
    return numbered(std::holds_alternative<Pca<Scalar>>(step) ? "PC" : "K", outputs_of(step));
  const FeatureNames name(inputs, selection->input_features());
  std::vector<std::string> names;
  for (const Index j : selection->features()) names.push_back(name(j));
  return names;
}

template <class NewScalar, class Scalar>
Step<NewScalar> cast_step(const Step<Scalar>& step) {
  if (const auto* pca = std::get_if<Pca<Scalar>>(&step)) return pca->template cast<NewScalar>();
  if (const auto* selection = std::get_if<Selection>(&step)) return *selection;
  return std::get_if<KernelMap<Scalar>>(&step)->template cast<NewScalar>();
}

/// For a step or a classifier that is given rows which are not dense and complete.
template <class Input>
[[noreturn]] void refuse_input() {
  if constexpr (may_be_incomplete<Input>) {
    fail(ErrorCode::invalid_option,
         "a kernel map, and the fit of a selection, take only complete rows; make PCA the pipeline's first "
         "step, or fill the holes by impute");
  } else {
    fail(ErrorCode::invalid_option,
         "a kernel map, an outlier step and MDA take no sparse rows; make PCA or a selection the pipeline's "
         "first step, or pass X.toDense()");
  }
}

template <class Input>
auto select_with_holes(const Selection& selection, const Input& X) {
  const auto& rows = Access::rows(X);
  has_holes(rows.cells);  // Refuses infinity here, where the message can name its column.
  return owning_with_missing(select_columns(rows.cells, selection.features()), rows.options);
}

template <class Scalar, class Input>
MatrixOf<Scalar> apply_step(const Step<Scalar>& step, const Input& X) {
  if (const auto* pca = std::get_if<Pca<Scalar>>(&step)) return pca->transform(X);
  if constexpr (is_eigen<Input>) {
    if (const auto* map = std::get_if<KernelMap<Scalar>>(&step)) return map->transform(X);
  }
  if constexpr (!may_be_incomplete<Input>) {
    if (const auto* selection = std::get_if<Selection>(&step))
      return selection->transform(X).template cast<Scalar>();
  }
  refuse_input<Input>();
}

/// Calls `use(first, Z)`, where Z is the rows of X from `first` on, after the steps from `next` on. A kernel
/// map widens the rows, so from there they go a block at a time.
template <class Scalar, class Input, class Use>
void for_each_mapped(const std::vector<Step<Scalar>>& steps, Index next, const Input& X, const Use& use) {
  if (next == size_of(steps)) return use(Index{0}, X);
  if constexpr (is_eigen<Input>) {
    if (std::holds_alternative<KernelMap<Scalar>>(at(steps, next))) {
      const auto rows = rows_of(X);
      require_finite(rows.view());  // Here, where the message can count rows from the first.
      for (Index first = 0; first < X.rows(); first += pipeline_block_rows) {
        const auto block = rows.view().middle_rows(first, smaller(pipeline_block_rows, X.rows() - first));
        MatrixOf<Scalar> Z = Access::fitted(*std::get_if<KernelMap<Scalar>>(&at(steps, next)))
                                 ->template map_rows<Scalar>(block);
        for (Index s = next + 1; s < size_of(steps); ++s) Z = apply_step(at(steps, s), Z);
        use(first, std::as_const(Z));
      }
      return;
    }
  } else if constexpr (may_be_incomplete<Input>) {
    if (const auto* selection = std::get_if<Selection>(&at(steps, next))) {
      return for_each_mapped(steps, next + 1, select_with_holes(*selection, X), use);
    }
  }
  for_each_mapped(steps, next + 1, apply_step(at(steps, next), X), use);
}

/// Scores X, as `Scorer::score` does, by the steps from `next` on and then the classifier.
template <class Scalar, class Model, class Input, class Use>
void score_after(const std::vector<Step<Scalar>>& steps, Index next, const Model& classifier, const Input& X,
                 Index columns, const Use& use) {
  for_each_mapped(steps, next, X, [&](Index first, const auto& Z) {
    Access::score(classifier, Z, columns, [&](Scores<Scalar> block) {
      block.first += first;
      use(block);
    });
  });
}

/// All the rows of X after the steps from `next` on, of which there must be one.
template <class Scalar, class Input>
MatrixOf<Scalar> apply_steps(const std::vector<Step<Scalar>>& steps, Index next, const Input& X) {
  auto result = allocate<MatrixOf<Scalar>>(X.rows(), outputs_of(steps.back()));
  for_each_mapped(steps, next, X, [&](Index first, const auto& Z) {
    if constexpr (std::is_same_v<decltype(Z), const MatrixOf<Scalar>&>) {
      result.middleRows(first, Z.rows()) = Z;
    } else {
      fail(ErrorCode::invalid_option,
           "these steps pass holes on, so they give no complete rows; fill them by impute");
    }
  });
  return result;
}

/// The report of a pipeline: its classifier's, which has not converged unless every step has.
template <class Scalar>
FitReport report_after(const std::vector<Step<Scalar>>& steps, FitReport report) {
  for (const Step<Scalar>& step : steps) {
    const auto* pca = std::get_if<Pca<Scalar>>(&step);
    if (pca == nullptr) continue;
    report.iterations += pca->report().iterations;
    report.converged = report.converged && pca->report().converged;
  }
  return report;
}

/// A classifier's `mahalanobis`. A row with holes is judged as `impute` fills it.
template <class Model, class Input>
auto distances_from(const Model& model, const Input& X) {
  if constexpr (may_be_incomplete<Input> && !is_pipeline<Model>) {
    return model.mahalanobis(impute(model, X));
  } else {
    return model.mahalanobis(X);
  }
}

/// The variance in each direction outside `used` components, which have the variance `explained`.
template <class T>
double unexplained_variance(const Principal<T>& pca, double explained, Index used) {
  const Index others = pca.mean.size() - size_of(pca.report.ignored_features) - used;
  return others > 0 ? larger(pca.total_variance - explained, 0.0) / static_cast<double>(others) : 0;
}

/// Moves one row for each selected column to that column's place, among rows of zeros.
inline Matrix before_selection(const Selection& selection, const Matrix& selected) {
  Matrix all = zeros(selection.input_features(), selected.cols());
  for (Index k = 0; k < selected.cols(); ++k) {
    for (Index f = 0; f < selected.rows(); ++f) all(at(selection.features(), f), k) = selected(f, k);
  }
  return all;
}

/// Linear functions z' slopes + offsets, one a column.
struct LinearFunctions {
  Matrix slopes;
  Vector offsets;
};

/// Functions of the last step's output, as functions of the first step's input.
template <class Scalar>
LinearFunctions before_steps(const std::vector<Step<Scalar>>& steps, LinearFunctions functions) {
  for (Index s = size_of(steps) - 1; s >= 0; --s) {
    if (const auto* pca = std::get_if<Pca<Scalar>>(&at(steps, s))) {
      functions.slopes = multiply(Access::projection(*pca).scaled_coefficients(), functions.slopes);
      for (Index k = 0; k < functions.offsets.size(); ++k) {
        functions.offsets(k) -= dot(functions.slopes.col(k), Access::fitted(*pca).mean);
      }
    } else if (const auto* selection = std::get_if<Selection>(&at(steps, s))) {
      functions.slopes = before_selection(*selection, functions.slopes);
    } else {
      fail(ErrorCode::invalid_option,
           "a pipeline with a kernel map is not linear in its features, so it has no coefficients on them");
    }
  }
  return functions;
}

}  // namespace separa::detail
