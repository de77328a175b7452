// Finds the separator, the header row and the decimal mark from the head of a file.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "csv/head.hpp"

namespace cli {

/// Blanks also occur inside cells, so they are taken for separators only where the `marked` reading fails:
/// it finds no names over numbers, and leaves numbers unread that blanks would part.
inline bool blanks_read_better(const Head& blanks, const Head& marked) {
  if (blanks.numbers() <= marked.numbers()) return false;
  if (marked.numbers() == 0 && blanks.has_names()) return true;
  if (marked.width() > 1 && blanks.has_text_with(marked.separator())) return false;
  return marked.numbers() == 0 || marked.has_joined_numbers();
}

/// Fills in what `given` leaves open. `expected_names` are columns that the header should have.
inline Dialect find_dialect(std::string_view head, const Dialect& given,
                            const std::vector<std::string>& expected_names) {
  const auto split = [&](char separator, bool aligned) {
    Dialect candidate = given;
    candidate.separator = separator;
    candidate.aligned = aligned;
    return std::make_unique<Head>(head, candidate, expected_names);
  };
  if (given.separator != 0) return split(given.separator, given.aligned)->dialect();

  std::unique_ptr<Head> best;
  bool tied = false;
  for (const char separator : {',', ';', '\t'}) {
    auto reading = split(separator, false);
    if (!best || reading->merit() > best->merit()) {
      best = std::move(reading);
      tied = false;
    } else if (reading->merit() == best->merit()) {
      tied = best->width() > 1;
    }
  }
  if (tied) fail("more than one of comma, semicolon and tab could separate the cells; give --separator");

  if (best->separator() == '\t') {
    // Two tabs in a row are an empty cell, unless the rows fit their header only without such cells.
    auto repeated = split('\t', true);
    const bool plain_fits = best->is_regular() && best->first_line() <= repeated->first_line();
    if (repeated->is_regular() && !plain_fits) best = std::move(repeated);
  }
  if (!best->has_names()) {
    if (auto blanks = split(' ', true); blanks_read_better(*blanks, *best)) best = std::move(blanks);
  }
  return best->dialect();
}

}  // namespace cli
