// PCA, Fisher, LDA and QDA in double.
#include "separa/pca.hpp"

namespace separa::detail {
SEPARA_CORE(template)
SEPARA_CORE_FOR(template, double)
}  // namespace separa::detail
