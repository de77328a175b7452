// What a path names, once its links are followed, and so how it must be written.
#pragma once

#include <charconv>
#include <filesystem>
#include <string>
#include <system_error>

#include "separa/detail/modules/files/system.hpp"
#include "separa/error.hpp"

namespace separa::detail::files {

[[noreturn]] inline void cannot_write(const Path& path, const std::string& cause) {
  fail(ErrorCode::bad_file, "cannot write ", path.string(), ": ", cause);
}

[[noreturn]] inline void cannot_write(const Path& path, int error) {
  cannot_write(path, std::generic_category().message(error));
}

struct Destination {
  Path path;                 ///< Absolute, and no link, unless it stands for an open file.
  bool is_replaced = false;  ///< A regular file, or none yet. Anything else is written through.
  int descriptor = -1;       ///< If it names one of this process's, as /dev/stdout does.
};

/// An entry of /dev/fd or /proc/PID/fd looks like a link to a regular file, but stands for a file that is
/// open, perhaps to be appended to. So links are followed one at a time, and no further than such a folder.
inline Destination follow_links(const Path& given) {
  namespace fs = std::filesystem;
  constexpr int most_links = 40;  // As in Linux.
  std::error_code error;
  Path path = fs::absolute(given, error);
  for (int links = 0; links <= most_links; ++links) {
    const Path folder = fs::canonical(path.parent_path(), error);
    if (folder.filename() == "fd" && folder == fs::canonical("/dev/fd", error)) {
      Destination own{path};
      const std::string name = path.filename().string();
      const char* end = name.data() + name.size();
      if (std::from_chars(name.data(), end, own.descriptor).ptr != end) own.descriptor = -1;
      return own;
    }
    if (folder.filename() == "fd" && folder.generic_string().rfind("/proc/", 0) == 0) return {path};
    if (!fs::is_symlink(path, error))
      return {path, !fs::exists(path, error) || fs::is_regular_file(path, error)};
    path = folder / fs::read_symlink(path, error);
  }
  cannot_write(given, ELOOP);
}

inline Destination checked_destination(const Path& given) {
  namespace fs = std::filesystem;
  if (given.empty()) fail(ErrorCode::bad_file, "cannot write a file whose name is empty");
  Destination found = follow_links(given);
  std::error_code error;
  const fs::file_status status = fs::status(found.path, error);
  if (fs::is_directory(status)) cannot_write(given, "it is a folder");
  if (!fs::exists(status) && !found.is_replaced) cannot_write(given, EBADF);
  if (!fs::exists(status) || found.descriptor >= 0) return found;
  // Renaming asks only the folder's leave, and the superuser needs none, so the file's own is checked here.
  constexpr fs::perms writable = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
  if ((status.permissions() & writable) == fs::perms::none) cannot_write(given, "it is read-only");
  if (!may_write(found.path)) cannot_write(given, errno);
  return found;
}

}  // namespace separa::detail::files
