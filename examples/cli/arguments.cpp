#include <unistd.h>

#include <map>

#include "flag_values.hpp"
#include "request.hpp"

namespace cli {
namespace {

constexpr const char* examples = R"(Examples:
  separa lda iris.csv --label species --details --report iris.html
  separa pca measurements.csv --standardize --exclude id,date
  separa qda train.csv --label class --drop-missing --save model.json
  separa predict model.json new.csv --keep id > predictions.csv
  separa lda long.csv.gz --label class --quiet --save model.json

`separa lda --help` lists a command's flags.)";

const CLI::Validator any_count = whole_number(1);

template <class Value>
void add_word(CLI::App& command, const std::string& name, Value& value,
              const std::vector<std::pair<std::string, Value>>& words, const std::string& description) {
  const auto set = [&value, name, words, description](const std::string& given) {
    const auto found =
        std::find_if(words.begin(), words.end(), [&](const auto& word) { return word.first == given; });
    if (found == words.end()) throw CLI::ValidationError(name, "\"" + given + "\" is not " + description);
    value = found->second;
  };
  command.add_option_function<std::string>(name, set, description);
}

void add_separator(CLI::App& command, Dialect& dialect) {
  const std::string choices = "comma, semicolon, tab, pipe, space or repeated-tabs";
  const auto set = [&dialect, choices](const std::string& value) {
    for (const auto& [word, mark] : std::map<std::string, char>{{"comma", ','},
                                                                {"semicolon", ';'},
                                                                {"tab", '\t'},
                                                                {"pipe", '|'},
                                                                {"space", ' '},
                                                                {"spaces", ' '},
                                                                {"repeated-tabs", '\t'}}) {
      if (value == word || value == std::string(1, mark)) dialect.separator = mark;
    }
    if (dialect.separator == 0)
      throw CLI::ValidationError("--separator", "\"" + value + "\" is not " + choices);
    dialect.aligned = dialect.separator == ' ' || value == "repeated-tabs";
  };
  command.add_option_function<std::string>("--separator", set, choices + " (default: found from the file)");
}

/// A flag that can be repeated. Were it bound to the vector, CLI11 would read [Na] as a list of Na.
CLI::Option* add_list(CLI::App& command, const char* name, std::vector<std::string>& values,
                      const char* description) {
  const CLI::callback_t take = [&values](const CLI::results_t& given) {
    values = given;
    return true;
  };
  return command.add_option(name, take, description)->take_all()->type_name("A,B");
}

void add_reading_flags(CLI::App& command, Request& request) {
  constexpr int most_lines_above = 100'000;
  command.add_option("data", request.data, "A table of text, perhaps gzipped, or - for standard input")
      ->required();
  command.option_defaults()->group("Reading");
  ReadOptions& reading = request.reading;
  Dialect& dialect = reading.dialect;
  add_separator(command, dialect);
  add_word(command, "--decimal", dialect.decimal, {{"point", '.'}, {".", '.'}, {"comma", ','}, {",", ','}},
           "point or comma");
  command.add_option("--skip", reading.skipped_lines, "Lines to pass over, above the table")
      ->transform(whole_number(0, most_lines_above));
  auto* line = command.add_option("--header-line", dialect.header_line, "The line with the column names")
                   ->transform(whole_number(1, most_lines_above));
  command.add_flag("--no-header", dialect.no_header, "The file has no names; columns are called 1, 2, ...")
      ->excludes(line);
  command.add_option("--data-line", dialect.data_line, "The line of the first row, below a second header")
      ->transform(whole_number(2, most_lines_above))
      ->excludes("--no-header");
  command.add_flag("--transpose", reading.transpose, "The file has one observation a column");
  command.add_option("--encoding", reading.encoding, "Such as windows-1252 or utf-16 (default: UTF-8)");
  add_list(command, "--na", reading.missing_marks, "A word or number that marks a missing value; repeatable")
      ->type_name("TEXT");
  add_word(command, "--missing", reading.missing, {{"drop", Missing::drop}, {"estimate", Missing::estimate}},
           "drop or estimate");
  command
      .add_flag_callback(
          "--drop-missing", [&reading] { reading.missing = Missing::drop; },
          "Leave out rows with a missing value, and count them")
      ->excludes("--missing");
  command.add_flag("--exact-labels", reading.exact_labels,
                   "Keep labels such as a and A apart; take NA for a label");
}

void add_column_flags(CLI::App& command, Selection& selection) {
  command.option_defaults()->group("Columns, by name, position (3) or range (3-7, 3-, a:b)");
  const bool is_pca = command.get_name() == "pca";
  command
      .add_option("--label", selection.label,
                  is_pca ? "A column that only colors the plots" : "The column of classes")
      ->type_name("COLUMN")
      ->required(!is_pca);
  add_list(command, "--features", selection.features, "The columns to use (default: all but identifiers)");
  add_list(command, "--exclude", selection.excluded, "Columns to leave out");
  add_list(command, "--categorical", selection.categorical, "Columns to turn into 0/1 indicators");
  add_list(command, "--log", selection.logarithms, "Columns to replace by their natural logarithms");
  add_list(command, "--sqrt", selection.roots, "Columns to replace by their square roots");
  command.add_option("--weights", selection.weights, "How many times each row counts")->type_name("COLUMN");
  if (!is_pca) add_list(command, "--keep", selection.kept, "Columns to copy into --predictions, such as IDs");
}

CLI::Option* add_count_or_auto(CLI::App& command, const char* name, std::optional<int>& count,
                               const char* description) {
  const auto set = [&count](const std::string& value) {
    count = value == "auto" ? above_noise : std::stoi(value);
  };
  return command.add_option_function<std::string>(name, set, description)
      ->type_name("N")
      ->check(word_or({"auto"}, any_count, "1 or more"));
}

void add_pca_flags(CLI::App& command, ModelFlags& model) {
  add_count_or_auto(command, "--components", model.components,
                    "How many to keep; auto keeps those above noise");
  command.add_flag("--varimax", model.varimax,
                   "Rotate the components that are kept (by default, those above noise)");
  command
      .add_option("--variance-fraction", model.variance_fraction,
                  "Keep the fewest components that reach this share")
      ->check(number_between(0, 1));
  command.add_flag("--standardize", model.standardize, "Scale each feature to variance 1");
  command.add_flag("--whiten", model.whiten, "Scale each score to variance 1");
  command.add_flag_callback(
      "--no-center", [&model] { model.center = false; }, "Do not subtract the mean");
}

void add_classifier_flags(CLI::App& command, ModelFlags& model) {
  const auto amount_or = [](const std::vector<std::string>& words) {
    return word_or(words, number_between(0, 1), "0 to 1");
  };
  const auto set_priors = [&model](const std::vector<std::string>& values) {
    model.equal_priors = std::count(values.begin(), values.end(), "equal") > 0;
    if (model.equal_priors && values.size() > 1)
      throw CLI::ValidationError("--priors", "give equal, or numbers");
    for (const std::string& value : values) {
      if (!model.equal_priors) read_plain_number(value, '.', model.priors.emplace_back());
    }
  };
  command
      .add_option_function<std::vector<std::string>>(
          "--priors", set_priors, "One a class, in the byte order of their names (default: their shares)")
      ->type_name("P,Q")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(word_or({"equal"}, number_between(0, std::numeric_limits<double>::max()), "0 or more"));
  command.add_option("--shrinkage", model.shrinkage, "Of the covariance toward its diagonal")
      ->check(amount_or({"auto", "none", "ledoit-wolf", "oas"}));
  if (command.get_name() == "qda") {
    command.add_option("--pooling", model.pooling, "Of each class's covariance toward the common one")
        ->check(amount_or({"auto", "none"}));
  }
  if (command.get_name() == "mda") {
    command
        .add_option("--subclasses", model.subclasses,
                    "In every class, or one count a class (default: by BIC)")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->transform(any_count);
  }
}

void add_model_flags(CLI::App& command, ModelFlags& model) {
  command.option_defaults()->group("Model");
  const std::string method = command.get_name();
  if (method == "lda") {
    command.add_option("--components", model.components, "How many directions to keep")->transform(any_count);
  }
  method == "pca" ? add_pca_flags(command, model) : add_classifier_flags(command, model);
  command.add_option("--divisor", model.divisor, "Of the covariance")
      ->check(CLI::IsMember({"unbiased", "maximum-likelihood"}));
  command.add_option("--seed", model.seed, "For whatever is random: folds, landmarks and MDA's starts")
      ->transform(whole_number(0, std::numeric_limits<std::uint32_t>::max()));
}

void add_cure_flags(CLI::App& command, ModelFlags& model) {
  command.option_defaults()->group("Before the fit, in this order");
  command.add_flag("--robust", model.robust, "Leave out the outliers");
  if (command.get_name() != "pca") {
    const auto select = [&model](const std::string& most) {
      model.select = true;
      if (most != "auto") model.most_selected = std::stoi(most);
    };
    command
        .add_option_function<std::string>("--select", select, "Choose features stepwise, perhaps at most N")
        ->expected(0, 1)
        ->default_str("auto")
        ->type_name("[N]")
        ->check(word_or({"auto"}, any_count, "1 or more"));
    auto* pca = add_count_or_auto(command, "--pca", model.pca,
                                  "Reduce to N principal components; auto keeps those above noise");
    command.add_flag("--standardize", model.standardize, "Scale each feature to variance 1 for --pca")
        ->needs(pca);
  }
  auto* kernel = command.add_flag("--kernel", model.kernel, "Map by a Gaussian kernel, for curved structure");
  command.add_option("--landmarks", model.landmarks, "The most that the kernel map has (default: 1000)")
      ->needs(kernel)
      ->transform(any_count);
  command
      .add_option("--bandwidth", model.bandwidth,
                  "Of the kernel, in standard deviations (default: the root of the feature count)")
      ->needs(kernel)
      ->check(number_between(0, std::numeric_limits<double>::max()));
}

void add_judging_flags(CLI::App& command, Request& request) {
  command.option_defaults()->group("Validation");
  auto* limit =
      command
          .add_option(
              "--limit", request.flags.limit,
              "Save limits that this share of left-out rows stay within, such as 0.95, to mark strangers")
          ->type_name("LEVEL")
          ->check(number_between(0, 1));
  auto* groups =
      command.add_option("--groups", request.selection.groups, "Leave out whole subjects or sites")
          ->type_name("COLUMN");
  if (command.get_name() == "pca") {
    groups->needs(limit);
    return;
  }
  command
      .add_option("--cv", request.cv,
                  "Leave one out, judge the training rows, or use folds (default: validate if cheap)")
      ->check(word_or({"loo", "none"}, whole_number(2, 1'000'000), "2 or more"));
  command.add_option("--test", request.test, "Judge on the rows of another file")->type_name("FILE");
}

void add_output_flags(CLI::App& command, Request& request) {
  command.option_defaults()->group("Results");
  const auto add_file = [&command](const char* name, std::string& path, const char* description) {
    return command.add_option(name, path, description)->type_name("FILE");
  };
  auto* save =
      add_file("--save", request.model, "Write the model: as JSON, or in binary if FILE ends in .msgpack");
  auto* report = add_file("--report", request.report, "Write an HTML page with plots");
  if (command.get_name() != "pca") {
    command
        .add_flag("--save-covariance", request.save_covariance,
                  "Keep it in the file, for distances and for rows with missing values")
        ->needs(save);
    add_file("--predictions", request.predictions, "Write each row's validated prediction as CSV");
  }
  if (command.get_name() != "qda") {
    add_file("--coefficients,--loadings", request.coefficients, "Write all coefficients or loadings as CSV");
  }
  auto* details = command.add_flag("--details", request.details, "Print the tests and the longer tables too");
  auto* json = command.add_flag("--json", request.json, "Print all results as JSON");
  command.add_flag("--quiet", request.quiet, "Only write the files")->excludes(report, json, details);
  command.add_option("--memory", request.memory_mb, "Stream rows that take more than this (default: 16)")
      ->type_name("MB")
      ->check(number_between(0, 4000));
}

/// Refuses flags that do not go together, with the reason.
void check_combination(const Request& request) {
  const auto refuse_if = [](bool clash, const std::string& reason) {
    if (clash) throw CLI::ValidationError(reason);
  };
  const bool writes_predictions = !request.predictions.empty();
  refuse_if(request.quiet && request.model.empty() && request.coefficients.empty() && !writes_predictions,
            "--quiet needs a file to write, as with --save");
  refuse_if(request.quiet && !writes_predictions &&
                (request.demands_validation() != nullptr || !request.test.empty()),
            "--quiet would hide the result of --cv, --groups or --test; add --predictions, or leave it out");
  refuse_if(request.cv == "none" && request.demands_validation() != nullptr,
            "--groups and --predictions are for validation, which --cv none turns off");
  const ModelFlags& flags = request.flags;
  const bool estimates = request.reading.missing == Missing::estimate;
  refuse_if(estimates && flags.select,
            "--select tests complete rows only; give --drop-missing, or --pca N in its place");
  refuse_if(estimates && flags.kernel && !flags.pca,
            "--kernel measures distances between complete rows; give --drop-missing or, for a classifier, "
            "add --pca N");
  refuse_if(flags.kernel && !request.coefficients.empty(),
            "with --kernel there are no coefficients of the features");
  refuse_if(flags.kernel && flags.standardize && !flags.pca,
            "--kernel standardizes the features itself; leave out --standardize");
  const bool counts_components = flags.components == above_noise;
  refuse_if(flags.method == "pca" && flags.kernel && (counts_components || flags.varimax || flags.limit),
            "--components auto, --varimax and --limit are for the features themselves, not for --kernel");
  refuse_if(counts_components && (!flags.center || flags.variance_fraction),
            "the components above noise are counted neither with --no-center nor with --variance-fraction; "
            "give --components N");
  refuse_if(flags.method == "pca" && flags.limit && !request.selection.weights.empty(),
            "the limits of a PCA take no --weights");
  refuse_if(request.data == "-" && request.test == "-", "the data and --test cannot both be standard input");
  refuse_if(request.reading.dialect.header_line != 0 &&
                request.reading.dialect.header_line <= request.reading.skipped_lines,
            "--header-line counts from the top of the file, and --skip passes over that line");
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
    add_cure_flags(command, request.flags);
    add_judging_flags(command, request);
    add_output_flags(command, request);
    add_reading_flags(command, request);
  }
  for (const auto& [name, description] :
       {std::pair{"predict", "Write each row's class and posteriors as CSV"},
        {"transform", "Write each row's PC or LD scores as CSV"}}) {
    CLI::App& command = *app.add_subcommand(name, description)->footer("");
    command.add_option("model", request.model, "A file that --save wrote")->required();
    add_list(command, "--keep", request.selection.kept, "Columns to copy into the output, such as IDs");
    add_reading_flags(command, request);
    add_list(command, "--exclude", request.selection.excluded,
             "Columns of the file to drop before --transpose")
        ->needs("--transpose");
  }
  CLI::App& exporting = *app.add_subcommand("export", "Write a model as one C header")->footer("");
  exporting.add_option("model", request.model, "A file that --save wrote")->required();
  exporting.add_option("--name", request.export_name, "What its identifiers start with (default: model)");
  exporting.add_flag("--double", request.export_double,
                     "Take and give double (default: where float would spoil the model)");
  exporting.add_flag("--float", request.export_float, "Use float in any case")->excludes("--double");
  exporting.add_flag("--distances", request.export_distances,
                     "Add a function for a row's distances; --limit adds it too");

  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty())
      throw CLI::RequiredError("One of pca, lda, qda, mda, predict, transform and export");
    ModelFlags& flags = request.flags;
    flags.method = request.command = app.get_subcommands().front()->get_name();
    if (flags.varimax && !flags.components && !flags.variance_fraction) flags.components = above_noise;
    check_combination(request);
  } catch (const CLI::ParseError& error) {
    status = app.exit(error) == 0 ? 0 : 2;
    return std::nullopt;
  }
  request.flags.estimate_missing = request.reading.missing == Missing::estimate;
  request.reading.dialect.has_thousands = request.reading.dialect.decimal != 0;
  request.reading.show_progress = isatty(STDERR_FILENO) != 0;
  return request;
}

}  // namespace cli
