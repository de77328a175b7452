// Saves and loads every model and all moments, as JSON or MessagePack. It needs nlohmann/json.
#pragma once

#include <filesystem>
#include <fstream>
#include <istream>
#include <nlohmann/json.hpp>
#include <ostream>
#include <string>

#include "separa/detail/modules/json/instances.hpp"
#include "separa/detail/modules/json/pipelines.hpp"
#include "separa/detail/modules/json/version_1.hpp"
#include "separa/save_options.hpp"
#include "separa/staged_file.hpp"

namespace separa {

/// The version of the format that is written, and the newest that can be read.
inline constexpr int format_version = 3;

namespace detail::json {

/// Returns the version.
inline int require_known_format(const Value& document) {
  if (!document.contains("format") || document["format"] != "separa") {
    refuse("it is JSON, but not a file of separa's");
  }
  const int version = Reader(document).get<int>("version");
  if (version < 1 || version > format_version) {
    refuse("it has format version ", version, ", and this release reads up to ", format_version,
           "; use a newer separa");
  }
  return version;
}

/// The caller may add keys, but must leave those by which every file is known.
inline std::string checked_bytes(const Value& document, const SaveOptions& options) {
  const auto has = [&document](const char* key, bool (Value::*is_kind)() const noexcept) {
    Writer::require(document.contains(key) && (document[key].*is_kind)(), key,
                    "is not as to_json wrote it; keep your own data under other keys");
  };
  for (const char* key : {"format", "type", "scalar"}) has(key, &Value::is_string);
  for (const char* key : {"version", "features"}) has(key, &Value::is_number_integer);
  const auto version = document["version"].get<std::int64_t>();
  Writer::require(document["format"] == "separa" && version >= 1 && version <= format_version, "format",
                  "or \"version\" is not as to_json wrote it; keep your own data under other keys");
  return to_bytes(document, options);
}

}  // namespace detail::json

/// The document that `save` writes. Keys that the caller adds to it are ignored on loading.
template <class Model>
nlohmann::json to_json(const Model& model, const SaveOptions& options = {}) {
  nlohmann::json document{{"format", "separa"}, {"version", format_version}};
  detail::json::File<Model>::write({document, options}, model);
  return document;
}

/// The model in a document, which must be of this type and scalar. An `AnyClassifier` takes any classifier.
template <class Model>
Model from_json(const nlohmann::json& document) {
  namespace json = detail::json;
  const json::Reader fields(document);
  if (json::require_known_format(document) > 1) return json::File<Model>::read(fields);
  const nlohmann::json migrated = json::migrated_from_version_1(document, json::read_features(fields));
  return json::File<Model>::read(json::Reader(migrated));
}

/// The document in the rest of a stream, for a caller who must see its "type" to know what to load.
inline nlohmann::json read_json(std::istream& in, std::size_t most_bytes = default_file_limit) {
  nlohmann::json document = detail::json::parse(detail::json::read_to_end(in, most_bytes));
  detail::json::require_known_format(document);
  return document;
}

inline nlohmann::json read_json(std::istream&& in, std::size_t most_bytes = default_file_limit) {
  return read_json(in, most_bytes);
}

inline nlohmann::json read_json(const std::filesystem::path& path,
                                std::size_t most_bytes = default_file_limit) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) detail::json::refuse(path.string(), " is a folder");
  std::ifstream in(path, std::ios::binary);
  if (!in)
    detail::json::refuse(path.string(), " cannot be opened; check that the file exists and may be read");
  return read_json(in, most_bytes);
}

/// Writes a document in the encoding that the options ask for, as a `StagedFile`. One that could not be read
/// back is refused.
inline void write_json(const nlohmann::json& document, const std::filesystem::path& path,
                       const SaveOptions& options = {}) {
  StagedFile(path, detail::json::checked_bytes(document, options)).commit();
}

/// The same to a stream, which it flushes. If the document is refused, nothing is written.
inline void write_json(const nlohmann::json& document, std::ostream& out, const SaveOptions& options = {}) {
  const std::string bytes = detail::json::checked_bytes(document, options);
  if (!out.write(bytes.data(), static_cast<std::streamsize>(bytes.size())).flush()) {
    detail::fail(ErrorCode::bad_file,
                 "cannot save the model: writing failed; check the path and the free space");
  }
}

inline void write_json(const nlohmann::json& document, std::ostream&& out, const SaveOptions& options = {}) {
  write_json(document, out, options);
}

/// Writes a model or moments. A file that is there is replaced only by a complete one.
///
///     separa::save(lda, "model.json");
///     auto loaded = separa::load<separa::Lda<double, int>>("model.json");
template <class Model>
void save(const Model& model, const std::filesystem::path& path, const SaveOptions& options = {}) {
  write_json(to_json(model, options), path, options);
}

/// The same to a stream, which it flushes. For a file give the path, since opening a stream empties the file.
template <class Model>
void save(const Model& model, std::ostream& out, const SaveOptions& options = {}) {
  write_json(to_json(model, options), out, options);
}

template <class Model>
void save(const Model& model, std::ostream&& out, const SaveOptions& options = {}) {
  save(model, out, options);
}

/// Reads what `save` wrote, in either encoding. On the same build and kernel path, the result predicts the
/// same bits, or the same to rounding for wide data and for a file that leaves the covariance out.
template <class Model>
Model load(const std::filesystem::path& path, std::size_t most_bytes = default_file_limit) {
  return from_json<Model>(read_json(path, most_bytes));
}

template <class Model>
Model load(std::istream& in, std::size_t most_bytes = default_file_limit) {
  return from_json<Model>(read_json(in, most_bytes));
}

template <class Model>
Model load(std::istream&& in, std::size_t most_bytes = default_file_limit) {
  return load<Model>(in, most_bytes);
}

}  // namespace separa
