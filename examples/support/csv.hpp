// Reads the examples' data files: a header, then rows of numbers or NA, with no delimiter inside a cell.
// For CSV files in general, use the separa command.
#pragma once

#include <Eigen/Core>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace example {

struct Table {
  std::vector<std::string> names;  ///< of X's columns
  Eigen::MatrixXd X;
  std::vector<std::string> y;  ///< the column named "label"; empty where there is none
};

/// A line's cells, without the quotes around them.
inline std::vector<std::string> split(const std::string& line, char delimiter) {
  std::vector<std::string> cells;
  std::istringstream stream(line);
  for (std::string cell; std::getline(stream, cell, delimiter);) {
    if (!cell.empty() && cell.front() == '"') std::istringstream(cell) >> std::quoted(cell);
    cells.push_back(cell);
  }
  return cells;
}

inline Table read_csv(const std::string& path, char delimiter = ',') {
  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line)) throw std::runtime_error("cannot read " + path);

  Table table;
  table.names = split(line, delimiter);
  const std::size_t columns = table.names.size();
  const bool labeled = columns > 0 && table.names.back() == "label";
  if (labeled) table.names.pop_back();

  std::vector<double> values;
  Eigen::Index rows = 0;
  for (; std::getline(file, line); ++rows) {
    const std::vector<std::string> cells = split(line, delimiter);
    const auto fail = [&](const char* what) {
      throw std::runtime_error(path + ", line " + std::to_string(rows + 2) + ": " + what);
    };
    if (cells.size() != columns) fail("the number of cells differs from the header's");
    for (std::size_t j = 0; j < table.names.size(); ++j) {
      const char* text = cells[j] == "NA" ? "nan" : cells[j].c_str();
      char* end = nullptr;
      values.push_back(std::strtod(text, &end));
      if (cells[j].empty() || *end != '\0') fail("a feature is not a number");
    }
    if (labeled) table.y.push_back(cells.back());
  }
  const auto features = static_cast<Eigen::Index>(table.names.size());
  using ByRows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  table.X = Eigen::Map<const ByRows>(values.data(), rows, features);
  return table;
}

}  // namespace example
