// What `separa::compiled` holds of sparse input.
#pragma once

#ifdef SEPARA_COMPILED

#include "separa/detail/core/instances.hpp"
#include "separa/detail/modules/sparse/components.hpp"

#define SEPARA_SPARSE(INSTANCE)                                                                            \
  INSTANCE std::shared_ptr<const Estimate> estimate(const SparseSample&, Index, const LinearSettings&);    \
  INSTANCE std::shared_ptr<const Estimate> estimate(const SparseSample&, Index, const QuadraticSettings&); \
  INSTANCE Principal<double> find_principal<double>(const SparseSample&, const PcaOptions&);

namespace separa::detail {
SEPARA_SPARSE(extern template)
}  // namespace separa::detail

#endif
