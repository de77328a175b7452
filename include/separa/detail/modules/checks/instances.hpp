// What `separa::compiled` holds of the checks of assumptions.
#pragma once

#ifdef SEPARA_COMPILED

#include "separa/detail/core/instances.hpp"
#include "separa/detail/modules/checks/words.hpp"

#define SEPARA_CHECKS(INSTANCE)                                                                         \
  INSTANCE Evidence gather_evidence(const Sample<double>&, Index, const std::uint32_t*, Assumed);       \
  INSTANCE std::vector<Finding> put_into_words<>(const Evidence&, Assumed, const Namer&, const Namer&); \
  INSTANCE std::vector<Finding> never_predicted<>(const std::vector<ClassTally>&, const Vector&,        \
                                                  const Namer&);

namespace separa::detail {
SEPARA_CHECKS(extern template)
}  // namespace separa::detail

#endif
