// Two ways to misread LDA's coefficients: they depend on the units, and on the other features.
#include <cmath>
#include <cstdio>
#include <separa/explain.hpp>
#include <vector>

#include "support/noise.hpp"

int main() {
  // Illness raises the marker and the enzyme. It leaves the baseline alone, which the marker follows closely.
  // The enzyme is the weakest sign, but is recorded in a unit a thousand times as large.
  const std::vector<const char*> names{"marker", "baseline", "enzyme"};
  Eigen::MatrixXd X = example::noise(4000, 3, 1);
  X.col(0) = 0.3 * X.col(0) + X.col(1);
  X.bottomRows(2000).rowwise() += Eigen::RowVector3d(1, 0, 0.3);
  X.col(2) /= 1000;
  std::vector<int> y(2000, 0);
  y.resize(4000, 1);

  // [aids]
  const auto lda = separa::fit_lda(X, y);
  const Eigen::MatrixXd standardized = separa::standardized_coefficients(lda);
  const Eigen::MatrixXd structure = separa::structure_correlations(lda);
  const Eigen::VectorXd tolerance = separa::tolerances(lda);
  const Eigen::VectorXd f = separa::f_to_remove(lda);
  // [/aids]

  const Eigen::VectorXd raw = lda.directions().col(0);
  std::puts("              raw  standardized  structure  tolerance  F-to-remove");
  Eigen::Index j = 0;
  for (const char* name : names) {
    std::printf("%-8s %8.2f %13.2f %10.2f %10.2f %12.0f\n", name, raw(j), standardized(j), structure(j),
                tolerance(j), f(j));
    ++j;
  }

  if (raw(2) < 10 * raw(0) || standardized(2) > standardized(0) / 10) return 1;
  std::puts(
      "The enzyme has the largest raw coefficient only because of its unit. Standardized, it has the least.");
  if (standardized(1) > -2 || std::abs(structure(1)) > 0.1) return 1;
  std::puts(
      "The baseline is the same in both classes, yet weighs nearly as much as the marker: it cancels its "
      "noise.");
}
