// What `separa::compiled` holds of the search for outliers.
#pragma once

#ifdef SEPARA_COMPILED

#include "separa/detail/core/instances.hpp"
#include "separa/detail/modules/outliers/outlyingness.hpp"

#define SEPARA_OUTLIERS(INSTANCE) \
  INSTANCE Vector outlyingness(const Sample<double>&, Index, std::optional<double>);

namespace separa::detail {
SEPARA_OUTLIERS(extern template)
}  // namespace separa::detail

#endif
