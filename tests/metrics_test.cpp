#include <separa/lda.hpp>
#include <separa/metrics.hpp>
#include <separa/qda.hpp>

#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/datasets.hpp"
#include "support/errors.hpp"
#include "support/random.hpp"

namespace metrics_test {

using support::absolute_error;
using Labels = std::vector<int>;
using Values = std::vector<double>;

TEST_CASE("accuracy, recall and precision count what their names say") {
  // Class 2 is never predicted, and class 3 never occurs.
  const auto table = separa::confusion_matrix(Labels{0, 0, 0, 0, 1, 1, 2, 2}, Labels{0, 0, 0, 1, 1, 3, 0, 1});
  CHECK(separa::accuracy(table) == 0.5);
  CHECK(absolute_error(separa::recall(table), Eigen::Vector4d(0.75, 0.5, 0, 0)) == 0);
  CHECK(absolute_error(separa::precision(table), Eigen::Vector4d(0.75, 1.0 / 3, 0, 0)) <= 1e-16);
  CHECK_THAT(separa::balanced_accuracy(table), WithinRel(1.25 / 3, 1e-15));
}

TEST_CASE("a table lines up labels by their characters, not their bytes") {
  const std::vector<std::string> labels{"red", "ros\xC3\xA9"};
  CHECK(separa::confusion_matrix(labels, labels).to_string() ==
        "        predicted\n"
        "actual  red  ros\xC3\xA9\n"
        "red       1     0\n"
        "ros\xC3\xA9      0     1\n");
}

TEST_CASE("log loss reads each row's own class, and stays finite") {
  Eigen::MatrixXd posteriors(3, 3);
  posteriors << 0.5, 0.25, 0.25, 0.1, 0.2, 0.7, 1, 0, 0;
  const Labels classes{2, 4, 6};
  CHECK_THAT(separa::log_loss(Labels{2, 6, 2}, posteriors, classes),
             WithinRel(-std::log(0.5 * 0.7) / 3, 1e-14));
  CHECK_THAT(separa::log_loss(Labels{4, 4, 4}, posteriors, classes),
             WithinRel(-std::log(0.25 * 0.2 * 0x1p-52) / 3, 1e-14));
}

TEST_CASE("the ROC takes tied scores in one step") {
  const auto curve = separa::roc_curve(Labels{1, 0, 1, 2, 1, 0}, Values{0.9, 0.5, 0.5, 0.5, 0.2, 0.1}, 1);
  CHECK(curve.thresholds == Values{std::numeric_limits<double>::max(), 0.9, 0.5, 0.2, 0.1});
  CHECK(curve.false_positive_rates == Values{0, 0, 2.0 / 3, 2.0 / 3, 1});
  CHECK(curve.true_positive_rates == Values{0, 1.0 / 3, 2.0 / 3, 1, 1});
}

TEST_CASE("the area under the ROC is the share of pairs that are ranked right") {
  const support::Sample data = support::gaussian_classes(200, 1, 2, GENERATE(1U, 2U, 3U));
  const Eigen::VectorXd scores = data.X.array().round();
  double right = 0;
  for (Eigen::Index i = 1; i < 200; i += 2) {
    for (Eigen::Index j = 0; j < 200; j += 2)
      right += scores(i) == scores(j) ? 0.5 : scores(i) > scores(j) ? 1 : 0;
  }
  CHECK_THAT(separa::roc_curve(data.y, scores, 1).area, WithinAbs(right / (100 * 100), 1e-15));
}

TEST_CASE("costs of 4 to 1 give the published table for a threshold of 0.2") {
  const auto set = support::load_dataset("default");
  if (!set) return;
  const support::Table& train = set->train;
  const auto predicted =
      separa::predict_with_costs(separa::fit_lda(train.X, train.y), train.X, Eigen::Matrix2d{{0, 1}, {4, 0}});
  CHECK(absolute_error(separa::confusion_matrix(train.y, predicted).counts(),
                       Eigen::Matrix2d{{9432, 235}, {138, 195}}) == 0);
}

TEST_CASE("a cost for each actual class acts as a factor on its prior") {
  const support::Sample data = support::gaussian_classes(300, 3, 3, 4);
  const auto qda = separa::fit_qda(data.X, data.y);
  const Eigen::Matrix3d errors = 1 - Eigen::Matrix3d::Identity().array();
  CHECK(separa::predict_with_costs(qda, data.X, errors) == qda.predict(data.X));
  CHECK(separa::predict_with_costs(qda, data.X, Eigen::Vector3d(1, 5, 2).asDiagonal() * errors) ==
        separa::fit_qda(data.X, data.y, {{1, 5, 2}}).predict(data.X));
}

TEST_CASE("of classes with equal expected costs the first is predicted") {
  CHECK(separa::least_cost_classes(Eigen::RowVector2d(0.5, 0.5), Labels{3, 7},
                                   Eigen::Matrix2i{{0, 1}, {1, 0}}) == Labels{3});
}

TEST_CASE("new priors give the model that a refit would, and leave the old one alone") {
  const support::Sample data = support::gaussian_classes(90, 4, 3, 5);
  const Values priors{0.7, 0, 0.3};
  const auto check = [&](const auto& model, const auto& refit) {
    const Eigen::MatrixXd before = model.predict_proba(data.X);
    CHECK(absolute_error(model.with_priors(priors).predict_proba(data.X), refit.predict_proba(data.X)) <=
          1e-14);
    CHECK(absolute_error(model.predict_proba(data.X), before) == 0);
    CHECK_THROWS_WITH(model.with_priors({1, 1}), ContainsSubstring("2 priors"));
  };
  check(separa::fit_lda(data.X, data.y, {{}, separa::Shrinkage::none(), 1}),
        separa::fit_lda(data.X, data.y, {priors, separa::Shrinkage::none(), 1}));
  check(separa::fit_qda(data.X, data.y), separa::fit_qda(data.X, data.y, {priors}));
}

TEST_CASE("the metrics name what is wrong with their input") {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const Labels two{0, 1};
  const Eigen::MatrixXd half = Eigen::MatrixXd::Constant(2, 2, 0.5);
  CHECK_THROWS_WITH(separa::accuracy(separa::confusion_matrix(Labels{}, Labels{})),
                    ContainsSubstring("no rows"));
  CHECK_THROWS_WITH(separa::log_loss(Labels{0, 9}, half, two), ContainsSubstring("label 9"));
  CHECK_THROWS_WITH(separa::log_loss(Labels{0}, half, two), ContainsSubstring("2 x 2"));
  CHECK_THROWS_WITH(separa::log_loss(two, -half, two), ContainsSubstring("give probabilities"));
  CHECK_THROWS_WITH(separa::roc_curve(two, Values{0, nan}, 1), ContainsSubstring("score of row 1"));
  CHECK_THROWS_WITH(separa::roc_curve(two, Values{0}, 1), ContainsSubstring("1 scores"));
  CHECK_THROWS_WITH(separa::roc_curve(two, Values{0, 1}, 2), ContainsSubstring("label 2"));
  CHECK_THROWS_WITH(separa::roc_curve(Labels{1, 1}, Values{0, 1}, 1), ContainsSubstring("negative rows"));
  CHECK_THROWS_WITH(separa::least_cost_classes(half, two, Eigen::Matrix3d::Ones()),
                    ContainsSubstring("3 x 3"));
  CHECK_THROWS_WITH(separa::least_cost_classes(half, two, Eigen::Matrix2d{{0, nan}, {1, 0}}),
                    ContainsSubstring("cost in row 0, column 1"));
}

TEST_CASE("in every metric a weight equals that many copies of the row, at any scale") {
  const double scale = GENERATE(1.0, 1e-3);
  const Eigen::VectorXd score = (support::uniform_matrix(60, 1, 1).array() * 5).round() / 12 + 0.5;
  Labels actual, predicted, actual_copies, predicted_copies;
  Values weights, score_copies;
  for (int i = 0; i < 60; ++i) {
    actual.push_back(i % 2);
    predicted.push_back(score(i) > 0.5 ? 1 : 0);
    weights.push_back(i % 5 * scale);
    for (int copy = 0; copy < i % 5; ++copy) {
      actual_copies.push_back(actual.back());
      predicted_copies.push_back(predicted.back());
      score_copies.push_back(score(i));
    }
  }
  const auto table = separa::confusion_matrix(actual, predicted, weights);
  const auto copied = separa::confusion_matrix(actual_copies, predicted_copies);
  CHECK(absolute_error(table.counts() / scale, copied.counts()) <= 1e-12);
  CHECK(table.errors() / scale == Approx(copied.errors()));
  CHECK(separa::accuracy(table) == Approx(separa::accuracy(copied)));
  CHECK(separa::balanced_accuracy(table) == Approx(separa::balanced_accuracy(copied)));
  CHECK(absolute_error(separa::precision(table), separa::precision(copied)) <= 1e-14);

  const auto posteriors = [](const Eigen::VectorXd& p) {
    return Eigen::MatrixXd((Eigen::MatrixXd(p.size(), 2) << 1 - p.array(), p).finished());
  };
  const Eigen::Map<const Eigen::VectorXd> all(score_copies.data(), 120);
  CHECK(separa::log_loss(actual, posteriors(score), Labels{0, 1}, weights) ==
        Approx(separa::log_loss(actual_copies, posteriors(all), Labels{0, 1})));
  const separa::RocCurve curve = separa::roc_curve(actual, score, 1, weights);
  CHECK(curve.thresholds == separa::roc_curve(actual_copies, score_copies, 1).thresholds);
  CHECK(curve.area == Approx(separa::roc_curve(actual_copies, score_copies, 1).area));

  CHECK_REFUSED(separa::roc_curve(Labels{0, 1}, Values{1, 2}, 1, Values{1, 0}), class_count, "positive rows");
  CHECK_REFUSED(separa::log_loss(actual, posteriors(score), Labels{0, 1}, Values(60)), too_few_rows,
                "weights are 0");
  CHECK_REFUSED(separa::confusion_matrix(actual, predicted, Values(60, -1)), invalid_weight, "negative");
}

TEST_CASE("confusion matrices add up to that of all their rows, whichever classes each saw") {
  auto table = separa::confusion_matrix(Labels{5, 5, 9}, Labels{5, 9, 9});
  table += separa::confusion_matrix(Labels{2, 9}, Labels{9, 9});
  table += table;
  CHECK(table.classes() == Labels{2, 5, 9});
  CHECK(absolute_error(table.counts(), Eigen::Matrix3d{{0, 0, 2}, {0, 2, 2}, {0, 0, 4}}) == 0);
}

}  // namespace metrics_test
