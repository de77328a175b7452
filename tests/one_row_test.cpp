// The calls for one row have routes of their own: by the number of features, their type and their stride.
#include <array>
#include <map>

#include "separa/fisher.hpp"
#include "separa/lda.hpp"
#include "separa/pca.hpp"
#include "separa/qda.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/errors.hpp"
#include "support/random.hpp"
#include "support/textbook.hpp"

namespace one_row_test {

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

/// Stacks the columns that `call` gives for each row.
template <class Rows, class Call>
MatrixXd row_by_row(const Rows& X, const Call& call) {
  MatrixXd result(X.rows(), call(X.row(0)).size());
  for (Index i = 0; i < X.rows(); ++i) result.row(i) = Doubles(call(X.row(i))).transpose();
  return result;
}

template <class Scalar>
void check_every_size(double tolerance) {
  for (const Index p : {1, 2, 3, 4, 5, 8, 9, 16, 17, 33, 70}) {
    const int classes = 2 + static_cast<int>(p % 6);
    CAPTURE(p, classes, sizeof(Scalar));
    const Sample sample = gaussian_classes(classes * (3 * p + 8), p, classes, 7);
    const MatrixXd X = Doubles((sample.X.array() + 1000).cast<Scalar>());
    const MatrixXd points = X.topRows(6);
    const textbook::Classes summary = textbook::summarize(X, sample.y);
    const auto lda = separa::fit_lda(X, sample.y, {{}, 0}).cast<Scalar>();
    const auto qda = separa::fit_qda(X, sample.y, {{}, 0, 0}).cast<Scalar>();
    separa::PcaOptions options;
    options.standardize = options.whiten = p % 2 == 1;
    const auto exact = separa::fit_pca(X, options);
    const auto pca = exact.cast<Scalar>();
    MatrixXd scores = (points.rowwise() - exact.mean().transpose()) *
                      exact.scale().cwiseInverse().asDiagonal() * exact.components();
    if (options.whiten) scores *= exact.variances().cwiseSqrt().cwiseInverse().asDiagonal();

    // Rows side by side, and rows with gaps.
    for (const Index gap : {1, 3}) {
      using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
      std::vector<Scalar> storage(static_cast<std::size_t>(points.size() * gap));
      Eigen::Map<separa::MatrixOf<Scalar>, 0, Strides> rows(storage.data(), 6, p, Strides(gap, gap * p));
      rows = points.cast<Scalar>();
      CHECK(absolute_error(row_by_row(rows, [&](const auto& x) { return lda.predict_proba_one(x); }),
                           textbook::lda_posteriors(points, summary)) <= tolerance);
      CHECK(absolute_error(row_by_row(rows, [&](const auto& x) { return qda.predict_proba_one(x); }),
                           textbook::qda_posteriors(points, summary)) <= tolerance);
      CHECK(relative_error(row_by_row(rows, [&](const auto& x) { return pca.transform_one(x); }), scores) <=
            tolerance);
      CHECK(relative_error(row_by_row(rows, [&](const auto& x) { return lda.transform_one(x); }),
                           lda.transform(rows)) <= tolerance);
    }
  }
}

TEST_CASE("one row gets the textbook's posteriors and scores, at every size and stride", "[predict_one]") {
  check_every_size<double>(1e-10);
  check_every_size<float>(2e-5);
}

TEST_CASE("an observation and its results may be standard containers", "[predict_one]") {
  const Sample sample = gaussian_classes(60, 3, 2, 3);
  const auto fisher = separa::fit_fisher(sample.X, sample.y);
  const std::vector<double> x{0.5, -1, 2};
  const MatrixXd row = Eigen::RowVector3d(0.5, -1, 2);
  std::array<double, 2> posteriors{};
  fisher.predict_proba_one(x, posteriors);
  CHECK(posteriors[1] == Approx(textbook::lda_posteriors(row, textbook::summarize(sample.X, sample.y))(1)));
  CHECK(fisher.predict_one(x) == (posteriors[1] > 0.5 ? 1 : 0));
  CHECK(fisher.transform_one(x) == Approx(row.row(0).dot(fisher.direction())));

  const double nan = std::numeric_limits<double>::quiet_NaN();
  std::vector<double> three(3);
  CHECK_REFUSED(fisher.predict_one(std::vector<double>{1, 2}), size_mismatch, "2 columns where 3");
  CHECK_REFUSED(fisher.predict_proba_one(x, three), size_mismatch, "size 2, not 3");
  CHECK_REFUSED(fisher.predict_proba_one(std::vector<double>{1, nan, 2}), not_finite, "column 1");
  CHECK_REFUSED(fisher.transform_one(std::vector<double>{1, 2, nan}), not_finite, "column 2");
}

TEST_CASE("results go into a caller's block of either storage order, and nowhere else", "[outputs]") {
  const Index rows = GENERATE(5, 531);
  const Sample sample = gaussian_classes(600, 5, 3, 4);
  const MatrixXd X = sample.X.topRows(rows);
  const auto lda = separa::fit_lda(sample.X, sample.y);
  const auto pca = separa::fit_pca(sample.X, 3);
  const auto check = [&](auto frame) {
    auto inside = frame.block(1, 1, rows, 3);
    pca.transform(X, inside);
    CHECK(absolute_error(inside, (X.rowwise() - pca.mean().transpose()) * pca.components()) <= 1e-13);
    lda.predict_proba(X, inside);
    CHECK(absolute_error(inside, textbook::lda_posteriors(X, textbook::summarize(sample.X, sample.y))) <=
          1e-12);
    inside.setConstant(7);
    CHECK((frame.array() == 7).all());
    CHECK_REFUSED(pca.transform(X, frame), size_mismatch, "the scores need a");
  };
  check(MatrixXd(MatrixXd::Constant(rows + 20, 5, 7)));
  check(RowMajor<double>(MatrixXd::Constant(rows + 20, 5, 7)));
}

TEST_CASE("classes near each other keep their posteriors however far away others are", "[outputs]") {
  // Three classes at 0, 1 and 2, and a pair at the distance and one more. Each group is a logistic model.
  const double distance = GENERATE(0x1p7, 0x1p12, 0x1p20);
  const Eigen::VectorXd means{{distance, 0, 1, 2, distance + 1}};
  const Eigen::VectorXd points{{0.25, 1.75, distance - 0.5, distance + 0.75}};
  MatrixXd expected = (-0.5 * (points.replicate(1, 5).rowwise() - means.transpose()).array().square()).exp();
  expected.array().colwise() /= expected.rowwise().sum().array().eval();
  const std::vector<int> classes{0, 1, 2, 3, 4};
  const MatrixXd one = MatrixXd::Ones(1, 1);
  const auto check = [&](const auto& model, double tolerance) {
    CHECK(absolute_error(model.predict_proba(MatrixXd(points)), expected) <= tolerance);
    CHECK(absolute_error(
              row_by_row(MatrixXd(points), [&](const auto& x) { return model.predict_proba_one(x); }),
              expected) <= tolerance);
  };
  const auto lda = separa::make_lda(classes, MatrixXd(means), one);
  const auto qda = separa::make_qda(classes, MatrixXd(means), std::vector<MatrixXd>(5, one));
  check(lda, 1e-10);
  check(qda, 1e-10);
  check(lda.cast<float>(), 1e-5);
  check(qda.cast<float>(), 1e-5);
}

TEST_CASE("priors may be given as any vector, or by label", "[outputs]") {
  const Sample sample = gaussian_classes(60, 2, 2, 5);
  std::vector<int> y = sample.y;
  for (int& label : y) label = 9 - 2 * label;
  const auto lda = separa::fit_lda(sample.X, y);
  const Eigen::Vector2d expected(0.25, 0.75);
  CHECK(lda.with_priors(lda.with_priors({1, 3}).priors()).priors() == expected);
  CHECK(lda.with_priors({{9, 3}, {7, 1}}).priors() == expected);
  CHECK(lda.with_priors(std::map<int, double>{{9, 0.75}, {7, 0.25}}).priors() == expected);
  CHECK_REFUSED(lda.with_priors({{9, 1}, {8, 1}}), class_count, "label 8");
  CHECK_REFUSED(lda.with_priors({{9, 1}, {9, 1}}), invalid_priors, "class 7 has 0 priors");
}

TEST_CASE("a number stands for a fixed amount of shrinkage or pooling", "[outputs]") {
  const Sample sample = gaussian_classes(60, 3, 2, 6);
  separa::QdaOptions options;
  options.shrinkage = 0.1;
  options.pooling = 1;
  CHECK(absolute_error(separa::fit_qda(sample.X, sample.y, options).predict_proba(sample.X),
                       textbook::lda_posteriors(sample.X, textbook::summarize(sample.X, sample.y), 0.1L)) <=
        1e-12);
  CHECK_REFUSED(options.shrinkage = 1.5, invalid_option, "between 0 and 1");
}

}  // namespace one_row_test
