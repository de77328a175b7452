#pragma once

#include <stdexcept>
#include <string>

#include "phrases.hpp"

namespace cli {

/// A fault in the user's files or flags. The message names the cause and the remedy.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw Failure(concat(parts...));
}

/// Returns what `work` does. Whatever goes wrong in it, the library's errors included, is blamed on `file`.
template <class Work>
auto blaming(const std::string& file, const Work& work) {
  try {
    return work();
  } catch (const std::runtime_error& error) {
    fail(file, ": ", error.what());
  }
}

}  // namespace cli
