// The first rows of a file under one candidate separator: its header row and its decimal mark.
#pragma once

#include <algorithm>
#include <map>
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

inline std::size_t count_values(const Record& row) { return count_cells(row, 0, is_value); }

inline bool is_filled(std::string_view cell) { return !cell.empty(); }

class Head {
 public:
  /// `expected_names` are columns that the header should have.
  Head(std::string_view head, const Dialect& given, const std::vector<std::string>& expected_names)
      : reader_(given), dialect_(given), expected_names_(expected_names) {
    for (const Record& row : reader_.read(head, false)) {
      if (row.line >= given.header_line && row.extent() > 0 && rows_.size() < max_rows) rows_.push_back(row);
    }
    if (rows_.empty()) return;
    width_ = usual_width();
    if (given.header_line == 0) find_header();
    dialect_.header_line = rows_[header_].line;
    const auto below = rows_.begin() + static_cast<std::ptrdiff_t>(header_) + 1;
    rows_.erase(below, std::find_if(below, rows_.end(),
                                    [&](const Record& row) { return row.line >= given.data_line; }));
    dialect_.row_names = !given.no_header && names_all_but_first_column(header_);
    for (const Record& row : rows_) numbers_ += row.extent() == width_ ? count_values(row) : 0;
    has_names_ = numbers_ > 0 && !given.no_header && count_values(rows_[header_]) == 0;
  }

  /// The right separator gives numbers under names, and more numbers than a wrong one.
  std::tuple<bool, std::size_t, std::size_t> merit() const { return {has_names_, numbers_, width_}; }

  char separator() const { return dialect_.separator; }
  std::size_t width() const { return width_; }
  std::size_t numbers() const { return numbers_; }
  bool has_names() const { return has_names_; }
  std::int64_t first_line() const { return dialect_.header_line; }

  /// Whether every row fits under the header.
  bool is_regular() const {
    if (rows_.empty()) return false;
    const std::size_t shift = dialect_.row_names ? 1 : 0;
    const std::size_t least = rows_[header_].extent() + shift;
    const std::size_t most = dialect_.no_header ? least : rows_[header_].size + shift;
    return std::all_of(rows_.begin() + static_cast<std::ptrdiff_t>(header_) + 1, rows_.end(),
                       [&](const Record& row) { return row.size >= least && row.extent() <= most; });
  }

  /// Whether most rows have `mark` in a cell that is not a number.
  bool has_text_with(char mark) const {
    return most_rows_have([mark](std::string_view cell) {
      return cell.find(mark) != std::string_view::npos && !is_value(cell);
    });
  }

  /// Whether most rows have a cell such as "5.1 3.5".
  bool has_joined_numbers() const {
    return most_rows_have([](std::string_view cell) {
      const std::size_t blank = cell.find_first_of(" \t");
      if (blank == std::string_view::npos || has_thousands(cell)) return false;
      return is_number(cell.substr(0, blank)) && is_number(cell.substr(cell.find_last_of(" \t") + 1));
    });
  }

  Dialect dialect() const {
    if (rows_.empty())
      fail("no table found: the input is empty, or a quote in its first row is never closed");
    Dialect found = dialect_;
    if (found.data_line != 0 && found.data_line <= found.header_line)
      fail("--data-line must be below the names, which are on line ", found.header_line,
           "; or give --header-line");
    if (found.decimal == 0) found.decimal = find_decimal();
    if (header_was_found_ && !found.no_header && looks_like_data(rows_[header_])) {
      fail("line ", found.header_line, " holds numbers where column names should be. Give --no-header",
           header_ > 0 ? concat(" --skip ", found.header_line - 1) : "", " if it is data, ",
           "or --header-line N for the line with the names");
    }
    return found;
  }

 private:
  static constexpr std::size_t max_rows = 200;

  template <class Test>
  bool most_rows_have(const Test& test) const {
    const auto has = [&](const Record& row) { return count_cells(row, 0, test) > 0; };
    return 2 * static_cast<std::size_t>(std::count_if(rows_.begin(), rows_.end(), has)) > rows_.size();
  }

  /// The first cell does not count: an index column has no name.
  static std::size_t count_names(const Record& row) { return count_cells(row, 1, is_filled); }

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
      // A short row with numbers is data that lack a cell, unless it starts as comments and ARFF's headers
      // do.
      const auto is_title = [this](const Record& row) {
        return row.extent() < width_ && (count_values(row) == 0 || row[0].find_first_of("@#%") == 0);
      };
      while (is_title(rows_[header_])) ++header_;
      return;
    }
    while (rows_[header_].extent() < width_) ++header_;
    const auto is_names = [this](std::size_t i) { return i < rows_.size() && count_values(rows_[i]) == 0; };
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
      const std::string_view above = rows_[i][j];
      const std::string_view below = rows_[i + 1][j];
      if (((is_number(below) && !is_number(above)) || (is_value(below) && !is_value(above))) &&
          !is_missing(above)) {
        return true;
      }
    }
    return false;
  }

  /// Row names are distinct words or whole numbers, which tells them from a measurement. Labels repeat, so
  /// they must be words that the header's first name is not known to stand for, or be asked for as column 1.
  bool names_all_but_first_column(std::size_t header) const {
    if (rows_[header].size + 1 != width_) return false;
    const auto is_expected = [this](std::string_view name) {
      return std::any_of(expected_names_.begin(), expected_names_.end(),
                         [&](const std::string& expected) { return folded(expected) == folded(name); });
    };
    std::unordered_set<std::string_view> seen;
    bool has_numbers = false;
    bool has_fractions = false;
    for (std::size_t i = header + 1; i < rows_.size(); ++i) {
      const std::string_view name = rows_[i][0];
      has_numbers = has_numbers || is_number(name);
      has_fractions =
          has_fractions || (is_number(name) && name.find_first_of(".,") != std::string_view::npos);
      seen.insert(name);
    }
    const bool are_distinct = seen.size() == rows_.size() - header - 1;
    return !has_fractions &&
           (are_distinct || is_expected("1") || (!has_numbers && !is_expected(rows_[header][0])));
  }

  /// What pandas writes above an array: an empty cell, then 0, 1, 2, ...
  static bool counts_columns(const Record& row) {
    for (std::size_t j = 1; j < row.size; ++j) {
      if (row[j] != std::to_string(j - 1)) return false;
    }
    return row[0].empty();
  }

  /// Numbers may be names, such as wavelengths, but then something must vouch for the row.
  bool looks_like_data(const Record& row) const {
    if (count_values(row) == 0 || has_new_word(header_) || counts_columns(row)) return false;
    std::unordered_set<std::string> cells;
    for (std::size_t j = 0; j < row.size; ++j) cells.insert(folded(row[j]));
    const auto is_present = [&](const std::string& name) { return cells.count(folded(name)) > 0; };
    const bool vouch =
        expected_names_.size() > 1 || (expected_names_.size() == 1 && !is_number(expected_names_[0]));
    return !vouch || !std::all_of(expected_names_.begin(), expected_names_.end(), is_present);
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
        if (cell.find_first_of(".,") == std::string_view::npos || !is_value(cell)) continue;
        const std::string number = split_unit(cell).number;
        const std::size_t mark = number.find_last_of(".,");
        if (number.find(number[mark]) != mark) continue;  // Only thousands separators repeat.
        if (!may_group_thousands(number, mark)) {
          ++votes[number[mark]];
        } else if (doubt.empty() && (number[mark] == ',' || dialect_.separator == ';')) {
          doubt = concat("line ", rows_[i].line, ", column ", j + 1, ": ", in_quotes(cell));
        }
      }
    }
    if (votes['.'] + votes[','] == 0 && !doubt.empty()) {
      fail(doubt,
           " may be a fraction or have a thousands separator. Give --decimal point or --decimal comma ",
           "to name the file's decimal mark");
    }
    return votes[','] > votes['.'] ? ',' : '.';
  }

  RecordReader reader_;
  Dialect dialect_;
  const std::vector<std::string>& expected_names_;
  std::vector<Record> rows_;
  std::size_t width_ = 0;
  std::size_t header_ = 0;
  std::size_t numbers_ = 0;  ///< In the rows of the usual width.
  bool has_names_ = false;
  bool header_was_found_ = false;
};

}  // namespace cli
