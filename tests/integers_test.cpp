// Matrices of integers give the model of the same values in double.
#include <cstdint>
#include <limits>
#include <separa/cross_validation.hpp>
#include <separa/fisher.hpp>
#include <separa/leave_one_out.hpp>
#include <separa/mda.hpp>
#include <separa/pca.hpp>

#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random.hpp"

namespace integers_test {

using Eigen::MatrixXd;
using separa::Index;
using support::absolute_error;
using support::relative_error;
using support::Sample;

/// Classes that span the range of T, and are clipped at both of its ends.
template <class T>
Sample integer_classes(Index rows, Index features, unsigned seed) {
  constexpr auto least = static_cast<double>(std::numeric_limits<T>::min());
  constexpr auto most = static_cast<double>(std::numeric_limits<T>::max());
  Sample data = support::gaussian_classes(rows, features, 3, seed);
  data.X = (least + (data.X.array() / 5 + 0.5) * (most - least)).round().max(least).min(most);
  for (std::size_t i = 0; i < data.y.size(); i += 5) data.y[i] = 0;  // Unequal runs of rows.
  return data;
}

/// Calls `check` on the values in T: by columns, by rows, as a block of each, and with gaps both ways.
template <class T, class Check>
void in_each_layout(const MatrixXd& X, const Check& check) {
  using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  const Index n = X.rows();
  const Index p = X.cols();
  for (const auto& [down, across] :
       {std::pair<Index, Index>{1, n}, {p, 1}, {1, n + 3}, {p + 3, 1}, {2 * p, 2}}) {
    CAPTURE(n, p, down, across);
    std::vector<T> cells(static_cast<std::size_t>((n - 1) * down + (p - 1) * across + 1), T{77});
    Eigen::Map<separa::MatrixOf<T>, 0, Strides> values(cells.data(), n, p, Strides(across, down));
    values = X.cast<T>();
    check(values);
  }
}

/// The textbook's scatter of the rows of class k.
MatrixXd class_scatter(const Sample& data, int k) {
  std::vector<Index> rows;
  for (Index i = 0; i < data.X.rows(); ++i) {
    if (data.y[static_cast<std::size_t>(i)] == k) rows.push_back(i);
  }
  MatrixXd own = data.X(rows, Eigen::seqN(0, data.X.cols()));
  own.rowwise() -= own.colwise().mean().eval();
  return own.transpose() * own;
}

template <class T>
void check_moments(Index rows, Index features) {
  const Sample data = integer_classes<T>(rows, features, 1);
  const MatrixXd last = class_scatter(data, 2);
  const MatrixXd within = class_scatter(data, 0) + class_scatter(data, 1) + last;
  const std::vector<int> first(data.y.begin(), data.y.begin() + rows / 3);
  const std::vector<int> rest(data.y.begin() + rows / 3, data.y.end());
  in_each_layout<T>(data.X, [&](const auto& X) {
    support::on_each_path([&] {
      const auto pooled = separa::PooledMoments<int>(features).add(X, data.y);
      CHECK(relative_error(pooled.within_scatter(), within) <= 1e-12);
      CHECK(absolute_error(pooled.total().mean(), data.X.colwise().mean().transpose()) <=
            1e-13 * data.X.maxCoeff());
      separa::ClassMoments<int> apart(features);
      apart.add(X.topRows(rows / 3), first).add(X.bottomRows(rows - rows / 3), rest);
      CHECK(relative_error(apart.class_scatter(2), last) <= 1e-12);
    });
  });
}

TEST_CASE("integers of every width give the textbook's moments, in every layout and on every path",
          "[integers]") {
  for (const Index features : {1, 3, 17, 50}) {
    check_moments<std::uint8_t>(features < 50 ? 2503 : 701, features);
    check_moments<std::int8_t>(601, features);
  }
  for (const Index features : {2, 19}) {
    check_moments<std::uint8_t>(45, features);  // Too few to be summed in integers.
    check_moments<std::int16_t>(301, features);
    check_moments<std::uint32_t>(301, features);
  }
}

TEST_CASE("bytes give the double model of every fit, in every layout and on every path", "[integers]") {
  const auto shape = GENERATE(table<Index, Index>({{400, 3}, {300, 18}, {24, 70}}));
  const Sample data = integer_classes<std::uint8_t>(std::get<0>(shape), std::get<1>(shape), 2);
  const MatrixXd scores = separa::fit_pca(data.X).transform(data.X);
  const Eigen::ArrayX<bool> first = Eigen::Map<const Eigen::ArrayXi>(data.y.data(), data.X.rows()) == 0;
  const MatrixXd projected = separa::fit_fisher(data.X, first).transform(data.X);
  const auto lda = separa::fit_lda(data.X, data.y);
  const MatrixXd linear = lda.predict_proba(data.X);
  const MatrixXd quadratic = separa::fit_qda(data.X, data.y).predict_proba(data.X);
  in_each_layout<std::uint8_t>(data.X, [&](const auto& X) {
    support::on_each_path([&] {
      CHECK(relative_error(separa::fit_pca(X).transform(X), scores) <= 1e-9);
      CHECK(relative_error(separa::fit_fisher(X, first).transform(X), projected) <= 1e-9);
      CHECK(absolute_error(separa::fit_lda(X, data.y).predict_proba(X), linear) <= 1e-9);
      CHECK(absolute_error(separa::fit_qda(X, data.y).predict_proba(X), quadratic) <= 1e-9);
      CHECK(absolute_error(lda.predict_proba_one(X.row(7)), linear.row(7).transpose()) <= 1e-9);
    });
  });
}

TEST_CASE("bytes serve weighted fits, mixtures, iteration and validation", "[integers]") {
  const Sample data = integer_classes<std::uint8_t>(900, 6, 3);
  const std::vector<int>& y = data.y;
  const Eigen::VectorXd weights = support::uniform_matrix(900, 1, 4).array() + 1;
  const auto agree = [&](const auto& compute) {
    const MatrixXd expected = compute(data.X);
    in_each_layout<std::uint8_t>(data.X,
                                 [&](const auto& X) { CHECK(relative_error(compute(X), expected) <= 1e-9); });
  };
  agree([&](const auto& X) { return separa::fit_lda(X, y, weights).mahalanobis(X); });
  agree([&](const auto& X) {
    return separa::fit_mda(X.topRows(90), std::vector<int>(y.begin(), y.begin() + 90)).predict_proba(X);
  });
  agree([&](const auto& X) { return separa::cross_validate_qda(X, y, 3).posteriors; });
  agree([&](const auto& X) { return separa::leave_one_out_lda(X, y).posteriors; });
  agree([&](const auto& X) { return separa::Moments(6).add(X.topRows(5)).add_one(X.row(5)).scatter(); });

  const MatrixXd large =
      (128 + 20 * (support::normal_matrix(500, 2, 5) * support::uniform_matrix(2, 450, 6)).array())
          .round()
          .max(0)
          .min(255);
  const separa::MatrixOf<std::uint8_t> bytes = large.cast<std::uint8_t>();
  CHECK(relative_error(separa::fit_pca(bytes, {2}).variances(), separa::fit_pca(large, {2}).variances()) <=
        1e-9);
}

TEST_CASE("sums of bytes do not overflow, and a single odd pixel keeps its variance", "[integers]") {
  constexpr Index rows = 200'000;  // Six times as many squares of 255 as a 32-bit sum holds.
  support::RowMajor<std::uint8_t> X = support::RowMajor<std::uint8_t>::Constant(rows, 2, 255);
  X(rows / 2, 1) = 254;
  support::on_each_path([&] {
    const separa::Moments moments = separa::Moments(2).add(X);
    CHECK(moments.mean()(0) == 255);
    CHECK(moments.scatter()(0, 0) == 0);
    CHECK(moments.scatter()(1, 0) == 0);
    CHECK(std::abs(moments.scatter()(1, 1) - (1 - 1.0 / rows)) <= 1e-12);
  });
}

#ifdef SEPARA_BYTE_PRODUCTS
TEST_CASE("pairs of bytes give the same sums as quads, on a processor that prefers those", "[integers]") {
  const Sample data = integer_classes<std::uint8_t>(1100, 50, 7);
  const separa::MatrixOf<std::uint8_t> X = data.X.cast<std::uint8_t>();
  separa::detail::Statistic pairs(separa::detail::Scatter::pooled, 50, 1);
  separa::detail::BytePass<separa::kernel::BytePairs>(&pairs, 1, {separa::detail::view(X)}, 0).run();
  CHECK(pairs.combined_scatter(Eigen::VectorXd::Ones(1)) == separa::Moments(50).add(X).scatter());
}
#endif

}  // namespace integers_test
