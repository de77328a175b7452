#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "csv/text.hpp"

namespace cli {
namespace {

constexpr std::size_t line_width = 100;

/// A sentence, wrapped for a terminal. `mark` starts its first line.
std::string wrapped(const std::string& sentence, const std::string& mark = "") {
  std::istringstream words(sentence);
  std::string done;
  std::string line;
  for (std::string word; words >> word; line += word) {
    if (line.empty()) {
      line = mark;
    } else if (line.size() + word.size() >= line_width) {
      done += std::exchange(line, std::string(mark.size(), ' ')) + '\n';
    } else {
      line += ' ';
    }
  }
  return line.empty() ? done : done + line + '\n';
}

/// Names to the left, numbers to the right.
std::string as_text(const TextTable& table, std::size_t most_rows) {
  std::vector<std::vector<std::string>> rows{table.heads};
  rows.insert(rows.end(), table.rows.begin(), table.rows.end());
  rows.resize(1 + std::min(table.rows.size(), most_rows));
  std::vector<std::size_t> widths(table.heads.size());
  for (const auto& row : rows) {
    for (std::size_t j = 0; j < row.size(); ++j) widths[j] = std::max(widths[j], terminal_width(row[j]));
  }
  std::string text = '\n' + table.title + '\n';
  for (const auto& row : rows) {
    for (std::size_t j = 0; j < row.size(); ++j) {
      const std::string padding(widths[j] - terminal_width(row[j]), ' ');
      text += j == 0 ? row[j] + padding : "  " + padding + row[j];
    }
    text += '\n';
  }
  return text + (table.rows.size() > most_rows ? "... and more, under --details\n" : wrapped(table.note));
}

TextTable table_of(const Ranking& ranking, const std::vector<std::string>& features) {
  TextTable table{"Ranking of the features", {"feature", "share"}, {}, ranking.caption};
  for (const auto& [feature, share] : ranking.shares) {
    if (table.rows.size() < most_tabled_rows) table.rows.push_back({features[feature], percent(share)});
  }
  return table;
}

std::string as_text(const Confusion& confusion, bool details) {
  const bool fits = details || confusion.counts.size() <= brief_rows;
  return concat(
      "\nConfusion matrix on ", confusion.basis, confusion.validated ? "" : ", not validated (see --cv)",
      '\n',
      confusion.table.empty() ? "(too large to print; see --json)\n"
      : fits                  ? confusion.table
                              : "(under --details)\n",
      counted(confusion.errors, "error"), " in ", counted(confusion.total, "row"), ": ",
      percent_right(confusion.accuracy), " correct", confusion.validated ? "" : ", not validated",
      ", against ", percent_right(confusion.baseline), " for always naming ",
      in_quotes(confusion.largest_class), '\n',
      confusion.roc ? "AUC, the area under the ROC curve: " + share_text(confusion.roc->area) + '\n' : "");
}

nlohmann::ordered_json as_json(const Confusion& confusion) {
  nlohmann::ordered_json json{{"basis", confusion.basis},        {"validated", confusion.validated},
                              {"counts", confusion.counts},      {"errors", confusion.errors},
                              {"total", confusion.total},        {"accuracy", confusion.accuracy},
                              {"baseline", confusion.baseline},  {"recall", confusion.recall},
                              {"precision", confusion.precision}};
  if (confusion.weighted_accuracy) json["weighted_accuracy"] = *confusion.weighted_accuracy;
  for (const CalibrationBin& bin : confusion.calibration)
    json["calibration"].push_back({{"claimed", bin.claimed}, {"observed", bin.observed}, {"rows", bin.rows}});
  if (confusion.roc) json["auc"] = confusion.roc->area;
  return json;
}

}  // namespace

std::string as_text(const Analysis& analysis, bool details) {
  const std::size_t most_rows = details ? std::numeric_limits<std::size_t>::max() : brief_rows;
  std::string text = analysis.summary;
  for (const std::string& remark : analysis.remarks) text += wrapped(remark);
  if (analysis.ranking) text += as_text(table_of(*analysis.ranking, analysis.features), most_rows);
  if (analysis.confusion) text += as_text(*analysis.confusion, details);
  for (const TextTable& table : analysis.tables) {
    if (details || !table.is_detail) text += as_text(table, table.is_whole ? table.rows.size() : most_rows);
  }
  for (const std::string& omission : analysis.omissions) text += '\n' + wrapped(omission);
  if (analysis.findings) {
    text +=
        analysis.findings->empty() ? "\nAssumptions: the check found nothing amiss.\n" : "\nAssumptions\n";
    for (const std::string& finding : *analysis.findings) text += wrapped(finding, "- ");
  }
  if (analysis.confusion && !details) text += "\n--details adds the tests and the coefficients.\n";
  return text;
}

std::string as_json(const Analysis& analysis) {
  using Json = nlohmann::ordered_json;
  Json json{{"method", analysis.method}, {"rows", analysis.rows}, {"features", analysis.features}};
  if (analysis.last_features != analysis.features) json["model_features"] = analysis.last_features;
  if (analysis.confusion) {
    json["classes"] = analysis.classes;
    json["confusion"] = as_json(*analysis.confusion);
  }
  if (analysis.components_above_noise) json["components_above_noise"] = *analysis.components_above_noise;
  if (analysis.ranking) {
    for (const auto& [feature, share] : analysis.ranking->shares) {
      json["ranking"].push_back({{"feature", analysis.features[feature]}, {"share", share}});
    }
  }
  for (const std::size_t feature : analysis.selected) json["selected"].push_back(analysis.features[feature]);
  const auto add = [&json](const auto& entries) {
    for (const auto& [name, value] : entries) json[Json::json_pointer('/' + name)] = value;
  };
  add(analysis.numbers);
  add(analysis.vectors);
  add(analysis.matrices);
  if (analysis.findings || analysis.outliers_left_out) json["outlier_lines"] = analysis.outlier_lines;
  if (analysis.findings) json["findings"] = *analysis.findings;
  json["remarks"] = analysis.remarks;
  json["omissions"] = analysis.omissions;
  json["notes"] = analysis.notes;
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';  // A file's name may be any bytes.
}

}  // namespace cli
