#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cli {

/// How a file is written. A zero is found from the file.
struct Dialect {
  char separator = 0;
  char decimal = 0;
  std::int64_t header_line = 0;  ///< Without a header, the line of the first row.
  bool no_header = false;
  bool row_names = false;  ///< The header has no cell for the first column, as R's write.table leaves it.
};

struct ReadOptions {
  Dialect dialect;
  std::string encoding;  ///< Empty for UTF-8.
  bool drop_missing = false;
  bool exact_labels = false;
  bool show_progress = false;
  std::size_t chunk_bytes = std::size_t{1} << 17;  ///< Read at a time: few enough to stay in cache.
};

/// The columns that the user asked for. Each entry is a name, or names joined by commas.
struct Selection {
  std::string label;
  std::vector<std::string> features;  ///< Empty for all but the label.
  std::vector<std::string> excluded;
  std::vector<std::string> categorical;
};

}  // namespace cli
