// Column names, and the ways to point at a column.
#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

#include "csv/options.hpp"
#include "csv/records.hpp"

namespace cli {

using Positions = std::vector<std::size_t>;  ///< Of columns, from 0.

class Header {
 public:
  Header() = default;

  /// A column without a name is called by its position, from 1, unless another has that number for a name.
  /// Columns that share the name x are called x#1, x#2, and so on.
  Header(const Record& row, const Dialect& dialect) : line_(row.line) {
    const std::size_t shift = dialect.row_names ? 1 : 0;
    for (std::size_t j = 0; j < (dialect.no_header ? row.extent() : row.size + shift); ++j) {
      const std::string name = dialect.no_header || j < shift ? "" : normalized(row[j - shift]);
      // pandas and readr give these names to an unnamed column that they read and save again.
      unnamed_.push_back(!dialect.no_header &&
                         (name.empty() || (j == 0 && (name == "Unnamed: 0" || name == "...1"))));
      spellings_.push_back(name.empty() ? std::to_string(j + 1) : name);
      if (unnamed_[j]) continue;
      exact_[spellings_[j]].push_back(j);
      similar_[folded(spellings_[j])].push_back(j);
      extent_ = j + 1;
    }
    names_ = spellings_;
    for (std::size_t j = 0; j < size(); ++j) {
      if (is_repeated(j)) {
        const Positions& all = namesakes(j);
        names_[j] += concat('#', std::lower_bound(all.begin(), all.end(), j) - all.begin() + 1);
      }
      exact_.try_emplace(names_[j], 1, j);
    }
  }

  std::size_t size() const { return names_.size(); }
  std::size_t extent() const { return extent_; }  ///< Up to the last column with a name.
  const std::string& name(std::size_t j) const { return names_[j]; }
  const std::string& spelling(std::size_t j) const { return spellings_[j]; }  ///< As in the file.
  bool is_unnamed(std::size_t j) const { return unnamed_[j]; }
  bool is_repeated(std::size_t j) const { return !unnamed_[j] && namesakes(j).size() > 1; }
  const Positions& namesakes(std::size_t j) const { return exact_.at(spellings_[j]); }

  /// The column spelled exactly so or, failing that, the same but for letter case.
  std::size_t find(const std::string& name) const { return only(name, matches(name)); }

  /// The same or, failing that too, the column at this position.
  std::size_t find_one(const std::string& entry) const {
    return matches(entry) == nullptr && position(entry) ? *position(entry) : find(entry);
  }

  /// The columns of a name, or of a range between two names. None for anything else, positions included.
  Positions find_by_name(const std::string& part) const {
    if (const Positions* named = matches(part)) return *named;
    Positions columns;
    if (part.find_first_not_of("0123456789-:") != std::string::npos) add_range(part, columns);
    return columns;
  }

  /// What a list of columns stands for.
  struct Found {
    Positions all;    ///< In the list's order.
    Positions named;  ///< Those that were pointed at singly, not through a range.
  };

  /// Each entry is one name or, where no column has that name, several parts joined by commas. A part is a
  /// name, which stands for all columns that bear it; a position; or a range such as 3-7, 3- or a:b.
  Found find_all(const std::vector<std::string>& entries) const {
    Found found;
    for (const std::string& entry : entries) {
      std::istringstream parts(entry);
      const char separator = matches(entry) != nullptr ? '\0' : ',';
      for (std::string part; std::getline(parts, part, separator);) add_part(part, found);
    }
    return found;
  }

  /// Ascending columns, written as the value of a flag: by name where that is short and safe in a shell.
  std::string as_flag_value(const Positions& columns) const {
    std::string list;
    for (std::size_t first = 0, last = 0; first < columns.size(); first = ++last) {
      const std::size_t j = columns[first];
      list += first == 0 ? "" : ",";
      if (columns.size() <= most_listed && is_plain_word(names_[j])) {
        list += names_[j];
        continue;
      }
      while (last + 1 < columns.size() && columns[last + 1] == columns[last] + 1) ++last;
      list += by_position(j) + (last > first ? '-' + by_position(columns[last]) : "");
    }
    return list;
  }

 private:
  using Index = std::unordered_map<std::string, Positions>;

  static bool is_plain_word(const std::string& name) {
    const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; };
    return std::all_of(name.begin(), name.end(), is_plain);
  }

  /// Leading zeros keep a position from being taken for another column's name.
  std::string by_position(std::size_t j) const {
    std::string digits = std::to_string(j + 1);
    while (matches(digits) != nullptr && *matches(digits) != Positions{j}) digits.insert(0, "0");
    return digits;
  }

  const Positions* matches(const std::string& name) const {
    if (const auto exact = exact_.find(normalized(name)); exact != exact_.end()) return &exact->second;
    const auto similar = similar_.find(folded(name));
    return similar != similar_.end() ? &similar->second : nullptr;
  }

  std::optional<std::size_t> position(std::string_view text) const {
    text = trimmed(text);
    std::size_t number = 0;
    if (is_digits(text)) std::from_chars(text.data(), text.data() + text.size(), number);
    return number >= 1 && number <= size() ? std::optional(number - 1) : std::nullopt;
  }

  std::size_t only(const std::string& name, const Positions* found) const {
    if (found == nullptr) {
      fail("no column is named ", in_quotes(name), is_digits(name) ? ", or has that position" : "", ". Line ",
           line_, " names ", listed(spellings_, in_quotes),
           "; if the names are on another line, give --header-line");
    }
    if (found->size() > 1) {
      fail("columns ", (*found)[0] + 1, " and ", (*found)[1] + 1, " are both named ", in_quotes(name),
           "; rename one, or point at one by its position");
    }
    return found->front();
  }

  void add_part(const std::string& part, Found& found) const {
    const Positions* named = matches(part);
    if (named == nullptr && add_range(part, found.all)) return;
    const bool is_shared_name = named != nullptr && *named == namesakes(named->front());
    for (const std::size_t j : is_shared_name ? *named : Positions{find_one(part)}) {
      found.all.push_back(j);
      found.named.push_back(j);
    }
  }

  bool add_range(const std::string& part, Positions& columns) const {
    const auto exists = [this](const std::string& end) { return matches(end) != nullptr || position(end); };
    for (std::size_t at = 0; (at = part.find_first_of("-:", at + 1)) != std::string::npos;) {
      const std::string from = part.substr(0, at);
      const std::string to = part.substr(at + 1);
      if (!exists(from) || (!to.empty() && !exists(to))) continue;
      const std::size_t first = find_one(from);
      const std::size_t end = to.empty() ? extent_ : find_one(to) + 1;
      if (end <= first) fail("the range ", in_quotes(part), " ends before it starts");
      for (std::size_t j = first; j < end; ++j) columns.push_back(j);
      return true;
    }
    return false;
  }

  std::vector<std::string> spellings_;
  std::vector<std::string> names_;
  std::vector<bool> unnamed_;
  Index exact_;
  Index similar_;
  std::size_t extent_ = 0;
  std::int64_t line_ = 0;
};

}  // namespace cli
