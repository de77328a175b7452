#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "report/labels.hpp"
#include "report/plot.hpp"

namespace cli {

/// Each group's region as one path of horizontal runs, then the borders, which need no color to be seen.
inline void draw_regions(Plot& plot, const std::vector<std::size_t>& regions, std::size_t groups) {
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
  for (std::size_t k = 0; k < groups; ++k)
    plot.add("<path class='region' fill='", color(k), "' d='", runs[k], "'/>");
  plot.add("<path class='border' d='", borders, "'/>");
}

inline void draw_ellipse(Plot& plot, const Ellipse& ellipse) {
  constexpr int corners = 72;
  const double turn = 2 * std::acos(-1.0);
  plot.add("<polygon class='ellipse' stroke='", color(ellipse.center.group), "' points='");
  for (int i = 0; i < corners; ++i) {
    const double c = std::cos(turn * i / corners);
    const double s = std::sin(turn * i / corners);
    plot.add(plot.x(ellipse.center.x + c * ellipse.major[0] + s * ellipse.minor[0]), ',',
             plot.y(ellipse.center.y + c * ellipse.major[1] + s * ellipse.minor[1]), ' ');
  }
  plot.add("'/>");
}

/// An outlier has a ring, and stays at the edge if it lies beyond.
inline void draw_point(Plot& plot, const Point& point) {
  const double x = std::clamp(plot.x(point.x), 0.0, Plot::width);
  const double y = std::clamp(plot.y(point.y), 0.0, Plot::height);
  plot.add("<path class='point' fill='", color(point.group), "' d='M", x, ' ', y, marker(point.group), "'/>");
  if (point.is_outlier) plot.add("<circle class='outlier' r='7' cx='", x, "' cy='", y, "'/>");
}

/// Returns the key to the arrows' tags, if they need one.
inline std::string draw_arrows(Plot& plot, const std::vector<Arrow>& arrows) {
  std::vector<std::string> names;
  std::vector<Point> tips;
  for (const Arrow& arrow : arrows) {
    const double x = plot.x(arrow.x);
    const double y = plot.y(arrow.y);
    const double degrees = std::atan2(y - plot.y(0), x - plot.x(0)) * 180 / std::acos(-1.0);
    plot.line(plot.x(0), plot.y(0), x, y, "arrow");
    plot.add("<path d='M2 0l-10 4v-8z' transform='translate(", x, ' ', y, ")rotate(", degrees, ")'/>");
    names.push_back(arrow.feature);
    for (const double along : {0.6, 0.8, 1.0}) tips.push_back({along * arrow.x, along * arrow.y, 0});
  }
  const std::vector<std::string> tags = plot_tags(names);
  Labeler labeler(plot, tips);
  std::string key;
  for (std::size_t j = 0; j < arrows.size(); ++j) {
    labeler.place(plot.x(arrows[j].x), plot.y(arrows[j].y), tags[j], "");
    key += "<li>" + escaped(keyed(tags[j], names[j])) + "</li>";
  }
  return tags == names ? "" : "<ul class='key'>" + key + "</ul>";
}

inline std::string scatter_plot(const Scatter& scatter, const std::vector<std::string>& class_tags) {
  Plot plot(scatter.x, scatter.y);
  plot.draw_y_axis(scatter.axes[1]);
  plot.draw_x_axis(scatter.axes[0]);
  if (!scatter.regions.empty()) draw_regions(plot, scatter.regions, class_tags.size());
  plot.add(scatter.arrows.empty() ? "<g>" : "<g opacity='.45'>");
  for (const Point& point : scatter.points) draw_point(plot, point);
  plot.add("</g>");
  for (const Ellipse& ellipse : scatter.ellipses) draw_ellipse(plot, ellipse);
  Labeler labeler(plot, scatter.points);
  for (const Point& mean : scatter.means) {
    labeler.place(plot.x(mean.x), plot.y(mean.y), class_tags[mean.group], color(mean.group));
  }
  const std::string key = draw_arrows(plot, scatter.arrows);
  return plot.finish(scatter.title) + key;
}

}  // namespace cli
