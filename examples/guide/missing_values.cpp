#include <cmath>
#include <iostream>
#include <separa/separa.hpp>

#include "../support/csv.hpp"

int main() {
  const example::Table penguins = example::read_csv(SEPARA_EXAMPLE_DATA "/penguins.csv");
  const Eigen::MatrixXd& X = penguins.X;
  const std::vector<std::string>& y = penguins.y;

  // [fit]
  const auto qda = separa::fit_qda(separa::with_missing(X), y);  // NaN marks a hole.
  if (!qda.report().converged) std::cout << "stopped after " << qda.report().iterations << " steps\n";
  // [/fit]

  // [predict]
  const Eigen::RowVector4d bird(NAN, 15.0, 215, NAN);  // Its bill length and its mass were not measured.
  std::cout << qda.predict_one(separa::with_missing(bird)) << '\n';  // Gentoo
  std::cout << separa::impute(qda, bird) << '\n';
  // [/predict]

  // [validate]
  const auto validation = separa::cross_validate_qda(separa::with_missing(X), y, 10);
  // [/validate]
  std::cout << validation.errors << " errors\n";
  return qda.predict_one(separa::with_missing(bird)) == "Gentoo" && validation.errors < 10 ? 0 : 1;
}
