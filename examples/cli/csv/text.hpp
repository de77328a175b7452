// Unicode text as it appears in cells: names and labels that look the same must compare the same.
#pragma once

#include <utf8proc.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "failure.hpp"

namespace cli {

inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && text.front() == ' ') text.remove_prefix(1);
  while (!text.empty() && text.back() == ' ') text.remove_suffix(1);
  return text;
}

inline bool starts_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

inline bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

inline bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

/// The code point that the text starts with, or -1.
inline utf8proc_int32_t first_character(std::string_view text) {
  utf8proc_int32_t character = -1;
  utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                   static_cast<utf8proc_ssize_t>(text.size()), &character);
  return character;
}

/// Nothing when `text` is not UTF-8.
inline std::optional<std::string> map_unicode(std::string_view text, int options) {
  utf8proc_uint8_t* mapped = nullptr;
  const auto size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                 static_cast<utf8proc_ssize_t>(text.size()), &mapped,
                                 static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(mapped, std::free);
  if (size < 0) return std::nullopt;
  return std::string(mapped, mapped + size);
}

inline bool is_utf8(std::string_view text) { return map_unicode(text, 0).has_value(); }

/// One trimmed line in composed form (NFC), free of control characters and no-break spaces.
inline std::string normalized(std::string_view text, int more_options = 0) {
  auto line = map_unicode(text, UTF8PROC_COMPOSE | UTF8PROC_STRIPCC | more_options);
  if (!line) fail("a name is not UTF-8 text");
  constexpr std::string_view no_break_space = "\xC2\xA0";
  for (std::size_t at = 0; (at = line->find(no_break_space, at)) != std::string::npos;) {
    line->replace(at, no_break_space.size(), " ");
  }
  return std::string(trimmed(*line));
}

/// A key that ignores letter case, character width, and the choice of space, hyphen or underscore.
inline std::string folded(std::string_view text) {
  std::string key = normalized(text, UTF8PROC_CASEFOLD | UTF8PROC_COMPAT | UTF8PROC_IGNORE);
  for (std::size_t i = 1; i + 1 < key.size(); ++i) {
    if (key[i] == '_' || key[i] == '-') key[i] = ' ';
  }
  return key;
}

/// The columns that UTF-8 text takes on a terminal.
inline std::size_t terminal_width(std::string_view text) {
  std::size_t width = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (!continues_character(text[i]))
      width += static_cast<std::size_t>(utf8proc_charwidth(first_character(text.substr(i))));
  }
  return width;
}

/// At most `limit` characters, the last of them an ellipsis if any were cut.
inline std::string shortened(std::string_view text, std::size_t limit) {
  std::size_t characters = 0;
  std::size_t cut = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (continues_character(text[i])) continue;
    if (++characters == limit) cut = i;
    if (characters > limit) return std::string(text.substr(0, cut)) + "…";
  }
  return std::string(text);
}

/// The user's text in a message: short, in quotes, and unable to drive the terminal.
inline std::string in_quotes(std::string_view text) { return '"' + shortened(normalized(text), 60) + '"'; }

/// The user's text as the value of a flag, ready to be pasted into a shell.
inline std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_.,-+").find(static_cast<char>(c)) != std::string_view::npos;
  };
  std::string line = normalized(text);
  if (std::all_of(line.begin(), line.end(), is_plain)) return line;
  std::string word = "'";
  for (const char c : line) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + '\'';
}

}  // namespace cli
