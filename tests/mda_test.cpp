#include "separa/mda.hpp"

#include <algorithm>

#include "separa/confusion.hpp"
#include "support/compare.hpp"
#include "support/datasets.hpp"
#include "support/errors.hpp"
#include "support/phenotypes.hpp"
#include "support/textbook.hpp"

namespace mda_test {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using Counts = std::vector<Index>;
using separa::fit_mda;
using support::absolute_error;
using support::Sample;
using support::two_phenotypes;

separa::MdaOptions with(separa::SubclassCounts subclasses, std::uint64_t seed = 0) {
  separa::MdaOptions options;
  options.subclasses = std::move(subclasses);
  options.seed = seed;
  return options;
}

template <class Model, class Data>
double error_rate(const Model& model, const Data& data) {
  return static_cast<double>(separa::confusion_matrix(data.y, model.predict(data.X)).errors()) /
         static_cast<double>(data.y.size());
}

MatrixXd with_column(MatrixXd X, const VectorXd& column) {
  X.conservativeResize(Eigen::NoChange, X.cols() + 1);
  X.rightCols(1) = column;
  return X;
}

TEST_CASE("default MDA comes within a point of the Bayes error where LDA fails") {
  const Index features = GENERATE(2, 8);
  const unsigned seed = GENERATE(1U, 2U, 3U);
  Sample train = two_phenotypes(2000, features, seed, 2);
  Sample test = two_phenotypes(20'000, features, seed + 10, 2);
  // Along (1, -1) / sqrt(2), the Bayes rule compares exp(-d^2 / 2) cosh(d t) with 1.
  const double d = 2 * std::sqrt(2.0);
  const double cut = std::acosh(std::exp(d * d / 2)) / d;
  const auto above = [](double t) { return std::erfc(t / std::sqrt(2.0)) / 2; };
  const double bayes = above(cut) + (above(d - cut) - above(d + cut)) / 2;
  train.X *= support::mixing_matrix(features, seed);
  test.X *= support::mixing_matrix(features, seed);

  const auto mda = fit_mda(train.X, train.y);
  CHECK(error_rate(separa::fit_lda(train.X, train.y), test) > 0.3);
  CHECK(mda.subclasses() == Counts{1, 2});
  CHECK(error_rate(mda, test) < bayes + 0.01);
}

TEST_CASE("BIC leaves Gaussian classes whole, but for rare splits of small ones, and MDA is then LDA") {
  const Index rows = GENERATE(60, 300, 3000);
  const Index features = GENERATE(1, 2, 9, 80);
  CAPTURE(rows, features);
  int splits = 0;
  for (unsigned seed = 0; seed < (rows < 100 ? 10U : 1U); ++seed) {
    Sample data{support::normal_matrix(rows, features, seed), {}};
    for (Index i = 0; i < rows; ++i) data.X(i, 0) += data.y.emplace_back(static_cast<int>(i % 3));
    const auto mda = fit_mda(data.X, data.y);
    const auto lda = separa::fit_lda(data.X, data.y);
    if (mda.subclasses() != Counts{1, 1, 1}) {
      ++splits;
      continue;
    }
    CHECK(mda.predict_proba(data.X) == lda.predict_proba(data.X));
    CHECK(mda.transform(data.X) == lda.transform(data.X));
  }
  CHECK(splits <= (rows < 100 ? 1 : 0));
}

TEST_CASE("BIC finds groups that pay only when both classes split") {
  Sample data{support::normal_matrix(600, 5, 1), {}};
  for (int i = 0; i < 600; ++i) {
    data.X(i, 3) += 5 * (i % 5);  // A B A B A
    data.y.push_back(i % 5 % 2);
  }
  const auto mda = fit_mda(data.X, data.y);
  CHECK(mda.subclasses() == Counts{3, 2});
  CHECK(error_rate(mda, data) < 0.03);
}

TEST_CASE("with 3 subclasses the median test error is at most 2 points above that of R's mda") {
  const auto set = support::load_dataset(GENERATE("waveform", "vowel"));
  if (!set) return;
  std::vector<double> rates;
  for (std::uint64_t seed = 1; seed <= 10; ++seed)
    rates.push_back(error_rate(fit_mda(set->train.X, set->train.y, with(3, seed)), *set->test));
  std::sort(rates.begin(), rates.end());
  const support::Json& reference = set->reference["mda"].back();
  REQUIRE(reference["subclasses"] == 3);
  CHECK((rates[4] + rates[5]) / 2 <= reference["median_test_error_rate"].get<double>() + 0.02);
}

TEST_CASE("a converged mixture is a fixed point of the textbook's EM, and predicts by Bayes' rule") {
  const Sample data = two_phenotypes(400, 3, 4, 1.5);
  separa::MdaOptions options = with({1, 2});
  options.tolerance = 1e-14;
  options.max_iterations = 1000;
  options.divisor = separa::Divisor::maximum_likelihood;
  options.priors = {0.3, 0.7};
  const auto mda = fit_mda(data.X, data.y, options);
  REQUIRE(mda.converged());
  REQUIRE(mda.subclass_parents() == Counts{0, 1, 1});

  const VectorXd priors = mda.subclass_shares().cwiseProduct(Eigen::Vector3d(0.3, 0.7, 0.7));
  const MatrixXd joint =
      textbook::log_posteriors(data.X, mda.subclass_means().cast<long double>(),
                               {mda.covariance().cast<long double>()}, priors.cast<long double>())
          .array()
          .exp()
          .cast<double>();
  CHECK(absolute_error(mda.predict_proba(data.X).col(0), joint.col(0)) <= 1e-12);
  CHECK(absolute_error(mda.predict_log_proba(data.X).col(1), (joint.col(1) + joint.col(2)).array().log()) <=
        1e-11);

  std::vector<int> subclass(1200);
  VectorXd shares(1200);
  for (Index i = 0; i < 1200; ++i) {
    const Index row = i % 400;
    const int r = subclass[static_cast<std::size_t>(i)] = static_cast<int>(i / 400);
    const bool ill = data.y[static_cast<std::size_t>(row)] == 1;
    shares(i) = ill != (r > 0) ? 0 : ill ? joint(row, r) / (joint(row, 1) + joint(row, 2)) : 1;
  }
  const textbook::Classes step = textbook::summarize(data.X.replicate(3, 1), subclass, shares);
  CHECK(absolute_error(mda.subclass_means(), step.means) <= 1e-5);
  CHECK(absolute_error(mda.covariance(), step.within / 400) <= 1e-5);
  CHECK(absolute_error(mda.subclass_shares(), step.counts / 200) <= 1e-5);
  CHECK(absolute_error(mda.means(), textbook::summarize(data.X, data.y).means) <= 1e-7);
}

TEST_CASE("MDA names each row's subclass, and projects onto more than K - 1 directions") {
  const Sample data = two_phenotypes(400, 4, 2, 6);
  const auto mda = fit_mda(data.X, data.y);
  const Counts found = mda.predict_subclass(data.X, data.y);
  CHECK(found[1] != found[3]);
  for (std::size_t i = 0; i < 400; ++i) REQUIRE(found[i] == (i % 2 == 0 ? 0 : found[i % 4]));
  CHECK(mda.predict_subclass(data.X) == found);
  CHECK(mda.with_priors({1, 0}).predict_subclass(data.X, data.y) == found);
  CHECK(mda.transform(data.X).cols() == 2);
  const MatrixXd distances = mda.mahalanobis(mda.subclass_means());
  CHECK(distances(0, 0) + distances(1, 1) + distances(2, 1) < 1e-12);
  CHECK(distances(0, 1) > 7);
}

TEST_CASE("MDA ignores units, offsets, idle columns and the order of the rows") {
  const Sample data = two_phenotypes(300, 4, 3);
  const separa::MdaOptions options = GENERATE(with({}), with(3, 7));
  const MatrixXd expected = fit_mda(data.X, data.y, options).predict_proba(data.X);
  const auto error = [&](const MatrixXd& X) {
    return absolute_error(fit_mda(X, data.y, options).predict_proba(X), expected);
  };
  CHECK(error(data.X) == 0);
  CHECK(error(data.X * support::random_units(4, 6, 1).asDiagonal()) <= 1e-6);
  CHECK(error(data.X * 1e150) <= 1e-6);
  CHECK(error(data.X * 1e-150) <= 1e-6);
  CHECK(error(data.X.array() + 1e7) <= 1e-6);
  CHECK(error(with_column(data.X, VectorXd::Constant(300, 0.1))) <= 1e-6);
  CHECK(error(with_column(data.X, data.X.col(0) - 3 * data.X.col(2))) <= 1e-6);
  const auto reversed = fit_mda(MatrixXd(data.X.colwise().reverse()),
                                std::vector<int>(data.y.rbegin(), data.y.rend()), options);
  CHECK(absolute_error(reversed.predict_proba(data.X), expected) <= 1e-6);
}

TEST_CASE("in MDA a weight equals that many copies of the row") {
  const Index rows = GENERATE(200, 3000);
  const Sample data = two_phenotypes(rows, 3, 5);
  VectorXd weights(rows);
  Counts picks;
  std::vector<int> labels;
  for (Index i = 0; i < rows; ++i) {
    weights(i) = static_cast<double>(i % 3);
    picks.insert(picks.end(), static_cast<std::size_t>(i % 3), i);
    labels.resize(picks.size(), static_cast<int>(i % 2));
  }
  const MatrixXd copies = data.X(picks, Eigen::seqN(0, 3));
  const separa::MdaOptions options = GENERATE(with({}), with(3));
  CHECK(absolute_error(fit_mda(data.X, data.y, weights, options).predict_proba(data.X),
                       fit_mda(copies, labels, options).predict_proba(data.X)) <= 1e-6);
}

TEST_CASE("flags do not distract MDA from the groups, and a separating column is kept") {
  Sample data = two_phenotypes(800, 6, 6);
  data.X.rightCols(4) = (data.X.rightCols(4).array() > 0.3).cast<double>();
  const auto mda = fit_mda(data.X, data.y);
  CHECK(mda.subclasses() == Counts{1, 2});
  CHECK(error_rate(mda, data) < 0.1);

  for (Index i = 0; i < 800; ++i) data.X(i, 5) = static_cast<double>(i % 2);
  const auto separated = fit_mda(data.X, data.y);
  CHECK(separated.subclasses() == Counts{1, 2});
  CHECK(separated.report().separating_features == Counts{5});
  CHECK(error_rate(separated, data) == 0);
}

TEST_CASE("MDA solves exclusive or, with no noise or next to none") {
  const double noise = GENERATE(0.0, 1e-9, 1e-3);
  Sample data{noise * support::normal_matrix(80, 2, 1), {}};
  for (int i = 0; i < 80; ++i) {
    data.X.row(i) += Eigen::RowVector2d(i % 2, i / 2 % 2);
    data.y.push_back((i + i / 2) % 2);
  }
  const auto mda = fit_mda(data.X, data.y);
  CHECK(mda.subclasses() == Counts{2, 2});
  CHECK(error_rate(mda, data) == 0);
  for (int i = 0; i < 4; ++i) CHECK(mda.predict_one(data.X.row(i)) == (i + i / 2) % 2);
}

TEST_CASE("a class gets no more subclasses than its rows can fill") {
  Sample data{support::normal_matrix(40, 2, 1), std::vector<int>(40, 3)};
  std::fill_n(data.y.begin(), 15, 2);
  std::fill_n(data.y.begin(), 5, 1);
  data.y[0] = 0;
  data.X.middleRows(5, 10).setConstant(4);
  const auto mda = fit_mda(data.X, data.y, with(3));
  CHECK(mda.subclasses() == Counts{1, 1, 1, 3});
  CHECK(mda.predict_proba(data.X).allFinite());
  const MatrixXd same = MatrixXd::Ones(40, 2);
  CHECK(absolute_error(fit_mda(same, data.y, with(3)).predict_proba(same).row(0),
                       Eigen::RowVector4d(1, 4, 10, 25) / 40) <= 1e-15);
}

TEST_CASE("no subclass is one row, however far, heavy or often repeated") {
  const separa::MdaOptions options = GENERATE(with({}), with(4));
  const Index copies = GENERATE(1, 3, 30);
  const double weight = GENERATE(1.0, 20.0);
  CAPTURE(copies, weight);
  for (unsigned seed = 0; seed < 3; ++seed) {
    Sample data = two_phenotypes(200, 4, seed);
    const Eigen::RowVector4d far(0, 0, 40, 0);
    VectorXd weights = VectorXd::Ones(200);
    for (Index i = 0; i < copies; ++i) {
      data.X.row(2 * i) = far;
      weights(2 * i) = copies == 30 ? 1 : weight;
    }
    // The other rows are near 0 in that feature, so this is the far row's part in a mean.
    CHECK(fit_mda(data.X, data.y, weights, options).subclass_means().col(2).maxCoeff() / 40 < 0.5);
  }
}

TEST_CASE("MDA finds groups in wide data, whatever the units") {
  const auto draw = [](unsigned seed) {
    Sample data{support::normal_matrix(80, 500, seed), {}};
    for (int i = 0; i < 80; ++i) data.X.row(i).head(60).array() += data.y.emplace_back(i % 2) * (i % 4 - 2);
    return data;
  };
  const Sample train = draw(1);
  const Sample test = draw(2);
  const auto mda = fit_mda(train.X, train.y, with({1, 2}));
  CHECK(error_rate(separa::fit_lda(train.X, train.y), test) > 0.25);
  CHECK(error_rate(mda, test) < 0.05);
  CHECK(mda.shrinkage() > 0);
  const VectorXd units = support::random_units(500, 6, 3);
  const auto rescaled = fit_mda(MatrixXd(train.X * units.asDiagonal()), train.y, with({1, 2}));
  CHECK(absolute_error(rescaled.predict_proba(MatrixXd(test.X * units.asDiagonal())),
                       mda.predict_proba(test.X)) <= 1e-6);
}

TEST_CASE("with few rows, MDA's posteriors are no surer than they deserve to be") {
  // A claim of q that is right a share q of the time has a log loss equal to its entropy.
  const auto draw = [](int rows, unsigned seed) {
    Sample data{support::normal_matrix(rows, 100, seed), {}};
    for (int i = 0; i < rows; ++i)
      data.X.row(i).head(20).array() += 0.7 * data.y.emplace_back(i % 2) * (i % 4 - 2);
    return data;
  };
  const Sample test = draw(400, 99);
  double loss = 0;
  double entropy = 0;
  for (unsigned seed = 0; seed < 10; ++seed) {
    const Sample train = draw(80, seed);
    const auto mda = fit_mda(train.X, train.y, with({1, 2}));
    CHECK(mda.report().validated_rows > 0);
    const Eigen::ArrayXXd logs = mda.predict_log_proba(test.X);
    for (Index i = 0; i < 400; ++i) loss -= logs(i, i % 2) / 4000;
    entropy -= (logs * logs.exp()).sum() / 4000;
  }
  CHECK(loss < std::log(2.0));
  CHECK_THAT(loss, WithinAbs(entropy, 0.2));
}

TEST_CASE("every way to get an MDA's answer agrees") {
  const Sample data = two_phenotypes(2500, 2, 8, 2);
  separa::MdaOptions options;
  const auto plain = fit_mda(data.X, data.y);
  options.priors = {0.2, 0.8};
  const auto mda = fit_mda(data.X, data.y, options);
  const MatrixXd expected = mda.predict_proba(data.X);
  CHECK(plain.with_priors(options.priors).predict_proba(data.X) == expected);
  CHECK(separa::detail::Access::make<separa::Mda<>>(separa::detail::Access::fitted(mda))
            .predict_proba(data.X) == expected);
  CHECK(plain.with_priors({0, 1}).predict(data.X) == std::vector<int>(2500, 1));
  CHECK(plain.with_priors({1, 0}).predict_one(Eigen::Vector2d(9, -9)) == 0);
  const support::RowMajor<float> single = data.X.cast<float>();
  CHECK(absolute_error(mda.cast<float>().predict_proba(single), expected) <= 1e-5);
  CHECK(absolute_error(fit_mda(single, data.y, options).predict_proba(single), expected) <= 1e-4);
  std::vector<int> one_by_one;
  for (Index i = 0; i < data.X.rows(); ++i) one_by_one.push_back(mda.predict_one(data.X.row(i)));
  CHECK(one_by_one == mda.predict(data.X));
  CHECK(absolute_error(mda.predict_proba(MatrixXd{{1e9, -1e9}}), MatrixXd{{0, 1}}) == 0);
}

TEST_CASE("MDA stops at its iteration limit, and says so") {
  const Sample data = two_phenotypes(300, 3, 9);
  separa::MdaOptions options = with(3);
  options.max_iterations = 4;
  options.tolerance = 0;
  const auto mda = fit_mda(data.X, data.y, options);
  CHECK(mda.iterations() == 4);
  CHECK_FALSE(mda.converged());
  CHECK_FALSE(mda.report().converged);
  CHECK_FALSE(mda.with_priors({0.2, 0.8}).cast<float>().report().converged);
  CHECK(fit_mda(data.X, data.y).report().converged);
}

TEST_CASE("MDA refuses bad options and data by name") {
  Sample data = two_phenotypes(40, 2, 1);
  CHECK_REFUSED(fit_mda(data.X, data.y, with(0)), invalid_option, "subclasses", "not 0");
  CHECK_REFUSED(fit_mda(data.X, data.y, with({1, 2, 3})), invalid_option, "2 classes", "3 numbers");
  separa::MdaOptions options;
  options.starts = 0;
  CHECK_REFUSED(fit_mda(data.X, data.y, options), invalid_option, "starts");
  CHECK_REFUSED(fit_mda(data.X, std::vector<int>(40, 7)), class_count, "one class, 7");
  const auto mda = fit_mda(data.X, data.y);
  CHECK_REFUSED(mda.predict_subclass(data.X, std::vector<int>(40, 7)), class_count, "no class 7");
  data.X(3, 1) = std::nan("");
  CHECK_REFUSED(fit_mda(data.X, data.y), not_finite, "row 3, column 1");
  CHECK_REFUSED(mda.predict(data.X), not_finite, "row 3, column 1");
  CHECK_REFUSED(mda.predict_one(data.X.row(3)), not_finite, "column 1");
}

TEST_CASE("the scale of the weights does not decide how many subclasses there are") {
  const Sample data = two_phenotypes(120, 3, 11);
  for (const double weight : {0.1, 1.0, 1000.0}) {
    CAPTURE(weight);
    CHECK(fit_mda(data.X, data.y, VectorXd::Constant(120, weight)).subclasses() == Counts{1, 2});
  }
}

TEST_CASE("rows that subclasses share do not pass for more rows") {
  const Sample data = two_phenotypes(56, 17, 12, 0);
  const auto mda = fit_mda(data.X, data.y, with(3));
  REQUIRE(mda.subclasses() == Counts{3, 3});
  CHECK(mda.shrinkage() > 0);
  CHECK(mda.report().validated_rows > 0);
  CHECK(mda.report().validated_rows <= 56);
}

TEST_CASE("in MDA one row, and a tiny prior, follow Bayes' rule") {
  const Sample data = two_phenotypes(200, 5, 13);
  const auto mda = fit_mda(data.X, data.y, with({2, 3}));
  const MatrixXd even = mda.predict_log_proba(data.X);
  const MatrixXd tiny = mda.with_priors({1, 1e-30}).predict_log_proba(data.X);
  CHECK(absolute_error(tiny.col(1) - tiny.col(0), (even.col(1) - even.col(0)).array() + std::log(1e-30)) <=
        1e-9);
  for (Index i = 0; i < 10; ++i) {
    CHECK(absolute_error(mda.predict_proba_one(data.X.row(i)).transpose(), even.row(i).array().exp()) <=
          1e-12);
    CHECK(absolute_error(mda.transform_one(data.X.row(i)).transpose(),
                         mda.transform(data.X.middleRows(i, 1))) <= 1e-12);
  }
}

}  // namespace mda_test
