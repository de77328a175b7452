#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace cli {

/// A column that feeds a model: one feature if numeric, an indicator for each level but the first if not.
struct Column {
  std::string name;
  bool categorical = false;
  std::vector<std::string> levels;  ///< Ascending. Empty until a pass over the file has found them.
  std::string function;             ///< "log" or "sqrt", if that is taken of the values.
  std::string unit;                 ///< The sign on every value, such as % or $; `truth_unit`; or empty.

  /// A lone level keeps its indicator, so that the model reports the column as constant.
  std::size_t first_indicator() const { return levels.size() > 1 ? 1 : 0; }
  std::size_t features() const { return categorical ? levels.size() - first_indicator() : 1; }
};

/// How a file's columns are used. Only `columns` is saved with the model. An empty name reads nothing.
struct Schema {
  std::vector<Column> columns;
  std::string label;
  std::string weights;
  std::string groups;
  std::vector<std::string> kept;  ///< Copied into the output.

  std::vector<std::string> feature_names() const {
    std::vector<std::string> names;
    for (const Column& column : columns) {
      if (!column.categorical)
        names.push_back(column.function.empty() ? column.name : column.function + "(" + column.name + ")");
      for (std::size_t k = column.first_indicator(); k < column.levels.size(); ++k) {
        names.push_back(column.name + "=" + column.levels[k]);
      }
    }
    return names;
  }

  /// The index of each feature's column.
  std::vector<std::ptrdiff_t> feature_columns() const {
    std::vector<std::ptrdiff_t> indices;
    for (const Column& column : columns)
      indices.insert(indices.end(), column.features(), &column - columns.data());
    return indices;
  }
};

/// Observations in row-major order. Each list but `values` has one entry a row, or none.
struct Rows {
  std::size_t features = 0;
  std::size_t count = 0;
  std::vector<double> values;  ///< NaN where a value is to be estimated.
  std::vector<std::string> labels;
  std::vector<std::int64_t> lines;  ///< Where each row stands in its file.
  std::vector<double> weights;
  std::vector<std::string> groups;
  std::vector<std::string> kept;  ///< The kept cells as CSV, each followed by a comma.

  const double* row(std::size_t i) const { return values.data() + i * features; }

  std::size_t bytes() const {
    return (values.size() + count + weights.size()) * sizeof(double) +
           (labels.size() + groups.size() + kept.size()) * sizeof(std::string);
  }

  /// Makes row `slot`, which may be one past the last, a copy of row i of `from`.
  void put(std::size_t slot, const Rows& from, std::size_t i) {
    features = from.features;
    if (slot == count) values.resize(++count * features);
    std::copy_n(from.row(i), features, values.data() + slot * features);
    const auto copy = [&](auto list) {
      if ((from.*list).empty()) return;
      (this->*list).resize(count);
      (this->*list)[slot] = (from.*list)[i];
    };
    copy(&Rows::labels);
    copy(&Rows::lines);
    copy(&Rows::weights);
    copy(&Rows::groups);
    copy(&Rows::kept);
  }

  void append(const Rows& from, std::size_t i) { put(count, from, i); }

  /// The rows whose index passes `test`.
  template <class Test>
  Rows where(const Test& test) const {
    std::vector<std::size_t> indices;
    for (std::size_t i = 0; i < count; ++i) {
      if (test(i)) indices.push_back(i);
    }
    Rows chosen;
    chosen.features = features;
    chosen.values.reserve(indices.size() * features);
    for (const std::size_t i : indices) chosen.append(*this, i);
    return chosen;
  }

  void clear() {
    count = 0;
    values.clear();
    labels.clear();
    lines.clear();
    weights.clear();
    groups.clear();
    kept.clear();
  }
};

inline bool has_hole(const double* first, const double* last) {
  return std::any_of(first, last, [](double value) { return std::isnan(value); });
}

inline bool has_holes(const Rows& rows) { return has_hole(rows.row(0), rows.row(rows.count)); }

using Visit = std::function<void(const Rows&)>;

}  // namespace cli
