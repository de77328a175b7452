// A model's matrices of one row a feature: as tables, as JSON and as CSV.
#include <separa/explain.hpp>

#include "csv/writer.hpp"
#include "describing.hpp"
#include "tabulate.hpp"

namespace cli {
namespace {

using Eigen::Index;

struct ByFeature {
  const char* key;     ///< In the JSON.
  const char* prefix;  ///< Of its columns in the CSV.
  const char* title;
  const char* note;
  std::vector<std::string> columns;
  Eigen::MatrixXd values;
  Eigen::VectorXd constants{};  ///< One a column, or none.
};

ByFeature loadings(const Pca& pca) {
  return {"components",
          "",
          "Loadings",
          "Each component has unit length.",
          axis_names<Pca>(pca.variances().size()),
          pca.components()};
}

ByFeature raw_coefficients(const Eigen::MatrixXd& directions) {
  return {"directions",
          "",
          "Raw coefficients",
          "They are in the features' units, so do not compare them.",
          axis_names<Lda>(directions.cols()),
          directions};
}

template <class Linear>
ByFeature classification_functions(const Linear& lda) {
  return {"classification_functions",
          "function_",
          "Classification functions",
          "A row goes to the class whose function is largest.",
          lda.classes(),
          lda.coefficients(),
          lda.intercepts()};
}

template <class Linear>
std::vector<ByFeature> directions_of(const Linear& lda) {
  const auto names = axis_names<Lda>(lda.directions().cols());
  return {{"standardized_coefficients", "standardized_", "Standardized coefficients",
           "The change in score for one within-class standard deviation, the other features held fixed.",
           names, separa::standardized_coefficients(lda)},
          {"structure_correlations", "structure_", "Structure correlations",
           "Each feature's correlation with each score, within classes.", names,
           separa::structure_correlations(lda)},
          raw_coefficients(lda.directions())};
}

/// After a PCA they are carried back to the file's features. After a kernel map there are none.
std::vector<ByFeature> matrices_of(const Model& model) {
  if (model.step<KernelMap>() != nullptr) return {};
  if (model.rotated) {
    return {loadings(model.pca.value()),
            {"rotated_loadings", "", "Rotated loadings",
             "By varimax. Those of standardized features are their correlations with the scores.",
             score_names(model), model.rotated->loadings()}};
  }
  if (const auto* pca = model.last<Pca>()) return {loadings(*pca)};
  const bool is_reduced = model.step<Pca>() != nullptr;
  if (const auto* mda = model.last<Mda>()) {
    if (is_reduced) return {raw_coefficients(separa::Pipeline<Mda>(model.steps(), *mda).directions())};
    return directions_of(mda->subclass_model());
  }
  const auto* lda = model.last<Lda>();
  if (lda == nullptr) return {};
  if (is_reduced) {
    const separa::Pipeline<Lda> pipeline(model.steps(), *lda);
    return {raw_coefficients(pipeline.directions()), classification_functions(pipeline)};
  }
  std::vector<ByFeature> matrices = directions_of(*lda);
  matrices.push_back(classification_functions(*lda));
  return matrices;
}

const std::vector<std::string>& row_names(const Model& model, const Analysis& analysis) {
  return model.step<Pca>() != nullptr ? analysis.features : analysis.last_features;
}

/// Weights that list the leading features of the first few components in turn.
Eigen::VectorXd leaders_first(const Eigen::MatrixXd& components) {
  constexpr Index led_components = 3;
  Eigen::VectorXd weights = Eigen::VectorXd::Zero(components.rows());
  for (Index k = 0; k < std::min(components.cols(), led_components); ++k) {
    Index turn = k;
    for (const Index j : tabled_rows(components.col(k).cwiseAbs())) {
      weights(j) = std::max(weights(j), 1 / static_cast<double>(turn + 1));
      turn += led_components;
    }
  }
  return weights;
}

/// Weights that list each feature with the component on which it loads most, the strongest first.
Eigen::VectorXd by_component(const Eigen::MatrixXd& loadings) {
  const double largest = loadings.cwiseAbs().maxCoeff();
  Eigen::VectorXd weights(loadings.rows());
  for (Index j = 0; j < weights.size(); ++j) {
    Index k = 0;
    const double strength = loadings.row(j).cwiseAbs().maxCoeff(&k) / largest;
    weights(j) = strength - 2 * static_cast<double>(k);
  }
  return weights;
}

TextTable table_of(const ByFeature& matrix, const std::vector<std::string>& names,
                   const Eigen::VectorXd& weights, bool is_detail) {
  constexpr Index most_columns = 8;
  const Index columns = std::min(matrix.values.cols(), most_columns);
  TextTable table{matrix.title, {"feature"}, {}, "", is_detail};
  table.heads.insert(table.heads.end(), matrix.columns.begin(), matrix.columns.begin() + columns);
  const auto add_row = [&](const std::string& name, const Eigen::VectorXd& values) {
    auto& row = table.rows.emplace_back(1, name);
    for (Index k = 0; k < columns; ++k) row.push_back(rounded(values(k)));
  };
  for (const Index j : tabled_rows(weights)) {
    add_row(item_at(names, j), matrix.values.row(j));
  }
  table.note = excerpt_note(table.rows.size(), matrix.values.rows(), "feature") +
               excerpt_note(static_cast<std::size_t>(columns), matrix.values.cols(), "column") + matrix.note;
  if (matrix.constants.size() > 0) add_row("(constant)", matrix.constants);
  return table;
}

}  // namespace

void add_coefficients(const Model& model, Analysis& analysis) {
  const std::vector<std::string>& names = row_names(model, analysis);
  const auto* pca = model.last<Pca>();
  for (const ByFeature& matrix : matrices_of(model)) {
    add_matrix(analysis, matrix.key, matrix.values);
    if (matrix.constants.size() > 0) add_vector(analysis, "classification_constants", matrix.constants);
    if (matrix.values.cols() == 0) continue;
    const bool is_rotated = model.rotated && matrix.columns == score_names(model);
    const Eigen::VectorXd weights = pca == nullptr ? ranked_shares(names, analysis)
                                    : is_rotated && names.size() <= most_tabled_rows
                                        ? by_component(matrix.values)
                                        : leaders_first(matrix.values);
    analysis.tables.push_back(
        table_of(matrix, names, weights, pca == nullptr || (model.rotated && !is_rotated)));
    analysis.tables.back().is_whole = is_rotated;
  }
}

std::string coefficients_file(const Model& model, const Analysis& analysis) {
  const std::vector<std::string>& features = row_names(model, analysis);
  const std::vector<ByFeature> matrices = matrices_of(model);
  std::vector<std::string> names{"feature"};
  std::string constants = "(constant)";
  for (const ByFeature& matrix : matrices) {
    for (Index k = 0; k < matrix.values.cols(); ++k) {
      names.push_back(matrix.prefix + item_at(matrix.columns, k));
      constants += ',';
      if (matrix.constants.size() > 0) append_number(constants, matrix.constants(k));
    }
  }
  std::string text = header_line(names);
  for (Index j = 0; j < static_cast<Index>(features.size()); ++j) {
    text += text_cell(item_at(features, j));
    for (const ByFeature& matrix : matrices) {
      for (const double value : matrix.values.row(j)) append_number(text += ',', value);
    }
    text += '\n';
  }
  return matrices.empty() || matrices.back().constants.size() == 0 ? text : text + constants + '\n';
}

}  // namespace cli
