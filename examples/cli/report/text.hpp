// Text on the page: how it is escaped, how much room it takes, and short forms for where room is scarce.
//
// The page has no script to measure with, and its text never scales. So whatever must not collide is laid out
// for the narrowest card, with widths on the safe side, and a wider card only moves it apart.
#pragma once

#include <utf8proc.h>

#include <algorithm>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "phrases.hpp"

namespace cli {

/// The pixels inside a card on a phone of 360, and inside one that spans a desktop's page.
constexpr double narrowest_card = 316;
constexpr double widest_card = 1110;

/// Safe between tags and inside a quoted attribute.
inline std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : text) {
    const bool is_markup = c == '&' || c == '<' || c == '>' || c == '"' || c == '\'';
    html += is_markup ? concat("&#", int{c}, ';') : std::string(1, c);
  }
  return html;
}

/// Escaped, and free to wrap after an underscore.
inline std::string wrappable(std::string_view name) {
  std::string html;
  for (const char c : escaped(name)) html += c == '_' ? "_<wbr>" : std::string(1, c);
  return html;
}

/// Escaped, and kept on one line if it fits one.
inline std::string unbroken(std::string_view text) {
  return "<span class='unbroken'>" + escaped(text) + "</span>";
}

/// Escaped, and with each flag in one piece, which a browser would otherwise break between its two hyphens.
inline std::string prose(std::string_view text) {
  std::string html;
  for (std::size_t flag = text.find("--"); flag != std::string_view::npos; flag = text.find("--")) {
    const std::size_t space = text.rfind(' ', flag);
    const std::size_t start = space == std::string_view::npos ? 0 : space + 1;
    const std::size_t end = std::min(text.find(' ', flag), text.size());
    html += escaped(text.substr(0, start)) + unbroken(text.substr(start, end - start));
    text.remove_prefix(end);
  }
  return html + escaped(text);
}

inline std::vector<std::string_view> characters(std::string_view text) {
  std::vector<std::string_view> result;
  for (std::size_t start = 0, end = 1; start < text.size(); start = end++) {
    while (end < text.size() && (text[end] & 0xC0) == 0x80) ++end;
    result.push_back(text.substr(start, end - start));
  }
  return result;
}

/// In ems, rounded up from DejaVu Sans, which is among the widest of the fonts that a system may choose.
inline double character_width(std::string_view character) {
  utf8proc_int32_t code = 0;
  utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(character.data()),
                   static_cast<utf8proc_ssize_t>(character.size()), &code);
  const auto is_among = [&](std::string_view set) { return set.find(character) != std::string_view::npos; };
  if (is_among("ijl., '")) return 0.32;
  if (is_among("frtI-:;/()")) return 0.42;
  if (is_among("mwMW@%…")) return 1;
  if (is_among("#&+<=>^~")) return 0.84;
  if (code < 128) return code >= 'A' && code <= 'Z' ? 0.79 : 0.64;
  return utf8proc_charwidth(code) == 2 ? 1.1 : 0.85;
}

/// In pixels, at the 11.5 px of plots and tables.
inline double text_width(std::string_view text) {
  double ems = 0;
  for (const std::string_view character : characters(text)) ems += character_width(character);
  return 11.5 * ems;
}

inline double widest(const std::vector<std::string>& texts) {
  double width = 0;
  for (const std::string& text : texts) width = std::max(width, text_width(text));
  return width;
}

/// As much of the start of `name`, or of its end, as fits. Whole words, if little is lost by it.
inline std::string cut_to(const std::string& name, double width, bool keeps_end) {
  std::vector<std::string_view> parts = characters(name);
  if (keeps_end) std::reverse(parts.begin(), parts.end());
  std::size_t bytes = 0;
  std::size_t whole_words = 0;
  for (const std::string_view part : parts) {
    if (part == " " || part == "_") whole_words = bytes;
    if ((width -= text_width(part)) < 0) break;
    bytes += part.size();
  }
  if (2 * whole_words > bytes) bytes = whole_words;
  return name.substr(keeps_end ? name.size() - bytes : 0, bytes);
}

/// The name if it fits, or else its start or end with an ellipsis. Nothing if another name shares that part.
inline std::string own_part(const std::string& name, const std::vector<std::string>& names, double width,
                            bool keeps_end) {
  constexpr double least_cut = 50;  // A stump of fewer pixels says no more than a number.
  if (text_width(name) <= width) return name;
  if (width < least_cut) return "";
  const std::string part = cut_to(name, width - text_width("…"), keeps_end);
  for (const std::string& other : names) {
    if (other == name || other.size() < part.size()) continue;
    if (other.compare(keeps_end ? other.size() - part.size() : 0, part.size(), part) == 0) return "";
  }
  return keeps_end ? "…" + part : part + "…";
}

/// Tags no wider than `width` that tell the names apart: the names, their starts, their ends, the numbers
/// that they end in, or else numbers from 1. Whoever shows a tag that is not its name also shows a key.
inline std::vector<std::string> tags_for(const std::vector<std::string>& names, double width) {
  std::vector<std::string> starts, ends, own_numbers, numbers;
  for (const std::string& name : names) {
    starts.push_back(own_part(name, names, width, false));
    ends.push_back(own_part(name, names, width, true));
    own_numbers.push_back(name.substr(name.find_last_not_of("0123456789") + 1));
    numbers.push_back(std::to_string(numbers.size() + 1));
  }
  for (const auto& tags : {starts, ends, own_numbers}) {
    const std::set<std::string> distinct(tags.begin(), tags.end());
    if (distinct.size() == names.size() && distinct.count("") == 0 && widest(tags) <= width) return tags;
  }
  return numbers;
}

/// A name for a key: after its tag, unless the tag is a part of it.
inline std::string keyed(const std::string& tag, const std::string& name) {
  return tag == name || tag.find("…") != std::string::npos ? name : tag + ": " + name;
}

}  // namespace cli
