#pragma once

#include <cctype>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "csv/text.hpp"

namespace cli {

/// Finds the rows that a spreadsheet adds below a table. Both a row's name and its number must show it, since
/// Total may also be a company.
class Totals {
 public:
  /// Takes each row's first cell and first number. Is the number the sum or the mean of those before it?
  bool is_total(std::string_view name, double value, std::int64_t line) {
    if (count_ >= 2 && (is_close(value, sum_) || is_close(value, sum_ / count_)) && is_named_so(name)) {
      lines_.push_back(line);
      return true;
    }
    if (std::isnan(value)) return false;
    sum_ += value;
    ++count_;
    return false;
  }

  void add_note(std::vector<std::string>& notes) const {
    if (!lines_.empty()) notes.push_back("Skipped the totals or means on " + lines_text(lines_) + '.');
  }

 private:
  static bool is_close(double written, double exact) {
    constexpr double rounding = 0.01;
    return std::abs(written - exact) <= rounding * (std::abs(exact) + rounding);
  }

  static bool is_named_so(std::string_view name) {
    if (name.empty() || std::isalpha(static_cast<unsigned char>(name[0])) == 0) return false;
    std::string word = folded(name);
    if (word.back() == ':') word.pop_back();
    return word == "total" || word == "totals" || word == "grand total" || word == "sum" || word == "mean" ||
           word == "average";
  }

  double sum_ = 0;
  double count_ = 0;
  std::vector<std::int64_t> lines_;
};

}  // namespace cli
