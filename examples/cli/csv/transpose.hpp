// A file with one observation a column, turned into one with an observation a row.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "csv/record_stream.hpp"
#include "csv/table.hpp"
#include "csv/totals.hpp"
#include "csv/writer.hpp"

namespace cli {

/// Whether a first column names the features: it has words, or, under a header, numbers that no measurement
/// gives, such as distinct gene numbers or wavelengths in order.
inline bool names_features(const std::vector<std::string>& cells, const Header& header,
                           const Dialect& dialect) {
  std::vector<double> numbers;
  std::size_t words = 0;
  for (const std::string& cell : cells) {
    if (double number = 0; read_number(cell, dialect.decimal, number)) numbers.push_back(number);
    if (!is_value(cell) && !is_missing(cell)) ++words;
  }
  if (header.is_unnamed(0) || 2 * words > cells.size()) return true;
  constexpr std::size_t fewest_numbers = 10;  // Fewer measurements may well be distinct, or in order.
  if (dialect.no_header || numbers.size() < fewest_numbers ||
      std::set(numbers.begin(), numbers.end()).size() < numbers.size())
    return false;
  return std::all_of(numbers.begin(), numbers.end(), [](double x) { return x == std::floor(x); }) ||
         std::is_sorted(numbers.begin(), numbers.end()) || std::is_sorted(numbers.rbegin(), numbers.rend());
}

inline void transpose(DataFile& file) {
  RecordStream stream(file.source, file.options, {});
  const Header& header = stream.header();
  const Dialect dialect = stream.dialect();
  std::vector<std::string> lines(std::max<std::size_t>(header.extent(), 1));
  for (std::size_t j = 0; j < lines.size() && !dialect.no_header; ++j) {
    lines[j] = (header.is_unnamed(j) ? "" : csv_cell(header.spelling(j))) + ',';
  }

  std::vector<std::string> first_cells;
  std::size_t bytes = 0;
  Totals totals;
  while (const auto* records = stream.next()) {
    for (const Record& record : *records) {
      if (record.extent() == 0) continue;
      stream.check_shape(record);
      if (record.extent() > lines.size()) fail("line ", record.line, " has a cell in a column with no name");
      double first = 0;
      if (read_number(record[1], dialect.decimal, first) && totals.is_total(record[0], first, record.line))
        continue;
      for (std::size_t j = 0; j < lines.size(); ++j) lines[j].append(csv_cell(record[j])) += ',';
      first_cells.emplace_back(record[0]);
      bytes += record.content().size() + lines.size();
      if (first_cells.size() >= max_columns || bytes > Source::max_held_bytes) {
        fail("--transpose takes up to ", counted(max_columns - 1, "line"), " and 1 GiB of text");
      }
    }
  }
  if (first_cells.empty()) fail("there are no rows below the header on line ", dialect.header_line);

  std::string text;
  const bool has_names = names_features(first_cells, header, dialect);
  if (!has_names) {
    text = dialect.no_header ? "" : "name,";
    for (std::size_t j = 1; j <= first_cells.size(); ++j) text += std::to_string(j) + ',';
    text.back() = '\n';
  }
  for (std::string& line : lines) {
    line.back() = '\n';
    text += std::exchange(line, "");
  }

  file.notes.emplace_back(has_names ? "Transposed: the file's first column names the features."
                                    : "Transposed: the file's first column is taken for an observation.");
  totals.add_note(file.notes);
  file.source = Source(file.source.name() + " (transposed)", std::move(text));
  file.options.encoding.clear();
  file.options.skipped_lines = 0;
  file.options.dialect = {',', false, dialect.decimal, 1, false, false, !dialect.no_header};
}

}  // namespace cli
