// PCA, Fisher, LDA and QDA in float.
#include "separa/detail/core/instances.hpp"

namespace separa::kernel {
SEPARA_FLOAT_KERNELS(template)
}  // namespace separa::kernel

namespace separa::detail {
SEPARA_PRODUCT_FOR(template, float)
SEPARA_CORE_FOR(template, float)
}  // namespace separa::detail
