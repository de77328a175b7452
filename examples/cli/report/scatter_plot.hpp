#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "report/svg.hpp"

namespace cli {

/// Each group's region as one path of horizontal runs, then the borders, which need no color to be seen.
inline void draw_regions(Svg& svg, const std::vector<std::size_t>& regions, std::size_t groups) {
  constexpr std::size_t columns = Scatter::grid_columns;
  std::vector<std::string> runs(groups);
  std::string borders;
  for (std::size_t row = 0; row < Scatter::grid_rows; ++row) {
    const std::size_t* cells = &regions[row * columns];
    for (std::size_t start = 0, end = 0; start < columns; start = end) {
      while (end < columns && cells[end] == cells[start]) ++end;
      runs[cells[start]] += concat('M', start, ' ', row, 'h', end - start, "v1H", start, 'z');
      if (end < columns) borders += concat('M', end, ' ', row, "v1");
    }
    for (std::size_t column = 0; row > 0 && column < columns; ++column) {
      if (cells[column] != regions[(row - 1) * columns + column])
        borders += concat('M', column, ' ', row, "h1");
    }
  }
  svg.add("<g transform='translate(", Frame::left, ' ', Frame::top, ")'>");
  for (std::size_t k = 0; k < groups; ++k)
    svg.add("<path class='region' fill='", color(k), "' d='", runs[k], "'/>");
  svg.add("<path class='border' d='", borders, "'/></g>");
}

inline void draw_ellipse(Svg& svg, const Frame& frame, const Ellipse& ellipse) {
  constexpr int corners = 72;
  const double turn = 2 * std::acos(-1.0);
  svg.add("<polygon class='ellipse' stroke='", color(ellipse.center.group), "' points='");
  for (int i = 0; i < corners; ++i) {
    const double c = std::cos(turn * i / corners);
    const double s = std::sin(turn * i / corners);
    svg.add(frame.x(ellipse.center.x + c * ellipse.major[0] + s * ellipse.minor[0]), ',',
            frame.y(ellipse.center.y + c * ellipse.major[1] + s * ellipse.minor[1]), ' ');
  }
  svg.add("'/>");
}

inline std::string scatter_plot(const Scatter& scatter, const std::vector<std::string>& classes) {
  Svg svg(Frame::height, scatter.title);
  const Frame frame(scatter.x, scatter.y);
  frame.draw_x_axis(svg, scatter.axes[0]);
  frame.draw_y_axis(svg, scatter.axes[1]);
  if (!scatter.regions.empty()) draw_regions(svg, scatter.regions, classes.size());
  for (const Point& point : scatter.points) {
    svg.add("<path class='point' fill='", color(point.group), "' d='M", frame.x(point.x), ' ',
            frame.y(point.y), marker(point.group), "'/>");
  }
  for (const Ellipse& ellipse : scatter.ellipses) draw_ellipse(svg, frame, ellipse);
  for (const Ellipse& ellipse : scatter.ellipses) {
    const Point& mean = ellipse.center;
    svg.text(frame.x(mean.x), frame.y(mean.y), shortened(classes[mean.group], 16), "name middle");
  }
  return svg.finish();
}

}  // namespace cli
