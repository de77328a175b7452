// A model as a header sees it, and the precision that it needs.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "separa/detail/modules/c/header.hpp"
#include "separa/detail/random.hpp"

namespace separa::detail::c {

/// A row goes through the stages, then through the projection if there is one, and then to the functions
/// that `write` adds. It refers to the model.
struct Exporter {
  const char* kind;
  Range range;  ///< Of the stages' outputs.
  /// For changes in those, one a column: the sum of their squared effects on what the header gives, in
  /// standard deviations.
  std::function<double(const Matrix&)> squared_effect;
  std::function<void(Header&)> write;
  bool needs_double = false;
  bool is_float_model = false;  ///< Its rows are floats in the library too.
  std::optional<Affine> projection{};
  bool folds = false;  ///< Whether the functions read only the projection's outputs.
  Stages stages{};

  Index features() const { return stages.empty() ? range.center.size() : stages.front()->inputs(); }
};

/// How far, in standard deviations, it moves the results if the inputs of stage `first` are rounded to float
/// when they are of these magnitudes. The errors are drawn, and sent through the stages about `center`.
inline double rounding_effect(const Exporter& model, Index first, const Vector& center,
                              const Vector& magnitudes) {
  constexpr Index draws = 8;
  constexpr Index levels = 1 << 16;
  Random random(0);
  Matrix points(center.size(), draws + 1);
  for (Index i = 0; i <= draws; ++i) {
    for (Index j = 0; j < center.size(); ++j) {
      const double units = i < draws ? static_cast<double>(random.below(levels)) / levels - 0.5 : 0;
      points(j, i) = center(j) + units * epsilon<float> * magnitudes(j);
    }
  }
  for (Index s = first; s < size_of(model.stages); ++s) points = at(model.stages, s)->apply(points);
  return std::sqrt(model.squared_effect(columns_about(columns_of(points, 0, draws), points.col(draws))) /
                   draws);
}

/// Float input may move the results by a thousandth of a standard deviation, which changes a posterior by
/// about as much. Arithmetic gets a tenth of that, since long sums round many times. The first table is
/// centered, so there only the features' spread counts.
inline ExportReport precision_for(const Exporter& model, const ExportOptions& options) {
  constexpr double harmless_input = 1e-3;
  constexpr double harmless_arithmetic = 1e-4;
  ExportReport needed{options.double_precision, model.needs_double};
  Range range = model.range;
  if (range.center.size() == 0) return {needed.takes_double, needed.takes_double};
  for (Index s = size_of(model.stages); s >= 0; --s) {
    if (s < size_of(model.stages)) {
      range = at(model.stages, s)->range(range);
      needed.computes_in_double |= at(model.stages, s)->needs_double();
    }
    const Vector magnitudes = range.center.cwiseAbs() + range.spread;
    const bool is_given = std::all_of(model.stages.begin(), model.stages.begin() + s,
                                      [](const auto& stage) { return stage->only_selects(); });
    needed.computes_in_double |= !(
        rounding_effect(model, s, range.center, is_given ? range.spread : magnitudes) <= harmless_arithmetic);
    if (s == 0 && !options.single_precision && !model.is_float_model) {
      needed.takes_double |= !(rounding_effect(model, 0, range.center, magnitudes) <= harmless_input);
    }
  }
  needed.computes_in_double |= needed.takes_double;
  return needed;
}

inline std::vector<std::string> checked_names(std::vector<std::string> names, Index features) {
  if (features > most_features) {
    fail(ErrorCode::too_large, "cannot export a model of ", features, " features; the most is ",
         most_features);
  }
  if (names.empty()) {
    for (Index j = 0; j < features; ++j) names.push_back('x' + to_text(j));
  } else if (size_of(names) != features) {
    fail(ErrorCode::size_mismatch, "there are ", names.size(), " feature names for ", features, " features");
  }
  return names;
}

/// It writes nothing unless the whole header could be made.
inline ExportReport write_header(Exporter model, std::ostream& out, const std::string& name,
                                 const ExportOptions& options) {
  if (options.single_precision && options.double_precision) {
    fail(ErrorCode::invalid_option, "give single_precision or double_precision, not both");
  }
  const std::vector<std::string> names = checked_names(options.feature_names, model.features());
  const ExportReport precision = precision_for(model, options);
  Header header(name, model.kind, names, precision);
  if (model.folds) fold(model.stages, *model.projection);
  for (const auto& stage : model.stages) header.add_step(*stage);
  if (model.projection) header.add_projection(*model.projection);
  model.write(header);
  const std::string& text = header.finish();
  if (!out.write(text.data(), static_cast<std::streamsize>(text.size())).flush()) {
    fail(ErrorCode::bad_file, "cannot export the model: writing failed; check the path and the free space");
  }
  return precision;
}

}  // namespace separa::detail::c
