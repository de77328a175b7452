// The tables and notes that models' summaries are made of. Each begins with a blank line.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "separa/detail/core/input/labels.hpp"
#include "separa/detail/modules/text/prose.hpp"
#include "separa/report.hpp"

namespace separa::detail {

/// So that a summary fits about one screen.
inline constexpr Index most_lines = 15;
inline constexpr Index most_axes = 10;
inline constexpr Index most_columns = 5;

template <class Dense>
Matrix first_columns(const Dense& m) {
  return m.leftCols(smaller(m.cols(), most_columns)).template cast<double>();
}

inline Cells numbered(const char* prefix, Index count) {
  Cells names;
  for (Index j = 1; j <= count; ++j) names.push_back(prefix + to_text(j));
  return names;
}

inline std::string shape_text(double rows, Index features) {
  return rounded(rows) + " rows, " + counted(features, "feature", "features");
}

/// A table that shows some of `total` lines, and says so.
template <class = OnDemand>
std::string excerpt(const std::vector<Cells>& rows, Index total, const char* others) {
  const Index left_out = total - (size_of(rows) - 1);
  return '\n' + table(rows) + (left_out > 0 ? "... and " + to_text(left_out) + " " + others + '\n' : "");
}

/// The title, and a line for each class with perhaps one more column.
template <class Model>
std::string class_table(const char* title, const Model& model, const char* head = nullptr,
                        const std::function<std::string(Index)>& cell = {}) {
  std::vector<Cells> rows{{"class", "rows", "prior"}};
  if (cell) rows.back().emplace_back(head);
  for (const Index k : largest(model.counts(), most_lines)) {
    rows.push_back({namer_of(model.classes())(k), rounded(model.counts()(k)), rounded(model.priors()(k))});
    if (cell) rows.back().push_back(cell(k));
  }
  return title + (": " + shape_text(model.counts().sum(), model.features())) + ", " +
         to_text(model.classes().size()) + " classes\n" +
         excerpt(rows, model.counts().size(), "more, none larger");
}

template <class = OnDemand>
std::string axis_table(const char* prefix, const char* head, const Vector& values, const Vector& shares) {
  if (values.size() == 0) {
    return "\nThere is no direction to report: nothing varies that this model looks for.\n";
  }
  std::vector<Cells> rows{{"", head, "share", "cumulative"}};
  const Cells names = numbered(prefix, smaller<Index>(values.size(), most_axes));
  double sum = 0;
  for (Index j = 0; j < size_of(names); ++j) {
    sum += shares(j);
    rows.push_back({at(names, j), rounded(values(j)), percent(shares(j)), percent(sum)});
  }
  return excerpt(rows, values.size(), "more");
}

/// The rows of `values` for the features with the largest entries in `weights`.
template <class = OnDemand>
std::string feature_table(const char* corner, Cells heads, const Matrix& values, const Matrix& weights,
                          const FeatureNames& names) {
  if (heads.empty()) return "";
  heads.insert(heads.begin(), corner);
  std::vector<Cells> rows{heads};
  Vector sizes(weights.rows());
  for (Index j = 0; j < sizes.size(); ++j) sizes(j) = largest_magnitude(row_of(weights, j));
  for (const Index j : largest(sizes, most_lines)) {
    Cells& row = rows.emplace_back(1, names(j));
    for (Index k = 0; k < values.cols(); ++k) row.push_back(rounded(values(j, k)));
  }
  return excerpt(rows, values.rows(), "more, of less weight");
}

/// The amounts and the scale, in one sentence.
inline std::string choices_text(const FitReport& report) {
  Cells acts;
  if (report.shrinkage > 0) acts.push_back("shrank the covariance by " + rounded(report.shrinkage));
  const auto [least, most] = std::minmax_element(report.pooling.begin(), report.pooling.end());
  if (!report.pooling.empty() && *most > 0) {
    const std::string range = rounded(*least) == rounded(*most) ? "" : " to " + rounded(*most);
    acts.push_back("pooled the classes' covariances by " + rounded(*least) + range);
  }
  if (report.score_scale != 1) {
    acts.push_back("scaled the scores by " + rounded(report.score_scale) + " to calibrate the posteriors");
  }
  if (acts.empty()) return "";
  std::string text = report.validated_rows > 0
                         ? "Rows are few, so the fit left out " + to_text(report.validated_rows) +
                               " of them in turn, and from that it "
                         : "The fit ";
  for (Index i = 0; i < size_of(acts); ++i)
    text += (i == 0 ? "" : i + 1 < size_of(acts) ? ", " : " and ") + at(acts, i);
  return text + ".\n";
}

/// What the fit did about awkward data, if anything.
template <class = OnDemand>
std::string report_text(const FitReport& report, const FeatureNames& names) {
  std::string text;
  if (!report.ignored_features.empty()) {
    text += "Constant, and ignored: " + listed(report.ignored_features, names) + ".\n";
  }
  if (!report.separating_features.empty()) {
    text +=
        "Constant within classes, but not between them: " + listed(report.separating_features, names) + ".\n";
  }
  if (report.separating_directions > 0) {
    text += counted(report.separating_directions, "combination of features separates",
                    "combinations of features separate") +
            " classes perfectly.\n";
  }
  if (report.iterations > 0) {
    text += "Missing values were estimated in " + counted(report.iterations, "step", "steps") + " of EM" +
            (report.converged ? ".\n" : ", which had not yet converged.\n");
  }
  if (!report.unpaired_features.empty()) {
    text += "No row has values in both " + names(report.unpaired_features.front()) + " and " +
            names(report.unpaired_features.back()) + ", so their correlation is not measured.\n";
  }
  if (report.unresolved_directions > 0) {
    text += "The class means differ along " +
            counted(report.unresolved_directions, "combination of features that was",
                    "combinations of features that were") +
            " dropped, because moments alone cannot measure so faint a variance; fit from the rows.\n";
  }
  if (!report.rare_features.empty()) {
    text += "Varying in only one row of some class, and taken to be uncorrelated there: " +
            listed(report.rare_features, names) + ".\n";
  }
  text += choices_text(report);
  return text.empty() ? text : '\n' + text;
}

}  // namespace separa::detail
