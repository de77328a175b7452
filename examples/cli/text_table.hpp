#pragma once

#include <string>
#include <vector>

namespace cli {

/// The most rows of a table. --json and --coefficients have them all.
constexpr std::size_t most_tabled_rows = 40;
/// The most that the text shows without --details.
constexpr std::size_t brief_rows = 10;

/// A table whose cells are already written out, so that the text and the page round alike.
struct TextTable {
  std::string title;
  std::vector<std::string> heads;
  std::vector<std::vector<std::string>> rows;  ///< The first cell is a name, and the others are numbers.
  std::string note;
  bool is_detail = true;  ///< Whether the text shows it only under --details.
  bool is_whole = false;  ///< Whether the text shows all its rows even without.
};

}  // namespace cli
