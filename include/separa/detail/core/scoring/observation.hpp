// One dense observation, which a model reads in place: no block is packed and nothing is allocated.
#pragma once

#include <algorithm>
#include <limits>
#include <type_traits>

#include "separa/detail/core/scoring/scorer.hpp"

namespace separa::detail {

/// `Size` is the number of features if the compiler knows it, and otherwise `Eigen::Dynamic`.
template <class Source, int Size>
struct Observation {
  static constexpr int size = Size;

  const Source* data;
  Index stride;

  template <class T>
  T as(Index j) const {
    return static_cast<T>(data[j * stride]);
  }
  double operator()(Index j) const { return as<double>(j); }
};

/// Room for a copy of an observation and one more value: always on the stack if the compiler knows the size.
template <class T, int Size>
using RowScratch =
    Scratch<T,
            sizeof(T) * std::size_t{Size == Eigen::Dynamic ? kernel::most_stacked_features + 1 : Size + 1} +
                kernel::cache_line>;

/// The first of the largest scores so far.
struct RunningArgMax {
  Index index = 0;
  double score = std::numeric_limits<double>::lowest();

  SEPARA_INLINE void add(Index k, double value) {
    index = larger(index, k & -Index{value > score});  // No branch to mispredict.
    score = larger(score, value);
  }
};

/// Returns `use(observation)`, once x is known to have the model's width.
template <int Dim, class Input, class Use>
SEPARA_INLINE auto with_observation(const Input& x, Index features, const Use& use) {
  if constexpr (is_eigen<Input>) {
    static_assert(can_match(Input::SizeAtCompileTime, Dim),
                  "separa: the observation's size is not the model's dimension");
    constexpr int size = Dim == Eigen::Dynamic ? Input::SizeAtCompileTime : Dim;
    const auto coefficients = rows_of(x);
    const auto column = coefficients.column("an observation");
    require_width(x.size(), Dim == Eigen::Dynamic ? features : Dim);
    return use(Observation<typename decltype(coefficients)::Scalar, size>{column.data, column.row_stride});
  } else {
    return with_observation<Dim>(as_vector(x), features, use);
  }
}

/// Fails unless the observation is finite, and names the cell.
template <class Source, int Size>
SEPARA_NOINLINE void require_finite(Observation<Source, Size> x, Index features) {
  require_finite(kernel::make_view(x.data, 1, features, 1, x.stride));
}

/// Names the cause of a result that is not finite.
template <class Source, int Size>
[[noreturn]] void fail_on(Observation<Source, Size> x, Index features) {
  require_finite(x, features);
  too_far(0);
}

}  // namespace separa::detail
