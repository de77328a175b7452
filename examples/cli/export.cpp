#include <iostream>
#include <separa/export.hpp>

#include "commands.hpp"
#include "model.hpp"
#include "model_file.hpp"

namespace cli {

std::vector<std::string> export_model(const Request& request) {
  const SavedModel saved = blaming(request.model, [&] { return load_model(request.model); });
  const Model& model = *saved.model;
  if (model.rotated) fail("a header gives the components as they are, not rotated; fit without --varimax");
  Schema schema;
  schema.columns = saved.columns;
  const separa::ExportOptions options{request.export_double, schema.feature_names(),   model.distance_limit,
                                      model.pca_limits,      request.export_distances, request.export_float};
  const auto write = [&](const auto& fitted) {
    return separa::write_c(fitted, std::cout, request.export_name, options);
  };
  const separa::ExportReport report = !model.pca ? write(model.classifier)
                                      : model.pca_steps.empty()
                                          ? write(*model.pca)
                                          : write(std::vector<Step>{model.pca_steps.front(), *model.pca});
  if (!report.takes_double || request.export_double) return {};
  return {"The functions take and give double, since float would spoil this model."};
}

}  // namespace cli
