#pragma once

#include <map>
#include <separa/error.hpp>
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

/// The flag for one of the library's options or remedies, or empty.
inline std::string flag_for(const std::string& name) {
  static const std::map<std::string, std::string> flags{
      {"bandwidth", "--bandwidth"},
      {"components", "--components"},
      {"folds", "--cv"},
      {"landmarks", "--landmarks"},
      {"level", "--limit"},
      {"name", "--name"},
      {"pooling", "--pooling"},
      {"priors", "--priors"},
      {"shrinkage", "--shrinkage"},
      {"subclasses", "--subclasses"},
      {"variance_fraction", "--variance-fraction"},
      {"Divisor::maximum_likelihood", "--divisor maximum-likelihood"},
      {"Pooling::automatic()", "--pooling auto"},
      {"SaveOptions::covariance = true", "--save-covariance"},
      {"Shrinkage::none()", "--shrinkage none"},
      {"Shrinkage::oas()", "--shrinkage oas"}};
  const auto found = flags.find(name);
  return found != flags.end() ? found->second : "";
}

/// An error in the user's terms: with flags and, where they are given, with features' names and rows' lines.
inline std::string explained(const std::exception& error, const std::vector<std::string>& names = {},
                             const std::vector<std::int64_t>& lines = {}) {
  using Kind = separa::ErrorPart::Kind;
  const auto* own = dynamic_cast<const separa::Error*>(&error);
  if (own == nullptr) return error.what();
  std::string message;
  for (const separa::ErrorPart& part : own->parts()) {
    const auto index = static_cast<std::size_t>(part.index);
    const std::string flag = part.kind == Kind::text ? "" : flag_for(part.text);
    if (part.kind == Kind::option) {
      if (!flag.empty()) message.insert(0, flag + ": ");
    } else if (part.kind == Kind::column && index < names.size()) {
      message += "column \"" + names[index] + '"';
    } else if (part.kind == Kind::row && index < lines.size()) {
      message += concat("line ", lines[index]);
    } else {
      message += flag.empty() ? part.text : flag;
    }
  }
  return message;
}

/// Returns what `work` does with the rows on these lines. The library counts from 0 what the user knows by
/// name.
template <class Work>
auto naming(const std::vector<std::string>& names, const std::vector<std::int64_t>& lines, const Work& work) {
  try {
    return work();
  } catch (const separa::Error& error) {
    fail(explained(error, names, lines));
  }
}

/// Returns what `work` does. Whatever goes wrong in it, the library's errors included, is blamed on `file`.
template <class Work>
auto blaming(const std::string& file, const Work& work) {
  try {
    return work();
  } catch (const FileFailure&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw FileFailure(concat(file, ": ", explained(error)));
  }
}

}  // namespace cli
