// Writes the fields of a JSON object. It has the Reader's calls, so one description of a format serves both.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "separa/detail/matrix.hpp"
#include "separa/detail/modules/json/document.hpp"

namespace separa::detail::json {

class Writer {
 public:
  Writer(Value& object, const SaveOptions& options) : object_(object), options_(options) {}

  const SaveOptions& options() const { return options_; }

  /// Refuses before the work if this many numbers cannot fit the file, at the 8 bytes of a double each.
  void require_within_limit(double numbers) const { require_file_limit(numbers * sizeof(double), options_); }

  /// Whether an optional field is there. Only a Writer looks at `present`.
  bool has(const char* /*key*/, bool present) const { return present; }
  /// What a Reader would refuse is not written.
  static void require(bool holds, const char* key, const char* complaint) {
    if (!holds) fail(ErrorCode::bad_file, "cannot save the model: \"", key, "\" ", complaint);
  }

  template <class T>
  void value(const char* key, const T& item) {
    object_[key] = encoded(item);
  }

  template <class T>
  void optional(const char* key, const std::optional<T>& item) {
    if (item) value(key, *item);
  }

  /// A `std::vector` or an Eigen vector.
  template <class Sequence>
  void list(const char* key, const Sequence& items, Index /*length*/) {
    object_[key] = array(size_of(items),
                         [&](Index i) { return encoded<typename Sequence::value_type>(items.begin()[i]); });
  }

  /// Logarithms, with null for that of 0.
  template <class T>
  void logarithms(const char* key, const VectorOf<T>& items) {
    object_[key] =
        array(items.size(), [&](Index i) { return is_finite(items(i)) ? Value(items(i)) : Value(); });
  }

  /// One array a column.
  template <class Dense>
  void columns(const char* key, const Dense& m, Index /*rows*/, Index /*cols*/) {
    object_[key] =
        array(m.cols(), [&](Index j) { return array(m.rows(), [&](Index i) { return encoded(m(i, j)); }); });
  }

  /// The rows of a symmetric matrix, each up to the diagonal.
  void triangle(const char* key, const Matrix& m, Index /*size*/) {
    object_[key] =
        array(m.rows(), [&](Index i) { return array(i + 1, [&](Index j) { return encoded(m(i, j)); }); });
  }

  Writer object(const char* key) { return {object_[key], options_}; }

  /// An array of objects, each described by `describe(fields, item)`.
  template <class Item, class Describe>
  void objects(const char* key, const std::vector<Item>& items, Index /*length*/, const Describe& describe) {
    object_[key] = array(size_of(items), [&](Index i) {
      Value entry;
      describe(Writer(entry, options_), at(items, i));
      return entry;
    });
  }

 private:
  template <class Make>
  static Value array(Index length, const Make& make) {
    Value::array_t items;
    items.reserve(static_cast<std::size_t>(length));
    for (Index i = 0; i < length; ++i) items.push_back(make(i));
    return items;
  }

  template <class T>
  static Value encoded(const T& item) {
    if constexpr (std::is_floating_point_v<T>) {
      if (!is_finite(item)) {
        fail(ErrorCode::out_of_range, "cannot save a model that holds ", item, "; rescale the data");
      }
    } else if constexpr (std::is_same_v<T, std::string>) {
      if (!is_utf8(item)) {
        fail(ErrorCode::bad_file, "cannot save a label that is not UTF-8, which JSON requires");
      }
    }
    return static_cast<typename Stored<T>::Type>(item);
  }

  Value& object_;
  SaveOptions options_;
};

}  // namespace separa::detail::json
