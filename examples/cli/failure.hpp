#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "phrases.hpp"

namespace cli {

/// A fault in the user's files or flags. The message names the cause and the remedy.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// One whose message starts with its file.
struct FileFailure : Failure {
  using Failure::Failure;
};

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw Failure(concat(parts...));
}

/// The library's message, with its remedies spelled as flags.
inline std::string in_flags(std::string message) {
  for (const auto& [name, flag] :
       {std::pair<std::string, std::string>{"Pooling::automatic()", "--pooling auto"},
        {"Shrinkage::none()", "--shrinkage none"},
        {"Shrinkage::oas()", "--shrinkage oas"},
        {"Divisor::maximum_likelihood", "--divisor maximum-likelihood"},
        {"SaveOptions::covariance", "--save-covariance"},
        {"find_outliers", "--robust"},
        {"select_features", "--select"},
        {"fit_kernel_map", "--kernel"},
        {"PCA in fit_pipeline", "--pca N"},
        {"Take logarithms", "Take logarithms (--log)"},
        {"variance_fraction", "--variance-fraction"}}) {
    if (const std::size_t at = message.find(name); at != std::string::npos)
      message.replace(at, name.size(), flag);
  }
  return message;
}

/// Returns what `work` does. Whatever goes wrong in it, the library's errors included, is blamed on `file`.
template <class Work>
auto blaming(const std::string& file, const Work& work) {
  try {
    return work();
  } catch (const FileFailure&) {
    throw;
  } catch (const Failure& error) {
    throw FileFailure(concat(file, ": ", error.what()));
  } catch (const std::runtime_error& error) {
    throw FileFailure(concat(file, ": ", in_flags(error.what())));
  }
}

}  // namespace cli
