// Round values along an axis, written as people write them.
#pragma once

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <string>
#include <vector>

#include "report/figures.hpp"
#include "report/text.hpp"

namespace cli {

/// "800,000" and "-0.05".
inline std::string with_commas(double value, int decimals) {
  std::string text = concat(std::fixed, std::setprecision(decimals), std::abs(value));
  for (std::size_t end = std::min(text.find('.'), text.size()); end > 3; end -= 3) text.insert(end - 3, ",");
  return value < 0 ? '-' + text : text;
}

struct Ticks {
  std::vector<double> values;
  std::vector<std::string> labels;
  std::string note;  ///< HTML for the axis' title: what was taken out of labels that would be too long.
};

/// At the multiples of `digit` times 10^power.
inline Ticks ticks_every(int digit, int power, Range range) {
  const double step = digit * std::pow(10.0, power);
  const double first = std::ceil(range.low / step);
  const double skipped = std::abs(first) > 1e5 ? first : 0;
  const double largest =
      std::max(std::abs(range.low - skipped * step), std::abs(range.high - skipped * step));
  const int unit =
      largest >= 1e8 || power < -6 ? 3 * static_cast<int>(std::floor(std::log10(largest) / 3)) : 0;
  Ticks ticks;
  for (int i = 0; i < 20 && (first + i) * step <= range.high; ++i) {
    ticks.values.push_back((first + i) * step);
    ticks.labels.push_back(
        with_commas((first - skipped + i) * digit * std::pow(10.0, power - unit), std::max(0, unit - power)));
  }
  if (skipped != 0) ticks.note = ", from " + with_commas(skipped * step, std::max(0, -power));
  if (unit != 0) ticks.note += concat(", in units of 10<sup>", unit, "</sup>");
  return ticks;
}

/// The closest ticks, no closer than `least_step`, that an axis of so many pixels has room for.
/// `room(ticks)` is the pixels that one of them needs.
template <class Room>
Ticks ticks_along(Range range, double pixels, double least_step, Room room) {
  const double span = range.high - range.low;
  if (!std::isnormal(span)) return {};
  for (auto power = static_cast<int>(std::floor(std::log10(span))) - 1;; ++power) {
    for (const int digit : {1, 2, 5}) {
      const double step = digit * std::pow(10.0, power);
      Ticks ticks = ticks_every(digit, power, range);
      if (step > span || (step >= least_step && step / span * pixels >= room(ticks))) return ticks;
    }
  }
}

}  // namespace cli
