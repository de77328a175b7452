// Default fits to few rows, which choose their own amounts and calibrate their posteriors.
#include <separa/fisher.hpp>
#include <separa/pipeline.hpp>
#include <separa/reread.hpp>
#include <separa/sparse.hpp>
#include <separa/summary.hpp>

#include "support/refits.hpp"
#include "support/trials.hpp"

namespace tuning_test {

using namespace support;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using textbook::Real;
namespace detail = separa::detail;

struct Quality {
  double error = 0;
  double log_loss = 0;
  double confidence = 0;  ///< The mean of the largest posterior.

  /// Adds a share of one model's figures.
  void add(const MatrixXd& posteriors, const std::vector<int>& y, double share) {
    share /= static_cast<double>(y.size());
    for (Index i = 0, best = 0; i < posteriors.rows(); ++i) {
      const int label = y[static_cast<std::size_t>(i)];
      confidence += share * posteriors.row(i).maxCoeff(&best);
      error += best == label ? 0 : share;
      log_loss -= share * std::log(std::max(posteriors(i, label), 1e-15));
    }
  }
};

/// The first `rows` rows, and the others.
std::pair<Sample, Sample> split(const Sample& all, std::size_t rows) {
  return {rows_where(all, [rows](std::size_t i) { return i < rows; }),
          rows_where(all, [rows](std::size_t i) { return i >= rows; })};
}

Sample repeated(const Sample& sample, const VectorXd& counts) {
  std::vector<Index> rows;
  Sample result;
  for (Index i = 0; i < counts.size(); ++i) {
    rows.insert(rows.end(), static_cast<std::size_t>(counts(i)), i);
    result.y.resize(rows.size(), sample.y[static_cast<std::size_t>(i)]);
  }
  result.X = sample.X(rows, Eigen::seqN(0, sample.X.cols()));
  return result;
}

/// Class k's distance and log determinant for a row, from the moments without it. The target and the divisors
/// are those of all rows, and `rows` is the pooling: 0 for LDA.
std::pair<Real, Real> refitted(const Sample& data, VectorXd weights, Index row, Index k, Real a, Real rows) {
  const textbook::Classes all = textbook::summarize(data.X, data.y, weights);
  weights(row) = 0;
  const textbook::Classes rest = textbook::summarize(data.X, data.y, weights);
  const Real pooling = rows > 0 ? rows / (all.counts(k) - 1 + rows) : 1;
  const textbook::Matrix blend =
      (1 - pooling) / (all.counts(k) - 1) * rest.scatters[static_cast<std::size_t>(k)] +
      pooling / (all.counts.sum() - static_cast<Real>(all.counts.size())) * rest.within;
  const textbook::Inverse inverse = textbook::invert(textbook::shrunk(blend, a, all.pooled()));
  const textbook::Vector u = (data.X.row(row).cast<Real>() - rest.means.row(k)).transpose();
  return {u.dot(inverse.matrix.lazyProduct(u)), inverse.log_determinant};
}

TEST_CASE("the left-out scores in closed form equal refits with the scales and amounts held", "[tuning]") {
  // Classes of more rows than features, of fewer, and wide data.
  const auto [n, p] = GENERATE(table<Index, Index>({{45, 6}, {27, 22}, {18, 66}}));
  const double a = GENERATE(1e-4, 0.6);
  CAPTURE(n, p, a);
  const Sample data = gaussian_classes(n, p, 3, static_cast<unsigned>(p));
  const VectorXd weights = 2.5 + 1.5 * uniform_matrix(n, 1, 2).array();
  const std::vector<std::uint32_t> codes(data.y.begin(), data.y.end());
  const detail::Sample<double> sample{detail::view(data.X), codes.data(), weights.data()};

  const bool factored = GENERATE(false, true);
  // Woodbury's factor errs by eps / a, and a row's remainder is about a.
  const double tolerance = factored && p > n ? 1e-8 + 1e-13 / (a * a) : 1e-8;

  const auto check = [&, rows = n](const detail::CovarianceSource& source) {
    separa::FitReport report;
    const detail::Matrix means = source.groups().means_about(source.groups().center());
    const detail::PooledCovariance pooled(source, {}, means, weights.sum() - 3, report);
    const detail::Eigenbasis<> basis(pooled, detail::validation_rows(source, pooled.by_target(), 1000));
    REQUIRE(basis.sample.rows() == rows);
    const detail::LeftOutScores linear =
        factored ? detail::leave_out_pooled(basis, *detail::by_factoring(basis, pooled.weights(), a), a)
                 : detail::left_out_linear(basis, a);
    const detail::LeftOutScores quadratic =
        *detail::LeftOutQuadratic<>(basis, separa::Divisor::unbiased)(7, a, factored);
    for (const Index row : {Index{0}, Index{4}, rows - 1}) {
      const Index i = row % 3 * (rows / 3) + row / 3;  // They are listed class after class.
      const Real first = refitted(data, weights, row, 0, a, 7).second;
      for (Index k = 0; k < 3; ++k) {
        const auto [distance, log_determinant] = refitted(data, weights, row, k, a, 7);
        CHECK_THAT(linear.distances(i, k),
                   WithinRel(static_cast<double>(refitted(data, weights, row, k, a, 0).first), tolerance));
        CHECK_THAT(quadratic.distances(i, k), WithinRel(static_cast<double>(distance), tolerance));
        CHECK_THAT(quadratic.log_determinants(i, k) - quadratic.log_determinants(i, 0),
                   WithinAbs(static_cast<double>(log_determinant - first), tolerance));
      }
    }
  };
  if (p > n) {
    const detail::WideStatistic statistic = detail::wide_statistic(sample, 3, detail::Extras::residuals);
    check(detail::GramSource(statistic, detail::Residuals(sample, statistic)));
  } else {
    const detail::Statistic statistic = detail::statistic_of(sample, detail::Scatter::per_class, 3);
    check(detail::ScatterSource(statistic, detail::reader_of(detail::Residuals(sample, statistic))));
  }
}

TEST_CASE("tuning fades into the textbook at 10 rows a feature, and leaves 4 features alone", "[tuning]") {
  const MatrixXd test = normal_matrix(20, 30, 1);
  const auto departure = [&](Model model, Index rows, Index features) {
    const Sample train = gaussian_classes(rows, features, 2, 2);
    return absolute_error(classify(model, {}, train, test.leftCols(features)).posteriors,
                          textbook_posteriors(model, train, test.leftCols(features)));
  };
  CHECK(departure(Model::lda, 302, 30) <= 1e-12);
  CHECK(departure(Model::qda, 602, 30) <= 1e-12);
  CHECK(departure(Model::lda, 8, 4) <= 1e-12);
  CHECK(departure(Model::qda, 14, 4) <= 1e-10);
  CHECK(departure(Model::lda, 301, 30) == Approx(0.025).margin(0.025 - 1e-6));
  CHECK(departure(Model::lda, 150, 30) > 0.05);
}

TEST_CASE("on pure noise the posteriors stay near the priors, however often the rows are copied",
          "[tuning]") {
  const auto [n, p, copies] =
      GENERATE(table<Index, Index, double>({{20, 1000, 1}, {40, 40, 1}, {20, 300, 2}, {20, 30, 20}}));
  const Model model = GENERATE(Model::lda, Model::qda);
  CAPTURE(n, p, copies, name(model));
  Quality quality;
  for (unsigned seed = 0; seed < 30; ++seed) {
    Sample noise = gaussian_classes(n + 20, 1, 2, seed);
    noise.X = normal_matrix(n + 20, p, seed);
    const auto [train, test] = split(noise, static_cast<std::size_t>(n));
    quality.add(classify(model, {}, repeated(train, VectorXd::Constant(n, copies)), test.X).posteriors,
                test.y, 1.0 / 30);
  }
  CHECK(quality.log_loss < 1.2 * std::log(2));
}

TEST_CASE("noise with as many degrees of freedom as features hardly ever passes for signal", "[tuning]") {
  const std::vector<int> y = gaussian_classes(60, 1, 2, 0).y;
  int too_sure = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    const auto lda = separa::fit_lda(normal_matrix(60, 58, seed), y);
    too_sure += -lda.predict_log_proba(normal_matrix(40, 58, 1000 + seed)).mean() > 2 * std::log(2) ? 1 : 0;
  }
  CHECK(too_sure <= 2);
}

TEST_CASE("a category that decides the class is not taken for copied noise", "[tuning]") {
  const Sample levels{MatrixXd::Identity(9, 9), {0, 1, 0, 1, 0, 1, 0, 1, 0}};
  const Classification got = classify(Model::lda, {}, repeated(levels, VectorXd::Constant(9, 20)), levels.X);
  CHECK(got.labels == levels.y);
  CHECK(got.posteriors.rowwise().maxCoeff().minCoeff() > 0.999);
}

TEST_CASE("posteriors claim about the accuracy that they have, from rows and from moments", "[tuning]") {
  const Route route = GENERATE(Route{}, Route{false, false, true});
  const Model model = GENERATE(Model::lda, Model::qda);
  CAPTURE(route.name(), name(model));
  Quality tuned;
  Quality plain;
  Choices named;
  named.shrinkage = separa::Shrinkage::oas();
  for (unsigned seed = 0; seed < 12; ++seed) {
    const auto [train, test] = split(gaussian_classes(160, 90, 3, seed, 3), 60);
    tuned.add(classify(model, route, train, test.X).posteriors, test.y, 1.0 / 12);
    if (seed < 4) plain.add(classify(model, route, train, test.X, named).posteriors, test.y, 1.0 / 4);
  }
  CHECK(plain.confidence > 1 - plain.error + 0.1);
  CHECK(tuned.confidence < 1 - tuned.error + 0.05);
  // QDA's scale from moments is cautious by design.
  CHECK(tuned.confidence > 1 - tuned.error - (route.streamed && model == Model::qda ? 0.2 : 0.08));
}

TEST_CASE("a weight of 3 equals three copies, also where the rows are few", "[tuning]") {
  for_each_trial(
      all_routes,
      [](Trial& trial) {
        Sample train = trial.wide();
        if (trial.between(0, 1) == 0) {
          train.X = train.X.leftCols(6).eval();
          trial.test = trial.test.leftCols(6).eval();
        }
        Choices weighted;
        weighted.weights = (2.5 + 1.49 * uniform_matrix(train.X.rows(), 1, trial.seed()).array()).floor();
        weighted.weights(0) = trial.one_of({1, 100});
        for_each_model(trial, train, trial.test, weighted, [&](Model model, const Classification& got) {
          const auto copied = classify(model, trial.route, repeated(train, weighted.weights), trial.test);
          CHECK(absolute_error(got.posteriors, copied.posteriors) <= trial.route.pick(1e-8, 1e-3));
        });
      },
      3);
}

TEST_CASE("a tuned fit does not depend on units, offsets or the order of the columns", "[tuning]") {
  for_each_trial(
      {Route{}, Route{false, true}},
      [](Trial& trial) {
        trial.classes = trial.between(2, 4);
        const Index p = trial.one_of({6, 20, 70});
        Sample train = gaussian_classes(trial.classes * 13, p, trial.classes, trial.seed());
        train.X = on_grid(train.X);
        train.X.col(2) = VectorXd::Unit(train.X.rows(), 7);  // A rare flag.
        const VectorXd units = random_units(p, 50, trial.seed());
        const MatrixXd moved = ((train.X.array() + 1024).matrix() * units.asDiagonal()).rowwise().reverse();
        for_each_model(trial, train, train.X, {}, [&](Model model, const Classification& got) {
          CHECK(absolute_error(got.posteriors,
                               classify(model, trial.route, {moved, train.y}, moved).posteriors) <= 1e-8);
        });
      },
      4);
}

TEST_CASE("a remote class leaves the others their accuracy and their calibration", "[tuning]") {
  const Model model = GENERATE(Model::lda, Model::qda);
  Quality near;
  Quality remote;
  for (unsigned seed = 0; seed < 10; ++seed) {
    Sample all = gaussian_classes(195, 15, 3, seed, 3);
    for (Quality* quality : {&near, &remote}) {
      for (Index i = 0; i < all.X.rows(); i += 3) all.X(i, 0) += quality == &near ? 20 : 1e8;
      const auto [train, test] = split(all, 45);
      quality->add(classify(model, {}, train, test.X).posteriors, test.y, 0.1);
    }
  }
  CHECK(remote.error < near.error + 0.02);
  CHECK(remote.log_loss < near.log_loss + 0.03);
}

TEST_CASE("sparse rows, integers and rows that are read again tune as dense rows do", "[tuning]") {
  const Index p = GENERATE(12, 90);
  Sample data = gaussian_classes(45, p, 3, 5);
  data.X = data.X.array().round().max(0);
  const Eigen::SparseMatrix<double> sparse = data.X.sparseView();
  separa::ClassMoments<int> moments(p);
  moments.add(data.X, data.y);
  const auto batches = split(data, 17);
  const auto again = separa::with_rereading(moments, [&](auto add) {
    add(batches.first.X, batches.first.y);
    add(batches.second.X, batches.second.y);
  });
  const MatrixXd linear = separa::fit_lda(data.X, data.y).predict_proba(data.X);
  const auto qda = separa::fit_qda(data.X, data.y);
  const MatrixXd quadratic = qda.predict_proba(data.X);
  CHECK(absolute_error(separa::fit_lda(sparse, data.y).predict_proba(sparse), linear) <= 1e-8);
  CHECK(absolute_error(separa::fit_qda(sparse, data.y).predict_proba(sparse), quadratic) <= 1e-8);
  CHECK(absolute_error(separa::fit_lda(again).predict_proba(data.X), linear) <= 1e-8);
  CHECK(absolute_error(separa::fit_qda(again).predict_proba(data.X), quadratic) <= 1e-8);
  if (p > 45) CHECK(!qda.report().rare_features.empty());
}

TEST_CASE("a sample of the rows tunes a long table with one rare class, or with very many", "[tuning]") {
  Sample rare = gaussian_classes(6000, 6, 2, 6, 4);
  rare.X.topRows(12).array() += 4 * Eigen::RowVectorXd::LinSpaced(6, -1, 1).replicate(12, 1).array();
  std::fill_n(rare.y.begin(), 12, 2);
  const Classification qda = classify(Model::qda, {}, rare, rare.X);
  CHECK(qda.report.validated_rows < 2400);
  Quality tuned;
  Quality plain;
  tuned.add(qda.posteriors, rare.y, 1);
  plain.add(Doubles(textbook_posteriors(Model::qda, rare, rare.X)), rare.y, 1);
  CHECK(tuned.log_loss < plain.log_loss + 0.01);

  const auto [train, test] = split(gaussian_classes(130 * 6, 6, 130, 7, 8), 130 * 4);
  Quality quadratic;
  Quality linear;
  quadratic.add(classify(Model::qda, {}, train, test.X).posteriors, test.y, 1);
  linear.add(Doubles(textbook_posteriors(Model::lda, train, test.X)), test.y, 1);
  CHECK(quadratic.error < linear.error + 0.03);
}

/// A baseline that varies more in one class, under a faint peak that tells the classes apart.
Sample spectra(Index rows, Index features, unsigned seed) {
  const VectorXd peak = (-(10 * VectorXd::LinSpaced(features, -0.5, 0.5)).array().square()).exp();
  const MatrixXd factors = normal_matrix(rows, 2, 2 * seed);
  Sample sample{0.01 * normal_matrix(rows, features, 2 * seed + 1), {}};
  for (Index i = 0; i < rows; ++i) {
    sample.y.push_back(static_cast<int>(i % 2));
    sample.X.row(i).array() += factors(i, 0) * (i % 2 == 0 ? 3 : 1);
    sample.X.row(i) += (0.3 * factors(i, 1) + static_cast<double>(i % 2)) * peak.transpose();
  }
  return sample;
}

TEST_CASE("on spectra, LDA and QDA come near the Bayes error, also after a PCA that keeps all", "[tuning]") {
  const double bayes_error = 0.048;  // Phi(-0.5 / 0.3), from the peak alone.
  Quality qualities[3];
  for (unsigned seed = 0; seed < 8; ++seed) {
    auto [train, test] = split(spectra(360, 70, seed), 60);
    train.X.col(0) = VectorXd::Unit(60, 7);  // A flag that one row has.
    test.X.col(0).setZero();
    qualities[0].add(classify(Model::lda, {}, train, test.X).posteriors, test.y, 0.125);
    qualities[1].add(classify(Model::qda, {}, train, test.X).posteriors, test.y, 0.125);
    separa::PcaOptions all;
    all.whiten = seed % 2 == 0;
    qualities[2].add(separa::fit_pipeline(train.X, train.y, all, separa::LdaOptions{}).predict_proba(test.X),
                     test.y, 0.125);
  }
  for (const Quality& quality : qualities) CHECK(quality.error < bayes_error + 0.03);
}

TEST_CASE("QDA finds classes that differ only in spread, over many powers of ten", "[tuning]") {
  Quality quality;
  for (unsigned seed = 0; seed < 5; ++seed) {
    Sample all = gaussian_classes(300, 8, 3, seed, 0);
    for (Index i = 0; i < all.X.rows(); ++i) all.X.row(i) *= std::pow(0.05, static_cast<double>(i % 3));
    const auto [train, test] = split(all, 120);
    quality.add(classify(Model::qda, {}, train, test.X).posteriors, test.y, 0.2);
  }
  CHECK(quality.error < 0.03);
}

TEST_CASE("coefficients, boundaries and new priors follow the calibration", "[tuning]") {
  const Sample data = gaussian_classes(41, GENERATE(12, 70), 2, 8);
  const MatrixXd X = normal_matrix(5, data.X.cols(), 9);
  const auto lda = separa::fit_lda(data.X, data.y);
  const auto qda = separa::fit_qda(data.X, data.y);
  const auto fisher = separa::fit_fisher(data.X, data.y);
  const auto log_odds = [](const MatrixXd& scores) -> VectorXd { return scores.col(1) - scores.col(0); };
  const VectorXd linear = log_odds(lda.predict_log_proba(X));
  REQUIRE(lda.report().score_offsets[0] != 0);
  CHECK(absolute_error(log_odds((X * lda.coefficients()).rowwise() + lda.intercepts().transpose()), linear) <=
        1e-10);
  CHECK(absolute_error((X * lda.boundary(1, 0).normal).array() + lda.boundary(1, 0).offset, linear) <= 1e-10);
  const auto surface = qda.boundary(1, 0);
  CHECK(
      absolute_error(((X * surface.quadratic).cwiseProduct(X).rowwise().sum() + X * surface.linear).array() +
                         surface.constant,
                     log_odds(qda.predict_log_proba(X))) <= 1e-9);
  CHECK(fisher.predict_proba_one(VectorXd(fisher.threshold() * fisher.direction()))(0) ==
        Approx(0.5).margin(1e-10));
  const double shift = std::log(0.9 / 0.1) - std::log(20.0 / 21);
  CHECK(absolute_error(log_odds(lda.with_priors({0.1, 0.9}).predict_log_proba(X)), linear.array() + shift) <=
        1e-10);
  CHECK_THAT(separa::summary(lda), ContainsSubstring("the fit left out 41 of them in turn"));
}

TEST_CASE("a faint direction that matters is not shrunk away, and moments say if they lost it", "[tuning]") {
  const auto times = [](Index rows, unsigned seed) {
    Sample sample = gaussian_classes(rows, 6, 2, seed, 0);
    for (Index i = 0; i < rows; ++i) {
      sample.X(i, 0) = 1.7e9 + 1e8 * sample.X(i, 0);
      sample.X(i, 1) += sample.X(i, 0) + 6 * static_cast<double>(i % 2);
    }
    return sample;
  };
  const auto [train, test] = split(times(240, 1), 40);
  Quality quality;
  quality.add(classify(Model::lda, {}, train, test.X).posteriors, test.y, 1);
  CHECK(quality.error < 0.05);
  const separa::FitReport report = classify(Model::lda, {false, false, true}, test, test.X).report;
  CHECK(report.rank == 5);
  CHECK(report.unresolved_directions + report.separating_directions == 1);
}

}  // namespace tuning_test
