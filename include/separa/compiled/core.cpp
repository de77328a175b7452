// PCA, Fisher, LDA and QDA in double.
#include "separa/detail/core/instances.hpp"

namespace separa::detail {
SEPARA_CORE(template)
SEPARA_CORE_FOR(template, double)
}  // namespace separa::detail
