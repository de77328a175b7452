// The kernels, products and eigensolver of `separa::compiled`, and the mark of its flags.
#include "separa/detail/core/instances.hpp"

namespace separa::kernel {
SEPARA_KERNELS(template)
}  // namespace separa::kernel

namespace separa::detail {
SEPARA_ALGEBRA(template)

bool compile_the_library_with_the_same_flags(flags::OfThisFile /*unused*/) { return true; }
}  // namespace separa::detail
