// What this compiler offers, as macros.
#pragma once

// Clang for Windows defines no __GNUC__.
#if defined(__GNUC__) || defined(__clang__)
#define SEPARA_GNU_EXTENSIONS
#endif

#if defined(SEPARA_GNU_EXTENSIONS) && !defined(SEPARA_PORTABLE) && defined(__has_builtin)
#if __has_builtin(__builtin_convertvector)
#define SEPARA_VECTOR_EXTENSIONS
#endif
#endif

#ifdef SEPARA_GNU_EXTENSIONS
#define SEPARA_INLINE inline __attribute__((always_inline))
#define SEPARA_INLINE_LAMBDA __attribute__((always_inline))
#define SEPARA_NOINLINE __attribute__((noinline))
#define SEPARA_COLD __attribute__((cold, noinline))
#else
#ifdef _MSC_VER
#define SEPARA_INLINE __forceinline
#else
#define SEPARA_INLINE inline
#endif
#define SEPARA_INLINE_LAMBDA
#define SEPARA_NOINLINE
#define SEPARA_COLD
#endif

#if defined(SEPARA_GNU_EXTENSIONS)
#define SEPARA_PREFETCH(address) __builtin_prefetch(address)
#elif defined(_M_X64) && !defined(_M_ARM64EC)
#include <xmmintrin.h>
#define SEPARA_PREFETCH(address) _mm_prefetch(address, _MM_HINT_T0)
#else
#define SEPARA_PREFETCH(address) static_cast<void>(address)
#endif

// Marks what a program and its shared libraries must have only one of, even if they hide their symbols.
#if defined(SEPARA_GNU_EXTENSIONS) && !defined(_WIN32) && !defined(__CYGWIN__)
#define SEPARA_SHARED __attribute__((visibility("default")))
#else
#define SEPARA_SHARED
#endif

// Under a sanitizer, unrolling gains nothing and takes long to compile.
#if defined(__SANITIZE_ADDRESS__) || !defined(SEPARA_VECTOR_EXTENSIONS)
#define SEPARA_UNROLL
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SEPARA_UNROLL
#endif
#endif
#ifndef SEPARA_UNROLL
#define SEPARA_UNROLL _Pragma("GCC unroll 16")
#endif

// GCC for 64-bit Windows spills wide vectors to a stack that it has not aligned for them (GCC bug 54412). So
// it gets no register wider than the stack's 16 bytes.
#if (defined(_WIN64) || defined(__CYGWIN__)) && !defined(__clang__)
#define SEPARA_UNALIGNED_STACK
#endif

#if defined(SEPARA_VECTOR_EXTENSIONS) && defined(SEPARA_EMULATE_WIDTHS)
// Every width without its instructions: slow, but any processor can test it.
#define SEPARA_WIDE_PATHS
#define SEPARA_TARGET(features)
#elif defined(SEPARA_VECTOR_EXTENSIONS) && defined(__x86_64__) && !defined(SEPARA_UNALIGNED_STACK)
#define SEPARA_WIDE_PATHS
#ifdef __clang__
#define SEPARA_TARGET(features) __attribute__((target(features), min_vector_width(512)))
#else
#define SEPARA_TARGET(features) __attribute__((target(features), optimize("fp-contract=fast")))
#endif
#endif

#define SEPARA_AVX512 SEPARA_TARGET("avx512f,avx512dq,avx512vl,avx2,fma")
#define SEPARA_AVX2 SEPARA_TARGET("avx2,fma")
