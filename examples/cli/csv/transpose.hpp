// A file with one observation a column, turned into one with an observation a row.
#pragma once

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <vector>

#include "csv/columns.hpp"
#include "csv/table.hpp"
#include "csv/totals.hpp"
#include "csv/writer.hpp"

namespace cli {

class Transposer {
 public:
  explicit Transposer(DataFile& file)
      : file_(file), stream_(file.source, file.options, {}), header_(stream_.header()) {}

  void run() {
    choose_columns();
    if (columns_.size() > 2 && is_index() && names_features(1)) {
      file_.notes.push_back("Skipped the file's column " + quoted(0) + ", an index.");
      columns_.erase(columns_.begin());
    }
    const bool has_names =
        header_.is_unnamed(columns_[0]) || names_features(0) || (!stream_.dialect().no_header && has_codes());
    file_.notes.push_back(concat("Transposed: the file's column ", quoted(0),
                                 has_names ? " names the features." : " is taken for an observation."));
    refuse_annotations();
    file_.source = Source(file_.source.name() + " (transposed)", turned(has_names));

    const Dialect& found = stream_.dialect();
    Dialect& dialect = file_.options.dialect = {',', false, found.decimal, 1};
    dialect.has_thousands = found.has_thousands;
    dialect.first_is_index = !found.no_header;
    file_.options.encoding.clear();
    file_.options.skipped_lines = 0;
  }

 private:
  static constexpr std::size_t fewest_numbers = 10;  // Fewer measurements may well be distinct, or in order.

  std::string quoted(std::size_t c) const { return in_quotes(header_.name(columns_[c])); }

  /// What --exclude names in the file's header goes now. The rest of it is for the turned table.
  void choose_columns() {
    std::set<std::size_t> dropped;
    for (const std::string& entry : std::exchange(file_.excluded, {})) {
      const auto drop = [&](const std::string& part) {
        const Positions found = stream_.dialect().no_header ? Positions() : header_.find_by_name(part);
        dropped.insert(found.begin(), found.end());
        return !found.empty();
      };
      if (drop(entry)) continue;
      std::string rest;
      std::istringstream parts(entry);
      for (std::string part; std::getline(parts, part, ',');) {
        if (!drop(part)) rest += (rest.empty() ? "" : ",") + part;
      }
      if (!rest.empty()) file_.excluded.push_back(rest);
    }
    for (std::size_t j = 0; j < std::max<std::size_t>(header_.extent(), 1); ++j) {
      if (dropped.count(j) == 0) columns_.push_back(j);
    }
    if (columns_.empty()) fail("--exclude leaves none of the file's columns");
    if (dropped.empty()) return;
    file_.notes.push_back("Left out of the file, before it was transposed: " +
                          listed(names_of(header_, {dropped.begin(), dropped.end()}), in_quotes) + '.');
  }

  /// Those of the first rows.
  std::vector<double> numbers_in(std::size_t c) const {
    std::vector<double> numbers;
    for (const Record& record : stream_.first_records()) {
      if (double x = 0; c < columns_.size() && read_number(record[columns_[c]], stream_.dialect().decimal, x))
        numbers.push_back(x);
    }
    return numbers;
  }

  static bool is_ordered(const std::vector<double>& x) {
    return std::adjacent_find(x.begin(), x.end(), std::greater_equal<>()) == x.end() ||
           std::adjacent_find(x.begin(), x.end(), std::less_equal<>()) == x.end();
  }

  /// Within the rounding of written wavelengths.
  static bool is_evenly_spaced(const std::vector<double>& x) {
    const auto is_uneven = [&](double a, double b) {
      return std::abs(b - a - (x[1] - x[0])) > 0.02 * std::abs(x[1] - x[0]);
    };
    return x.size() > 3 && x[1] != x[0] && std::adjacent_find(x.begin(), x.end(), is_uneven) == x.end();
  }

  /// Whether the first column only numbers the rows.
  bool is_index() const {
    const std::vector<double> x = numbers_in(0);
    return stream_.survey(columns_[0]).counts_rows() ||
           (is_evenly_spaced(x) && x[1] - x[0] == 1 && x[0] <= 1);
  }

  /// Words, or an axis such as wavelengths: evenly spaced, or in order where the next column is not.
  bool names_features(std::size_t c) const {
    const std::vector<double> x = numbers_in(c);
    return stream_.survey(columns_[c]).is_text() || is_evenly_spaced(x) ||
           (x.size() >= fewest_numbers && is_ordered(x) && !is_ordered(numbers_in(c + 1)));
  }

  /// Whether the first column has numbers that no measurement gives, such as distinct gene numbers. Counts
  /// may be distinct too, but they rise and fall with those of the next observation.
  bool has_codes() const {
    const std::vector<double> x = numbers_in(0);
    const std::vector<double> next = numbers_in(1);
    if (x.size() < fewest_numbers || std::set(x.begin(), x.end()).size() < x.size()) return false;
    std::size_t alike = 0;
    for (std::size_t i = 1; i < x.size() && next.size() == x.size(); ++i)
      alike += (x[i] > x[i - 1]) == (next[i] > next[i - 1]) ? 1U : 0U;
    return is_ordered(x) || (4 * alike < 3 * x.size() &&
                             std::all_of(x.begin(), x.end(), [](double v) { return v == std::floor(v); }));
  }

  /// A few columns of text among those of numbers describe the features, and are no observations.
  void refuse_annotations() const {
    Positions texts;
    for (std::size_t c = 1; c < columns_.size(); ++c) {
      if (stream_.survey(columns_[c]).is_text()) texts.push_back(columns_[c]);
    }
    if (texts.empty() || texts.size() + 1 == columns_.size() || stream_.dialect().no_header) return;
    std::string names;
    for (const std::size_t j : texts) names += (names.empty() ? "" : ",") + header_.name(j);
    fail("the file has text under ", listed(names_of(header_, texts), in_quotes), ". Give --exclude ",
         shell_word(names), ", and add any other column that describes the features, such as their length");
  }

  std::string turned(bool has_names) {
    const Dialect& dialect = stream_.dialect();
    std::vector<std::string> lines(columns_.size());
    for (std::size_t c = 0; c < lines.size() && !dialect.no_header; ++c)
      lines[c] = (header_.is_unnamed(columns_[c]) ? "" : csv_cell(header_.spelling(columns_[c]))) + ',';

    std::size_t count = 0;
    std::size_t bytes = 0;
    Totals totals;
    while (const auto* records = stream_.next()) {
      for (const Record& record : *records) {
        if (record.extent() == 0) continue;
        stream_.check_shape(record);
        if (record.extent() > std::max<std::size_t>(header_.extent(), 1))
          fail("line ", record.line, " has a cell in a column with no name");
        if (double last = 0; read_number(record[columns_.back()], dialect.decimal, last) &&
                             totals.is_total(record[columns_[0]], last, record.line))
          continue;
        for (std::size_t c = 0; c < lines.size(); ++c) lines[c].append(csv_cell(record[columns_[c]])) += ',';
        bytes += record.content().size() + lines.size();
        if (++count >= max_columns || bytes > Source::max_held_bytes)
          fail("--transpose takes up to ", counted(max_columns - 1, "line"), " and 1 GiB of text");
      }
    }
    if (count == 0) fail("there are no rows below the header on line ", dialect.header_line);
    totals.add_note(file_.notes);

    std::string text;
    if (!has_names) {
      text = dialect.no_header ? "" : "name,";
      for (std::size_t j = 1; j <= count; ++j) text += std::to_string(j) + ',';
      text.back() = '\n';
    }
    for (std::string& line : lines) {
      line.back() = '\n';
      text += std::exchange(line, "");
    }
    return text;
  }

  DataFile& file_;
  RecordStream stream_;
  const Header& header_;
  Positions columns_;  ///< Those that become rows.
};

}  // namespace cli
