#include <cstdio>
#include <fstream>
#include <separa/json.hpp>
#include <separa/lda.hpp>
#include <vector>

int main() {
  const Eigen::MatrixXd X = Eigen::MatrixXd::Random(6, 100);
  const auto lda = separa::fit_lda(X, std::vector<int>{0, 0, 0, 1, 1, 1});

  // [options]
  separa::SaveOptions options;
  options.covariance = true;
  options.binary = true;
  separa::save(lda, "model.msgpack", options);
  const auto loaded = separa::load<separa::Lda<double, int>>("model.msgpack");
  // [/options]

  std::remove("model.msgpack");
  return loaded.mahalanobis(X).isApprox(lda.mahalanobis(X)) ? 0 : 1;
}
