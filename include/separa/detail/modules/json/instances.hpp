// What `separa::compiled` holds of saving and loading, if the build has nlohmann/json.
#pragma once

#if defined(SEPARA_COMPILED) && defined(SEPARA_COMPILED_JSON)

#include "separa/detail/core/instances.hpp"
#include "separa/detail/modules/json/pipelines.hpp"
#include "separa/detail/modules/json/version_1.hpp"

namespace separa::detail::flags {
/// The type's name shows the version and JSON_DIAGNOSTICS only from nlohmann/json 3.11 on.
template <class Json, int Major, int Minor, int Patch, int Size>
struct JsonVersion {};
using OfJson = JsonVersion<nlohmann::json, NLOHMANN_JSON_VERSION_MAJOR, NLOHMANN_JSON_VERSION_MINOR,
                           NLOHMANN_JSON_VERSION_PATCH, sizeof(nlohmann::json)>;
}  // namespace separa::detail::flags

#define SEPARA_FILE(INSTANCE, ...)                       \
  INSTANCE void write_model(Writer, const __VA_ARGS__&); \
  INSTANCE __VA_ARGS__ read_model(const Reader&);

#define SEPARA_JSON(INSTANCE)                                                                   \
  INSTANCE bool is_utf8<>(const Value&);                                                        \
  INSTANCE std::string text_of<>(const Value&);                                                 \
  INSTANCE Value parse<>(const std::string&);                                                   \
  INSTANCE std::string to_bytes<>(const Value&, const SaveOptions&);                            \
  INSTANCE Value migrated_from_version_1<>(Value, Index);                                       \
  INSTANCE void write_estimate<>(Writer&, const Estimate&);                                     \
  INSTANCE std::shared_ptr<const Estimate> read_estimate<>(const Reader&, Index, Index, Index); \
  SEPARA_FILE(INSTANCE, Pca<double>)                                                            \
  SEPARA_FILE(INSTANCE, Selection)                                                              \
  SEPARA_FILE(INSTANCE, KernelMap<double>)

#define SEPARA_JSON_FOR(INSTANCE, Label)                 \
  SEPARA_FILE(INSTANCE, Fisher<double, Label>)           \
  SEPARA_FILE(INSTANCE, Lda<double, Label>)              \
  SEPARA_FILE(INSTANCE, Qda<double, Label>)              \
  SEPARA_FILE(INSTANCE, Mda<double, Label>)              \
  SEPARA_FILE(INSTANCE, Pipeline<Fisher<double, Label>>) \
  SEPARA_FILE(INSTANCE, Pipeline<Lda<double, Label>>)    \
  SEPARA_FILE(INSTANCE, Pipeline<Qda<double, Label>>)    \
  SEPARA_FILE(INSTANCE, Pipeline<Mda<double, Label>>)

namespace separa::detail::json {
bool compile_the_library_with_the_same_json(flags::OfJson /*unused*/);
[[maybe_unused]] static const bool json_matches = compile_the_library_with_the_same_json({});

SEPARA_JSON(extern template)
SEPARA_JSON_FOR(extern template, int)
SEPARA_JSON_FOR(extern template, std::string)
}  // namespace separa::detail::json

#endif
