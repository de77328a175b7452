// The files in saved/v1 were written by release 0.1. Never write them again: every later release must load
// them. All but lda_wide.json are of iris.
#include <fstream>
#include <separa/json.hpp>

#include "support/compare.hpp"
#include "support/datasets.hpp"
#include "support/random.hpp"
#include "support/textbook.hpp"

namespace saved_files_test {

using Eigen::MatrixXd;
using support::absolute_error;
using support::relative_error;
using support::to_matrix;
using Lda = separa::Lda<double, std::string>;

template <class Model>
Model saved(const std::string& name) {
  return separa::load<Model>(std::ifstream(SEPARA_TEST_DIR "/saved/v1/" + name + ".json"));
}

TEST_CASE("version 1 files give R's results on iris") {
  const support::Dataset iris = *support::load_dataset("iris");
  const MatrixXd X = iris.train.X.topRows(20);
  const MatrixXd linear = to_matrix(iris.reference["lda"]["posteriors"]);
  const MatrixXd quadratic = to_matrix(iris.reference["qda"]["posteriors"]);
  const MatrixXd variances = to_matrix(iris.reference["pca"]["unscaled"]["variances"]);
  using support::entrywise_error;

  CHECK(saved<Lda>("lda").predict_one(X.row(0)) == "setosa");
  CHECK(entrywise_error(saved<Lda>("lda").predict_proba(X), linear) <= 1e-8);
  CHECK(entrywise_error(saved<separa::Qda<double, std::string>>("qda").predict_proba(X), quadratic) <= 1e-8);
  CHECK(relative_error(separa::fit_pca(saved<separa::Pca<>>("pca").transform(iris.train.X)).variances(),
                       variances) <= 1e-8);

  CHECK(relative_error(separa::fit_pca(saved<separa::Moments>("moments")).variances(), variances) <= 1e-8);
  CHECK(entrywise_error(
            separa::fit_lda(saved<separa::PooledMoments<std::string>>("pooled_moments")).predict_proba(X),
            linear) <= 1e-8);
  CHECK(entrywise_error(
            separa::fit_qda(saved<separa::ClassMoments<std::string>>("class_moments")).predict_proba(X),
            quadratic) <= 1e-8);
}

TEST_CASE("a version 1 Fisher discriminant separates the last two species as the textbook does") {
  const MatrixXd X = support::load_dataset("iris")->train.X.bottomRows(100);
  std::vector<int> y(50, 0);
  y.resize(100, 1);
  CHECK(absolute_error(saved<separa::Fisher<double, std::string>>("fisher").predict_proba(X),
                       textbook::lda_posteriors(X, textbook::summarize(X, y))) <= 1e-10);
}

TEST_CASE("a version 1 MDA follows Bayes' rule for the subclasses in its file") {
  const MatrixXd X = support::load_dataset("iris")->train.X;
  const support::Json file = support::read_json(SEPARA_TEST_DIR "/saved/v1/mda.json");
  const auto mda = saved<separa::Mda<double, std::string>>("mda");
  REQUIRE(mda.subclasses() == std::vector<Eigen::Index>{2, 1});

  using textbook::Real;
  const textbook::Matrix logs =
      textbook::log_posteriors(X, to_matrix(file["means"]).cast<Real>(), {mda.covariance().cast<Real>()},
                               to_matrix(file["counts"]).cast<Real>() / 150);
  CHECK(absolute_error(mda.predict_proba(X).col(1), logs.col(2).array().exp().matrix()) <= 1e-10);
}

TEST_CASE("a version 1 LDA of wide data keeps its shrunk covariance") {
  const auto [X, y] = support::gaussian_classes(6, 65, 2, 1);
  const textbook::Classes exact = textbook::summarize(X, y);
  const Lda lda = saved<Lda>("lda_wide");
  CHECK(relative_error(lda.covariance(), textbook::shrunk(exact.pooled(), 0.5L)) <= 1e-10);
  CHECK(support::entrywise_error(lda.predict_proba(X), textbook::lda_posteriors(X, exact, 0.5L)) <= 1e-8);
}

TEST_CASE("a version 1 file whose whitening does not match its rank is refused") {
  support::Json file = support::read_json(SEPARA_TEST_DIR "/saved/v1/lda.json");
  file["pooled"]["whitening"][0][3] = 1;
  CHECK_THROWS_WITH(separa::from_json<Lda>(file), ContainsSubstring("is not triangular"));
  file["pooled"]["whitening"].erase(3);
  file["pooled"]["triangular"] = false;
  CHECK_THROWS_WITH(separa::from_json<Lda>(file), ContainsSubstring("an array of 3 where one of 4"));
}

TEST_CASE("a version 1 LDA keeps the feature that marks setosa") {
  const Eigen::VectorXd virginica{{6.3, 3.3, 6.0, 2.5, 0}};
  const Lda lda = saved<Lda>("lda_separating");
  CHECK(lda.predict_one(virginica) == "virginica");
  CHECK(lda.predict_one(Eigen::VectorXd(virginica + Eigen::VectorXd::Unit(5, 4))) == "setosa");
}

}  // namespace saved_files_test
