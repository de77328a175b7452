// The system's calls for writing a file, which streams do not offer: to create one only if it is new, and to
// wait until it is on the disk. Each sets `errno` when it fails.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <string_view>

#ifdef _WIN32
#include <io.h>
#include <share.h>
#else
#include <unistd.h>
#endif

namespace separa::detail::files {

using Path = std::filesystem::path;

#ifdef _WIN32

inline int open_to_write(const Path& path, int flags) {
  int file = -1;
  _wsopen_s(&file, path.c_str(), _O_WRONLY | _O_BINARY | _O_NOINHERIT | flags, _SH_DENYNO,
            _S_IREAD | _S_IWRITE);
  return file;
}
inline int create_like(const Path& path, const Path& /*model*/) {
  return open_to_write(path, _O_CREAT | _O_EXCL);
}
inline int open_to_append(const Path& path) { return open_to_write(path, _O_APPEND); }
inline bool may_write(const Path& path) { return _waccess(path.c_str(), 2) == 0; }
inline std::ptrdiff_t write_some(int file, std::string_view bytes) {
  return _write(file, bytes.data(), static_cast<unsigned>(bytes.substr(0, 1 << 30).size()));
}
inline bool sync(int file) { return _commit(file) == 0; }
inline bool close(int file) { return _close(file) == 0; }
inline void sync_folder(const Path& /*folder*/) {}

#else

/// A new file. If `model` exists, it gets its permissions and, as far as the caller may give them, its
/// owners.
inline int create_like(const Path& path, const Path& model) {
  struct stat old {};
  const bool replaces = ::stat(model.c_str(), &old) == 0;
  const int file = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666);
  if (file < 0 || !replaces) return file;
  const bool same_group =
      ::fchown(file, old.st_uid, old.st_gid) == 0 || ::fchown(file, static_cast<uid_t>(-1), old.st_gid) == 0;
  // Another group gets no more than everyone had. A file system without permissions refuses, which is no
  // harm.
  const mode_t allowed = same_group ? 0777 : 0707 | (old.st_mode & 07) << 3;
  ::fchmod(file, old.st_mode & allowed);
  return file;
}
inline int open_to_append(const Path& path) {
  return ::open(path.c_str(), O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
}
inline bool may_write(const Path& path) { return ::access(path.c_str(), W_OK) == 0; }
inline std::ptrdiff_t write_some(int file, std::string_view bytes) {
  return ::write(file, bytes.data(), bytes.substr(0, 1 << 30).size());  // macOS takes under 2 GiB a call.
}
inline bool sync(int file) { return ::fsync(file) == 0; }
inline bool close(int file) { return ::close(file) == 0; }

/// A new name survives a power cut only once its folder is written. Not every system lets one be opened.
inline void sync_folder(const Path& folder) {
  const int file = ::open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  sync(file);
  close(file);
}

#endif

inline bool write_all(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const std::ptrdiff_t written = write_some(file, bytes);
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

/// Returns 0, or the `errno` of the first failure.
inline int write_and_close(int file, std::string_view bytes, bool to_disk) {
  const int error = write_all(file, bytes) && (!to_disk || sync(file)) ? 0 : errno;
  return close(file) || error != 0 ? error : errno;
}

}  // namespace separa::detail::files
