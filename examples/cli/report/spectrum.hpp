// Features whose names are positions along an axis, as the wavelengths of a spectrum are.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

namespace cli {

struct Spectrum {
  std::vector<double> positions;  ///< One a feature, ascending or descending.
  std::string unit;               ///< What follows the number in every name, as in "nm"; or nothing.

  /// The distance of feature j from the one before it.
  double step(std::size_t j) const { return std::abs(positions[j] - positions[j - 1]); }

  /// Whether a band is missing just before feature j.
  bool has_gap_before(std::size_t j) const {
    return step(j) > 4 * step(j > 1 ? j - 1 : j + 1) &&
           (j + 1 == positions.size() || step(j) > 4 * step(j + 1));
  }
};

/// "X1100.5 nm" in its three parts. The number may have a decimal comma.
struct NumberedName {
  std::string prefix;
  double number;
  std::string suffix;
};

inline std::optional<NumberedName> split_at_number(std::string name) {
  std::size_t first = name.find_first_of("0123456789");
  if (first == std::string::npos) return std::nullopt;
  if (first == 1 && name[0] == '-') first = 0;
  std::replace(name.begin(), name.end(), ',', '.');
  char* end = nullptr;
  const double number = std::strtod(name.c_str() + first, &end);
  if (!std::isfinite(number)) return std::nullopt;
  return NumberedName{name.substr(0, first), number, end};
}

/// The names must differ only in a number, which rises or falls throughout. That also holds of counters
/// ("x1", "x2") and of sorted identifiers, which are no spectra: the first start low and go by ones, and the
/// steps of the second are erratic.
inline std::optional<Spectrum> spectrum_of(const std::vector<std::string>& names) {
  constexpr std::size_t fewest = 10;  // Fewer read better as bars.
  constexpr double least_first_channel = 100;
  // Of the steps, within a factor of 2 of the step before. Among random numbers a third are.
  constexpr double least_steady_share = 0.8;
  if (names.size() < fewest) return std::nullopt;
  const std::optional<NumberedName> first = split_at_number(names[0]);
  if (!first) return std::nullopt;
  Spectrum spectrum;
  std::vector<double>& positions = spectrum.positions;
  for (const std::string& name : names) {
    const std::optional<NumberedName> own = split_at_number(name);
    if (!own || own->prefix != first->prefix || own->suffix != first->suffix) return std::nullopt;
    positions.push_back(own->number);
  }
  double steady = 0;
  for (std::size_t j = 2; j < positions.size(); ++j) {
    const double ratio = (positions[j] - positions[j - 1]) / (positions[j - 1] - positions[j - 2]);
    if (!(ratio > 0) || std::isinf(ratio)) return std::nullopt;
    if (ratio >= 0.5 && ratio <= 2) ++steady;
  }
  const bool is_counter = !first->prefix.empty() && spectrum.step(positions.size() / 2) == 1 &&
                          std::min(positions.front(), positions.back()) < least_first_channel;
  if (is_counter || steady < least_steady_share * static_cast<double>(positions.size() - 2))
    return std::nullopt;
  spectrum.unit = first->suffix.substr(std::min(first->suffix.find_first_not_of(" _"), first->suffix.size()));
  return spectrum;
}

}  // namespace cli
