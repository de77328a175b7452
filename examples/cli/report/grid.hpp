// Tables that fit their card. One that is too wide is cut into bands of columns, which each repeat the first.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>
#include <string>
#include <vector>

#include "report/text.hpp"

namespace cli {

struct GridCell {
  std::string text;
  std::string attributes{};
};

struct Grid {
  std::vector<std::string> heads;
  std::vector<std::vector<GridCell>> rows;
  bool is_matrix = false;  ///< Its cells are close, and its long heads stand upright.
};

class GridLayout {
 public:
  explicit GridLayout(const Grid& grid) : grid_(grid) {
    for (std::size_t j = 0; j < grid.heads.size(); ++j) {
      double width = j > 0 && is_upright() ? line_height : longest_word(grid.heads[j]);
      for (const auto& row : grid.rows) width = std::max(width, text_width(row[j].text));
      widths_.push_back(std::ceil(std::min(width, wrapping_width)) + (grid.is_matrix && j > 0 ? 3 : 10));
    }
  }

  /// The pixels that it needs to stay in one piece.
  double width() const { return std::accumulate(widths_.begin(), widths_.end(), 0.0); }

  /// Holds a form for a wide card too, if that differs. The style sheet shows one of the two.
  std::string html() const {
    if (width() <= narrowest_card) return bands(narrowest_card);
    const double needed = std::min(width(), widest_card);
    return concat("<style>@container (width < ", needed, "px){.w", needed, ">.whole{display:none}.w", needed,
                  ">.cut{display:flex}}</style><div class='w", needed, "'><div class='whole'>", bands(needed),
                  "</div><div class='cut'>", bands(narrowest_card), "</div></div>");
  }

 private:
  static constexpr double wrapping_width = 104;  // A wider text may break anywhere, down to this.
  static constexpr double line_height = 16;

  static double longest_word(const std::string& text) {
    std::istringstream words(text);
    double width = 0;
    for (std::string word; words >> word;) width = std::max(width, text_width(word));
    return width;
  }

  bool is_upright() const {
    const double head = widest({grid_.heads.begin() + 1, grid_.heads.end()});
    const bool all_fit = (head + 10) * static_cast<double>(grid_.heads.size()) <= narrowest_card;
    return grid_.is_matrix && !all_fit && head > 1.5 * line_height;
  }

  /// Bands of about equal width, as few as `room` allows.
  std::string bands(double room) const {
    const double free = room - widths_[0];
    const double even = (width() - widths_[0]) / std::ceil((width() - widths_[0]) / free);
    std::string html;
    for (std::size_t first = 1, end = 1; first < widths_.size(); first = end) {
      double used = widths_[end++];
      while (end < widths_.size() && used < even && used + widths_[end] <= free) used += widths_[end++];
      html += band(first, end);
    }
    return html;
  }

  /// The columns of a matrix share the room equally.
  std::string head(std::size_t j, std::size_t columns) const {
    const std::string text = escaped(grid_.heads[j]);
    if (j == 0 || !grid_.is_matrix) {
      return (longest_word(grid_.heads[j]) > wrapping_width ? "<th class='long'>" : "<th>") + text + "</th>";
    }
    return concat("<th style='width:", 100.0 / static_cast<double>(columns), "%'>",
                  is_upright() ? "<span class='upright'>" + text + "</span>" : text, "</th>");
  }

  std::string band(std::size_t first, std::size_t end) const {
    std::vector<std::size_t> columns(end - first + 1);
    std::iota(columns.begin() + 1, columns.end(), first);
    std::string html =
        grid_.is_matrix ? "<table class='matrix'><thead><tr>" : "<table class='cells'><thead><tr>";
    for (const std::size_t j : columns) html += head(j, end - first);
    html += "</tr></thead>";
    for (const auto& row : grid_.rows) {
      std::string cells;
      bool is_blank = true;
      for (const std::size_t j : columns) {
        const char* tag = j == 0 ? "th" : "td";
        const std::string& text = row[j].text;
        const std::string rest =
            text_width(text) > wrapping_width ? " class='long'>" + wrappable(text) : '>' + escaped(text);
        cells += concat('<', tag, row[j].attributes, rest, "</", tag, '>');
        is_blank = is_blank && (j == 0 || text.empty());
      }
      if (!is_blank || columns.size() == row.size()) html += "<tr>" + cells + "</tr>";
    }
    return html + "</table>";
  }

  const Grid& grid_;
  std::vector<double> widths_;
};

}  // namespace cli
