// The values that flags accept. CLI11 alone would read 010 as octal and 0x10 as hexadecimal, and pass NaN.
#pragma once

#include <CLI/CLI.hpp>
#include <charconv>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "csv/cell.hpp"

namespace cli {

/// Decimal digits. It drops leading zeros, so add it with `transform`.
inline CLI::Validator whole_number(std::int64_t least, std::int64_t most = std::numeric_limits<int>::max()) {
  const auto check = [=](std::string& value) {
    std::int64_t number = -1;
    if (is_digits(value)) std::from_chars(value.data(), value.data() + value.size(), number);
    if (number < least || number > most)
      return concat('"', value, "\" is not a whole number from ", least, " to ", most);
    value = std::to_string(number);
    return std::string();
  };
  return {check, ""};
}

inline CLI::Validator number_between(double least, double most) {
  const auto check = [=](const std::string& value) {
    double number = 0;
    const bool fits = read_plain_number(value, '.', number) && number >= least && number <= most;
    return fits ? "" : concat('"', value, "\" is not a number from ", least, " to ", most);
  };
  return {check, ""};
}

/// Accepts one of `words`, or else what `number` accepts.
inline CLI::Validator word_or(const std::vector<std::string>& words, const CLI::Validator& number,
                              const std::string& numbers) {
  const std::string choices = CLI::detail::join(words, ", ") + " or " + numbers;
  const auto check = [=](std::string& value) -> std::string {
    const bool is_word = std::find(words.begin(), words.end(), value) != words.end();
    return is_word || number(value).empty() ? "" : "\"" + value + "\" is not " + choices;
  };
  return {check, choices};
}

}  // namespace cli
