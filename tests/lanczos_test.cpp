#include <cmath>
#include <functional>
#include <limits>
#include <optional>

#include "separa/detail/core/components/centered_rows.hpp"
#include "support/catch.hpp"
#include "support/spectra.hpp"

namespace lanczos_test {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using separa::detail::CenteredRows;
using separa::detail::lanczos_tolerance;
using separa::detail::leading_components;
using separa::detail::Spectrum;
using separa::detail::view;
using support::largest_entry;

constexpr double ample_budget = 1000;

/// A matrix whose scatter about zero has the eigenvalues value(0), value(1), ...
MatrixXd with_spectrum(Index rows, Index cols, const std::function<double(double)>& value) {
  const Index rank = std::min(rows, cols);
  MatrixXd left = support::orthonormal_columns(rows, rank, 1);
  for (Index j = 0; j < rank; ++j) left.col(j) *= std::sqrt(value(static_cast<double>(j)));
  return left * support::orthonormal_columns(cols, rank, 2).transpose();
}

std::optional<Spectrum> solve(const MatrixXd& a, Index count, double budget = ample_budget,
                              Index width = 16) {
  const CenteredRows<double> rows(view(a), nullptr, VectorXd::Zero(a.cols()), VectorXd::Ones(a.cols()));
  return leading_components(rows, count, {width, lanczos_tolerance<double>, budget});
}

void check_pairs(const MatrixXd& a, const std::optional<Spectrum>& found, double tolerance = 1e-13) {
  REQUIRE(found);
  const MatrixXd v = found->vectors;
  const MatrixXd scores = a * v;
  CHECK(largest_entry(a.transpose() * scores - v * found->values.asDiagonal()) <=
        tolerance * found->values[0]);
  CHECK(support::orthogonality_error(v) <= 1e-14);
}

TEST_CASE("Lanczos finds decaying, flat, repeated, clustered and low-rank spectra", "[lanczos]") {
  const std::pair<const char*, std::function<double(double)>> spectra[] = {
      {"decaying", [](double i) { return 1 / (1 + i); }},
      {"flat", [](double i) { return 1 - i / 500; }},
      {"all equal", [](double) { return 1.0; }},
      {"ten equal", [](double i) { return i < 10 ? 1 : 5 / i; }},
      {"more equal than a block holds", [](double i) { return i < 25 ? 1 : 5 / i; }},
      {"clustered", [](double i) { return i < 13 ? 1 - i * 1e-10 : 5 / i; }},
      {"graded", [](double i) { return std::pow(0.25, i); }},
      {"rank twelve", [](double i) { return std::max(12 - i, 0.0); }}};
  for (const auto& [name, value] : spectra) {
    for (const bool wide : {false, true}) {
      INFO(name << (wide ? ", wide" : ", tall"));
      const MatrixXd a = with_spectrum(wide ? 141 : 203, wide ? 203 : 141, value);
      const auto found = solve(a, 10);
      check_pairs(a, found);
      for (Index j = 0; j < 10; ++j) {
        CHECK_THAT(found->values[j], WithinAbs(value(static_cast<double>(j)), 1e-13 * value(0)));
      }
    }
  }
}

TEST_CASE("Lanczos finds more components than one register tile holds", "[lanczos]") {
  const MatrixXd a = with_spectrum(270, 260, [](double i) { return 1 / (1 + i); });
  const auto found = solve(a, 20);
  check_pairs(a, found);
  CHECK_THAT(found->values[19], WithinRel(0.05, 1e-12));
}

template <class Stored>
void check_centering(Index rows, Index cols, double offset, double tolerance) {
  MatrixXd raw = with_spectrum(rows, cols, [](double i) { return 1e4 / (1 + i * i); });
  const Stored X = (raw.array() + offset).matrix().cast<typename Stored::Scalar>();
  raw = X.template cast<double>();
  const VectorXd mean = raw.colwise().mean();
  VectorXd inverse_scale = support::uniform_matrix(cols, 1, 3).array() + 2;
  VectorXd weights = support::uniform_matrix(rows, 1, 4).array() + 2;
  inverse_scale[5] = weights[7] = 0;
  raw.rowwise() -= mean.transpose();
  const MatrixXd a = weights.cwiseSqrt().asDiagonal() * raw * inverse_scale.asDiagonal();
  const VectorXd expected = separa::detail::symmetric_eigen(a.transpose() * a, 4).values;
  support::on_each_path([&] {
    using Scalar = typename Stored::Scalar;
    const auto found = leading_components(CenteredRows<Scalar>(view(X), weights.data(), mean, inverse_scale),
                                          4, {16, lanczos_tolerance<Scalar>, ample_budget});
    check_pairs(a, found, tolerance);
    CHECK(largest_entry(found->values - expected) <= 1e-13 * expected[0]);
    CHECK(largest_entry(found->vectors.row(5)) <= tolerance);
  });
}

TEST_CASE("Lanczos centers, scales and weights either storage order at any offset", "[lanczos]") {
  for (const bool wide : {false, true}) {
    const Index rows = wide ? 131 : 157;
    const Index cols = wide ? 157 : 131;
    check_centering<Eigen::Matrix<double, -1, -1, Eigen::ColMajor>>(rows, cols, 1e9, 1e-13);
    check_centering<Eigen::Matrix<double, -1, -1, Eigen::RowMajor>>(rows, cols, 1e9, 1e-13);
    check_centering<Eigen::Matrix<float, -1, -1, Eigen::RowMajor>>(rows, cols, 1e3, 1e-10);
  }
}

TEST_CASE("Lanczos finds every copy of an eigenvalue that repeats more often than a block is wide",
          "[lanczos]") {
  const auto value = [](double i) { return i < 2 ? 9 - i : i < 13 ? 3.0 : 20 / i; };
  const MatrixXd a = with_spectrum(150, 140, value);
  const auto found = solve(a, 16, ample_budget, 4);
  check_pairs(a, found, 2e-13);
  for (Index j = 0; j < 16; ++j)
    CHECK_THAT(found->values[j], WithinRel(value(static_cast<double>(j)), 1e-13));
}

TEST_CASE("Lanczos resolves values far below the first, and leaves out those that are 0", "[lanczos]") {
  for (const bool wide : {false, true}) {
    const Index rows = wide ? 150 : 200;
    const MatrixXd graded = with_spectrum(rows, 350 - rows, [](double i) { return std::pow(0.05, i); });
    const auto found = solve(graded, 10);
    check_pairs(graded, found);
    for (Index j = 0; j < 10; ++j) CHECK_THAT(found->values[j], WithinRel(std::pow(0.05, j), 1e-9));
    const auto deficient =
        solve(with_spectrum(rows, 350 - rows, [](double i) { return i < 9 ? 1.0 : 0.0; }), 10);
    REQUIRE(deficient);
    CHECK(deficient->values.size() == 9);
  }
}

TEST_CASE("Lanczos repeats bit for bit", "[lanczos]") {
  const MatrixXd a = support::uniform_matrix(150, 130, 5);
  const auto first = solve(a, 3);
  const auto second = solve(a, 3);
  REQUIRE((first && second));
  CHECK(first->vectors == second->vectors);
}

TEST_CASE("Lanczos leaves to the dense route what it cannot do well", "[lanczos]") {
  MatrixXd noise = support::uniform_matrix(200, 150, 6);
  CHECK(solve(noise, 10));
  CHECK_FALSE(solve(noise, 10, 3));
  CHECK_FALSE(solve(noise, 100));
  CHECK_FALSE(solve(noise * 1e200, 10));
  CHECK_FALSE(solve(noise * 1e-200, 10));
  CHECK_FALSE(solve(noise * 0, 10));
  noise(3, 4) = std::numeric_limits<double>::quiet_NaN();
  CHECK_FALSE(solve(noise, 10));
}

TEST_CASE("Lanczos pays for a few components of a matrix that is large both ways", "[lanczos]") {
  const auto lanczos_pays = [](Index rows, Index cols, Index count) {
    return separa::detail::dense_lanczos_plan<double>(rows, cols, count).pays(std::min(rows, cols), count);
  };
  CHECK(lanczos_pays(20000, 5000, 10));
  CHECK(lanczos_pays(5000, 20000, 10));
  CHECK_FALSE(lanczos_pays(20000, 5000, 1000));
  CHECK_FALSE(lanczos_pays(1000000, 64, 2));
  CHECK_FALSE(lanczos_pays(200, 20000, 2));
}

}  // namespace lanczos_test
