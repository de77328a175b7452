#include <iostream>
#include <separa/separa.hpp>

#include "../support/csv.hpp"

int main() {
  const auto [names, X, y] = example::read_csv(SEPARA_EXAMPLE_DATA "/wdbc.csv");

  // [components]
  separa::ParallelOptions options;
  options.standardize = true;
  const auto keep = separa::parallel_analysis(X, options);
  const auto pca = separa::fit_pca(X, keep.pca_options());
  std::cout << separa::summary(separa::varimax(pca), names);
  // [/components]

  // [limits]
  const separa::PcaLimits limits = separa::pca_limits(X, 10, keep.pca_options(), 0.95);
  const Eigen::MatrixXd row = X.row(0).reverse();
  const bool stranger =
      separa::hotelling_t2(pca, row)(0) > limits.t2 || separa::q_residuals(pca, row)(0) > limits.q;
  // [/limits]

  return keep.components() == 5 && stranger ? 0 : 1;
}
