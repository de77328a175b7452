// What one cell holds: a number, a missing value, or text.
#pragma once

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <string_view>

#include "csv/text.hpp"

namespace cli {

inline bool read_plain_number(std::string_view text, char decimal, double& value) {
  const char* const end = text.data() + text.size();
  const fast_float::parse_options format(fast_float::chars_format::general, decimal);
  const auto [stop, error] = fast_float::from_chars_advanced(text.data(), end, value, format);
  return error == std::errc() && stop == end && std::isfinite(value);
}

/// The cell without a leading plus, a typographic minus or no-break spaces around it.
inline std::string respelled(std::string_view cell) {
  constexpr std::string_view minus = "−";
  std::string text = normalized(cell);
  if (text.compare(0, minus.size(), minus) == 0) text.replace(0, minus.size(), "-");
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.erase(0, 1);
  return text;
}

/// Reads a finite number. The other decimal mark is an error, since it may group thousands.
inline bool read_number(std::string_view cell, char decimal, double& value) {
  constexpr std::size_t longest_respelled = 100;  // Under a wrong separator, one cell is a whole line.
  return read_plain_number(cell, decimal, value) ||
         (cell.size() <= longest_respelled && read_plain_number(respelled(cell), decimal, value));
}

inline bool is_number(std::string_view cell) {
  double value = 0;
  return read_number(cell, cell.find(',') == std::string_view::npos ? '.' : ',', value);
}

/// Empty, or the way that R, pandas, SQL, spreadsheets or UCI's files write "no value".
inline bool is_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 9> spellings{"",     "na",   "n/a",  "nan", "-nan",
                                                      "null", "#n/a", "<na>", "?"};
  return std::find(spellings.begin(), spellings.end(), folded(cell)) != spellings.end();
}

}  // namespace cli
