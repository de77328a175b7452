// The frame of an exported header, and the functions that its users call.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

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
         bool real_is_double, bool work_is_double)
      : out_(name, real_is_double, work_is_double), input_{size_of(feature_names)}, prefix_(name) {
    for (char& c : prefix_) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
    out_.code(R"(/* $: @kind@, exported by separa.
 *
 * C99 or C++. It needs no heap, and keeps no state. The functions to call are at the end. */
#ifndef @PREFIX@_SEPARA_MODEL_H
#define @PREFIX@_SEPARA_MODEL_H

#include <math.h>

#define @PREFIX@_FEATURES @inputs@
)",
              marks({{"kind", kind}}));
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

  /// Writes a map that `write_step` knows. All that follows reads its outputs.
  template <class Map>
  void add_step(const Map& map, Index outputs) {
    const std::string step = "step" + to_text(++steps_);
    const std::string result = "x" + to_text(steps_);
    write_step(out_, step, input_, map);
    arrays_ += "\n  @work@ " + result + '[' + to_text(larger<Index>(outputs, 1)) + "];";
    calls_ += "\n  $_" + step + '(' + row_ + ", " + result + ");";
    row_ = result;
    input_ = {outputs, "@work@"};
  }

  /// Offers such a map as `$_transform`.
  template <class Map>
  void add_transform(const Map& map, Index outputs) {
    if (outputs == 0)
      fail(ErrorCode::singular, "cannot export a model that has no components or selected features");
    write_step(out_, "project", input_, map);
    interface_.emplace_back(R"(
#define @PREFIX@_COMPONENTS @outputs@

/* Writes @PREFIX@_COMPONENTS scores to z, and returns 0.
 * If x or a score is not finite, it returns -1, and z is not specified. */
static inline int $_transform(const @real@* x, @real@* z) {@arrays@
  @work@ scores[@PREFIX@_COMPONENTS];
  if (!$_is_finite(x)) return -1;@calls@
  $_project(@row@, scores);
  for (int k = 0; k < @PREFIX@_COMPONENTS; ++k) {
    z[k] = (@real@)scores[k];
    if (!isfinite(z[k])) return -1;
  }
  return 0;
}
)",
                            marks({{"outputs", to_text(outputs)}}));
  }

  /// Bayes' rule on `$_log_densities`, which scores groups with these priors. `sizes` says how many groups
  /// each class has.
  void add_classes(const std::vector<std::string>& names, Vector priors, const std::vector<Index>& sizes) {
    const bool mixture = priors.size() > size_of(names);
    for (Index k = 0; k < priors.size(); ++k) priors(k) = std::log(priors(k));
    out_.code("\n#define @PREFIX@_CLASSES @classes@\n", marks({{"classes", to_text(names.size())}}));
    out_.strings("class_names", names);
    out_.code("static inline const char* $_class_name(int k) { return $_class_names[k]; }\n\n");
    out_.list("log_priors", priors);
    if (mixture) out_.indices("subclasses", sizes);
    out_.code(R"(
/* Writes the log posteriors, up to a constant, and returns the index of the largest or -1. */
static inline int $_score(const @real@* x, @work@* scores) {@arrays@
  int best = 0;
  if (!$_is_finite(x)) return -1;@calls@
  $_log_densities(@row@, scores);
  for (int k = 0; k < @groups@; ++k) {
    if (!isfinite(scores[k])) return -1;
    scores[k] += $_log_priors[k];
  }@mixture@
  for (int k = 1; k < @PREFIX@_CLASSES; ++k) {
    if (scores[k] > scores[best]) best = k;
  }
  return best;
}
)",
              marks({{"mixture", mixture ? sum_subclasses : ""}, {"groups", to_text(priors.size())}}));
    interface_.emplace_back(R"(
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
                            marks({{"groups", to_text(priors.size())}}));
  }

  const std::string& finish() {
    for (const auto& [code, values] : interface_) out_.code(code, values);
    out_.code("\n#endif\n");
    return out_.text();
  }

 private:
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

  Source::Marks marks(Source::Marks others = {}) const {
    others.insert(others.end(), {{"arrays", arrays_}, {"calls", calls_}, {"row", row_}, {"PREFIX", prefix_}});
    return input_.marks(std::move(others));
  }

  Source out_;
  Input input_;            // What the next function reads,
  std::string row_ = "x";  // and that array's name.
  std::string prefix_;     // Of the macros.
  Index steps_ = 0;
  std::string arrays_;                                            // The declarations of the steps' outputs.
  std::string calls_;                                             // The statements that fill them.
  std::vector<std::pair<const char*, Source::Marks>> interface_;  // Functions that wait for the header's end.
};

}  // namespace separa::detail::c
