// The tolerances, costs and block sizes of sparse input.
#pragma once

#include "separa/detail/matrix.hpp"

namespace separa::detail {

/// Centering a column implicitly, where a share f of it is nonzero, cancels by up to 1 / (1 - f). At this
/// share that costs two bits, and centering a fuller column explicitly adds at most a third to its entries.
inline constexpr double nearly_full_share = 0.75;

/// A new row's entry that is within this share of the model's center is centered explicitly. Taking any other
/// through x a - center a loses at most ten bits of (x - center) a.
inline constexpr double near_center_share = 0x1p-9;

/// `lanczos_tolerance` for sparse rows, whose spectra are flat: each further digit costs two more passes of
/// fifty. The gap that counts is to the values that have not converged, a block further on, and one of 1%
/// leaves nine digits.
inline constexpr double sparse_lanczos_tolerance = 1e-11;

/// Sparse rows are read in blocks of about this many entries: 6 MB, which stay in the last cache. Each block
/// visits all of a scatter matrix, so much smaller ones would wait on memory.
inline constexpr double sparse_block_entries = 0x1p19;

/// Reading rows from column-major storage searches each column, which costs as much as copying this many
/// entries. Blocks grow to repay that, up to a share of the matrix that bounds their memory.
inline constexpr double sparse_search_cost = 64;
inline constexpr double most_sparse_block_share = 0.125;

/// A linear map takes this many sparse rows at a time, which repay fetching each group of its coefficients.
inline constexpr Index sparse_score_rows = 1024;

/// Sparse rows that a rule needs dense are expanded this many cells at a time: 32 MB, which for 50,000
/// features are enough rows to repay reading a wide model.
inline constexpr Index most_expanded_cells = Index{1} << 22;

/// A fit to sparse rows holds up to this many dense vectors a class, each as long as a row.
inline constexpr Index sparse_class_vectors = 16;

/// A scattered update of one number takes as long as this many multiplications in the product kernel. So a
/// row with over a sixth of its cells stored is expanded for its outer product.
inline constexpr double scattered_update_cost = 32;

/// Starting a run of scattered updates, or packing a dense row, costs as much as this many more entries.
inline constexpr double sparse_run_cost = 24;

/// What one entry costs in a product with eight vectors and back, in the product kernel's multiplications.
inline constexpr double sparse_product_cost = 64;

/// Beside the entries, a Lanczos step passes this often over its block of vectors, and reads a basis that on
/// average has this many more vectors than are wanted.
inline constexpr double sparse_block_passes = 8;
inline constexpr double usual_spare_basis = 40;

/// The eigenproblem that iteration saves takes this many multiplications times the cube of its order.
inline constexpr double eigenproblem_cost = 3;

}  // namespace separa::detail
