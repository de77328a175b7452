#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "report/plot.hpp"

namespace cli {

/// One strip a class, each scaled to its own peak, so that none hides another.
inline std::string histogram_plot(const Histogram& histogram, const std::vector<std::string>& class_tags) {
  constexpr std::size_t bins = 55;
  Plot plot(histogram.range, {});
  const double strip = plot.height / static_cast<double>(class_tags.size());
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
    plot.line(plot.x(threshold), 0, plot.x(threshold), plot.height, "threshold");
  }
  return plot.finish("Histogram of the LD1 scores in each class");
}

/// With no exponent where a reader expects none.
inline std::string three_digits(double value) {
  const double size = std::abs(value);
  if (size >= 1e9) return concat(std::setprecision(3), value);
  return with_commas(size < 5e-4 ? 0 : value, size < 1 ? 3 : size < 10 ? 2 : size < 100 ? 1 : 0);
}

/// The `most` leading features. It is a table, so that a name of any length is shown whole. A negative value
/// has a paler bar.
template <class Spell>
std::string bar_chart(const std::vector<std::string>& features, const Series& series, std::size_t most,
                      Spell spell) {
  std::string html = "<table class='bars'>";
  if (!series.heading.empty()) html += "<caption>" + escaped(series.heading) + "</caption>";
  const std::vector<std::size_t> order = leaders(series.values, most);
  for (const std::size_t j : order) {
    const double value = series.values[j];
    const double largest = series.values[order[0]];
    const double share = value == 0 ? 0 : value == largest ? 1 : std::abs(value / largest);
    html +=
        concat("<tr><th>", wrappable(features[j]), "</th><td><i", value < 0 ? " class='negative'" : "",
               " style='width:", with_commas(100 * share, 1), "%'></i></td><td>", spell(value), "</td></tr>");
  }
  return html + "</table>";
}

}  // namespace cli
