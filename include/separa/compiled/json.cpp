// What saving and loading do for any label.
#ifdef SEPARA_COMPILED_JSON

#include "separa/json.hpp"

namespace separa::detail::json {
SEPARA_JSON(template)

bool compile_the_library_with_the_same_json(flags::OfJson /*unused*/) { return true; }
}  // namespace separa::detail::json

#endif
