// The classifiers in double whose labels are of type `int`.
#include "separa/any_classifier.hpp"

namespace separa::detail {
SEPARA_MODELS_FOR(template, int)
SEPARA_PIPELINES_FOR(template, int)
}  // namespace separa::detail

#ifdef SEPARA_COMPILED_JSON
#include "separa/json.hpp"

namespace separa::detail::json {
SEPARA_JSON_FOR(template, int)
}  // namespace separa::detail::json
#endif
