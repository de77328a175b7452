// Saves and loads every model and all moments, as JSON. It needs nlohmann/json.
#pragma once

#include <istream>
#include <nlohmann/json.hpp>
#include <ostream>
#include <string>

#include "separa/detail/io/json/formats.hpp"

namespace separa {

/// The version of the format that is written, and the newest that can be read.
inline constexpr int format_version = 1;

/// The largest file that is read unless the caller allows more: about 50 million numbers.
inline constexpr std::size_t default_file_limit = std::size_t{1} << 30;

namespace detail::json {

inline void require_known_format(const Value& document) {
  if (!document.contains("format") || document["format"] != "separa") {
    refuse("it is JSON, but not a file of separa's");
  }
  int version = 0;
  Reader(document).value("version", version);
  if (version < 1 || version > format_version) {
    refuse("it has format version ", version, ", and this release reads up to ", format_version,
           "; use a newer separa");
  }
}

inline void require_text(const Reader& fields, const char* key, const char* expected) {
  std::string saved;
  fields.value(key, saved);
  if (saved != expected) {
    refuse("its ", key, " is ", saved.substr(0, 40), ", but ", expected, " was asked for");
  }
}

}  // namespace detail::json

/// The document that `save` writes. Keys that the caller adds to it are ignored on loading.
template <class Model>
nlohmann::json to_json(const Model& model) {
  using Format = detail::json::Format<Model>;
  nlohmann::json document{{"format", "separa"},
                          {"version", format_version},
                          {"type", Format::type},
                          {"scalar", Format::scalar},
                          {"features", model.features()}};
  detail::json::Writer fields(document);
  Format::write(fields, model);
  return document;
}

/// The model in a document, which must be of this type and scalar.
template <class Model>
Model from_json(const nlohmann::json& document) {
  using Format = detail::json::Format<Model>;
  const detail::json::Reader fields(document);
  detail::json::require_known_format(document);
  detail::json::require_text(fields, "type", Format::type);
  detail::json::require_text(fields, "scalar", Format::scalar);
  Index features = 0;
  fields.value("features", features);
  fields.require(features > 0, "features", "must be positive");
  if (Format::dimension != Eigen::Dynamic && features != Format::dimension) {
    detail::json::refuse("it has ", features, " features, but ", Format::dimension, " were asked for");
  }
  return Format::read(fields, features);
}

/// The document in the rest of a stream, for a caller who must see its "type" to know what to load.
inline nlohmann::json read_json(std::istream& in, std::size_t most_bytes = default_file_limit) {
  nlohmann::json document = detail::json::parse(detail::json::read_to_end(in, most_bytes));
  detail::json::require_known_format(document);
  return document;
}

/// Writes a model or moments, and flushes the stream.
template <class Model>
void save(const Model& model, std::ostream& out) {
  const std::string text = to_json(model).dump() + '\n';
  if (!out.write(text.data(), static_cast<std::streamsize>(text.size())).flush()) {
    detail::fail(ErrorCode::bad_file,
                 "cannot save the model: writing failed; check the path and the free space");
  }
}

/// For the common case of a temporary file stream.
template <class Model>
void save(const Model& model, std::ostream&& out) {
  save(model, out);
}

/// Reads what `save` wrote. On the same build and kernel path, the result predicts the same bits.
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
