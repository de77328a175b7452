// A saved model: the library's JSON document, with the columns that feed it under "columns".
#pragma once

#include <string>

#include "csv/schema.hpp"
#include "model.hpp"

namespace cli {

std::string model_file(const Model& model, const Schema& schema);

struct SavedModel {
  Model model;
  Schema schema;  ///< Without a label.
};

SavedModel load_model(const std::string& path);

}  // namespace cli
