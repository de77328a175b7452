// Any bytes, under any reading flags, give well-formed rows or a cli::Failure.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "csv/suspects.hpp"
#include "csv/table.hpp"

namespace {

void require(bool condition) {
  if (!condition) std::abort();
}

cli::Rows read_all(cli::Table& table, cli::Missing missing) {
  cli::Rows rows;
  while (table.read(rows)) {
    for (const cli::Gap& gap : table.gaps()) require(gap.place <= rows.count);
  }
  const cli::Schema& schema = table.schema();
  require(rows.features == schema.feature_names().size());
  require(rows.values.size() == rows.count * rows.features && rows.lines.size() == rows.count);
  require(rows.labels.size() == (schema.label.empty() ? 0 : rows.count));
  require(rows.weights.size() == (schema.weights.empty() ? 0 : rows.count));
  require(rows.groups.size() == (schema.groups.empty() ? 0 : rows.count));
  require(rows.kept.size() == (schema.kept.empty() ? 0 : rows.count));
  for (const double value : rows.values) {
    require(std::isfinite(value) || (std::isnan(value) && missing == cli::Missing::estimate));
  }
  table.notes();
  return rows;
}

bool are_same(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

}  // namespace

/// The last three bytes choose the flags, so that a file with three line ends added to it is a seed.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 3) return 0;
  const int flags = (data[size - 1] ^ '\n') | (data[size - 2] ^ '\n') << 8 | (data[size - 3] ^ '\n') << 16;
  const auto flag = [flags](int bit) { return (flags >> bit & 1) != 0; };
  cli::ReadOptions options;
  if (flag(0)) options.missing = flag(12) ? cli::Missing::estimate : cli::Missing::drop;
  options.exact_labels = flag(1);
  options.dialect.no_header = flag(2);
  options.dialect.header_line = flag(3) && !flag(2) ? 2 : 0;
  options.dialect.aligned = flag(13);
  options.dialect.separator = flag(13) ? (flag(4) ? '\t' : ' ') : (flag(4) ? ';' : '\0');
  options.dialect.decimal = flag(5) ? ',' : '\0';
  options.dialect.has_thousands = flag(5);
  options.dialect.data_line = flag(7) && !flag(2) ? 3 : 0;
  if (flag(12)) options.missing_marks = {"-", "0"};
  if (flag(6)) options.encoding = flag(7) ? "utf-16le" : "windows-1258";
  options.skipped_lines = flag(14) ? 1 : 0;
  options.transpose = flag(15);
  cli::Selection selection;
  if (!flag(8)) selection.label = flag(2) ? "1" : "label";
  if (flag(9)) selection.categorical = {flag(2) ? "2" : "a"};
  if (flag(10)) selection.excluded = {"b"};
  if (flag(11)) selection.features = {flag(16) ? "2-,1" : "a:b"};
  if (flag(17)) selection.logarithms = {"2"};
  if (flag(18)) selection.weights = "3";
  if (flag(19)) selection.groups = "2";
  if (flag(20)) selection.kept = {"1-2"};
  options.chunk_bytes = 8 + 13 * static_cast<std::size_t>(flags >> 21);

  try {
    cli::DataFile file =
        cli::open_data({"fuzz", std::string(data, data + size - 3)}, options, selection.excluded);
    cli::Table table(file, selection);
    const cli::Rows rows = read_all(table, options.missing);
    cli::notes_on_suspects(rows, table.schema(), selection, options);
    cli::Table again(file, table.schema());
    const cli::Rows same = read_all(again, options.missing);
    require(
        std::equal(rows.values.begin(), rows.values.end(), same.values.begin(), same.values.end(), are_same));
    require(same.labels == rows.labels);
    cli::Table applied(file, table.schema().columns, selection.kept);
    require(read_all(applied, options.missing).count >= rows.count);
  } catch (const cli::Failure&) {
  }
  return 0;
}
