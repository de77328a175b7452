// Values as they are written for people.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iomanip>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace cli {

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

/// "1 row", "6,497 rows".
template <class Integer>
std::string counted(Integer count, std::string_view noun) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return concat(digits, ' ', noun, count == 1 ? "" : noun.back() == 's' ? "es" : "s");
}

constexpr std::size_t most_listed = 14;

/// The first few items, each as `spell` writes it.
template <class Item, class Spell>
std::string listed(const std::vector<Item>& items, const Spell& spell) {
  const std::size_t shown = std::min(items.size(), most_listed);
  std::string list;
  for (std::size_t i = 0; i < shown; ++i) list += (i == 0 ? "" : ", ") + spell(items[i]);
  return shown == items.size() ? list : concat(list, " and ", items.size() - shown, " more");
}

/// "line 7", "lines 7, 12".
inline std::string lines_text(const std::vector<std::int64_t>& lines) {
  return (lines.size() == 1 ? "line " : "lines ") +
         listed(lines, [](std::int64_t line) { return std::to_string(line); });
}

inline std::string percent(double share, int decimals = 1) {
  return concat(std::fixed, std::setprecision(decimals), 100 * share, '%');
}

/// Three, or as many as it takes not to round a share up to 1.
inline int decimals_below_one(double share) {
  int decimals = 3;
  for (double last_digit = 1e-3; share < 1 && 1 - share < last_digit; last_digit /= 10) ++decimals;
  return decimals;
}

/// A share of rows that are right. No error is rounded away.
inline std::string percent_right(double share) { return percent(share, decimals_below_one(share) - 2); }

inline std::string share_text(double share) {
  return concat(std::fixed, std::setprecision(decimals_below_one(share)), share);
}

/// Four significant digits, or all of the whole part of a number of ordinary size.
inline std::string rounded(double value) {
  const bool is_whole = std::abs(value) >= 1000 && std::abs(value) < 1e12;
  return is_whole ? concat(std::llround(value)) : concat(std::setprecision(4), value + 0.0);
}

inline std::string p_value_text(double p) {
  return p < 1e-4 ? "<0.0001" : concat(std::fixed, std::setprecision(4), p);
}

}  // namespace cli
