// Simulated data for the examples.
#pragma once

#include <Eigen/Core>
#include <random>

namespace example {

/// Independent standard normal values.
inline Eigen::MatrixXd noise(Eigen::Index rows, Eigen::Index cols, unsigned seed) {
  std::mt19937 engine(seed);
  std::normal_distribution<double> normal;
  Eigen::MatrixXd X(rows, cols);
  for (double& value : X.reshaped()) value = normal(engine);
  return X;
}

}  // namespace example
