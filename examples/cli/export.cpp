#include <iostream>
#include <separa/export.hpp>

#include "commands.hpp"
#include "model.hpp"
#include "model_file.hpp"

namespace cli {

void export_model(const Request& request) {
  const SavedModel saved = load_model(request.model);
  Schema schema;
  schema.columns = saved.columns;
  const separa::ExportOptions options{request.export_double, schema.feature_names()};
  std::visit([&](const auto& fitted) { separa::write_c(fitted, std::cout, request.export_name, options); },
             saved.model->fitted);
}

}  // namespace cli
