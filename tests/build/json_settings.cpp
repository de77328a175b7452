// Saving and loading under nlohmann/json's own settings. With diagnostics, it asserts that each value knows
// its parent whenever one is copied.
#undef NDEBUG
#define JSON_DIAGNOSTICS 1
#define JSON_USE_IMPLICIT_CONVERSIONS 0

#include <separa/json.hpp>
#include <sstream>
#include <string>
#include <vector>

int main() {
  const Eigen::MatrixXd X{{1.4, 0.2}, {1.3, 0.3}, {1.7, 0.4}, {4.7, 1.4}, {4.5, 1.5}, {4.0, 1.3}};
  const std::vector<std::string> y{"a", "a", "a", "b", "b", "b"};
  const auto lda = separa::fit_lda(X, y);
  for (const bool binary : {false, true}) {
    separa::SaveOptions options;
    options.binary = binary;
    std::stringstream file;
    separa::save(lda, file, options);
    const nlohmann::json document = separa::read_json(file);
    if (nlohmann::json(document) != separa::to_json(lda)) return 1;
    if (separa::from_json<separa::Lda<double, std::string>>(document).predict(X) != y) return 1;
  }
}
