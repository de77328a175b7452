// What `separa::compiled` holds of the kernel map.
#pragma once

#ifdef SEPARA_COMPILED

#include "separa/detail/core/instances.hpp"
#include "separa/detail/modules/kernel_map/fit.hpp"

#define SEPARA_KERNEL_MAP(INSTANCE)                                                                      \
  INSTANCE Landmarks find_landmarks(const Sample<double>&, Index, std::optional<double>, std::uint64_t); \
  INSTANCE Matrix gaussian_kernel<>(const Matrix&, const AffineMap<double>&, Index);                     \
  INSTANCE Matrix landmark_whitener<>(const Matrix&);

namespace separa::detail {
SEPARA_KERNEL_MAP(extern template)
}  // namespace separa::detail

#endif
