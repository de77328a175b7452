// Distances between matrices. Each is infinite for unequal shapes and NaN if an entry is, so `<=` fails on
// both.
#pragma once

#include <Eigen/Core>
#include <limits>

#include "support/spectra.hpp"

namespace support {

/// Any Eigen expression, of any scalar, evaluated in double.
struct Doubles : Eigen::MatrixXd {
  template <class Derived>
  Doubles(const Eigen::DenseBase<Derived>& m)  // NOLINT(google-explicit-constructor)
      : Eigen::MatrixXd(m.derived().template cast<double>()) {}
};

/// The largest difference between two entries.
inline double absolute_error(const Doubles& got, const Doubles& expected) {
  if (got.rows() != expected.rows() || got.cols() != expected.cols()) {
    return std::numeric_limits<double>::infinity();
  }
  return largest_entry(got - expected);
}

/// The largest difference, over the largest expected magnitude.
inline double relative_error(const Doubles& got, const Doubles& expected) {
  const double error = absolute_error(got, expected);
  return error == 0 ? 0 : error / largest_entry(expected);
}

/// The largest difference, each over its own expected magnitude.
inline double entrywise_error(const Doubles& got, const Doubles& expected) {
  const double error = absolute_error(got, expected);
  return error < std::numeric_limits<double>::infinity()
             ? largest_entry((got - expected).cwiseQuotient(expected))
             : error;
}

/// The columns of `got`, each negated where that brings it nearer to the same column of `expected`.
inline Eigen::MatrixXd signed_like(const Doubles& got, const Doubles& expected) {
  Eigen::MatrixXd result = got;
  if (got.rows() != expected.rows() || got.cols() != expected.cols()) return result;
  for (Eigen::Index j = 0; j < got.cols(); ++j) {
    if (got.col(j).dot(expected.col(j)) < 0) result.col(j) *= -1;
  }
  return result;
}

}  // namespace support
