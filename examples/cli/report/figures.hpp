// What a report plots, as plain numbers. A group is an index into the analysis' classes.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace cli {

struct Range {
  double low = 0;
  double high = 1;

  double at(double fraction) const { return low + fraction * (high - low); }
};

struct Point {
  double x;
  double y;
  std::size_t group;
  bool is_outlier = false;
};

/// A feature in a biplot, from the origin.
struct Arrow {
  double x;
  double y;
  std::string feature;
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
  std::vector<Arrow> arrows;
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
  std::string caption;
  std::vector<double> shares;
};

/// Features with a value each, the largest in magnitude first.
struct Bars {
  std::string heading;
  std::vector<std::string> features;
  std::vector<double> values;
};

struct Coefficients {
  std::string title;
  std::string caption;
  std::vector<Bars> directions;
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
