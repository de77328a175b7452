// Checks that bad input is refused, and with which words.
#pragma once

#include <functional>
#include <initializer_list>

#include "separa/error.hpp"
#include "support/catch.hpp"

namespace support {

inline void check_refusal(const char* text, const std::function<void()>& call, separa::ErrorCode code,
                          std::initializer_list<std::string> phrases) {
  INFO(text);
  try {
    call();
    FAIL_CHECK("there was no error");
  } catch (const separa::Error& error) {
    INFO(error.what());
    CHECK(error.code() == code);
    for (const std::string& phrase : phrases) CHECK_THAT(error.what(), ContainsSubstring(phrase));
  }
}

}  // namespace support

/// The call must throw a separa::Error with this code, whose message holds each phrase.
#define CHECK_REFUSED(call, code, ...) \
  ::support::check_refusal(#call, [&] { static_cast<void>(call); }, ::separa::ErrorCode::code, {__VA_ARGS__})
