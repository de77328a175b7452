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
inline bool is_utf8(const Value& text) {
  return text.dump(-1, ' ', false, Value::error_handler_t::ignore) ==
         text.dump(-1, ' ', false, Value::error_handler_t::replace);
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
      : member_(&document), bytes_(bytes), encoding_(encoding) {}

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(Value::number_integer_t value) { return add(value); }
  bool number_unsigned(Value::number_unsigned_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(std::string& value) { return add(checked(value)); }
  static bool binary(Value::binary_t& /*value*/) { refuse("it holds raw bytes, which no saved model does"); }

  bool start_object(std::size_t /*length*/) { return start(Value::object()); }
  bool key(std::string& name) {
    member_ = &(*open_.back())[checked(name)];
    return true;
  }
  bool end_object() { return end(); }

  /// Text gives no length, and MessagePack's may be false.
  bool start_array(std::size_t length) {
    constexpr std::size_t most_trusted = 1 << 12;
    start(Value::array());
    if (length <= most_trusted) open_.back()->get_ptr<Value::array_t*>()->reserve(length);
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

  /// Where the next value goes.
  Value& place() {
    const bool in_array = !open_.empty() && open_.back()->is_array();
    return in_array ? open_.back()->get_ptr<Value::array_t*>()->emplace_back() : *member_;
  }

  bool add(Value value) {
    place().swap(value);
    return true;
  }

  bool start(Value container) {
    if (open_.size() == deepest_nesting) refuse("it is nested more than ", deepest_nesting, " levels deep");
    open_.push_back(&(place() = std::move(container)));
    return true;
  }

  bool end() {
    open_.pop_back();
    return true;
  }

  std::vector<Value*> open_;  // The arrays and objects that have not ended, innermost last.
  Value* member_;             // That of the last key, or the document itself.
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

inline Value parse(const std::string& bytes) {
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
       options.binary ? "" : "use the binary encoding, or ",
       "raise SaveOptions::most_bytes and the limit of load");
}

inline std::string to_bytes(const Value& document, const SaveOptions& options) {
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
