#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cli {

/// How a file is written. A zero is found from the file.
struct Dialect {
  char separator = 0;
  bool aligned = false;  ///< A run of separators counts as one. Among spaces, a tab is a space.
  char decimal = 0;
  std::int64_t header_line = 0;  ///< Without a header, the line of the first row.
  std::int64_t data_line = 0;    ///< The lines between the header and this one are passed over.
  bool has_thousands = false;    ///< Any number may have thousands separators.
  bool no_header = false;
  bool row_names = false;  ///< The header has no cell for the first column, as R's write.table leaves it.
  bool first_is_index = false;  ///< The first column names the rows, though it has a name itself.
};

/// What becomes of a row with a missing value.
enum class Missing { refuse, drop, estimate };

struct ReadOptions {
  Dialect dialect;
  std::string encoding;  ///< Empty for UTF-8.
  std::int64_t skipped_lines = 0;
  bool transpose = false;
  Missing missing = Missing::refuse;
  std::vector<std::string> missing_marks;  ///< Beyond the usual ones, such as NA.
  bool exact_labels = false;
  bool show_progress = false;
  std::size_t chunk_bytes = std::size_t{1} << 17;  ///< Read at a time: few enough to stay in cache.
};

/// The columns that the user asked for. Each entry is a name, a position or a range, or several joined by
/// commas.
struct Selection {
  std::string label;
  std::string weights;
  std::string groups;
  std::vector<std::string> features;  ///< Empty for all that have no other use.
  std::vector<std::string> excluded;
  std::vector<std::string> categorical;
  std::vector<std::string> logarithms;
  std::vector<std::string> roots;
  std::vector<std::string> kept;
};

}  // namespace cli
