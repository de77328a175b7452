// Numbers, lists and tables as people read them.
#pragma once

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

#include "separa/detail/matrix.hpp"
#include "separa/error.hpp"

namespace separa::detail {

using Cells = std::vector<std::string>;

/// In characters of UTF-8.
inline std::size_t text_width(const std::string& text) {
  return static_cast<std::size_t>(
      std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xC0) != 0x80; }));
}

/// Rows of equal length, with the first column aligned left and the others right.
template <class = OnDemand>
std::string table(const std::vector<Cells>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Cells& row : rows) {
    for (std::size_t j = 0; j < row.size(); ++j) widths[j] = larger(widths[j], text_width(row[j]));
  }
  std::string text;
  for (const Cells& row : rows) {
    text.append(row[0]).append(widths[0] - text_width(row[0]), ' ');
    for (std::size_t j = 1; j < row.size(); ++j) {
      text.append(2 + widths[j] - text_width(row[j]), ' ').append(row[j]);
    }
    text += '\n';
  }
  return text;
}

/// Four significant digits, but every digit of a count.
inline std::string rounded(double value) {
  constexpr double four_digits = 1e3;
  constexpr double too_many_digits = 1e12;
  const bool is_count = std::abs(value) >= four_digits && std::abs(value) < too_many_digits;
  char text[32];
  std::snprintf(text, sizeof(text), is_count ? "%.0f" : "%.4g", value);
  return text;
}

inline std::string percent(double share) {
  char text[32];
  std::snprintf(text, sizeof(text), "%.1f%%", 100 * share);
  return text;
}

/// "1 row" or "2 rows".
inline std::string counted(Index count, const char* one, const char* many) {
  return to_text(count) + " " + (count == 1 ? one : many);
}

/// "a", "a and b" or "a, b, c, d, e and 7 more" if there are over `most`.
template <class Name>
std::string listed(const std::vector<Index>& items, const Name& name, Index most = 6) {
  constexpr Index examples = 5;
  const Index shown = size_of(items) > most ? examples : size_of(items);
  std::string text;
  for (Index i = 0; i < shown; ++i) {
    if (i > 0) text += i + 1 == size_of(items) ? " and " : ", ";
    text += name(at(items, i));
  }
  return shown < size_of(items) ? text + " and " + to_text(size_of(items) - shown) + " more" : text;
}

/// The caller's names for the features, or their positions if there are none. It refers to the names.
class FeatureNames {
 public:
  FeatureNames(const std::vector<std::string>& names, Index features) : names_(names) {
    if (!names.empty() && size_of(names) != features) {
      fail(ErrorCode::size_mismatch, "there are ", features, " features but ", names.size(),
           " names; give one for each, or none");
    }
  }

  std::string operator()(Index j) const { return names_.empty() ? "column " + to_text(j) : at(names_, j); }

 private:
  const std::vector<std::string>& names_;
};

/// The positions of the `most` largest values, ascending.
template <class = OnDemand>
std::vector<Index> largest(const Vector& values, Index most) {
  std::vector<Index> order = first_indices(values.size());
  std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) { return values(a) > values(b); });
  order.resize(static_cast<std::size_t>(smaller<Index>(most, values.size())));
  std::sort(order.begin(), order.end());
  return order;
}

}  // namespace separa::detail
