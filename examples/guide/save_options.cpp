#include <cstdio>
#include <fstream>
#include <separa/export.hpp>
#include <separa/json.hpp>
#include <vector>

int main() {
  const Eigen::MatrixXd X = Eigen::MatrixXd::Random(6, 100);
  const auto lda = separa::fit_lda(X, std::vector<int>{0, 0, 0, 1, 1, 1});

  // [options]
  separa::SaveOptions options;
  options.covariance = true;
  options.binary = true;
  separa::save(lda, std::ofstream("model.msgpack", std::ios::binary), options);
  const auto loaded =
      separa::load<separa::Lda<double, int>>(std::ifstream("model.msgpack", std::ios::binary));
  // [/options]

  // [export]
  separa::write_c(lda, std::ofstream("iris.h"), "iris");
  // [/export]

  std::remove("model.msgpack");
  std::remove("iris.h");
  return loaded.mahalanobis(X).isApprox(lda.mahalanobis(X)) ? 0 : 1;
}
