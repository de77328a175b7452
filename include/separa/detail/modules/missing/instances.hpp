// What `separa::compiled` holds of the fits to rows with missing values.
#pragma once

#ifdef SEPARA_COMPILED

#include "separa/detail/core/instances.hpp"
#include "separa/detail/modules/missing/fit.hpp"

#define SEPARA_MISSING(INSTANCE)                                                            \
  INSTANCE std::shared_ptr<const Estimate> estimate(const IncompleteSample<double>&, Index, \
                                                    const LinearSettings&);                 \
  INSTANCE std::shared_ptr<const Estimate> estimate(const IncompleteSample<double>&, Index, \
                                                    const QuadraticSettings&);              \
  INSTANCE Principal<double> find_principal(const IncompleteSample<double>&, const PcaOptions&);

namespace separa::detail {
SEPARA_MISSING(extern template)
}  // namespace separa::detail

#endif
