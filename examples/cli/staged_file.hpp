#pragma once

#include <filesystem>
#include <string>

namespace cli {

/// New content for a file, written beside it. The file changes only in `commit`, and then all at once. A
/// signal that ends the program removes the draft.
class StagedFile {
 public:
  StagedFile(const std::string& path, const std::string& content);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  void commit();

 private:
  /// Returns its descriptor.
  int create_draft(const std::string& path);
  void forget_draft();

  std::filesystem::path target_;
  std::string draft_;  ///< Empty once it is gone.
};

}  // namespace cli
