#include <iostream>
#include <separa/separa.hpp>

#include "../support/csv.hpp"

int main() {
  const auto [names, X, y] = example::read_csv(SEPARA_EXAMPLE_DATA "/iris.csv");

  // [tests]
  const separa::Manova means = separa::manova(X, y);
  std::cout << means.wilks.statistic << ' ' << means.wilks.p_value << '\n';  // iris: 0.0234386 1.36501e-112
  std::cout << means.significant_directions(0.05) << '\n';                   // 2

  const separa::BoxM spreads = separa::box_m(X, y);
  std::cout << spreads.chi_square << ' ' << spreads.p_value << '\n';  // 140.943 3.35203e-20
  // [/tests]

  // [strangers]
  const Eigen::MatrixXd rows{{5.0, 3.4, 1.5, 0.2}, {5.0, 3.4, 6.0, 0.2}};
  const Eigen::VectorXd nearest = separa::fit_lda(X, y).mahalanobis(rows).rowwise().minCoeff();

  separa::PcaOptions options;
  options.components = 2;
  const auto pca = separa::fit_pca(X, options);
  const Eigen::VectorXd t2 = separa::hotelling_t2(pca, rows);
  const Eigen::VectorXd q = separa::q_residuals(pca, rows);
  // [/strangers]

  std::cout << nearest.transpose() << '\n' << t2.transpose() << '\n' << q.transpose() << '\n';
  return nearest(0) < 1 && nearest(1) > 10 && q(1) > 100 * q(0) ? 0 : 1;
}
