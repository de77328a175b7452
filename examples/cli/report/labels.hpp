// Labels inside a plot, each near what it names, off the others, and over few points.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "report/plot.hpp"

namespace cli {

/// A text, the point that it names and its own center, in the plot's units.
struct Label {
  std::string text;
  double named_x, named_y;
  double x, y;
};

/// A label that has moved gets a line to its point. `cards` is "narrow" or "broad" for one that only such
/// cards show.
inline void draw_label(Plot& plot, const Label& label, const char* edge = "", const std::string& cards = "") {
  plot.line(label.named_x, label.named_y, label.x, label.y, ("leader " + cards).c_str());
  plot.text(label.x, label.y, label.text, ("name " + cards).c_str(), edge);
}

class Labeler {
 public:
  /// The plot must have its axes. A label goes further to spare the points as `reluctance` grows.
  Labeler(const Plot& plot, const std::vector<Point>& points, double reluctance = 1) : plot_(plot) {
    for (const Point& point : points) {
      const double cost = reluctance * cost_of_hiding_all / static_cast<double>(points.size());
      dots_.push_back({plot.x(point.x), plot.y(point.y), point.is_outlier ? cost + cost_of_moving(3) : cost});
    }
  }

  /// No later label covers this point, which is in the plot's units.
  void keep_clear(double x, double y) { taken_.push_back({x, y, 8, 8}); }

  /// Tries rings around the point, which is in the plot's units.
  Label place(double x, double y, const std::string& text) {
    constexpr int rings = 36;
    constexpr int spokes = 24;
    const double pixel = plot_.pixel();
    const double half_width = (text_width(text) / 2 + 4) * pixel;
    const double half_height = 8.5 * pixel;
    Box best{x, y, half_width, half_height};
    double least = std::numeric_limits<double>::max();
    for (int ring = 0; ring < rings && cost_of_moving(ring) < least; ++ring) {
      for (int spoke = 0; spoke < (ring == 0 ? 1 : spokes); ++spoke) {
        const double angle = 2 * std::acos(-1.0) * spoke / spokes;
        const double radius = ring * ring_pixels * pixel;
        const Box box{x + radius * std::sin(angle), y - radius * std::cos(angle), half_width, half_height};
        if (!is_free(box)) continue;
        const double cost = cost_of_moving(ring) + cost_of_covering(box);
        if (cost < least) best = box;
        least = std::min(least, cost);
      }
    }
    taken_.push_back(best);
    return {text, x, y, best.x, best.y};
  }

  /// The share of the points that the labels hide on the narrowest card.
  double hidden_share() const {
    const auto hidden = std::count_if(dots_.begin(), dots_.end(), [this](const Dot& dot) {
      return std::any_of(taken_.begin(), taken_.end(),
                         [&dot](const Box& box) { return box.reaches(dot.x, dot.y, 0, 0); });
    });
    return static_cast<double>(hidden) / static_cast<double>(dots_.size());
  }

 private:
  static constexpr double ring_pixels = 6;
  /// To hide a tenth of the points is as bad as to move 8 rings, which is half the widest label.
  static constexpr double cost_of_hiding_all = 640;

  struct Dot {
    double x, y, cost;
  };

  struct Box {
    double x, y, half_width, half_height;

    bool reaches(double other_x, double other_y, double across, double down) const {
      return std::abs(x - other_x) < half_width + across && std::abs(y - other_y) < half_height + down;
    }
  };

  static double cost_of_moving(int ring) { return ring * ring; }

  double cost_of_covering(const Box& box) const {
    constexpr double radius = 5;
    double cost = 0;
    for (const Dot& dot : dots_) cost += box.reaches(dot.x, dot.y, radius, radius) ? dot.cost : 0;
    return cost;
  }

  bool is_free(const Box& box) const {
    const bool is_inside = std::min(box.x, Plot::width - box.x) >= box.half_width &&
                           std::min(box.y, plot_.height - box.y) >= box.half_height;
    return is_inside && std::none_of(taken_.begin(), taken_.end(), [&box](const Box& other) {
             return box.reaches(other.x, other.y, other.half_width, other.half_height);
           });
  }

  const Plot& plot_;
  std::vector<Dot> dots_;
  std::vector<Box> taken_;
};

/// Short enough that the labels of all the names cover no more than a quarter of the narrowest plot.
inline std::vector<std::string> plot_tags(const std::vector<std::string>& names) {
  constexpr double row_of_all = 820;
  return tags_for(names,
                  std::min(100.0, row_of_all / static_cast<double>(std::max<std::size_t>(names.size(), 1))));
}

}  // namespace cli
