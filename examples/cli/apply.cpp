#include <functional>
#include <iostream>
#include <utility>

#include "commands.hpp"
#include "csv/table.hpp"
#include "csv/writer.hpp"
#include "model_file.hpp"

namespace cli {
namespace {

/// What a command makes of a block of rows.
struct Results {
  std::vector<std::string> labels;  ///< One a row, or none.
  Eigen::MatrixXd numbers;
};

struct Job {
  std::vector<std::string> header;
  std::function<Results(const Rows&)> run;
};

template <class Fitted>
Job predicting(const Fitted& model) {
  if constexpr (classifies<Fitted>) {
    std::vector<std::string> header{"predicted"};
    for (const std::string& name : model.classes()) header.push_back("p_" + name);
    return {header, [&model](const Rows& rows) {
              return Results{model.predict(view(rows)), model.predict_proba(view(rows))};
            }};
  } else {
    fail("PCA has no classes to predict; use transform");
  }
}

template <class Fitted>
Job transforming(const Fitted& model) {
  if constexpr (projects<Fitted>) {
    std::vector<std::string> header;
    for (Eigen::Index j = 0; j < model.explained_variance_ratio().size(); ++j)
      header.push_back(score_name<Fitted>(j));
    if (header.empty()) fail("the model found no directions, so it gives no scores");
    return {header, [&model](const Rows& rows) { return Results{{}, model.transform(view(rows))}; }};
  } else {
    fail("QDA has no directions to project onto; use predict");
  }
}

/// `gaps` are the rows before which an empty one belongs.
std::string as_csv(const Results& results, const std::vector<std::size_t>& gaps, std::size_t columns) {
  // A lone empty cell is quoted, because readers skip blank lines.
  const std::string empty_row = (columns == 1 ? "\"\"" : std::string(columns - 1, ',')) + '\n';
  std::string text;
  auto gap = gaps.begin();
  for (std::size_t i = 0;; ++i) {
    for (; gap != gaps.end() && *gap == i; ++gap) text += empty_row;
    const auto row = static_cast<Eigen::Index>(i);
    if (row == results.numbers.rows()) return text;
    if (!results.labels.empty()) text += text_cell(results.labels[i]) + ',';
    for (const double value : results.numbers.row(row)) {
      append_number(text, value);
      text += ',';
    }
    text.back() = '\n';
  }
}

}  // namespace

std::vector<std::string> apply(const Request& request) {
  const SavedModel saved = blaming(request.model, [&] { return load_model(request.model); });
  const auto choose = [&](const auto& model) {
    return request.command == "predict" ? predicting(model) : transforming(model);
  };
  const Job job = blaming(request.model, [&] { return std::visit(choose, saved.model); });

  const Source source(request.data);
  return blaming(source.name(), [&] {
    Table table(source, request.reading, saved.schema);
    // The header waits for the first block, so that a short file with a fault gives no output at all.
    std::string header;
    for (const std::string& name : job.header) header += text_cell(name) + ',';
    header.back() = '\n';
    for (Rows rows; std::cout && table.read(rows); rows.clear()) {
      const Results results = rows.count > 0 ? job.run(rows) : Results{};
      std::cout << std::exchange(header, "") << as_csv(results, table.gaps(), job.header.size());
    }
    return table.notes();
  });
}

}  // namespace cli
