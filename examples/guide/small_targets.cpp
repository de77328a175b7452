#include <cstdio>
#include <cstdlib>
#include <separa/lda.hpp>
#include <vector>

int main() {
  // [handler]
  separa::set_error_handler([](const separa::Error& error) {
    std::puts(error.what());
    std::_Exit(EXIT_FAILURE);
  });
  // [/handler]

  const Eigen::MatrixXd X{{0, 0}, {1, 0}, {0, 1}, {5, 5}, {6, 5}, {5, 7}};
  const std::vector<int> y{0, 0, 0, 1, 1, 1};

  // [small]
  const auto small = separa::fit_lda(X, y).cast<float, 2>();  // Lda<float, int, 2>
  const int label = small.predict_one(Eigen::Vector2f(4.5F, 6.0F));
  // [/small]

  return label == 1 ? 0 : 1;
}
