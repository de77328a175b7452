// The parts that all plots share: escaping, class colors and markers, and a frame with axes.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>
#include <string>
#include <string_view>

#include "csv/text.hpp"
#include "report/figures.hpp"

namespace cli {

/// Safe between tags and inside a quoted attribute.
inline std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : text) {
    const bool is_markup = c == '&' || c == '<' || c == '>' || c == '"' || c == '\'';
    html += is_markup ? concat("&#", int{c}, ';') : std::string(1, c);
  }
  return html;
}

/// Okabe and Ito's palette for color-blind readers, its yellow darkened to show on white.
inline const char* color(std::size_t group) {
  constexpr std::array colors{"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                              "#56b4e9", "#d55e00", "#444444", "#a89c00"};
  return colors[group % colors.size()];
}

/// Path steps around the current point. Five shapes and eight colors pair up in forty ways.
inline const char* marker(std::size_t group) {
  constexpr std::array shapes{"m-3 0a3 3 0 106 0a3 3 0 10-6 0z", "m0-4l3.6 6.4h-7.2z",
                              "m-2.6-2.6h5.2v5.2h-5.2z", "m0-3.8l3.8 3.8-3.8 3.8-3.8-3.8z",
                              "m0 4l3.6-6.4h-7.2z"};
  return shapes[group % shapes.size()];
}

/// One picture. Numbers are written to a tenth of a pixel.
class Svg {
 public:
  static constexpr double width = 520;

  Svg(double height, std::string_view description) {
    out_.setf(std::ios::fixed);
    out_.precision(1);
    add("<svg viewBox='0 0 ", width, ' ', height, "' role='img' aria-label='", escaped(description), "'>");
  }

  template <class... Parts>
  void add(const Parts&... parts) {
    (out_ << ... << parts);
  }

  void line(double x1, double y1, double x2, double y2, const char* style) {
    add("<path class='", style, "' d='M", x1, ' ', y1, 'L', x2, ' ', y2, "'/>");
  }

  void rect(double x, double y, double w, double h, const char* fill) {
    add("<rect x='", x, "' y='", y, "' width='", w, "' height='", h, "' fill='", fill, "'/>");
  }

  /// `content` is plain text. `angle` turns it counterclockwise, in degrees.
  void text(double x, double y, std::string_view content, const char* style, double angle = 0) {
    add("<text class='", style, "' transform='translate(", x, ' ', y, ")rotate(", 0 - angle, ")'>",
        escaped(content), "</text>");
  }

  std::string finish() const { return out_.str() + "</svg>"; }

 private:
  std::ostringstream out_;
};

/// Maps a range of values onto a range of pixels.
struct Scale {
  Range values;
  Range pixels;

  double operator()(double value) const {
    return pixels.at((value - values.low) / (values.high - values.low));
  }

  /// Calls visit(pixel, label) at about six round values.
  template <class Visit>
  void for_each_tick(Visit visit) const {
    const double rough = (values.high - values.low) / 8;
    const double decade = std::pow(10, std::floor(std::log10(rough)));
    const double step = decade * (rough <= decade       ? 1
                                  : rough <= 2 * decade ? 2
                                  : rough <= 5 * decade ? 5
                                                        : 10);
    const double largest = std::max(std::abs(values.low), std::abs(values.high));
    std::ostringstream label;
    label.precision(static_cast<int>(std::clamp(std::ceil(std::log10(largest / step)) + 1, 5.0, 15.0)));
    for (int i = 0; i < 10; ++i) {
      const double value = (std::ceil(values.low / step) + i) * step;
      if (!(value <= values.high)) break;
      label.str("");
      label << value;
      visit((*this)(value), label.str());
    }
  }
};

/// The plotting area of a picture, with the scales of both axes.
struct Frame {
  static constexpr double left = 64;
  static constexpr double right = left + Scatter::grid_columns;
  static constexpr double top = 12;
  static constexpr double bottom = top + Scatter::grid_rows;
  static constexpr double height = bottom + 46;

  Frame(Range x_values, Range y_values) : x{x_values, {left, right}}, y{y_values, {bottom, top}} {}

  void draw_x_axis(Svg& svg, std::string_view title) const {
    x.for_each_tick([&svg](double at, const std::string& label) {
      svg.line(at, top, at, bottom, "grid");
      svg.text(at, bottom + 13, label, "tick middle");
    });
    draw_x_title(svg, title);
  }

  static void draw_x_title(Svg& svg, std::string_view title) {
    svg.line(left, bottom, right, bottom, "axis");
    svg.text((left + right) / 2, bottom + 34, shortened(title, 60), "middle");
  }

  void draw_y_axis(Svg& svg, std::string_view title) const {
    y.for_each_tick([&svg](double at, const std::string& label) {
      svg.line(left, at, right, at, "grid");
      svg.text(left - 7, at, label, "tick end");
    });
    svg.text(10, (top + bottom) / 2, shortened(title, 45), "middle", 90);
  }

  Scale x;
  Scale y;
};

}  // namespace cli
