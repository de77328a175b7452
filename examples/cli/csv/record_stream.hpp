#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "csv/dialect.hpp"
#include "csv/header.hpp"
#include "csv/survey.hpp"
#include "csv/text_stream.hpp"

namespace cli {

/// One pass over a source: its dialect and header, then the records below the header.
class RecordStream {
 public:
  RecordStream(const Source& source, const ReadOptions& options,
               const std::vector<std::string>& expected_names)
      : text_(source, options), marks_(options.missing_marks) {
    const std::string head =
        read_head(std::max({options.dialect.header_line, options.dialect.data_line, options.skipped_lines}));
    if (options.dialect.separator == 0) refuse_libsvm(head);
    dialect_ = find_dialect(text_.has_ended() ? head + '\n' : head, options.dialect, expected_names);

    const auto& records = reader_.emplace(dialect_).read(head, text_.has_ended());
    const auto is_header = [this](const Record& record) { return record.line >= dialect_.header_line; };
    const auto header = std::find_if(records.begin(), records.end(), is_header);
    header_ = Header(*header, dialect_);
    title_rows_ = std::count_if(records.begin(), header, [](const Record& row) { return row.extent() > 0; });
    if (dialect_.data_line == 0) dialect_.data_line = dialect_.header_line + (dialect_.no_header ? 0 : 1);
    const auto is_data = [this](const Record& record) { return record.line >= dialect_.data_line; };
    first_records_.assign(std::find_if(header, records.end(), is_data), records.end());
  }

  const Dialect& dialect() const { return dialect_; }
  const Header& header() const { return header_; }
  const MissingMarks& marks() const { return marks_; }
  ColumnSurvey survey(std::size_t j) const { return {first_records_, j, marks_}; }
  std::ptrdiff_t title_rows() const { return title_rows_; }

  /// What the first call of `next` gives, and valid until the second.
  const std::vector<Record>& first_records() const { return first_records_; }

  /// The next records, valid until the next call; null at the end.
  const std::vector<Record>* next() {
    if (!std::exchange(started_, true)) return &first_records_;
    if (text_.has_ended()) return nullptr;
    const std::string& chunk = text_.next();
    return &reader_->read(chunk, text_.has_ended());
  }

  /// Refuses a row that does not fit under the header.
  void check_shape(const Record& record) const {
    if (record.size < header_.extent() || record.extent() > header_.size()) {
      fail("line ", record.line, ", which starts with ", in_quotes(record[0]), ", has ",
           counted(record.size, "cell"), " where the table has ", counted(header_.size(), "column"),
           shape_advice(record));
    }
    if (!record.spans_lines) return;
    const std::string_view content = record.content();
    const auto swallowed = std::count(content.begin(), content.end(), dialect_.separator);
    if (static_cast<std::size_t>(swallowed) + 1 >= header_.extent()) {
      fail("line ", record.line,
           ": a quoted cell runs on over what looks like the next row; is a quote missing?");
    }
  }

 private:
  /// Enough lines to show the dialect, however wide they are.
  std::string read_head(std::int64_t lines_above) {
    constexpr std::int64_t enough_lines = 20;
    std::string head;
    for (std::int64_t line_ends = 0;
         !text_.has_ended() && head.size() < 3 * max_line_bytes && line_ends - enough_lines < lines_above;) {
      const std::string& chunk = text_.next();
      head += chunk;
      line_ends += std::max(std::count(chunk.begin(), chunk.end(), '\n'),
                            std::count(chunk.begin(), chunk.end(), '\r'));
    }
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (starts_with(head, byte_order_mark)) head.erase(0, byte_order_mark.size());
    return head;
  }

  std::string shape_advice(const Record& record) const {
    if (record.size < header_.size()) {
      return dialect_.aligned ? "; where blanks part the cells, a missing value must be written, as NA" : "";
    }
    if (dialect_.separator == '\t' && count_cells(record, 0, is_filled) == header_.size()) {
      return "; if several tabs part its cells, give --separator repeated-tabs";
    }
    const bool is_all_rows = !dialect_.no_header && record.line == dialect_.header_line + 1;
    return concat("; a cell that holds the separator needs quotes",
                  is_all_rows ? ", and every column a name on the line above" : "");
  }

  TextStream text_;
  MissingMarks marks_;
  std::optional<RecordReader> reader_;
  Dialect dialect_;
  Header header_;
  std::vector<Record> first_records_;
  std::ptrdiff_t title_rows_ = 0;
  bool started_ = false;
};

}  // namespace cli
