// The classifiers in double whose labels are of type `std::string`.
#include "separa/any_classifier.hpp"

namespace separa::detail {
SEPARA_MODELS_FOR(template, std::string)
SEPARA_PIPELINES_FOR(template, std::string)
}  // namespace separa::detail

#ifdef SEPARA_COMPILED_JSON
#include "separa/json.hpp"

namespace separa::detail::json {
SEPARA_JSON_FOR(template, std::string)
}  // namespace separa::detail::json
#endif
