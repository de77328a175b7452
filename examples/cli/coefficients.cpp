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

template <class Fitted>
std::vector<std::string> axis_names(Index count) {
  std::vector<std::string> names;
  for (Index j = 0; j < count; ++j) names.push_back(score_name<Fitted>(j));
  return names;
}

std::vector<ByFeature> matrices_of(const Pca& pca) {
  return {{"components", "", "Loadings", "Each component has unit length.",
           axis_names<Pca>(pca.variances().size()), pca.components()}};
}

/// The first matrix of each model can be compared across features.
template <class Linear>
std::vector<ByFeature> directions_of(const Linear& lda) {
  const auto names = axis_names<Lda>(lda.directions().cols());
  return {{"standardized_coefficients", "standardized_", "Standardized coefficients",
           "The change in score for one within-class standard deviation, the other features held fixed.",
           names, separa::standardized_coefficients(lda)},
          {"structure_correlations", "structure_", "Structure correlations",
           "Each feature's correlation with each score, within classes.", names,
           separa::structure_correlations(lda)},
          {"directions", "", "Raw coefficients", "They are in the features' units, so do not compare them.",
           names, lda.directions()}};
}

std::vector<ByFeature> matrices_of(const Lda& lda) {
  std::vector<ByFeature> matrices = directions_of(lda);
  matrices.push_back({"classification_functions", "function_", "Classification functions",
                      "A row goes to the class whose function is largest.", lda.classes(), lda.coefficients(),
                      lda.intercepts()});
  return matrices;
}

std::vector<ByFeature> matrices_of(const Mda& mda) { return directions_of(mda.subclass_model()); }

std::vector<ByFeature> matrices_of(const Qda& /*qda*/) { return {}; }

std::vector<ByFeature> matrices_of(const Model& model) {
  return with_last_step(model, [](const auto& last) { return matrices_of(last); });
}

/// A feature's weight in the table: its share in the ranking, or else its largest loading.
Eigen::VectorXd weights_of(const ByFeature& matrix, Index columns, const Analysis& analysis) {
  Eigen::VectorXd weights = matrix.values.leftCols(columns).cwiseAbs().rowwise().maxCoeff();
  if (!analysis.ranking) return weights;
  for (const auto& [feature, share] : analysis.ranking->shares) weights(static_cast<Index>(feature)) = share;
  return weights;
}

TextTable table_of(const ByFeature& matrix, const Analysis& analysis) {
  constexpr Index most_columns = 8;
  const Index columns = std::min(matrix.values.cols(), most_columns);
  TextTable table{matrix.title, {"feature"}, {}, "", analysis.confusion.has_value()};
  table.heads.insert(table.heads.end(), matrix.columns.begin(), matrix.columns.begin() + columns);
  const auto add_row = [&](const std::string& name, const Eigen::VectorXd& values) {
    auto& row = table.rows.emplace_back(1, name);
    for (Index k = 0; k < columns; ++k) row.push_back(rounded(values(k)));
  };
  for (const Index j : tabled_rows(weights_of(matrix, columns, analysis))) {
    add_row(item_at(analysis.features, j), matrix.values.row(j));
  }
  table.note = excerpt_note(table.rows.size(), matrix.values.rows(), "feature") +
               excerpt_note(static_cast<std::size_t>(columns), matrix.values.cols(), "column") + matrix.note;
  if (matrix.constants.size() > 0) add_row("(constant)", matrix.constants);
  return table;
}

}  // namespace

void add_coefficients(const Model& model, Analysis& analysis) {
  for (const ByFeature& matrix : matrices_of(model)) {
    add_matrix(analysis, matrix.key, matrix.values);
    if (matrix.constants.size() > 0) add_vector(analysis, "classification_constants", matrix.constants);
    if (matrix.values.cols() > 0) analysis.tables.push_back(table_of(matrix, analysis));
  }
}

std::string coefficients_file(const Model& model, const std::vector<std::string>& features) {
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
