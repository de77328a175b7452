#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <optional>
#include <string>

namespace cli {

/// A bar on standard error that appears only when reading takes a while, and erases itself.
class Progress {
 public:
  Progress(bool enabled, std::optional<std::uintmax_t> total_bytes)
      : enabled_(enabled), total_(total_bytes) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { erase(); }

  void advance(std::size_t bytes) {
    done_ += bytes;
    if (!enabled_ || Clock::now() < next_) return;
    next_ = Clock::now() + interval;
    std::string line = "\rReading ";
    if (total_ > 0U) {
      const auto filled = static_cast<std::size_t>(width * std::min(done_, *total_) / *total_);
      line += '[' + std::string(filled, '#') + std::string(width - filled, '.') + "] ";
    }
    std::cerr << line + std::to_string(done_ / 1'000'000) + " MB";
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
  bool visible_ = false;
  std::optional<std::uintmax_t> total_;
  std::uintmax_t done_ = 0;
  Clock::time_point next_ = Clock::now() + interval;
};

}  // namespace cli
