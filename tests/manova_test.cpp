#include "separa/manova.hpp"

#include "separa/box_m.hpp"
#include "support/datasets.hpp"
#include "support/errors.hpp"
#include "support/random.hpp"

namespace manova_test {

using Eigen::MatrixXd;
using support::Json;

void check_against(const separa::FTest& test, const Json& expected) {
  CHECK_THAT(test.statistic, WithinRel(expected["statistic"].get<double>(), 1e-9));
  CHECK_THAT(test.f, WithinRel(expected["f"].get<double>(), 1e-9));
  CHECK(test.df1 == expected["df1"].get<double>());
  CHECK_THAT(test.df2, WithinRel(expected["df2"].get<double>(), 1e-14));
#ifdef __FAST_MATH__
  if (expected["p_value"].get<double>() < 1e-300) return;  // Below the promised range, and flushed to 0.
#endif
  CHECK_THAT(test.p_value, WithinRel(expected["p_value"].get<double>(), 1e-7));
}

TEST_CASE("MANOVA and Box's M match R, far into the tails, and are refused where they are undefined") {
  const std::string name =
      GENERATE("iris", "wdbc", "digits", "default", "khan", "smarket", "vowel", "waveform");
  INFO(name);
  const auto set = support::load_dataset(name);
  if (!set) return;
  const support::Table& data = set->train;
  if (const Json& expected = set->reference["manova"]; expected["error"].is_null()) {
    const separa::Manova result = separa::manova(data.X, data.y);
    check_against(result.wilks, expected["wilks"]);
    check_against(result.pillai, expected["pillai"]);
  } else {
    CHECK_REFUSED(separa::manova(data.X, data.y), too_few_rows, "MANOVA", "59 for 2308");
  }
  if (const Json& expected = set->reference["box_m"]; expected["error"].is_null()) {
    const separa::BoxM result = separa::box_m(data.X, data.y);
    CHECK_THAT(result.m, WithinRel(expected["m"].get<double>(), 1e-9));
    CHECK_THAT(result.chi_square, WithinRel(expected["chi_square"].get<double>(), 1e-9));
    CHECK(result.df == expected["df"].get<double>());
    CHECK_THAT(result.p_value, WithinRel(expected["p_value"].get<double>(), 1e-7));
  } else {
    CHECK_REFUSED(separa::box_m(data.X, data.y), singular,
                  "class " + set->reference["classes"][0].get<std::string>(), "Box's M");
  }
}

TEST_CASE("Bartlett's tests on iris follow from R's singular values") {
  const auto iris = support::load_dataset("iris");
  const separa::Manova result = separa::manova(iris->train.X, iris->train.y);
  const Eigen::ArrayXd values =
      support::to_matrix(iris->reference["lda"]["svd"]).col(0).array().square() * 2 / 147;
  REQUIRE(result.directions.size() == 2);
  CHECK_THAT(result.directions[0].chi_square, WithinRel(145.5 * values.log1p().sum(), 1e-10));
  CHECK(result.directions[0].df == 8);
  const double x = 145.5 * std::log1p(values(1));
  CHECK(result.directions[1].df == 3);
  // The tail of a chi-square with 3 degrees of freedom, in closed form.
  const double tail = std::erfc(std::sqrt(x / 2)) + std::sqrt(2 * x / 3.141592653589793) * std::exp(-x / 2);
  CHECK_THAT(result.directions[1].p_value, WithinRel(tail, 1e-9));
  CHECK(result.significant_directions() == 2);
}

TEST_CASE("means on a line give one significant direction, and equal means none") {
  support::Sample data{support::normal_matrix(400, 5, 3), {}};
  for (int i = 0; i < 400; ++i) data.X(i, 2) += data.y.emplace_back(i % 4);
  CHECK(separa::manova(data.X, data.y).significant_directions(0.01) == 1);

  const MatrixXd twice = data.X.replicate(2, 1);
  std::vector<int> halves(400, 0);
  halves.resize(800, 1);
  const separa::Manova equal = separa::manova(twice, halves);
  CHECK(equal.wilks.statistic == 1);
  CHECK(equal.pillai.p_value == 1);
  CHECK(equal.significant_directions() == 0);
  CHECK_THAT(separa::box_m(twice, halves).p_value, WithinAbs(1, 1e-12));
}

TEST_CASE("the tests are the same from moments, from weights, in any units and with idle columns") {
  const support::Sample data = support::gaussian_classes(90, 3, 3, 1);
  const auto same = [&](const separa::Manova& means, const separa::BoxM& spreads) {
    CHECK_THAT(means.pillai.p_value, WithinRel(separa::manova(data.X, data.y).pillai.p_value, 1e-8));
    CHECK_THAT(spreads.p_value, WithinRel(separa::box_m(data.X, data.y).p_value, 1e-8));
  };
  separa::ClassMoments<int> moments(3);
  moments.add(data.X, data.y);
  same(separa::manova(moments), separa::box_m(moments));

  std::vector<int> labels = data.y;
  labels.insert(labels.end(), data.y.begin(), data.y.end());
  const MatrixXd twice = data.X.replicate(2, 1);
  const Eigen::VectorXd halves = Eigen::VectorXd::Constant(180, 0.5);
  same(separa::manova(twice, labels, halves), separa::box_m(twice, labels, halves));

  const MatrixXd padded = data.X * MatrixXd{{1e6, 0, 0, 0, 1}, {0, 1, 0, 0, 2}, {0, 0, 0, 1e-6, 0}};
  same(separa::manova(padded, data.y), separa::box_m(padded, data.y));
  CHECK_REFUSED(separa::manova(MatrixXd(0 * padded), data.y), singular, "all rows are equal");
  CHECK_REFUSED(separa::box_m(MatrixXd(0 * padded), data.y), singular, "no feature varies");
}

}  // namespace manova_test
