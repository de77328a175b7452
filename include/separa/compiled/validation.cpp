// Cross-validation and leave-one-out in double.
#include "separa/detail/modules/validation/instances.hpp"

namespace separa::detail {
SEPARA_VALIDATION_FOR(template, double)
}  // namespace separa::detail
