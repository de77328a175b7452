// Where the bytes come from, and their conversion to UTF-8.
#pragma once

#include <iconv.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>
#include <optional>
#include <sstream>
#include <string>
#include <type_traits>

#include "failure.hpp"

namespace cli {

/// Replaces `chunk` with the next bytes of `in`. False at the end.
inline bool read_chunk(std::istream& in, std::size_t bytes, std::string& chunk) {
  chunk.resize(bytes);
  in.read(chunk.data(), static_cast<std::streamsize>(chunk.size()));
  if (in.bad()) fail("cannot read: ", std::strerror(errno));
  chunk.resize(static_cast<std::size_t>(in.gcount()));
  return !chunk.empty();
}

/// A file, a pipe, or standard input ("-").
class Source {
 public:
  static constexpr std::size_t max_held_bytes = std::size_t{1} << 30;

  explicit Source(std::string path) : path_(std::move(path)) {}
  Source(std::string name, std::string content) : path_(std::move(name)), held_(std::move(content)) {}

  std::string name() const { return path_ == "-" ? "standard input" : path_; }

  /// The size in bytes, known exactly when the source can be read more than once.
  std::optional<std::uintmax_t> size() const {
    if (held_) return held_->size();
    if (path_ == "-" || !std::filesystem::is_regular_file(path_)) return std::nullopt;
    return std::filesystem::file_size(path_);
  }

  /// Copies a pipe into memory, so that it can be read more than once.
  void hold() {
    if (size()) return;
    const auto in = open();
    std::string content;
    for (std::string chunk; read_chunk(*in, std::size_t{1} << 20, chunk); content += chunk) {
      if (content.size() > max_held_bytes)
        fail("more than 1 GiB would have to be read twice; save it to a file");
    }
    held_ = std::move(content);
  }

  std::unique_ptr<std::istream> open() const {
    if (held_) return std::make_unique<std::istringstream>(*held_);
    if (path_ == "-") return std::make_unique<std::istream>(std::cin.rdbuf());
    auto file = std::make_unique<std::ifstream>(path_, std::ios::binary);
    if (!*file) fail("cannot open: ", std::strerror(errno));
    return file;
  }

 private:
  std::string path_;
  std::optional<std::string> held_;
};

/// Converts a stream from a named encoding to UTF-8, a chunk at a time.
class Decoder {
 public:
  explicit Decoder(std::string encoding) : encoding_(std::move(encoding)) {
    const iconv_t converter = iconv_open("UTF-8", encoding_.c_str());
    if (reinterpret_cast<std::intptr_t>(converter) == -1) {
      fail("--encoding ", encoding_, " is unknown; `iconv -l` lists the names");
    }
    converter_.reset(converter);
  }

  /// Converts `chunk` in place. A character cut by its end waits for the next.
  void convert(std::string& chunk, bool last) {
    constexpr std::size_t held_back_bytes =
        16;  // Some encodings hold a letter back, to join an accent to it.
    pending_ += chunk;
    chunk.resize(4 * pending_.size() + held_back_bytes);
    char* in = pending_.data();
    char* out = chunk.data();
    std::size_t in_left = pending_.size();
    std::size_t out_left = chunk.size();
    iconv(converter_.get(), &in, &in_left, &out, &out_left);
    if (in_left > 0 && (last || errno != EINVAL)) fail("the text is not ", encoding_, "; check --encoding");
    if (last) iconv(converter_.get(), nullptr, nullptr, &out, &out_left);
    pending_.erase(0, pending_.size() - in_left);
    chunk.resize(chunk.size() - out_left);
  }

 private:
  std::string encoding_;
  std::string pending_;
  std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)> converter_{nullptr, iconv_close};
};

}  // namespace cli
