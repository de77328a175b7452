// Simulated near-infrared spectra of oils. Each bottle is measured three times.
#pragma once

#include <Eigen/Core>
#include <string>
#include <vector>

#include "noise.hpp"

namespace example {

struct Spectra {
  Eigen::MatrixXd X;
  std::vector<std::string> oils;
  std::vector<Eigen::Index> bottles;
};

/// Oils differ in the height of one broad band. Bottles differ in many narrow ones, and in their baseline.
inline Spectra simulate_spectra(Eigen::Index bottles, unsigned seed) {
  constexpr Eigen::Index channels = 120;
  constexpr Eigen::Index bands = 30;
  const std::string names[] = {"canola", "olive", "sunflower"};
  const Eigen::ArrayXd wavelength = Eigen::ArrayXd::LinSpaced(channels, 0, 1);
  const auto band = [&](double place, double width) -> Eigen::RowVectorXd {
    return (-((wavelength - place) / width).square()).exp().transpose();
  };
  const Eigen::MatrixXd heights = noise(bottles, bands + 1, 2 * seed);
  Spectra result{0.002 * noise(3 * bottles, channels, 2 * seed + 1), {}, {}};
  for (Eigen::Index b = 0; b < bottles; ++b) {
    Eigen::RowVectorXd own = band(0.3, 0.2) + 0.04 * static_cast<double>(b % 3) * band(0.7, 0.05);
    own.array() += 0.5 + 0.1 * heights(b, bands);
    for (Eigen::Index k = 0; k < bands; ++k)
      own += 0.01 * heights(b, k) * band(static_cast<double>(k) / bands, 0.03);
    result.X.middleRows(3 * b, 3).rowwise() += own;
    result.oils.insert(result.oils.end(), 3, names[b % 3]);
    result.bottles.insert(result.bottles.end(), 3, b);
  }
  return result;
}

}  // namespace example
