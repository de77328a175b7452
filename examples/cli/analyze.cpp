// A fit from end to end: read, fit, judge, describe.
#include "classes.hpp"
#include "commands.hpp"
#include "csv/table.hpp"
#include "dataset.hpp"
#include "describing.hpp"
#include "model_file.hpp"
#include "predictions.hpp"
#include "scorecard.hpp"
#include "validation.hpp"

namespace cli {
namespace {

/// The rows of --test. The file is opened before the fit, so that a wrong name or column costs no time.
class TestFile {
 public:
  TestFile(const Request& request, Schema schema)
      : file_(open_data(Source(request.test), request.reading, request.selection.excluded)) {
    schema.weights.clear();
    schema.groups.clear();
    blaming(name(), [&] { table_.emplace(file_, schema); });
  }

  std::string name() const { return file_.source.name(); }

  /// Returns the notes on what was read.
  std::vector<std::string> visit(const Visit& use) {
    blaming(name(), [&] {
      for (Rows rows; table_->read(rows); rows.clear()) {
        if (rows.count > 0) use(rows);
      }
    });
    return table_->notes();
  }

 private:
  DataFile file_;
  std::optional<Table> table_;
};

std::string file_name(const std::string& path) { return std::filesystem::path(path).filename().string(); }

/// Judges a classifier on the best rows that there are: a test file's, left-out ones, or its own.
class Judge {
 public:
  Judge(const Model& model, const Dataset& data, const Request& request, Outcome& outcome)
      : model_(model), data_(data), request_(request), outcome_(outcome), analysis_(outcome.analysis) {}

  Confusion on_test_rows(TestFile& test) {
    if (request_.demands_validation() != nullptr) {
      const Confusion also = on_left_out_rows(false);
      analysis_.remarks.push_back(concat("On ", also.basis,
                                         " of the training file: ", counted(also.errors, "error"), ", ",
                                         percent_right(also.accuracy), " correct."));
    }
    Scorecard card(analysis_.classes);
    PredictionsFile predictions(data_.schema(), analysis_.classes, false);
    const auto judge = [&](const Rows& rows) {
      const Predictions own = predictions_of(model_, rows, true);
      card.count(rows, own);
      card.rank(rows, own.posteriors);
      if (!request_.predictions.empty()) predictions.add(rows, own, {});
    };
    for (const std::string& note : test.visit(judge)) analysis_.notes.push_back(test.name() + ": " + note);
    outcome_.predictions_file = std::move(predictions).text();
    return card.confusion("the test rows (" + file_name(test.name()) + ')', true);
  }

  Confusion on_its_own_rows() {
    if (request_.demands_validation() != nullptr) return on_left_out_rows(!request_.predictions.empty());
    if (request_.cv.empty() && data_.is_held() &&
        is_cheap_to_validate(data_.rows(), model_, request_.flags)) {
      try {
        return on_left_out_rows(false);
      } catch (const std::runtime_error& error) {
        analysis_.notes.push_back(concat("The model could not be validated: ", explained(error), '.'));
      }
    }
    Scorecard card(analysis_.classes);
    data_.revisit([&](const Rows& rows) { card.count(rows, predictions_of(model_, rows, card.ranks())); });
    if (card.ranks()) card.rank(data_.rows(), predictions_of(model_, data_.rows(), true).posteriors);
    return card.confusion(
        data_.can_revisit_all() ? "the training rows" : "a random sample of the training rows", false);
  }

 private:
  Confusion on_left_out_rows(bool writes_predictions) {
    Scorecard card(analysis_.classes);
    const Validated validated = validate(data_.rows(), model_, request_);
    card.count(data_.rows(), validated.predictions);
    card.rank(data_.rows(), validated.predictions.posteriors);
    if (writes_predictions) {
      PredictionsFile predictions(data_.schema(), analysis_.classes, !validated.folds.empty());
      predictions.add(data_.rows(), validated.predictions, validated.folds);
      outcome_.predictions_file = std::move(predictions).text();
    }
    return card.confusion(validated.basis, true);
  }

  const Model& model_;
  const Dataset& data_;
  const Request& request_;
  Outcome& outcome_;
  Analysis& analysis_;
};

ModelPointer fit(Dataset& data, const Request& request) {
  constexpr std::size_t most_features_for_box_m =
      100;  // It takes a matrix for each class: 80 kB at this width.
  const ModelFlags& flags = request.flags;
  if (const char* flag = flags.needs_rows()) data.hold(flag);
  if (const char* flag = request.demands_validation()) data.hold(flag);
  if (flags.limit) data.hold("--limit");
  if (!data.can_revisit_all() && (flags.shrinkage == "ledoit-wolf" || !moments_suffice(data.rows(), flags)))
    data.hold("from a pipe, this fit");
  if (data.is_held())
    return naming(data.schema().feature_names(), data.rows().lines,
                  [&] { return fit_rows(data.rows(), flags); });

  const Pass again = [&](const Visit& visit) {
    if (data.can_revisit_all()) return data.revisit(visit);
    ModelFlags untuned =
        flags;  // Without the rows the library has formulas for the amounts, but not for digits.
    untuned.shrinkage = "none";
    if (moments_suffice(data.rows(), untuned)) throw MomentsSuffice();
    fail(
        "some columns all but determine each other, and what is left of them takes a second reading, which a "
        "pipe ",
        "does not allow. Give the data as a file, or raise --memory");
  };
  const std::size_t features = data.rows().features;
  return fit_stream(
      features, [&data](const Visit& visit) { data.stream(visit); }, again, flags,
      request.wants_details() && features <= most_features_for_box_m);
}

/// The tests and the assumption check, on the complete rows that the fit used.
void check(const Model& model, const Dataset& data, const Request& request, Analysis& analysis) {
  const Rows& rows = data.rows();
  const ModelFlags& flags = request.flags;
  const auto& outliers = outlier_lines(model);
  const auto is_checked = [&](std::size_t i) {
    return !std::binary_search(outliers.begin(), outliers.end(), rows.lines[i]) &&
           !has_hole(rows.row(i), rows.row(i + 1));
  };
  std::optional<Rows> chosen;
  if (flags.needs_rows() != nullptr)
    chosen = flags.kernel ? rows.where(is_checked) : after_steps(model, rows.where(is_checked));
  const Rows& checked = chosen ? *chosen : rows;
  if (flags.estimate_missing) {
    analysis.remarks.push_back("The tests and the check use the " + counted(checked.count, "complete row") +
                               '.');
  }
  if (request.wants_details() && !flags.kernel) add_tests(model, checked, flags, analysis);
  if (request.wants_details() && flags.kernel) {
    analysis.omissions.emplace_back(
        "Tests and coefficients: not given, as a kernel model is not linear in the features.");
  }
  add_findings(model, checked, rows, data.schema(), analysis);
}

void describe(const Model& model, const Dataset& data, const Request& request, Analysis& analysis) {
  const Rows& rows = data.rows();
  const bool classifies = analysis.confusion.has_value();
  if (!data.is_held() && (classifies || !request.report.empty())) {
    const bool samples_roc = classifies && analysis.classes.size() == 2 && request.test.empty();
    analysis.notes.push_back(concat("The fit uses all ", counted(analysis.rows, "row"), "; ",
                                    samples_roc ? "the AUC and " : "", "any checks and plots use ",
                                    counted(rows.count, "row"),
                                    ": a random sample, with the rare classes and the wildest values."));
  }
  if (const auto weighted = classifies ? analysis.confusion->weighted_accuracy : std::nullopt) {
    analysis.remarks.push_back("By weight, " + percent_right(*weighted) +
                               " are correct. The confusion matrix counts each row once.");
  }
  analysis.outliers_left_out = request.flags.robust;
  analysis.outlier_lines = outlier_lines(model);
  add_overview(model, request.flags, analysis);
  if (!data.schema().weights.empty())
    analysis.settings.push_back("weighted by " + in_quotes(data.schema().weights));
  if (!classifies) add_noise(model, rows, request.flags, analysis);
  if (classifies) {
    add_ranking(model, rows, request.flags, analysis);
    check(model, data, request, analysis);
  } else if (!request.flags.robust && !request.flags.kernel) {
    std::optional<Rows> filled;
    if (request.flags.estimate_missing) filled = completed(model, rows, separa::Fill::keeping_ties);
    add_findings(model, filled ? *filled : rows, rows, data.schema(), analysis);
  }
  if (!classifies || request.wants_details()) add_coefficients(model, analysis);
  if (!request.report.empty()) add_plots(model, rows, analysis);
}

}  // namespace

Outcome analyze(Request request) {
  DataFile file = open_data(Source(request.data), request.reading, request.selection.excluded);
  const std::string name = file.source.name();
  return blaming(name, [&] {
    Dataset data(file, request.selection, static_cast<std::size_t>(request.memory_mb * 1e6), !request.quiet);
    std::optional<TestFile> test;
    if (!request.test.empty()) test.emplace(request, data.schema());
    if (request.flags.estimate_missing) {
      data.hold("--missing estimate");
      request.flags.estimate_missing = has_holes(data.rows());
    }
    request.flags.feature_columns = data.schema().feature_columns();
    const ModelPointer model = naming(data.schema().feature_names(), {}, [&] { return fit(data, request); });
    if (request.flags.limit) add_limits(*model, data.rows(), request);

    Outcome outcome;
    Analysis& analysis = outcome.analysis;
    analysis.method = request.command;
    analysis.source = file_name(name);
    analysis.rows = data.row_count();
    analysis.features = data.schema().feature_names();
    analysis.last_features = names_after_steps(*model, analysis.features);
    analysis.classes = request.command == "pca" ? classes_among(data.rows().labels) : classes_of(*model);
    analysis.notes = data.notes();
    add_warnings(*model, data.rows(), request.flags, analysis);

    if (request.command != "pca" && (!request.quiet || !request.predictions.empty())) {
      Judge judge(*model, data, request, outcome);
      analysis.confusion = test ? judge.on_test_rows(*test) : judge.on_its_own_rows();
    }
    if (!request.quiet) describe(*model, data, request, analysis);
    if (!request.coefficients.empty()) outcome.coefficients_file = coefficients_file(*model, analysis);
    if (!request.model.empty()) {
      const SavedModel saved{model, data.schema().columns, request.reading.missing == Missing::estimate,
                             request.reading.missing_marks};
      outcome.model_file =
          model_file(saved, request.model,
                     saves_covariance(saved, data.rows(), request.save_covariance, analysis.notes));
    }
    return outcome;
  });
}

}  // namespace cli
