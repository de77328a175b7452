#include <cstdio>
#include <iostream>
#include <vector>

// [include]
#include <fstream>
#include <separa/json.hpp>
// [/include]

int main() {
  const Eigen::MatrixXd X{{0, 0}, {1, 0}, {0, 1}, {5, 5}, {6, 5}, {5, 7}};
  const std::vector<int> y{0, 0, 0, 1, 1, 1};
  const auto lda = separa::fit_lda(X, y);

  // [round-trip]
  separa::save(lda, std::ofstream("model.json"));
  const auto loaded = separa::load<separa::Lda<double, int>>(std::ifstream("model.json"));
  // [/round-trip]

  // [document]
  nlohmann::json document = separa::to_json(lda);
  document["columns"] = {"height", "weight"};
  if (document["type"] == "lda") {
    std::cout << separa::from_json<separa::Lda<double, int>>(document).coefficients() << '\n';
  }
  // [/document]

  std::remove("model.json");
  return loaded.predict_proba(X) == lda.predict_proba(X) ? 0 : 1;
}
