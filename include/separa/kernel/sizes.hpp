// The sizes at which one route gives way to another, and the sizes of blocks, each with its reason. They
// affect speed and memory, and change no result beyond rounding. The caches that they assume are 32 KB at the
// first level and 512 KB at the second. Numerical tolerances are in detail/linalg/tolerances.hpp.
#pragma once

#include "separa/kernel/simd.hpp"

namespace separa::kernel {

// ---- Products and the eigensolver ----

// ---- The passes over the rows ----

// ---- Covariances and components ----

// ---- Scoring ----

// ---- Validation ----

/// The moments of all folds may take this many bytes. Beyond, as with a fold for each of thousands of
/// patients, each model is fitted to a copy of its rows.
inline constexpr double most_fold_moment_bytes = 0x1p31;

/// Models wait until they take this many bytes, so that one pass over the rows serves several folds.
inline constexpr double most_waiting_model_bytes = 0x1p27;

}  // namespace separa::kernel
