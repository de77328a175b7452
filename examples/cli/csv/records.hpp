// Text split into records that know their line.
#pragma once

#include <csv.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "csv/options.hpp"
#include "csv/text.hpp"

namespace cli {

constexpr std::size_t max_line_bytes = std::size_t{16} << 20;
constexpr std::size_t max_columns = 1'000'000;

/// One row of cells, viewed in its RecordReader's buffers.
struct Record {
  const char* text;
  const std::uint32_t* bounds;  ///< Cell j is text[bounds[j]] up to text[bounds[j + 1]].
  std::size_t size;
  std::int64_t line;
  bool spans_lines;

  /// Cells past the end are empty.
  std::string_view operator[](std::size_t j) const {
    return j < size ? trimmed({text + bounds[j], bounds[j + 1] - bounds[j]}) : std::string_view();
  }

  /// The number of cells up to the last that is not empty.
  std::size_t extent() const {
    std::size_t cells = size;
    while (cells > 0 && (*this)[cells - 1].empty()) --cells;
    return cells;
  }

  /// All cells, end to end.
  std::string_view content() const { return {text + bounds[0], bounds[size] - bounds[0]}; }
};

class RecordReader {
 public:
  explicit RecordReader(const Dialect& dialect)
      : options_(dialect.aligned ? CSV_REPALL_NL | CSV_EMPTY_IS_NULL : CSV_REPALL_NL),
        on_cell_(dialect.aligned ? on_aligned_cell : on_cell),
        separator_(dialect.separator),
        aligned_(dialect.aligned) {
    csv_init(&parser_, options_);
    csv_set_delim(&parser_, static_cast<unsigned char>(dialect.separator));
    csv_set_blk_size(&parser_, 4096);
  }
  RecordReader(const RecordReader&) = delete;
  RecordReader& operator=(const RecordReader&) = delete;
  ~RecordReader() { csv_free(&parser_); }

  /// The records that `chunk` completes, blank lines left out. They are valid until the next call.
  const std::vector<Record>& read(std::string_view chunk, bool is_last) {
    forget_finished_rows();
    if (separator_ == ' ') {
      spaced_ = chunk;
      std::replace(spaced_.begin(), spaced_.end(), '\t', ' ');
      chunk = spaced_;
    }
    text_.resize(bounds_.back() + parser_.entry_pos +
                 chunk.size());  // Cells are never longer than their source.
    while (!chunk.empty()) {
      const std::string_view line = chunk.substr(0, std::min(chunk.find('\n'), chunk.size() - 1) + 1);
      if (!split_plain_row(line)) parse(line);
      chunk.remove_prefix(line.size());
    }
    // Strict only at the end: a quote inside a cell (5" pipe) is text, one never closed is a fault.
    if (is_last) csv_set_opts(&parser_, options_ | CSV_STRICT | CSV_STRICT_FINI);
    const bool quote_is_open = is_last && csv_fini(&parser_, on_cell_, on_row, this) != 0;

    records_.clear();
    for (const RowEnd& end : row_ends_) add_record(end);
    if (quote_is_open) fail("line ", line_, ": a quote is never closed");
    check_size(bounds_.size() - 1 - first_cell_, bounds_.back() - bounds_[first_cell_] + parser_.entry_pos);
    return records_;
  }

 private:
  struct RowEnd {
    std::size_t cell;
    int terminator;
  };

  void parse(std::string_view line) {
    const std::size_t rows = row_ends_.size();
    if (csv_parse(&parser_, line.data(), line.size(), on_cell_, on_row, this) != line.size())
      fail(csv_strerror(csv_error(&parser_)));
    is_between_rows_ = row_ends_.size() > rows && row_ends_.back().terminator == '\n';
  }

  /// A whole row without quotes needs none of libcsv's states, and is split several times as fast.
  bool split_plain_row(std::string_view line) {
    if (aligned_ || !is_between_rows_ || line.back() != '\n') return false;
    line.remove_suffix(line.size() > 1 && line[line.size() - 2] == '\r' ? 2 : 1);
    const auto has = [line](char c) { return line.find(c) != std::string_view::npos; };
    if (trimmed(line).empty() || has('"') || has('\r') || (separator_ != '\t' && has('\t'))) return false;

    // Each separator becomes a space at the start of the next cell, which is trimmed.
    char* const text = text_.data();
    char* next = text + bounds_.back();
    char* const end = std::copy(line.begin(), line.end(), next);
    while ((next = static_cast<char*>(std::memchr(next, separator_, static_cast<std::size_t>(end - next)))) !=
           nullptr) {
      bounds_.push_back(static_cast<std::uint32_t>(next - text));
      *next++ = ' ';
    }
    bounds_.push_back(static_cast<std::uint32_t>(end - text));
    on_row('\n', this);
    return true;
  }

  static void on_cell(void* cell, std::size_t size, void* reader) {
    auto& self = *static_cast<RecordReader*>(reader);
    const std::uint32_t start = self.bounds_.back();
    std::copy_n(static_cast<const char*>(cell), size, self.text_.data() + start);
    self.bounds_.push_back(start + static_cast<std::uint32_t>(size));
  }

  /// libcsv gives null for an empty cell that has no quotes.
  static void on_aligned_cell(void* cell, std::size_t size, void* reader) {
    if (cell != nullptr) on_cell(cell, size, reader);
  }

  static void on_row(int terminator, void* reader) {
    auto& self = *static_cast<RecordReader*>(reader);
    self.row_ends_.push_back({self.bounds_.size() - 1, terminator});
  }

  void forget_finished_rows() {
    if (row_ends_.empty()) return;
    const std::uint32_t finished = bounds_[first_cell_];
    text_.erase(0, finished);
    bounds_.erase(bounds_.begin(), bounds_.begin() + static_cast<std::ptrdiff_t>(first_cell_));
    for (std::uint32_t& bound : bounds_) bound -= finished;
    first_cell_ = 0;
    row_ends_.clear();
  }

  void add_record(const RowEnd& end) {
    Record record{text_.data(), &bounds_[first_cell_], end.cell - first_cell_, line_, false};
    const std::string_view content = record.content();
    check_size(record.size, content.size());
    if (!is_printable_ascii(content)) {
      check_encoding(record);
      const auto breaks = std::count(content.begin(), content.end(), '\n');
      record.spans_lines = breaks > 0 || content.find('\r') != std::string_view::npos;
      line_ += breaks;
    }
    const bool completes_crlf = record.size == 0 && end.terminator == '\n' && last_terminator_ == '\r';
    if (!completes_crlf) ++line_;
    last_terminator_ = end.terminator;
    first_cell_ = end.cell;
    if (record.size > 0) records_.push_back(record);
  }

  /// Bytes above 127 count as negative. With no early exit, the loop vectorizes.
  static bool is_printable_ascii(std::string_view text) {
    signed char least = ' ';
    for (const char c : text) least = std::min(least, static_cast<signed char>(c));
    return least == ' ';
  }

  static void check_encoding(const Record& record) {
    for (std::size_t j = 0; j < record.size; ++j) {
      const std::string_view cell = record[j];
      if (is_printable_ascii(cell) || (is_utf8(cell) && cell.find('\0') == std::string_view::npos)) continue;
      fail("line ", record.line, ", column ", j + 1,
           " is not UTF-8 text, or holds a NUL byte. Name the encoding, ",
           "as in --encoding windows-1252 or --encoding utf-16");
    }
  }

  void check_size(std::size_t cells, std::size_t bytes) const {
    if (cells > max_columns) fail("line ", line_, " has more than ", counted(max_columns, "column"));
    if (bytes > max_line_bytes) {
      fail("line ", line_, " is longer than ", max_line_bytes >> 20,
           " MiB, or has a quote that is never closed");
    }
  }

  unsigned char options_;
  void (*on_cell_)(void*, std::size_t, void*);
  char separator_;
  bool aligned_;
  bool is_between_rows_ = true;
  csv_parser parser_{};
  std::string spaced_;
  std::string text_;
  std::vector<std::uint32_t> bounds_{0};
  std::vector<RowEnd> row_ends_;
  std::vector<Record> records_;
  std::size_t first_cell_ = 0;  ///< Of the row that has not ended yet.
  std::int64_t line_ = 1;
  int last_terminator_ = 0;
};

}  // namespace cli
