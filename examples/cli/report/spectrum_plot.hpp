// A value for each feature of a spectrum, as a curve with its peaks named.
#pragma once

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "report/plot.hpp"
#include "report/spectrum.hpp"

namespace cli {

/// The highest crests and deepest troughs, no two of one sign close together; the largest first.
inline std::vector<std::size_t> peaks_of(const std::vector<double>& values) {
  constexpr std::size_t most = 4;
  constexpr double least_peak = 0.25;  // Of the largest.
  const std::size_t reach = std::max<std::size_t>(values.size() / 25, 1);
  const std::vector<std::size_t> order = leaders(values, values.size());
  std::set<std::size_t> crests, troughs;
  std::vector<std::size_t> peaks;
  for (const std::size_t j : order) {
    if (peaks.size() == most || std::abs(values[j]) <= least_peak * std::abs(values[order[0]])) break;
    std::set<std::size_t>& larger = values[j] > 0 ? crests : troughs;
    const auto neighbor = larger.lower_bound(j - std::min(j, reach));
    if (neighbor == larger.end() || *neighbor > j + reach) peaks.push_back(j);
    larger.insert(j);
  }
  return peaks;
}

/// Lifts the pen over a missing band. Of the features that share a unit of the plot's width, it keeps the
/// lowest and the highest, so that the page stays small and loses no peak.
inline void draw_spectrum(Plot& plot, const Spectrum& spectrum, const std::vector<double>& values) {
  const auto column = [&](std::size_t j) { return std::floor(plot.x(spectrum.positions[j])); };
  plot.add("<path class='spectrum' d='");
  for (std::size_t first = 0, end = 0; first < values.size(); first = end) {
    while (end < values.size() && column(end) == column(first)) ++end;
    const auto [lowest, highest] = std::minmax_element(values.data() + first, values.data() + end);
    char pen = first == 0 || spectrum.has_gap_before(first) ? 'M' : 'L';
    for (const double* value : std::set{lowest, highest}) {
      const double position = spectrum.positions[static_cast<std::size_t>(value - values.data())];
      plot.add(std::exchange(pen, 'L'), plot.x(position), ' ', plot.y(*value));
    }
  }
  plot.add("'/>");
}

/// The axis runs in the order of the features, as a spectrum in wavenumbers customarily falls.
inline std::string spectrum_plot(const Spectrum& spectrum, const std::vector<std::string>& names,
                                 const Series& series, double height) {
  const std::vector<double>& values = series.values;
  const auto [lowest, highest] = std::minmax_element(values.begin(), values.end());
  const auto [left, right] = std::pair(spectrum.positions.front(), spectrum.positions.back());
  Plot plot({std::min(left, right), std::max(left, right)},
            padded(std::min(*lowest, 0.0), std::max(*highest, 0.0)), height);
  if (left > right) plot.x.units = {Plot::width, 0};
  plot.draw_y_axis(series.heading);
  plot.draw_x_axis(spectrum.unit);
  plot.line(0, plot.y(0), Plot::width, plot.y(0), "axis");
  draw_spectrum(plot, spectrum, values);
  const std::vector<std::size_t> peaks = peaks_of(values);
  for (const std::size_t j : peaks) plot.dot(plot.x(spectrum.positions[j]), plot.y(values[j]), 3);
  const std::string peak_names = listed(peaks, [&names](std::size_t j) { return names[j]; });
  return plot.finish(series.heading + " along the spectrum") +
         (peaks.empty() ? "" : "<p class='peaks'>Peaks at " + escaped(peak_names) + "</p>");
}

}  // namespace cli
