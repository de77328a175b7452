// One observation as a matrix of one row, for calls that have no route of their own for it.
#pragma once

#include <type_traits>

#include "separa/detail/core/scoring/observation.hpp"

namespace separa::detail {

template <class Input>
auto one_row(const Input& x, [[maybe_unused]] Index features) {
  if constexpr (is_observation<Input>) {
    return with_observation<Eigen::Dynamic>(x, features, [features](auto values) {
      using Real = RealOf<std::decay_t<decltype(*values.data)>>;
      MatrixOf<Real> row(1, features);
      for (Index j = 0; j < features; ++j) row(j) = values.template as<Real>(j);
      return row;
    });
  } else {
    return as_one_row(x);
  }
}

/// Copies one observation's results to the caller's vector.
template <class T, class Buffer>
void write_one_row(VectorOf<T> results, Buffer& buffer, const char* what) {
  output_of<T>(buffer, results.size(), what).write(Scores<T>{results.data(), 0, 1, 1});
}

}  // namespace separa::detail
