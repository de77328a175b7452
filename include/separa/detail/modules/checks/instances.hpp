// What `separa::compiled` holds of the checks of assumptions.
#pragma once

#ifdef SEPARA_COMPILED

#include "separa/detail/core/instances.hpp"
#include "separa/detail/modules/checks/evidence.hpp"

#define SEPARA_CHECKS(INSTANCE) \
  INSTANCE Evidence gather_evidence(const Sample<double>&, Index, const std::uint32_t*, Assumed);

namespace separa::detail {
SEPARA_CHECKS(extern template)
}  // namespace separa::detail

#endif
