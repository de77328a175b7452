// With SEPARA_COMPILED defined, the heavy templates come from a library, whose sources are in compiled/.
//
// Each `instances.hpp` lists them in a macro. It calls that with `extern template`, and one source of the
// library calls it with `template`. Whatever is not listed is compiled where it is used.
#pragma once

#include <string>
#include <vector>

#include "separa/detail/memory.hpp"

namespace separa::detail {

/// What the library and its users must agree on. The names are there for the linker's message.
namespace flags {

template <class... Each>
struct All {};
template <int World, int Major, int Minor>
struct EigenVersion;
/// It follows the -m flags and AddressSanitizer, and decides how a matrix is freed.
template <int Heap, int Fixed, int ByMalloc>
struct EigenAlignment;
template <long long Bytes>
struct MemoryLimit;
struct RowMajor;
struct OpenMp;
struct NoExceptions;
struct Portable;
struct EmulatedWidths;
struct NoHugePages;

using OfThisFile =
    All<EigenVersion<EIGEN_WORLD_VERSION, EIGEN_MAJOR_VERSION, EIGEN_MINOR_VERSION>,
        EigenAlignment<EIGEN_DEFAULT_ALIGN_BYTES, EIGEN_MAX_STATIC_ALIGN_BYTES, EIGEN_MALLOC_ALREADY_ALIGNED>,
#ifdef EIGEN_DEFAULT_TO_ROW_MAJOR
        RowMajor,
#endif
#ifdef _OPENMP
        OpenMp,
#endif
#if !defined(__cpp_exceptions) && !defined(_CPPUNWIND)
        NoExceptions,
#endif
#ifdef SEPARA_PORTABLE
        Portable,
#endif
#ifdef SEPARA_EMULATE_WIDTHS
        EmulatedWidths,
#endif
#ifdef SEPARA_NO_HUGE_PAGES
        NoHugePages,
#endif
        MemoryLimit<static_cast<long long>(smaller<double>(SEPARA_MEMORY_LIMIT, 0x1p62))>,
        std::vector<std::string>>;  // Its name shows the standard library, its ABI and its debug mode.

}  // namespace flags

/// The library defines this for its own flags only, so a file with others fails to link.
bool compile_the_library_with_the_same_flags(flags::OfThisFile /*unused*/);

/// No optimizer or linker may drop a call that runs at start-up.
[[maybe_unused]] static const bool flags_match = compile_the_library_with_the_same_flags({});

}  // namespace separa::detail
