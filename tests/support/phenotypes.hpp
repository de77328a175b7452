// A class of two groups, on opposite sides of another class.
#pragma once

#include "support/random.hpp"

namespace support {

/// Even rows are class 0, at the origin. Odd rows are class 1, in turn at (-shift, shift) and (shift,
/// -shift). Every feature has standard normal noise.
inline Sample two_phenotypes(Eigen::Index rows, Eigen::Index features, unsigned seed, double shift = 2.5) {
  Sample sample{normal_matrix(rows, features, seed), {}};
  for (int i = 0; i < rows; ++i) {
    const double step = sample.y.emplace_back(i % 2) * (i % 4 - 2) * shift;
    sample.X(i, 0) += step;
    sample.X(i, 1) -= step;
  }
  return sample;
}

}  // namespace support
