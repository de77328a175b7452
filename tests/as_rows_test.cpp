// Data in plain arrays, and data that lie on their side.
#include "separa/as_rows.hpp"

#include <array>
#include <vector>

#include "separa/lda.hpp"
#include "separa/pca.hpp"
#include "support/errors.hpp"

namespace as_rows_test {

TEST_CASE("as_rows views values in place, one observation after another", "[input]") {
  const std::vector<float> values{1, 2, 3, 4, 5, 6};
  const auto X = separa::as_rows(values, 3);
  REQUIRE(X.rows() == 2);
  CHECK(X == Eigen::MatrixXf{{1, 2, 3}, {4, 5, 6}});
  CHECK(X.data() == values.data());

  const std::array<double, 0> none{};
  CHECK(separa::as_rows(none, 3).rows() == 0);
}

TEST_CASE("add_one takes a std::vector or a std::array", "[input]") {
  const std::vector<double> x{3, 4};
  const std::array<float, 2> z{5, 8};
  CHECK(separa::Moments(2).add_one(x).add_one(z).mean() == Eigen::Vector2d(4, 6));
  CHECK(separa::PooledMoments<int>(2).add_one(x, 7).add_one(z, 7, 3).means() == Eigen::RowVector2d(4.5, 7));
  CHECK_REFUSED(separa::Moments(3).add_one(x), size_mismatch, "3");
}

TEST_CASE("as_rows passes one observation", "[input]") {
  const std::vector<double> x{3, 4};
  CHECK(separa::Moments(2).add_one(separa::as_rows(x, 2)).mean() == Eigen::Vector2d(3, 4));
  const Eigen::MatrixXd means{{4, 3}, {3, 4}};
  const auto rule = separa::make_lda(std::vector<int>{7, 9}, means, Eigen::MatrixXd::Identity(2, 2));
  CHECK(rule.predict_one(separa::as_rows(x, 2)) == 9);
}

TEST_CASE("as_rows refuses values that do not make whole rows", "[errors]") {
  const std::vector<double> values(7);
  CHECK_REFUSED(separa::as_rows(values, 3), size_mismatch, "7 values", "rows of 3");
  CHECK_REFUSED(separa::as_rows(values, 0), size_mismatch, "rows of 0");
  CHECK_REFUSED(separa::as_rows(values, -7), size_mismatch, "rows of -7");
}

TEST_CASE("data on their side are refused with the advice to transpose them", "[errors]") {
  const Eigen::MatrixXd X{{0, 1}, {1, 3}, {2, 2}, {5, 1}, {6, 4}, {8, 2}};
  const Eigen::MatrixXd sideways = X.transpose();
  const auto lda = separa::fit_lda(X, std::vector<int>{0, 0, 0, 1, 1, 1});
  CHECK_REFUSED(lda.predict(sideways), size_mismatch, "2 x 6 where 2 columns", "are columns", "transpose");
  CHECK_REFUSED(lda.predict(Eigen::MatrixXd(sideways.col(0))), size_mismatch, "one observation", "transpose");
  CHECK_REFUSED(separa::fit_pca(X).transform(sideways), size_mismatch, "transpose");
  CHECK_REFUSED(separa::Moments(2).add(sideways), size_mismatch, "transpose");
}

}  // namespace as_rows_test
