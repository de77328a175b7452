// Seeded data, the same with every standard library.
#pragma once

#include <Eigen/Core>
#include <cmath>
#include <vector>

#include "support/spectra.hpp"

namespace support {

template <class Scalar>
using RowMajor = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Standard normal entries, by the Box-Muller transform.
inline Eigen::MatrixXd normal_matrix(Eigen::Index rows, Eigen::Index cols, unsigned seed) {
  const Eigen::MatrixXd u = uniform_matrix(rows, 2 * cols, seed);
  return u.leftCols(cols).binaryExpr(u.rightCols(cols), [](double a, double b) {
    return std::sqrt(-2 * std::log((1 - a) / 2)) * std::cos(3.141592653589793 * b);
  });
}

/// An invertible matrix with singular values between 0.5 and 1.5.
inline Eigen::MatrixXd mixing_matrix(Eigen::Index size, unsigned seed) {
  const Eigen::VectorXd values = uniform_matrix(size, 1, seed).array() / 2 + 1;
  return orthonormal_columns(size, size, seed + 1) * values.asDiagonal() *
         orthonormal_columns(size, size, seed + 2);
}

/// Factors between 10^-decades and 10^decades, spread evenly in the exponent.
inline Eigen::VectorXd random_units(Eigen::Index size, double decades, unsigned seed) {
  return uniform_matrix(size, 1, seed).unaryExpr([&](double u) { return std::pow(10.0, decades * u); });
}

/// Rounds to multiples of 2^-10, so that floats hold the values, and small sums of them, exactly.
inline Eigen::MatrixXd on_grid(const Eigen::MatrixXd& m) { return (m.array() * 1024).round() / 1024; }

struct Sample {
  Eigen::MatrixXd X;
  std::vector<int> y;
};

/// Overlapping Gaussian classes of unequal spread, with correlated features. Row i is in class i % classes,
/// and two means lie about `separation` standard deviations apart.
inline Sample gaussian_classes(Eigen::Index rows, Eigen::Index features, int classes, unsigned seed,
                               double separation = 2) {
  const Eigen::MatrixXd means =
      normal_matrix(classes, features, 4 * seed) * separation / std::sqrt(2 * static_cast<double>(features));
  const Eigen::MatrixXd spreads = uniform_matrix(classes, features, 4 * seed + 1).array() / 4 + 1;
  const Eigen::MatrixXd common = normal_matrix(rows, 1, 4 * seed + 2) / 2;
  Sample sample{normal_matrix(rows, features, 4 * seed + 3), {}};
  for (Eigen::Index i = 0; i < rows; ++i) {
    const int k = static_cast<int>(i % classes);
    sample.X.row(i) = (sample.X.row(i).cwiseProduct(spreads.row(k)) + means.row(k)).array() + common(i);
    sample.y.push_back(k);
  }
  return sample;
}

}  // namespace support
