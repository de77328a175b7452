// predict_one has routes of its own, for fixed dimensions and for two classes of two features.
#include "separa/lda.hpp"
#include "separa/qda.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"
#include "support/textbook.hpp"

namespace predict_one_test {

using namespace support;
using Eigen::Index;
using Eigen::MatrixXd;

/// Counts the points on which the model contradicts posteriors that are not a near tie.
template <class Scalar, class Model>
int contradictions(const Model& model, const MatrixXd& points, const textbook::Matrix& posteriors) {
  int count = 0;
  for (Index i = 0; i < points.rows(); ++i) {
    const Eigen::Matrix<Scalar, 2, 1> x = points.row(i).cast<Scalar>();
    if (posteriors(i, model.predict_one(x)) < posteriors.row(i).maxCoeff() - 1e-4L) ++count;
  }
  return count;
}

template <class Scalar>
void check_against_formulas(int classes, double offset, unsigned seed) {
  // At the larger offset a float steps by 1/16, so the rounding of the center matters.
  const auto place = [&](const MatrixXd& m) -> MatrixXd {
    return (m.array() + offset).cast<float>().cast<double>();
  };
  const Sample sample = gaussian_classes(40, 2, classes, seed);
  const MatrixXd X = place(sample.X);
  const MatrixXd points = place(2 * normal_matrix(1500, 2, seed + 100));
  const textbook::Classes summary = textbook::summarize(X, sample.y);
  const auto lda = separa::fit_lda(X, sample.y).cast<Scalar, 2>();
  const auto qda = separa::fit_qda(X, sample.y).cast<Scalar, 2>();
  CHECK(contradictions<Scalar>(lda, points, textbook::lda_posteriors(points, summary)) == 0);
  CHECK(contradictions<Scalar>(qda, points, textbook::qda_posteriors(points, summary)) == 0);
}

TEST_CASE("predict_one on two features picks the class that the formulas do", "[predict_one]") {
  for (unsigned seed = 1; seed <= 3; ++seed) {
    for (const int classes : {2, 3}) {
      for (const double offset : {0.0, 1e6}) {
        CAPTURE(seed, classes, offset);
        check_against_formulas<double>(classes, offset, seed);
        check_against_formulas<float>(classes, offset, seed);
      }
    }
  }
}

TEST_CASE("predict_one finds the side of a boundary that lies far from the origin", "[predict_one]") {
  const std::vector<int> classes{0, 1};
  const Eigen::Matrix2d spread = Eigen::Matrix2d::Identity();
  for (const double offset : {0.0, 0x1p10, 0x1p24, 0x1p40}) {
    const Eigen::Matrix2d means{{offset - 1, offset}, {offset + 1, offset}};
    const auto lda = separa::make_lda(classes, means, spread);
    // Mirror images, so the boundary is again the line half way between the means.
    const std::vector<Eigen::Matrix2d> tilted{Eigen::Matrix2d{{2, 1}, {1, 2}},
                                              Eigen::Matrix2d{{2, -1}, {-1, 2}}};
    const auto qda = separa::make_qda(classes, means, tilted);
    CAPTURE(offset);
    CHECK(lda.predict_one(Eigen::Vector2d(offset, offset + 0.25)) == 0);  // A tie.
    for (const double step : {-0x1p-11, 0x1p-11}) {
      const Eigen::Vector2d x(offset + step, offset + 0.25);
      CHECK(lda.predict_one(x) == (step > 0 ? 1 : 0));
      CHECK(qda.predict_one(x) == (step > 0 ? 1 : 0));
    }
  }
}

}  // namespace predict_one_test
