// Predictions as CSV, whether of new rows or of left-out ones.
#pragma once

#include <string>
#include <vector>

#include "csv/writer.hpp"
#include "fitting.hpp"

namespace cli {

inline void append_prediction_names(std::vector<std::string>& names,
                                    const std::vector<std::string>& classes) {
  names.emplace_back("predicted");
  for (const std::string& name : classes) names.push_back("p_" + name);
}

/// Ends a line with the class and the posteriors of row i.
inline void append_prediction(std::string& line, const std::vector<std::string>& classes,
                              const Predictions& predictions, std::size_t i) {
  line += text_cell(classes[predictions.classes[i]]) + ',';
  append_numbers(line, predictions.posteriors.row(i), predictions.posteriors.columns);
}

/// The file that --predictions writes.
class PredictionsFile {
 public:
  PredictionsFile(const Schema& schema, std::vector<std::string> classes, bool has_folds)
      : classes_(std::move(classes)) {
    std::vector<std::string> names = schema.kept;
    names.emplace_back("line");
    if (has_folds) names.emplace_back("fold");
    names.emplace_back("actual");
    append_prediction_names(names, classes_);
    text_ = header_line(names);
  }

  void add(const Rows& rows, const Predictions& predictions, const std::vector<std::ptrdiff_t>& folds) {
    for (std::size_t i = 0; i < rows.count; ++i) {
      if (!rows.kept.empty()) text_ += rows.kept[i];
      text_ += std::to_string(rows.lines[i]) + ',';
      if (!folds.empty()) text_ += std::to_string(folds[i] + 1) + ',';
      text_ += text_cell(rows.labels[i]) + ',';
      append_prediction(text_, classes_, predictions, i);
    }
  }

  std::string text() && { return std::move(text_); }

 private:
  std::vector<std::string> classes_;
  std::string text_;
};

}  // namespace cli
