// The fits to sparse rows and to rows with missing values, in double.
#include "separa/detail/modules/missing/instances.hpp"
#include "separa/detail/modules/sparse/instances.hpp"

namespace separa::detail {
SEPARA_MISSING(template)
SEPARA_SPARSE(template)
}  // namespace separa::detail
