// The sizes at which one route gives way to another, and the sizes of blocks, each with its reason. They
// affect speed and memory, and change no result beyond rounding. The caches that they assume are 32 KB at the
// first level and 512 KB at the second. Numerical tolerances are in detail/linalg/tolerances.hpp.
#pragma once

#include <algorithm>

#include "separa/kernel/simd.hpp"

namespace separa::kernel {

// ---- Arrays and threads ----

/// From this length on, wide registers repay the call of a kernel.
inline constexpr Index long_span = 48;

/// From this many features on, they repay it for the update of moments by one row.
inline constexpr Index fewest_dispatched_features = 8;

/// A thread gets at least this many operations: some hundred microseconds, against the few that waking it
/// takes.
inline constexpr double least_thread_work = 4e6;

// ---- Products and the eigensolver ----

/// Up to this depth, all of a product's A stays in cache, and a tile is too brief to prefetch its result.
inline constexpr Index shallow_depth = 64;

/// A result with more rows than this is no longer in the second-level cache when its tile comes round again.
inline constexpr Index most_cached_result_rows = 128;

/// Beyond this depth, B's next panel may have left the cache.
inline constexpr Index deep_depth = 300;

/// A deep product takes A this many panels at a time: six tiles, about half of the second-level cache.
inline constexpr Index panels_in_cache = 18;

/// The thin product takes this many columns of X at a time, so that memory is read as a few long streams.
constexpr Index thin_product_depth(bool by_columns) { return by_columns ? 32 : 2048; }

/// It serves up to this many vectors, which fill one register. Wider blocks repay packing.
inline constexpr int most_thin_vectors = 8;

/// Terms summed per pass over a tile: a panel this deep, 16 KB, stays in the first-level cache.
inline constexpr Index block_depth = 256;

/// A packed block of the left factor, this high, takes 300 KB of the second-level cache. It is whole tiles on
/// every path. One of the right factor, this wide, takes 4 MB of the last.
inline constexpr Index product_block_rows = 144;
inline constexpr Index product_block_cols = 2048;

/// A product with fewer columns ends before it has prefetched the next block, so packing prefetches too.
inline constexpr Index fewest_prefetching_cols = 16;

/// Up to this many multiplications, packing the factors would cost more than their product.
inline constexpr double direct_work = 200;

/// A strip exists in about five forms at once. Between these widths, 96 rows keep those in a 1 MB cache and
/// `block_depth` rows do not, which repays the shorter products.
constexpr Index strip_height(Index cols) { return cols > 100 && cols <= 320 ? 96 : block_depth; }

/// Tridiagonal matrices up to this order are solved by QL, on the stack. LAPACK's divide and conquer stops
/// at 25.
inline constexpr Index largest_ql = 32;

/// How many steps of dense Lanczos iteration with this many vectors cost as much as the direct route, for a
/// matrix of `most` x `least`. That is a product and an eigenproblem. A step is two thin products, which wait
/// on memory, work on the basis, and Rayleigh-Ritz. The factors are fitted to timings.
constexpr double affordable_steps(double most, double least, double vectors) {
  const double direct = least * least * (most + 3 * least);
  return direct / (5 * vectors * least * (most + 20 * vectors) + 1e4 * vectors * vectors * vectors);
}

/// A decaying spectrum takes about ten Lanczos steps, if a block holds all the wanted vectors. Iterating is
/// tried where the direct route costs half as much again.
inline constexpr Index fewest_affordable_steps = 15;

// ---- The passes over the rows ----

/// A thread fills scatter matrices of its own, and needs this many rows for each to pay for merging it.
inline constexpr Index fewest_rows_to_merge = 64;

/// Reading and centering a value costs about as much as this many multiplications.
inline constexpr Index reading_work = 32;

/// Inspecting a batch for overflow costs as much as saving the moments, to go back to, when it has this many
/// cells for each of their numbers.
inline constexpr Index inspected_cells_a_moment = 3;

/// A batch with this many rows for each known class probably shows them all, so its labels are numbered by
/// them.
inline constexpr Index rows_to_expect_classes = 4;

/// So many labels usually show every class. Numbering those in order saves a second pass over the rest.
inline constexpr Index previewed_labels = 512;

/// The masked pass keeps every product of two features in a register, and four features have ten.
inline constexpr int most_masked_features = 4;

/// Whether masking is quicker than sorting, by their cycles a row, which are fitted to timings. Masking costs
/// a pass a group, and must transpose rows. Sorting costs a little a row, pads the features to whole
/// registers, and must transpose columns.
constexpr bool masking_pays(Index features, Index groups, Index lanes_a_register, bool by_rows) {
  const auto p = static_cast<double>(features);
  const double registers = p / static_cast<double>(lanes_a_register);
  const Index padded = (features + lanes_a_register - 1) / lanes_a_register;
  const double masked =
      registers * (0.36 * static_cast<double>(groups) * (p + 8) + (by_rows && p > 2 ? 2.3 : 0));
  const double sorted =
      static_cast<double>(padded) * (registers + 2.8) + (groups > 1 ? 0.8 : 0) + (by_rows ? 0 : 4.4);
  return features <= most_masked_features && masked < sorted;
}

/// A block of the masked pass, with its weights and mask, fills most of the first-level cache.
inline constexpr Index masked_block_rows = 512;

/// Fewer float rows are summed in double, which then costs microseconds.
inline constexpr Index fewest_float_rows = 2048;

/// Weighted float rows are summed in double up to this width: they still fit one register.
inline constexpr Index most_weighted_double_features = 8;

/// Float sums are taken about the mean of this many rows of their group, which thins out an outlier.
inline constexpr Index float_origin_rows = 32;

/// The next block is prefetched during this share of the work on the present one, to arrive in time.
inline constexpr double prefetch_share = 0.85;

/// How many cache lines further along each row centering prefetches. A block of long rows outgrows the cache,
/// and the processor cannot guess their order. A copy of shorter ones is still near.
constexpr Index lines_ahead(Index features, Index features_a_line, bool in_place) {
  return features > 128 ? 3 : in_place && features > 4 * features_a_line ? 2 : 0;
}

/// The most neighbors of one class that share the loads of its mean when residuals are made. Over few
/// features, such a run saves less than the branch that ends it costs.
constexpr Index longest_shared_run(Index features) { return features < 32 ? 1 : 16; }

/// The words in one product of bytes. A panel this deep takes half of the first-level cache.
inline constexpr Index byte_product_words = 256;

/// Bytes are summed in integers if their groups average this many rows. Each group then costs three outer
/// products in double, which fewer rows do not repay.
inline constexpr Index fewest_byte_rows = 64;

/// A block of bytes gives each scatter matrix a whole product, as far as 8 MB allow, and each group a run
/// that pays for starting the kernels.
constexpr Index byte_block_rows(Index row_bytes, Index groups, Index matrices) {
  const Index product = 4 * (byte_product_words - smaller(groups / matrices, byte_product_words / 2));
  return larger(product, smaller(matrices * product * 7 / 8, (1 << 23) / row_bytes), 32 * groups);
}

/// The bytes to reserve for a copied block. glibc gives free memory back to the system once there is twice
/// its largest block so far, and repeated small fits would then spend a third of their time on page faults.
constexpr Index staging_bytes(Index needed) { return needed < 1 << 15 ? 0 : 1 << 19; }

/// The rows in one product of the sorted pass. Rows of two to four cache lines are quickest in half of the
/// first-level cache. Several large scatter matrices do not stay in cache, and are best visited seldom.
constexpr Index scatter_depth(Index features, Index row_bytes, bool several_matrices) {
  if (features > 128 && several_matrices) return 384;
  return row_bytes > cache_line && row_bytes <= 4 * cache_line ? 128 : 256;
}

/// The fewest rows of a group, in a block, that pay for a kernel's start. A group with a matrix of its own
/// must also pay for loading that, but should not spill into a second product of `depth` rows.
constexpr Index shortest_run(Index features, bool own_matrix, Index depth) {
  return own_matrix ? std::clamp<Index>(2 * features, 32, depth * 7 / 8)
                    : std::clamp<Index>(512 / features, 4, 32);
}

/// A block of the sorted pass takes 64 KB, or 128 KB if it is stored by columns, which come from memory the
/// quicker the longer they are. It grows to 256 KB to give each group 128 rows, and leaves the second-level
/// cache only to give each its shortest `run`.
constexpr Index sorted_block_rows(Index row_bytes, bool by_rows, Index groups, Index run) {
  const Index usual = std::clamp<Index>((by_rows ? 1 << 16 : 1 << 17) / row_bytes, 256, 1024);
  const Index roomy = smaller((1 << 18) / row_bytes, 128 * groups);
  return round_up(larger(usual, roomy, groups * run), 16);
}

// ---- Covariances and components ----

/// Up to this many features p x p matrices cost microseconds, so even fewer rows do not take the Gram matrix.
inline constexpr Index most_features_without_gram = 64;

// ---- Scoring ----

/// A block of packed rows and their scores take about this many bytes: half of the first-level cache, which
/// leaves the rest to the model and the input.
inline constexpr Index score_block_bytes = 16'000;

/// A block holds up to this many tiles of rows, which make the calls of its kernels negligible.
inline constexpr Index most_score_tiles = 8;

/// With more features than this, even one tile of rows outgrows the first-level cache. A block then holds
/// two, which halves the reading of the model.
inline constexpr Index most_cached_features = 128;

/// What reading and packing one value, and taking one exponential, cost in the product kernel's
/// multiplications. They decide how many threads are worth starting.
inline constexpr Index packing_cost = 32;
inline constexpr Index exponential_cost = 16;

/// How many times as many prefetches a block of scores makes as its input has lines, or 0 if too few to
/// matter. Packing asks for two fifths of the lines, and each sweep of tiles over the block for a third.
constexpr double score_prefetches(Index outputs, bool widest_registers) {
  const Index sweeps = widest_registers ? (outputs + 7) / 8 : (outputs + 3) / 4 * 2;
  return sweeps > 2 ? 0.4 + static_cast<double>(sweeps) / 3 : 0;
}

/// A triangular map is stored in bands of this many outputs. A band stores width^2 / 2 zeros and costs a call
/// of the kernel, and this keeps both small.
inline constexpr Index band_width = 64;

/// One row of up to this many features stays in registers, if the compiler knows their number.
inline constexpr int most_unrolled = 8;

/// A copy of one row of up to this many features is on the stack: 16 KB in double. Beyond, an allocation is
/// negligible beside the copy.
inline constexpr int most_stacked_features = 2000;

}  // namespace separa::kernel
