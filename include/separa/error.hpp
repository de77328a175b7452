// How the library reports bad input.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "separa/kernel/compiler.hpp"

namespace separa {

enum class ErrorCode {
  not_finite,      ///< NaN or infinity in the data, labels or weights.
  size_mismatch,   ///< Lengths or widths that must agree do not.
  too_few_rows,    ///< No rows, or no degrees of freedom.
  class_count,     ///< One class, or more than two where two are needed.
  invalid_weight,  ///< A negative weight or factor.
  invalid_priors,
  invalid_option,  ///< An option or argument outside its range.
  singular,        ///< The requested estimate does not exist for these data.
  out_of_range,    ///< Finite values whose result overflows or underflows.
  too_large,       ///< The request is past a size limit.
  bad_file,        ///< A saved model cannot be read or written.
  communication    ///< An MPI call failed.
};

/// A piece of an error's message, for a program that tells its own users in their terms: a line of a file for
/// a row, a name for a column, a flag for an option.
struct ErrorPart {
  enum class Kind {
    text,
    row,     ///< The text is "row 3", and the index 3.
    column,  ///< The text is "column 3", and the index 3.
    option,  ///< The text is the name of the option at fault. It is no part of the message.
    remedy   ///< The text is C++ that would help, such as "Shrinkage::oas()".
  };
  Kind kind = Kind::text;
  std::string text;
  std::ptrdiff_t index = 0;
};

/// The message names the row, column or class at fault, counted from 0, and the remedy.
class SEPARA_SHARED Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message)
      : Error(code, std::vector<ErrorPart>{{ErrorPart::Kind::text, message}}) {}
  Error(ErrorCode code, std::vector<ErrorPart> parts)
      : std::runtime_error(message_of(parts)),
        code_(code),
        parts_(std::make_shared<const std::vector<ErrorPart>>(std::move(parts))) {}

  ErrorCode code() const noexcept { return code_; }
  /// The row and the column of the data that are at fault, if one is.
  std::optional<std::ptrdiff_t> row() const { return index_of(ErrorPart::Kind::row); }
  std::optional<std::ptrdiff_t> column() const { return index_of(ErrorPart::Kind::column); }
  /// The name of the option at fault, such as "components", or empty.
  std::string option() const {
    const ErrorPart* part = find(ErrorPart::Kind::option);
    return part != nullptr ? part->text : std::string();
  }
  /// The pieces of `what()`, in order.
  const std::vector<ErrorPart>& parts() const noexcept { return *parts_; }

 private:
  static std::string message_of(const std::vector<ErrorPart>& parts) {
    std::string message;
    for (const ErrorPart& part : parts) {
      if (part.kind != ErrorPart::Kind::option) message += part.text;
    }
    return message;
  }

  const ErrorPart* find(ErrorPart::Kind kind) const {
    for (const ErrorPart& part : *parts_) {
      if (part.kind == kind) return &part;
    }
    return nullptr;
  }

  std::optional<std::ptrdiff_t> index_of(ErrorPart::Kind kind) const {
    const ErrorPart* part = find(kind);
    return part != nullptr ? std::optional(part->index) : std::nullopt;
  }

  ErrorCode code_;
  std::shared_ptr<const std::vector<ErrorPart>>
      parts_;  ///< Shared, since copying an exception must not throw.
};

/// Receives errors in a build without exceptions. If it returns, the program aborts.
using ErrorHandler = void (*)(const Error&);

namespace detail {

inline void print_error(const Error& error) { std::fprintf(stderr, "separa: %s\n", error.what()); }

SEPARA_SHARED inline std::atomic<ErrorHandler> error_handler{print_error};

/// A label or a number as it is shown to people.
template <class T>
std::string to_text(const T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::is_enum_v<T>) {
    return to_text(+static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (std::is_same_v<T, char>) {
    return value > ' ' && value <= '~' ? std::string(1, value) : std::to_string(value);
  } else if constexpr (std::is_integral_v<T>) {
    return std::to_string(value);
  } else if constexpr (std::is_floating_point_v<T>) {
    char text[32];
    std::snprintf(text, sizeof(text), "%.*g", sizeof(T) == 4 ? 7 : 15, static_cast<double>(value));
    return text;
  } else {
    return std::string(value);
  }
}

/// Tagged arguments of `fail`, one for each kind of `ErrorPart`:
///
///     fail(ErrorCode::not_finite, AtRow{i}, ", ", AtColumn{j}, " is ", value);
///     fail(ErrorCode::invalid_option, AtOption{"shrinkage"}, "moments lack that; use ",
///     Remedy{"Shrinkage::oas()"});
struct AtRow {
  std::ptrdiff_t index;
};
struct AtColumn {
  std::ptrdiff_t index;
};
struct AtOption {
  const char* name;
};
struct Remedy {
  const char* code;
};

inline ErrorPart to_part(AtRow row) { return {ErrorPart::Kind::row, "row " + to_text(row.index), row.index}; }
inline ErrorPart to_part(AtColumn column) {
  return {ErrorPart::Kind::column, "column " + to_text(column.index), column.index};
}
inline ErrorPart to_part(AtOption option) { return {ErrorPart::Kind::option, option.name}; }
inline ErrorPart to_part(Remedy remedy) { return {ErrorPart::Kind::remedy, remedy.code}; }
inline ErrorPart to_part(const ErrorPart& part) { return part; }
template <class T>
ErrorPart to_part(const T& value) {
  return {ErrorPart::Kind::text, to_text(value)};
}

[[noreturn]] inline void raise(ErrorCode code, std::initializer_list<ErrorPart> parts) {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
  throw Error(code, std::vector<ErrorPart>(parts));
#else
  error_handler.load()(Error(code, std::vector<ErrorPart>(parts)));
  std::abort();
#endif
}

/// Reports an error whose message is the parts joined.
template <class... Parts>
[[noreturn]] SEPARA_COLD void fail(ErrorCode code, Parts... parts) {
  raise(code, {to_part(parts)...});
}

}  // namespace detail

/// Replaces the handler of a build without exceptions, and returns the previous one. Null restores the
/// default, which prints the message.
inline ErrorHandler set_error_handler(ErrorHandler handler) {
  return detail::error_handler.exchange(handler != nullptr ? handler : detail::print_error);
}

}  // namespace separa
