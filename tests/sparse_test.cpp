#include "separa/sparse.hpp"

#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "separa/separa.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/errors.hpp"
#include "support/random.hpp"

namespace sparse_test {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using support::absolute_error;
using support::entrywise_error;
using support::relative_error;
using Sparse = Eigen::SparseMatrix<double>;
using SparseRows = Eigen::SparseMatrix<double, Eigen::RowMajor>;

constexpr double agreement = 1e-9;
#ifdef __FAST_MATH__  // There an offset costs the dense fit epsilon times its size.
constexpr double huge_mean = 4;
#else
constexpr double huge_mean = 0x1p20;
#endif

struct Problem {
  MatrixXd X;
  std::vector<int> y;
  VectorXd weights;

  Sparse sparse() const { return X.sparseView(); }
};

/// Classes whose values floats hold exactly. Column 0 is full and a million standard deviations from 0,
/// column 1 is empty, 2 is constant, 3 lacks a few cells, and 4 is full in one class only. Row 5 has no other
/// entries, row 6 has all, and row 7 has weight 0.
Problem problem(Index rows, Index features, int classes, double density, unsigned seed) {
  const support::Sample full = support::gaussian_classes(rows, features, classes, seed);
  const MatrixXd chance = support::uniform_matrix(rows, features, seed + 100).array() / 2 + 0.5;
  const MatrixXd values = support::on_grid(full.X.array() + 2);
  Problem result{(chance.array() < density).select(values, 0), full.y,
                 support::uniform_matrix(rows, 1, seed + 200).array() + 1.5};
  MatrixXd& X = result.X;
  X.row(5).setZero();
  X.row(6) = values.row(6);
  X.col(0) = (values.col(0) * 8).array().round() / 8 + huge_mean;
  X.col(1).setZero();
  X.col(2).setConstant(static_cast<double>(0.1F));
  X.col(3) = (chance.col(3).array() < 0.9).select(values.col(3).array() + 50, 0);
  for (Index i = 0; i < rows; i += classes) X(i, 4) = values(i, 4) + 10;
  result.weights(7) = 0;
  return result;
}

void check_moments(const separa::ClassMoments<int>& got, const separa::ClassMoments<int>& expected) {
  REQUIRE(got.classes() == expected.classes());
  CHECK(got.rows() == expected.rows());
  CHECK(relative_error(got.counts(), expected.counts()) <= 1e-13);
  CHECK(absolute_error(got.means(), expected.means()) <= agreement);
  for (Index k = 0; k < got.counts().size(); ++k) {
    CHECK(relative_error(got.class_scatter(k), expected.class_scatter(k)) <= 1e-13);
  }
}

/// `rows` is the sparse form of X.
template <class Rows>
void check_pca(const separa::Pca<>& got, const separa::Pca<>& expected, const Rows& rows, const MatrixXd& X) {
  CHECK(entrywise_error(got.variances(), expected.variances()) <= agreement);
  CHECK(entrywise_error(got.explained_variance_ratio(), expected.explained_variance_ratio()) <= agreement);
  CHECK(absolute_error(got.components(), expected.components()) <= agreement);
  CHECK(absolute_error(got.mean(), expected.mean()) <= agreement);
  CHECK(entrywise_error(got.scale(), expected.scale()) <= agreement);
  CHECK(got.report().ignored_features == expected.report().ignored_features);
  CHECK(relative_error(got.transform(rows), got.transform(X)) <= 1e-12);
}

template <class Model>
void check_classifier(const Model& got, const Model& expected, const MatrixXd& X) {
  const Sparse rows = X.sparseView();
  CHECK(got.report().rank == expected.report().rank);
  CHECK_THAT(got.report().shrinkage, WithinAbs(expected.report().shrinkage, agreement));
  CHECK(relative_error(got.predict_log_proba(rows), expected.predict_log_proba(X)) <= agreement);
  CHECK(absolute_error(got.predict_proba(rows), got.predict_proba(X)) <= agreement);
  CHECK(got.predict(rows) == expected.predict(X));
}

TEST_CASE("sparse rows have the moments of dense ones, at any density and in any batches", "[sparse]") {
  unsigned seed = 0;
  for (const double density : {0.0, 0.02, 0.15, 0.6, 1.0}) {
    INFO("density " << density);
    const Problem data = problem(900, 70, 3, density, ++seed);
    const auto expected = separa::ClassMoments<int>(70).add(data.X, data.y, data.weights);
    const SparseRows rows = data.sparse();
    support::on_each_path([&] {
      check_moments(separa::ClassMoments<int>(70).add(data.sparse(), data.y, data.weights), expected);
    });
    separa::ClassMoments<int> streamed(70);
    Index first = 0;
    for (const Index count : {1, 0, 2, 400, 97, 400}) {
      const std::vector<int> labels(data.y.begin() + first, data.y.begin() + first + count);
      streamed.add(rows.middleRows(first, count), labels, data.weights.segment(first, count));
      first += count;
    }
    check_moments(streamed, expected);
    CHECK(relative_error(separa::PooledMoments<int>(70).add(rows, data.y, data.weights).within_scatter(),
                         expected.within_scatter()) <= 1e-13);
    CHECK(relative_error(separa::Moments(70).add(rows).scatter(),
                         separa::Moments(70).add(data.X).scatter()) <= 1e-13);
  }
}

TEST_CASE("every sparse layout gives the same moments and scores", "[sparse]") {
  const Problem data = problem(300, 30, 2, 0.1, 7);
  const MatrixXd scatter = separa::Moments(30).add(data.X).scatter();
  const auto pca = separa::fit_pca(data.X);
  const MatrixXd scores = pca.transform(data.X);
  const auto check = [&](const char* name, const auto& rows) {
    INFO(name);
    CHECK(relative_error(separa::Moments(30).add(rows).scatter(), scatter) <= 1e-13);
    CHECK(relative_error(pca.transform(rows), scores) <= 1e-12);
  };
  const Sparse columns = data.sparse();
  Sparse gaps = columns;
  gaps.reserve(Eigen::VectorXi::Constant(30, 3));
  gaps.insert(9, 1) = 0;
  REQUIRE_FALSE(gaps.isCompressed());
  const Sparse transposed = columns.transpose();
  const Eigen::SparseMatrix<float, Eigen::RowMajor, Index> floats = columns.cast<float>();
  check("gaps and a stored zero", gaps);
  check("a transpose", transposed.transpose());
  check("floats by rows with long indices", floats);
  check("a map", Eigen::Map<const Sparse>(300, 30, columns.nonZeros(), columns.outerIndexPtr(),
                                          columns.innerIndexPtr(), columns.valuePtr()));
  check("an expression", 0.5 * columns + 0.5 * gaps);
}

TEST_CASE("the entries of a sparse map may come in any order, and those of one cell add up", "[sparse]") {
  const int starts[] = {0, 4, 4, 7};
  const int inner[] = {2, 0, 2, 1, 1, 0, 1};
  const double values[] = {1, 2, 4, 8, 16, 32, 64};
  const MatrixXd X{{2, 0, 32}, {8, 0, 80}, {5, 0, 0}};
  const auto moments = separa::Moments(3).add(Eigen::Map<const Sparse>(3, 3, 7, starts, inner, values));
  CHECK(relative_error(moments.scatter(), separa::Moments(3).add(X).scatter()) <= 1e-15);
}

TEST_CASE("sparse PCA is dense PCA, tall or wide, with every option", "[sparse]") {
  for (const bool wide : {false, true}) {
    const Problem data = wide ? problem(30, 300, 3, 0.1, 11) : problem(300, 30, 3, 0.1, 12);
    for (int choice = 0; choice < 4; ++choice) {
      INFO((wide ? "wide, choice " : "tall, choice ") << choice);
      separa::PcaOptions options;
      options.standardize = options.whiten = choice == 1;
      options.center = choice != 2;
      if (choice == 3) options.variance_fraction = 0.8;
      // About 0, the huge column would leave the other components few digits in any fit.
      const MatrixXd X = data.X.rightCols(data.X.cols() - (options.center ? 0 : 1));
      const Sparse rows = X.sparseView();
      check_pca(separa::fit_pca(rows, data.weights, options), separa::fit_pca(X, data.weights, options), rows,
                X);
    }
  }
}

TEST_CASE("a few components of sparse rows that are many both ways are those of dense PCA", "[sparse]") {
  for (const bool wide : {false, true}) {
    const Problem data = wide ? problem(330, 400, 3, 0.03, 13) : problem(400, 330, 3, 0.03, 14);
    const SparseRows rows = data.sparse();
    separa::PcaOptions options{3};
    options.standardize = wide;
    REQUIRE(separa::detail::sparse_lanczos_plan(separa::detail::sparse_view(rows), 3).pays(330, 3));
    const auto expected = separa::fit_pca(data.X, data.weights, options);
    support::on_each_path(
        [&] { check_pca(separa::fit_pca(rows, data.weights, options), expected, rows, data.X); });
  }
}

TEST_CASE("sparse PCA of one-hot rows has the variances of the multinomial distribution", "[sparse]") {
  // 12 levels of 9 rows each and 70,000 of one row: too many columns for short indices, or for a direct
  // route.
  constexpr Index rows = 12 * 9 + 400;
  SparseRows X(rows, 70'000);
  X.reserve(Eigen::VectorXi::Ones(rows));
  for (Index i = 0; i < rows; ++i) X.insert(i, i < 108 ? i / 9 : 69'999 - i) = 1;
  const auto pca = separa::fit_pca(X, separa::PcaOptions{14});
  // diag(counts) - counts counts' / n has each count as an eigenvalue, once less than it occurs.
  const VectorXd scatter = pca.variances() * (rows - 1);
  CHECK(absolute_error(scatter.head(11), VectorXd::Constant(11, 9)) <= agreement);
  CHECK_THAT(scatter(11), WithinAbs((400 * 9 + 108 * 1) / 508.0, agreement));
  CHECK(absolute_error(scatter.tail(2), VectorXd::Ones(2)) <= agreement);
}

TEST_CASE("sparse classifiers are the dense ones, tall, short or wide", "[sparse]") {
  struct Shape {
    Index rows;
    Index features;
    int classes;
  };
  unsigned seed = 20;
  for (const Shape shape : {Shape{600, 12, 2}, Shape{330, 24, 11}, Shape{60, 50, 3}, Shape{40, 150, 2}}) {
    INFO(shape.rows << " x " << shape.features);
    const Problem data = problem(shape.rows, shape.features, shape.classes, 0.2, ++seed);
    const MatrixXd fresh = problem(40, shape.features, shape.classes, 0.2, seed + 50).X;
    const Sparse rows = data.sparse();
    const auto lda = separa::fit_lda(data.X, data.y, data.weights);
    const auto qda = separa::fit_qda(data.X, data.y, data.weights);
    support::on_each_path([&] {
      const auto got = separa::fit_lda(rows, data.y, data.weights);
      check_classifier(got, lda, fresh);
      CHECK(relative_error(got.transform(rows), lda.transform(data.X)) <= agreement);
      CHECK(relative_error(got.covariance(), lda.covariance()) <= agreement);
      check_classifier(separa::fit_qda(rows, data.y, data.weights), qda, fresh);
    });
    CHECK(relative_error(lda.mahalanobis(rows), lda.mahalanobis(data.X)) <= agreement);
    CHECK(relative_error(qda.mahalanobis(rows), qda.mahalanobis(data.X)) <= agreement);
    separa::LdaOptions plain;
    plain.shrinkage = separa::Shrinkage::none();
    check_classifier(separa::fit_lda(rows, data.y, plain), separa::fit_lda(data.X, data.y, plain), fresh);
    if (shape.classes > 2) continue;
    CHECK(relative_error(separa::fit_fisher(rows, data.y).transform(rows),
                         separa::fit_fisher(data.X, data.y).transform(data.X)) <= agreement);
  }
}

TEST_CASE("dependent sparse columns lose their rank as dense ones do", "[sparse]") {
  Problem data = problem(3000, 12, 2, 0.3, 31);
  data.X.rightCols(4).setZero();
  for (Index i = 0; i < 3000; ++i) data.X(i, 8 + i / 2 % 4) = 0.1;
  const auto expected = separa::fit_lda(data.X, data.y);
  REQUIRE(expected.report().rank == 9);
  check_classifier(separa::fit_lda(data.sparse(), data.y), expected, data.X);
  CHECK(separa::fit_lda(separa::PooledMoments<int>(12).add(data.sparse(), data.y)).report().rank == 9);
}

TEST_CASE("one sparse observation is scored as a row or a column", "[sparse]") {
  const Problem data = problem(90, 12, 3, 0.3, 32);
  const auto lda = separa::fit_lda(data.X, data.y);
  const Eigen::SparseVector<double> column = data.X.row(8).transpose().sparseView();
  CHECK(lda.predict_one(column) == lda.predict_one(data.X.row(8)));
  CHECK(absolute_error(lda.predict_proba_one(data.sparse().row(8)), lda.predict_proba_one(data.X.row(8))) <=
        agreement);
  CHECK(absolute_error(lda.transform_one(column), lda.transform_one(data.X.row(8))) <= agreement);
  CHECK(lda.predict(Sparse(0, 12)).empty());
  CHECK(lda.predict(Sparse(2, 12)) == lda.predict(MatrixXd::Zero(2, 12)));
}

TEST_CASE("a model that is assigned another scores sparse rows as that one does", "[sparse]") {
  const Problem data = problem(90, 12, 3, 0.3, 32);
  auto lda = separa::fit_lda(data.X, data.y);
  for (int round = 0; round < 2; ++round) {
    CHECK(absolute_error(lda.predict_proba(data.sparse()), lda.predict_proba(data.X)) <= agreement);
    CHECK(absolute_error(lda.transform(data.sparse()), lda.transform(data.X)) <= agreement);
    const auto other = lda.with_priors({0.7, 0.2, 0.1});
    lda = other;
  }
}

TEST_CASE("sparse rows have the feature tests, selection and PCA distances of dense ones", "[sparse]") {
  for (const Index features : {12, 150}) {
    CAPTURE(features);
    const Problem data = problem(90, features, 3, 0.3, 33);
    const Sparse S = data.sparse();
    const auto tests = separa::univariate_f(S, data.y, data.weights);
    const auto expected_tests = separa::univariate_f(data.X, data.y, data.weights);
    for (std::size_t j = 0; j < tests.size(); ++j) {
      CHECK(std::abs(tests[j].statistic - expected_tests[j].statistic) <= agreement);
    }
    const separa::SelectionOptions five{5};
    const auto chosen = separa::select_features(S, data.y, data.weights, five);
    const auto expected = separa::select_features(data.X, data.y, data.weights, five);
    REQUIRE(chosen.features() == expected.features());
    CHECK(std::abs(chosen.steps().back().wilks / expected.steps().back().wilks - 1) <= 1e-7);
    CHECK(chosen.transform(S) == expected.transform(data.X));

    const auto pca = separa::fit_pca(data.X, 3);
    CHECK(relative_error(separa::hotelling_t2(pca, S), separa::hotelling_t2(pca, data.X)) <= agreement);
    CHECK(relative_error(separa::q_residuals(pca, S), separa::q_residuals(pca, data.X)) <= agreement);
  }
}

TEST_CASE("validation of sparse rows is that of dense ones", "[sparse]") {
  for (const bool wide : {false, true}) {
    const Problem data = wide ? problem(24, 80, 2, 0.2, 41) : problem(150, 9, 3, 0.4, 42);
    const Sparse rows = data.sparse();
    const auto check = [](const auto& got, const auto& expected) {
      CHECK(absolute_error(got.posteriors, expected.posteriors) <= agreement);
      CHECK(got.predictions == expected.predictions);
    };
    check(separa::cross_validate_lda(rows, data.y, 3), separa::cross_validate_lda(data.X, data.y, 3));
    check(separa::cross_validate_qda(rows, data.y, data.weights, 3),
          separa::cross_validate_qda(data.X, data.y, data.weights, 3));
    check(separa::leave_one_out_lda(rows, data.y), separa::leave_one_out_lda(data.X, data.y));
    check(separa::leave_one_out_qda(rows, data.y), separa::leave_one_out_qda(data.X, data.y));
    const auto fit = [](const auto& some, const auto& labels) { return separa::fit_lda(some, labels); };
    check(separa::cross_validate(rows, data.y, 3, fit), separa::cross_validate_lda(data.X, data.y, 3));
    const std::vector<separa::LdaOptions> candidates{{}, {{}, separa::Shrinkage::fixed(0.5)}};
    CHECK(separa::choose_lda(rows, data.y, 3, candidates).errors ==
          separa::choose_lda(data.X, data.y, 3, candidates).errors);
  }
}

TEST_CASE("moments can read their rows again in sparse batches", "[sparse]") {
  const Problem data = problem(60, 12, 2, 0.3, 45);
  const Sparse rows = data.sparse();
  const auto moments = separa::PooledMoments<int>(12).add(rows, data.y);
  const separa::LdaOptions options{{}, separa::Shrinkage::ledoit_wolf()};  // It needs the rows.
  const auto reread = separa::with_rereading(moments, [&](auto add) { add(rows, data.y); });
  check_classifier(separa::fit_lda(reread, options), separa::fit_lda(data.X, data.y, options), data.X);
}

TEST_CASE("bad sparse input is named, and changes nothing", "[sparse]") {
  const Problem data = problem(300, 12, 2, 0.3, 51);
  const auto qda = separa::fit_qda(data.X, data.y);
  const auto lda = separa::fit_lda(data.X, data.y);
  separa::Moments moments = separa::Moments(12).add(data.X);
  const MatrixXd before = moments.scatter();
  Sparse rows = data.sparse();
  rows.coeffRef(290, 7) = std::numeric_limits<double>::quiet_NaN();
  CHECK_REFUSED(separa::fit_pca(rows), not_finite, "row 290, column 7");
  CHECK_REFUSED(lda.predict(rows), not_finite, "row 290, column 7");
  rows.coeffRef(290, 7) = 1e200;
  CHECK_REFUSED(moments.add(rows), out_of_range, "column 7");
  CHECK_REFUSED(qda.predict(rows), out_of_range, "row 290");
  CHECK(moments.scatter() == before);
  CHECK_REFUSED(separa::cross_validate_qda(Sparse(1e-100 * rows), data.y, 2), out_of_range, "row 290 is");
  CHECK_REFUSED(moments.add(Sparse(3, 11)), size_mismatch, "11 columns");
  CHECK_REFUSED(separa::fit_pca(Sparse(0, 3)), too_few_rows, "no rows");

  const int starts[] = {0, 2};
  const double values[] = {1, 2};
  const int outside[] = {0, 3};
  CHECK_REFUSED(separa::Moments(1).add(Eigen::Map<const Sparse>(3, 1, 2, starts, outside, values)),
                size_mismatch, "index 3");
}

TEST_CASE("a sparse float column that varies only by its rounding is constant", "[sparse]") {
  const Problem data = problem(90, 12, 3, 0.3, 34);
  Eigen::MatrixXf X = data.X.rightCols(5).cast<float>();
  for (Index i = 0; i < X.rows(); ++i) X(i, 2) = i % 2 == 0 ? 1 : std::nextafter(1.0F, 2.0F);
  const Eigen::SparseMatrix<float> S = X.sparseView();
  CHECK(separa::fit_lda(S, data.y).report().ignored_features == std::vector<Index>{2});
}

TEST_CASE("a sparse fit that cannot fit in memory is refused with the remedy", "[sparse]") {
  const Sparse both_ways(40'000, 30'000);
  std::vector<int> y(40'000);
  y[0] = 1;
  CHECK_REFUSED(separa::fit_pca(both_ways), too_large, "components");
  CHECK_REFUSED(separa::fit_lda(both_ways, y), too_large, "fit_pca");
  CHECK_REFUSED(separa::fit_pca(SparseRows(1000, 5'000'000)), too_large, "components");
}

}  // namespace sparse_test
