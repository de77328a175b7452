// The parts that all plots share: class colors and markers, and a picture with axes.
#pragma once

#include <algorithm>
#include <array>
#include <sstream>
#include <string>
#include <string_view>

#include "report/figures.hpp"
#include "report/text.hpp"
#include "report/ticks.hpp"

namespace cli {

/// Okabe and Ito's palette for color-blind readers, its yellow darkened to show on white.
inline const char* color(std::size_t group) {
  constexpr std::array colors{"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                              "#56b4e9", "#d55e00", "#444444", "#a89c00"};
  return colors[group % colors.size()];
}

/// That of an outlier's ring in the style sheet.
constexpr const char* outlier_color = "#c1272d";

/// Path steps around the current point. Five shapes and eight colors pair up in forty ways.
inline const char* marker(std::size_t group) {
  constexpr std::array shapes{"m-3 0a3 3 0 106 0a3 3 0 10-6 0z", "m0-4l3.6 6.4h-7.2z",
                              "m-2.6-2.6h5.2v5.2h-5.2z", "m0-3.8l3.8 3.8-3.8 3.8-3.8-3.8z",
                              "m0 4l3.6-6.4h-7.2z"};
  return shapes[group % shapes.size()];
}

/// Maps a range of values onto a range of a plot's units.
struct Scale {
  Range values;
  Range units;

  double operator()(double value) const {
    return units.at((value - values.low) / (values.high - values.low));
  }
};

/// An SVG drawing, which scales with its card, under HTML text, which keeps its size. The y axis comes first,
/// since its labels decide how much room the rest has.
class Plot {
 public:
  static constexpr double width = Scatter::grid_columns;

  Plot(Range x_values, Range y_values, double own_height = Scatter::grid_rows)
      : height(own_height), x{x_values, {0, width}}, y{y_values, {height, 0}} {
    drawing_.setf(std::ios::fixed);
    drawing_.precision(1);
  }

  /// The plot's units in a pixel of the narrowest card.
  double pixel() const { return width / (narrowest_card - left_margin_ - right_margin); }

  template <class... Parts>
  void add(const Parts&... parts) {
    (drawing_ << ... << parts);
  }

  void line(double x1, double y1, double x2, double y2, const char* style) {
    add("<path class='", style, "' d='M", x1, ' ', y1, 'L', x2, ' ', y2, "'/>");
  }

  void rect(double left, double top, double w, double h, const char* fill) {
    add("<rect x='", left, "' y='", top, "' width='", w, "' height='", h, "' fill='", fill, "'/>");
  }

  void dot(double across, double down, double radius) {
    add("<circle r='", radius, "' cx='", across, "' cy='", down, "'/>");
  }

  /// `content` is plain text. It is centered on the point, unless `style` is an axis'.
  void text(double across, double down, std::string_view content, const char* style, const char* edge = "") {
    texts_ += concat(std::fixed, std::setprecision(1), "<span class='", style,
                     "' style='left:", 100 * across / width, "%;top:", 100 * down / height, '%',
                     *edge ? ";border-color:" : "", edge, "'>", escaped(content), "</span>");
  }

  void label_y(double down, std::string_view label) {
    left_margin_ = std::max(left_margin_, std::ceil(text_width(label)) + 6);
    text(0, down, label, "y");
  }

  void draw_y_axis(std::string_view title) {
    const Ticks ticks = ticks_along(y.values, height / pixel(), 0, [](const Ticks&) { return 20; });
    for (std::size_t i = 0; i < ticks.values.size(); ++i) {
      line(0, y(ticks.values[i]), width, y(ticks.values[i]), "grid");
      label_y(y(ticks.values[i]), ticks.labels[i]);
    }
    y_title_ = "<p class='y-title'>↑ " + escaped(title) + ticks.note + "</p>";
  }

  void draw_x_axis(std::string_view title, double least_step = 0) {
    const Ticks ticks = ticks_along(x.values, width / pixel(), least_step,
                                    [](const Ticks& tried) { return widest(tried.labels) + 10; });
    for (std::size_t i = 0; i < ticks.values.size(); ++i) {
      const double at = x(ticks.values[i]);
      const double half = text_width(ticks.labels[i]) / 2;
      line(at, 0, at, height, "grid");
      const bool fits = half <= at / pixel() + left_margin_ && half <= (width - at) / pixel() + right_margin;
      if (fits) text(at, height, ticks.labels[i], "x");
    }
    line(0, height, width, height, "axis");
    if (title.empty() && ticks.note.empty()) return;
    const char* arrow = x.units.low < x.units.high ? " →" : "";
    x_title_ =
        "<p class='x-title'>" + escaped(title.empty() ? "Position" : title) + ticks.note + arrow + "</p>";
  }

  std::string finish(std::string_view description) const {
    return concat(y_title_, "<div class='plot' style='margin-left:", left_margin_, "px'><svg viewBox='0 0 ",
                  width, ' ', height, "' role='img' aria-label='", escaped(description), "'>", drawing_.str(),
                  "</svg>", texts_, "</div>", x_title_);
  }

  double height;
  Scale x;
  Scale y;

 private:
  static constexpr double right_margin = 12;  // As the style sheet has it.

  double left_margin_ = 12;
  std::ostringstream drawing_;
  std::string texts_;
  std::string x_title_;
  std::string y_title_;
};

}  // namespace cli
