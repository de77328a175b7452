// A test harness for builds that Catch2 does not support or would slow down.
#pragma once

#include <Eigen/Core>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

namespace build_test {

inline void require(bool holds, const char* property) {
  if (holds) return;
  std::fprintf(stderr, "FAILED: %s\n", property);
  std::_Exit(EXIT_FAILURE);
}

template <class A, class B>
bool near(const Eigen::MatrixBase<A>& a, const Eigen::MatrixBase<B>& b, double tolerance) {
  return a.rows() == b.rows() && a.cols() == b.cols() &&
         ((a.template cast<double>() - b.template cast<double>()).array().abs() <= tolerance).all();
}

struct Sample {
  Eigen::MatrixXd X;
  std::vector<int> y;
};

/// Gaussian classes of unit variance in turn, each `gap` further along every feature than the last.
inline Sample gaussian_classes(Eigen::Index rows, Eigen::Index features, int classes, double gap) {
  std::mt19937 random(1);
  std::normal_distribution<double> noise;
  Sample sample{Eigen::MatrixXd(rows, features), {}};
  for (Eigen::Index i = 0; i < rows; ++i) {
    const int label = static_cast<int>(i % classes);
    sample.y.push_back(label);
    for (Eigen::Index j = 0; j < features; ++j) sample.X(i, j) = gap * label + noise(random);
  }
  return sample;
}

}  // namespace build_test
