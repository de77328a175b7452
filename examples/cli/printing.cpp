#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "phrases.hpp"

namespace cli {
namespace {

/// A list item, wrapped for a terminal.
std::string bullet(const std::string& sentence) {
  constexpr std::size_t width = 100;
  std::istringstream words(sentence);
  std::string done;
  std::string line = "-";
  for (std::string word; words >> word; line += ' ' + word) {
    if (line.size() + word.size() >= width) done += std::exchange(line, " ") + '\n';
  }
  return done + line + '\n';
}

}  // namespace

std::string as_text(const Analysis& analysis) {
  std::string text = analysis.summary;
  if (const auto& confusion = analysis.confusion) {
    text += concat("\nConfusion matrix on ", confusion->basis,
                   confusion->validated ? "" : ", not validated (see --cv)", '\n',
                   analysis.classes.size() <= max_shown_classes ? confusion->table
                                                                : "(too large to print; see --json)\n",
                   counted(confusion->errors, "error"), " in ", counted(confusion->total, "row"), ": ",
                   percent(confusion->accuracy), " correct\n");
  }
  if (analysis.findings) {
    text +=
        analysis.findings->empty() ? "\nAssumptions: the check found nothing amiss.\n" : "\nAssumptions\n";
    for (const std::string& finding : *analysis.findings) text += bullet(finding);
  }
  return text;
}

std::string as_json(const Analysis& analysis) {
  nlohmann::ordered_json json{
      {"method", analysis.method}, {"rows", analysis.rows}, {"features", analysis.features}};
  if (analysis.confusion) json["classes"] = analysis.classes;
  for (const auto& [name, value] : analysis.numbers) json[name] = value;
  for (const auto& [name, value] : analysis.vectors) json[name] = value;
  for (const auto& [name, value] : analysis.matrices) json[name] = value;
  if (const auto& confusion = analysis.confusion) {
    json["confusion"] = {{"basis", confusion->basis},   {"validated", confusion->validated},
                         {"counts", confusion->counts}, {"errors", confusion->errors},
                         {"total", confusion->total},   {"accuracy", confusion->accuracy}};
  }
  if (analysis.findings) json["findings"] = *analysis.findings;
  json["notes"] = analysis.notes;
  return json.dump(2) + '\n';
}

}  // namespace cli
