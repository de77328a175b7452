// Mixtures, outliers, checks, selection and the kernel map, in double.
#include "separa/detail/modules/checks/instances.hpp"
#include "separa/detail/modules/kernel_map/instances.hpp"
#include "separa/detail/modules/mixture/instances.hpp"
#include "separa/detail/modules/outliers/instances.hpp"
#include "separa/detail/modules/selection/instances.hpp"

namespace separa::detail {
SEPARA_CHECKS(template)
SEPARA_KERNEL_MAP(template)
SEPARA_MIXTURE(template)
SEPARA_OUTLIERS(template)
SEPARA_SELECTION(template)
}  // namespace separa::detail
