#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <string>

#include "failure.hpp"

namespace cli {

/// New content for a file, written beside it. The file changes only in `commit`, and then all at once.
class StagedFile {
 public:
  StagedFile(const std::string& path, const std::string& content)
      : target_(std::filesystem::weakly_canonical(path)),
        draft_(concat(target_.string(), '.', getpid(), ".tmp")) {
    const auto existing = std::filesystem::status(target_);
    if (exists(existing) && !is_regular_file(existing))
      fail("cannot write ", path, ": it is not a regular file");

    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(draft_.c_str(), "wbx"),
                                                               std::fclose);
    if (!file) fail("cannot write ", path, ": ", std::strerror(errno));
    std::error_code ignored;  // Some file systems have no permissions.
    if (exists(existing)) std::filesystem::permissions(draft_, existing.permissions(), ignored);
    if (std::fwrite(content.data(), 1, content.size(), file.get()) != content.size() ||
        std::fflush(file.get()) != 0 || fsync(fileno(file.get())) != 0) {
      const std::string cause = std::strerror(errno);
      std::remove(draft_.c_str());
      fail("cannot write ", path, ": ", cause);
    }
  }
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile() { std::remove(draft_.c_str()); }

  void commit() const { std::filesystem::rename(draft_, target_); }

 private:
  std::filesystem::path target_;
  std::string draft_;
};

}  // namespace cli
