// Writes a fitted model as one C99 header, for a program that cannot take the library or a heap.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "separa/detail/modules/c/models.hpp"

namespace separa {

struct ExportOptions {
  /// Whether the functions take and give double in place of float. Choose it where float cannot hold the
  /// features to the digits that matter, as with timestamps.
  bool double_precision = false;
  /// One for each feature. By default they are x0, x1 and so on.
  std::vector<std::string> feature_names{};
};

/// Writes the header, and flushes the stream. Every identifier in it starts with `name`. It holds no training
/// row, and needs nothing but <math.h>. `model` may also be a `std::vector` of a pipeline's steps.
///
///     separa::write_c(lda, std::ofstream("iris.h"), "iris");
///
///     int iris_predict(const float* x);                      // A class's index, or -1 if x is not finite.
///     int iris_predict_proba(const float* x, float* proba);  // The same, and the posteriors.
///     int iris_transform(const float* x, float* z);          // 0 or -1, if the model has a `transform`.
template <class Model>
void write_c(const Model& model, std::ostream& out, const std::string& name,
             const ExportOptions& options = {}) {
  detail::c::require_identifier(name);
  const detail::c::Exporter exporter = detail::c::exporter_of(model);
  if (exporter.features > detail::c::most_features) {
    detail::fail(ErrorCode::too_large, "cannot export a model of ", exporter.features,
                 " features; the most is ", detail::c::most_features);
  }
  std::vector<std::string> names = options.feature_names;
  if (names.empty()) {
    for (Index j = 0; j < exporter.features; ++j) names.push_back('x' + detail::to_text(j));
  } else if (detail::size_of(names) != exporter.features) {
    detail::fail(ErrorCode::size_mismatch, "there are ", names.size(), " feature names for ",
                 exporter.features, " features");
  }
  detail::c::Header header(name, exporter.kind, names, options.double_precision,
                           options.double_precision || exporter.needs_double);
  exporter.write(header);
  const std::string& text = header.finish();
  if (!out.write(text.data(), static_cast<std::streamsize>(text.size())).flush()) {
    detail::fail(ErrorCode::bad_file,
                 "cannot export the model: writing failed; check the path and the free space");
  }
}

/// For the common case of a temporary file stream.
template <class Model>
void write_c(const Model& model, std::ostream&& out, const std::string& name,
             const ExportOptions& options = {}) {
  write_c(model, out, name, options);
}

}  // namespace separa
