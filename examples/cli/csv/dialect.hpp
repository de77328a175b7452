// Finds the separator, the header row and the decimal mark from the head of a file.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_set>
#include <vector>

#include "csv/cell.hpp"
#include "csv/options.hpp"
#include "csv/records.hpp"

namespace cli {

template <class Test>
std::size_t count_cells(const Record& row, std::size_t first, Test test) {
  std::size_t count = 0;
  for (std::size_t j = first; j < row.size; ++j) count += test(row[j]) ? 1U : 0U;
  return count;
}

inline std::size_t count_numbers(const Record& row) { return count_cells(row, 0, is_number); }

/// The head of a file, split at one candidate separator.
class Reading {
 public:
  Reading(std::string_view head, const Dialect& given) : reader_(given.separator), dialect_(given) {
    for (const Record& row : reader_.read(head, false)) {
      if (row.line >= given.header_line && rows_.size() < max_rows) rows_.push_back(row);
    }
    if (rows_.empty()) return;
    width_ = usual_width();
    if (given.header_line == 0) find_header();
    dialect_.header_line = rows_[header_].line;
    dialect_.row_names = !given.no_header && names_all_but_first_column(header_);
    for (const Record& row : rows_) numbers_ += row.extent() == width_ ? count_numbers(row) : 0;
    has_names_ = numbers_ > 0 && !given.no_header && count_numbers(rows_[header_]) == 0;
  }

  /// The right separator gives numbers under names, and more numbers than a wrong one.
  std::tuple<bool, std::size_t, std::size_t> merit() const { return {has_names_, numbers_, width_}; }

  std::size_t width() const { return width_; }

  Dialect dialect(const std::vector<std::string>& expected_names) const {
    if (rows_.empty())
      fail("no table found: the input is empty, or a quote in its first row is never closed");
    Dialect found = dialect_;
    if (found.decimal == 0) found.decimal = find_decimal();
    if (header_was_found_ && !found.no_header && looks_like_data(rows_[header_], expected_names)) {
      fail("line ", found.header_line,
           " holds numbers where column names should be. Give --no-header if it is data, ",
           "or --header-line N for the line with the names");
    }
    return found;
  }

 private:
  static constexpr std::size_t max_rows = 200;

  /// The first cell does not count: an index column has no name.
  static std::size_t count_names(const Record& row) {
    return count_cells(row, 1, [](std::string_view cell) { return !cell.empty(); });
  }

  /// The row width that accounts for the most cells.
  std::size_t usual_width() const {
    std::map<std::size_t, std::size_t> cells;
    for (const Record& row : rows_) cells[row.extent()] += row.extent();
    const auto fewer = [](const auto& a, const auto& b) { return a.second < b.second; };
    return std::max_element(cells.rbegin(), cells.rend(), fewer)->first;
  }

  /// Titles are narrower than the table, and group names above the header are sparser than it.
  void find_header() {
    header_was_found_ = true;
    if (dialect_.no_header) {
      while (rows_[header_].extent() < width_ && count_numbers(rows_[header_]) == 0) ++header_;
      return;
    }
    while (rows_[header_].extent() < width_) ++header_;
    const auto is_names = [this](std::size_t i) { return i < rows_.size() && count_numbers(rows_[i]) == 0; };
    // A header with a name too few is still the header; the table then says which column lacks one.
    if (!is_names(header_) && header_ > 0 && is_names(header_ - 1) &&
        rows_[header_ - 1].extent() + 1 == width_ && width_ > 2 &&
        rows_[header_ - 1].line + 1 == rows_[header_].line && !has_new_word(header_)) {
      --header_;
    }
    while (is_names(header_ + 1) && count_names(rows_[header_ + 1]) > count_names(rows_[header_])) ++header_;
  }

  /// Whether row i has a word above a number, as a header of partly numeric names does.
  bool has_new_word(std::size_t i) const {
    for (std::size_t j = 0; i + 1 < rows_.size() && j < width_; ++j) {
      if (is_number(rows_[i + 1][j]) && !is_number(rows_[i][j]) && !is_missing(rows_[i][j])) return true;
    }
    return false;
  }

  /// Row names are distinct words or whole numbers, which tells them from a measurement.
  bool names_all_but_first_column(std::size_t header) const {
    if (rows_[header].size + 1 != width_) return false;
    std::unordered_set<std::string_view> seen;
    for (std::size_t i = header + 1; i < rows_.size(); ++i) {
      const std::string_view name = rows_[i][0];
      const bool is_fraction = is_number(name) && name.find_first_of(".,") != std::string_view::npos;
      if (is_fraction || !seen.insert(name).second) return false;
    }
    return true;
  }

  /// What pandas writes above an array: an empty cell, then 0, 1, 2, ...
  static bool counts_columns(const Record& row) {
    for (std::size_t j = 1; j < row.size; ++j) {
      if (row[j] != std::to_string(j - 1)) return false;
    }
    return row[0].empty();
  }

  /// Numbers may be names, such as wavelengths, but then something must vouch for the row.
  bool looks_like_data(const Record& row, const std::vector<std::string>& expected_names) const {
    if (count_numbers(row) == 0 || has_new_word(header_) || counts_columns(row)) return false;
    std::unordered_set<std::string> cells;
    for (std::size_t j = 0; j < row.size; ++j) cells.insert(folded(row[j]));
    const auto is_present = [&](const std::string& name) { return cells.count(folded(name)) > 0; };
    const bool vouch =
        expected_names.size() > 1 || (expected_names.size() == 1 && !is_number(expected_names[0]));
    return !vouch || !std::all_of(expected_names.begin(), expected_names.end(), is_present);
  }

  /// 1,234 or 12.345: a fraction with one mark, thousands with the other.
  static bool may_group_thousands(std::string_view number, std::size_t mark) {
    const std::size_t first = number.find_first_of("0123456789");
    return first < mark && number[first] != '0' && mark - first <= 3 && number.size() == mark + 4 &&
           number.find_first_of("eE") == std::string_view::npos;
  }

  char find_decimal() const {
    std::map<char, std::size_t> votes{{'.', 0}, {',', 0}};
    std::string doubt;
    for (std::size_t i = header_ + (dialect_.no_header ? 0 : 1); i < rows_.size(); ++i) {
      for (std::size_t j = 0; j < rows_[i].size; ++j) {
        const std::string_view cell = rows_[i][j];
        const std::size_t mark = cell.find_first_of(".,");
        if (mark == std::string_view::npos || !is_number(cell)) continue;
        if (!may_group_thousands(cell, mark)) {
          ++votes[cell[mark]];
        } else if (doubt.empty() && (cell[mark] == ',' || dialect_.separator == ';')) {
          doubt = concat("line ", rows_[i].line, ", column ", j + 1, ": ", in_quotes(cell));
        }
      }
    }
    if (votes['.'] + votes[','] == 0 && !doubt.empty()) {
      fail(doubt,
           " may be a fraction or have a thousands separator. Give --decimal point or --decimal comma ",
           "for a fraction; thousands separators must be removed");
    }
    return votes[','] > votes['.'] ? ',' : '.';
  }

  RecordReader reader_;
  Dialect dialect_;
  std::vector<Record> rows_;
  std::size_t width_ = 0;
  std::size_t header_ = 0;
  std::size_t numbers_ = 0;  ///< In the rows of the usual width.
  bool has_names_ = false;
  bool header_was_found_ = false;
};

/// Fills in what `given` leaves open. `expected_names` are columns that the header should have.
inline Dialect find_dialect(std::string_view head, Dialect given,
                            const std::vector<std::string>& expected_names) {
  const std::string separators = given.separator != 0 ? std::string(1, given.separator) : ",;\t";
  std::unique_ptr<Reading> best;
  bool tied = false;
  for (const char separator : separators) {
    given.separator = separator;
    auto reading = std::make_unique<Reading>(head, given);
    if (!best || reading->merit() > best->merit()) {
      best = std::move(reading);
      tied = false;
    } else if (reading->merit() == best->merit()) {
      tied = best->width() > 1;
    }
  }
  if (tied) fail("more than one of comma, semicolon and tab could separate the cells; give --separator");
  return best->dialect(expected_names);
}

}  // namespace cli
