// Files that are not tables of text, named as what they are.
#pragma once

#include <algorithm>
#include <array>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>

#include "csv/cell.hpp"

namespace cli {

/// By the signature that a file's bytes start with.
inline void refuse_other_formats(std::string_view start) {
  constexpr std::array<std::pair<std::string_view, const char*>, 9> formats{{
      {"PK\x03\x04",
       "a workbook (.xlsx, .ods) or a zip archive. Save the sheet as CSV, or unpack the archive"},
      {"\xD0\xCF\x11\xE0", "an Excel workbook (.xls). Save the sheet as CSV"},
      {"%%MatrixMarket", "a Matrix Market file. Convert it to CSV, or give the library a sparse matrix"},
      {"BZh91AY", "packed with bzip2. Pipe it through bzcat"},
      {"\xFD\x37zXZ", "packed with xz. Pipe it through xzcat"},
      {"\x28\xB5\x2F\xFD", "packed with Zstandard. Pipe it through zstdcat"},
      {"PAR1\x15", "a Parquet file. Export it as CSV"},
      {"\x89HDF", "an HDF5 file. Export it as CSV"},
      {"$FL2@", "an SPSS file. Export it as CSV"},
  }};
  for (const auto& [signature, what] : formats) {
    if (starts_with(start, signature)) fail("this is ", what);
  }
}

/// A line of LIBSVM's is a number, and then pairs such as 3:0.25.
inline void refuse_libsvm(const std::string& head) {
  constexpr std::size_t enough_bytes = 4096;
  constexpr std::size_t enough_words = 8;
  std::istringstream words(head.substr(0, enough_bytes));
  std::string word;
  if (!(words >> word) || !is_number(word)) return;
  std::size_t pairs = 0;
  for (std::size_t i = 0; i < enough_words && words >> word; ++i) {
    const std::size_t colon = word.find(':');
    const bool is_pair = colon != std::string::npos && is_digits(word.substr(0, colon));
    if (!is_number(is_pair ? word.substr(colon + 1) : word)) return;
    pairs += is_pair ? 1 : 0;
  }
  if (pairs >= enough_words / 2) {
    fail(
        "this is a LIBSVM file, of index:value pairs. Convert it to CSV, or give the library a sparse "
        "matrix");
  }
}

}  // namespace cli
