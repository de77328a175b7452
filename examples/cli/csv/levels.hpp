#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>

#include "csv/cell.hpp"

namespace cli {

/// The distinct values of a text column. It refuses two that look like one value typed two ways.
class Levels {
 public:
  static constexpr std::size_t max_levels = 5000;
  static constexpr std::size_t max_groups = 1'000'000;

  /// With `exact`, values that look alike stay apart, and only an empty cell is missing.
  Levels(std::string column, const MissingMarks& marks, bool exact, std::size_t most = max_levels)
      : column_(std::move(column)), marks_(&marks), exact_(exact), most_(most) {}

  /// The cell in normalized form, or empty if it is missing.
  const std::string& of(std::string_view cell, std::int64_t line) {
    std::string spelling(cell);
    if (const auto known = spellings_.find(spelling); known != spellings_.end()) return known->second;
    if (spellings_.size() == most_) {
      fail("column ", in_quotes(column_), " has more than ", counted(most_, "different value"),
           ", too many for classes, categories or groups");
    }
    std::string level = !exact_ && marks_->has(cell) ? "" : normalized(cell);
    if (!exact_ && !level.empty()) check_distinct(level, line);
    return spellings_.emplace(std::move(spelling), std::move(level)).first->second;
  }

 private:
  struct Sighting {
    std::string level;
    std::int64_t line;
  };

  /// Equal for "Red" and "red.", and for "5" and "5.0".
  static std::string likeness(const std::string& level) {
    std::string key = folded(level);
    const std::size_t end = key.find_last_not_of('0');
    const bool has_zero_fraction = end != std::string::npos && (key[end] == '.' || key[end] == ',');
    if (has_zero_fraction && (end + 1 == key.size() || is_number(key))) key.resize(end);
    return key;
  }

  void check_distinct(const std::string& level, std::int64_t line) {
    const Sighting& first = first_seen_.try_emplace(likeness(level), Sighting{level, line}).first->second;
    if (first.level == level) return;
    fail("column ", in_quotes(column_), " has ", in_quotes(first.level), " on line ", first.line, " and ",
         in_quotes(level), " on line ", line,
         ". Spell them alike, or give --exact-labels to keep them apart");
  }

  std::string column_;
  const MissingMarks* marks_;
  bool exact_;
  std::size_t most_;
  std::unordered_map<std::string, std::string> spellings_;
  std::unordered_map<std::string, Sighting> first_seen_;
};

}  // namespace cli
