// Chooses the widest instruction set at run time, so that a plain -O2 build uses it.
//
// A kernel is a struct of arguments with a member `template <int Bytes> SEPARA_INLINE run() const`.
// `kernel::run(Kernel{...})` instantiates that once per register width. Inside it, use no lambda and no
// OpenMP region: neither inherits the target.
#pragma once

#include <atomic>
#include <initializer_list>
#include <utility>

#include "separa/kernel/cpu.hpp"
#include "separa/kernel/sizes.hpp"

namespace separa::kernel {

/// `baseline` is SSE2, NEON or the like. `portable` is the only path of a compiler without vector
/// extensions, or of a build with SEPARA_PORTABLE defined: scalar kernels, and matrix products from Eigen.
enum class Path { avx512, avx2, baseline, portable };

inline const char* name(Path path) {
  constexpr const char* names[] = {"avx512", "avx2", "baseline", "portable"};
  return names[static_cast<int>(path)];
}

/// Whether this build and this processor can run `path`.
inline bool is_available(Path path) {
#ifdef SEPARA_WIDE_PATHS
  if (path == Path::avx512) return cpu_features().avx512;
  if (path == Path::avx2) return cpu_features().avx2;
#endif
#ifdef SEPARA_VECTOR_EXTENSIONS
  return path == Path::baseline;
#else
  return path == Path::portable;
#endif
}

/// The fastest available path, which is the default.
inline Path best_path() {
  for (const Path path : {Path::avx512, Path::avx2, Path::baseline}) {
    if (is_available(path)) return path;
  }
  return Path::portable;
}

SEPARA_SHARED inline std::atomic<Path>& chosen_path() {
  static std::atomic<Path> path{best_path()};
  return path;
}

inline Path active_path() { return chosen_path().load(std::memory_order_relaxed); }

/// Makes the whole program use `path`. Returns false, and changes nothing, if it is not available.
inline bool force_path(Path path) {
  if (!is_available(path)) return false;
  chosen_path().store(path, std::memory_order_relaxed);
  return true;
}

#ifdef SEPARA_WIDE_PATHS
template <class Kernel>
SEPARA_NOINLINE SEPARA_AVX512 auto run_avx512(const Kernel& kernel) {
  return kernel.template run<64>();
}

template <class Kernel>
SEPARA_NOINLINE SEPARA_AVX2 auto run_avx2(const Kernel& kernel) {
  return kernel.template run<32>();
}
#endif

/// Runs a kernel at one width, as a function of its own. A kernel can use this to give a hot loop all the
/// registers.
template <int Bytes, class Kernel, std::enable_if_t<(Bytes <= 16), int> = 0>
SEPARA_NOINLINE auto run_at(const Kernel& kernel) {
  return kernel.template run<Bytes>();
}

#ifdef SEPARA_WIDE_PATHS
template <int Bytes, class Kernel, std::enable_if_t<(Bytes > 16), int> = 0>
SEPARA_INLINE auto run_at(const Kernel& kernel) {
  if constexpr (Bytes == 64) {
    return run_avx512(kernel);
  } else {
    return run_avx2(kernel);
  }
}
#endif

/// How many T a register holds on `path`.
template <class T>
constexpr int lanes_on(Path path) {
  constexpr int widths[] = {lanes<T, 64>, lanes<T, 32>, lanes<T, 16>, 1};
  return widths[static_cast<int>(path)];
}

/// Runs a kernel at the baseline's width, within its caller: for jobs too short to repay a call.
template <class Kernel>
SEPARA_INLINE auto run_inline(const Kernel& kernel) {
#ifdef SEPARA_VECTOR_EXTENSIONS
  return kernel.template run<16>();
#else
  return kernel.template run<0>();
#endif
}

template <class Kernel>
using ResultOf = decltype(std::declval<const Kernel&>().template run<16>());

/// Runs a kernel on an available path.
template <class Kernel>
ResultOf<Kernel> run(const Kernel& kernel, [[maybe_unused]] Path path = active_path()) {
#ifdef SEPARA_WIDE_PATHS
  if (path == Path::avx512) return run_at<64>(kernel);
  if (path == Path::avx2) return run_at<32>(kernel);
#endif
#ifdef SEPARA_VECTOR_EXTENSIONS
  return run_at<16>(kernel);
#else
  return run_at<0>(kernel);
#endif
}

/// Runs a kernel whose work is one row of this many features.
template <class Kernel>
SEPARA_INLINE auto run_on_row(const Kernel& kernel, Index features) {
  return features < fewest_dispatched_features ? run_inline(kernel) : run(kernel);
}

}  // namespace separa::kernel
