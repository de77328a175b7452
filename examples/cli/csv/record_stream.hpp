#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "csv/dialect.hpp"
#include "csv/header.hpp"
#include "csv/progress.hpp"
#include "csv/source.hpp"

namespace cli {

/// One pass over a source: its dialect and header, then the records below the header.
class RecordStream {
 public:
  RecordStream(const Source& source, const ReadOptions& options,
               const std::vector<std::string>& expected_names)
      : in_(source.open()),
        chunk_bytes_(options.chunk_bytes),
        progress_(options.show_progress, source.size()) {
    if (!options.encoding.empty()) decoder_.emplace(options.encoding);
    const std::string head = read_head(options.dialect.header_line);
    dialect_ = find_dialect(ended_ ? head + '\n' : head, options.dialect, expected_names);

    const auto& records = reader_.emplace(dialect_.separator).read(head, ended_);
    const auto is_header = [this](const Record& record) { return record.line >= dialect_.header_line; };
    const auto header = std::find_if(records.begin(), records.end(), is_header);
    header_ = Header(*header, dialect_);
    title_rows_ = static_cast<std::size_t>(header - records.begin());
    first_records_.assign(header + (dialect_.no_header ? 0 : 1), records.end());
  }

  const Dialect& dialect() const { return dialect_; }
  const Header& header() const { return header_; }
  std::size_t title_rows() const { return title_rows_; }

  /// The next records, valid until the next call; null at the end.
  const std::vector<Record>* next() {
    if (!std::exchange(started_, true)) return &first_records_;
    if (ended_) return nullptr;
    read_text();
    return &reader_->read(chunk_, ended_);
  }

 private:
  void read_text() {
    ended_ = !read_chunk(*in_, chunk_bytes_, chunk_);
    ended_ ? progress_.erase() : progress_.advance(chunk_.size());
    if (decoder_) decoder_->convert(chunk_);
  }

  /// Enough lines to show the dialect, however wide they are.
  std::string read_head(std::int64_t header_line) {
    std::string head;
    std::int64_t line_ends = 0;
    do {
      read_text();
      head += chunk_;
      line_ends += std::max(std::count(chunk_.begin(), chunk_.end(), '\n'),
                            std::count(chunk_.begin(), chunk_.end(), '\r'));
    } while (!ended_ && head.size() < 3 * max_line_bytes && (line_ends - 20 < header_line || in_->eof()));
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (head.compare(0, byte_order_mark.size(), byte_order_mark) == 0) head.erase(0, byte_order_mark.size());
    return head;
  }

  std::unique_ptr<std::istream> in_;
  std::size_t chunk_bytes_;
  Progress progress_;
  std::optional<Decoder> decoder_;
  std::optional<RecordReader> reader_;
  std::string chunk_;
  Dialect dialect_;
  Header header_;
  std::vector<Record> first_records_;
  std::size_t title_rows_ = 0;
  bool started_ = false;
  bool ended_ = false;
};

}  // namespace cli
