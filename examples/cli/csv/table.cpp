#include "csv/table.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <set>

#include "csv/columns.hpp"
#include "csv/levels.hpp"
#include "csv/number_reader.hpp"
#include "csv/totals.hpp"
#include "csv/transpose.hpp"

namespace cli {

class Table::Pass {
 public:
  enum class Purpose { fit, judge, apply };

  Pass(const DataFile& file, Purpose purpose, const std::vector<std::string>& expected_names)
      : stream_(file.source, file.options, expected_names),
        options_(file.options),
        purpose_(purpose),
        file_notes_(file.notes),
        next_line_(stream_.dialect().data_line) {}

  const RecordStream& stream() const { return stream_; }
  const Schema& schema() const { return chosen_.schema; }
  const std::vector<Gap>& gaps() const { return gaps_; }

  void use(ChosenColumns chosen) {
    chosen_ = std::move(chosen);
    const NumberReader numbers(stream_.dialect(), stream_.marks());
    for (std::size_t c = 0; c < schema().columns.size(); ++c) {
      const Column& column = schema().columns[c];
      const Place place{header().find(column.name), features_, c};
      if (column.categorical)
        categories_.push_back(
            {place, Levels(column.name, stream_.marks(), options_.exact_labels), {}, nullptr});
      if (!column.categorical) numbers_.push_back({place, numbers});
      if (!column.function.empty()) functions_.push_back(place);
      features_ += column.features();
    }
    const auto words = [this](const std::string& name, std::size_t most) {
      return Words{header().find(name), Levels(name, stream_.marks(), options_.exact_labels, most)};
    };
    if (!schema().label.empty()) labels_ = words(schema().label, Levels::max_levels);
    if (!schema().groups.empty()) groups_ = words(schema().groups, Levels::max_groups);
    if (!schema().weights.empty()) weights_ = header().find(schema().weights);
    for (const std::string& name : schema().kept) kept_.push_back(header().find(name));
  }

  bool read(Rows& rows) {
    gaps_.clear();
    rows.features = features_;
    const auto* records = stream_.next();
    if (records == nullptr) {
      if (taken_ > 0 || purpose_ == Purpose::apply) return false;
      if (dropped_.count > 0) {
        fail("every row has a missing value, as in ", dropped_.first, "; --exclude leaves out a column");
      }
      if (weightless_.count > 0) fail("every weight is 0");
      fail("there are no rows below the header on line ", stream_.dialect().header_line);
    }
    for (const Record& record : *records) {
      if (purpose_ == Purpose::apply && header().size() == 1) add_blank_lines_before(record, rows);
      if (record.extent() > 0) {
        check_shape(record);
        append(record, rows);
      } else if (purpose_ == Purpose::apply) {
        add_empty_row(record, rows);
      }
    }
    return true;
  }

  /// Reads to the end, and returns the columns with the levels of the categorical ones.
  ChosenColumns find_levels() {
    for (Rows rows; read(rows); rows.clear()) {
    }
    ChosenColumns complete = chosen_;
    for (const Category& category : categories_) {
      Column& column = complete.schema.columns[category.place.column];
      if (category.seen.empty()) fail("column ", in_quotes(column.name), " has no values; give --exclude");
      column.levels.assign(category.seen.begin(), category.seen.end());
    }
    return complete;
  }

  std::vector<std::string> notes() const {
    std::vector<std::string> notes = file_notes_;
    if (stream_.title_rows() > 0) {
      notes.push_back(concat("Skipped ", counted(stream_.title_rows(), "row"),
                             " above the table, which starts on line ", stream_.dialect().header_line, "."));
    }
    notes.insert(notes.end(), chosen_.notes.begin(), chosen_.notes.end());
    totals_.add_note(notes);
    std::map<std::string, std::vector<std::string>> by_unit;
    for (const Number& number : numbers_) {
      by_unit[number.reader.unit().value_or("")].push_back(header().name(number.place.position));
    }
    for (const auto& [unit, names] : by_unit) {
      if (unit.empty()) continue;
      notes.push_back(
          concat(unit == truth_unit ? "Read TRUE as 1 and FALSE as 0" : "Dropped the sign " + unit, " in ",
                 listed(names, in_quotes), "."));
    }
    const auto note = [&notes](const Tally& tally, const char* verb, const char* noun, const char* which) {
      if (tally.count > 0)
        notes.push_back(concat(verb, counted(tally.count, noun), which, ", the first at ", tally.first, "."));
    };
    note(dropped_, purpose_ == Purpose::apply ? "Left blank " : "Dropped ", "row", " with a missing value");
    note(weightless_, "Dropped ", "row", " of weight 0");
    note(estimated_, "Estimated ", "missing value", "");
    return notes;
  }

 private:
  struct Place {
    std::size_t position;  ///< In the file's row.
    std::size_t feature;   ///< The first of the column's features.
    std::size_t column;    ///< In the schema.
  };

  struct Number {
    Place place;
    NumberReader reader;
  };

  struct Category {
    Place place;
    Levels levels;
    std::set<std::string> seen;  ///< In the rows that were taken.
    const std::string* current;
  };

  struct Words {
    std::size_t position;
    Levels levels;
  };

  struct Tally {
    std::int64_t count = 0;
    std::string first;
  };

  static constexpr double hole = std::numeric_limits<double>::quiet_NaN();

  const Header& header() const { return stream_.header(); }

  std::string where(const Record& record, std::size_t position) const {
    return concat("line ", record.line, ", column ", in_quotes(header().name(position)));
  }

  void add_to(Tally& tally, std::size_t count, const Record& record, std::size_t position) const {
    if (tally.count == 0) tally.first = where(record, position);
    tally.count += static_cast<std::int64_t>(count);
  }

  void check_shape(const Record& record) const {
    stream_.check_shape(record);
    for (const std::size_t j : chosen_.unclaimed) {
      if (j == 0 || record[j].empty()) continue;
      fail("line ", record.line, " has ", in_quotes(record[j]), " in column ", j + 1,
           ", which has no name. Name it, or give --exclude ", header().as_flag_value({j}));
    }
  }

  /// In a table of one column, a blank line is a row with an empty cell.
  void add_blank_lines_before(const Record& record, Rows& rows) {
    for (; next_line_ < record.line; ++next_line_)
      add_empty_row({nullptr, nullptr, 0, next_line_, false}, rows);
    const std::string_view content = record.content();
    next_line_ = record.line + 1 + std::count(content.begin(), content.end(), '\n');
  }

  /// Spreadsheets leave such rows behind, so they are never refused.
  void add_empty_row(const Record& record, Rows& rows) {
    if (options_.missing == Missing::estimate) return append(record, rows);
    leave_out(record, header().find(schema().columns.front().name), rows);
  }

  void append(const Record& record, Rows& rows) {
    const std::size_t start = rows.values.size();
    rows.values.resize(start + features_);
    double* const row = rows.values.data() + start;
    holes_.clear();
    for (Number& number : numbers_) {
      double& value = row[number.place.feature];
      if (!number.reader.read_plain(record[number.place.position], value)) read_slowly(record, number, value);
    }
    if (is_total(record, row)) return rows.values.resize(start);
    for (Category& category : categories_) {
      category.current = &category.levels.of(record[category.place.position], record.line);
      if (category.current->empty()) holes_.push_back(category.place.position);
    }

    std::optional<std::size_t> lacking;  // What no estimate stands in for.
    if (!holes_.empty() && options_.missing != Missing::estimate) lacking = holes_.front();
    const auto word = [&](std::optional<Words>& words) {
      const std::string* found = words ? &words->levels.of(record[words->position], record.line) : nullptr;
      if (found != nullptr && found->empty() && !lacking) lacking = words->position;
      return found;
    };
    const std::string* label = word(labels_);
    const std::string* group = word(groups_);
    const std::optional<double> weight = weights_ ? read_weight(record, *weights_) : std::nullopt;
    if (weights_ && !weight && !lacking) lacking = weights_;
    if (lacking) {
      if (options_.missing == Missing::refuse) refuse_missing(record, *lacking);
      rows.values.resize(start);
      return leave_out(record, *lacking, rows);
    }

    if (weight == 0.0) {
      rows.values.resize(start);
      return add_to(weightless_, 1, record, weights_.value_or(0));
    }

    if (!holes_.empty()) add_to(estimated_, holes_.size(), record, holes_.front());
    for (const Place& place : functions_) take_function(record, place, row[place.feature]);
    for (Category& category : categories_) set_indicators(record, category, row + category.place.feature);
    if (label != nullptr) rows.labels.push_back(*label);
    if (group != nullptr) rows.groups.push_back(*group);
    if (weight) rows.weights.push_back(*weight);
    if (!kept_.empty()) rows.kept.push_back(kept_cells(record));
    rows.lines.push_back(record.line);
    ++rows.count;
    ++taken_;
  }

  /// A model answers for every row, and a class may have any name.
  bool is_total(const Record& record, const double* row) {
    if (purpose_ == Purpose::apply || numbers_.empty() || numbers_.front().place.position == 0) return false;
    if (labels_ && labels_->position == 0) return false;
    return totals_.is_total(record[0], row[numbers_.front().place.feature], record.line);
  }

  void read_slowly(const Record& record, Number& number, double& value) {
    const std::size_t position = number.place.position;
    const bool is_first = !number.reader.unit();
    const NumberReader::Result result = number.reader.read(record[position], value);
    if (result == NumberReader::Result::text) refuse_text(record, position);
    if (result == NumberReader::Result::missing) {
      value = hole;
      return holes_.push_back(position);
    }
    const std::string unit = number.reader.unit().value_or("");
    if (result == NumberReader::Result::other_unit) {
      fail(where(record, position), ": ", in_quotes(record[position]), " is unlike the ", unit_phrase(unit),
           " above it; write the whole column one way");
    }
    if (!is_first) return;
    std::string& known = chosen_.schema.columns[number.place.column].unit;
    if (purpose_ == Purpose::fit) known = unit;
    if (!are_compatible(known, unit)) {
      fail(where(record, position), ": ", in_quotes(record[position]), " is unlike the ", unit_phrase(known),
           " that the model was fitted to; write the column that way");
    }
  }

  std::optional<double> read_weight(const Record& record, std::size_t position) const {
    const std::string_view cell = record[position];
    double weight = 0;
    const auto result = NumberReader(stream_.dialect(), stream_.marks()).read(cell, weight);
    if (result == NumberReader::Result::missing) return std::nullopt;
    if (result == NumberReader::Result::text || weight < 0)
      fail(where(record, position), ": ", in_quotes(cell), " is not a weight of 0 or more");
    return weight;
  }

  void take_function(const Record& record, const Place& place, double& value) const {
    if (std::find(holes_.begin(), holes_.end(), place.position) != holes_.end()) return;
    const bool is_root = schema().columns[place.column].function == "sqrt";
    if (value < 0 || (value == 0 && !is_root)) {
      fail(where(record, place.position), ": ", in_quotes(record[place.position]), " has no ",
           is_root ? "square root" : "logarithm; --log takes only positive values, and --sqrt zeros too");
    }
    value = is_root ? std::sqrt(value) : std::log(value);
  }

  void set_indicators(const Record& record, Category& category, double* indicators) const {
    const Column& column = schema().columns[category.place.column];
    const std::string& current = *category.current;
    if (current.empty()) {
      std::fill_n(indicators, column.features(), hole);
    } else if (column.levels.empty()) {
      category.seen.insert(current);
    } else {
      const auto level = std::lower_bound(column.levels.begin(), column.levels.end(), current);
      if (level == column.levels.end() || *level != current) {
        fail(where(record, category.place.position), ": ", in_quotes(current),
             " is new to the model, which knows ", listed(column.levels, in_quotes));
      }
      const auto k = static_cast<std::size_t>(level - column.levels.begin());
      if (k >= column.first_indicator()) indicators[k - column.first_indicator()] = 1;
    }
  }

  std::string kept_cells(const Record& record) const {
    std::string cells;
    for (const std::size_t j : kept_) cells += text_cell(std::string(record[j])) + ',';
    return cells;
  }

  void leave_out(const Record& record, std::size_t position, const Rows& rows) {
    add_to(dropped_, 1, record, position);
    if (purpose_ == Purpose::apply) gaps_.push_back({rows.count, kept_cells(record)});
  }

  [[noreturn]] void refuse_missing(const Record& record, std::size_t position) const {
    const bool is_feature = !holes_.empty();
    const bool may_be_a_class =
        !is_feature && labels_ && position == labels_->position && !record[position].empty();
    fail(where(record, position), ": the value is missing (", in_quotes(record[position]),
         "). --drop-missing leaves out such rows",
         is_feature       ? ", and --missing estimate uses the values that they have"
         : may_be_a_class ? ", and --exact-labels takes this for a class"
                          : "");
  }

  /// Whether most of a row's filled cells are words where numbers should be.
  bool is_second_header(const Record& record) const {
    std::ptrdiff_t balance = 0;
    for (const Number& number : numbers_) {
      const std::string_view cell = record[number.place.position];
      if (!stream_.marks().has(cell)) balance += is_value(cell) || has_thousands(cell) ? -1 : 1;
    }
    return balance > 0;
  }

  /// 3.9cm and (12) are measurements in need of repair, but <0.5 stands for one that is missing.
  static bool may_be_a_mark(std::string_view word) {
    return word.find_first_of("<>") == 0 || word.find_first_of("0123456789") == std::string_view::npos;
  }

  /// One --na for this word, and for each other that the first rows have among their numbers.
  std::string flags_for_marks(std::string_view word) const {
    std::set<std::string> words{std::string(word)};
    for (const std::string& other : chosen_.stray_words) {
      if (words.size() < most_listed && may_be_a_mark(other)) words.insert(other);
    }
    std::string flags;
    for (const std::string& mark : words)
      flags += (mark[0] == '-' ? " --na=" : " --na ") + shell_word(shortened(mark, 60));
    return flags;
  }

  [[noreturn]] void refuse_text(const Record& record, std::size_t position) const {
    const std::string_view cell = record[position];
    std::string advice;
    if (normalized(cell) == header().spelling(position)) {
      advice = "; the header is repeated here";
    } else if (is_value(cell) || has_thousands(cell)) {
      advice = concat(
          " with a decimal ", stream_.dialect().decimal == '.' ? "point" : "comma",
          ". Give --decimal point or --decimal comma, whichever the file uses; thousands separators are "
          "then read too");
    } else if (taken_ + dropped_.count == 0 && is_second_header(record)) {
      const std::vector<Record>& first = stream_.first_records();
      const auto data = std::find_if(first.begin(), first.end(), [this](const Record& row) {
        return row.extent() > 0 && !is_second_header(row);
      });
      advice = concat(". If this row holds units or more names, ",
                      options_.transpose
                          ? "give --exclude with the name of its column in the file"
                          : concat("give --data-line ", data == first.end() ? record.line + 1 : data->line));
    } else if (may_be_a_mark(cell)) {
      advice = ". If it marks a missing value, give" + flags_for_marks(cell) +
               (options_.missing == Missing::refuse ? ", with --drop-missing or --missing estimate" : "");
    }
    fail(where(record, position), ": ", in_quotes(cell), " is not a finite number", advice);
  }

  RecordStream stream_;
  ReadOptions options_;
  Purpose purpose_;
  std::vector<std::string> file_notes_;
  std::int64_t next_line_;
  ChosenColumns chosen_;
  std::size_t features_ = 0;
  std::vector<Number> numbers_;
  std::vector<Category> categories_;
  std::vector<Place> functions_;
  std::optional<Words> labels_;
  std::optional<Words> groups_;
  std::optional<std::size_t> weights_;
  Positions kept_;
  Positions holes_;  ///< Of the current row's features.
  std::vector<Gap> gaps_;
  std::int64_t taken_ = 0;
  Totals totals_;
  Tally dropped_;
  Tally weightless_;
  Tally estimated_;
};

namespace {

std::vector<std::string> names_of(const std::vector<Column>& columns) {
  std::vector<std::string> names;
  for (const Column& column : columns) names.push_back(column.name);
  return names;
}

}  // namespace

DataFile open_data(Source source, const ReadOptions& options, const std::vector<std::string>& excluded) {
  DataFile file{std::move(source), options, {}, excluded};
  if (options.transpose) blaming(file.source.name(), [&] { Transposer(file).run(); });
  return file;
}

Table::Table(DataFile& file, Selection selection) {
  selection.excluded = file.excluded;
  std::vector<std::string> expected_names;
  if (!selection.label.empty()) expected_names.push_back(selection.label);
  if (!selection.categorical.empty()) file.source.hold();

  pass_ = std::make_unique<Pass>(file, Pass::Purpose::fit, expected_names);
  pass_->use(ColumnChooser(pass_->stream(), selection, file.options.missing).choose());
  if (selection.categorical.empty()) return;

  ChosenColumns with_levels = pass_->find_levels();
  pass_ = std::make_unique<Pass>(file, Pass::Purpose::fit, expected_names);
  pass_->use(std::move(with_levels));
}

Table::Table(const DataFile& file, const Schema& schema) {
  std::vector<std::string> names = names_of(schema.columns);
  if (!schema.label.empty()) names.push_back(schema.label);
  pass_ = std::make_unique<Pass>(file, Pass::Purpose::judge, names);
  pass_->use({schema, {}, {}});
}

Table::Table(const DataFile& file, const std::vector<Column>& columns, const std::vector<std::string>& kept)
    : pass_(std::make_unique<Pass>(file, Pass::Purpose::apply, names_of(columns))) {
  const Header& header = pass_->stream().header();
  pass_->use({{columns, "", "", "", names_of(header, header.find_all(kept).all)}, {}, {}});
}

Table::~Table() = default;

const Schema& Table::schema() const { return pass_->schema(); }
bool Table::read(Rows& rows) { return pass_->read(rows); }
const std::vector<Gap>& Table::gaps() const { return pass_->gaps(); }
std::vector<std::string> Table::notes() const { return pass_->notes(); }

}  // namespace cli
