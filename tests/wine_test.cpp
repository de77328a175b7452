// The published analysis of the Wine Quality data: T. Thrall, "EDA for Machine Learning".
// Its tables have the predicted classes in rows.
#include "../examples/support/wine_quality.hpp"
#include "separa/confusion.hpp"
#include "separa/lda.hpp"
#include "separa/qda.hpp"
#include "support/compare.hpp"
#include "support/datasets.hpp"

namespace wine_test {

using namespace support;
using Eigen::MatrixXd;

template <class Model, class Labels>
MatrixXd table(const Model& model, const MatrixXd& X, const Labels& y) {
  return Doubles(separa::confusion_matrix(y, model.predict(X)).counts().transpose());
}

TEST_CASE("the three published wine tables and their coefficients are reproduced", "[reference]") {
  const auto folder = data_folder("wine-quality");
  if (!folder) return;
  const example::Wines wines = example::read_wines(*folder);
  std::vector<int> white;
  for (const std::string& color : wines.color) white.push_back(color == "white" ? 1 : 0);

  const MatrixXd two = wines.columns({"density", "residual sugar"});
  const auto small = separa::fit_lda(two, white);
  CHECK(table(small, two, white) == MatrixXd{{1403, 151}, {196, 4747}});
  CHECK(absolute_error(small.directions(), Eigen::Vector2d(-1.72273, 1.66746)) <= 5e-6);

  const auto full = separa::fit_lda(wines.X, white);
  CHECK(table(full, wines.X, white) == MatrixXd{{1580, 16}, {19, 4882}});
  const MatrixXd coefficients{{0.419193, -0.503835, 0.127147, 1.670847, -0.178263, -0.341020, 1.134088,
                               -2.730096, 0.177842, -0.128737, -0.984217}};
  CHECK(absolute_error(full.directions().transpose(), coefficients) <= 5e-7);
  CHECK(table(separa::fit_qda(wines.X, white), wines.X, white) ==
        MatrixXd{{1582, 73}, {17, 4825}});  // From MASS.

  const MatrixXd three = wines.columns({"alcohol", "volatile acidity", "sulphates"}).bottomRows(wines.whites);
  std::vector<int> level(wines.quality.end() - wines.whites, wines.quality.end());
  for (int& quality : level) quality = std::clamp(quality, 5, 7);
  CHECK(table(separa::fit_lda(three, level), three, level) ==
        MatrixXd{{939, 504, 77}, {666, 1390, 603}, {35, 304, 380}});
}

}  // namespace wine_test
