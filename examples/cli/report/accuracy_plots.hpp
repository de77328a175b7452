// How far a classifier's posteriors can be trusted: to rank the rows, and to mean what they say.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "analysis.hpp"
#include "report/plot.hpp"

namespace cli {

inline std::string roc_plot(const Roc& roc) {
  Plot plot({-2, 102}, {-2, 102});
  plot.draw_y_axis("Positives found (%)");
  plot.draw_x_axis("Negatives taken for positives (%)");
  plot.line(plot.x(0), plot.y(0), plot.x(100), plot.y(100), "axis chance");
  plot.add("<polyline class='curve' points='");
  for (std::size_t i = 0; i < roc.false_positive_rates.size(); ++i) {
    plot.add(plot.x(100 * roc.false_positive_rates[i]), ',', plot.y(100 * roc.true_positive_rates[i]), ' ');
  }
  plot.add("'/>");
  return plot.finish("ROC curve");
}

/// Wilson's 95% interval for the share that is right. Unlike the normal one, it has a width at 0 and 1.
inline Range wilson_interval(const CalibrationBin& bin) {
  const double pull = 1.96 * 1.96 / static_cast<double>(bin.rows);
  const double center = bin.observed + pull / 2;
  const double reach = std::sqrt(pull * (bin.observed * (1 - bin.observed) + pull / 4));
  return {(center - reach) / (1 + pull), (center + reach) / (1 + pull)};
}

/// A dot's area grows with its rows, so that a bin of two rows does not pass for a trend.
inline std::string calibration_plot(const std::vector<CalibrationBin>& bins) {
  const double least = std::min(50.0, 10 * std::floor(10 * bins.front().claimed));
  double most_rows = 0;
  for (const CalibrationBin& bin : bins) most_rows = std::max(most_rows, static_cast<double>(bin.rows));
  Plot plot(padded(least, 100), {-5, 105}, 220);
  plot.draw_y_axis("Observed accuracy (%)");
  plot.draw_x_axis("Claimed accuracy (%)");
  plot.line(plot.x(least), plot.y(least), plot.x(100), plot.y(100), "axis ideal");
  for (const CalibrationBin& bin : bins) {
    const double x = plot.x(100 * bin.claimed);
    const Range interval = wilson_interval(bin);
    plot.line(x, plot.y(100 * interval.low), x, plot.y(100 * interval.high), "interval");
    plot.dot(x, plot.y(100 * bin.observed), 2 + 5 * std::sqrt(static_cast<double>(bin.rows) / most_rows));
  }
  return plot.finish("Observed against claimed accuracy");
}

}  // namespace cli
