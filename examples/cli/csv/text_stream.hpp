#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "csv/formats.hpp"
#include "csv/gzip.hpp"
#include "csv/options.hpp"
#include "csv/source.hpp"
#include "progress.hpp"

namespace cli {

/// One pass over a source's text: unpacked, in UTF-8, and with the skipped lines left blank.
class TextStream {
 public:
  TextStream(const Source& source, const ReadOptions& options)
      : in_(source.open()),
        chunk_bytes_(options.chunk_bytes),
        lines_to_skip_(options.skipped_lines),
        progress_(options.show_progress, "Reading", source.size()) {
    if (!options.encoding.empty()) decoder_.emplace(options.encoding);
  }

  /// Whether the last chunk has been given.
  bool has_ended() const { return chunk_size_ < chunk_bytes_; }

  /// The next chunk, valid until the next call.
  const std::string& next() {
    read_bytes();
    has_ended() ? progress_.erase() : progress_.show_bytes(gzip_ ? gzip_->packed_bytes() : bytes_read_);
    if (decoder_) decoder_->convert(chunk_, has_ended());
    if (lines_to_skip_ > 0) blank_skipped_lines();
    return chunk_;
  }

 private:
  void read_bytes() {
    const bool is_first = bytes_read_ == 0;
    if (!gzip_) read_chunk(*in_, chunk_bytes_, chunk_);
    if (is_first && starts_with(chunk_, Gunzip::magic)) gzip_.emplace(*in_, chunk_);
    if (gzip_) gzip_->read(chunk_bytes_, chunk_);
    if (is_first) refuse_other_formats(chunk_);
    chunk_size_ = chunk_.size();
    bytes_read_ += chunk_size_;
  }

  /// A skipped line may hold anything, even half a quote. Its end stays, so that lines keep their numbers.
  void blank_skipped_lines() {
    std::string ends;
    std::size_t i = 0;
    for (; i < chunk_.size() && lines_to_skip_ > 0; ++i) {
      const char c = chunk_[i];
      if (c != '\r' && c != '\n') continue;
      ends += c;
      if (std::exchange(last_end_, c) != '\r' || c == '\r') --lines_to_skip_;
    }
    chunk_.replace(0, i, ends);
  }

  std::unique_ptr<std::istream> in_;
  std::size_t chunk_bytes_;
  std::size_t chunk_size_ = chunk_bytes_;  ///< Before decoding.
  std::uintmax_t bytes_read_ = 0;
  std::int64_t lines_to_skip_;
  char last_end_ = 0;
  Progress progress_;
  std::optional<Gunzip> gzip_;
  std::optional<Decoder> decoder_;
  std::string chunk_;
};

}  // namespace cli
