#include "model_file.hpp"

#include <separa/json.hpp>

#include "csv/source.hpp"
#include "csv/text.hpp"
#include "model.hpp"

namespace cli {
namespace {

template <class Classifier>
Model classifier_in(const nlohmann::json& document) {
  if (document.at("type") != "pipeline") return {separa::from_json<Classifier>(document)};
  const auto pipeline = separa::from_json<separa::Pipeline<Classifier>>(document);
  return {pipeline.classifier(), pipeline.steps()};
}

/// Kernel PCA is the library's kernel map, with the PCA of its outputs under "pca".
Model model_in(const nlohmann::json& document) {
  std::string type = document.value("type", "");
  if (type == "pca") return {separa::from_json<Pca>(document)};
  if (type == "kernel_map")
    return {separa::from_json<Pca>(document.at("pca")), {separa::from_json<KernelMap>(document)}};
  if (type == "pipeline") type = document.at("classifier").value("type", "");
  if (type == "qda") return classifier_in<Qda>(document);
  return type == "mda" ? classifier_in<Mda>(document) : classifier_in<Lda>(document);
}

nlohmann::json document_of(const Model& model, const separa::SaveOptions& options) {
  return with_last_step(model, [&](const auto& last) {
    if (model.steps.empty()) return separa::to_json(last, options);
    if constexpr (classifies<decltype(last)>) {
      return separa::to_json(separa::Pipeline<std::decay_t<decltype(last)>>(model.steps, last), options);
    } else {
      nlohmann::json document = separa::to_json(*model.step<KernelMap>(), options);
      document["pca"] = separa::to_json(last, options);
      return document;
    }
  });
}

std::vector<Column> columns_in(const nlohmann::json& document) {
  if (!document.contains("columns")) fail("the model does not name its columns; make one with --save");
  Schema schema;
  for (const auto& entry : document.at("columns")) {
    Column& column = schema.columns.emplace_back();
    entry.at("name").get_to(column.name);
    column.categorical = entry.contains("levels");
    if (!column.categorical) {
      column.function = entry.value("log", false) ? "log" : entry.value("sqrt", false) ? "sqrt" : "";
      column.unit = normalized(entry.value("unit", ""));
      continue;
    }
    entry.at("levels").get_to(column.levels);
    if (column.levels.empty() || !std::is_sorted(column.levels.begin(), column.levels.end())) {
      fail("the model is damaged: a column's levels are absent or out of order");
    }
  }
  if (document.at("features") != schema.feature_names().size()) {
    fail("the model is damaged: its columns do not match its features");
  }
  return schema.columns;
}

}  // namespace

std::string model_file(const SavedModel& saved, const std::string& path, bool with_covariance) {
  separa::SaveOptions options;
  options.covariance = with_covariance || saved.estimates_missing;
  options.binary = std::filesystem::path(path).extension() == ".msgpack";
  nlohmann::json document = document_of(*saved.model, options);
  for (const Column& column : saved.columns) {
    nlohmann::json entry{{"name", column.name}};
    if (column.categorical) entry["levels"] = column.levels;
    if (!column.function.empty()) entry[column.function] = true;
    if (!column.unit.empty()) entry["unit"] = column.unit;
    document["columns"].push_back(std::move(entry));
  }
  if (saved.estimates_missing) document["estimates_missing"] = true;
  if (!saved.missing_marks.empty()) document["missing_marks"] = saved.missing_marks;
  std::ostringstream bytes;
  separa::write_json(document, bytes, options);
  return bytes.str();
}

SavedModel load_model(const std::string& path) {
  try {
    const nlohmann::json document = separa::read_json(*Source(path).open());
    return {std::make_shared<const Model>(model_in(document)), columns_in(document),
            document.value("estimates_missing", false),
            document.value("missing_marks", std::vector<std::string>())};
  } catch (const nlohmann::json::exception& error) {
    fail("the model is damaged: ", error.what());
  }
}

}  // namespace cli
