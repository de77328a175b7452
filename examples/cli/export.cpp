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
  const auto write = [&](const auto& fitted) {
    separa::write_c(fitted, std::cout, request.export_name, options);
  };
  const std::vector<Step>& steps = saved.model->steps;
  with_last_step(*saved.model, [&](const auto& last) {
    if (steps.empty()) return write(last);
    if constexpr (classifies<decltype(last)>) {
      write(separa::Pipeline<std::decay_t<decltype(last)>>(steps, last));
    } else {
      write(std::vector<Step>{steps.front(), last});
    }
  });
}

}  // namespace cli
