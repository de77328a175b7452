// People expect class 2 before class 10. Models, and the files that programs read, keep the byte order.
#pragma once

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include "analysis.hpp"
#include "csv/cell.hpp"

namespace cli {

/// The indices of the classes: first those that are numbers, by value, and then the others.
inline std::vector<std::size_t> reading_order(const std::vector<std::string>& classes) {
  std::vector<double> values(classes.size());
  for (std::size_t k = 0; k < classes.size(); ++k) {
    if (!read_either_way(classes[k], values[k])) values[k] = HUGE_VAL;
  }
  std::vector<std::size_t> order(classes.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return values[a] < values[b]; });
  return order;
}

/// The analysis, with all that is indexed by class in that order.
inline Analysis in_reading_order(Analysis analysis) {
  const std::vector<std::size_t> order = reading_order(analysis.classes);
  if (std::is_sorted(order.begin(), order.end())) return analysis;
  const auto reorder = [&order](auto& items) {
    if (items.size() != order.size()) return;
    auto before = std::exchange(items, {});
    for (const std::size_t k : order) items.push_back(std::move(before[k]));
  };
  reorder(analysis.classes);
  if (auto& confusion = analysis.confusion) {
    reorder(confusion->counts);
    for (auto& row : confusion->counts) reorder(row);
    reorder(confusion->recall);
    reorder(confusion->precision);
  }
  if (order.size() > most_marked_classes) return analysis;  // The plots then have one group.

  std::vector<std::size_t> places(order.size());
  for (std::size_t k = 0; k < order.size(); ++k) places[order[k]] = k;
  for (Scatter& scatter : analysis.figures.scatters) {
    for (Point& point : scatter.points) point.group = places[point.group];
    for (Point& mean : scatter.means) mean.group = places[mean.group];
    for (Ellipse& ellipse : scatter.ellipses) ellipse.center.group = places[ellipse.center.group];
    for (std::size_t& group : scatter.regions) group = places[group];
  }
  if (analysis.figures.histogram) reorder(analysis.figures.histogram->scores);
  return analysis;
}

}  // namespace cli
