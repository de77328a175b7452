#pragma once

#include <csv.h>

#include <array>
#include <charconv>
#include <string>
#include <string_view>

#include "csv/cell.hpp"

namespace cli {

/// A cell that a spreadsheet shows as text: an apostrophe disarms what it would run as a formula.
inline std::string text_cell(std::string text) {
  const bool is_formula = text.find_first_of("=+-@\t\r") == 0 && !is_number(text);
  if (is_formula) text.insert(0, "'");
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::string quoted(csv_write(nullptr, 0, text.data(), text.size()), '\0');
  csv_write(quoted.data(), quoted.size(), text.data(), text.size());
  return quoted;
}

/// Appends the shortest digits that read back as `value`.
inline void append_number(std::string& line, double value) {
  std::array<char, 32> digits{};
  line.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
}

}  // namespace cli
