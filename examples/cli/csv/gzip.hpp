#pragma once

#include <zlib.h>

#include <array>
#include <cstdint>
#include <istream>
#include <string>
#include <string_view>

#include "csv/source.hpp"

namespace cli {

/// Unpacks gzip, a chunk at a time. Several members in a row, as bgzip and cat leave them, are one text.
class Gunzip {
 public:
  static constexpr std::string_view magic = "\x1F\x8B";

  /// `start` is what was already taken from `in`.
  Gunzip(std::istream& in, std::string start) : in_(in), packed_(std::move(start)) {
    constexpr int gzip_wrapper = 16;
    if (inflateInit2(&stream_, MAX_WBITS + gzip_wrapper) != Z_OK) throw std::bad_alloc();
    offer_packed();
    watch_header();
  }
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip() { inflateEnd(&stream_); }

  std::uintmax_t packed_bytes() const { return packed_bytes_ - stream_.avail_in; }

  /// Like `read_chunk`.
  bool read(std::size_t bytes, std::string& chunk) {
    chunk.resize(bytes);
    stream_.next_out = reinterpret_cast<Bytef*>(chunk.data());
    stream_.avail_out = static_cast<uInt>(bytes);
    while (stream_.avail_out > 0) {
      if (stream_.avail_in == 0) {
        read_chunk(in_, bytes, packed_);
        offer_packed();
      }
      if (stream_.avail_in == 0 && member_ended_) {
        if (is_bgzip_block() && stream_.total_out > 0)
          fail("the bgzip file is cut short: it lacks the empty block that marks its end");
        break;
      }
      if (member_ended_ && *stream_.next_in == 0) {  // Tapes and some transfers pad a file with zeros.
        ++stream_.next_in;
        --stream_.avail_in;
        continue;
      }
      if (member_ended_) {
        inflateReset(&stream_);
        watch_header();
      }
      const int status = inflate(&stream_, Z_NO_FLUSH);
      member_ended_ = status == Z_STREAM_END;
      if (status == Z_BUF_ERROR) fail("the gzip file is cut short");
      if (status != Z_OK && !member_ended_) {
        fail("the gzip file is damaged: ", stream_.msg != nullptr ? stream_.msg : zError(status));
      }
    }
    chunk.resize(bytes - stream_.avail_out);
    unpacked_bytes_ += chunk.size();
    if (unpacked_bytes_ > free_bytes && unpacked_bytes_ > max_ratio * packed_bytes()) {
      fail("the gzip file unpacks to over ", free_bytes >> 20, " MiB and over ", max_ratio,
           " times its size. If it is a real table, unpack it first, or pipe it through zcat");
    }
    return !chunk.empty();
  }

 private:
  /// Tables pack 2 to 10 times, and counts that are 99% zeros about 80 times. Deflate can reach 1,030.
  static constexpr std::uintmax_t max_ratio = 250;
  static constexpr std::uintmax_t free_bytes = std::uintmax_t{32} << 20;

  void watch_header() {
    subfield_ = {};
    header_.extra = subfield_.data();
    header_.extra_max = static_cast<uInt>(subfield_.size());
    inflateGetHeader(&stream_, &header_);
  }

  bool is_bgzip_block() const { return subfield_[0] == 'B' && subfield_[1] == 'C'; }

  void offer_packed() {
    stream_.next_in = reinterpret_cast<Bytef*>(packed_.data());
    stream_.avail_in = static_cast<uInt>(packed_.size());
    packed_bytes_ += packed_.size();
  }

  std::istream& in_;
  std::string packed_;
  z_stream stream_{};
  gz_header header_{};
  std::array<Bytef, 2> subfield_{};  ///< The name of the first extra field in the member's header.
  std::uintmax_t packed_bytes_ = 0;
  std::uintmax_t unpacked_bytes_ = 0;
  bool member_ended_ = false;
};

}  // namespace cli
