// Implicit centering, which keeps the zeros and the digits.
//
// A class's mean is split as origin + offset. The origin is subtracted from the rows, and the offset only
// from their sums: W = sum w s s' - n offset offset', where s = x - origin. That difference cancels by the
// factor 1 + offset^2 / variance. If a share f of the class's weight is nonzero in a column, Cauchy-Schwarz
// gives mean^2 / variance <= f / (1 - f). So a column with f up to `nearly_full_share` has the origin 0, and
// stays sparse. A fuller one has the mean of its nonzeros as origin, which fills only the few cells that were
// 0, and leaves offset^2 / variance <= (1 - f) / f.
#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include "separa/detail/core/moments/group_means.hpp"
#include "separa/detail/linalg/tolerances.hpp"
#include "separa/detail/modules/sparse/constants.hpp"
#include "separa/detail/modules/sparse/view.hpp"

namespace separa::detail {

/// Each class's origin.
inline std::vector<SparsePoint> sparse_origins(const SparseSample& sample, Index groups) {
  struct Nonzeros {
    double first = 0;  // Sums are taken from it, so that a constant column gives exactly its value.
    double sum = 0;
    double weight = 0;
  };
  const Index features = sample.X.cols;
  std::vector<Nonzeros> cells(static_cast<std::size_t>(features * groups));
  sample.X.for_each_entry([&](Index i, Index j, double value) {
    Nonzeros& cell = at(cells, sample.code(i) * features + j);
    const double weight = value != 0 ? sample.weight(i) : 0;
    if (cell.weight == 0) cell.first = value;
    cell.sum += weight * (value - cell.first);
    cell.weight += weight;
  });
  const Vector counts = class_weights(sample, groups);
  std::vector<SparsePoint> origins(static_cast<std::size_t>(groups));
  for (Index k = 0; k < groups; ++k) {
    for (Index j = 0; j < features; ++j) {
      const Nonzeros& cell = at(cells, k * features + j);
      if (cell.weight > nearly_full_share * counts(k)) {
        at(origins, k).emplace_back(j, cell.first + cell.sum / cell.weight);
      }
    }
  }
  return origins;
}

/// The most entries that subtracting the origins can add.
inline Index most_fill(const SparseSample& sample, const std::vector<SparsePoint>& origins) {
  Index fill = 0;
  for (Index i = 0; i < sample.X.rows; ++i) fill += size_of(at(origins, sample.code(i)));
  return fill;
}

/// Calls `visit(first, block)` on all the rows sqrt(w) (x - origin), and then fills in `means`, which must be
/// empty. Returns the diagonal of each class's scatter. Overflow is not checked.
inline Matrix center_rows(const SparseSample& sample, const std::vector<SparsePoint>& origins,
                          GroupMeans& means, const std::function<void(Index, const SparseBlock&)>& visit) {
  const Index features = sample.X.cols;
  Matrix sums = zeros(features + 1, means.groups());  // For each class, sum w (x - origin), and last sum w.
  Matrix recent = sums;
  Index recent_entries = 0;
  Matrix squares = zeros(features, means.groups());
  const auto weigh_and_add = [&](SparseBlock& block, Index i, Index row) {
    const double root = std::sqrt(sample.weight(row));
    double* own_sums = &recent(0, sample.code(row));
    double* own_squares = &squares(0, sample.code(row));
    for (Index k = block.begin(i), end = block.end(i); k < end; ++k) {
      const double value = at(block.values, k) *= root;
      own_sums[block.column(k)] += root * value;
      own_squares[block.column(k)] += value * value;
    }
    own_sums[features] += sample.weight(row);
    // Long sums are taken in parts, as the products are, as long as that costs less than the entries.
    recent_entries += block.end(i) - block.begin(i) + 1;
    if (row % kernel::block_depth != 0 || recent_entries < sums.size()) return;
    add_scaled(sums, 1, recent);
    recent.setZero();
    recent_entries = 0;
  };

  const bool fills = most_fill(sample, origins) > 0;
  SparseBlock shifted;
  sample.X.for_each_block([&](Index first, SparseBlock& given) {
    const auto origin_of = [&](Index i) -> const SparsePoint& { return at(origins, sample.code(first + i)); };
    if (fills) subtract_origins(given, {0, given.rows()}, origin_of, shifted);
    SparseBlock& block = fills ? shifted : given;
    for (Index i = 0; i < block.rows(); ++i) weigh_and_add(block, i, first + i);
    visit(first, block);
  });
  add_scaled(sums, 1, recent);

  for (Index k = 0; k < means.groups(); ++k) {
    const double count = means.counts(k) = sums(features, k);
    for (const auto& [j, origin] : at(origins, k)) means.origins(j, k) = origin;
    for (Index j = 0; j < features && count > 0; ++j) {
      means.offsets(j, k) = sums(j, k) / count;
      squares(j, k) = std::abs(squares(j, k) - sums(j, k) * means.offsets(j, k));
    }
  }
  means.tally_weights(nullptr, sample);
  means.rows = sample.X.rows;
  means.input_epsilon = sample.X.input_epsilon();
  return squares;
}

}  // namespace separa::detail
