// Any bytes, under any reading flags, give well-formed rows or a cli::Failure.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "csv/table.hpp"

namespace {

void require(bool condition) {
  if (!condition) std::abort();
}

cli::Rows read_all(cli::Table& table) {
  cli::Rows rows;
  while (table.read(rows)) {
  }
  require(rows.features == table.schema().feature_names().size());
  require(rows.values.size() == rows.count * rows.features);
  require(rows.labels.size() == (table.schema().label.empty() ? 0 : rows.count));
  require(
      std::all_of(rows.values.begin(), rows.values.end(), [](double value) { return std::isfinite(value); }));
  table.notes();
  return rows;
}

}  // namespace

/// The last two bytes choose the flags, so that a CSV file with two blank lines at its end is a seed.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  const int flags = (data[size - 1] ^ '\n') | (data[size - 2] ^ '\n') << 8;
  const auto flag = [flags](int bit) { return (flags >> bit & 1) != 0; };
  cli::ReadOptions options;
  options.drop_missing = flag(0);
  options.exact_labels = flag(1);
  options.dialect.no_header = flag(2);
  options.dialect.header_line = flag(3) && !flag(2) ? 2 : 0;
  options.dialect.separator = flag(4) ? ';' : '\0';
  options.dialect.decimal = flag(5) ? ',' : '\0';
  if (flag(6)) options.encoding = flag(7) ? "utf-16le" : "windows-1252";
  cli::Selection selection;
  if (!flag(8)) selection.label = flag(2) ? "1" : "label";
  if (flag(9)) selection.categorical = {flag(2) ? "2" : "a"};
  if (flag(10)) selection.excluded = {"b"};
  if (flag(11)) selection.features = {"a,b"};
  options.chunk_bytes = 8 + 5 * static_cast<std::size_t>(flags >> 12);

  cli::Source source("fuzz", std::string(data, data + size - 2));
  try {
    cli::Table table(source, options, selection);
    const cli::Rows rows = read_all(table);
    cli::Table again(source, options, table.schema());
    const cli::Rows same = read_all(again);
    require(same.values == rows.values && same.labels == rows.labels);
  } catch (const cli::Failure&) {
  }
  return 0;
}
