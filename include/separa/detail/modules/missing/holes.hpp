// Rows with holes as a fit reads them, and where those holes are.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

#include "separa/detail/modules/missing/incomplete.hpp"
#include "separa/detail/modules/missing/options.hpp"
#include "separa/detail/random.hpp"
#include "separa/kernel/welford.hpp"

namespace separa::detail {

template <class T>
struct IncompleteSample : Sample<T> {
  MissingOptions options;
  bool is_fold = false;  ///< See `IncompleteRows`.
};

/// A fit takes the sample. A call that takes the view, or adds the sample to moments, cannot allow for holes.
template <class T, int Dim>
struct OtherRows<WithMissing<T, Dim>> {
  using Scalar = T;
  IncompleteRows<T> rows;

  explicit OtherRows(const WithMissing<T, Dim>& X) : rows(Access::rows(X)) {}

  IncompleteSample<T> sample(const std::uint32_t* codes, const Weights& weights) const {
    return {{rows.cells, codes, weights.data(), weights.range()}, rows.options, rows.is_fold};
  }

  View<T> view(Refused<WithMissing<T, Dim>> = {}) const;
};

template <class Moments, class T>
Refused<WithMissing<T>> add_rows(Moments&, const IncompleteSample<T>&);

/// The columns that a row lacks, ascending.
using Holes = std::vector<Index>;

/// Whether a value that is not finite is NaN. It tests the bits, because -ffast-math removes `std::isnan`.
template <class T>
bool is_nan(const T& not_finite) {
  using Bits = std::make_unsigned_t<kernel::BitsOf<T>>;
  Bits bits = 0;
  std::memcpy(&bits, &not_finite, sizeof(bits));
  return (bits & ((Bits{1} << (std::numeric_limits<T>::digits - 1)) - 1)) != 0;
}

/// Whether any cell is NaN. Infinity is refused.
template <class T>
bool has_holes(View<T> X) {
  bool found = false;
  for (Index i = 0; i < X.rows; ++i) {
    for (Index j = 0; j < X.cols; ++j) {
      if (is_finite(*X.address(i, j))) continue;
      found = true;
      if (is_nan(*X.address(i, j))) continue;
      fail(ErrorCode::not_finite, AtRow{i}, ", ", AtColumn{j}, " is ", X(i, j),
           "; only NaN marks a missing value, so make it NaN or remove the row");
    }
  }
  return found;
}

template <class T>
bool has_holes(const IncompleteSample<T>& sample) {
  return has_holes(sample.X);
}

template <class T>
void find_holes(View<T> X, Index row, Holes& holes) {
  holes.resize(static_cast<std::size_t>(X.cols));
  std::size_t count = 0;
  for (Index j = 0; j < X.cols; ++j) {
    holes[count] = j;
    count += is_finite(*X.address(row, j)) ? 0U : 1U;  // No branch to mispredict.
  }
  holes.resize(count);
}

/// Writes (x - origin) - offset to `u`. Holes stay NaN.
template <class T>
void center_row(View<T> X, Index row, const double* origin, const double* offset, Span<double> u) {
  kernel::run(kernel::StepFromMean<T>{X.address(row, 0), X.col_stride, X.cols, origin, offset, u.data});
}

/// A block's rows, in runs that have the same code and holes, and so share one factorization. Runs of equally
/// many holes follow each other, which makes the lengths of loops predictable.
class Patterns {
 public:
  template <class T>
  explicit Patterns(const Sample<T>& block) {
    std::vector<std::pair<std::uint64_t, Index>> keyed;
    Holes holes;
    for (Index i = 0; i < block.X.rows; ++i) {
      find_holes(block.X, i, holes);
      std::uint64_t hash = 0;
      for (const Index j : holes) hash += Random(static_cast<std::uint64_t>(j)).word();
      const auto rank = static_cast<std::uint64_t>(block.code(i) * (block.X.cols + 1) + size_of(holes));
      keyed.emplace_back(rank << 32 | hash >> 32, i);
    }
    std::sort(keyed.begin(), keyed.end());
    std::uint64_t last_key = 0;
    for (const auto& [key, row] : keyed) {
      find_holes(block.X, row, holes);
      if (runs_.empty() || key != last_key || !std::equal(holes.rbegin(), holes.rend(), holes_.rbegin())) {
        runs_.push_back({static_cast<std::int32_t>(holes.size()), 0});
        for (const Index j : holes) holes_.push_back(static_cast<std::int32_t>(j));
        last_key = key;
      }
      ++runs_.back().rows;
      rows_.push_back(static_cast<std::int32_t>(row));
    }
  }

  Index rows() const { return size_of(rows_); }

  /// Calls `visit(holes, first, last)` with the range of each run's rows.
  template <class Visit>
  void for_each(const Visit& visit) const {
    Holes holes;
    auto hole = holes_.begin();
    auto row = rows_.begin();
    for (const Run run : runs_) {
      holes.assign(hole, hole + run.holes);
      visit(holes, row, row + run.rows);
      hole += run.holes;
      row += run.rows;
    }
  }

 private:
  /// How many of each it has. EM keeps the patterns of all rows, so they are held in few bytes.
  struct Run {
    std::int32_t holes;
    std::int32_t rows;
  };

  std::vector<Run> runs_;
  std::vector<std::int32_t> holes_;
  std::vector<std::int32_t> rows_;
};

}  // namespace separa::detail
