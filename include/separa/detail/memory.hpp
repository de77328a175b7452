// Scratch space, large results, and the limit on what one request may allocate.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>

#if defined(__linux__) && !defined(SEPARA_NO_HUGE_PAGES)
#include <sys/mman.h>
#endif

#include "separa/detail/matrix.hpp"
#include "separa/error.hpp"

#ifndef SEPARA_MEMORY_LIMIT
/// The most bytes of square matrices that one statistic or fit may hold. Define it to move the limit.
#define SEPARA_MEMORY_LIMIT 8589934592.0
#endif

namespace separa::detail {

/// A fit holds about this many square matrices for each covariance.
inline constexpr Index matrices_a_fit = 4;

/// Refuses `count` matrices that would pass the limit.
inline void require_room(Index count, Index rows, Index cols, const char* remedy) {
  const double bytes =
      static_cast<double>(count) * static_cast<double>(rows) * static_cast<double>(cols) * sizeof(double);
  constexpr double limit = SEPARA_MEMORY_LIMIT;
  if (bytes > limit) {
    const auto gigabytes = [](double b) { return std::ceil(b / 0x1p30 * 10) / 10; };
    fail(ErrorCode::too_large, count, count == 1 ? " matrix of " : " matrices of ", rows, " x ", cols,
         " would take ", gigabytes(bytes), " GiB, over the limit of ", gigabytes(limit),
         " GiB (SEPARA_MEMORY_LIMIT); ", remedy);
  }
}

/// The same for square ones.
inline void require_room(Index count, Index size, const char* remedy) {
  require_room(count, size, size, remedy);
}

inline constexpr std::size_t huge_page = std::size_t{1} << 21;

/// Asks for huge pages under a large, untouched array. Otherwise page faults cost more than filling it:
/// `predict_proba` of millions of short rows takes 2.5 times as long.
template <class T>
void prefer_huge_pages([[maybe_unused]] T* data, [[maybe_unused]] Index count) {
#if defined(__linux__) && defined(MADV_HUGEPAGE) && !defined(SEPARA_NO_HUGE_PAGES)
  void* start = data;
  std::size_t bytes = static_cast<std::size_t>(count) * sizeof(T);
  if (bytes >= 2 * huge_page && std::align(huge_page, huge_page, start, bytes) != nullptr) {
    madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
#endif
}

/// An uninitialized matrix that may be large.
template <class Dense = Matrix>
SEPARA_NOINLINE Dense allocate(Index rows, Index cols) {
  Dense result;
  result.resize(rows, cols);
  prefer_huge_pages(result.data(), result.size());
  return result;
}

/// The first address from here on that starts a cache line.
template <class T>
T* on_cache_line(T* address) {
  return address + (0 - reinterpret_cast<std::uintptr_t>(address)) % kernel::cache_line / sizeof(T);
}

SEPARA_NOINLINE inline unsigned char* new_bytes(std::size_t count) {
  auto* bytes = new unsigned char[count];
  prefer_huge_pages(bytes, static_cast<Index>(count));
  return bytes;
}

/// An uninitialized array that starts on a cache line. A small one lives on the stack.
template <class T, std::size_t LocalBytes = 4096>
class Scratch {
 public:
  explicit Scratch(Index count) {
    const std::size_t room = static_cast<std::size_t>(count) * sizeof(T) + kernel::cache_line;
    if (room > LocalBytes) heap_.reset(new_bytes(room));
    data_ = reinterpret_cast<T*>(on_cache_line(heap_ ? heap_.get() : local_));
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() = default;

  T* data() const { return data_; }
  T& operator[](Index i) const { return data_[i]; }

 private:
  unsigned char local_[LocalBytes];
  std::unique_ptr<unsigned char[]> heap_;
  T* data_;
};

/// Scratch space for a packed matrix.
template <class T, std::size_t LocalBytes = 12352>
class PanelScratch {
 public:
  /// Takes room for at least `reserve` values.
  PanelScratch(Index rows, Index cols, Index reserve = 0)
      : storage_(larger(kernel::Panels<T>::size_for(rows, cols), reserve)),
        stride_(kernel::Panels<T>::stride_for(cols)) {}
  kernel::Panels<T> panels() const { return {storage_.data(), stride_}; }

 private:
  Scratch<T, LocalBytes> storage_;
  Index stride_;
};

}  // namespace separa::detail
