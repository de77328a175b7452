#include "csv/table.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "csv/levels.hpp"
#include "csv/record_stream.hpp"

namespace cli {

class Table::Pass {
 public:
  Pass(const Source& source, const ReadOptions& options, const std::vector<std::string>& expected_names)
      : stream_(source, options, expected_names), options_(options) {}

  const Header& header() const { return stream_.header(); }
  const Schema& schema() const { return chosen_.schema; }
  const std::vector<std::size_t>& gaps() const { return gaps_; }

  void use(ChosenColumns chosen, bool for_fit) {
    chosen_ = std::move(chosen);
    for_fit_ = for_fit;
    for (const Column& column : schema().columns) {
      fields_.push_back(
          {header().find(column.name), features_, column.categorical ? categories_.size() : numeric});
      if (column.categorical)
        categories_.push_back({Levels(column.name, options_.exact_labels), {}, nullptr});
      features_ += column.features();
    }
    if (!schema().label.empty()) {
      label_position_ = header().find(schema().label);
      labels_.emplace(schema().label, options_.exact_labels);
    }
  }

  bool read(Rows& rows) {
    gaps_.clear();
    rows.features = features_;
    const auto* records = stream_.next();
    if (records == nullptr) {
      if (kept_ > 0 || !for_fit_) return false;
      if (dropped_ > 0)
        fail("every row has a missing value, as in ", first_drop_, "; --exclude leaves out a column");
      fail("there are no rows below the header on line ", stream_.dialect().header_line);
    }
    for (const Record& record : *records) {
      check_shape(record);
      if (!append(record, *records, rows)) gaps_.push_back(rows.count);
    }
    return true;
  }

  /// Reads to the end, and returns the columns with the levels of the categorical ones.
  ChosenColumns find_levels() {
    for (Rows rows; read(rows); rows.clear()) {
    }
    ChosenColumns complete = chosen_;
    for (std::size_t c = 0; c < fields_.size(); ++c) {
      if (fields_[c].category == numeric) continue;
      const auto& seen = categories_[fields_[c].category].seen;
      complete.schema.columns[c].levels.assign(seen.begin(), seen.end());
    }
    return complete;
  }

  std::vector<std::string> notes() const {
    std::vector<std::string> notes;
    if (stream_.title_rows() > 0) {
      notes.push_back(concat("Skipped ", counted(stream_.title_rows(), "row"),
                             " above the table, which starts on line ", stream_.dialect().header_line, "."));
    }
    if (!chosen_.unclaimed.empty() && chosen_.unclaimed.front() == 0) {
      notes.emplace_back("Skipped the first column: it has no name, so it is taken for an index.");
    }
    if (dropped_ > 0) {
      notes.push_back(concat(for_fit_ ? "Dropped " : "Left blank ", counted(dropped_, "row"),
                             " with a missing value, the first at ", first_drop_, "."));
    }
    return notes;
  }

 private:
  static constexpr std::size_t numeric = static_cast<std::size_t>(-1);

  struct Field {
    std::size_t position;  ///< In the file's row.
    std::size_t feature;   ///< The first of the column's features.
    std::size_t category;  ///< An index into `categories_`, or `numeric`.
  };

  struct Category {
    Levels levels;
    std::set<std::string> seen;  ///< In the rows that were kept.
    const std::string* current;
  };

  std::string place(const Record& record, std::size_t position) const {
    return concat("line ", record.line, ", column ", in_quotes(header().name(position)));
  }

  void check_shape(const Record& record) const {
    const char separator = stream_.dialect().separator;
    if (record.size < header().extent() || record.extent() > header().size()) {
      fail("line ", record.line, ", which starts with ", in_quotes(record[0]), ", has ",
           counted(record.size, "cell"), " where the table has ", counted(header().size(), "column"),
           record.size > header().size() ? "; a cell that holds the separator needs quotes" : "");
    }
    if (record.spans_lines) {
      const std::string_view content = record.content();
      const auto swallowed = static_cast<std::size_t>(std::count(content.begin(), content.end(), separator));
      if (swallowed + 1 >= header().extent()) {
        fail("line ", record.line,
             ": a quoted cell runs on over what looks like the next row; is a quote missing?");
      }
    }
    for (const std::size_t j : chosen_.unclaimed) {
      if (j == 0 || record[j].empty()) continue;
      fail("line ", record.line, " has ", in_quotes(record[j]), " in column ", j + 1,
           ", which has no name. Name it, or give --exclude ", j + 1);
    }
  }

  /// False if the row is dropped. `block` is the records around it.
  bool append(const Record& record, const std::vector<Record>& block, Rows& rows) {
    const std::size_t start = rows.values.size();
    rows.values.resize(start + features_);
    double* const row = rows.values.data() + start;
    const char decimal = stream_.dialect().decimal;
    std::optional<std::size_t> missing;

    for (const Field& field : fields_) {
      const std::string_view cell = record[field.position];
      if (field.category != numeric) {
        Category& category = categories_[field.category];
        category.current = &category.levels.of(cell, record.line);
        if (category.current->empty()) missing = missing.value_or(field.position);
      } else if (!read_number(cell, decimal, row[field.feature])) {
        if (!is_missing(cell)) refuse_text(record, field.position, block);
        missing = missing.value_or(field.position);
      }
    }
    const std::string* label = labels_ ? &labels_->of(record[label_position_], record.line) : nullptr;
    if (label != nullptr && label->empty()) missing = missing.value_or(label_position_);

    if (missing) {
      drop(record, *missing);
      rows.values.resize(start);
      return false;
    }
    if (!categories_.empty()) set_indicators(record, row);
    if (label != nullptr) rows.labels.push_back(*label);
    rows.lines.push_back(record.line);
    ++rows.count;
    ++kept_;
    return true;
  }

  void set_indicators(const Record& record, double* row) {
    for (std::size_t c = 0; c < fields_.size(); ++c) {
      if (fields_[c].category == numeric) continue;
      Category& category = categories_[fields_[c].category];
      const Column& column = schema().columns[c];
      if (column.levels.empty()) {
        category.seen.insert(*category.current);
        continue;
      }
      const auto level = std::lower_bound(column.levels.begin(), column.levels.end(), *category.current);
      if (level == column.levels.end() || *level != *category.current) {
        fail(place(record, fields_[c].position), ": ", in_quotes(*category.current),
             " is new to the model, which knows ", listed(column.levels, in_quotes));
      }
      const auto k = static_cast<std::size_t>(level - column.levels.begin());
      if (k >= column.first_indicator()) row[fields_[c].feature + k - column.first_indicator()] = 1;
    }
  }

  void drop(const Record& record, std::size_t position) {
    if (!options_.drop_missing) {
      const bool is_label = labels_ && position == label_position_;
      const bool may_be_a_level = is_label && !record[position].empty();
      fail(place(record, position), ": the value is missing (", in_quotes(record[position]),
           "). --drop-missing leaves out such rows",
           may_be_a_level          ? ", and --exact-labels takes this for a class"
           : for_fit_ && !is_label ? ", and --exclude a column"
                                   : "");
    }
    if (dropped_++ == 0) first_drop_ = place(record, position);
  }

  [[noreturn]] void refuse_text(const Record& record, std::size_t position,
                                const std::vector<Record>& block) const {
    const std::string_view cell = record[position];
    const std::string& name = header().name(position);
    const auto has_number = [position](const Record& other) { return is_number(other[position]); };
    std::string advice;
    if (normalized(cell) == name) {
      advice = "; the header is repeated here";
    } else if (is_number(cell)) {
      advice =
          concat(" with a decimal ", stream_.dialect().decimal == '.' ? "point" : "comma",
                 ". Give --decimal if the file uses the other mark; thousands separators must be removed");
    } else if (for_fit_ && kept_ == 0 && std::none_of(block.begin(), block.end(), has_number)) {
      advice = concat(". The column holds text: give ", labels_ ? "" : "--label, ",
                      "--exclude or --categorical ", in_quotes(name));
    } else if (kept_ + dropped_ == 0 && count_numbers(record) == 0) {
      advice =
          ". If this row holds units or names, remove it: one line of names must stand right above the data";
    }
    fail(place(record, position), ": ", in_quotes(cell), " is not a finite number", advice);
  }

  RecordStream stream_;
  ReadOptions options_;
  ChosenColumns chosen_;
  bool for_fit_ = false;
  std::vector<Field> fields_;
  std::vector<Category> categories_;
  std::size_t features_ = 0;
  std::optional<Levels> labels_;
  std::size_t label_position_ = 0;
  std::vector<std::size_t> gaps_;
  std::int64_t kept_ = 0;
  std::int64_t dropped_ = 0;
  std::string first_drop_;
};

Table::Table(Source& source, const ReadOptions& options, const Selection& selection) {
  std::vector<std::string> expected_names;
  if (!selection.label.empty()) expected_names.push_back(selection.label);
  if (!selection.categorical.empty()) source.hold();

  pass_ = std::make_unique<Pass>(source, options, expected_names);
  pass_->use(choose_columns(pass_->header(), selection), true);
  if (selection.categorical.empty()) return;

  ChosenColumns with_levels = pass_->find_levels();
  pass_ = std::make_unique<Pass>(source, options, expected_names);
  pass_->use(std::move(with_levels), true);
}

Table::Table(const Source& source, const ReadOptions& options, const Schema& schema) {
  std::vector<std::string> names;
  for (const Column& column : schema.columns) names.push_back(column.name);
  pass_ = std::make_unique<Pass>(source, options, names);
  pass_->use({schema, {}}, false);
}

Table::~Table() = default;

const Schema& Table::schema() const { return pass_->schema(); }
bool Table::read(Rows& rows) { return pass_->read(rows); }
const std::vector<std::size_t>& Table::gaps() const { return pass_->gaps(); }
std::vector<std::string> Table::notes() const { return pass_->notes(); }

}  // namespace cli
