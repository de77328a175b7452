// The defaults for few rows, small classes, constant features, weights and priors.
#include <numeric>
#include <separa/fisher.hpp>
#include <separa/pca.hpp>
#include <separa/qda.hpp>
#include <set>

#include "support/datasets.hpp"
#include "support/errors.hpp"
#include "support/trials.hpp"

namespace defaults_test {

using namespace support;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

double error_rate(const std::vector<int>& predicted, const std::vector<int>& actual) {
  return std::inner_product(actual.begin(), actual.end(), predicted.begin(), 0.0, std::plus<>(),
                            std::not_equal_to<>()) /
         static_cast<double>(actual.size());
}

double ramp(Index freedom, Index p) {
  return std::clamp(3 - static_cast<double>(freedom) / static_cast<double>(p), 0.0, 1.0);
}

/// OAS's amount, as docs/mathematics.md prints it.
double oas_intensity(const textbook::Classes& classes) {
  const textbook::Vector units = classes.within.diagonal().cwiseSqrt().cwiseInverse();
  const textbook::Real norm = (units.asDiagonal() * classes.within * units.asDiagonal()).squaredNorm();
  const auto p = static_cast<textbook::Real>(units.size());
  return std::min(static_cast<double>((norm + p * p) / (classes.counts.sum() + 1) / (norm - p)), 1.0);
}

TEST_CASE("from moments, the formulas fade in between 3 p and 2 p degrees of freedom", "[defaults]") {
  for_each_trial(
      {{false, true, true}, {true, false, true}},
      [](Trial& trial) {
        const Index p = trial.one_of({4, 5, 8, 13});
        const Index each = p + trial.between(2, 2 * static_cast<int>(p) + 3);
        const Sample train = gaussian_classes(2 * each + 1, p, 2, trial.seed());
        const Sample exact{on_grid(train.X), train.y};
        const MatrixXd test = on_grid(normal_matrix(6, p, trial.seed()));
        const textbook::Classes classes = textbook::summarize(exact.X, exact.y);
        const double shrinkage = p > 4 ? ramp(2 * each - 1, p) * oas_intensity(classes) : 0;
        CAPTURE(p, each);
        for (const Model model : {Model::lda, Model::qda}) {
          const auto covariances =
              model == Model::lda
                  ? std::vector{textbook::shrunk(classes.pooled(), shrinkage)}
                  : textbook::pooled_covariances(classes, shrinkage, p > 4 ? ramp(each - 1, p) : 0);
          const Classification got = classify(model, trial.route, exact, test);
          CHECK(got.report.shrinkage == Approx(shrinkage).margin(1e-12));
          // The scale applies to the priors too, so the labels are those of the plain rule.
          MatrixXd scaled = (got.report.score_scale *
                             textbook::log_posteriors(test, classes.means, covariances, classes.priors()))
                                .array()
                                .exp()
                                .cast<double>();
          scaled.array().colwise() /= scaled.rowwise().sum().array();
          CHECK(absolute_error(got.posteriors, scaled) <= trial.route.pick(1e-10, 1e-4));
        }
      },
      9);
}

/// The mean test error over draws of `each` training rows a class.
double mean_error(Model model, const Table& table, Index each, unsigned draws) {
  const std::set<std::string> names(table.y.begin(), table.y.end());
  double sum = 0;
  for (unsigned draw = 0; draw < draws; ++draw) {
    const MatrixXd keys = uniform_matrix(table.X.rows(), 1, draw);
    std::vector<Index> order(table.y.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](Index a, Index b) { return keys(a) < keys(b); });
    std::vector<Index> taken(names.size()), rows[2];
    std::vector<int> labels[2];
    for (const Index i : order) {
      const auto k = std::distance(names.begin(), names.find(table.y[static_cast<std::size_t>(i)]));
      const bool held_out = taken[static_cast<std::size_t>(k)]++ >= each;
      if (held_out && rows[1].size() == 250) continue;
      rows[held_out].push_back(i);
      labels[held_out].push_back(static_cast<int>(k));
    }
    const MatrixXd train = table.X(rows[0], Eigen::seqN(0, table.X.cols()));
    const MatrixXd test = table.X(rows[1], Eigen::seqN(0, table.X.cols()));
    sum += error_rate(model == Model::qda ? separa::fit_qda(train, labels[0]).predict(test)
                                          : separa::fit_lda(train, labels[0]).predict(test),
                      labels[1]);
  }
  return sum / draws;
}

void check_past_singular(const std::string& name, Index p, Index classes, unsigned draws) {
  const auto set = load_dataset(name);
  if (!set) return;
  for (const Model model : {Model::lda, Model::qda}) {
    const Index last = model == Model::qda ? p : (p + classes - 1) / classes;
    const double singular = mean_error(model, set->train, last, draws);
    for (const Index each : {last + 1, last + std::max<Index>(last / 4, 1)}) {
      const double past = mean_error(model, set->train, each, draws);
      CAPTURE(name, support::name(model), each, singular, past);
      CHECK(past <= singular + 0.03);
    }
  }
}

TEST_CASE("rows just past the last singular size do no harm", "[defaults]") {
  check_past_singular("wdbc", 30, 2, 20);
  check_past_singular("waveform", 21, 3, 20);
}

TEST_CASE("rows just past the last singular size do no harm on digits", "[defaults][.][long]") {
  check_past_singular("digits", 55, 10, 20);
}

TEST_CASE("a feature that is constant in one class takes the pooled variance there", "[defaults]") {
  for_each_trial(
      all_routes,
      [](Trial& trial) {
        const bool wide = trial.between(0, 1) == 0;
        Sample train = wide ? trial.wide() : trial.tall(2);
        for (Index i = 0; i < train.X.rows(); i += trial.classes) train.X(i, 1) = 0.5;
        Choices choices;
        if (wide) choices.shrinkage = separa::Shrinkage::oas();
        const Classification got = classify(Model::qda, trial.route, train, trial.test, choices);
        const auto expected = textbook::pooled_qda_posteriors(
            trial.test, textbook::summarize(train.X, train.y), got.report.shrinkage);
        CAPTURE(wide, train.X.rows(), train.X.cols());
        CHECK(absolute_error(got.posteriors, expected) <= trial.route.pick(1e-9, 1e-3));
      },
      2);
}

/// Two classes, 2 apart in each of two features, and a last column that says nothing.
Sample with_last_column(const VectorXd& column, unsigned seed) {
  Sample sample{beside(normal_matrix(column.size(), 2, seed), column), {}};
  for (Index i = 0; i < column.size(); ++i) {
    sample.y.push_back(static_cast<int>(i % 2));
    sample.X.row(i).head(2).array() += 2 * static_cast<double>(i % 2);
  }
  return sample;
}

TEST_CASE("a forgetting stream is right after a column has gone quiet, however long ago", "[defaults]") {
  const double bayes_error = 0.0786;  // Phi(-sqrt(2))
  const double level = GENERATE(0.0, 5.0);
  const Sample test = with_last_column(VectorXd::Constant(1000, level), 0);
  separa::ClassMoments<int> moments(3);
  for (unsigned batch = 1; batch <= 1200; ++batch) {
    VectorXd column = VectorXd::Constant(batch % 40 == 0 ? 400 : 4, level);
    if (batch == 1 || batch == 20) column(batch / 20) += 1;  // One flag in each class, far apart in time.
    const Sample rows = with_last_column(column, batch);
    (moments *= 0.5).add(rows.X, rows.y);
    if (batch % 40 != 0) continue;
    CAPTURE(level, batch);
    CHECK(error_rate(separa::fit_qda(moments).predict(test.X), test.y) < bayes_error + 0.04);
    CHECK(error_rate(separa::fit_lda(moments).predict(test.X), test.y) < bayes_error + 0.04);
    CHECK(separa::fit_pca(moments).variances().size() >= 2);
  }
}

TEST_CASE("QDA fits a column that is constant in one class and near its rounding in the other",
          "[defaults]") {
  VectorXd column = normal_matrix(4000, 1, 1);
  for (Index i = 0; i < column.size(); ++i) column(i) = 101325 + static_cast<double>(i % 2) * column(i);
  const Route single{true};
  Sample train = with_last_column(column, 2);
  train.X = single.rounded(train.X);
  const MatrixXd test = train.X.topRows(20);
  CHECK(absolute_error(classify(Model::qda, single, train, test).posteriors,
                       textbook::pooled_qda_posteriors(test, textbook::summarize(train.X, train.y), 0)) <=
        1e-3);
}

TEST_CASE("equal weights that are too small to be counts give the unweighted posteriors", "[defaults]") {
  for_each_trial(
      all_routes,
      [](Trial& trial) {
        Sample train = trial.between(0, 1) == 0 ? trial.wide() : trial.tall();
        train.X = beside(train.X, train.X.leftCols(1));
        trial.test = beside(trial.test, trial.test.leftCols(1));
        Choices plain;
        plain.divisor = separa::Divisor::maximum_likelihood;
        Choices weighted = plain;
        const double weight = trial.between(0, 1) == 0 ? 1 / static_cast<double>(train.X.rows()) : 0.25;
        weighted.weights = VectorXd::Constant(train.X.rows(), weight);
        CAPTURE(weight);
        for_each_model(trial, train, trial.test, weighted, [&](Model model, const Classification& got) {
          CHECK(absolute_error(got.posteriors,
                               classify(model, trial.route, train, trial.test, plain).posteriors) <=
                trial.route.pick(1e-9, 1e-3));
        });
      },
      2);
}

TEST_CASE("rows are few when few carry weights that sum to 1", "[defaults]") {
  const Sample train = gaussian_classes(400, 20, 2, 3);
  Choices choices;
  choices.weights = VectorXd::Ones(400);
  choices.weights.head(24).setConstant(1000);
  choices.weights /= choices.weights.sum();
  choices.divisor = separa::Divisor::maximum_likelihood;
  for (const Route& route : all_routes)
    CHECK(classify(Model::lda, route, train, train.X.topRows(1), choices).report.shrinkage > 0.2);
}

TEST_CASE("weights that leave under one degree of freedom are refused", "[defaults]") {
  const Sample train = gaussian_classes(150, 3, 2, 4);
  CHECK_REFUSED(separa::fit_pca(train.X, VectorXd::Constant(150, 0.006667).eval()), too_few_rows,
                "rescale the weights");
  CHECK_REFUSED(separa::fit_lda(train.X, train.y, VectorXd::Constant(150, 0.0199).eval()), too_few_rows,
                "rescale the weights");
}

TEST_CASE("a tiny prior costs no direction, and posteriors follow Bayes' rule", "[defaults]") {
  for_each_trial(
      all_routes,
      [](Trial& trial) {
        Sample train = trial.tall();
        const double prior = std::pow(10.0, -trial.one_of({8, 16, 34}));
        const Eigen::RowVectorXd shift = Eigen::RowVectorXd::Constant(train.X.cols(), 16);
        for (Index i = 0; i < train.X.rows(); i += trial.classes) train.X.row(i) += shift;
        train.X.array() += trial.one_of({0, 4096});
        Choices choices;
        choices.priors.assign(static_cast<std::size_t>(trial.classes), 1);
        choices.priors[0] = prior;
        const textbook::Classes classes = textbook::summarize(train.X, train.y);
        const MatrixXd test = train.X.topRows(9);
        const textbook::Vector priors =
            Eigen::Map<VectorXd>(choices.priors.data(), trial.classes).cast<textbook::Real>();
        const Classification got = classify(Model::lda, trial.route, train, test, choices);
        CAPTURE(prior, train.X.cols(), trial.classes);
        CHECK(got.directions.cols() == std::min<Index>(train.X.cols(), trial.classes - 1));
        CHECK(absolute_error(
                  got.posteriors,
                  textbook::log_posteriors(test, classes.means, {classes.pooled()}, priors).array().exp()) <=
              trial.route.pick(1e-9, 1e-3));
      },
      3);
}

TEST_CASE("classes with no spread are parted by the nearest mean on standardized features", "[defaults]") {
  const MatrixXd means{{0, 0}, {0.001, 300}, {4, 100}};
  const Sample train{means.replicate(3, 1), {0, 1, 2, 0, 1, 2, 0, 1, 2}};
  const Eigen::RowVectorXd units = (means.rowwise() - means.colwise().mean()).colwise().norm();
  const MatrixXd test = normal_matrix(50, 2, 5) * units.asDiagonal();
  std::vector<int> nearest(50);
  for (Index i = 0; i < 50; ++i) {
    const MatrixXd gaps = (means.rowwise() - test.row(i)) * units.cwiseInverse().asDiagonal();
    gaps.rowwise().squaredNorm().minCoeff(&nearest[static_cast<std::size_t>(i)]);
  }
  for (const Model model : {Model::lda, Model::qda})
    CHECK(classify(model, {}, train, test).labels == nearest);
}

}  // namespace defaults_test
