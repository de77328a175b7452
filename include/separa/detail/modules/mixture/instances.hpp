// What `separa::compiled` holds of MDA.
#pragma once

#ifdef SEPARA_COMPILED

#include "separa/detail/core/instances.hpp"
#include "separa/detail/modules/mixture/fit.hpp"

#define SEPARA_MIXTURE(INSTANCE)                                                                          \
  INSTANCE WhitenedRows whiten_rows(const Sample<double>&, Index);                                        \
  INSTANCE Memberships find_memberships<>(const WhitenedRows&, Index, const std::vector<Index>&,          \
                                          const MdaOptions&, bool);                                       \
  INSTANCE std::shared_ptr<const Estimate> estimate_subclasses(const Sample<double>&, const Memberships&, \
                                                               const LinearSettings&);

namespace separa::detail {
SEPARA_MIXTURE(extern template)
}  // namespace separa::detail

#endif
