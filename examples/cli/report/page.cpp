#include "report/page.hpp"

#include <map>

#include "report/bar_plots.hpp"
#include "report/scatter_plot.hpp"
#include "report/style.hpp"

namespace cli {
namespace {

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
    html += headline(percent(confusion->accuracy) + " correct on " + confusion->basis);
  }
  return "<dl>" + html + "</dl>";
}

std::string legend(const std::vector<std::string>& classes) {
  if (classes.empty() || classes.size() > max_shown_classes) return "";
  std::string html = "<ul class='legend'>";
  for (std::size_t k = 0; k < classes.size(); ++k) {
    html += concat("<li><svg viewBox='-4.5 -4.5 9 9'><path fill='", color(k), "' d='M0 0", marker(k),
                   "'/></svg>", escaped(shortened(classes[k], 60)), "</li>");
  }
  return html + "</ul>";
}

std::string section(const std::string& heading, const std::vector<std::string>& sentences) {
  if (sentences.empty()) return "";
  std::string html = "<section><h2>" + heading + "</h2><ul>";
  for (const std::string& sentence : sentences) html += "<li>" + escaped(sentence) + "</li>";
  return html + "</ul></section>\n";
}

std::string figure(const std::string& heading, const std::string& svg, const std::string& caption) {
  return concat("<figure><h2>", escaped(heading), "</h2>", svg, "<figcaption>", escaped(caption),
                "</figcaption></figure>\n");
}

std::string plots(const Analysis& analysis) {
  const Figures& figures = analysis.figures;
  const auto& classes = analysis.classes;
  std::string html;
  for (const Scatter& scatter : figures.scatters) {
    html += figure(scatter.title, scatter_plot(scatter, classes), scatter.caption);
  }
  if (const auto& histogram = figures.histogram) {
    html += figure("First discriminant", histogram_plot(*histogram, classes), histogram->caption);
  }
  if (const auto& confusion = analysis.confusion; confusion && classes.size() <= max_shown_classes) {
    html += figure("Confusion matrix", confusion_plot(*confusion, classes),
                   concat(counted(confusion->errors, "error"), " on ", confusion->basis, '.'));
  }
  if (const auto& coefficients = figures.coefficients) {
    html += figure(coefficients->title, coefficient_plot(*coefficients, analysis.features),
                   coefficients->caption);
  }
  if (!figures.scree.shares.empty())
    html += figure("Scree plot", scree_plot(figures.scree), figures.scree.caption);
  return "<div class='plots'>\n" + html + "</div>\n";
}

std::string findings(const Analysis& analysis) {
  if (!analysis.findings) return "";
  return section("Assumptions", analysis.findings->empty()
                                    ? std::vector<std::string>{"The check found nothing amiss."}
                                    : *analysis.findings);
}

}  // namespace

std::string report_page(const Analysis& analysis) {
  return concat(
      "<!doctype html>\n<html lang='en'><meta charset='utf-8'>",
      "<meta name='viewport' content='width=device-width,initial-scale=1'>",
      "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none';style-src 'unsafe-inline'\">",
      "<title>", title(analysis), " of ", escaped(analysis.source), "</title><style>", report_style,
      "</style>\n<main><header><h1>", title(analysis), "</h1><p>", escaped(analysis.source), "</p></header>",
      headlines(analysis), legend(analysis.classes), plots(analysis), findings(analysis),
      section("Notes on the data", analysis.notes), "<section><h2>Model</h2><pre>", escaped(analysis.summary),
      "</pre></section></main></html>\n");
}

}  // namespace cli
