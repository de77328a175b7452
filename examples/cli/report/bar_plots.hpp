#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "report/plot.hpp"

namespace cli {

inline std::string scree_plot(const std::vector<double>& shares) {
  constexpr std::size_t most_dots = 40;
  const auto count = static_cast<double>(shares.size());
  Plot plot({0.4, count + 0.6}, {0, 104});
  plot.draw_y_axis("Share of the variance (%)");
  plot.draw_x_axis("Principal component", 1);
  const double bar = std::max(0.7 * Plot::width / count, 1.0);
  std::string running_total;
  double total = 0;
  for (std::size_t i = 0; i < shares.size(); ++i) {
    const double middle = plot.x(static_cast<double>(i + 1));
    const double top = plot.y(100 * shares[i]);
    total += 100 * shares[i];
    plot.rect(middle - bar / 2, top, bar, Plot::height - top, "#7d93a8");
    if (shares.size() <= most_dots) plot.add("<circle r='3' cx='", middle, "' cy='", plot.y(total), "'/>");
    running_total += concat(middle, ',', plot.y(total), ' ');
  }
  plot.add("<polyline class='curve' points='", running_total, "'/>");
  return plot.finish("Share of the variance in each principal component");
}

/// One strip a class, each scaled to its own peak, so that none hides another.
inline std::string histogram_plot(const Histogram& histogram, const std::vector<std::string>& class_tags) {
  constexpr std::size_t bins = 55;
  Plot plot(histogram.range, {});
  const double strip = Plot::height / static_cast<double>(class_tags.size());
  for (std::size_t k = 0; k < class_tags.size(); ++k) {
    plot.label_y(strip * (static_cast<double>(k) + 0.5), class_tags[k]);
  }
  plot.draw_x_axis("LD1");
  const Scale to_bin{histogram.range, {0, bins}};
  const double bin_width = Plot::width / bins;
  for (std::size_t k = 0; k < class_tags.size(); ++k) {
    std::vector<double> counts(bins);
    for (const double score : histogram.scores[k])
      ++counts[std::min(static_cast<std::size_t>(to_bin(score)), bins - 1)];
    const double peak = *std::max_element(counts.begin(), counts.end());
    const double base = strip * static_cast<double>(k + 1);
    for (std::size_t bin = 0; bin < bins; ++bin) {
      if (counts[bin] == 0) continue;
      const double height = 0.85 * strip * counts[bin] / peak;
      plot.rect(bin_width * static_cast<double>(bin), base - height, bin_width - 1, height, color(k));
    }
    plot.line(0, base, Plot::width, base, "axis");
  }
  for (const double threshold : histogram.thresholds) {
    plot.line(plot.x(threshold), 0, plot.x(threshold), Plot::height, "threshold");
  }
  return plot.finish("Histogram of the LD1 scores in each class");
}

inline std::string roc_plot(const std::vector<double>& false_rates, const std::vector<double>& true_rates) {
  Plot plot({-2, 102}, {-2, 102});
  plot.draw_y_axis("Positives found (%)");
  plot.draw_x_axis("Negatives taken for positives (%)");
  plot.line(plot.x(0), plot.y(0), plot.x(100), plot.y(100), "axis chance");
  plot.add("<polyline class='curve' points='");
  for (std::size_t i = 0; i < false_rates.size(); ++i) {
    plot.add(plot.x(100 * false_rates[i]), ',', plot.y(100 * true_rates[i]), ' ');
  }
  plot.add("'/>");
  return plot.finish("ROC curve");
}

/// With no exponent where a reader expects none.
inline std::string three_digits(double value) {
  const double size = std::abs(value);
  if (size >= 1e9) return concat(std::setprecision(3), value);
  return with_commas(size < 5e-4 ? 0 : value, size < 1 ? 3 : size < 10 ? 2 : size < 100 ? 1 : 0);
}

/// A table, so that a name of any length is shown whole. A negative value has a paler bar.
template <class Spell>
std::string bar_chart(const Bars& bars, Spell spell) {
  std::string html = "<table class='bars'>";
  if (!bars.heading.empty()) html += "<caption>" + escaped(bars.heading) + "</caption>";
  for (std::size_t i = 0; i < bars.values.size(); ++i) {
    const double value = bars.values[i];
    const double share = value == 0 ? 0 : value == bars.values[0] ? 1 : std::abs(value / bars.values[0]);
    html +=
        concat("<tr><th>", wrappable(bars.features[i]), "</th><td><i", value < 0 ? " class='negative'" : "",
               " style='width:", with_commas(100 * share, 1), "%'></i></td><td>", spell(value), "</td></tr>");
  }
  return html + "</table>";
}

}  // namespace cli
