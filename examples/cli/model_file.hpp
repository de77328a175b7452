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

/// The bytes for a file at `path`: MessagePack if it ends in .msgpack, and otherwise JSON.
std::string model_file(const SavedModel& saved, const std::string& path, bool with_covariance);

SavedModel load_model(const std::string& path);

}  // namespace cli
