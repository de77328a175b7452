#include <separa/lda.hpp>
#include <vector>

int main() {
  const Eigen::MatrixXd X{{0, 0}, {1, 0}, {0, 1}, {5, 5}, {6, 5}, {5, 6}};
  const std::vector<int> y{0, 0, 0, 1, 1, 1};
  return separa::fit_lda(X, y).predict(X) == y ? 0 : 1;
}
