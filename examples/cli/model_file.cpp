#include "model_file.hpp"

#include <map>
#include <numeric>
#include <separa/json.hpp>

#include "csv/source.hpp"
#include "csv/text.hpp"
#include "model.hpp"

namespace cli {
namespace {

/// Kernel PCA is the library's kernel map, with the PCA of its outputs under "pca".
Model model_in(const nlohmann::json& document) {
  const std::string type = document.value("type", "");
  Model model;
  if (type == "kernel_map") model.pca_steps = {separa::from_json<KernelMap>(document)};
  if (type == "kernel_map" || type == "pca") {
    model.pca = separa::from_json<Pca>(type == "pca" ? document : document.at("pca"));
    if (document.value("varimax", false)) model.rotated = separa::varimax(*model.pca);
    if (document.contains("q_limit")) model.pca_limits = {document.at("t2_limit"), document.at("q_limit")};
  } else {
    model.classifier = separa::from_json<Classifier>(document);
    if (document.contains("distance_limit"))
      model.distance_limit = document.at("distance_limit").get<double>();
  }
  return model;
}

nlohmann::json document_of(const Model& model, const separa::SaveOptions& options) {
  nlohmann::json document =
      model.pca ? separa::to_json(*model.pca, options) : separa::to_json(model.classifier, options);
  if (!model.pca_steps.empty()) {
    nlohmann::json pca = std::exchange(document, separa::to_json(*model.step<KernelMap>(), options));
    document["pca"] = std::move(pca);
  }
  if (model.rotated) document["varimax"] = true;
  if (model.pca_limits)
    document.update({{"t2_limit", model.pca_limits->t2}, {"q_limit", model.pca_limits->q}});
  if (model.distance_limit) document["distance_limit"] = *model.distance_limit;
  return document;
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

/// Whether just one or two rows are off the usual value of their class. The covariance then shows them.
template <class Value>
bool singles_out(const Rows& rows, const std::vector<std::size_t>& classes, const Value& value_of) {
  constexpr std::size_t most_rows = 2;
  std::map<std::size_t, std::map<double, std::size_t>> counts;
  std::map<std::size_t, std::size_t> commonest;
  std::size_t off = 0;
  for (std::size_t i = 0; i < rows.count && off <= most_rows; ++i) {
    const double value = value_of(rows.row(i));
    if (std::isnan(value)) continue;
    ++counts[classes[i]][value] > commonest[classes[i]] ? ++commonest[classes[i]] : ++off;
  }
  return off > 0 && off <= most_rows;
}

/// The columns that do so. A category's first level has no indicator, but is 1 less the sum of the others.
std::vector<std::string> revealing_columns(const SavedModel& saved, const Rows& rows) {
  const std::vector<std::size_t> classes = positions_of(classes_among(rows.labels), rows.labels);
  std::vector<std::string> names;
  std::size_t first = 0;
  for (const Column& column : saved.columns) {
    const std::size_t end = first + column.features();
    bool reveals = singles_out(
        rows, classes, [&](const double* row) { return std::accumulate(row + first, row + end, 0.0); });
    for (; first < end; ++first)
      reveals = reveals || singles_out(rows, classes, [first](const double* row) { return row[first]; });
    if (reveals) names.push_back(column.name);
  }
  return names;
}

}  // namespace

bool saves_covariance(const SavedModel& saved, const Rows& rows, bool is_asked_for,
                      std::vector<std::string>& notes) {
  const Model& model = *saved.model;
  const bool is_needed = model.distance_limit || (saved.estimates_missing && model.steps().empty());
  if (is_asked_for || !is_needed || model.pca || model.last<Qda>() != nullptr) return is_asked_for;
  const std::vector<std::string> columns = revealing_columns(saved, rows);
  if (columns.empty()) return true;
  const std::string risk = "the covariance, which would give away the one or two rows that stand out in " +
                           listed(columns, in_quotes);
  if (model.distance_limit)
    fail("--limit saves ", risk, ". Give --exclude, or --save-covariance to accept that");
  notes.push_back("The saved model cannot take rows with missing values: it lacks " + risk +
                  ". --save-covariance keeps it.");
  return false;
}

std::string model_file(const SavedModel& saved, const std::string& path, bool with_covariance) {
  separa::SaveOptions options;
  options.covariance = with_covariance;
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
    return {std::make_shared<Model>(model_in(document)), columns_in(document),
            document.value("estimates_missing", false),
            document.value("missing_marks", std::vector<std::string>())};
  } catch (const nlohmann::json::exception& error) {
    fail("the model is damaged: ", error.what());
  }
}

}  // namespace cli
