// Writes a fitted model as one C99 header, for a program that cannot take the library or a heap.
#pragma once

#include <filesystem>
#include <ostream>
#include <sstream>
#include <string>

#include "separa/detail/modules/c/models.hpp"
#include "separa/staged_file.hpp"

namespace separa {

/// Writes the header, and flushes the stream. Every identifier in it starts with `name`, and it needs no
/// library but <math.h>'s. `model` may also be a `std::vector` of a pipeline's steps.
///
///     int iris_predict(const float* x);                      // A class's index, or -1 if x is not finite.
///     int iris_predict_proba(const float* x, float* proba);  // The same, and the posteriors.
///     int iris_transform(const float* x, float* z);          // 0 or -1, if the model has a `transform`.
///     int iris_is_stranger(const float* x);                  // 1 or 0, if the options give a limit.
template <class Model>
ExportReport write_c(const Model& model, std::ostream& out, const std::string& name,
                     const ExportOptions& options = {}) {
  detail::c::require_identifier(name);
  return detail::c::write_header(detail::c::exporter_of(model, options), out, name, options);
}

template <class Model>
ExportReport write_c(const Model& model, std::ostream&& out, const std::string& name,
                     const ExportOptions& options = {}) {
  return write_c(model, out, name, options);
}

/// The same to a file, which is replaced only by a complete one.
///
///     separa::write_c(lda, "iris.h", "iris");
template <class Model>
ExportReport write_c(const Model& model, const std::filesystem::path& path, const std::string& name,
                     const ExportOptions& options = {}) {
  std::ostringstream text;
  const ExportReport report = write_c(model, text, name, options);
  StagedFile(path, text.str()).commit();
  return report;
}

}  // namespace separa
