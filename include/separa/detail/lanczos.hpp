// A few leading components of a matrix that is large both ways.
#pragma once

#include <optional>

#include "separa/detail/eigen.hpp"

namespace separa::detail {

inline bool lanczos_pays(Index, Index, Index) { return false; }

/// Empty when the dense route is the better one.
template <class T>
std::optional<Spectrum> leading_components(View<T>, const Vector&, const Vector&, const double*, Index) {
  return std::nullopt;
}

}  // namespace separa::detail
