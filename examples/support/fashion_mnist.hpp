// Reads Fashion-MNIST (Xiao, Rasul and Vollgraf, 2017; MIT license) from its gzipped IDX files.
#pragma once

#include <zlib.h>

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace example {

struct Images {
  std::vector<std::uint8_t> pixels;  ///< 28 x 28 an image, image after image, from 0 to 255
  std::vector<int> labels;
};

/// The `count` bytes that follow a file's header, as numbers.
template <class T>
std::vector<T> read_idx(const std::string& path, int header, unsigned count) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rb"), gzclose);
  std::vector<unsigned char> bytes(count);
  if (!file || gzseek(file.get(), header, SEEK_SET) != header ||
      gzread(file.get(), bytes.data(), count) != static_cast<int>(count)) {
    throw std::runtime_error("cannot read " + std::to_string(count) + " values from " + path);
  }
  return {bytes.begin(), bytes.end()};
}

/// The first `count` images of a set, whose `prefix` is the folder and then "/train" or "/t10k".
inline Images read_fashion_mnist(const std::string& prefix, unsigned count) {
  return {read_idx<std::uint8_t>(prefix + "-images-idx3-ubyte.gz", 16, count * 28 * 28),
          read_idx<int>(prefix + "-labels-idx1-ubyte.gz", 8, count)};
}

}  // namespace example
