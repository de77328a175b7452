// Writes a file so that it is replaced only by a complete one.
#pragma once

#include <chrono>
#include <cstdio>
#include <filesystem>
#include <string>
#include <system_error>
#include <utility>

#include "separa/detail/modules/files/destination.hpp"

namespace separa {

/// New content for a file, which is first written to a draft in the same folder. The file changes only in
/// `commit`, and then all at once, so several can be staged before any is changed. It keeps its permissions,
/// and a symbolic link to it stays a link. A read-only file is refused. A device, a pipe or a descriptor,
/// such as /dev/stdout, is never replaced: `commit` writes to it.
///
///     separa::StagedFile("scores.csv", text).commit();
class StagedFile {
 public:
  StagedFile(std::filesystem::path path, std::string content)
      : path_(std::move(path)), destination_(detail::files::checked_destination(path_)) {
    if (destination_.is_replaced) {
      write_draft(content);
    } else {
      content_ = std::move(content);
    }
  }

  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  /// Without a `commit`, nothing has changed.
  ~StagedFile() { remove_draft(); }

  /// For a handler of signals to remove. It is empty if there is none.
  const std::filesystem::path& draft() const { return draft_; }

  void commit() {
    if (!destination_.is_replaced) return write_through(std::exchange(content_, {}));
    if (draft_.empty()) return;
    std::error_code error;
    std::filesystem::rename(draft_, destination_.path, error);
    if (error) detail::files::cannot_write(path_, error.message());
    draft_.clear();
    detail::files::sync_folder(destination_.path.parent_path());
  }

 private:
  void write_draft(const std::string& content) {
    namespace files = detail::files;
    // Another thread, or a run that was killed, may have taken a name.
    for (auto number = std::chrono::system_clock::now().time_since_epoch().count();; ++number) {
      const files::Path name =
          destination_.path.parent_path() / ("separa-" + std::to_string(number) + ".tmp");
      const int file = files::create_like(name, destination_.path);
      if (file < 0 && errno == EEXIST) continue;
      if (file < 0) files::cannot_write(path_, errno);
      draft_ = name;
      const int error = files::write_and_close(file, content, /*to_disk=*/true);
      if (error == 0) return;
      remove_draft();
      files::cannot_write(path_, error);
    }
  }

  void write_through(const std::string& content) const {
    namespace files = detail::files;
    if (destination_.descriptor >= 0) {
      std::fflush(nullptr);  // What the program has printed comes first.
      if (!files::write_all(destination_.descriptor, content)) files::cannot_write(path_, errno);
      return;
    }
    const int file = files::open_to_append(destination_.path);
    const int error = file < 0 ? errno : files::write_and_close(file, content, /*to_disk=*/false);
    if (error != 0) files::cannot_write(path_, error);
  }

  void remove_draft() noexcept {
    std::error_code ignored;
    if (!draft_.empty()) std::filesystem::remove(draft_, ignored);
  }

  std::filesystem::path path_;  // As it was given, for messages.
  detail::files::Destination destination_;
  std::filesystem::path draft_;
  std::string content_;  // Kept only if there is no draft.
};

}  // namespace separa
