// Each component's share of the variance, beside what noise would give.
#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "report/plot.hpp"

namespace cli {

class ScreePlot {
 public:
  /// `thresholds` are the shares that the leading components must beat to stand above noise, and
  /// `standing` is how many do. Either may be absent.
  ScreePlot(std::vector<double> shares, std::vector<double> thresholds, std::optional<std::size_t> standing)
      : shares_(std::move(shares)),
        totals_(shares_.size()),
        thresholds_(std::move(thresholds)),
        above_noise_(standing),
        bars_(std::min(shares_.size(), std::clamp(standing.value_or(0) + 5, usual_bars, most_bars))) {
    std::partial_sum(shares_.begin(), shares_.end(), totals_.begin());
    thresholds_.resize(std::min(thresholds_.size(), bars_));
  }

  std::string html() const {
    const double tallest = std::max(shares_[0], thresholds_.empty() ? 0 : thresholds_[0]);
    Plot plot({0.4, static_cast<double>(bars_) + 0.6}, {0, 104 * (has_running_total() ? 1 : tallest)});
    plot.draw_y_axis("Share of the variance (%)");
    plot.draw_x_axis("Principal component", 1);
    const auto middle = [&plot](std::size_t i) { return plot.x(static_cast<double>(i + 1)); };
    const double pitch = middle(1) - middle(0);
    for (std::size_t i = 0; i < bars_; ++i) {
      const double top =
          std::min(plot.y(100 * shares_[i]), plot.height - 2);  // The least can still be counted.
      plot.rect(middle(i) - 0.35 * pitch, top, 0.7 * pitch, plot.height - top,
                i < above_noise_.value_or(bars_) ? "#6b859f" : "#c3cdd7");
    }
    if (has_running_total()) {
      plot.add("<polyline class='curve' points='");
      for (std::size_t i = 0; i < bars_; ++i) plot.add(middle(i), ',', plot.y(100 * totals_[i]), ' ');
      plot.add("'/>");
      for (std::size_t i = 0; i < bars_; ++i) plot.dot(middle(i), plot.y(100 * totals_[i]), 3);
    }
    if (!thresholds_.empty()) {
      plot.add("<polyline class='noise' points='");
      for (std::size_t i = 0; i < thresholds_.size(); ++i) {
        const double level = plot.y(100 * thresholds_[i]);
        plot.add(middle(i) - pitch / 2, ',', level, ' ', middle(i) + pitch / 2, ',', level, ' ');
      }
      plot.add("'/>");
    }
    return plot.finish("Share of the variance in each principal component");
  }

  std::string caption() const {
    std::string text;
    if (above_noise_) {
      text += *above_noise_ == 0 ? "No component" : counted(*above_noise_, "component");
      text += *above_noise_ > 1 ? " stand above noise. " : " stands above noise. ";
    }
    if (!thresholds_.empty()) text += "The red line is the share that noise reaches, in shuffled columns. ";
    if (has_running_total()) text += "The black line is the running total. ";
    if (bars_ < shares_.size()) {
      text += concat("These are the first ", bars_, " of ", counted(shares_.size(), "component"), ". ");
    }
    const double held = totals_.back();
    if (held >= 0.95 && needed_for(0.9) == needed_for(0.95)) {
      text += "The total reaches 95% with " + counted(needed_for(0.95), "component") + ". ";
    } else if (held >= 0.9) {
      text += concat("The total reaches 90% with ", counted(needed_for(0.9), "component"),
                     held >= 0.95 ? concat(", and 95% with ", needed_for(0.95), ". ") : ". ");
    }
    constexpr double least_shown = 5e-4;  // Anything less would read as 0.0%.
    if (1 - held < least_shown) return text;
    return concat(text, "The components that were not kept hold the other ", percent(1 - held), '.');
  }

 private:
  // On a phone, a bar is then 6 pixels wide, or 3.
  static constexpr std::size_t usual_bars = 30;
  static constexpr std::size_t most_bars = 60;

  /// It takes an axis up to 100%, on which small shares could not be compared.
  bool has_running_total() const { return bars_ == shares_.size() && bars_ > 1 && shares_[0] >= 0.25; }

  std::ptrdiff_t needed_for(double total) const {
    return std::lower_bound(totals_.begin(), totals_.end(), total) - totals_.begin() + 1;
  }

  std::vector<double> shares_;
  std::vector<double> totals_;
  std::vector<double> thresholds_;
  std::optional<std::size_t> above_noise_;
  std::size_t bars_;
};

}  // namespace cli
