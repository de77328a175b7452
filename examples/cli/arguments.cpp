#include <unistd.h>

#include <CLI/CLI.hpp>
#include <map>

#include "request.hpp"

namespace cli {
namespace {

constexpr const char* examples = R"(Examples:
  separa lda iris.csv --label species --cv loo --report iris.html
  separa pca measurements.csv --standardize --exclude id,date
  separa qda train.csv --label class --drop-missing --save model.json
  separa predict model.json new.csv > predictions.csv
  zcat long.csv.gz | separa lda - --label class --quiet --save model.json

`separa lda --help` lists a command's flags.)";

/// Accepts one of `words`, or else what `number` accepts.
CLI::Validator word_or(const std::vector<std::string>& words, const CLI::Validator& number,
                       const std::string& numbers) {
  const std::string choices = CLI::detail::join(words, ", ") + " or " + numbers;
  const auto check = [=](std::string& value) -> std::string {
    const bool is_word = std::find(words.begin(), words.end(), value) != words.end();
    return is_word || number(value).empty() ? "" : "\"" + value + "\" is not " + choices;
  };
  return {check, choices};
}

void add_mark(CLI::App& command, const std::string& name, char& mark,
              const std::map<std::string, char>& names, const std::string& description) {
  const auto set = [&mark, name, names, description](const std::string& value) {
    for (const auto& [word, character] : names) {
      if (value == word || value == std::string(1, character)) mark = character;
    }
    if (mark == 0) throw CLI::ValidationError(name, "\"" + value + "\" is not " + description);
  };
  command.add_option_function<std::string>(name, set, description + " (default: found from the file)");
}

void add_reading_flags(CLI::App& command, Request& request) {
  command.add_option("data", request.data, "A CSV file, or - for standard input")->required();
  command.option_defaults()->group("Reading");
  Dialect& dialect = request.reading.dialect;
  add_mark(command, "--separator", dialect.separator,
           {{"comma", ','}, {"semicolon", ';'}, {"tab", '\t'}, {"pipe", '|'}},
           "comma, semicolon, tab or pipe");
  add_mark(command, "--decimal", dialect.decimal, {{"point", '.'}, {"comma", ','}}, "point or comma");
  auto* line = command.add_option("--header-line", dialect.header_line, "The line with the column names")
                   ->check(CLI::Range(1, 100'000).description(""));
  command.add_flag("--no-header", dialect.no_header, "The file has no names; columns are called 1, 2, ...")
      ->excludes(line);
  command.add_option("--encoding", request.reading.encoding,
                     "Such as windows-1252 or utf-16 (default: UTF-8)");
  command.add_flag("--drop-missing", request.reading.drop_missing,
                   "Leave out rows with a missing value, and count them");
  command.add_flag("--exact-labels", request.reading.exact_labels,
                   "Keep labels such as a and A apart; take NA for a label");
}

void add_column_flags(CLI::App& command, Selection& selection) {
  command.option_defaults()->group("Columns");
  const bool is_pca = command.get_name() == "pca";
  command
      .add_option("--label", selection.label,
                  is_pca ? "A column that only colors the plots" : "The column of classes")
      ->type_name("COLUMN")
      ->required(!is_pca);
  const auto add_list = [&command](const char* name, std::vector<std::string>& columns,
                                   const char* description) {
    command.add_option(name, columns, description)->type_name("A,B")->allow_extra_args(false);
  };
  add_list("--features", selection.features, "The columns to use (default: all but the label)");
  add_list("--exclude", selection.excluded, "Columns to leave out");
  add_list("--categorical", selection.categorical, "Columns to turn into 0/1 indicators");
}

void add_model_flags(CLI::App& command, ModelFlags& model) {
  command.option_defaults()->group("Model");
  const std::string method = command.get_name();
  const auto amount_or = [](const std::vector<std::string>& words) {
    return word_or(words, CLI::Range(0.0, 1.0), "0 to 1");
  };
  if (method == "pca" || method == "lda")
    command.add_option("--components", model.components, "How many directions to keep");
  if (method == "pca") {
    command.add_option("--variance-fraction", model.variance_fraction,
                       "Keep the fewest components that reach this share");
    command.add_flag("--standardize", model.standardize, "Scale each feature to variance 1");
    command.add_flag("--whiten", model.whiten, "Scale each score to variance 1");
    command.add_flag_callback(
        "--no-center", [&model] { model.center = false; }, "Do not subtract the mean");
  } else {
    command
        .add_option("--priors", model.priors,
                    "One a class, in the order of their names (default: their shares)")
        ->type_name("P,Q")
        ->delimiter(',')
        ->allow_extra_args(false);
    command.add_option("--shrinkage", model.shrinkage, "Of the covariance toward its diagonal")
        ->check(amount_or({"auto", "none", "ledoit-wolf", "oas"}));
  }
  if (method == "qda") {
    command.add_option("--pooling", model.pooling, "Of each class's covariance toward the common one")
        ->check(amount_or({"auto", "none"}));
  }
  if (method == "mda") {
    command
        .add_option("--subclasses", model.subclasses,
                    "In every class, or one count a class (default: by BIC)")
        ->delimiter(',')
        ->allow_extra_args(false);
  }
  command.add_option("--divisor", model.divisor, "Of the covariance")
      ->check(CLI::IsMember({"unbiased", "maximum-likelihood"}));
  if (method != "pca")
    command.add_option("--seed", model.seed, "For whatever is random: folds, and MDA's starts");
}

void add_output_flags(CLI::App& command, Request& request) {
  command.option_defaults()->group("Results");
  auto* save = command.add_option("--save", request.model, "Write the model, for predict and transform")
                   ->type_name("FILE");
  auto* report =
      command.add_option("--report", request.report, "Write an HTML page with plots")->type_name("FILE");
  auto* json = command.add_flag("--json", request.json, "Print the results as JSON");
  auto* quiet =
      command.add_flag("--quiet", request.quiet, "Only fit and save")->needs(save)->excludes(report, json);
  if (command.get_name() != "pca") {
    command.add_option("--cv", request.cv, "Validate by leaving one out, or in folds")
        ->check(word_or({"loo"}, CLI::Range(2, 1'000'000), "2 or more"))
        ->excludes(quiet);
  }
  command.add_option("--memory", request.memory_mb, "Stream rows that take more than this (default: 16)")
      ->type_name("MB")
      ->check(CLI::Range(0.0, 4000.0).description(""));
}

}  // namespace

std::optional<Request> parse_arguments(int argc, char** argv, int& status) {
  Request request;
  CLI::App app("PCA and discriminant analysis of a CSV file.", "separa");
  app.set_version_flag("--version", "separa " SEPARA_COMMAND_VERSION);
  app.footer(examples);
  app.require_subcommand(0, 1);

  for (const auto& [name, description] :
       {std::pair{"pca", "Find the directions of greatest variance"},
        {"lda", "Fit a linear classifier, and the directions that separate classes"},
        {"qda", "Fit a classifier with a covariance for each class"},
        {"mda", "Fit a classifier for classes that are made of several groups"}}) {
    CLI::App& command = *app.add_subcommand(name, description)->footer("");
    add_column_flags(command, request.selection);
    add_model_flags(command, request.flags);
    add_output_flags(command, request);
    add_reading_flags(command, request);
  }
  for (const auto& [name, description] :
       {std::pair{"predict", "Write each row's class and posteriors as CSV"},
        {"transform", "Write each row's PC or LD scores as CSV"}}) {
    CLI::App& command = *app.add_subcommand(name, description)->footer("");
    command.add_option("model", request.model, "A file that --save wrote")->required();
    add_reading_flags(command, request);
  }

  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty())
      throw CLI::RequiredError("One of pca, lda, qda, mda, predict and transform");
  } catch (const CLI::ParseError& error) {
    status = app.exit(error) == 0 ? 0 : 2;
    return std::nullopt;
  }
  request.command = app.get_subcommands().front()->get_name();
  request.reading.show_progress = isatty(STDERR_FILENO) != 0;
  return request;
}

}  // namespace cli
