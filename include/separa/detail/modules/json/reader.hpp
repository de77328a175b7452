// Reads the fields of a JSON object that may be damaged, and names the one at fault.
#pragma once

#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "separa/detail/matrix.hpp"
#include "separa/detail/modules/json/document.hpp"

namespace separa::detail::json {

/// In place of a length that the file decides.
inline constexpr Index any_length = -1;

/// Checks each field's type and shape before it allocates, so memory is bounded by the file's size.
class Reader {
 public:
  explicit Reader(const Value& object, std::string path = {}) : object_(object), path_(std::move(path)) {}

  bool has(const char* key, bool /*present*/ = true) const { return object_.contains(key); }
  void require(bool holds, const char* key, const char* complaint) const {
    if (!holds) refuse("\"", path_, key, "\" ", complaint);
  }

  template <class T>
  T get(const char* key) const {
    return decoded<T>(key, field(key));
  }

  template <class T>
  void value(const char* key, T& item) const {
    item = get<T>(key);
  }

  template <class T>
  void optional(const char* key, std::optional<T>& item) const {
    if (has(key)) value(key, item.emplace());
  }

  template <class Sequence>
  void list(const char* key, Sequence& items, Index length) const {
    const Value& saved = array(key, field(key), length);
    items.resize(static_cast<decltype(items.size())>(saved.size()));
    auto out = items.begin();
    for (const Value& item : saved) *out++ = decoded<typename Sequence::value_type>(key, item);
  }

  template <class T>
  void columns(const char* key, MatrixOf<T>& m, Index rows, Index cols) const {
    const Value& saved = array(key, field(key), cols);
    for (const Value& column : saved) array(key, column, rows);
    m.resize(rows, size_of(saved));
    for (Index j = 0; j < m.cols(); ++j) {
      for (Index i = 0; i < rows; ++i) m(i, j) = decoded<T>(key, at(at(saved, j), i));
    }
  }

  void triangle(const char* key, Matrix& m, Index size) const {
    const Value& saved = array(key, field(key), size);
    for (Index i = 0; i < size; ++i) array(key, at(saved, i), i + 1);
    m.resize(size, size);
    for (Index i = 0; i < size; ++i) {
      for (Index j = 0; j <= i; ++j) m(i, j) = decoded<double>(key, at(at(saved, i), j));
    }
    mirror_lower(m);
  }

  Reader object(const char* key) const { return Reader(field(key), path_ + key + "."); }

  template <class Item, class Describe>
  void objects(const char* key, std::vector<Item>& items, Index length, const Describe& describe) const {
    for (const Value& saved : array(key, field(key), length)) {
      const Reader fields(saved, path_ + key + "[" + to_text(items.size()) + "].");
      describe(fields, items.emplace_back());
    }
  }

 private:
  const Value& field(const char* key) const {
    require(object_.contains(key), key, "is missing");
    return object_[key];
  }

  const Value& array(const char* key, const Value& saved, Index length) const {
    require(saved.is_array(), key, "has something else where an array belongs");
    if (length != any_length && size_of(saved) != length) {
      refuse("\"", path_, key, "\" has an array of ", saved.size(), " where one of ", length, " belongs");
    }
    return saved;
  }

  template <class T>
  T decoded(const char* key, const Value& saved) const {
    using Type = typename Stored<T>::Type;
    if (!holds<Type>(saved)) {
      refuse("\"", path_, key, "\" holds ",
             saved.is_number() ? text_of(saved) : std::string("a JSON ") + saved.type_name(),
             ", which is not ", description<Type>());
    }
    return static_cast<T>(saved.get<Type>());
  }

  template <class T>
  static bool holds(const Value& saved) {
    if constexpr (std::is_same_v<T, std::string>) {
      return saved.is_string();
    } else if constexpr (std::is_same_v<T, bool>) {
      return saved.is_boolean();
    } else if constexpr (std::is_floating_point_v<T>) {
      return saved.is_number() && is_finite(saved.get<double>()) &&
             std::abs(saved.get<double>()) <= highest<T>;
    } else {
      if (!saved.is_number_integer()) return false;
      if (!saved.is_number_unsigned() && saved.get<std::int64_t>() < 0) {
        return saved.get<std::int64_t>() >= static_cast<std::int64_t>(std::numeric_limits<T>::lowest());
      }
      return saved.get<std::uint64_t>() <= static_cast<std::uint64_t>(highest<T>);
    }
  }

  template <class T>
  static std::string description() {
    if constexpr (std::is_same_v<T, std::string>) return "text";
    if constexpr (std::is_same_v<T, bool>) return "a bool";
    if constexpr (std::is_floating_point_v<T>) return sizeof(T) == 4 ? "a float" : "a double";
    return (std::is_signed_v<T> ? "a signed integer of " : "an unsigned integer of ") +
           to_text(8 * sizeof(T)) + " bits";
  }

  const Value& object_;
  std::string path_;
};

}  // namespace separa::detail::json
