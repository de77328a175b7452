#include "report/page.hpp"

#include <map>

#include "report/bar_plots.hpp"
#include "report/confusion.hpp"
#include "report/scatter_plot.hpp"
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

/// "150 rows" becomes a large 150 above a small "rows".
std::string headline(const std::string& phrase) {
  const std::size_t space = phrase.find(' ');
  return concat("<div><dt>", escaped(phrase.substr(space + 1)), "</dt><dd>", phrase.substr(0, space),
                "</dd></div>");
}

std::string headlines(const Analysis& analysis) {
  std::string html =
      headline(counted(analysis.rows, "row")) + headline(counted(analysis.features.size(), "feature"));
  if (!analysis.classes.empty()) html += headline(counted(analysis.classes.size(), "class"));
  if (const auto& confusion = analysis.confusion) {
    html += headline(percent_right(confusion->accuracy) + " correct on " + confusion->basis +
                     (confusion->validated ? ", validated" : ", not validated"));
    html += headline(percent_right(confusion->baseline) + " by always naming the largest class");
  }
  return "<dl>" + html + "</dl>";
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
  for (const std::string& sentence : sentences) html += "<li>" + escaped(sentence) + "</li>";
  return html.empty() ? html : "<ul>" + html + "</ul>";
}

std::string section(const std::string& heading, const std::vector<std::string>& sentences) {
  return sentences.empty() ? "" : "<section><h2>" + heading + "</h2>" + list(sentences) + "</section>\n";
}

/// `body` and `more` are HTML.
std::string figure(const std::string& heading, const std::string& body, const std::string& caption,
                   const char* style = nullptr, const std::string& more = "") {
  return concat(style ? concat("<figure class='", style, "'>") : "<figure>", "<h2>", escaped(heading),
                "</h2>", body, "<figcaption>", escaped(caption), more, "</figcaption></figure>\n");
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
  return figure("ROC curve", roc_plot(roc.false_positive_rates, roc.true_positive_rates),
                concat("The area under the curve is ", with_commas(roc.area, 4), ", on ", basis,
                       ". The positive class is “", roc.positive, "”. The dashed line is chance."));
}

std::string ranking_figure(const Ranking& ranking, const std::vector<std::string>& features) {
  constexpr std::size_t most = 16;
  Bars bars;
  for (const auto& [feature, share] : ranking.shares) {
    if (bars.values.size() == most) break;
    bars.features.push_back(features[feature]);
    bars.values.push_back(share);
  }
  const std::string cut =
      concat(" These are the first ", most, " of ", counted(ranking.shares.size(), "feature"), '.');
  return figure("Features that matter", bar_chart(bars, [](double share) { return percent(share); }),
                ranking.caption + (ranking.shares.size() > most ? cut : ""));
}

std::string coefficient_figure(const Coefficients& coefficients) {
  std::string panels;
  for (const Bars& bars : coefficients.directions) panels += bar_chart(bars, three_digits);
  return figure(coefficients.title, "<div class='panels'>" + panels + "</div>", coefficients.caption);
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
  if (const auto& histogram = figures.histogram) {
    html += figure("First discriminant", histogram_plot(*histogram, tags), histogram->caption);
  }
  if (!figures.scree.shares.empty())
    html += figure("Scree plot", scree_plot(figures.scree.shares), figures.scree.caption);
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
  return section("Assumptions", analysis.findings->empty()
                                    ? std::vector<std::string>{"The check found nothing amiss."}
                                    : *analysis.findings);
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
      "</style>\n<main><header><h1>", title(analysis), "</h1><p>", escaped(analysis.source), "</p></header>",
      headlines(analysis), legend(analysis.classes, tags), "<div class='cards'>\n", plots(analysis, tags),
      "</div><div class='cards'>\n", findings(analysis), section("The fit", analysis.remarks),
      selected(analysis), section("Notes on the data", analysis.notes), tables(analysis),
      section("Not shown", analysis.omissions), "</div></main></html>\n");
}

}  // namespace cli
