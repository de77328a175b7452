#include "csv/suspects.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "csv/writer.hpp"

namespace cli {
namespace {

/// A column of plain numbers. Values outside its fences are far from the rest.
struct Measure {
  const std::string* name;
  std::size_t feature;
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();

  bool is_far(double value) const { return value < low || value > high; }
};

double median_of(std::vector<double>& values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

/// From the distinct values of some rows, so that no code moves the fences, however often it occurs.
void set_fences(Measure& measure, const Rows& rows) {
  constexpr std::size_t enough_rows = 200;
  constexpr std::size_t fewest_values = 5;
  constexpr double far = 15;  // In median absolute deviations: 10 standard deviations of a Gaussian.
  std::vector<double> values;
  for (std::size_t i = 0; i < rows.count; i += rows.count / enough_rows + 1) {
    if (const double value = rows.row(i)[measure.feature]; !std::isnan(value)) values.push_back(value);
  }
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  if (values.size() < fewest_values) return;
  const double center = median_of(values);
  for (double& value : values) value = std::abs(value - center);
  const double reach = far * median_of(values);
  measure.low = center - reach;
  measure.high = center + reach;
}

std::vector<Measure> measures_of(const Rows& rows, const Schema& schema) {
  std::vector<Measure> measures;
  std::size_t feature = 0;
  for (const Column& column : schema.columns) {
    if (!column.categorical) set_fences(measures.emplace_back(Measure{&column.name, feature}), rows);
    feature += column.features();
  }
  return measures;
}

/// A long tail has far values too, but they differ. A code makes up much of those of its column or table.
void note_codes(const Rows& rows, const std::vector<Measure>& measures, std::vector<std::string>& notes) {
  std::map<const Measure*, std::map<double, std::size_t>> by_column;
  std::map<double, std::size_t> overall;
  std::size_t total = 0;
  for (std::size_t i = 0; i < rows.count; ++i) {
    for (const Measure& measure : measures) {
      const double value = rows.row(i)[measure.feature];
      if (!measure.is_far(value)) continue;
      ++by_column[&measure][value];
      ++overall[value];
      ++total;
    }
  }
  std::map<double, std::vector<std::string>> codes;
  for (const auto& [measure, counts] : by_column) {
    std::size_t own = 0;
    for (const auto& entry : counts) own += entry.second;
    for (const auto& [value, count] : counts) {
      // A fraction such as 0.25 or 14.28 is rather a step of an instrument, or a ratio of small counts.
      if (value != std::floor(value) && value > -9 && value < 99) continue;
      const bool rules_column = count >= 3 && (counts.size() <= 2 || 2 * count > own);
      if (rules_column || (overall[value] >= 2 && 3 * overall[value] >= total))
        codes[value].push_back(*measure->name);
    }
  }
  constexpr std::size_t most_codes = 4;  // More are the data's own nature.
  for (const auto& [value, names] : codes) {
    if (codes.size() > most_codes) break;
    std::string code;
    append_number(code, value);
    notes.push_back(concat("The value ", code, " repeats, far from the others in ", listed(names, in_quotes),
                           ". If it marks a missing value, give --na ", code, '.'));
  }
}

/// Whether the first row is far off in most columns, or numbers them.
bool starts_with_names(const Rows& rows, const std::vector<Measure>& measures) {
  constexpr std::size_t fewest_numbered = 4;
  const auto is_evenly_spaced = [&](const double* row) {
    const double step = row[measures[1].feature] - row[measures[0].feature];
    const auto is_uneven = [&](const Measure& a, const Measure& b) {
      return !(std::abs(row[b.feature] - row[a.feature] - step) < 1e-6 * std::abs(step));
    };
    return std::adjacent_find(measures.begin(), measures.end(), is_uneven) == measures.end();
  };
  const auto is_far = [&](const Measure& measure) { return measure.is_far(rows.row(0)[measure.feature]); };
  const auto far = static_cast<std::size_t>(std::count_if(measures.begin(), measures.end(), is_far));
  return (far >= 2 && 2 * far > measures.size()) ||
         (measures.size() >= fewest_numbered && is_evenly_spaced(rows.row(0)) &&
          !is_evenly_spaced(rows.row(1)));
}

/// Values that only rise, or that are all seconds or milliseconds since 1970 in the years 2001 to 2039.
bool is_counter_or_clock(const Rows& rows, std::size_t feature) {
  constexpr std::size_t fewest_rows = 20;
  constexpr double first_second = 1e9;
  constexpr double last_second = 2.2e9;
  const double unit = rows.row(0)[feature] > last_second ? 1000 : 1;
  bool rises = rows.count >= fewest_rows;
  bool is_time = true;
  std::size_t ties = 0;
  for (std::size_t i = 0; i < rows.count && (rises || is_time); ++i) {
    const double value = rows.row(i)[feature];
    is_time = is_time && value > first_second * unit && value < last_second * unit;
    rises = rises && (i == 0 || value >= rows.row(i - 1)[feature]);
    ties += i > 0 && value == rows.row(i - 1)[feature] ? 1U : 0U;
  }
  return is_time || (rises && 10 * ties < rows.count);
}

/// Whole numbers that come in runs and never return (7, 7, 3, 3), or that count up again and again (1, 2, 3,
/// 1, 2, 3).
bool numbers_samples(const Rows& rows, std::size_t feature) {
  constexpr std::size_t fewest_runs = 5;
  constexpr std::size_t fewest_steps = 8;
  const double first = rows.row(0)[feature];
  std::set<double> seen{first};
  bool has_runs = true;
  bool has_cycles = true;
  std::size_t changes = 0;
  std::size_t unit_steps = 0;
  for (std::size_t i = 1; i < rows.count && (has_runs || has_cycles); ++i) {
    const double value = rows.row(i)[feature];
    const double step = value - rows.row(i - 1)[feature];
    if (value != std::floor(value)) return false;
    if (step == 0) continue;
    ++changes;
    unit_steps += step == 1 ? 1U : 0U;
    has_runs = has_runs && seen.insert(value).second;
    has_cycles = has_cycles && (step > 0 || value <= first);
  }
  return has_runs ? changes + 1 >= fewest_runs && 3 * (changes + 1) <= 2 * rows.count
                  : has_cycles && unit_steps >= fewest_steps && 3 * unit_steps >= 2 * changes;
}

}  // namespace

std::vector<std::string> notes_on_suspects(const Rows& rows, const Schema& schema, const Selection& selection,
                                           const ReadOptions& options) {
  std::vector<std::string> notes;
  if (rows.count < 2) return notes;
  const std::vector<Measure> measures = measures_of(rows, schema);
  if (starts_with_names(rows, measures)) {
    notes.push_back(
        options.transpose
            ? "The first observation is unlike the others. If that column of the file describes the "
              "features, give --exclude with its name."
            : concat("The row on line ", rows.lines[0],
                     " is unlike the others. If it is a second row of names, "
                     "give --data-line ",
                     rows.lines[1], '.'));
  }
  note_codes(rows, measures, notes);
  if (!selection.features.empty()) return notes;

  const auto note = [&](const auto& test, const char* what, const char* more) {
    std::vector<std::string> names;
    std::string list;
    for (const Measure& measure : measures) {
      if (!test(rows, measure.feature)) continue;
      list += (names.empty() ? "" : ",") + *measure.name;
      names.push_back(*measure.name);
    }
    // Where many columns follow the rows' order, the file is sorted by what they measure.
    constexpr std::size_t most_columns = 3;
    if (names.empty() || names.size() > most_columns || names.size() == measures.size()) return;
    notes.push_back(concat("The model uses ", listed(names, in_quotes), ", which may ", what,
                           ". If so, give --exclude ", shell_word(list), more, '.'));
  };
  note(is_counter_or_clock, "count the rows or tell the time", "");
  note(numbers_samples, "number the samples",
       schema.groups.empty()
           ? " or, to keep a sample's rows together when a classifier is validated, --groups"
           : "");
  return notes;
}

}  // namespace cli
