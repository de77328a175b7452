#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <optional>
#include <string>

namespace cli {

/// A bar on standard error that appears only when a job takes a while, and erases itself.
class Progress {
 public:
  Progress(bool enabled, const char* job, std::optional<std::uintmax_t> total)
      : enabled_(enabled), job_(job), total_(total) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { erase(); }

  void show_bytes(std::uintmax_t done) { show(done, std::to_string(done / 1'000'000) + " MB"); }

  void show(std::uintmax_t done, const std::string& words) {
    if (!enabled_ || Clock::now() < next_) return;
    next_ = Clock::now() + interval;
    std::string line = '\r' + job_ + ' ';
    if (const std::uintmax_t total = total_.value_or(0); total > 0) {
      const auto filled = static_cast<std::size_t>(width * std::min(done, total) / total);
      line += '[' + std::string(filled, '#') + std::string(width - filled, '.') + "] ";
    }
    std::cerr << line + words;
    visible_ = true;
  }

  void erase() {
    if (visible_) std::cerr << "\r\x1b[K";
    visible_ = false;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds interval{100};
  static constexpr std::size_t width = 40;

  bool enabled_;
  std::string job_;
  bool visible_ = false;
  std::optional<std::uintmax_t> total_;
  Clock::time_point next_ = Clock::now() + interval;
};

}  // namespace cli
