// Saves and loads every model and all moments, as JSON or MessagePack. It needs nlohmann/json.
#pragma once

#include <istream>
#include <nlohmann/json.hpp>
#include <ostream>
#include <string>

#include "separa/detail/modules/json/pipelines.hpp"
#include "separa/detail/modules/json/version_1.hpp"
#include "separa/save_options.hpp"

namespace separa {

/// The version of the format that is written, and the newest that can be read.
inline constexpr int format_version = 2;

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

}  // namespace detail::json

/// The document that `save` writes. Keys that the caller adds to it are ignored on loading.
template <class Model>
nlohmann::json to_json(const Model& model, const SaveOptions& options = {}) {
  nlohmann::json document{{"format", "separa"}, {"version", format_version}};
  detail::json::write_model({document, options}, model);
  return document;
}

/// The model in a document, which must be of this type and scalar.
template <class Model>
Model from_json(const nlohmann::json& document) {
  namespace json = detail::json;
  const json::Reader fields(document);
  if (json::require_known_format(document) == format_version) return json::read_model<Model>(fields);
  const nlohmann::json migrated = json::migrated_from_version_1(document, json::read_features(fields));
  return json::read_model<Model>(json::Reader(migrated));
}

/// The document in the rest of a stream, for a caller who must see its "type" to know what to load.
inline nlohmann::json read_json(std::istream& in, std::size_t most_bytes = default_file_limit) {
  nlohmann::json document = detail::json::parse(detail::json::read_to_end(in, most_bytes));
  detail::json::require_known_format(document);
  return document;
}

/// Writes a document in the encoding that the options ask for, and flushes the stream. If it is too large to
/// be read back, nothing is written.
inline void write_json(const nlohmann::json& document, std::ostream& out, const SaveOptions& options = {}) {
  const std::string bytes = detail::json::to_bytes(document, options);
  if (!out.write(bytes.data(), static_cast<std::streamsize>(bytes.size())).flush()) {
    detail::fail(ErrorCode::bad_file,
                 "cannot save the model: writing failed; check the path and the free space");
  }
}

/// Writes a model or moments, and flushes the stream. The file holds no training row.
template <class Model>
void save(const Model& model, std::ostream& out, const SaveOptions& options = {}) {
  write_json(to_json(model, options), out, options);
}

/// For the common case of a temporary file stream.
template <class Model>
void save(const Model& model, std::ostream&& out, const SaveOptions& options = {}) {
  save(model, out, options);
}

/// Reads what `save` wrote, in either encoding. On the same build and kernel path, the result predicts the
/// same bits, or for a classifier of wide data the same to rounding.
///
///     separa::save(lda, std::ofstream("model.json"));
///     auto loaded = separa::load<separa::Lda<double, int>>(std::ifstream("model.json"));
template <class Model>
Model load(std::istream& in, std::size_t most_bytes = default_file_limit) {
  return from_json<Model>(read_json(in, most_bytes));
}

template <class Model>
Model load(std::istream&& in, std::size_t most_bytes = default_file_limit) {
  return load<Model>(in, most_bytes);
}

}  // namespace separa
