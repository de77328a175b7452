// The README's example.
// [quickstart]
#include <iostream>
#include <separa/separa.hpp>

int main() {
  const Eigen::MatrixXd X{{1.4, 0.2}, {1.3, 0.3}, {1.7, 0.4}, {4.7, 1.4}, {4.5, 1.5}, {4.0, 1.3}};  // petals
  const std::vector<std::string> y{"setosa", "setosa", "setosa", "versicolor", "versicolor", "versicolor"};
  const auto lda = separa::fit_lda(X, y);
  std::cout << lda.predict_one(Eigen::Vector2d(4.2, 1.2)) << '\n';     // versicolor
  std::cout << separa::fit_pca(X).explained_variance_ratio() << '\n';  // each component's share
}
// [/quickstart]
