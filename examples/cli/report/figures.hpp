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
  std::vector<Ellipse> ellipses;
  std::vector<std::size_t>
      regions;  ///< The predicted group at each grid cell, by rows from the top; or none.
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

struct Coefficients {
  static constexpr std::size_t most_shown = 16;

  std::string title;
  std::string caption;
  std::vector<std::string> directions;
  std::vector<std::vector<double>> values;  ///< For each direction, one a feature.
};

struct Figures {
  std::vector<Scatter> scatters;
  std::optional<Histogram> histogram;
  std::optional<Coefficients> coefficients;
  Scree scree;
};

/// More classes than this are too many to tell apart in a plot or a table.
constexpr std::size_t max_shown_classes = 30;

}  // namespace cli
