// The rounding error of scatter matrices that are summed in float a block at a time, and then in double.
//
// A block's sum of squares s_b errs by c eps s_b, where c is set by the block's length, and the blocks'
// errors are independent. So the total errs by c eps sqrt(sum s_b^2). Among many like blocks that is under
// eps of the total. But one outlier can put nearly all of a feature's squares into one block, and then
// nothing averages.
#pragma once

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "separa/detail/linalg/tolerances.hpp"
#include "separa/detail/memory.hpp"

namespace separa::detail {

/// Does nothing unless T is float.
template <class T>
class SumRounding {
 public:
  SumRounding(Index matrices, Index features)
      : features_(features), size_(is_float ? matrices * features : 0), sums_(size_) {
    std::fill_n(sums_.data(), size_, Sums{0, 0});
  }

  /// To be called after each block. `square(j)` is the matrix's diagonal so far, which began at 0.
  template <class Square>
  void note(Index matrix, const Square& square) {
    for (Index j = 0; is_float && j < features_; ++j) {
      Sums& sums = sums_[matrix * features_ + j];
      const double total = square(j);
      sums = {total, sums.of_squares + (total - sums.total) * (total - sums.total)};
    }
  }

  /// Of the worst feature of any matrix.
  double relative_error() const {
    double worst = 0;
    for (Index i = 0; i < size_; ++i) {
      if (sums_[i].total > 0) worst = larger(worst, sums_[i].of_squares / sums_[i].total / sums_[i].total);
    }
    return float_block_error * std::sqrt(worst);
  }

 private:
  static constexpr bool is_float = std::is_same_v<T, float>;

  struct Sums {
    double total;       // sum s_b
    double of_squares;  // sum s_b^2
  };

  Index features_;
  Index size_;
  Scratch<Sums, 1024> sums_;
};

}  // namespace separa::detail
