#include <cstdio>
#include <iostream>
#include <vector>

// [include]
#include <separa/json.hpp>
// [/include]

int main() {
  const Eigen::MatrixXd X{{0, 0}, {1, 0}, {0, 1}, {5, 5}, {6, 5}, {5, 7}};
  const std::vector<int> y{0, 0, 0, 1, 1, 1};
  const auto lda = separa::fit_lda(X, y);

  // [round-trip]
  separa::save(lda, "model.json");
  const auto loaded = separa::load<separa::Lda<double, int>>("model.json");
  // [/round-trip]

  // [any]
  const auto model = separa::load<separa::AnyClassifier<double, int>>("model.json");
  const std::vector<int> labels = model.predict(X);
  if (const auto* linear = model.get_if<separa::Lda<double, int>>())
    std::cout << linear->directions() << '\n';
  // [/any]

  // [document]
  nlohmann::json document = separa::to_json(lda);
  document["columns"] = {"height", "weight"};
  separa::write_json(document, "model.json");
  std::cout << separa::read_json("model.json")["columns"] << '\n';
  // [/document]

  std::remove("model.json");
  return loaded.predict_proba(X).isApprox(lda.predict_proba(X), 1e-12) && labels == y ? 0 : 1;
}
