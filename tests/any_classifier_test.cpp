#include "separa/any_classifier.hpp"

#include <sstream>

#include "separa/cross_validation.hpp"
#include "separa/json.hpp"
#include "separa/missing.hpp"
#include "separa/sparse.hpp"
#include "support/compare.hpp"
#include "support/errors.hpp"
#include "support/splits.hpp"

namespace any_classifier_test {

using Eigen::Index;
using Eigen::MatrixXd;
using separa::ClassifierOptions;
using separa::LdaOptions;
using separa::MdaOptions;
using separa::PcaOptions;
using separa::QdaOptions;
using support::absolute_error;
using support::Sample;
using Any = separa::AnyClassifier<>;
using Steps = std::vector<separa::StepOptions>;

/// The model, as its own type, is the reference.
template <class Model>
void check_holds(const Model& model, const MatrixXd& X) {
  std::stringstream file;
  separa::save(model, file);
  for (const Any& any : {Any(model), separa::load<Any>(file)}) {
    CHECK(any.get_if<Model>() != nullptr);
    CHECK(any.classes() == model.classes());
    CHECK(any.features() == X.cols());
    CHECK(any.predict(X) == model.predict(X));
    CHECK(absolute_error(any.predict_proba(X), model.predict_proba(X)) < 1e-12);
    const Eigen::VectorXd x = X.row(3);
    CHECK(any.predict_one(std::vector<double>(x.begin(), x.end())) == model.predict(X)[3]);
    CHECK(absolute_error(any.predict_proba_one(X.row(3)).transpose(), model.predict_proba(X).row(3)) < 1e-12);
  }
  CHECK(Any(model).mahalanobis(X) == model.mahalanobis(X));
  CHECK(separa::to_json(Any(model)) == separa::to_json(model));
  CHECK(rank_features(Any(model))[0].share == rank_features(model)[0].share);
  CHECK(separa::summary(Any(model)) == separa::summary(model));
}

TEST_CASE("an AnyClassifier gives the results of whichever model it is given or a file holds") {
  const Sample data = support::gaussian_classes(120, 4, 2, 1);
  check_holds(separa::fit_fisher(data.X, data.y), data.X);
  check_holds(separa::fit_lda(data.X, data.y), data.X);
  check_holds(separa::fit_qda(data.X, data.y), data.X);
  check_holds(separa::fit_mda(data.X, data.y, MdaOptions{{}, 2}), data.X);
  check_holds(separa::fit_pipeline(data.X, data.y, PcaOptions{3}, QdaOptions{}), data.X);

  const auto lda = separa::fit_lda(data.X, data.y);
  const Any any = lda.cast<double, 4>();
  CHECK(any.transform(data.X) == lda.transform(data.X));
  CHECK(absolute_error(any.transform_one(data.X.row(2)), lda.transform_one(data.X.row(2))) < 1e-12);
  CHECK(any.with_priors({0.9, 0.1}).predict(data.X) == lda.with_priors({0.9, 0.1}).predict(data.X));
  CHECK(any.get_if<separa::Qda<>>() == nullptr);
  CHECK(any.steps().empty());
}

TEST_CASE("Fisher's discriminant has the distances and the ranking of the LDA of its two classes") {
  const Sample data = support::gaussian_classes(120, 4, 2, 5);
  const auto fisher = separa::fit_fisher(data.X, data.y);
  const auto lda = separa::fit_lda(data.X, data.y);
  CHECK(absolute_error(fisher.mahalanobis(data.X), lda.mahalanobis(data.X)) < 1e-12);
  for (std::size_t j = 0; j < 4; ++j) {
    CHECK(rank_features(fisher)[j].feature == rank_features(lda)[j].feature);
    CHECK_THAT(rank_features(fisher.with_priors({0, 1}))[j].share,
               WithinAbs(rank_features(lda)[j].share, 1e-12));
  }
}

TEST_CASE("an AnyClassifier takes sparse rows and holes") {
  Sample data = support::gaussian_classes(90, 4, 3, 2);
  const auto lda = separa::fit_lda(data.X, data.y);
  const Any any = lda;
  CHECK(absolute_error(any.predict_proba(Eigen::SparseMatrix<double>(data.X.sparseView())),
                       lda.predict_proba(data.X)) < 1e-10);
  data.X(5, 1) = std::nan("");
  const auto holed = separa::with_missing(data.X);
  CHECK(any.predict_proba(holed) == lda.predict_proba(holed));
  CHECK(separa::impute(any, data.X) == separa::impute(lda, data.X));
  CHECK(any.mahalanobis(holed) == lda.mahalanobis(separa::impute(lda, data.X)));
}

TEST_CASE("options that are chosen at run time give an AnyClassifier, which can be validated") {
  const Sample data = support::gaussian_classes(150, 4, 3, 3);
  const auto fit = [](const MatrixXd& X, const std::vector<int>& y) {
    return separa::fit_pipeline(X, y, Steps{}, ClassifierOptions{QdaOptions{}});
  };
  CHECK(separa::to_json(fit(data.X, data.y)) == separa::to_json(separa::fit_qda(data.X, data.y)));
  CHECK(absolute_error(separa::cross_validate(data.X, data.y, 5, fit).posteriors,
                       separa::cross_validate_qda(data.X, data.y, 5).posteriors) < 1e-10);
  const Any piped =
      separa::fit_pipeline(data.X, data.y, Steps{PcaOptions{2}}, ClassifierOptions{LdaOptions{}});
  CHECK(piped.steps().size() == 1);
  CHECK(piped.get_if<separa::Lda<>>()->features() == 2);
}

TEST_CASE("an AnyClassifier says what it lacks") {
  const Sample data = support::gaussian_classes(60, 3, 2, 4);
  Any any;
  CHECK(any.empty());
  CHECK_REFUSED(any.predict(data.X), size_mismatch, "the model is empty");
  CHECK_REFUSED(any.predict(MatrixXd(2, 0)), invalid_option, "the model is empty");
  CHECK_REFUSED(separa::to_json(any), invalid_option, "the model is empty");
  any = separa::fit_qda(data.X, data.y);
  CHECK_FALSE(any.empty());
  CHECK_REFUSED(any.transform(data.X), invalid_option, "QDA has no discriminant directions");
  CHECK_REFUSED(separa::from_json<Any>(separa::to_json(separa::fit_pca(data.X))), bad_file, "type is pca",
                "a classifier was asked for");
}

}  // namespace any_classifier_test
