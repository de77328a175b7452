#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace cli {

/// A column that feeds a model: one feature if numeric, an indicator for each level but the first if not.
struct Column {
  std::string name;
  bool categorical = false;
  std::vector<std::string> levels;  ///< Ascending. Empty until a pass over the file has found them.

  /// A lone level keeps its indicator, so that the model reports the column as constant.
  std::size_t first_indicator() const { return levels.size() > 1 ? 1 : 0; }
  std::size_t features() const { return categorical ? levels.size() - first_indicator() : 1; }
};

/// How a file's columns become a model's features. It is saved with the model.
struct Schema {
  std::vector<Column> columns;
  std::string label;  ///< Empty when no labels are read.

  std::vector<std::string> feature_names() const {
    std::vector<std::string> names;
    for (const Column& column : columns) {
      if (!column.categorical) names.push_back(column.name);
      for (std::size_t k = column.first_indicator(); k < column.levels.size(); ++k) {
        names.push_back(column.name + "=" + column.levels[k]);
      }
    }
    return names;
  }
};

/// Observations in row-major order.
struct Rows {
  std::size_t features = 0;
  std::size_t count = 0;
  std::vector<double> values;
  std::vector<std::string> labels;  ///< One a row, or none.
  std::vector<std::int64_t> lines;  ///< Where each row stands in its file.

  std::size_t bytes() const {
    return (values.size() + count) * sizeof(double) + labels.size() * sizeof(std::string);
  }

  void clear() {
    count = 0;
    values.clear();
    labels.clear();
    lines.clear();
  }
};

}  // namespace cli
