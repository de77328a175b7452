#pragma once

#include <string>
#include <vector>

namespace cli {

/// A table whose cells are already written out, so that the text and the page round alike.
struct TextTable {
  std::string title;
  std::vector<std::string> heads;
  std::vector<std::vector<std::string>> rows;  ///< The first cell is a name, and the others are numbers.
  std::string note;
  bool is_detail = true;  ///< Whether the text shows it only under --details.
};

}  // namespace cli
