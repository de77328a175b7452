#include <separa/json.hpp>
#include <sstream>
#include <vector>

int main() {
  const Eigen::MatrixXd X{{0, 0}, {1, 0}, {0, 1}, {5, 5}, {6, 5}, {5, 6}};
  const std::vector<int> y{0, 0, 0, 1, 1, 1};
  std::stringstream file;
  separa::save(separa::fit_lda(X, y), file);
  const auto model = separa::load<separa::AnyClassifier<double, int>>(file);
  const Eigen::MatrixXf floats = X.cast<float>();
  return model.predict(X) == y && separa::fit_qda(floats, y).predict(floats) == y ? 0 : 1;
}
