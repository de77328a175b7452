// Which vector instructions an x86-64 processor and its operating system allow. The compilers' own built-in
// for this needs a run-time library, which Clang for Windows does not link.
#pragma once

#include <cstdint>

namespace separa::kernel {

struct CpuFeatures {
  bool avx2 = false;    ///< With FMA.
  bool avx512 = false;  ///< F, DQ and VL.
  bool vnni = false;    ///< AVX-512's dot products of bytes.
};

/// The bits are those of CPUID and XCR0 in Intel's Software Developer's Manual.
inline CpuFeatures detect_cpu_features() {
#if defined(SEPARA_EMULATE_WIDTHS)
  return {true, true, true};
#elif defined(__x86_64__) && (defined(__GNUC__) || defined(__clang__))
  std::uint32_t a = 0, b = 0, c = 0, d = 0;
  const auto cpuid = [&](std::uint32_t leaf) {
    __asm__ volatile("cpuid" : "=a"(a), "=b"(b), "=c"(c), "=d"(d) : "a"(leaf), "c"(0));
  };
  const auto has = [](std::uint32_t word, std::uint32_t bits) { return (word & bits) == bits; };
  cpuid(0);
  if (a < 7) return {};
  cpuid(1);
  if (!has(c, 1U << 12U | 1U << 27U | 1U << 28U)) return {};  // FMA, OSXSAVE and AVX.
  std::uint32_t saved = 0;                                    // The registers that the system saves.
  __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
  cpuid(7);
  const bool avx2 = has(saved, 0x06) && has(b, 1U << 5U);
  const bool avx512 = avx2 && has(saved, 0xE0) && has(b, 1U << 16U | 1U << 17U | 1U << 31U);
  return {avx2, avx512, avx512 && has(c, 1U << 11U)};
#else
  return {};
#endif
}

inline const CpuFeatures& cpu_features() {
  static const CpuFeatures features = detect_cpu_features();
  return features;
}

}  // namespace separa::kernel
