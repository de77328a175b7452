// The modules, in double.
#include "separa/selection.hpp"
#include "separa/sparse.hpp"

namespace separa::detail {
SEPARA_SELECTION(template)
SEPARA_SPARSE(template)
}  // namespace separa::detail
