#include <numeric>
#include <separa/leave_one_out.hpp>
#include <set>

#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/datasets.hpp"
#include "support/refits.hpp"
#include "support/textbook.hpp"

namespace leave_one_out_test {

using separa::Divisor;
using separa::Index;
using separa::LdaOptions;
using separa::Pooling;
using separa::QdaOptions;
using separa::Shrinkage;
using support::absolute_error;
using support::Sample;

template <class Fit>
Eigen::MatrixXd without_each_row(const Sample& data, const Fit& fit) {
  std::vector<Index> folds(data.y.size());
  std::iota(folds.begin(), folds.end(), 0);
  return support::refitted_posteriors(data, folds, fit);
}

template <class Model>
std::vector<double> held_priors(const Model& full, const Sample& rest) {
  return support::of_present_classes({full.priors().begin(), full.priors().end()}, rest.y);
}

/// Such a model is refitted with nothing held but the priors.
bool adapts(const separa::FitReport& report) {
  return report.score_scale != 1 || !report.rare_features.empty();
}

Eigen::MatrixXd brute_force(const Sample& data, const LdaOptions& options) {
  const auto full = separa::fit_lda(data.X, data.y, options);
  return without_each_row(data, [&](const Sample& rest) {
    return separa::fit_lda(rest.X, rest.y,
                           {held_priors(full, rest),
                            adapts(full.report()) ? options.shrinkage : Shrinkage::fixed(full.shrinkage()),
                            options.components, options.divisor});
  });
}

Eigen::MatrixXd brute_force(const Sample& data, const QdaOptions& options) {
  const auto full = separa::fit_qda(data.X, data.y, options);
  return without_each_row(data, [&](const Sample& rest) {
    if (adapts(full.report())) {
      return separa::fit_qda(rest.X, rest.y,
                             {held_priors(full, rest), options.pooling, options.shrinkage, options.divisor});
    }
    // The public options cannot give each class an amount of its own.
    separa::detail::QuadraticSettings settings{{Shrinkage::fixed(full.shrinkage()), options.divisor}};
    settings.held.amounts = support::of_present_classes(full.pooling(), rest.y);
    if (const Eigen::MatrixXd& added = separa::detail::Access::fitted(full).estimate->added_variances;
        added.size() > 0) {
      const std::set<int> present(rest.y.begin(), rest.y.end());
      settings.held.added =
          added(Eigen::seqN(0, added.rows()), std::vector<int>(present.begin(), present.end()));
    }
    return separa::detail::Access::make<separa::Qda<>>(separa::detail::fit_from(
        settings, held_priors(full, rest), rest.X, rest.y, separa::detail::Unweighted{}));
  });
}

template <class Result>
void check_reference(const Result& loo, const support::Json& expected) {
  CHECK(loo.errors == expected["errors"].get<Index>());
  CHECK(absolute_error(loo.posteriors.topRows(20), support::to_matrix(expected["posteriors"])) <= 1e-8);
}

TEST_CASE("leave-one-out matches MASS") {
  const std::string name =
      GENERATE("iris", "wdbc", "digits", "default", "khan", "smarket", "vowel", "waveform");
  CAPTURE(name);
  const auto set = support::load_dataset(name);
  if (!set) return;
  const support::Table& train = set->train;
  check_reference(separa::leave_one_out_lda(train.X, train.y, {{}, Shrinkage::none()}),
                  set->reference["lda"]["loo"]);
  if (name == "digits" || name == "khan") return;  // MASS refuses their QDA.
  check_reference(separa::leave_one_out_qda(train.X, train.y, {{}, Pooling::none(), Shrinkage::none()}),
                  set->reference["qda"]["loo"]);
}

TEST_CASE("leave-one-out LDA equals refits on awkward data") {
  const std::vector<LdaOptions> settings{{},
                                         {{}, Shrinkage::none(), {}, Divisor::maximum_likelihood},
                                         {{}, Shrinkage::fixed(0.3)},
                                         {{}, Shrinkage::ledoit_wolf()},
                                         {{}, Shrinkage::automatic(), 1}};
  for (const auto& [name, data, tolerance] : support::awkward_samples(GENERATE(1U, 2U))) {
    for (std::size_t setting = 0; setting < settings.size(); ++setting) {
      INFO(name << ", setting " << setting);
      const auto loo = separa::leave_one_out_lda(data.X, data.y, settings[setting]);
      CHECK(absolute_error(loo.posteriors, brute_force(data, settings[setting])) <= tolerance);
    }
  }
}

/// The largest error in the logarithm of a posterior, against fits in double that give each row the weight 0.
/// Both sides score in `Scalar`, since float rounds the wild rows' scores, of some hundreds, by 1e-4.
template <class Scalar>
double shrunk_log_error(const Sample& data, const Eigen::VectorXd& weights, LdaOptions options) {
  const Eigen::MatrixX<Scalar> X = data.X.cast<Scalar>();
  const auto loo = separa::leave_one_out_lda(X, data.y, weights, options);
  const auto full = separa::fit_lda(data.X, data.y, weights, options);
  REQUIRE(full.shrinkage() > 0);
  options.priors.assign(full.priors().begin(), full.priors().end());
  const auto logs = [](const Eigen::MatrixX<Scalar>& row) -> Eigen::MatrixXd {
    return row.template cast<double>().array().max(1e-30).log();
  };
  double error = 0;
  for (Index row = 0; row < weights.size(); ++row) {
    Eigen::VectorXd others = weights;
    others(row) = 0;
    const auto refit = separa::fit_lda(data.X, data.y, others, options).template cast<Scalar>();
    const Eigen::MatrixX<Scalar> expected = refit.predict_proba(X.middleRows(row, 1));
    error = std::max(error, absolute_error(logs(loo.posteriors.row(row)), logs(expected)));
  }
  return error;
}

TEST_CASE("shrunk leave-one-out equals refits, with rare flags, outliers and weights") {
  const Index features = GENERATE(12, 30, 70);  // Tall; too few rows for moments; wide.
  const unsigned seed = GENERATE(1U, 2U, 3U, 4U);
  CAPTURE(features, seed);
  Sample data = support::gaussian_classes(24, features, 3, seed);
  data.X = support::on_grid(data.X);
  data.X.leftCols(5).setConstant(3);
  data.X(4, 1) = data.X(4, 2) = data.X(9, 3) = data.X(13, 3) = 4;  // Flags of one row, and of two.
  data.X(6, 4) = 8;
  data.X(7, 4) = 4;
  data.X(11, 5) = 30;
  data.X(16, 6) = 4096;
  data.X.row(20).tail(5) *= 4;
  Eigen::VectorXd weights = Eigen::VectorXd::Ones(24);
  if (seed % 2 == 0) {
    weights = 1.7 + 1.5 * support::uniform_matrix(24, 1, seed).array();
    weights(2) = 0;
    weights(5) = 40;
    data.X(2, 1) = 7;
  }
  const std::vector<LdaOptions> settings{
      {{}, Shrinkage::fixed(0.4)},
      {{0.6, 0.1, 0.3}, Shrinkage::fixed(0.05)},
      {{}, Shrinkage::fixed(1), {}, Divisor::maximum_likelihood},
      {{0, 0.5, 0.5}, Shrinkage::fixed(0.6), 2, Divisor::maximum_likelihood}};
  CHECK(shrunk_log_error<double>(data, weights, settings[seed - 1]) <= 1e-10);
  CHECK(shrunk_log_error<float>(data, weights, settings[seed - 1]) <= 1e-4);
}

TEST_CASE("leave-one-out does not flatter a model that tunes itself") {
  double errors = 0;
  for (unsigned seed = 0; seed < 10; ++seed) {
    const Sample noise = support::gaussian_classes(20, 300, 2, seed, 0);
    errors += separa::leave_one_out_lda(noise.X, noise.y).error_rate() / 10;
  }
  CHECK(errors > 0.38);  // Chance, less three standard errors.
}

TEST_CASE("log posteriors stay finite where the posteriors underflow") {
  Sample data = support::gaussian_classes(60, 2, 3, 5, 200);
  const auto loo = separa::leave_one_out_lda(data.X, data.y, {{0, 0.5, 0.5}});
  for (Index row = 1; row < 60; row += 9) {
    const auto rest = textbook::summarize(data.X, data.y, 1 - Eigen::VectorXd::Unit(60, row).array());
    const auto logs = textbook::log_posteriors(data.X.row(row), rest.means.bottomRows(2), {rest.pooled()},
                                               textbook::Vector::Ones(2));
    REQUIRE(logs.minCoeff() < -800);
    CHECK(support::relative_error(loo.log_posteriors.row(row).tail(2), logs) <= 1e-10);
    CHECK(loo.log_posteriors(row, 0) < -1e300);
  }
}

TEST_CASE("leave-one-out QDA equals refits on awkward data") {
  const std::vector<QdaOptions> settings{
      {},
      {{}, Pooling::automatic(), Shrinkage::none(), Divisor::maximum_likelihood},
      {{}, Pooling::fixed(0.4)},
      {{}, Pooling::fixed(1)},
      {{}, Pooling::automatic(), Shrinkage::oas()}};
  for (const auto& [name, data, tolerance] : support::awkward_samples(GENERATE(3U, 4U))) {
    for (std::size_t setting = 0; setting < settings.size(); ++setting) {
      INFO(name << ", setting " << setting);
      const auto loo = separa::leave_one_out_qda(data.X, data.y, settings[setting]);
      CHECK(absolute_error(loo.posteriors, brute_force(data, settings[setting])) <= tolerance);
    }
  }
}

TEST_CASE("leave-one-out holds each class's automatic pooling, as the textbook formula would") {
  Sample data = support::gaussian_classes(50, 4, 3, 5);
  std::fill_n(data.y.begin(), 4, 3);
  const textbook::Classes all = textbook::summarize(data.X, data.y);
  const auto loo = separa::leave_one_out_qda(data.X, data.y);
  for (Index row = 0; row < 50; ++row) {
    const auto rest = textbook::summarize(data.X, data.y, 1 - Eigen::VectorXd::Unit(50, row).array());
    std::vector<textbook::Matrix> covariances;
    for (Index k = 0; k < 4; ++k) {
      const textbook::Real amount = 4 / (all.counts(k) - 1 + 4);
      covariances.emplace_back((1 - amount) * rest.covariance(k) + amount * rest.pooled());
    }
    const auto logs = textbook::log_posteriors(data.X.row(row), rest.means, covariances, all.priors());
    CHECK(absolute_error(loo.posteriors.row(row), logs.array().exp()) <= 1e-12);
  }
}

TEST_CASE("a row without which its class is singular is judged under automatic pooling") {
  Sample data = support::gaussian_classes(40, 3, 3, 6);
  std::fill_n(data.y.begin(), 4, 3);
  const auto full = separa::fit_qda(data.X, data.y, {{}, Pooling::none()});
  const Sample rest = support::rows_where(data, [](std::size_t i) { return i != 2; });
  const auto refit = separa::fit_qda(rest.X, rest.y, {held_priors(full, rest)});
  REQUIRE(refit.pooling()[3] > 0);
  const auto loo = separa::leave_one_out_qda(data.X, data.y, {{}, Pooling::none()});
  CHECK(absolute_error(loo.posteriors.row(2), refit.predict_proba(data.X.middleRows(2, 1))) <= 1e-10);
}

TEST_CASE("leave-one-out keeps given priors, a zero among them") {
  const Sample data = support::gaussian_classes(45, 3, 3, 7);
  const std::vector<double> priors{0, 0.8, 0.2};
  const auto lda = separa::leave_one_out_lda(data.X, data.y, {priors});
  const auto qda = separa::leave_one_out_qda(data.X, data.y, {priors});
  CHECK(absolute_error(lda.posteriors, brute_force(data, LdaOptions{priors})) <= 1e-10);
  CHECK(absolute_error(qda.posteriors, brute_force(data, QdaOptions{priors})) <= 1e-10);
  CHECK(lda.posteriors.col(0).isZero(0));
}

TEST_CASE("a class that loses its only row gets posterior 0") {
  const Eigen::MatrixXd X = Eigen::Vector4d(0, 1, 3, 9);
  const std::vector<int> y{5, 5, 5, 8};
  for (const auto& loo : {separa::leave_one_out_lda(X, y), separa::leave_one_out_qda(X, y)}) {
    CHECK(loo.classes == std::vector<int>{5, 8});
    CHECK(loo.posteriors.row(3) == Eigen::RowVector2d(1, 0));
    CHECK(loo.predictions == std::vector<int>{5, 5, 5, 5});
    CHECK(loo.error_rate() == 0.25);
  }
}

TEST_CASE("leave-one-out is the same for row-major floats, over many blocks") {
  Sample data = support::gaussian_classes(2500, 9, 4, 8);
  data.X = support::on_grid(data.X);
  data.X.col(8) = Eigen::VectorXd::Unit(2500, 2000);
  const support::RowMajor<float> X = data.X.cast<float>();
  CHECK(absolute_error(separa::leave_one_out_lda(X, data.y).posteriors,
                       separa::leave_one_out_lda(data.X, data.y).posteriors) <= 1e-4);
  CHECK(absolute_error(separa::leave_one_out_qda(X, data.y).posteriors,
                       separa::leave_one_out_qda(data.X, data.y).posteriors) <= 1e-4);
}

TEST_CASE("rows of tiny leverage keep every digit") {
  const Sample data = support::gaussian_classes(6000, 2, 2, 10);
  const auto lda = separa::leave_one_out_lda(data.X, data.y);
  const auto qda = separa::leave_one_out_qda(data.X, data.y);
  for (Index row = 0; row < 6000; row += 857) {
    const auto rest = textbook::summarize(data.X, data.y, 1 - Eigen::VectorXd::Unit(6000, row).array());
    const auto expected = [&](const std::vector<textbook::Matrix>& covariances) -> textbook::Matrix {
      return textbook::log_posteriors(data.X.row(row), rest.means, covariances, textbook::Vector::Ones(2))
          .array()
          .exp();
    };
    CHECK(absolute_error(lda.posteriors.row(row), expected({rest.pooled()})) <= 1e-13);
    CHECK(absolute_error(qda.posteriors.row(row), expected({rest.covariance(0), rest.covariance(1)})) <=
          1e-13);
  }
}

TEST_CASE("leave-one-out names what is wrong with its input") {
  Sample data = support::gaussian_classes(12, 2, 3, 9);
  CHECK_THROWS_WITH(separa::leave_one_out_lda(data.X, std::vector<int>(11)), ContainsSubstring("11 labels"));
  CHECK_THROWS_WITH(separa::leave_one_out_qda(data.X, std::vector<int>(12)), ContainsSubstring("one class"));
  CHECK_THROWS_WITH(separa::leave_one_out_lda(data.X, data.y, {{0.5, 0.5}}), ContainsSubstring("2 priors"));
  CHECK_THROWS_WITH(separa::leave_one_out_lda(data.X, data.y, {{}, Shrinkage::none(), 3}),
                    ContainsSubstring("3 components"));
  const Eigen::MatrixXd three = data.X.topRows(3);
  CHECK_THROWS_WITH(separa::leave_one_out_lda(three, std::vector<int>{0, 1, 1}),
                    ContainsSubstring("without row 1, no class has two rows"));
  data.y[4] = 3;
  CHECK_THROWS_WITH(separa::leave_one_out_lda(data.X, data.y, {{0, 0, 0, 1}}),
                    ContainsSubstring("without row 4, every class"));
  data.X(10, 1) = std::numeric_limits<double>::quiet_NaN();
  CHECK_THROWS_WITH(separa::leave_one_out_qda(data.X, data.y), ContainsSubstring("row 10, column 1"));
}

}  // namespace leave_one_out_test
