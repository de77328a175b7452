// No file holds a training row, and models of wide data are whole without them.
#include <array>
#include <separa/explain.hpp>
#include <separa/json.hpp>

#include "support/compare.hpp"
#include "support/datasets.hpp"
#include "support/random.hpp"
#include "support/textbook.hpp"

namespace saved_rows_test {

using Eigen::Index;
using Eigen::MatrixXd;
using support::absolute_error;
using support::Json;
using support::relative_error;
using support::Sample;

separa::SaveOptions with_covariance() {
  separa::SaveOptions options;
  options.covariance = true;
  return options;
}

template <class Model>
Model reloaded(const Model& model, const separa::SaveOptions& options = {}) {
  return separa::from_json<Model>(separa::to_json(model, options));
}

/// The largest cosine between any array of a file and any of the rows.
double nearest(const Json& value, const MatrixXd& rows) {
  double cosine = 0;
  if (value.is_array() && static_cast<Index>(value.size()) == rows.cols() && value[0].is_number()) {
    const Eigen::VectorXd saved = support::to_matrix(value).reshaped().normalized();
    for (Index i = 0; i < rows.rows(); ++i)
      cosine = std::max(cosine, std::abs(rows.row(i).normalized().dot(saved)));
  } else if (value.is_structured()) {
    for (const Json& part : value) cosine = std::max(cosine, nearest(part, rows));
  }
  return cosine;
}

/// The rows, and below them the rows less their class means.
MatrixXd rows_and_residuals(const Sample& sample) {
  const MatrixXd means = textbook::summarize(sample.X, sample.y).means.cast<double>();
  MatrixXd both = sample.X.replicate(2, 1);
  for (Index i = 0; i < sample.X.rows(); ++i) both.row(i) -= means.row(sample.y[static_cast<std::size_t>(i)]);
  return both;
}

TEST_CASE("no array in a file is a training row or its residual") {
  const Sample train = support::gaussian_classes(40, 90, 2, 1, 0.2);
  const auto& [X, y] = train;
  const MatrixXd rows = rows_and_residuals(train);
  separa::LdaOptions unshrunk;
  unshrunk.shrinkage = separa::Shrinkage::none();
  separa::ClassMoments<int> batch(90);
  separa::Moments stream(90);
  batch.add(X, y);
  for (Index i = 0; i < X.rows(); ++i) stream.add_one(X.row(i));
  const Json files{separa::to_json(separa::fit_lda(X, y)),
                   separa::to_json(separa::fit_lda(X, y), with_covariance()),
                   separa::to_json(separa::fit_lda(X, y, unshrunk), with_covariance()),
                   separa::to_json(separa::fit_fisher(X, y)),
                   separa::to_json(separa::fit_qda(X, y)),
                   separa::to_json(separa::fit_pca(X)),
                   separa::to_json(batch),
                   separa::to_json(stream)};
  for (const Json& file : files) {
    INFO(file["type"]);
    CHECK(nearest(file, rows) < 0.99);
  }
  // Means, remainders and coefficients for each class, the whitening of the means, and three vectors.
  CHECK(files[0].flatten().size() <= (3 * 2 + 3 + 3) * 90 + 40);
}

TEST_CASE("a version 1 file loses its rows when it is saved again") {
  const Sample train = support::gaussian_classes(6, 65, 2, 1);
  const Json old = support::read_json(SEPARA_TEST_DIR "/saved/v1/lda_wide.json");
  using Lda = separa::Lda<double, std::string>;
  const Lda lda = separa::from_json<Lda>(old);
  REQUIRE(nearest(old, rows_and_residuals(train)) > 1 - 1e-12);
  CHECK_FALSE(separa::to_json(lda).contains("axes"));

  const Json file = separa::to_json(lda, with_covariance());
  const textbook::Matrix exact = textbook::summarize(train.X, train.y).pooled();
  CHECK(relative_error(separa::from_json<Lda>(file).covariance(), textbook::shrunk(exact, 0.5L)) <= 1e-10);
  // Principal axes are orthogonal in standardized units, and there are n - K of them.
  const MatrixXd axes = support::to_matrix(file["axes"]) *
                        exact.diagonal().cast<double>().cwiseSqrt().cwiseInverse().asDiagonal();
  CHECK(axes.rows() == 4);
  CHECK(MatrixXd(axes.lazyProduct(axes.transpose())).isDiagonal(1e-10));
}

TEST_CASE("a wide LDA without its covariance predicts, projects and takes new priors") {
  auto [X, y] = support::gaussian_classes(24, 70, 4, 2, 0.1);
  const double amount = GENERATE(0.3, 1e-6);
  X.array() += GENERATE(0.0, 1e4);
  separa::LdaOptions options;
  options.shrinkage = separa::Shrinkage::fixed(amount);
  const auto lda = separa::fit_lda(X, y, options);
  const auto loaded = reloaded(lda);
  const textbook::Classes exact = textbook::summarize(X, y);
  const textbook::Matrix priors{{0.1L}, {0.2L}, {0.3L}, {0.4L}};
  const auto reweighted = loaded.with_priors({0.1, 0.2, 0.3, 0.4});
  CHECK(relative_error(reweighted.predict_log_proba(X),
                       textbook::log_posteriors(X, exact.means, {textbook::shrunk(exact.pooled(), amount)},
                                                priors)) <= 1e-9);
  CHECK(relative_error(reweighted.transform(X), lda.with_priors({0.1, 0.2, 0.3, 0.4}).transform(X)) <= 1e-10);
  CHECK(relative_error(loaded.coefficients(), lda.coefficients()) <= 1e-10);
  CHECK(relative_error(loaded.intercepts(), lda.intercepts()) <= 1e-10);
  CHECK(relative_error(separa::standardized_coefficients(loaded), separa::standardized_coefficients(lda)) <=
        1e-10);
  CHECK(loaded.predict_one(X.row(3)) == lda.predict_one(X.row(3)));
  CHECK(reloaded(loaded).coefficients() == loaded.coefficients());

  CHECK_THROWS_WITH(loaded.mahalanobis(X), ContainsSubstring("SaveOptions::covariance"));
  CHECK_THROWS_WITH(loaded.covariance(), ContainsSubstring("SaveOptions::covariance"));
  CHECK_THROWS_WITH(separa::to_json(loaded, with_covariance()), ContainsSubstring("SaveOptions::covariance"));
  CHECK(relative_error(reloaded(lda, with_covariance()).mahalanobis(X), lda.mahalanobis(X)) <= 1e-9);
}

TEST_CASE("every model of wide data is the same after loading, whatever the data needed") {
  auto [X, y] = support::gaussian_classes(20, 70, 2, 3, 0.3);
  MatrixXd T = support::gaussian_classes(10, 70, 2, 4, 0.3).X;
  Eigen::VectorXd weights = Eigen::VectorXd::Ones(20);
  switch (GENERATE(0, 1, 2, 3, 4)) {
    case 1:  // A constant, and a feature that separates the classes.
      X.col(1).setConstant(7);
      for (Index i = 0; i < X.rows(); ++i) X(i, 2) = y[static_cast<std::size_t>(i)];
      break;
    case 2:  // Units far apart.
      for (MatrixXd* rows : {&X, &T}) {
        rows->col(0) *= 1e100;
        rows->col(1) *= 1e-100;
      }
      break;
    case 3:
      weights.head(4) << 0, 3, 0.5, 2;
      break;
    case 4:  // A feature that is constant in one class.
      for (Index i = 0; i < X.rows(); ++i) X(i, 2) *= y[static_cast<std::size_t>(i)];
      break;
    default:
      break;
  }
  separa::LdaOptions linear;
  separa::QdaOptions quadratic;
  separa::MdaOptions mixture;
  mixture.subclasses = 2;
  linear.shrinkage = quadratic.shrinkage =
      GENERATE(separa::Shrinkage::automatic(), separa::Shrinkage::none());
  const auto check = [&T](const auto& model) {
    for (const auto& options : {separa::SaveOptions{}, with_covariance()}) {
      const auto loaded = reloaded(model, options);
      CHECK(relative_error(loaded.predict_log_proba(T), model.predict_log_proba(T)) <= 1e-10);
      CHECK(reloaded(loaded, options).decision_function(T) == loaded.decision_function(T));
    }
  };
  const auto qda = separa::fit_qda(X, y, weights, quadratic);
  check(separa::fit_lda(X, y, weights, linear));
  check(separa::fit_fisher(X, y, weights, linear));
  check(separa::fit_mda(X, y, weights, mixture));
  check(qda);
  CHECK(relative_error(reloaded(qda).mahalanobis(T), qda.mahalanobis(T)) <= 1e-10);
}

TEST_CASE("whatever is fitted can be saved and loaded") {
  for (unsigned seed = 0; seed < 60; ++seed) {
    INFO("seed " << seed);
    const Index features = std::array<Index, 4>{2, 5, 12, 66}[seed % 4];
    auto [X, y] = support::gaussian_classes(4 + seed * 7 % 45, features, 3, seed);
    const Eigen::VectorXd labels = Eigen::Map<const Eigen::VectorXi>(y.data(), X.rows()).cast<double>();
    const Eigen::VectorXd others = X.rightCols(features - 1).rowwise().sum();
    const std::array<Eigen::VectorXd, 5> awkward{0 * labels, labels, others + labels,
                                                 others + 1e-9 * X.col(0), X.col(0).cwiseProduct(labels)};
    X.col(0) = awkward[seed % 5];
    separa::LdaOptions linear;
    if (seed % 3 == 0) linear.shrinkage = separa::Shrinkage::none();
    const auto lda = separa::fit_lda(X, y, linear);
    const auto qda = separa::fit_qda(X, y);
    CHECK(absolute_error(reloaded(lda).predict_proba(X), lda.predict_proba(X)) <= 1e-10);
    CHECK(absolute_error(reloaded(qda).predict_proba(X), qda.predict_proba(X)) <= 1e-10);
    CHECK(reloaded(separa::fit_pca(X)).features() == features);
  }
}

TEST_CASE("a wide file whose parts do not fit together is refused") {
  const auto [where, value, message] = GENERATE(table<const char*, const char*, const char*>({
      {"/axes", "[]", "\"axes\" is empty"},
      {"/pooled/axis_weights", "[1]", "\"pooled.axis_weights\" has an array of 1"},
      {"/per_class/1/scale/0", "0", "as many features as the report's rank"},
      {"/per_class/1/shrinkage", "0", "\"per_class[1].shrinkage\" must be positive"},
      {"/report/shrinkage", "0", "must give the shrinkage"},
  }));
  Json file = support::read_json(SEPARA_TEST_DIR "/saved/v2/qda_wide.json");
  file[Json::json_pointer(where)] = Json::parse(value);
  CHECK_THROWS_WITH((separa::from_json<separa::Qda<double, std::string>>(file)), ContainsSubstring(message));
}

TEST_CASE("a wide LDA of mostly constant features keeps its directions") {
  auto [X, y] = support::gaussian_classes(24, 70, 4, 5);
  X.rightCols(68).setOnes();
  separa::LdaOptions options;
  options.shrinkage = separa::Shrinkage::fixed(0.3);
  const auto lda = separa::fit_lda(X, y, options);
  CHECK(relative_error(reloaded(lda).transform(X), lda.transform(X)) <= 1e-10);
  using separa::detail::Access;
  CHECK(Access::fitted(reloaded(lda)).estimate->pooled.size() == Access::fitted(lda).estimate->pooled.size());
}

TEST_CASE("wide data with no variance at all can be saved") {
  const MatrixXd X = MatrixXd::Ones(4, 70);
  const std::vector<int> y{0, 1, 1, 1};
  const Eigen::RowVector2d priors(0.25, 0.75);
  CHECK(absolute_error(reloaded(separa::fit_lda(X, y)).predict_proba(X).row(0), priors) <= 1e-15);
  CHECK(absolute_error(reloaded(separa::fit_qda(X, y)).predict_proba(X).row(0), priors) <= 1e-15);
}

}  // namespace saved_rows_test
