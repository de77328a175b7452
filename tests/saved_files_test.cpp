// The files in saved/v1, v2 and v3 were written by releases 0.1, 0.2 and 0.3. Never write them again: every
// later release must load them. All but the wide and the tuned ones are of iris.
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
Model saved(int version, const std::string& name, const char* extension = ".json") {
  return separa::load<Model>(std::ifstream(
      SEPARA_TEST_DIR "/saved/v" + std::to_string(version) + '/' + name + extension, std::ios::binary));
}

TEST_CASE("saved files give R's results on iris") {
  const int version = GENERATE(1, 2, 3);
  const support::Dataset iris = *support::load_dataset("iris");
  const MatrixXd X = iris.train.X.topRows(20);
  const MatrixXd linear = to_matrix(iris.reference["lda"]["posteriors"]);
  const MatrixXd quadratic = to_matrix(iris.reference["qda"]["posteriors"]);
  const MatrixXd variances = to_matrix(iris.reference["pca"]["unscaled"]["variances"]);
  using support::entrywise_error;

  CHECK(saved<Lda>(version, "lda").predict_one(X.row(0)) == "setosa");
  CHECK(entrywise_error(saved<Lda>(version, "lda").predict_proba(X), linear) <= 1e-8);
  CHECK(entrywise_error(saved<separa::Qda<double, std::string>>(version, "qda").predict_proba(X),
                        quadratic) <= 1e-8);
  CHECK(relative_error(
            separa::fit_pca(saved<separa::Pca<>>(version, "pca").transform(iris.train.X)).variances(),
            variances) <= 1e-8);

  CHECK(relative_error(separa::fit_pca(saved<separa::Moments>(version, "moments")).variances(), variances) <=
        1e-8);
  CHECK(entrywise_error(separa::fit_lda(saved<separa::PooledMoments<std::string>>(version, "pooled_moments"))
                            .predict_proba(X),
                        linear) <= 1e-8);
  CHECK(entrywise_error(separa::fit_qda(saved<separa::ClassMoments<std::string>>(version, "class_moments"))
                            .predict_proba(X),
                        quadratic) <= 1e-8);
}

TEST_CASE("a saved Fisher discriminant separates the last two species as the textbook does") {
  const int version = GENERATE(1, 2, 3);
  const MatrixXd X = support::load_dataset("iris")->train.X.bottomRows(100);
  std::vector<int> y(50, 0);
  y.resize(100, 1);
  CHECK(absolute_error(saved<separa::Fisher<double, std::string>>(version, "fisher").predict_proba(X),
                       textbook::lda_posteriors(X, textbook::summarize(X, y))) <= 1e-10);
}

TEST_CASE("a saved MDA follows Bayes' rule for the subclasses in its file") {
  const int version = GENERATE(1, 2, 3);
  const MatrixXd X = support::load_dataset("iris")->train.X;
  const support::Json file =
      support::read_json(SEPARA_TEST_DIR "/saved/v" + std::to_string(version) + "/mda.json");
  const auto mda = saved<separa::Mda<double, std::string>>(version, "mda");
  REQUIRE(mda.subclasses() == std::vector<Eigen::Index>{2, 1});

  using textbook::Real;
  const textbook::Matrix logs =
      textbook::log_posteriors(X, to_matrix(file["means"]).cast<Real>(), {mda.covariance().cast<Real>()},
                               to_matrix(file["counts"]).cast<Real>() / 150);
  CHECK(absolute_error(mda.predict_proba(X).col(1), logs.col(2).array().exp().matrix()) <= 1e-10);
}

TEST_CASE("a saved LDA of wide data keeps its shrunk covariance") {
  const int version = GENERATE(1, 2, 3);
  const auto [X, y] = support::gaussian_classes(6, 65, 2, 1);
  const textbook::Classes exact = textbook::summarize(X, y);
  const Lda lda = saved<Lda>(version, "lda_wide");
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

TEST_CASE("a saved LDA keeps the feature that marks setosa") {
  const int version = GENERATE(1, 2, 3);
  const Eigen::VectorXd virginica{{6.3, 3.3, 6.0, 2.5, 0}};
  const Lda lda = saved<Lda>(version, "lda_separating");
  CHECK(lda.predict_one(virginica) == "virginica");
  CHECK(lda.predict_one(Eigen::VectorXd(virginica + Eigen::VectorXd::Unit(5, 4))) == "setosa");
}

TEST_CASE("files of wide data give the textbook's posteriors") {
  const int version = GENERATE(2, 3);
  const auto [X, y] = support::gaussian_classes(6, 65, 2, 1);
  const textbook::Classes exact = textbook::summarize(X, y);
  CHECK(support::entrywise_error(saved<Lda>(version, "lda_wide_default").predict_proba(X),
                                 textbook::lda_posteriors(X, exact, 0.5L)) <= 1e-8);
  std::vector<textbook::Matrix> covariances;
  for (const int k : {0, 1}) {
    // Up to version 2, each class was shrunk towards its own diagonal.
    const textbook::Matrix blend = (exact.covariance(k) + exact.pooled()) / 2;
    covariances.push_back(textbook::shrunk(blend, 0.5L, version == 2 ? blend : exact.pooled()));
  }
  CHECK(relative_error(saved<separa::Qda<double, std::string>>(version, "qda_wide").predict_log_proba(X),
                       textbook::log_posteriors(X, exact.means, covariances, exact.priors())) <= 1e-10);
}

TEST_CASE("a tuned model's file gives the Gaussians of its amounts, under its scale and offsets") {
  const auto [X, y] = support::gaussian_classes(31, 6, 3, 2);
  const textbook::Classes exact = textbook::summarize(X, y);
  const std::string name = GENERATE("lda_tuned", "qda_tuned", "pipeline_tuned");
  const support::Json file = support::read_json(SEPARA_TEST_DIR "/saved/v3/" + name + ".json");
  const support::Json report = file.value("classifier", file)["report"];
  // After a PCA, which here only turns the axes, the target is a multiple of the identity.
  textbook::Matrix target = exact.pooled();
  if (name == "pipeline_tuned") target.diagonal().setConstant(target.trace() / 6);
  std::vector<textbook::Matrix> covariances;
  for (int k = 0; k < 3; ++k) {
    const textbook::Real pooling = name == "qda_tuned" ? to_matrix(report["pooling"])(k) : 1;
    covariances.push_back(textbook::shrunk((1 - pooling) * exact.covariance(k) + pooling * exact.pooled(),
                                           report["shrinkage"].get<double>(), target));
  }
  const auto expected = textbook::calibrated(
      textbook::log_posteriors(X, exact.means, covariances, exact.priors()), exact.priors(),
      report["score_scale"].get<double>(), report["score_offsets"].get<std::vector<double>>());
  CHECK(absolute_error(saved<separa::AnyClassifier<double, std::string>>(3, name).predict_proba(X),
                       expected) <= 1e-10);
}

TEST_CASE("binary files and steps give R's results on iris") {
  const int version = GENERATE(2, 3);
  const support::Dataset iris = *support::load_dataset("iris");
  const MatrixXd X = iris.train.X.topRows(20);
  const MatrixXd linear = to_matrix(iris.reference["lda"]["posteriors"]);
  CHECK(support::entrywise_error(saved<Lda>(version, "lda", ".msgpack").predict_proba(X), linear) <= 1e-8);
  // Its selection and its PCA both keep all four features, which leaves LDA as it is.
  CHECK(support::entrywise_error(saved<separa::Pipeline<Lda>>(version, "pipeline").predict_proba(X),
                                 linear) <= 1e-8);
  CHECK(saved<separa::Selection>(version, "selection").features() == std::vector<Eigen::Index>{2, 1, 3, 0});
}

TEST_CASE("a saved kernel map gives the Gaussian kernel between the landmarks in its file") {
  const int version = GENERATE(2, 3);
  const auto map = saved<separa::KernelMap<>>(version, "kernel_map");
  const MatrixXd points = to_matrix(support::read_json(SEPARA_TEST_DIR "/saved/v" + std::to_string(version) +
                                                       "/kernel_map.json")["landmarks"]);
  const MatrixXd mapped = map.transform(map.landmarks());
  CHECK_THAT(mapped.row(0).dot(mapped.row(1)),
             WithinAbs(std::exp(-(points.row(0) - points.row(1)).squaredNorm() / 2), 1e-6));
}

TEST_CASE("version 1 moments give each row the mean weight") {
  support::Json file = support::read_json(SEPARA_TEST_DIR "/saved/v1/moments.json");
  file["counts"][0] = 4 * 150;
  CHECK(separa::to_json(separa::from_json<separa::Moments>(file))["mean_weights"][0] == 4);
}

/// With one value replaced, the file must be refused in words that name the key.
template <class Model>
void check_refused(const std::string& name, const char* where, const char* value, const std::string& key) {
  support::Json file = support::read_json(SEPARA_TEST_DIR "/saved/v3/" + name + ".json");
  file[support::Json::json_pointer(where)] = support::Json::parse(value);
  CHECK_THROWS_WITH(separa::from_json<Model>(file),
                    ContainsSubstring(key + "\" must") || ContainsSubstring(key + "\" holds"));
}

TEST_CASE("every type of file refuses numbers outside their range") {
  using Mda = separa::Mda<double, std::string>;
  using Qda = separa::Qda<double, std::string>;
  check_refused<separa::Moments>("moments", "/rows", "-1", "rows");
  check_refused<separa::Moments>("moments", "/counts/0", "-1", "counts");
  check_refused<separa::Moments>("moments", "/mean_weights/0", "0", "mean_weights");
  check_refused<separa::Moments>("moments", "/sum_epsilon", "0", "sum_epsilon");
  check_refused<separa::Pca<>>("pca", "/scale/0", "0", "scale");
  check_refused<separa::Pca<>>("pca", "/total_variance", "4.5", "variances");
  check_refused<separa::Pca<>>("pca", "/count", "0", "count");
  check_refused<Lda>("lda_separating", "/pooled/separating_gains/0", "0", "separating_gains");
  check_refused<Lda>("lda_wide_default", "/pooled/variances/0", "-1", "variances");
  check_refused<Lda>("lda_tuned", "/report/score_scale", "0", "score_scale");
  check_refused<Qda>("qda", "/report/pooling/0", "2", "pooling");
  check_refused<Mda>("mda", "/subclasses/0", "0", "subclasses");
  check_refused<Mda>("mda", "/iterations", "-1", "iterations");
  check_refused<separa::KernelMap<double>>("kernel_map", "/bandwidth", "0", "bandwidth");
  check_refused<separa::KernelMap<double>>("kernel_map", "/factors/0", "-1", "factors");
}

}  // namespace saved_files_test
