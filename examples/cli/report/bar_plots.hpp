#pragma once

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include "analysis.hpp"
#include "report/svg.hpp"

namespace cli {

inline std::string scree_plot(const Scree& scree) {
  const std::size_t shown = std::min<std::size_t>(scree.shares.size(), 15);
  Svg svg(Frame::height, "Share of the variance in each principal component");
  const Frame frame({0, static_cast<double>(shown)}, {0, 104});
  frame.draw_y_axis(svg, "Share of the variance (%)");
  const double slot = frame.x(1) - frame.x(0);
  std::string running_total;
  double total = 0;
  for (std::size_t i = 0; i < shown; ++i) {
    const double middle = frame.x(static_cast<double>(i) + 0.5);
    const double top = frame.y(100 * scree.shares[i]);
    total += 100 * scree.shares[i];
    svg.rect(middle - 0.3 * slot, top, 0.6 * slot, Frame::bottom - top, "#7d93a8");
    svg.text(middle, Frame::bottom + 13, std::to_string(i + 1), "tick middle");
    svg.add("<circle r='3' cx='", middle, "' cy='", frame.y(total), "'/>");
    running_total += concat(middle, ',', frame.y(total), ' ');
  }
  svg.add("<polyline class='total' points='", running_total, "'/>");
  Frame::draw_x_title(svg, "Principal component");
  return svg.finish();
}

/// One strip a class, each scaled to its own peak, so that none hides another.
inline std::string histogram_plot(const Histogram& histogram, const std::vector<std::string>& classes) {
  constexpr std::size_t bins = 55;
  Svg svg(Frame::height, "Histogram of the LD1 scores in each class");
  const Frame frame(histogram.range, {});
  frame.draw_x_axis(svg, "LD1");
  const Scale to_bin{histogram.range, {0, bins}};
  const double strip = (Frame::bottom - Frame::top) / static_cast<double>(classes.size());
  const double bin_width = (Frame::right - Frame::left) / bins;
  for (std::size_t k = 0; k < classes.size(); ++k) {
    std::vector<double> counts(bins);
    for (const double score : histogram.scores[k])
      ++counts[std::min(static_cast<std::size_t>(to_bin(score)), bins - 1)];
    const double peak = *std::max_element(counts.begin(), counts.end());
    const double base = Frame::top + strip * static_cast<double>(k + 1);
    for (std::size_t bin = 0; bin < bins; ++bin) {
      if (counts[bin] == 0) continue;
      const double height = 0.85 * strip * counts[bin] / peak;
      svg.rect(Frame::left + bin_width * static_cast<double>(bin), base - height, bin_width - 1, height,
               color(k));
    }
    svg.line(Frame::left, base, Frame::right, base, "axis");
    svg.text(Frame::left - 6, base - strip / 2, shortened(classes[k], 10), "tick end");
  }
  for (const double threshold : histogram.thresholds) {
    svg.line(frame.x(threshold), Frame::top, frame.x(threshold), Frame::bottom, "threshold");
  }
  return svg.finish();
}

/// The features that weigh most in any direction, with a panel for each direction on one scale.
inline std::string coefficient_plot(const Coefficients& coefficients,
                                    const std::vector<std::string>& features) {
  std::vector<double> weight(features.size());
  for (const auto& direction : coefficients.values) {
    for (std::size_t j = 0; j < weight.size(); ++j) weight[j] = std::max(weight[j], std::abs(direction[j]));
  }
  std::vector<std::size_t> order(features.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return weight[a] > weight[b]; });
  order.resize(std::min<std::size_t>(order.size(), Coefficients::most_shown));

  constexpr double left = 160;
  constexpr double top = 30;
  const double row = std::min(80.0, (Frame::height - top) / static_cast<double>(order.size()));
  const double bar = std::min(0.7 * row, 22.0);
  const double panel = (Svg::width - left) / static_cast<double>(coefficients.values.size());
  Svg svg(Frame::height, coefficients.title);
  for (std::size_t i = 0; i < order.size(); ++i) {
    const double y = top + row * (static_cast<double>(i) + 0.5);
    svg.text(left - 8, y, shortened(features[order[i]], 24), "end");
    for (std::size_t d = 0; d < coefficients.values.size(); ++d) {
      const double zero = left + panel * (static_cast<double>(d) + 0.5);
      const double value = coefficients.values[d][order[i]];
      const double length = 0.46 * panel * std::abs(value) / weight[order[0]];
      std::ostringstream label;
      label.precision(std::abs(value) < 1 ? 2 : 3);
      label << value;
      if (i == 0) svg.text(zero, 12, coefficients.directions[d], "name middle");
      svg.rect(value < 0 ? zero - length : zero, y - bar / 2, length, bar, value < 0 ? "#b9c4cf" : "#54708c");
      svg.text(zero + (value < 0 ? 6 : -6), y, label.str(), value < 0 ? "tick" : "tick end");
      svg.line(zero, y - row / 2, zero, y + row / 2, "axis");
    }
  }
  return svg.finish();
}

/// Each cell is shaded by its share of its row.
inline std::string confusion_plot(const Confusion& confusion, const std::vector<std::string>& classes) {
  constexpr double left = 140;
  constexpr double side = 290;
  const double cell = side / static_cast<double>(classes.size());
  const bool is_crowded = classes.size() > 4;
  Svg svg(Frame::height, "Confusion matrix");
  svg.text(left + side / 2, is_crowded ? Frame::height - 8 : side + 44, "Predicted", "middle");
  svg.text(left - 110, 4 + side / 2, "Actual", "middle", 90);
  for (std::size_t i = 0; i < classes.size(); ++i) {
    const auto& row = confusion.counts[i];
    const auto total = static_cast<double>(std::accumulate(row.begin(), row.end(), std::int64_t{0}));
    const double middle = cell * (static_cast<double>(i) + 0.5);
    svg.text(left - 8, 4 + middle, shortened(classes[i], 14), "tick end");
    svg.text(left + middle, side + 18, shortened(classes[i], 11), is_crowded ? "tick end" : "tick middle",
             is_crowded ? 45 : 0);
    for (std::size_t j = 0; j < classes.size(); ++j) {
      const double share = static_cast<double>(row[j]) / std::max(total, 1.0);
      const double x = left + cell * (static_cast<double>(j) + 0.5);
      const std::string count = std::to_string(row[j]);
      const std::string shade = concat("hsl(208,55%,", std::lround(97 - 64 * std::sqrt(share)), "%)");
      svg.rect(x - cell / 2, 4 + middle - cell / 2, cell - 1, cell - 1, shade.c_str());
      if (row[j] == 0 && is_crowded) continue;
      svg.add("<g font-size='",
              std::min({17.0, 0.45 * cell, 1.25 * cell / static_cast<double>(count.size())}), "'>");
      svg.text(x, 4 + middle, count, share > 0.5 ? "count light middle" : "count middle");
      svg.add("</g>");
    }
  }
  return svg.finish();
}

}  // namespace cli
