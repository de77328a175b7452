// PCA, Fisher, LDA and QDA in float.
#ifndef SEPARA_COMPILED_NO_FLOAT

#include "separa/pca.hpp"

namespace separa::kernel {
SEPARA_FLOAT_KERNELS(template)
}  // namespace separa::kernel

namespace separa::detail {
SEPARA_PRODUCT_FOR(template, float)
SEPARA_CORE_FOR(template, float)
}  // namespace separa::detail

#endif
