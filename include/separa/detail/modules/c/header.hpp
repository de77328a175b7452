// The frame of an exported header, and the functions that its users call.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "separa/detail/core/scoring/constants.hpp"
#include "separa/detail/modules/c/options.hpp"
#include "separa/detail/modules/c/steps.hpp"

namespace separa::detail::c {

/// A header lists every feature by name.
inline constexpr Index most_features = 1 << 20;

/// A leading, trailing or double underscore would make names that C and C++ reserve.
inline void require_identifier(const std::string& name) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const auto is_allowed = [&](char c) { return is_letter(c) || (c >= '0' && c <= '9') || c == '_'; };
  if (name.empty() || !is_letter(name.front()) || !std::all_of(name.begin(), name.end(), is_allowed) ||
      (name + '_').find("__") != std::string::npos) {
    fail(ErrorCode::invalid_option, AtOption{"name"}, "cannot export a model under the name ",
         string_literal(name),
         ": it must start with a letter, and hold only ASCII letters, digits, and single underscores between "
         "them");
  }
}

/// Writes a header from top to bottom: any steps, then what the model can do with the last step's output.
class Header {
 public:
  /// `kind` says what the model is, in the library's own words.
  Header(const std::string& name, const char* kind, const std::vector<std::string>& feature_names,
         ExportReport precision)
      : out_(name, precision.takes_double, precision.computes_in_double),
        input_{size_of(feature_names)},
        unprojected_(input_),
        prefix_(name) {
    for (char& c : prefix_) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
    out_.code(R"(/* $: @kind@, exported by separa.
 *
 * C99 or C++. It needs no heap, and keeps no state. The functions to call are at the end. */
#ifndef @PREFIX@_SEPARA_MODEL_H
#define @PREFIX@_SEPARA_MODEL_H

#include <math.h>
@guard@
/* What the functions take and give. */
typedef @real@ $_real;

#define @PREFIX@_FEATURES @inputs@
)",
              marks({{"kind", kind}, {"guard", precision.computes_in_double ? double_guard : ""}}));
    out_.strings("feature_names", feature_names);
    out_.code(R"(static inline const char* $_feature_name(int j) { return $_feature_names[j]; }

static inline int $_is_finite(const @real@* x) {
  for (int j = 0; j < @PREFIX@_FEATURES; ++j) {
    if (!isfinite(x[j])) return 0;
  }
  return 1;
}
)",
              marks());
  }

  Source& out() { return out_; }
  const Input& input() const { return input_; }
  const Input& unprojected() const { return unprojected_; }

  /// All that follows reads the stage's outputs.
  void add_step(const Stage& stage) {
    const std::string step = "step" + to_text(steps_ + 1);
    stage.write(out_, step, input_);
    add_call(step, stage.outputs());
    unprojected_ = input_;
    unprojected_row_ = row_;
  }

  /// The last step, whose tables are named `$_project_`. Distances read its input too.
  void add_projection(const Affine& map) {
    map.write(out_, "project", input_);
    add_call("project", map.biases.size());
  }

  /// A function for the header's end, where its users look. "@arrays@" and "@calls@" apply the steps to x,
  /// which leaves their outputs in "@row@", and the projection's input in "@unprojected@".
  void add_function(const char* code, Marks values = {}) {
    interface_.emplace_back(code, marks(std::move(values)));
  }

  /// Offers the last step's outputs as `$_transform`, times a factor and plus any offsets.
  void add_transform(double factor = 1, const Vector& offsets = {}) {
    if (input_.size == 0)
      fail(ErrorCode::singular, "cannot export a model that has no components or selected features");
    std::string score = "@row@[k]";
    if (offsets.size() > 0) {
      out_.code("\n");
      out_.list("transform_offsets", offsets);
      score = '(' + out_.number(factor) + " * @row@[k] + $_transform_offsets[k])";
    }
    add_function(R"(
#define @PREFIX@_COMPONENTS @inputs@

/* Writes @PREFIX@_COMPONENTS scores to z, and returns 0.
 * If x or a score is not finite, it returns -1, and z is not specified. */
static inline int $_transform(const @real@* x, @real@* z) {@arrays@
  if (!$_is_finite(x)) return -1;@calls@
  for (int k = 0; k < @PREFIX@_COMPONENTS; ++k) {
    z[k] = (@real@)@score@;
    if (!isfinite(z[k])) return -1;
  }
  return 0;
}
)",
                 {{"score", score}});
  }

  /// Bayes' rule on `$_log_densities`, which scores groups with these priors, after the report's calibration.
  /// `sizes` says how many groups each class has.
  void add_classes(const std::vector<std::string>& names, const Vector& priors, const FitReport& report,
                   const std::vector<Index>& sizes) {
    const bool mixture = priors.size() > size_of(names);
    Vector constants(priors.size());
    for (Index k = 0; k < priors.size(); ++k) constants(k) = score_constant(report, priors, k);
    out_.code("\n#define @PREFIX@_CLASSES @classes@\n", marks({{"classes", to_text(names.size())}}));
    out_.strings("class_names", names);
    out_.code("static inline const char* $_class_name(int k) { return $_class_names[k]; }\n\n");
    out_.list("score_constants", constants);
    if (mixture) out_.indices("subclasses", sizes);
    out_.code(R"(
/* Writes the log posteriors, up to a constant, and returns the index of the largest or -1. */
static inline int $_score(const @real@* x, @work@* scores) {@arrays@
  int best = 0;
  if (!$_is_finite(x)) return -1;@calls@
  $_log_densities(@row@, scores);
  for (int k = 0; k < @groups@; ++k) {
    if (!isfinite(scores[k])) return -1;
    scores[k] = @scale@ * scores[k] + $_score_constants[k];
  }@mixture@
  for (int k = 1; k < @PREFIX@_CLASSES; ++k) {
    if (scores[k] > scores[best]) best = k;
  }
  return best;
}
)",
              marks({{"scale", out_.number(report.score_scale)},
                     {"mixture", mixture ? sum_subclasses : ""},
                     {"groups", to_text(priors.size())}}));
    add_function(R"(
/* The index of the likeliest class, or -1 if x is not finite or so large that a score overflows. */
static inline int $_predict(const @real@* x) {
  @work@ scores[@groups@];
  return $_score(x, scores);
}

/* The same, and writes @PREFIX@_CLASSES posterior probabilities unless it returns -1. */
static inline int $_predict_proba(const @real@* x, @real@* proba) {
  @work@ scores[@groups@];
  @work@ top;
  @work@ total = 0;
  const int best = $_score(x, scores);
  if (best < 0) return -1;
  top = scores[best];
  for (int k = 0; k < @PREFIX@_CLASSES; ++k) {
    scores[k] = exp@f@(scores[k] - top);
    total += scores[k];
  }
  for (int k = 0; k < @PREFIX@_CLASSES; ++k) proba[k] = (@real@)(scores[k] / total);
  return best;
}
)",
                 {{"groups", to_text(priors.size())}});
  }

  const std::string& finish() {
    for (const auto& [code, values] : interface_) out_.code(code, values);
    out_.code("\n#endif\n");
    return out_.text();
  }

 private:
  static constexpr const char* double_guard = R"(#include <float.h>

#if DBL_MANT_DIG < 53
#error "$ needs a double of 64 bits, which this compiler lacks"
#endif
)";

  void add_call(const std::string& step, Index outputs) {
    const std::string result = "x" + to_text(++steps_);
    arrays_ += "\n  @work@ " + result + (outputs > 0 ? '[' + to_text(outputs) + "];" : "[1] = {0};");
    calls_ += "\n  $_" + step + '(' + row_ + ", " + result + ");";
    row_ = result;
    input_ = {outputs, "@work@"};
  }

  static constexpr const char* sum_subclasses = R"(
  /* Each class is the sum of its subclasses. */
  for (int k = 0, first = 0; k < @PREFIX@_CLASSES; first += $_subclasses[k++]) {
    const @work@* own = scores + first;
    @work@ top = own[0];
    @work@ total = 1;
    for (int r = 1; r < $_subclasses[k] && isfinite(top); ++r) {
      const @work@ ratio = exp@f@(-fabs@f@(own[r] - top));
      total = own[r] > top ? total * ratio + 1 : total + ratio;
      if (own[r] > top) top = own[r];
    }
    scores[k] = top + log@f@(total);
  })";

  Marks marks(Marks others = {}) const {
    others.insert(others.end(), {{"arrays", arrays_},
                                 {"calls", calls_},
                                 {"row", row_},
                                 {"unprojected", unprojected_row_},
                                 {"PREFIX", prefix_}});
    return input_.marks(std::move(others));
  }

  Source out_;
  Input input_;            // What the next function reads,
  std::string row_ = "x";  // and that array's name.
  Input unprojected_;      // The same before any projection.
  std::string unprojected_row_ = "x";
  std::string prefix_;  // Of the macros.
  Index steps_ = 0;
  std::string arrays_;                                    // The declarations of the steps' outputs.
  std::string calls_;                                     // The statements that fill them.
  std::vector<std::pair<const char*, Marks>> interface_;  // Functions that wait for the header's end.
};

}  // namespace separa::detail::c
