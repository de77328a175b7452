// Slices and expressions of a sparse map, whose indices may come in any order, as SciPy's do.
#include <algorithm>
#include <random>

#include "separa/box_m.hpp"
#include "separa/manova.hpp"
#include "separa/sparse.hpp"
#include "support/compare.hpp"
#include "support/errors.hpp"
#include "support/splits.hpp"

namespace sparse_expressions_test {

using Eigen::Index;
using Eigen::MatrixXd;
using support::absolute_error;

/// The arrays of a matrix's rows, each shuffled.
struct Shuffled {
  std::vector<int> starts{0};
  std::vector<int> indices;
  std::vector<double> values;

  explicit Shuffled(const MatrixXd& D) {
    std::mt19937 random(1);
    for (Index i = 0; i < D.rows(); ++i) {
      for (int j = 0; j < D.cols(); ++j) {
        if (D(i, j) != 0) indices.push_back(j);
      }
      std::shuffle(indices.begin() + starts.back(), indices.end(), random);
      while (values.size() < indices.size()) values.push_back(D(i, indices[values.size()]));
      starts.push_back(static_cast<int>(indices.size()));
    }
  }

  template <int Order>
  Eigen::Map<const Eigen::SparseMatrix<double, Order>> map(Index rows, Index cols) const {
    return {rows, cols, starts.back(), starts.data(), indices.data(), values.data()};
  }
};

/// The cells as the library reads them.
template <class Sparse>
MatrixXd cells_of(const Sparse& X) {
  MatrixXd cells = MatrixXd::Zero(X.rows(), X.cols());
  separa::detail::sparse_view(X).for_each_entry(
      [&cells](Index i, Index j, double value) { cells(i, j) = value; });
  return cells;
}

TEST_CASE("slices and expressions of a map with unsorted indices have the cells of the dense ones") {
  const MatrixXd D = support::normal_matrix(30, 12, 1).cwiseMax(0);
  const Shuffled arrays(D);
  const auto X = arrays.map<Eigen::RowMajor>(30, 12);
  CHECK(cells_of(X.topRows(20)) == D.topRows(20));
  CHECK(cells_of(X.leftCols(5)) == D.leftCols(5));
  CHECK(cells_of(X.block(3, 4, 9, 6).transpose().bottomRows(4)) ==
        D.block(3, 4, 9, 6).transpose().bottomRows(4));
  CHECK(cells_of(X.row(3)) == D.row(3));
  CHECK(cells_of(X.col(3)) == D.col(3));
  CHECK(cells_of(X.middleRows(2, 0)).rows() == 0);
  CHECK(cells_of(2 * X.bottomRows(9)) == 2 * D.bottomRows(9));
  CHECK(cells_of(X.cwiseAbs2().rightCols(7)) == D.cwiseAbs2().rightCols(7));
  const Eigen::VectorXd factors = Eigen::VectorXd::LinSpaced(12, 1, 12);
  CHECK(cells_of(X * factors.asDiagonal()) == D * factors.asDiagonal());
  CHECK(absolute_error(cells_of(X.transpose() * X), D.transpose().lazyProduct(D)) < 1e-12);
  CHECK(cells_of(arrays.map<Eigen::ColMajor>(12, 30).leftCols(8).transpose()) == D.topRows(8));

  const Eigen::SparseMatrix<double, Eigen::RowMajor> sorted = D.sparseView();
  CHECK(cells_of(2 * sorted.leftCols(5) + sorted.rightCols(5)) == 2 * D.leftCols(5) + D.rightCols(5));
  CHECK_REFUSED(cells_of(sorted + X), invalid_option, "not sorted");
  CHECK_REFUSED(cells_of(2 * X.leftCols(5)), invalid_option, "not sorted");
}

TEST_CASE("fits, predictions and tests of a slice with unsorted indices equal those of the dense one") {
  support::Sample data = support::gaussian_classes(90, 8, 3, 2);
  data.X = data.X.cwiseMax(0);
  const Shuffled arrays(data.X);
  const auto whole = arrays.map<Eigen::RowMajor>(90, 8);
  const auto X = whole.leftCols(5);
  const MatrixXd D = data.X.leftCols(5);
  const auto lda = separa::fit_lda(D, data.y);
  CHECK(absolute_error(separa::fit_lda(X, data.y).predict_proba(X), lda.predict_proba(D)) < 1e-10);
  CHECK(absolute_error(lda.predict_proba_one(X.row(4)).transpose(), lda.predict_proba(D).row(4)) < 1e-10);
  CHECK_THAT(separa::manova(X, data.y).wilks.f, WithinRel(separa::manova(D, data.y).wilks.f, 1e-10));
  CHECK_THAT(separa::box_m(X, data.y).chi_square, WithinRel(separa::box_m(D, data.y).chi_square, 1e-10));
}

}  // namespace sparse_expressions_test
