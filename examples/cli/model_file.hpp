// A saved model: the library's document, with the columns that feed it under "columns".
#pragma once

#include <string>
#include <vector>

#include "fitting.hpp"

namespace cli {

struct SavedModel {
  ModelPointer model;
  std::vector<Column> columns;
  bool estimates_missing = false;
  std::vector<std::string> missing_marks;
};

/// Whether the file is to keep a linear model's covariance: on request, or where the flags need it and it
/// gives no row away. `rows` are those of the fit.
bool saves_covariance(const SavedModel& saved, const Rows& rows, bool is_asked_for,
                      std::vector<std::string>& notes);

/// The bytes for a file at `path`: MessagePack if it ends in .msgpack, and otherwise JSON.
std::string model_file(const SavedModel& saved, const std::string& path, bool with_covariance);

SavedModel load_model(const std::string& path);

}  // namespace cli
