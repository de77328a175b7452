#include <separa/assumptions.hpp>
#include <separa/metrics.hpp>
#include <separa/summary.hpp>
#include <set>

#include "commands.hpp"
#include "csv/text.hpp"
#include "methods.hpp"
#include "model_file.hpp"
#include "plotter.hpp"

namespace cli {
namespace {

using Counts = Eigen::Matrix<std::int64_t, Eigen::Dynamic, Eigen::Dynamic>;

template <class Matrix>
auto to_rows(const Matrix& matrix) {
  std::vector<std::vector<typename Matrix::Scalar>> rows;
  for (const auto& row : matrix.rowwise()) rows.emplace_back(row.begin(), row.end());
  return rows;
}

/// The model's results for --json, under the names of its methods.
template <class Fitted>
void add_results(const Fitted& model, Analysis& analysis) {
  const auto add = [&analysis](const char* name, const auto& vector) {
    analysis.vectors.emplace_back(name, to_vector(vector));
  };
  analysis.numbers.emplace_back("rank", model.report().rank);
  if constexpr (projects<Fitted>) add("explained_variance_ratio", model.explained_variance_ratio());
  if constexpr (classifies<Fitted>) {
    analysis.numbers.emplace_back("shrinkage", model.shrinkage());
    add("priors", model.priors());
    analysis.matrices.emplace_back("means", to_rows(model.means()));
  } else {
    add("variances", model.variances());
    add("mean", model.mean());
    add("scale", model.scale());
    analysis.matrices.emplace_back("components", to_rows(model.components()));
  }
  if constexpr (classifies<Fitted> && projects<Fitted>) {
    add("eigenvalues", model.eigenvalues());
    analysis.matrices.emplace_back("directions", to_rows(model.directions()));
  }
  if constexpr (std::is_same_v<Fitted, Qda>) {
    add("pooling", model.pooling());
    add("log_determinants", model.log_determinants());
  }
  if constexpr (std::is_same_v<Fitted, Mda>) add("subclasses", model.subclasses());
}

/// Adds a block's table, which may lack some classes, to the table of all.
void tally(const separa::ConfusionMatrix<std::string>& block, const std::vector<std::string>& classes,
           Counts& counts) {
  std::vector<Eigen::Index> places;
  for (const std::string& name : block.classes())
    places.push_back(static_cast<Eigen::Index>(position_of(classes, name)));
  counts(places, places) += block.counts();
}

template <class Classifier>
Confusion confusion_of(const Classifier& model, const Dataset& data, const Request& request) {
  Confusion confusion;
  confusion.validated = !request.cv.empty();
  if (confusion.validated) {
    confusion.basis =
        concat("left-out rows (", request.cv == "loo" ? "leave-one-out" : request.cv + " folds", ')');
  } else {
    confusion.basis = data.can_revisit_all() ? "the training rows" : "a random sample of the training rows";
  }

  Counts counts = Counts::Zero(model.priors().size(), model.priors().size());
  data.revisit([&](const Rows& rows) {
    const auto predicted =
        confusion.validated ? validated_predictions(rows, request) : model.predict(view(rows));
    tally(separa::confusion_matrix(rows.labels, predicted), model.classes(), counts);
  });
  const separa::ConfusionMatrix<std::string> table(model.classes(), std::move(counts));
  confusion.counts = to_rows(table.counts());
  confusion.errors = table.errors();
  confusion.total = table.total();
  confusion.accuracy = separa::accuracy(table);
  if (model.classes().size() <= max_shown_classes) confusion.table = table.to_string();
  return confusion;
}

/// The library counts rows from 0 among those that it saw; the user needs the file's lines.
std::string far_lines(const std::vector<Eigen::Index>& indices, const Rows& rows) {
  std::vector<std::int64_t> lines;
  lines.reserve(indices.size());
  for (const Eigen::Index i : indices) lines.push_back(rows.lines[static_cast<std::size_t>(i)]);
  std::sort(lines.begin(), lines.end());
  const std::string list = listed(lines, [](std::int64_t line) { return std::to_string(line); });
  return lines.size() == 1 ? "The row on line " + list + " lies very far from its class."
                           : "The rows on lines " + list + " lie very far from their classes.";
}

/// A model is still worth having where its check is impossible.
void add_findings(const Rows& rows, Analysis& analysis) {
  try {
    using Kind = separa::Finding::Kind;
    std::vector<std::string> sentences;
    for (const auto& finding : separa::check_assumptions(view(rows), rows.labels, analysis.features)) {
      const bool is_remedied = (finding.kind == Kind::unequal_covariances && analysis.method == "qda") ||
                               (finding.kind == Kind::several_groups && analysis.method == "mda");
      if (is_remedied) continue;
      const bool names_rows = finding.kind == Kind::outliers;
      sentences.push_back((names_rows ? far_lines(finding.indices, rows) : finding.message) + ' ' +
                          finding.remedy);
    }
    analysis.findings = std::move(sentences);
  } catch (const separa::Error& error) {
    analysis.notes.push_back(concat("The assumptions were not checked: ", error.what(), '.'));
  }
}

template <class Fitted>
void describe(const Fitted& model, const Dataset& data, const Request& request, Analysis& analysis) {
  const Rows& rows = data.rows();
  const bool plots = !request.report.empty();
  if (!data.is_held() && (classifies<Fitted> || plots)) {
    analysis.notes.push_back(concat("The fit uses all ", counted(analysis.rows, "row"),
                                    "; any checks and plots use a random sample of ",
                                    counted(rows.count, "row"), '.'));
  }
  analysis.summary = separa::summary(model, analysis.features);
  if (request.json) add_results(model, analysis);
  if constexpr (classifies<Fitted>) {
    analysis.classes = model.classes();
    analysis.confusion = confusion_of(model, data, request);
    add_findings(rows, analysis);
  } else {
    const std::set<std::string> labels(rows.labels.begin(), rows.labels.end());
    analysis.classes.assign(labels.begin(), labels.end());
  }
  if (plots) analysis.figures = Plotter(rows, analysis).plot(model);
}

/// A slip in one label makes a class of its own, which a long table would hide.
template <class Fitted>
void note_lone_classes(const Fitted& model, Analysis& analysis) {
  if constexpr (classifies<Fitted>) {
    std::vector<std::string> lone;
    for (std::size_t k = 0; k < model.classes().size(); ++k) {
      if (model.counts()(static_cast<Eigen::Index>(k)) == 1) lone.push_back(model.classes()[k]);
    }
    if (!lone.empty()) analysis.notes.push_back("Classes of a single row: " + listed(lone, in_quotes) + '.');
  }
}

Outcome fit_source(Source& source, const Request& request) {
  Dataset data(source, request.reading, request.selection, static_cast<std::size_t>(request.memory_mb * 1e6));
  const Model model = fit_model(data, request);

  Outcome outcome;
  Analysis& analysis = outcome.analysis;
  analysis.method = request.command;
  analysis.source = std::filesystem::path(source.name()).filename().string();
  analysis.rows = data.row_count();
  analysis.features = data.schema().feature_names();
  analysis.notes = data.notes();
  std::visit(
      [&](const auto& fitted) {
        note_lone_classes(fitted, analysis);
        if (!request.quiet) describe(fitted, data, request, analysis);
      },
      model);
  if (!request.model.empty()) outcome.model_file = model_file(model, data.schema());
  return outcome;
}

}  // namespace

Outcome fit(const Request& request) {
  Source source(request.data);
  return blaming(source.name(), [&] {
    try {
      return fit_source(source, request);
    } catch (const separa::Error& error) {
      fail(in_flags(error.what()));
    }
  });
}

}  // namespace cli
