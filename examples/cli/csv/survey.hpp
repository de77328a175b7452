// What the first rows show of a column: that it identifies the rows, or that it holds text.
#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "csv/cell.hpp"
#include "csv/records.hpp"

namespace cli {

class ColumnSurvey {
 public:
  ColumnSurvey(const std::vector<Record>& records, std::size_t position, const MissingMarks& marks) {
    for (const Record& record : records) {
      const std::string_view cell = record[position];
      if (!marks.has(cell)) {
        (is_meant_as_number(cell) ? values_ : words_).push_back(cell);
      } else if (first_gap_ == 0 && record.extent() > 0) {
        first_gap_ = record.line;
      }
    }
  }

  /// A column of measurements may be mostly one or two words, such as "< LOD".
  bool is_text() const {
    constexpr std::size_t most_marks = 3;
    constexpr std::size_t fewest_measurements = 5;
    return words_.size() > values_.size() &&
           (distinct(words_) > most_marks || distinct(values_) < fewest_measurements);
  }

  const std::vector<std::string_view>& words() const { return words_; }
  /// The line of the first missing value, or 0.
  std::int64_t first_gap() const { return first_gap_; }

  /// Whether its indicators would be features: a few levels, each of several rows.
  bool has_few_levels() const {
    constexpr std::size_t most_levels = 20;
    const std::size_t levels = distinct(words_) + distinct(values_);
    const auto is_number_and_unit = [](std::string_view word) { return std::isdigit(word[0] & 0x7F) != 0; };
    const bool may_be_amounts =
        levels > most_levels / 2 && std::all_of(words_.begin(), words_.end(), is_number_and_unit);
    return levels <= most_levels && 2 * levels <= words_.size() + values_.size() && !may_be_amounts;
  }

  /// Whole numbers that only rise, mostly by 1.
  bool counts_rows() const {
    constexpr std::size_t fewest_rows = 10;  // Fewer may be a small example's measurements.
    const std::vector<double> numbers = whole_numbers();
    std::size_t unit_steps = 0;
    for (std::size_t i = 1; i < numbers.size(); ++i) {
      if (numbers[i] <= numbers[i - 1]) return false;
      unit_steps += numbers[i] - numbers[i - 1] == 1 ? 1U : 0U;
    }
    return numbers.size() >= fewest_rows && 3 * unit_steps >= 2 * numbers.size();
  }

  /// Whole numbers that count the rows, or that stand under an identifier's name.
  bool is_identifier(const std::string& name) const {
    return !is_text() && !whole_numbers().empty() &&
           (counts_rows() || is_called_id(name) ||
            (may_be_called_id(name) && distinct(values_) == values_.size()));
  }

  static bool is_called_id(const std::string& name) {
    constexpr std::array<std::string_view, 14> names{
        "identifier", "rowname",   "rownames", "rowid",  "rownumber", "rownum",     "sampleid",
        "subjectid",  "patientid", "caseid",   "userid", "recordid",  "customerid", "samplecodenumber"};
    const std::vector<std::string> words = words_in(name);
    return !words.empty() && (words.front() == "id" || words.back() == "id" || spells(words, names));
  }

 private:
  /// None unless all are.
  std::vector<double> whole_numbers() const {
    std::vector<double> numbers;
    for (const std::string_view cell : values_) {
      double value = 0;
      if (!read_either_way(cell, value) || value != std::floor(value)) return {};
      numbers.push_back(value);
    }
    return numbers;
  }

  /// Also 1,234.5, (5) and 5-. They are refused one by one, since leaving their column out would be no
  /// remedy.
  static bool is_meant_as_number(std::string_view cell) {
    if (cell.size() > 2 && cell.front() == '(' && cell.back() == ')') cell = cell.substr(1, cell.size() - 2);
    if (cell.size() > 1 && cell.back() == '-') cell.remove_suffix(1);
    return is_value(cell) || has_thousands(cell);
  }

  static std::size_t distinct(const std::vector<std::string_view>& cells) {
    return std::set(cells.begin(), cells.end()).size();
  }

  /// "row", "names" for row.names, row_names and rowNames.
  static std::vector<std::string> words_in(const std::string& name) {
    std::vector<std::string> words;
    unsigned char previous = ' ';
    const auto is_letter = [](unsigned char c) { return std::isalnum(c) != 0 || c > 0x7F; };
    for (const char byte : name) {
      const auto c = static_cast<unsigned char>(byte);
      const bool starts_word = !is_letter(previous) || (std::isupper(c) != 0 && std::islower(previous) != 0);
      if (is_letter(c) && starts_word) words.emplace_back();
      if (is_letter(c)) words.back() += static_cast<char>(std::tolower(c));
      previous = c;
    }
    return words;
  }

  template <std::size_t Size>
  static bool spells(const std::vector<std::string>& words, const std::array<std::string_view, Size>& names) {
    std::string joined;
    for (const std::string& word : words) joined += word;
    return std::find(names.begin(), names.end(), joined) != names.end();
  }

  /// These name measurements too, such as NO, the gas. An identifier's values do not repeat.
  static bool may_be_called_id(const std::string& name) {
    constexpr std::array<std::string_view, 20> names{"",         "index",        "idx",         "row",
                                                     "no",       "nr",           "obs",         "observation",
                                                     "case",     "caseno",       "record",      "sample",
                                                     "subject",  "patient",      "participant", "serial",
                                                     "serialno", "serialnumber", "sampleno",    "casenumber"};
    return spells(words_in(name), names);
  }

  std::vector<std::string_view> values_;
  std::vector<std::string_view> words_;
  std::int64_t first_gap_ = 0;
};

}  // namespace cli
