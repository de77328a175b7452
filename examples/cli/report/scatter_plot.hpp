#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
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

/// In the plot's units. What lies beyond the plot stays on its edge.
inline std::pair<double, double> place_within(const Plot& plot, double x, double y) {
  return {std::clamp(plot.x(x), 0.0, Plot::width), std::clamp(plot.y(y), 0.0, plot.height)};
}

/// The outliers have rings, and lie on top. Under arrows, the other points are pale.
inline void draw_points(Plot& plot, const Scatter& scatter) {
  for (const bool are_outliers : {false, true}) {
    plot.add(scatter.arrows.empty() || are_outliers ? "<g>" : "<g opacity='.45'>");
    for (const Point& point : scatter.points) {
      if (point.is_outlier != are_outliers) continue;
      const auto [x, y] = place_within(plot, point.x, point.y);
      plot.add("<path class='point' fill='", color(point.group), "' d='M", x, ' ', y, marker(point.group),
               "'/>");
      if (are_outliers) plot.add("<circle class='outlier' r='7' cx='", x, "' cy='", y, "'/>");
    }
    plot.add("</g>");
  }
}

inline void label_far_rows(Plot& plot, Labeler& labeler, const Scatter& scatter, const std::string& cards) {
  for (const NamedPoint& row : scatter.far_rows) {
    const auto [x, y] = place_within(plot, row.x, row.y);
    labeler.keep_clear(x, y);
  }
  for (const NamedPoint& row : scatter.far_rows) {
    const auto [x, y] = place_within(plot, row.x, row.y);
    draw_label(plot, labeler.place(x, y, row.name), outlier_color, cards);
  }
}

/// Text keeps its size as a plot shrinks. So where labels at the means would hide many points on a phone, a
/// narrow card gets a second set, which stands around the points and is tied to dots at the means.
inline void label_classes(Plot& plot, const Scatter& scatter, const std::vector<std::string>& tags) {
  constexpr double most_hidden = 0.15;
  constexpr double reluctance_of_second_set = 60;
  const auto place = [&](Labeler& labeler, const Point& mean) {
    return labeler.place(plot.x(mean.x), plot.y(mean.y), tags[mean.group]);
  };
  const auto draw_set = [&](double reluctance, const std::string& cards) {
    Labeler labeler(plot, scatter.points, reluctance);
    label_far_rows(plot, labeler, scatter, cards);
    for (const Point& mean : scatter.means) draw_label(plot, place(labeler, mean), color(mean.group), cards);
  };
  Labeler trial(plot, scatter.points);
  for (const Point& mean : scatter.means) place(trial, mean);
  if (trial.hidden_share() <= most_hidden) return draw_set(1, "");
  draw_set(1, "broad");
  draw_set(reluctance_of_second_set, "narrow");
  plot.add("<g class='narrow'>");
  for (const Point& mean : scatter.means) plot.dot(plot.x(mean.x), plot.y(mean.y), 2.5);
  plot.add("</g>");
}

/// Returns the key to the arrows' tags, if they need one.
inline std::string draw_arrows(Plot& plot, const Scatter& scatter) {
  const std::vector<NamedPoint>& arrows = scatter.arrows;
  std::vector<std::string> names;
  std::vector<Point> tips;
  for (const NamedPoint& arrow : arrows) {
    const double x = plot.x(arrow.x);
    const double y = plot.y(arrow.y);
    const double degrees = std::atan2(y - plot.y(0), x - plot.x(0)) * 180 / std::acos(-1.0);
    plot.line(plot.x(0), plot.y(0), x, y, "arrow");
    plot.add("<path d='M2 0l-10 4v-8z' transform='translate(", x, ' ', y, ")rotate(", degrees, ")'/>");
    names.push_back(arrow.name);
    for (const double along : {0.6, 0.8, 1.0}) tips.push_back({along * arrow.x, along * arrow.y, 0});
  }
  const std::vector<std::string> tags = plot_tags(names);
  Labeler labeler(plot, tips);
  label_far_rows(plot, labeler, scatter, "");
  std::string key;
  for (std::size_t j = 0; j < arrows.size(); ++j) {
    draw_label(plot, labeler.place(plot.x(arrows[j].x), plot.y(arrows[j].y), tags[j]));
    key += "<li>" + escaped(keyed(tags[j], names[j])) + "</li>";
  }
  return tags == names ? "" : "<ul class='key'>" + key + "</ul>";
}

inline std::string scatter_plot(const Scatter& scatter, const std::vector<std::string>& class_tags) {
  Plot plot(scatter.x, scatter.y);
  plot.draw_y_axis(scatter.axes[1]);
  plot.draw_x_axis(scatter.axes[0]);
  if (!scatter.regions.empty()) draw_regions(plot, scatter.regions, class_tags.size());
  draw_points(plot, scatter);
  for (const Ellipse& ellipse : scatter.ellipses) draw_ellipse(plot, ellipse);
  if (scatter.arrows.empty()) label_classes(plot, scatter, class_tags);
  const std::string key = scatter.arrows.empty() ? "" : draw_arrows(plot, scatter);
  return plot.finish(scatter.title) + key;
}

}  // namespace cli
