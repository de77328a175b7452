// Implicit centering, which keeps the zeros and the digits.
//
// A class's mean is split as origin + offset. The origin is subtracted from the rows, and the offset only
// from their sums: W = sum w s s' - n offset offset', where s = x - origin. That difference cancels by the
// factor 1 + offset^2 / variance. If a share f of the class's weight is nonzero in a column, Cauchy-Schwarz
// gives mean^2 / variance <= f / (1 - f). So a column with f up to `nearly_full_share` has the origin 0, and
// stays sparse. A fuller one has the mean of its nonzeros as origin, which fills only the few cells that were
// 0, and leaves offset^2 / variance <= (1 - f) / f.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "separa/detail/input/sparse/view.hpp"
#include "separa/detail/linalg/tolerances.hpp"
#include "separa/detail/moments/group_means.hpp"

namespace separa::detail {

/// Each class's origin. The entries are read in the order in which they are stored.
inline std::vector<SparsePoint> sparse_origins(const SparseSample& sample, Index groups) {
  struct Nonzeros {
    double first = 0;  // Sums are taken from it, so that a constant column gives exactly its value.
    double sum = 0;
    double weight = 0;
  };
  const Index features = sample.X.cols;
  const bool by_rows = sample.X.is_stored_by_rows();
  std::vector<Nonzeros> cells(static_cast<std::size_t>(features * groups));
  (by_rows ? sample.X : sample.X.transposed()).for_each_block([&](Index first, const SparseBlock& block) {
    for (Index line = 0; line < block.rows(); ++line) {
      for (Index k = block.begin(line), end = block.end(line); k < end; ++k) {
        const Index i = by_rows ? first + line : block.column(k);
        Nonzeros& cell = at(cells, sample.code(i) * features + (by_rows ? block.column(k) : first + line));
        const double value = block.value(k);
        const double weight = value != 0 ? sample.weight(i) : 0;
        if (cell.weight == 0) cell.first = value;
        cell.sum += weight * (value - cell.first);
        cell.weight += weight;
      }
    }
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

/// The pass that finds the means of sparse rows.
class SparseCentering {
 public:
  SparseCentering(const SparseSample& sample, Index groups)
      : sample_(sample),
        origins_(sparse_origins(sample, groups)),
        sums_(zeros(sample.X.cols + 1, groups)),
        recent_sums_(sums_),
        squares_(zeros(sample.X.cols, groups)) {}

  /// The most entries that subtracting the origins can add.
  Index most_fill() const {
    Index fill = 0;
    for (Index i = 0; i < sample_.X.rows; ++i) fill += size_of(at(origins_, sample_.code(i)));
    return fill;
  }

  /// Calls `visit(first, block)` on all the rows sqrt(w) (x - origin), and then fills in `means`, which must
  /// be empty. Returns the diagonal of each class's scatter. Overflow is not checked.
  Matrix run(GroupMeans& means, const std::function<void(Index, const SparseBlock&)>& visit) && {
    const bool fills = most_fill() > 0;
    SparseBlock shifted;
    sample_.X.for_each_block([&](Index first, SparseBlock& given) {
      const auto origin_of = [&](Index i) -> const SparsePoint& {
        return at(origins_, sample_.code(first + i));
      };
      if (fills) subtract_origins(given, {0, given.rows()}, origin_of, shifted);
      SparseBlock& block = fills ? shifted : given;
      for (Index i = 0; i < block.rows(); ++i) weigh_and_add(block, i, first + i);
      visit(first, block);
    });
    flush();
    for (Index k = 0; k < means.groups(); ++k) {
      const double count = means.counts(k) = sums_(means.features(), k);
      for (const auto& [j, origin] : at(origins_, k)) means.origins(j, k) = origin;
      for (Index j = 0; j < means.features() && count > 0; ++j) {
        means.offsets(j, k) = sums_(j, k) / count;
        squares_(j, k) = std::abs(squares_(j, k) - sums_(j, k) * means.offsets(j, k));
      }
    }
    means.tally_weights(nullptr, sample_.labels());
    means.rows = sample_.X.rows;
    means.input_epsilon = sample_.X.input_epsilon();
    return std::move(squares_);
  }

 private:
  void weigh_and_add(SparseBlock& block, Index i, Index row) {
    const double root = std::sqrt(sample_.weight(row));
    double* sums = &recent_sums_(0, sample_.code(row));
    double* squares = &squares_(0, sample_.code(row));
    for (Index k = block.begin(i), end = block.end(i); k < end; ++k) {
      const double value = at(block.values, k) *= root;
      sums[block.column(k)] += root * value;
      squares[block.column(k)] += value * value;
    }
    sums[block.cols] += sample_.weight(row);
    // Long sums are taken in parts, as the products are, as long as that costs less than the entries.
    recent_entries_ += block.end(i) - block.begin(i) + 1;
    if (row % block_depth == 0 && recent_entries_ >= sums_.size()) flush();
  }

  void flush() {
    add_scaled(sums_, 1, recent_sums_);
    recent_sums_.setZero();
    recent_entries_ = 0;
  }

  const SparseSample& sample_;
  std::vector<SparsePoint> origins_;
  Matrix sums_;  // For each class, sum w (x - origin), and last sum w.
  Matrix recent_sums_;
  Index recent_entries_ = 0;
  Matrix squares_;
};

}  // namespace separa::detail
