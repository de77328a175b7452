// Each kind of bad input is refused with its code, and a message that names the culprit.
#include <array>

#include "separa/fisher.hpp"
#include "separa/pca.hpp"
#include "separa/qda.hpp"
#include "support/errors.hpp"
#include "support/trials.hpp"

namespace bad_input_test {

using namespace support;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

TEST_CASE("a cell that is not finite is named, in training and in prediction", "[errors]") {
  for_each_trial(row_routes, [](Trial& trial) {
    Sample train = trial.between(0, 2) == 0 ? trial.wide() : trial.tall();
    // A column that the model ignores is checked too.
    if (train.X.cols() > 1) train.X.col(0).setOnes();
    const int row = trial.one_of(
        {0, trial.between(0, static_cast<int>(train.X.rows()) - 1), static_cast<int>(train.X.rows()) - 1});
    const int column = trial.one_of({0, trial.between(0, static_cast<int>(train.X.cols()) - 1)});
    MatrixXd bad = train.X;
    bad(row, column) = std::array{nan, infinity, -infinity}[trial.seed() % 3];
    const std::string cell = "row " + std::to_string(row) + ", column " + std::to_string(column) + " is ";
    for (const Model model : models_for(trial.classes)) {
      CHECK_REFUSED(classify(model, trial.route, {bad, train.y}, train.X), not_finite, cell);
      CHECK_REFUSED(classify(model, trial.route, train, bad), not_finite, cell);
    }
    CHECK_REFUSED(decompose(trial.route, bad, train.X), not_finite, cell);
    CHECK_REFUSED(decompose(trial.route, train.X, bad), not_finite, cell);
  });
}

template <class Classifier>
void check_methods(const Classifier& model, const MatrixXd& X) {
  MatrixXd bad = X;
  bad(4, 2) = nan;
  CHECK_REFUSED(model.predict_proba(bad), not_finite, "row 4, column 2");
  CHECK_REFUSED(model.predict_log_proba(bad), not_finite, "row 4, column 2");
  CHECK_REFUSED(model.decision_function(bad), not_finite, "row 4, column 2");
  CHECK_REFUSED(model.mahalanobis(bad), not_finite, "row 4, column 2");
  CHECK_REFUSED(model.predict_one(bad.row(4)), not_finite, "column 2");
  bad.row(4).setConstant(1.7e308);
  CHECK_REFUSED(model.mahalanobis(bad), out_of_range, "row 4", "far from the training data");

  const MatrixXd narrow = X.leftCols(2);
  CHECK_REFUSED(model.predict(narrow), size_mismatch, "2 columns where 3");
  CHECK_REFUSED(model.predict_one(narrow.row(0)), size_mismatch, "2 columns where 3");
  CHECK_REFUSED(model.predict_one(X), size_mismatch, "must be a vector");
  CHECK_REFUSED(model.predict(X, std::vector<int>(5)), size_mismatch, "20 rows but 5");
  CHECK_REFUSED(model.predict_proba(X, MatrixXd(20, 3)), size_mismatch, "20 x 2", "20 x 3");
  CHECK_REFUSED(model.boundary(0, 2), invalid_option, "index 2", "from 0 to 1");
  CHECK_REFUSED(model.with_priors({1}), invalid_priors, "2 classes", "1 priors");
}

TEST_CASE("every method of a fitted model checks its arguments", "[errors]") {
  const Sample train = gaussian_classes(20, 3, 2, 1);
  check_methods(separa::fit_lda(train.X, train.y), train.X);
  check_methods(separa::fit_qda(train.X, train.y), train.X);
  CHECK_REFUSED(separa::fit_qda(train.X, train.y).covariance(-1), invalid_option, "index -1");

  const auto fisher = separa::fit_fisher(train.X, train.y);
  CHECK_REFUSED(fisher.criterion(VectorXd(VectorXd::Zero(3))), invalid_option, "all zeros");
  CHECK_REFUSED(fisher.criterion(VectorXd(VectorXd::Constant(3, nan))), not_finite, "column 0");
  CHECK_REFUSED(fisher.criterion(VectorXd(VectorXd::Ones(4))), size_mismatch, "4", "3");
  const MatrixXd narrow = train.X.leftCols(2);
  CHECK_REFUSED(separa::fit_pca(train.X).transform(narrow), size_mismatch, "2 columns where 3");
  CHECK_REFUSED(separa::fit_pca(train.X).inverse_transform(narrow), size_mismatch, "2 columns where 3");
}

TEST_CASE("training data of the wrong shape or with the wrong classes are refused", "[errors]") {
  const Sample train = gaussian_classes(21, 3, 3, 2);
  const MatrixXd& X = train.X;
  CHECK_REFUSED(separa::fit_lda(MatrixXd(X.transpose()), train.y), size_mismatch, "3 rows but 21 labels",
                "transpose");
  CHECK_REFUSED(separa::fit_lda(MatrixXd(0, 3), std::vector<int>{}), too_few_rows, "no rows");
  CHECK_REFUSED(separa::fit_qda(MatrixXd(21, 0), train.y), size_mismatch, "no columns");
  CHECK_REFUSED(separa::fit_pca(MatrixXd(0, 3)), too_few_rows, "no rows");
  CHECK_REFUSED(separa::fit_pca(separa::Moments(3)), too_few_rows, "no rows");
  CHECK_REFUSED(separa::fit_qda(separa::ClassMoments<int>(3)), too_few_rows, "no rows");
  CHECK_REFUSED(separa::Moments(0), size_mismatch, "at least 1 feature");
  CHECK_REFUSED(separa::fit_lda(X, std::vector<int>(21, 7)), class_count, "one class, 7");
  CHECK_REFUSED(separa::fit_fisher(X, train.y), class_count, "2 classes", "there are 3", "fit_lda");
}

TEST_CASE("bad weights are refused by row", "[errors]") {
  const Sample train = gaussian_classes(21, 3, 3, 3);
  const auto fit = [&](const VectorXd& weights) { return separa::fit_lda(train.X, train.y, weights); };
  const auto with = [](double weight) -> VectorXd {
    return (VectorXd::Unit(21, 5).array() > 0).select(weight, VectorXd::Ones(21));
  };
  CHECK_REFUSED(fit(with(-0.5)), invalid_weight, "row 5", "-0.5");
  CHECK_REFUSED(fit(with(nan)), not_finite, "weight of row 5");
  CHECK_REFUSED(fit(with(infinity)), not_finite, "weight of row 5");
  CHECK_REFUSED(fit(VectorXd::Ones(20)), size_mismatch, "21 rows but 20 weights");
  CHECK_REFUSED(fit(VectorXd::Zero(21)), too_few_rows, "weights are 0");
  CHECK_REFUSED(fit(VectorXd::Constant(21, 1e308)), out_of_range, "weights");
  const VectorXd shares = VectorXd::Constant(21, 1.0 / 21);
  CHECK_REFUSED(fit(shares), too_few_rows, "rescale the weights", "Divisor::maximum_likelihood");
  CHECK_REFUSED(separa::fit_pca(train.X, shares), too_few_rows, "rescale the weights",
                "Divisor::maximum_likelihood");
  CHECK_REFUSED(separa::fit_pca(train.X, VectorXd(VectorXd::Zero(21))), too_few_rows, "weights are 0");
}

TEST_CASE("options outside their range are refused", "[errors]") {
  const Sample train = gaussian_classes(21, 4, 3, 4);
  const auto lda = [&](const separa::LdaOptions& options) {
    return separa::fit_lda(train.X, train.y, options);
  };
  CHECK_REFUSED(lda({{1, 1}}), invalid_priors, "3 classes", "2 priors");
  CHECK_REFUSED(lda({{1, -1, 1}}), invalid_priors, "prior 1 is -1");
  CHECK_REFUSED(lda({{1, 1, nan}}), invalid_priors, "prior 2");
  CHECK_REFUSED(lda({{0, 0, 0}}), invalid_priors, "all priors are 0");
  CHECK_REFUSED(lda({{}, separa::Shrinkage::none(), 3}), invalid_option, "3 components", "from 1 to 2");
  CHECK_REFUSED(lda({{}, separa::Shrinkage::none(), 0}), invalid_option, "0 components");
  CHECK_REFUSED(separa::Shrinkage::fixed(1.5), invalid_option, "shrinkage", "1.5");
  CHECK_REFUSED(separa::Pooling::fixed(nan), invalid_option, "pooling");
  const auto moments = separa::ClassMoments<int>(4).add(train.X, train.y);
  CHECK_REFUSED(separa::fit_lda(moments, {{}, separa::Shrinkage::ledoit_wolf()}), invalid_option,
                "Shrinkage::oas()");

  const auto pca = [&](Index rows, const separa::PcaOptions& options) {
    return separa::fit_pca(MatrixXd(train.X.topRows(rows)), options);
  };
  CHECK_REFUSED(pca(21, {5}), invalid_option, "5 components", "from 1 to 4");
  using Limits = std::numeric_limits<separa::Index>;
  CHECK_REFUSED(pca(21, {Limits::max()}), invalid_option, "from 1 to 4");
  CHECK_REFUSED(pca(21, {Limits::min()}), invalid_option, "from 1 to 4");
  CHECK_REFUSED(pca(3, {3}), invalid_option, "3 components", "from 1 to 2");
  CHECK_REFUSED(pca(21, {-1}), invalid_option, "-1 components");
  CHECK_REFUSED(pca(21, {{}, 0.0}), invalid_option, "variance_fraction");
  CHECK_REFUSED(pca(21, {{}, 95.0}), invalid_option, "variance_fraction", "95");
  CHECK_REFUSED(pca(21, {2, 0.9}), invalid_option, "not both");
}

TEST_CASE("known parameters must describe Gaussian classes", "[errors]") {
  const MatrixXd means{{0, 0}, {1, 1}};
  const MatrixXd unit = MatrixXd::Identity(2, 2);
  const std::vector<int> classes{4, 8};
  const auto lda = [&](const MatrixXd& covariance) { return separa::make_lda(classes, means, covariance); };
  const auto qda = [&](const std::vector<MatrixXd>& covariances) {
    return separa::make_qda(classes, means, covariances);
  };
  CHECK_REFUSED(lda(MatrixXd{{1, 2}, {2, 1}}), invalid_option, "positive semidefinite");
  CHECK_REFUSED(lda(MatrixXd{{1, 0.5}, {0, 1}}), invalid_option, "symmetric");
  CHECK_REFUSED(lda(unit * nan), not_finite, "row 0, column 0");
  CHECK_REFUSED(lda(MatrixXd::Identity(3, 3)), size_mismatch, "3 x 3", "2 features");
  CHECK_REFUSED(qda({unit}), size_mismatch, "2 classes but 1 covariances");
  CHECK_REFUSED(qda({unit, -unit}), invalid_option, "class 8");
  CHECK_REFUSED(qda({unit, MatrixXd::Ones(2, 2)}), singular,
                "class 8 has a singular covariance (rank 1 of 2)");
  CHECK_REFUSED(separa::make_lda(std::vector<int>{4, 4}, means, unit), class_count, "twice");
  CHECK_REFUSED(separa::make_lda(std::vector<int>{1, 2, 3}, means, unit), size_mismatch, "3 classes",
                "2 means");
}

}  // namespace bad_input_test
