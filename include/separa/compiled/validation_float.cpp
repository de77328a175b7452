// Cross-validation and leave-one-out in float.
#ifndef SEPARA_COMPILED_NO_FLOAT

#include "separa/detail/modules/validation/instances.hpp"

namespace separa::detail {
SEPARA_VALIDATION_FOR(template, float)
}  // namespace separa::detail

#endif
