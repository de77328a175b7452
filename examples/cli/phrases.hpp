// Values as they are written for people.
#pragma once

#include <algorithm>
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

/// The first few items, each as `spell` writes it.
template <class Item, class Spell>
std::string listed(const std::vector<Item>& items, const Spell& spell) {
  const std::size_t shown = std::min<std::size_t>(items.size(), 14);
  std::string list;
  for (std::size_t i = 0; i < shown; ++i) list += (i == 0 ? "" : ", ") + spell(items[i]);
  return shown == items.size() ? list : concat(list, " and ", items.size() - shown, " more");
}

inline std::string percent(double share) {
  return concat(std::fixed, std::setprecision(1), 100 * share, '%');
}

}  // namespace cli
