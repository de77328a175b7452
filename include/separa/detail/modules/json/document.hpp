// Between bytes and a document, as JSON text or MessagePack, within limits and without relying on exceptions.
#pragma once

#include <clocale>
#include <cstring>
#include <istream>
#include <nlohmann/json.hpp>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "separa/detail/matrix.hpp"
#include "separa/error.hpp"
#include "separa/save_options.hpp"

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

/// A pipeline's file, the deepest, has under half as many levels.
inline constexpr std::size_t deepest_nesting = 16;

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  fail(ErrorCode::bad_file, "cannot load the saved model: ", parts...);
}

/// The two lenient ways of printing text differ exactly where the strict one would throw.
template <class = OnDemand>
bool is_utf8(const Value& text) {
  return text.dump(-1, ' ', false, Value::error_handler_t::ignore) ==
         text.dump(-1, ' ', false, Value::error_handler_t::replace);
}

template <class = OnDemand>
std::string text_of(const Value& value) {
  return value.dump();
}

inline std::string read_to_end(std::istream& in, std::size_t most_bytes) {
  if (!in) refuse("the stream cannot be read; check that the file exists");
  constexpr std::streamsize block = 1 << 16;
  std::string bytes;
  // A file knows its length, which saves growing the string.
  const auto known = static_cast<std::size_t>(larger<std::streamsize>(in.rdbuf()->in_avail(), 0));
  bytes.reserve(smaller(known, most_bytes) + block);
  while (in.peek() != std::istream::traits_type::eof()) {
    const std::size_t size = bytes.size();
    bytes.resize(size + block);
    bytes.resize(size + static_cast<std::size_t>(in.rdbuf()->sgetn(&bytes[size], block)));
    if (bytes.size() > most_bytes) {
      fail(ErrorCode::too_large, "the saved model is over the limit of ", most_bytes,
           " bytes; pass a larger limit to load");
    }
  }
  if (in.bad()) refuse("reading the stream failed");
  return bytes;
}

/// Builds a document from the parser's events. nlohmann/json's own builder has no limit on nesting, and its
/// MessagePack parser recurses, so a deep file would overflow the stack.
class DocumentBuilder {
 public:
  /// `encoding` is its name in messages.
  DocumentBuilder(Value& document, std::size_t bytes, const char* encoding)
      : document_(document), bytes_(bytes), encoding_(encoding) {}

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(Value::number_integer_t value) { return add(value); }
  bool number_unsigned(Value::number_unsigned_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(std::string& value) { return add(checked(value)); }
  static bool binary(Value::binary_t& /*value*/) { refuse("it holds raw bytes, which no saved model does"); }

  bool start_object(std::size_t /*length*/) { return start(/*is_array=*/false); }
  bool key(std::string& name) {
    open_.back().key = checked(name);
    return true;
  }
  bool end_object() { return end(); }

  /// Text gives no length, and MessagePack's may be false.
  bool start_array(std::size_t length) {
    constexpr std::size_t most_trusted = 1 << 12;
    start(/*is_array=*/true);
    if (length <= most_trusted) open_.back().items.reserve(length);
    return true;
  }
  bool end_array() { return end(); }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Value::exception& /*error*/) const {
    if (position > bytes_ && !open_.empty()) refuse("the file is cut short");
    refuse("it is not valid ", encoding_);
  }

 private:
  /// The text parser checks this itself, but MessagePack's does not.
  static const std::string& checked(const std::string& text) {
    if (!is_utf8(text)) refuse("it holds text that is not UTF-8");
    return text;
  }

  bool add(Value value) {
    if (open_.empty()) {
      document_ = std::move(value);
    } else if (Container& container = open_.back(); container.is_array) {
      container.items.push_back(std::move(value));
    } else {
      container.members[container.key] = std::move(value);
    }
    return true;
  }

  bool start(bool is_array) {
    if (open_.size() == deepest_nesting) refuse("it is nested more than ", deepest_nesting, " levels deep");
    open_.emplace_back().is_array = is_array;
    return true;
  }

  bool end() {
    Container& last = open_.back();
    Value whole = last.is_array ? Value(std::move(last.items)) : Value(std::move(last.members));
    open_.pop_back();
    return add(std::move(whole));
  }

  /// It becomes a `Value` only when it is complete. Under JSON_DIAGNOSTICS each value points to its parent,
  /// and one that is put into a `Value`'s storage directly would not.
  struct Container {
    bool is_array = false;
    Value::array_t items;
    Value::object_t members;
    std::string key;  ///< Of the member that comes next.
  };

  std::vector<Container> open_;  // Those that have not ended, innermost last.
  Value& document_;
  std::size_t bytes_;
  const char* encoding_;
};

/// A MessagePack map starts with one of these bytes, and no JSON text does.
inline bool is_message_pack(const std::string& bytes) {
  const auto first = static_cast<unsigned char>(bytes.front());
  return (first & 0xF0) == 0x80 || first == 0xDE || first == 0xDF;
}

/// nlohmann/json hands `strtod` only the first byte of the locale's decimal point, which drops the fraction.
inline void require_short_decimal_point() {
  if (std::strlen(std::localeconv()->decimal_point) <= 1) return;
  refuse(
      "the program's locale has a decimal point of several bytes, under which JSON numbers are misread; "
      "call setlocale(LC_NUMERIC, \"C\") first, or save with SaveOptions::binary");
}

template <class = OnDemand>
Value parse(const std::string& bytes) {
  if (bytes.empty()) refuse("the file is empty");
  const bool binary = is_message_pack(bytes);
  if (!binary) require_short_decimal_point();
  Value document;
  DocumentBuilder builder(document, bytes.size(), binary ? "MessagePack" : "JSON");
  Value::sax_parse(bytes.data(), bytes.data() + bytes.size(), &builder,
                   binary ? Value::input_format_t::msgpack : Value::input_format_t::json);
  return document;
}

inline void require_file_limit(double bytes, const SaveOptions& options) {
  if (bytes <= static_cast<double>(options.most_bytes)) return;
  fail(ErrorCode::too_large, "cannot save the model: its file would take at least ", bytes,
       " bytes, over the limit of ", options.most_bytes, " for loading; ",
       options.binary ? "" : "use the binary encoding, or ", "raise ", Remedy{"SaveOptions::most_bytes"},
       " and the limit of load");
}

/// Refuses what `DocumentBuilder` would, which only the caller's own keys can hold. `key` is the outermost.
inline void require_loadable(const Value& value, const std::string& key, std::size_t depth) {
  const auto require = [&key](bool holds, const char* complaint) {
    if (!holds) fail(ErrorCode::bad_file, "cannot save the model: \"", key, "\" ", complaint);
  };
  const char* not_utf8 = "holds text that is not UTF-8, which JSON requires";
  require(!value.is_binary() && !value.is_discarded(),
          "holds raw bytes or a discarded value, which JSON cannot; use text or an array");
  require(!value.is_string() || is_utf8(value), not_utf8);
  if (!value.is_structured()) return;
  require(depth < deepest_nesting, "is nested too deeply; a file may have 16 levels");
  for (auto member = value.begin(); member != value.end(); ++member) {
    require(value.is_array() || is_utf8(member.key()), not_utf8);
    if (!member->is_number()) require_loadable(*member, depth == 0 ? member.key() : key, depth + 1);
  }
}

/// The document must be an object.
template <class = OnDemand>
std::string to_bytes(const Value& document, const SaveOptions& options) {
  require_loadable(document, "a key", 0);
  std::string bytes;
  if (options.binary) {
    Value::to_msgpack(document, bytes);
  } else {
    bytes = document.dump();
    bytes += '\n';
  }
  require_file_limit(static_cast<double>(bytes.size()), options);
  return bytes;
}

}  // namespace separa::detail::json
