// What a report plots, as plain numbers. A group is an index into the analysis' classes.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

namespace cli {

struct Range {
  double low = 0;
  double high = 1;

  double at(double fraction) const { return low + fraction * (high - low); }
};

/// The range with a margin, and never empty.
inline Range padded(double low, double high) {
  const double margin = high > low ? 0.04 * (high - low) : std::max(1.0, 1e-6 * std::abs(low));
  return {low - margin, high + margin};
}

struct Point {
  double x;
  double y;
  std::size_t group;
  bool is_outlier = false;
};

struct NamedPoint {
  double x;
  double y;
  std::string name;
};

/// The curve center + cos(t) major + sin(t) minor.
struct Ellipse {
  Point center;
  std::array<double, 2> major;
  std::array<double, 2> minor;
};

struct Scatter {
  static constexpr std::size_t grid_columns = 440;
  static constexpr std::size_t grid_rows = 320;

  std::string title;
  std::string caption;
  std::array<std::string, 2> axes;
  Range x;
  Range y;
  std::vector<Point> points;
  std::vector<Point> means;  ///< Of the groups that are labeled.
  std::vector<Ellipse> ellipses;
  std::vector<NamedPoint> arrows;    ///< The features of a biplot, from the origin.
  std::vector<NamedPoint> far_rows;  ///< The outliers that are labeled with their lines.
  /// The predicted group at each grid cell, by rows from the top; or none.
  std::vector<std::size_t> regions;
};

struct Histogram {
  std::string caption;
  Range range;
  std::vector<std::vector<double>> scores;  ///< One list a group.
  std::vector<double> thresholds;
};

struct Scree {
  std::string caption;  ///< Which PCA it is, unless it is the model.
  std::vector<double> shares;
};

/// A value for each feature.
struct Series {
  std::string heading;
  std::vector<double> values;
};

/// The positions of the `most` values that are largest in magnitude, the largest first.
inline std::vector<std::size_t> leaders(const std::vector<double>& values, std::size_t most) {
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return std::abs(values[a]) > std::abs(values[b]); });
  order.resize(std::min(order.size(), most));
  return order;
}

struct Coefficients {
  std::string title;
  std::string caption;
  std::vector<std::string> features;
  std::vector<Series> directions;
};

struct Figures {
  std::vector<Scatter> scatters;
  std::optional<Histogram> histogram;
  std::optional<Coefficients> coefficients;
  Scree scree;
};

/// Colors and markers tell no more classes apart than this.
constexpr std::size_t most_marked_classes = 40;
/// With more classes, their ellipses and regions are a tangle that hides the points.
constexpr std::size_t most_outlined_classes = 12;

}  // namespace cli
