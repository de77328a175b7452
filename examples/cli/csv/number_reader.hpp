#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <string_view>

#include "csv/cell.hpp"
#include "csv/options.hpp"

namespace cli {

/// Reads the values of one column, which must all be written alike: plain, with one sign, or as truth values.
class NumberReader {
 public:
  enum class Result { number, missing, text, other_unit };

  NumberReader(const Dialect& dialect, const MissingMarks& marks)
      : decimal_(dialect.decimal), grouped_(dialect.has_thousands), marks_(&marks) {}

  /// That of the first value, once there has been one.
  const std::optional<std::string>& unit() const { return unit_; }

  /// The short way, which takes nearly every cell of nearly every file.
  bool read_plain(std::string_view cell, double& value) const {
    return is_plain_ && read_plain_number(cell, decimal_, value) &&
           !(marks_->has_numbers() && marks_->has(value));
  }

  Result read(std::string_view cell, double& value) {
    std::string unit;
    if (!read_value(cell, decimal_, value, unit, grouped_))
      return marks_->has(cell) ? Result::missing : Result::text;
    if (marks_->has(value)) return Result::missing;
    if (!unit_) unit_ = unit;
    is_plain_ = unit_->empty();
    return unit == *unit_ ? Result::number : Result::other_unit;
  }

 private:
  char decimal_;
  bool grouped_;
  const MissingMarks* marks_;
  bool is_plain_ = false;
  std::optional<std::string> unit_;
};

inline std::string unit_phrase(const std::string& unit) {
  return unit.empty() ? "plain numbers" : unit == truth_unit ? "TRUE and FALSE" : "numbers with " + unit;
}

/// Whether values written with one unit mean the same in the other. A spreadsheet shows 0.53 as 53%.
inline bool are_compatible(const std::string& a, const std::string& b) {
  return a == b || ((a.empty() || b.empty()) && a + b != "%");
}

}  // namespace cli
