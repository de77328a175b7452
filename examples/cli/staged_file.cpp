#include "staged_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "failure.hpp"

namespace cli {
namespace {

constexpr std::array<int, 6> ending_signals{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};

/// The paths of the drafts that exist: at most one for each flag that writes a file.
std::array<std::atomic<const char*>, 4> drafts{};

void remove_drafts_and_end(int signal) {
  for (const auto& draft : drafts) {
    if (const char* path = draft.load()) unlink(path);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// Puts the ending signals off while it lives, so that a draft and its entry in `drafts` change together.
class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : ending_signals) sigaddset(&held, signal);
    sigprocmask(SIG_BLOCK, &held, &before_);
  }
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;
  ~SignalsHeld() { sigprocmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

/// A signal that is ignored, as under nohup, stays so.
void watch_signals() {
  for (const int signal : ending_signals) {
    if (std::signal(signal, remove_drafts_and_end) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

bool write_all(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file, bytes.data(), bytes.size());
    if (written < 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return fsync(file) == 0;
}

}  // namespace

StagedFile::StagedFile(const std::string& path, const std::string& content)
    : target_(std::filesystem::weakly_canonical(std::filesystem::absolute(path))) {
  const auto existing = std::filesystem::status(target_);
  if (exists(existing) && !is_regular_file(existing))
    fail("cannot write ", path, ": it is not a regular file");

  const int file = create_draft(path);
  std::error_code ignored;  // Some file systems have no permissions.
  if (exists(existing)) std::filesystem::permissions(draft_, existing.permissions(), ignored);
  int error = write_all(file, content) ? 0 : errno;
  if (close(file) != 0 && error == 0) error = errno;
  if (error == 0) return;
  unlink(draft_.c_str());
  forget_draft();
  fail("cannot write ", path, ": ", std::strerror(error));
}

StagedFile::~StagedFile() {
  if (draft_.empty()) return;
  unlink(draft_.c_str());
  forget_draft();
}

void StagedFile::commit() {
  std::filesystem::rename(draft_, target_);
  forget_draft();
  // The new name survives a power cut only once its folder is written. Not every system lets one be opened.
  if (const int folder = open(target_.parent_path().c_str(), O_RDONLY); folder >= 0) {
    fsync(folder);
    close(folder);
  }
}

int StagedFile::create_draft(const std::string& path) {
  constexpr mode_t all_may_read_and_write = 0666;  // Less the umask.
  const SignalsHeld held;
  watch_signals();
  // A run that was killed may have left a draft, and in a container every run has the same process number.
  for (int attempt = 0;; ++attempt) {
    draft_ = concat(target_.string(), '.', getpid(), attempt > 0 ? concat('-', attempt) : "", ".tmp");
    if (const int file = open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL, all_may_read_and_write);
        file >= 0) {
      *std::find(drafts.begin(), drafts.end(), nullptr) = draft_.c_str();
      return file;
    }
    if (errno != EEXIST) fail("cannot write ", path, ": ", std::strerror(errno));
  }
}

void StagedFile::forget_draft() {
  *std::find(drafts.begin(), drafts.end(), draft_.c_str()) = nullptr;
  draft_.clear();
}

}  // namespace cli
