#include "report/page.hpp"

#include <map>

#include "report/accuracy_plots.hpp"
#include "report/bar_plots.hpp"
#include "report/confusion.hpp"
#include "report/scatter_plot.hpp"
#include "report/scree_plot.hpp"
#include "report/spectrum_plot.hpp"
#include "report/style.hpp"

namespace cli {
namespace {

/// A table that needs more pixels than a card of half the page has takes the whole width.
constexpr double half_page_card = 520;

std::string title(const Analysis& analysis) {
  const std::map<std::string, std::string> titles{{"pca", "Principal component analysis"},
                                                  {"lda", "Linear discriminant analysis"},
                                                  {"qda", "Quadratic discriminant analysis"},
                                                  {"mda", "Mixture discriminant analysis"}};
  return titles.at(analysis.method);
}

/// The file, and how the model was fitted.
std::string subtitle(const Analysis& analysis) {
  std::string html = escaped(analysis.source);
  for (const std::string& setting : analysis.settings) html += " · " + unbroken(setting);
  return html;
}

/// "150 rows" becomes a large 150 above a small "rows".
std::string headline(const std::string& phrase) {
  const std::size_t space = phrase.find(' ');
  return concat("<div><dt>", escaped(phrase.substr(space + 1)), "</dt><dd>", phrase.substr(0, space),
                "</dd></div>");
}

std::string accuracy_headlines(const Confusion& confusion) {
  const auto& by_weight = confusion.weighted_accuracy;
  return headline(concat(percent_right(confusion.accuracy), " correct on ", confusion.basis,
                         by_weight ? ", unweighted" : "",
                         confusion.validated ? ", validated" : ", not validated")) +
         headline(percent_right(confusion.baseline) + " by always naming the largest class") +
         (by_weight ? headline(percent_right(*by_weight) + " correct by weight") : "");
}

/// For a classifier, the analysis' noise thresholds would be those of a step, which no figure shows.
std::optional<std::size_t> components_above_noise(const Analysis& analysis) {
  if (analysis.confusion || !analysis.components_above_noise) return std::nullopt;
  return static_cast<std::size_t>(*analysis.components_above_noise);
}

std::string headlines(const Analysis& analysis) {
  const auto& confusion = analysis.confusion;
  const bool tests_other_rows = confusion && confusion->total != analysis.rows;
  std::string html = headline(counted(analysis.rows, "row") + (tests_other_rows ? " fitted" : "")) +
                     headline(counted(analysis.features.size(), "feature"));
  if (!analysis.classes.empty()) html += headline(counted(analysis.classes.size(), "class"));
  if (tests_other_rows) html += headline(counted(confusion->total, "row") + " tested");
  if (confusion) html += accuracy_headlines(*confusion);
  if (const auto count = components_above_noise(analysis))
    html += headline(counted(*count, "component") + " above noise");
  return "<dl>" + html + "</dl>";
}

/// A link to the section `id`, with its first sentence or the start of that.
std::string alert(const char* id, const char* noun, const std::vector<std::string>& sentences) {
  constexpr double most_pixels = 700;  // One line on a desktop, and three on a phone.
  if (sentences.empty()) return "";
  const std::size_t stop = sentences[0].find(". ");
  const std::string first = stop == std::string::npos ? sentences[0] : sentences[0].substr(0, stop + 1);
  const std::string start =
      text_width(first) <= most_pixels ? first : cut_to(first, most_pixels, false) + "…";
  return concat("<a href='#", id, "'><b>", counted(sentences.size(), noun), ":</b> ", prose(start),
                " <u>Read on ↓</u></a>");
}

std::string alerts(const Analysis& analysis) {
  const std::string links =
      alert("findings", "finding", analysis.findings.value_or(std::vector<std::string>())) +
      alert("notes", "note", analysis.notes);
  return links.empty() ? "" : "<nav class='alerts'>" + links + "</nav>";
}

std::string legend(const std::vector<std::string>& classes, const std::vector<std::string>& tags) {
  if (classes.empty()) return "";
  if (classes.size() > most_marked_classes) {
    return concat("<p class='legend'>Colors and markers tell at most ", most_marked_classes,
                  " classes apart, so the plots draw all rows alike.</p>");
  }
  std::string html = "<ul class='legend'>";
  for (std::size_t k = 0; k < classes.size(); ++k) {
    html += concat("<li><svg viewBox='-4.5 -4.5 9 9'><path fill='", color(k), "' d='M0 0", marker(k),
                   "'/></svg>", escaped(keyed(tags[k], classes[k])), "</li>");
  }
  return html + "</ul>";
}

std::string list(const std::vector<std::string>& sentences) {
  std::string html;
  for (const std::string& sentence : sentences) html += "<li>" + prose(sentence) + "</li>";
  return html.empty() ? html : "<ul>" + html + "</ul>";
}

std::string section(const std::string& heading, const std::vector<std::string>& sentences,
                    const char* id = nullptr) {
  if (sentences.empty()) return "";
  return concat(id ? concat("<section id='", id, "'>") : "<section>", "<h2>", heading, "</h2>",
                list(sentences), "</section>\n");
}

/// `body` and `more` are HTML.
std::string figure(const std::string& heading, const std::string& body, const std::string& caption,
                   const char* style = nullptr, const std::string& more = "") {
  return concat(style ? concat("<figure class='", style, "'>") : "<figure>", "<h2>", escaped(heading),
                "</h2>", body, "<figcaption>", prose(caption), more, "</figcaption></figure>\n");
}

std::string confusion_figure(const Confusion& confusion, const std::vector<std::string>& classes,
                             const std::vector<std::string>& tags) {
  const std::string errors = concat(counted(confusion.errors, "error"), " in ",
                                    counted(confusion.total, "row"), ", on ", confusion.basis);
  const std::string pairs = list(confused_pairs(confusion.counts, classes));
  if (classes.size() > most_marked_classes) {
    return figure(
        "Confusion matrix", "",
        concat(errors, ". A matrix of over ", most_marked_classes, " classes is given only by --json."),
        nullptr, pairs);
  }
  const Grid grid = confusion_grid(confusion.counts, classes, tags);
  const GridLayout layout(grid);
  const bool is_roomy = classes.size() <= 6 && layout.width() <= narrowest_card;
  const char* style = layout.width() > half_page_card ? "wide" : is_roomy ? "roomy" : nullptr;
  return figure("Confusion matrix", layout.html(),
                errors + ". A row is an actual class, and a column a predicted one.", style, pairs);
}

std::string roc_figure(const Roc& roc, const std::string& basis) {
  return figure("ROC curve", roc_plot(roc),
                concat("The area under the curve is ", with_commas(roc.area, 4), ", on ", basis,
                       ". The positive class is “", roc.positive, "”. The dashed line is chance."));
}

std::string calibration_figure(const Confusion& confusion) {
  double rows = 0;
  double claimed = 0;
  double right = 0;
  for (const CalibrationBin& bin : confusion.calibration) {
    rows += static_cast<double>(bin.rows);
    claimed += static_cast<double>(bin.rows) * bin.claimed;
    right += static_cast<double>(bin.rows) * bin.observed;
  }
  return figure(
      "Claimed and observed accuracy", calibration_plot(confusion.calibration),
      concat(
          "On ", confusion.basis, ", the predicted class has a mean posterior of ", percent(claimed / rows),
          ", and is right in ", percent_right(right / rows),
          ". A dot is the rows with about the same posterior, and is larger for more of them. Where its 95% "
          "interval lies under the dashed line, the model claims too much."));
}

std::string ranking_figure(const Ranking& ranking, const std::vector<std::string>& features) {
  constexpr std::size_t most_bars = 16;
  constexpr const char* heading = "Features that matter";
  const std::size_t count = ranking.shares.size();
  // After a selection only some features have a share, and they make no curve.
  if (const auto spectrum = count == features.size() ? spectrum_of(features) : std::nullopt) {
    Series curve{"Share (%)", std::vector<double>(count)};
    for (const auto& [feature, share] : ranking.shares) curve.values[feature] = 100 * share;
    return figure(heading, spectrum_plot(*spectrum, features, curve, Scatter::grid_rows), ranking.caption);
  }
  std::vector<std::string> names;
  Series shares;
  for (const auto& [feature, share] : ranking.shares) {
    names.push_back(features[feature]);
    shares.values.push_back(share);
  }
  const std::string cut = concat(" These are the first ", most_bars, " of ", counted(count, "feature"), '.');
  return figure(heading, bar_chart(names, shares, most_bars, [](double share) { return percent(share); }),
                ranking.caption + (count > most_bars ? cut : ""));
}

std::string coefficient_figure(const Coefficients& coefficients) {
  const auto& [heading, caption, features, directions] = coefficients;
  std::string panels;
  if (const auto spectrum = spectrum_of(features)) {
    const bool is_alone = directions.size() == 1;
    for (const Series& direction : directions) {
      panels += "<div>" + spectrum_plot(*spectrum, features, direction, is_alone ? Scatter::grid_rows : 150) +
                "</div>";
    }
    return figure(heading, "<div class='curves'>" + panels + "</div>", caption, is_alone ? nullptr : "wide");
  }
  const std::size_t most_bars = directions.size() > 2 ? 8 : 12;
  for (const Series& direction : directions)
    panels += bar_chart(features, direction, most_bars, three_digits);
  return figure(
      heading, "<div class='panels'>" + panels + "</div>",
      caption + (features.size() > most_bars ? concat(" Each shows its own ", most_bars, " largest.") : ""));
}

std::string scree_figure(const Analysis& analysis) {
  const Scree& scree = analysis.figures.scree;
  const auto standing = components_above_noise(analysis);
  const ScreePlot plot(scree.shares, standing ? analysis.noise_shares : std::vector<double>(), standing);
  return figure("Scree plot", plot.html(), scree.caption + plot.caption());
}

std::string plots(const Analysis& analysis, const std::vector<std::string>& tags) {
  const Figures& figures = analysis.figures;
  const auto& confusion = analysis.confusion;
  std::string html;
  for (const Scatter& scatter : figures.scatters) {
    html += figure(scatter.title, scatter_plot(scatter, tags), scatter.caption);
  }
  if (analysis.ranking) html += ranking_figure(*analysis.ranking, analysis.features);
  if (confusion) html += confusion_figure(*confusion, analysis.classes, tags);
  if (confusion && confusion->roc) html += roc_figure(*confusion->roc, confusion->basis);
  if (confusion && !confusion->calibration.empty()) html += calibration_figure(*confusion);
  if (const auto& histogram = figures.histogram) {
    html += figure("First discriminant", histogram_plot(*histogram, tags), histogram->caption);
  }
  if (!figures.scree.shares.empty()) html += scree_figure(analysis);
  if (figures.coefficients) html += coefficient_figure(*figures.coefficients);
  return html;
}

std::string table_figure(const TextTable& table) {
  Grid grid{table.heads, {}};
  for (const auto& cells : table.rows) {
    auto& row = grid.rows.emplace_back();
    for (const std::string& cell : cells) row.push_back({cell});
    row.resize(grid.heads.size());
  }
  const GridLayout layout(grid);
  return figure(table.title, layout.html(), table.note, layout.width() > half_page_card ? "wide" : nullptr);
}

/// All but the one that a chart has shown.
std::string tables(const Analysis& analysis) {
  const auto& chart = analysis.figures.coefficients;
  std::string html;
  for (const TextTable& table : analysis.tables) {
    if (!chart || chart->title != table.title) html += table_figure(table);
  }
  return html;
}

std::string findings(const Analysis& analysis) {
  if (!analysis.findings) return "";
  return section("Assumptions",
                 analysis.findings->empty() ? std::vector<std::string>{"The check found nothing amiss."}
                                            : *analysis.findings,
                 "findings");
}

std::string selected(const Analysis& analysis) {
  std::string names;
  for (const std::size_t j : analysis.selected) names += (names.empty() ? "" : ", ") + analysis.features[j];
  return names.empty() ? "" : section("Selected features", {"In their order of entry: " + names + '.'});
}

}  // namespace

std::string report_page(const Analysis& analysis) {
  const std::vector<std::string> tags = plot_tags(analysis.classes);
  return concat(
      "<!doctype html>\n<html lang='en'><meta charset='utf-8'>",
      "<meta name='viewport' content='width=device-width,initial-scale=1'>",
      "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none';style-src 'unsafe-inline'\">",
      "<title>", title(analysis), " of ", escaped(analysis.source), "</title><style>", report_style,
      "</style>\n<main><header><h1>", title(analysis), "</h1><p>", subtitle(analysis), "</p></header>",
      headlines(analysis), alerts(analysis), legend(analysis.classes, tags), "<div class='cards'>\n",
      plots(analysis, tags), "</div><div class='cards'>\n", findings(analysis),
      section("The fit", analysis.remarks), selected(analysis),
      section("Notes on the data", analysis.notes, "notes"), tables(analysis),
      section("Not shown", analysis.omissions), "</div></main></html>\n");
}

}  // namespace cli
