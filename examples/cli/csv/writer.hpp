#pragma once

#include <csv.h>

#include <array>
#include <charconv>
#include <string>
#include <string_view>
#include <vector>

#include "csv/cell.hpp"

namespace cli {

/// In quotes, if it needs them.
inline std::string csv_cell(std::string_view text) {
  if (text.find_first_of(",;\"\t\r\n") == std::string_view::npos) return std::string(text);
  std::string quoted(csv_write(nullptr, 0, text.data(), text.size()), '\0');
  csv_write(quoted.data(), quoted.size(), text.data(), text.size());
  return quoted;
}

/// A cell that a spreadsheet shows as text: an apostrophe disarms what it would run as a formula.
inline std::string text_cell(const std::string& text) {
  const bool is_formula = text.find_first_of("=+-@\t\r") == 0 && !is_number(text);
  return csv_cell(is_formula ? "'" + text : text);
}

inline std::string header_line(const std::vector<std::string>& names) {
  std::string line;
  for (const std::string& name : names) line += text_cell(name) + ',';
  line.back() = '\n';
  return line;
}

/// Appends the shortest digits that read back as `value`.
inline void append_number(std::string& line, double value) {
  std::array<char, 32> digits{};
  line.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
}

/// Ends a line with these numbers.
inline void append_numbers(std::string& line, const double* values, std::size_t count) {
  for (std::size_t j = 0; j < count; ++j) {
    append_number(line, values[j]);
    line += ',';
  }
  line.back() = '\n';
}

}  // namespace cli
