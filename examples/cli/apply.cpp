#include <iostream>
#include <utility>

#include "commands.hpp"
#include "csv/table.hpp"
#include "model_file.hpp"
#include "predictions.hpp"

namespace cli {
namespace {

/// What predict or transform makes of rows.
class Job {
 public:
  Job(const Model& model, bool predicts) : model_(model), predicts_(predicts), classes_(classes_of(model)) {
    if (predicts && classes_.empty()) fail("PCA has no classes to predict; use transform");
    if (predicts) append_prediction_names(names_, classes_);
    if (!predicts) names_ = score_names(model);
    for (const std::string& name : stranger_names(model)) names_.push_back(name);
  }

  std::string header(std::vector<std::string> kept) const {
    kept.insert(kept.end(), names_.begin(), names_.end());
    return header_line(kept);
  }

  /// Writes `text`, and then one line for each row and for each gap, in the file's order.
  void write(std::string text, const Rows& rows, const std::vector<Gap>& gaps) const {
    constexpr std::size_t cached_bytes = 1 << 16;  // With many classes, a short row makes a long line.
    const bool has_rows = rows.count > 0;
    const Predictions predictions =
        has_rows && predicts_ ? predictions_of(model_, rows, true) : Predictions{};
    const Numbers scores = has_rows && !predicts_ ? scores_of(model_, rows) : Numbers{};
    const Numbers strangers = has_rows ? strangers_of(model_, rows) : Numbers{};
    // A lone empty cell is quoted, because readers skip blank lines.
    const std::string empty_cells =
        (names_.size() == 1 ? "\"\"" : std::string(names_.size() - 1, ',')) + '\n';
    auto gap = gaps.begin();
    for (std::size_t i = 0;; ++i) {
      for (; gap != gaps.end() && gap->place == i; ++gap) text += gap->kept + empty_cells;
      if (i == rows.count || text.size() > cached_bytes) {
        std::cout << text;
        text.clear();
      }
      if (i == rows.count) return;
      if (!rows.kept.empty()) text += rows.kept[i];
      predicts_ ? append_prediction(text, classes_, predictions, i)
                : append_numbers(text, scores.row(i), scores.columns);
      if (strangers.columns == 0) continue;
      text.back() = ',';
      append_numbers(text, strangers.row(i), strangers.columns);
    }
  }

 private:
  const Model& model_;
  bool predicts_;
  std::vector<std::string> classes_;
  std::vector<std::string> names_;
};

}  // namespace

std::vector<std::string> apply(const Request& request) {
  const SavedModel saved = blaming(request.model, [&] { return load_model(request.model); });
  const Job job = blaming(request.model, [&] { return Job(*saved.model, request.command == "predict"); });

  ReadOptions options = request.reading;
  options.missing_marks.insert(options.missing_marks.end(), saved.missing_marks.begin(),
                               saved.missing_marks.end());
  if (saved.estimates_missing && options.missing == Missing::refuse) options.missing = Missing::estimate;
  if (options.missing == Missing::estimate && !takes_holes(*saved.model)) {
    fail(request.model,
         ": a model made with --select or --kernel cannot estimate missing values; give --drop-missing");
  }
  const DataFile file = open_data(Source(request.data), options, request.selection.excluded);
  return blaming(file.source.name(), [&] {
    Table table(file, saved.columns, request.selection.kept);
    // The header waits for the first block, so that a short file with a fault gives no output at all.
    std::string header = job.header(table.schema().kept);
    for (Rows rows; std::cout && table.read(rows); rows.clear())
      job.write(std::exchange(header, ""), rows, table.gaps());
    return table.notes();
  });
}

}  // namespace cli
