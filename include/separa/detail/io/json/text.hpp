// From a stream to a JSON document, within limits and without relying on exceptions.
#pragma once

#include <istream>
#include <nlohmann/json.hpp>
#include <string>
#include <type_traits>

#include "separa/error.hpp"

namespace separa::detail::json {

using Value = nlohmann::json;

/// The JSON type that holds a T: an enum is saved as its number.
template <class T, bool = std::is_enum_v<T>>
struct Stored {
  using Type = T;
};
template <class T>
struct Stored<T, true> {
  using Type = std::underlying_type_t<T>;
};

inline constexpr int deepest_nesting = 16;

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  fail(ErrorCode::bad_file, "cannot load the saved model: ", parts...);
}

/// The two lenient ways of printing text differ exactly where the strict one would throw.
inline bool is_utf8(const Value& text) {
  return text.dump(-1, ' ', false, Value::error_handler_t::ignore) ==
         text.dump(-1, ' ', false, Value::error_handler_t::replace);
}

inline std::string read_to_end(std::istream& in, std::size_t most_bytes) {
  if (!in) refuse("the stream cannot be read; check that the file exists");
  std::string text;
  char block[4096];
  while (in.peek() != std::istream::traits_type::eof()) {
    text.append(block, static_cast<std::size_t>(in.rdbuf()->sgetn(block, sizeof(block))));
    if (text.size() > most_bytes) {
      fail(ErrorCode::too_large, "the saved model is over the limit of ", most_bytes,
           " bytes; pass a larger limit to load");
    }
  }
  if (in.bad()) refuse("reading the stream failed");
  return text;
}

/// The parser has no limit on nesting, so this comes first. Returns how many brackets are left open.
inline int open_brackets(const std::string& text) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') quoted = !quoted;
    if (quoted) continue;
    if (c == ']' || c == '}') --depth;
    if (c == '[' || c == '{') ++depth;
    if (depth > deepest_nesting) refuse("it is nested more than ", deepest_nesting, " levels deep");
    if (depth < 0) break;
  }
  return depth;
}

inline Value parse(const std::string& text) {
  if (text.empty()) refuse("the file is empty");
  const bool unfinished = open_brackets(text) > 0;
  Value document = Value::parse(text, nullptr, /*allow_exceptions=*/false);
  if (document.is_discarded()) refuse(unfinished ? "the file is cut short" : "it is not valid JSON");
  return document;
}

}  // namespace separa::detail::json
