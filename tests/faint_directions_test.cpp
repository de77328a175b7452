// Directions with next to no variance: rounding is dropped, and a real signal is kept.
#include <cstdio>
#include <numeric>
#include <separa/reread.hpp>

#include "support/errors.hpp"
#include "support/trials.hpp"

namespace faint_directions_test {

using namespace support;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// As a text file with this many digits holds it. 0 digits stand for a float that was widened again.
MatrixXd printed(const MatrixXd& m, int digits) {
  return m.unaryExpr([digits](double value) {
    char text[40];
    std::snprintf(text, sizeof(text), "%.*g", digits, value);
    return digits > 0 ? std::strtod(text, nullptr) : static_cast<double>(static_cast<float>(value));
  });
}

TEST_CASE("the printed rounding of dependent columns changes no posterior", "[faint]") {
  for_each_trial(
      {{false, false}, {false, true}, {false, true, true}},
      [](Trial& trial) {
        const Sample train = trial.tall();
        const MatrixXd mix = normal_matrix(train.X.cols(), trial.between(1, 3), trial.seed());
        const int digits = trial.one_of({15, 15, 10, 7, 0});
        const auto padded = [&](const MatrixXd& X, int places) {
          return beside(X, printed((X * mix).array() + 3, places));
        };
        CAPTURE(digits);
        for_each_model(
            trial, {padded(train.X, digits), train.y}, padded(trial.test, 7), {},
            [&](Model model, const Classification& got) {
              CHECK(got.report.rank == train.X.cols());
              CHECK(got.report.separating_directions == 0);
              CHECK(absolute_error(got.posteriors, textbook_posteriors(model, train, trial.test)) <= 1e-4);
            });
      },
      8);
}

TEST_CASE("a class that is singular but for printed rounding is pooled", "[faint]") {
  Sample train = gaussian_classes(300, 3, 2, 1);
  for (Index i = 0; i < 300; i += 2) train.X(i, 2) = train.X(i, 0) - train.X(i, 1) / 3;
  const MatrixXd test = printed(train.X.topRows(20), 6);
  const auto expected = textbook::pooled_qda_posteriors(test, textbook::summarize(train.X, train.y), 0);
  for (const int digits : {15, 9}) {
    CHECK(absolute_error(classify(Model::qda, {}, {printed(train.X, digits), train.y}, test).posteriors,
                         expected) <= 1e-6);
  }
}

TEST_CASE("a total is no separator, however far a class lies", "[faint]") {
  for_each_trial(
      all_routes,
      [](Trial& trial) {
        Sample train = gaussian_classes(30, 2, 3, trial.seed());
        for (Index i = 0; i < 30; i += 3) train.X.row(i).array() += trial.route.pick(1e4, 1e3);
        train.X = trial.route.rounded(train.X.array() + trial.route.pick(1000, 0));
        const MatrixXd X = trial.route.rounded(beside(train.X, train.X.rowwise().sum()));
        const Classification got = classify(Model::lda, trial.route, {X, train.y}, X);
        CHECK(got.report.separating_directions == 0);
        CHECK(absolute_error(got.posteriors, textbook_posteriors(Model::lda, train, train.X)) <=
              trial.route.pick(1e-7, 2e-3));
      },
      30);
}

TEST_CASE("a separator that was printed leaves its ties to the other features", "[faint]") {
  const Sample train = gaussian_classes(300, 3, 3, 2);
  const auto padded = [&](int digits) {
    VectorXd column = train.X.rowwise().sum();
    for (Index i = 0; i < 300; i += 3) column(i) += 1;
    return beside(train.X, printed(column, digits));
  };
  textbook::Matrix expected = textbook_posteriors(Model::lda, train, train.X);
  for (Index i = 0; i < 300; ++i) {
    (i % 3 == 0 ? expected.row(i).tail(2) : expected.row(i).head(1)).setZero();
    expected.row(i) /= expected.row(i).sum();
  }
  const Classification got = classify(Model::lda, {}, {padded(12), train.y}, padded(7));
  CHECK(got.report.separating_directions == 1);
  CHECK(absolute_error(got.posteriors, expected) <= 1e-4);
}

TEST_CASE("PCA finds no component in the rounding of 15 digits", "[faint]") {
  for (const Index rows : {200, 30}) {
    const MatrixXd X =
        (normal_matrix(rows, 3, 3) * normal_matrix(3, rows == 30 ? 80 : 5, 4)).array() / 8 + 1.2;
    separa::PcaOptions options;
    options.whiten = true;
    CHECK(decompose({}, printed(X, 15), printed(X, 6), options).variances.size() == 3);
  }
}

/// Start and end times in seconds over a year. Only their difference tells the classes apart.
struct Times {
  Sample durations{on_grid(normal_matrix(20000, 2, 6)), {}};
  MatrixXd X{20000, 2};
  separa::ClassMoments<int> moments{2};

  Times() {
    for (Index i = 0; i < X.rows(); ++i) {
      durations.y.push_back(static_cast<int>(i % 2));
      durations.X(i, 1) += static_cast<double>(6 + 4 * (i % 2));
      X(i, 0) = 1.7e9 + 0x1p23 * durations.X(i, 0);
      X(i, 1) = X(i, 0) + durations.X(i, 1);
    }
    moments.add(X, durations.y);
  }
};

TEST_CASE("moments keep a direction whose variance they have lost, if the means differ along it", "[faint]") {
  const Times times;
  const std::vector<int> predicted = separa::fit_lda(times.moments).predict(times.X);
  const int errors = std::inner_product(predicted.begin(), predicted.end(), times.durations.y.begin(), 0,
                                        std::plus<>(), std::not_equal_to<>());
  CHECK(errors < 600);  // Bayes' rule errs on Phi(-2) of the rows, or 455.
}

TEST_CASE("moments that can read their rows again give the model of the rows", "[faint]") {
  const Times times;
  const std::vector<int>& y = times.durations.y;
  Index last = 20000;
  const auto read = [&](auto add) {
    for (Index first = 0; first < last; first += 5000) {
      add(times.X.middleRows(first, 5000), std::vector<int>(y.begin() + first, y.begin() + first + 5000));
    }
  };
  const auto data = separa::with_rereading(times.moments, read);
  const MatrixXd test = times.X.topRows(30);
  const MatrixXd easy = times.durations.X.topRows(30);
  CHECK(absolute_error(separa::fit_lda(data).predict_proba(test),
                       textbook_posteriors(Model::lda, times.durations, easy)) <= 1e-6);
  CHECK(absolute_error(separa::fit_qda(data).predict_proba(test),
                       textbook_posteriors(Model::qda, times.durations, easy)) <= 1e-6);

  const separa::Moments total = times.moments.total();
  const auto pca = separa::fit_pca(separa::with_rereading(total, [&](auto add) { add(times.X); }));
  REQUIRE(pca.variances().size() == 2);
  CHECK(pca.variances()(1) == Approx(static_cast<double>(textbook::principal_components(times.X).values(1))));

  last = 15000;
  CHECK_REFUSED(separa::fit_lda(data), size_mismatch, "read again", "15000");
}

}  // namespace faint_directions_test
