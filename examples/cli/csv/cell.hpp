// What one cell holds: a number, a missing value, or text.
#pragma once

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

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
  if (starts_with(text, minus)) text.replace(0, minus.size(), "-");
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.erase(0, 1);
  return text;
}

/// Longer text is not searched for a number. Under a wrong separator, one cell is a whole line.
constexpr std::size_t longest_respelled = 100;

/// Reads a finite number. The other decimal mark is an error, since it may group thousands.
inline bool read_number(std::string_view cell, char decimal, double& value) {
  return read_plain_number(cell, decimal, value) ||
         (cell.size() <= longest_respelled && read_plain_number(respelled(cell), decimal, value));
}

inline bool read_either_way(std::string_view cell, double& value) {
  return read_number(cell, cell.find(',') == std::string_view::npos ? '.' : ',', value);
}

inline bool is_number(std::string_view cell) {
  double value = 0;
  return read_either_way(cell, value);
}

/// The number without its thousands separators, or nothing unless `mark` parts its digits in threes.
inline std::string ungrouped(std::string_view number, std::string_view mark) {
  const std::size_t first = number.find(mark);
  const std::size_t sign = starts_with(number, "-") ? 1 : 0;
  if (first > sign + 3 || !is_digits(number.substr(sign, first - sign)) || number[sign] == '0') return "";
  std::string digits(number.substr(0, first));
  for (number.remove_prefix(first); starts_with(number, mark); number.remove_prefix(3)) {
    number.remove_prefix(mark.size());
    if (std::min(number.find_first_not_of("0123456789"), number.size()) != 3) return "";
    digits += number.substr(0, 3);
  }
  return digits.append(number);
}

/// Reads a number whose digits are grouped by any mark but the decimal one.
inline bool read_grouped_number(std::string_view cell, char decimal, double& value) {
  constexpr std::array<std::string_view, 7> marks{",", ".", "'", "’", " ", "\u00A0", "\u202F"};
  return cell.size() <= longest_respelled && std::any_of(marks.begin(), marks.end(), [&](auto mark) {
           const std::string digits = mark[0] == decimal ? "" : ungrouped(cell, mark);
           return !digits.empty() && read_number(digits, decimal, value);
         });
}

inline bool has_thousands(std::string_view cell) {
  double value = 0;
  return read_grouped_number(cell, '.', value) || read_grouped_number(cell, ',', value);
}

struct NumberAndUnit {
  std::string number;
  std::string unit;  ///< A percent or currency sign, or empty.
};

/// Parts "-$5" into "-5" and "$", and "5 %" into "5" and "%".
inline NumberAndUnit split_unit(std::string_view cell) {
  const auto unit_at = [cell](std::size_t at) {
    const auto character = first_character(cell.substr(at));
    if (character != '%' && utf8proc_category(character) != UTF8PROC_CATEGORY_SC) return std::string();
    std::size_t end = at + 1;
    while (end < cell.size() && continues_character(cell[end])) ++end;
    return std::string(cell.substr(at, end - at));
  };
  if (cell.empty()) return {};
  const std::size_t sign = cell[0] == '-' ? 1 : 0;
  if (const std::string unit = unit_at(sign); !unit.empty()) {
    return {std::string(cell.substr(0, sign)).append(trimmed(cell.substr(sign + unit.size()))), unit};
  }
  std::size_t last = cell.size() - 1;
  while (last > 0 && continues_character(cell[last])) --last;
  const std::string unit = unit_at(last);
  return {std::string(trimmed(cell.substr(0, cell.size() - unit.size()))), unit};
}

constexpr std::string_view truth_unit = "boolean";

/// Reads a number, perhaps with a percent or currency sign, or TRUE or FALSE. Money may have thousands
/// separators, and so may any number if `grouped`.
inline bool read_value(std::string_view cell, char decimal, double& value, std::string& unit,
                       bool grouped = false) {
  unit.clear();
  if (read_plain_number(cell, decimal, value)) return true;
  if (cell.size() > longest_respelled) return false;
  for (const std::string_view word : {"TRUE", "True", "true", "FALSE", "False", "false"}) {
    if (cell != word) continue;
    value = word.size() == 4 ? 1 : 0;
    unit = truth_unit;
    return true;
  }
  const NumberAndUnit parts = split_unit(cell);
  unit = parts.unit;
  if (read_number(parts.number, decimal, value)) return true;
  const bool is_money = !unit.empty() && unit != "%";
  return (grouped || is_money) && read_grouped_number(parts.number, decimal, value);
}

inline bool is_value(std::string_view cell) {
  double value = 0;
  std::string unit;
  return read_value(cell, '.', value, unit) ||
         (cell.find_first_of(".,") != std::string_view::npos && read_value(cell, ',', value, unit));
}

/// Empty, or the way that R, pandas, SQL, spreadsheets or UCI's files write "no value".
inline bool is_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 9> spellings{"",     "na",   "n/a",  "nan", "-nan",
                                                      "null", "#n/a", "<na>", "?"};
  return std::find(spellings.begin(), spellings.end(), folded(cell)) != spellings.end();
}

/// What stands for a missing value: the usual marks, and those of --na. A number does so in any spelling.
class MissingMarks {
 public:
  explicit MissingMarks(const std::vector<std::string>& marks) {
    for (const std::string& mark : marks) {
      words_.push_back(folded(mark));
      if (double value = 0; read_either_way(mark, value)) numbers_.push_back(value);
    }
  }

  bool has_numbers() const { return !numbers_.empty(); }
  bool has(double value) const {
    return std::find(numbers_.begin(), numbers_.end(), value) != numbers_.end();
  }

  bool has(std::string_view cell) const {
    if (double value = 0; read_either_way(cell, value)) return has(value);
    return is_missing(cell) || std::find(words_.begin(), words_.end(), folded(cell)) != words_.end();
  }

 private:
  std::vector<std::string> words_;
  std::vector<double> numbers_;
};

}  // namespace cli
