// How the library reports bad input.
#pragma once

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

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

/// The message names the row, column or class at fault, counted from 0, and the remedy.
class SEPARA_SHARED Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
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

[[noreturn]] inline void raise(ErrorCode code, std::initializer_list<std::string> parts) {
  std::string message;
  for (const std::string& part : parts) message += part;
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
  throw Error(code, message);
#else
  error_handler.load()(Error(code, message));
  std::abort();
#endif
}

/// Reports an error whose message is the parts joined.
template <class... Parts>
[[noreturn]] SEPARA_COLD void fail(ErrorCode code, Parts... parts) {
  raise(code, {to_text(parts)...});
}

}  // namespace detail

/// Replaces the handler of a build without exceptions, and returns the previous one. Null restores the
/// default, which prints the message.
inline ErrorHandler set_error_handler(ErrorHandler handler) {
  return detail::error_handler.exchange(handler != nullptr ? handler : detail::print_error);
}

}  // namespace separa
