#include <separa/separa.hpp>
#include <vector>

std::vector<int> classify_with_separa(const Eigen::MatrixXd& X, const std::vector<int>& y) {
  return separa::fit_lda(X, y).predict(X);
}
