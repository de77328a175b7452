// The use of each column in a fit: what the flags say, and what the first rows show.
#pragma once

#include <string>
#include <vector>

#include "csv/record_stream.hpp"
#include "csv/schema.hpp"

namespace cli {

struct ChosenColumns {
  Schema schema;
  Positions unclaimed;  ///< Columns with no name that no flag mentions.
  std::vector<std::string> notes;
  std::vector<std::string> stray_words{};  ///< In the first rows of the columns of numbers.
};

inline std::vector<std::string> names_of(const Header& header, const Positions& columns) {
  std::vector<std::string> names;
  for (const std::size_t j : columns) names.push_back(header.name(j));
  return names;
}

class ColumnChooser {
 public:
  ColumnChooser(const RecordStream& stream, const Selection& selection, Missing missing)
      : stream_(stream),
        header_(stream.header()),
        selection_(selection),
        missing_(missing),
        uses_(header_.size()) {}

  /// Categorical columns come back without their levels.
  ChosenColumns choose() && {
    read_flags();
    const Positions features = selection_.features.empty() ? default_features() : listed_features();
    check_first_row_shape();
    refuse_text(features);
    if (selection_.features.empty()) refuse_repeated_names(features);
    for (const std::size_t j : features) {
      const Use& use = uses_[j];
      chosen_.schema.columns.push_back({header_.name(j), use.categorical, {}, use.function, ""});
      uses_[j].is_feature = true;
    }
    require_features("--categorical", selection_.categorical);
    require_features("--log", selection_.logarithms);
    require_features("--sqrt", selection_.roots);
    if (features.empty()) {
      fail("no column is left to be a feature", chosen_.notes.empty()
                                                    ? "; if the cells were not split, give --separator"
                                                    : ". " + chosen_.notes[0]);
    }
    return std::move(chosen_);
  }

 private:
  struct Use {
    const char* role = nullptr;  ///< The flag that takes the column for something else.
    bool excluded = false;
    bool categorical = false;
    std::string function;
    bool kept = false;
    bool is_feature = false;
  };

  std::string quoted(std::size_t j) const { return in_quotes(header_.name(j)); }
  std::string quoted(const Positions& columns) const { return listed(names_of(header_, columns), in_quotes); }
  ColumnSurvey survey(std::size_t j) const { return stream_.survey(j); }

  std::string take(const char* flag, const std::string& entry) {
    if (entry.empty()) return "";
    const std::size_t j = header_.find_one(entry);
    if (uses_[j].role != nullptr) fail(uses_[j].role, " and ", flag, " both name ", quoted(j));
    uses_[j].role = flag;
    return header_.name(j);
  }

  void apply(const std::string& function, const std::vector<std::string>& entries) {
    for (const std::size_t j : header_.find_all(entries).all) {
      const std::string earlier =
          uses_[j].categorical ? "categorical" : std::exchange(uses_[j].function, function);
      if (!earlier.empty() && earlier != function)
        fail("--", earlier, " and --", function, " both name ", quoted(j));
    }
  }

  void read_flags() {
    Schema& schema = chosen_.schema;
    schema.label = take("--label", selection_.label);
    schema.weights = take("--weights", selection_.weights);
    schema.groups = take("--groups", selection_.groups);
    for (const std::size_t j : header_.find_all(selection_.excluded).all) uses_[j].excluded = true;
    for (const std::size_t j : header_.find_all(selection_.categorical).all) uses_[j].categorical = true;
    apply("log", selection_.logarithms);
    apply("sqrt", selection_.roots);
    const Positions kept = header_.find_all(selection_.kept).all;
    for (const std::size_t j : kept) uses_[j].kept = true;
    schema.kept = names_of(header_, kept);
  }

  Positions default_features() {
    Positions features;
    Positions identifiers;
    Positions only_kept;
    for (std::size_t j = 0; j < header_.size(); ++j) {
      const Use& use = uses_[j];
      if (use.role != nullptr || use.excluded) continue;
      if (use.categorical || !use.function.empty()) {
        features.push_back(j);
      } else if (use.kept) {
        if (!header_.is_unnamed(j) && !survey(j).is_text()) only_kept.push_back(j);
      } else if (j > 0 || !stream_.dialect().first_is_index) {
        (header_.is_unnamed(j)                          ? chosen_.unclaimed
         : survey(j).is_identifier(header_.spelling(j)) ? identifiers
                                                        : features)
            .push_back(j);
      }
    }
    // A lone column of 1, 2, 3, ... is more likely an example's measurement than a table of nothing.
    if (features.empty() && identifiers.size() == 1 &&
        !ColumnSurvey::is_called_id(header_.name(identifiers[0]))) {
      features.swap(identifiers);
    }
    note_left_out(identifiers, "seems to identify the rows", "seem to identify the rows");
    note_left_out(only_kept, "is named by --keep", "are named by --keep");
    if (!chosen_.unclaimed.empty() && chosen_.unclaimed.front() == 0) {
      chosen_.notes.emplace_back(
          "Skipped the first column: it has no name, so it is taken for an index. "
          "If it holds the classes, give --label 1.");
    }
    return features;
  }

  void note_left_out(const Positions& columns, const char* one, const char* many) {
    if (columns.empty()) return;
    chosen_.notes.push_back(concat("Left out ", columns.size() == 1 ? "column " : "columns ", quoted(columns),
                                   ", which ", columns.size() == 1 ? one : many,
                                   "; --features brings a column back, and --exclude ",
                                   header_.as_flag_value(columns), " spares this note."));
  }

  /// A range passes over the columns that have another use.
  Positions listed_features() const {
    const Header::Found found = header_.find_all(selection_.features);
    for (const std::size_t j : found.named) {
      if (uses_[j].role != nullptr) fail("--features and ", uses_[j].role, " both name ", quoted(j));
    }
    Positions features;
    std::vector<bool> seen(header_.size());
    for (const std::size_t j : found.all) {
      if (seen[j]) fail("--features names ", quoted(j), " twice");
      seen[j] = true;
      if (uses_[j].role == nullptr && !uses_[j].excluded) features.push_back(j);
    }
    return features;
  }

  void require_features(const char* flag, const std::vector<std::string>& entries) const {
    for (const std::size_t j : header_.find_all(entries).named) {
      if (uses_[j].is_feature) continue;
      fail(flag, " names ", quoted(j), ", which is not a feature: ",
           uses_[j].role != nullptr ? concat(uses_[j].role, " takes it")
           : uses_[j].excluded      ? "--exclude leaves it out"
                                    : "add it to --features");
    }
  }

  /// Under a header that does not fit, advice on its columns would mislead.
  void check_first_row_shape() const {
    for (const Record& record : stream_.first_records()) {
      if (record.extent() > 0) return stream_.check_shape(record);
    }
  }

  /// One message, whose flags leave nothing else in the first rows to refuse.
  void refuse_text(const Positions& features) {
    Positions all;
    Positions categories;
    Positions others;
    std::int64_t gap = 0;
    for (const std::size_t j : features) {
      const ColumnSurvey column = survey(j);
      const bool is_text = !uses_[j].categorical && column.is_text();
      const bool is_category = is_text && column.has_few_levels() && !header_.is_repeated(j);
      if (!is_text && !uses_[j].categorical)
        chosen_.stray_words.insert(chosen_.stray_words.end(), column.words().begin(), column.words().end());
      if (is_text) all.push_back(j);
      if (is_text) (is_category ? categories : others).push_back(j);
      if (gap == 0 && is_text == is_category) gap = column.first_gap();
    }
    if (all.empty()) return;

    const bool is_one = all.size() == 1;
    std::string message =
        concat(is_one ? "column " : "columns ", quoted(all), is_one ? " holds" : " hold", " text, such as ",
               in_quotes(survey(all[0]).words().front()), ". Give --exclude ", header_.as_flag_value(all),
               " to leave ", is_one ? "it" : "them", " out");
    if (!categories.empty()) {
      message += concat(", or --categorical ", header_.as_flag_value(categories),
                        others.empty() ? "" : " --exclude " + header_.as_flag_value(others),
                        " to use what has few levels");
      if (selection_.label.empty()) message += ". --label colors the plots by a column";
    }
    if (is_one && others == Positions{0} && selection_.label.empty()) {
      message += " or, if it names the features and each other column is a sample, --transpose";
    }
    if (gap > 0 && missing_ == Missing::refuse) {
      message +=
          concat(". Values are missing too, as on line ", gap, ": add --drop-missing or --missing estimate");
    }
    fail(message);
  }

  void refuse_repeated_names(const Positions& features) const {
    std::vector<bool> seen(header_.size());
    for (const std::size_t j : features) {
      if (!header_.is_repeated(j)) continue;
      const std::size_t first = header_.namesakes(j).front();
      if (seen[first]) {
        fail("columns ", first + 1, " and ", j + 1, " are both named ", in_quotes(header_.spelling(j)),
             ". Give --exclude ", j + 1, " to leave one out, or --features ", header_.as_flag_value(features),
             " to use all");
      }
      seen[first] = true;
    }
  }

  const RecordStream& stream_;
  const Header& header_;
  const Selection& selection_;
  Missing missing_;
  std::vector<Use> uses_;
  ChosenColumns chosen_;
};

}  // namespace cli
