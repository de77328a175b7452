#include "separa/missing.hpp"

#include <limits>
#include <sstream>

#include "separa/cross_validation.hpp"
#include "separa/json.hpp"
#include "separa/leave_one_out.hpp"
#include "separa/mda.hpp"
#include "separa/summary.hpp"
#include "support/compare.hpp"
#include "support/datasets.hpp"
#include "support/errors.hpp"
#include "support/random.hpp"
#include "support/textbook.hpp"

namespace missing_test {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using separa::with_missing;
using support::absolute_error;
using support::relative_error;
using Columns = std::vector<Index>;

constexpr double hole = std::numeric_limits<double>::quiet_NaN();

bool is_hole(const double& value) { return !separa::detail::is_finite(value); }

/// Removes each cell with probability `share`.
MatrixXd with_holes(MatrixXd X, double share, unsigned seed) {
  const MatrixXd draws = support::uniform_matrix(X.rows(), X.cols(), 1000 + seed);
  for (Index i = 0; i < X.size(); ++i) {
    if (draws(i) < 2 * share - 1) X(i) = hole;
  }
  return X;
}

MatrixXd without(MatrixXd X, const Columns& columns) {
  for (const Index j : columns) X.col(j).setConstant(hole);
  return X;
}

MatrixXd columns_of(const MatrixXd& X, const Columns& columns) {
  return X(Eigen::seqN(0, X.rows()), columns);
}

/// The row's columns that have a value, and those that do not.
std::pair<Columns, Columns> split(const MatrixXd& X, Index i) {
  std::pair<Columns, Columns> parts;
  for (Index j = 0; j < X.cols(); ++j) (is_hole(X(i, j)) ? parts.second : parts.first).push_back(j);
  return parts;
}

std::vector<int> numbered(const std::vector<std::string>& labels) {
  std::vector<std::string> classes = labels;
  std::sort(classes.begin(), classes.end());
  classes.erase(std::unique(classes.begin(), classes.end()), classes.end());
  std::vector<int> y;
  y.reserve(labels.size());
  for (const std::string& label : labels) {
    y.push_back(static_cast<int>(std::find(classes.begin(), classes.end(), label) - classes.begin()));
  }
  return y;
}

/// Bayes' rule and the conditional means, from the inverse of each row's own block of the covariances.
struct Textbook {
  MatrixXd posteriors;
  MatrixXd filled;

  /// One covariance serves all classes.
  Textbook(const MatrixXd& X, const MatrixXd& means, const std::vector<MatrixXd>& covariances,
           const VectorXd& priors, const separa::FitReport& calibration = {})
      : posteriors(X.rows(), means.rows()), filled(X) {
    for (Index i = 0; i < X.rows(); ++i) {
      const auto [seen, holes] = split(X, i);
      MatrixXd expected(means.rows(), holes.size());
      for (Index k = 0; k < means.rows(); ++k) {
        const MatrixXd& C = covariances[static_cast<std::size_t>(k) % covariances.size()];
        const auto inverse = textbook::invert(MatrixXd(C(seen, seen)).cast<textbook::Real>());
        const VectorXd u = (columns_of(X.row(i), seen) - columns_of(means.row(k), seen)).transpose();
        const VectorXd slopes = MatrixXd(inverse.matrix.cast<double>()).lazyProduct(u);
        const double score = -(slopes.dot(u) + static_cast<double>(inverse.log_determinant)) / 2;
        posteriors(i, k) = std::log(priors(k)) + calibration.score_scale * score;
        if (calibration.validated_rows >
            0) {  // A row gets the share of the offsets that it has of the cells.
          posteriors(i, k) += calibration.score_offsets[static_cast<std::size_t>(k)] *
                              static_cast<double>(seen.size()) / static_cast<double>(X.cols());
        }
        if (holes.empty()) continue;
        expected.row(k) = columns_of(means.row(k), holes);
        if (!seen.empty()) expected.row(k) += MatrixXd(C(holes, seen)).lazyProduct(slopes).transpose();
      }
      posteriors.row(i) = (posteriors.row(i).array() - posteriors.row(i).maxCoeff()).exp();
      posteriors.row(i) /= posteriors.row(i).sum();
      for (std::size_t a = 0; a < holes.size(); ++a) {
        filled(i, holes[a]) = posteriors.row(i).dot(expected.col(static_cast<Index>(a)));
      }
    }
  }
};

std::vector<MatrixXd> covariances_of(const separa::Qda<>& qda) {
  std::vector<MatrixXd> all;
  for (Index k = 0; k < qda.means().rows(); ++k) all.push_back(qda.covariance(k));
  return all;
}

template <class Model>
void check_marginals(const Model& model, const std::vector<MatrixXd>& covariances, const MatrixXd& T) {
  const Textbook expected(T, model.means(), covariances, model.priors(), model.report());
  CHECK(absolute_error(model.predict_proba(with_missing(T)), expected.posteriors) <= 1e-9);
  CHECK(relative_error(separa::impute(model, T), expected.filled) <= 1e-9);
}

template <class Options>
Options plain() {
  Options options;
  options.shrinkage = separa::Shrinkage::none();
  options.divisor = separa::Divisor::maximum_likelihood;
  if constexpr (std::is_same_v<Options, separa::QdaOptions>) options.pooling = separa::Pooling::none();
  return options;
}

double error_rate(const std::vector<int>& predicted, const std::vector<int>& actual) {
  double errors = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) errors += predicted[i] != actual[i] ? 1 : 0;
  return errors / static_cast<double>(actual.size());
}

/// The largest difference of two covariances, on the scale of correlations.
double covariance_error(const MatrixXd& got, const MatrixXd& expected) {
  const VectorXd scale = expected.diagonal().cwiseSqrt().cwiseInverse();
  return support::largest_entry(scale.asDiagonal() * (got - expected) * scale.asDiagonal());
}

TEST_CASE("EM finds the estimates of maximum likelihood that R's norm package does") {
  const auto set = support::load_dataset(GENERATE("pima-missing", "penguins"));
  if (!set) return;
  const MatrixXd& X = set->train.X;
  const std::vector<int> y = numbered(set->train.y);
  const MatrixXd listed = X(set->reference["incomplete_rows"].get<Columns>(), Eigen::seqN(0, X.cols()));
  const auto check_classifier = [&](const auto& model, const support::Json& expected) {
    CHECK(model.report().converged);
    CHECK(support::entrywise_error(model.means(), support::to_matrix(expected["means"])) <= 1e-6);
    CHECK(absolute_error(model.predict_proba(with_missing(listed)),
                         support::to_matrix(expected["posteriors"])) <= 1e-6);
    CHECK(std::lround(error_rate(model.predict(with_missing(X)), y) * static_cast<double>(X.rows())) ==
          expected["train"]["errors"].get<long>());
  };

  const auto lda = separa::fit_lda(with_missing(X), y, plain<separa::LdaOptions>());
  check_classifier(lda, set->reference["lda"]);
  CHECK(covariance_error(lda.covariance(), support::to_matrix(set->reference["lda"]["covariance"])) <= 1e-6);

  const auto qda = separa::fit_qda(with_missing(X), y, plain<separa::QdaOptions>());
  check_classifier(qda, set->reference["qda"]);
  Index k = 0;
  for (const auto& expected : set->reference["qda"]["covariances"]) {
    CHECK(covariance_error(qda.covariance(k++), support::to_matrix(expected)) <= 1e-6);
  }

  for (const bool standardize : {false, true}) {
    separa::PcaOptions options;
    options.divisor = separa::Divisor::maximum_likelihood;
    options.standardize = standardize;
    const auto pca = separa::fit_pca(with_missing(X), options);
    const support::Json& all = set->reference["pca"];
    const support::Json& expected = all[standardize ? "scaled" : "unscaled"];
    const MatrixXd completed = support::to_matrix(all["completed_rows"]);
    CHECK(support::entrywise_error(pca.mean(), support::to_matrix(all["mean"])) <= 1e-6);
    CHECK(support::entrywise_error(pca.variances(), support::to_matrix(expected["variances"])) <= 1e-6);
    CHECK(absolute_error(pca.components().leftCols(2).transpose(),
                         support::to_matrix(expected["loadings"])) <= 1e-6);
    CHECK(relative_error(separa::impute(pca, listed), completed) <= 1e-7);
    CHECK(absolute_error(pca.transform(with_missing(listed)), pca.transform(completed)) <= 1e-5);
  }
}

TEST_CASE("with holes in one column, EM gives Anderson's closed form on every kernel path") {
  const auto [full, y] = support::gaussian_classes(120, 2, 1, 1);
  MatrixXd X = full;
  X.col(1).tail(50).setConstant(hole);
  const auto both = textbook::summarize(full.topRows(70), std::vector<int>(70));
  const auto first = textbook::summarize(full, y);
  const auto slope = both.within(0, 1) / both.within(0, 0);
  const auto mean = both.means(0, 1) + slope * (first.means(0, 0) - both.means(0, 0));
  const auto variance =
      both.within(1, 1) / 70 + slope * slope * (first.within(0, 0) / 120 - both.within(0, 0) / 70);

  separa::PcaOptions options;
  options.divisor = separa::Divisor::maximum_likelihood;
  options.standardize = true;
  using separa::kernel::Path;
  for (const Path path : {Path::avx512, Path::avx2, Path::baseline, Path::portable}) {
    if (!separa::kernel::force_path(path)) continue;
    const auto pca = separa::fit_pca(with_missing(X, {1000, 1e-13}), options);
    CHECK(std::abs(pca.mean()(1) - mean) <= 1e-11);
    CHECK(std::abs(pca.scale()(1) - std::sqrt(variance)) <= 1e-11);
  }
  separa::kernel::force_path(separa::kernel::best_path());
}

TEST_CASE("with_missing on complete data gives the ordinary fit") {
  const Index features = GENERATE(5, 30, 90);
  const auto [X, y] = support::gaussian_classes(60, features, 2, 2);
  const auto lda = separa::fit_lda(with_missing(X), y);
  CHECK(lda.report().iterations == 0);
  CHECK(absolute_error(lda.predict_proba(with_missing(X)), separa::fit_lda(X, y).predict_proba(X)) <= 1e-12);
  CHECK(absolute_error(separa::fit_qda(with_missing(X), y).predict_proba(X),
                       separa::fit_qda(X, y).predict_proba(X)) <= 1e-12);
  CHECK(absolute_error(separa::fit_fisher(with_missing(X), y).direction(),
                       separa::fit_fisher(X, y).direction()) <= 1e-12);
  CHECK(absolute_error(separa::fit_pca(with_missing(X)).transform(with_missing(X)),
                       separa::fit_pca(X).transform(X)) <= 1e-12);
  CHECK(absolute_error(separa::impute(lda, X), X) == 0);
}

TEST_CASE("a fit to rows with holes does not depend on units, offsets, layout or precision") {
  const Index features = GENERATE(6, 80);
  const auto [full, y] = support::gaussian_classes(features == 6 ? 150 : 30, features, 3, 3);
  const MatrixXd X = with_holes(support::on_grid(full), 0.15, 3);
  const MatrixXd expected = separa::fit_qda(with_missing(X), y).predict_proba(with_missing(X));

  const MatrixXd moved = (X.array() + 1e6).matrix() * support::random_units(features, 30, 3).asDiagonal();
  CHECK(absolute_error(separa::fit_qda(with_missing(moved), y).predict_proba(with_missing(moved)),
                       expected) <= 1e-6);

  const support::RowMajor<float> floats = X.cast<float>();
  CHECK(absolute_error(separa::fit_qda(with_missing(floats), y).predict_proba(with_missing(floats)),
                       expected) <= 1e-4);
}

TEST_CASE("in EM, a weight of 3 equals three copies") {
  const auto [full, y] = support::gaussian_classes(90, 4, 2, 4);
  const MatrixXd X = with_holes(full, 0.15, 4);
  VectorXd weights(X.rows());
  Columns copies;
  std::vector<int> labels;
  for (Index i = 0; i < X.rows(); ++i) {
    weights(i) = static_cast<double>(i % 7 % 4);
    copies.insert(copies.end(), static_cast<std::size_t>(i % 7 % 4), i);
    labels.resize(copies.size(), y[static_cast<std::size_t>(i)]);
  }
  const MatrixXd copied = X(copies, Eigen::seqN(0, 4));
  CHECK(absolute_error(separa::fit_qda(with_missing(X), y, weights).predict_proba(full),
                       separa::fit_qda(with_missing(copied), labels).predict_proba(full)) <= 1e-6);
  CHECK(relative_error(separa::fit_pca(with_missing(X), weights).variances(),
                       separa::fit_pca(with_missing(copied)).variances()) <= 1e-6);
}

TEST_CASE("holes in rows of weight 0 leave the ordinary fit to the other rows") {
  auto [full, y] = support::gaussian_classes(14, 6, 2, 4);
  for (Index j = 1; j < 6; ++j) full.col(j) += 2 * full.col(0);  // So that OAS and Ledoit-Wolf differ.
  MatrixXd X = full;
  X(13, 2) = hole;
  VectorXd weights = VectorXd::Ones(14);
  weights(13) = 0;
  const auto lda = separa::fit_lda(with_missing(X), y, weights);
  const auto plain = separa::fit_lda(full.topRows(13), std::vector<int>(y.begin(), y.end() - 1));
  CHECK(plain.report().shrinkage > 0);
  CHECK(lda.report().iterations == 0);
  CHECK(absolute_error(lda.predict_proba(full), plain.predict_proba(full)) <= 1e-10);
}

TEST_CASE("rows of weight 0 do not make wide data with holes tall") {
  const auto [full, y] = support::gaussian_classes(80, 70, 2, 4);
  const MatrixXd X = with_holes(full, 0.05, 4);
  VectorXd weights = VectorXd::Zero(80);
  weights.head(16).setOnes();
  const auto weighted = separa::fit_lda(with_missing(X), y, weights);
  const auto fewer =
      separa::fit_lda(with_missing(X.topRows(16)), std::vector<int>(y.begin(), y.begin() + 16));
  CHECK(relative_error(weighted.directions(), fewer.directions()) <= 1e-8);
}

TEST_CASE("posteriors and imputed values are those of the model on the observed columns") {
  // Ample rows, rows so few that the covariance is shrunk, and wide data.
  const auto [rows, features] = GENERATE(table<Index, Index>({{240, 20}, {24, 20}, {24, 70}}));
  const auto [X, y] = support::gaussian_classes(rows, features, 3, 5);
  MatrixXd T = support::normal_matrix(6, features, 5);
  for (Index i = 1; i < T.rows(); ++i) T.row(i) = with_holes(T.row(i), 0.2 * static_cast<double>(i), 5);

  const auto lda = separa::fit_lda(X, y).with_priors({0.2, 0.5, 0.3});
  check_marginals(lda, {lda.covariance()}, T);
  CHECK(absolute_error(lda.transform(with_missing(T)), lda.transform(separa::impute(lda, T))) <= 1e-12);
  const auto qda = separa::fit_qda(X, y);
  check_marginals(qda, covariances_of(qda), T);
  check_marginals(separa::from_json<separa::Qda<>>(separa::to_json(qda)), covariances_of(qda), T);

  CHECK(absolute_error(qda.predict_proba(with_missing(T)).row(5).transpose(), qda.priors()) <= 1e-15);
  CHECK(qda.predict_one(with_missing(T.row(2))) == qda.predict(with_missing(T))[2]);
  CHECK(absolute_error(lda.predict_proba_one(with_missing(VectorXd(T.row(2)))).transpose(),
                       lda.predict_proba(with_missing(T)).row(2)) <= 1e-14);
}

TEST_CASE("a fill that keeps ties moves only what lies near a column's usual value") {
  MatrixXd X = support::normal_matrix(90, 3, 8);
  std::vector<int> y;
  for (Index i = 0; i < X.rows(); ++i) {
    y.push_back(i % 3 == 0 ? 1 : 0);
    X(i, 0) += 20 * y.back();
    X(i, 1) = y.back() == 1 ? 100 + X(i, 1) : i % 10 == 1 ? 8 : 5;  // Mostly 5.
  }
  X(2, 1) = X(3, 1) = X(4, 2) = std::nan("");
  const auto lda = separa::fit_lda(with_missing(X), y);
  MatrixXd expected = separa::impute(lda, X);
  CHECK(expected(2, 1) != 5);
  CHECK(std::abs(expected(3, 1) - 100) < 2);
  expected(2, 1) = 5;
  CHECK(separa::impute(lda, X, separa::Fill::keeping_ties) == expected);
}

TEST_CASE("MDA marginalizes each subclass, and LDA in fewer directions its projected means") {
  const auto [X, y] = support::gaussian_classes(150, 5, 3, 6);
  const MatrixXd T = with_holes(X.topRows(12), 0.4, 6);

  separa::MdaOptions options;
  options.subclasses = 2;
  options.starts = 1;
  options.max_iterations = 5;
  const auto mda = separa::fit_mda(X, y, options);
  const Textbook each(T, mda.subclass_means(), {mda.covariance()}, mda.subclass_model().priors());
  MatrixXd sums = MatrixXd::Zero(T.rows(), 3);
  Index subclass = 0;
  for (const Index k : mda.subclass_parents()) sums.col(k) += each.posteriors.col(subclass++);
  CHECK(subclass > 3);
  CHECK(absolute_error(mda.predict_proba(with_missing(T)), sums) <= 1e-10);
  CHECK(absolute_error(mda.transform(with_missing(T)), mda.transform(each.filled)) <= 1e-10);

  separa::LdaOptions reduced;
  reduced.components = 1;
  reduced.priors = {0.5, 0.2, 0.3};
  const auto lda = separa::fit_lda(X, y, reduced);
  MatrixXd means = lda.transform(lda.means())
                       .lazyProduct(MatrixXd(lda.covariance().lazyProduct(lda.directions())).transpose());
  means.rowwise() += lda.priors().transpose().lazyProduct(lda.means()).eval();
  CHECK(absolute_error(lda.predict_proba(with_missing(T)),
                       Textbook(T, means, {lda.covariance()}, lda.priors()).posteriors) <= 1e-10);
}

TEST_CASE("a singular model with columns missing predicts as one that was fitted without them") {
  auto [X, y] = support::gaussian_classes(150, 8, 3, 7);
  X.col(4) = 3 * X.col(0);
  X.col(5) = X.col(1) + X.col(2);
  X.col(6).setConstant(7);
  for (Index i = 0; i < X.rows(); ++i) X(i, 7) = i % 3 == 0 ? 1 : 0;  // It separates the first class.
  const auto lda = separa::fit_lda(X, y);
  const auto qda = separa::fit_qda(X, y);
  REQUIRE(lda.report().rank == 4);
  for (const Columns& lost : {Columns{4}, {0, 7}, {0, 4, 7}, {1, 6}, {1, 2, 7}, {1, 2, 5, 6, 7}, {3, 7}}) {
    const MatrixXd T = without(X, lost);
    const MatrixXd kept = columns_of(X, split(T, 0).first);
    CHECK(absolute_error(lda.predict_proba(with_missing(T)), separa::fit_lda(kept, y).predict_proba(kept)) <=
          1e-7);
    CHECK(absolute_error(qda.predict_proba(with_missing(T)), separa::fit_qda(kept, y).predict_proba(kept)) <=
          1e-7);
  }
  CHECK(absolute_error(separa::impute(qda, without(X, {0, 2, 6, 7})).leftCols(7), X.leftCols(7)) <= 1e-10);
  CHECK(absolute_error(separa::impute(separa::fit_pca(X), without(X, {0, 2, 6})), X) <= 1e-10);
}

TEST_CASE("a wide model without shrinkage predicts as one that was fitted without the missing columns") {
  const auto [X, y] = support::gaussian_classes(24, 80, 3, 8);
  const auto lda = separa::fit_lda(X, y, plain<separa::LdaOptions>());
  const MatrixXd test = support::normal_matrix(5, 80, 8);
  MatrixXd T = test;
  T.rightCols(10).setConstant(hole);
  const auto fewer = separa::fit_lda(MatrixXd(X.leftCols(70)), y, plain<separa::LdaOptions>());
  CHECK(absolute_error(lda.predict_proba(with_missing(T)),
                       fewer.predict_proba(MatrixXd(test.leftCols(70)))) <= 1e-9);

  const auto loaded = separa::from_json<separa::Lda<>>(separa::to_json(lda));
  CHECK_REFUSED(loaded.predict(with_missing(T)), invalid_option, "SaveOptions::covariance");
  CHECK(loaded.predict(with_missing(test)) == lda.predict(test));
}

TEST_CASE("a PCA that keeps few components imputes as probabilistic PCA does") {
  const auto [X, y] = support::gaussian_classes(80, 7, 3, 9);
  const auto all = separa::fit_pca(X);
  const auto pca = separa::fit_pca(X, separa::PcaOptions{2});
  VectorXd spectrum = all.variances();
  spectrum.tail(5).setConstant(spectrum.tail(5).mean());
  const MatrixXd C =
      MatrixXd(all.components() * spectrum.asDiagonal()).lazyProduct(all.components().transpose());
  const MatrixXd T = with_holes(X.topRows(20), 0.5, 9);
  CHECK(absolute_error(separa::impute(pca, T),
                       Textbook(T, all.mean().transpose(), {C}, VectorXd::Ones(1)).filled) <= 1e-10);
}

TEST_CASE("holes give a PCA no component along a dependent column") {
  MatrixXd X = support::normal_matrix(300, 5, 21);
  X.col(2) = X.col(0) + X.col(1);
  X.col(4) *= 1e-9;  // Small units are no sign of dependence.
  CHECK(separa::fit_pca(with_missing(with_holes(X, GENERATE(0.02, 0.25), 21))).variances().size() == 4);
}

TEST_CASE("holes in wide data leave its components and its total variance") {
  const MatrixXd X =
      MatrixXd(support::normal_matrix(30, 2, 10).lazyProduct(support::normal_matrix(2, 400, 11))) +
      support::normal_matrix(30, 400, 12);
  const auto whole = separa::fit_pca(X);
  const auto pca = separa::fit_pca(with_missing(with_holes(X, 0.3, 10)));
  CHECK(pca.report().converged);
  // Filling in the means would halve the leading variances, and lose 30% of the total.
  CHECK(support::entrywise_error(pca.variances().head(2), whole.variances().head(2)) <= 0.1);
  CHECK(std::abs(pca.variances().sum() / whole.variances().sum() - 1) <= 0.05);
}

TEST_CASE("a PCA of few rows fills a new row's holes no worse than the means do") {
  const MatrixXd X = support::normal_matrix(206, 7, 1) + support::normal_matrix(206, 1, 2).replicate(1, 7);
  MatrixXd fresh = X.bottomRows(200);
  const auto pca = separa::fit_pca(X.topRows(6));
  const double by_means = (fresh.rowwise() - pca.mean().transpose()).norm();
  double squares = 0;
  for (Index j = 0; j < 7; ++j) {  // Five cells are left for five components.
    squares += (separa::impute(pca, without(fresh, {j, (j + 1) % 7})) - fresh).col(j).squaredNorm();
  }
  CHECK(std::sqrt(squares) < by_means);
}

TEST_CASE("a column with no values in one class follows the columns that it goes with") {
  for (const auto& [n, p] : {std::pair<Index, Index>{300, 4}, {45, 80}}) {
    CAPTURE(n, p);
    // Every column measures one thing, of which class 2 has 5 standard deviations more.
    VectorXd common = support::normal_matrix(n, 1, 3);
    std::vector<int> y;
    for (Index i = 0; i < n; ++i) {
      y.push_back(static_cast<int>(i % 3));
      common(i) += i % 3 == 2 ? 5 : 0;
    }
    const MatrixXd whole = common.replicate(1, p) + 0.2 * support::normal_matrix(n, p, 4);
    MatrixXd X = whole;
    for (Index i = 2; i < n; i += 3) X(i, 1) = hole;
    const auto truth = separa::fit_lda(whole, y);
    const auto lda = separa::fit_lda(with_missing(X), y);
    const auto qda = separa::fit_qda(with_missing(X), y);
    CHECK(lda.report().converged);
    CHECK(qda.report().converged);
    CHECK(std::abs(lda.means()(2, 1) - truth.means()(2, 1)) < 0.3);
    CHECK(std::abs(qda.means()(2, 1) - truth.means()(2, 1)) < 2);
    CHECK(std::abs(lda.covariance()(1, 1) / truth.covariance()(1, 1) - 1) < 0.3);
    for (const std::vector<int>& predicted : {lda.predict(whole), qda.predict(whole)}) {
      Index found = 0;
      for (Index i = 2; i < n; i += 3) found += predicted[static_cast<std::size_t>(i)] == 2 ? 1 : 0;
      CHECK(found >= n * 3 / 10);
    }
  }
}

TEST_CASE("with a third of wdbc removed, QDA does not drift to a singular covariance") {
  const auto set = support::load_dataset("wdbc");
  const MatrixXd X = with_holes(set->train.X, 0.3, 17);
  const std::vector<int> y = numbered(set->train.y);
  VectorXd even(X.rows());
  for (Index i = 0; i < X.rows(); ++i) even(i) = i % 2 == 0 ? 1 : 0;
  const auto qda = separa::fit_qda(with_missing(X, {1000, 1e-3}), y, even);
  const std::vector<int> predicted = qda.predict(with_missing(X));
  double errors = 0;
  for (std::size_t i = 1; i < y.size(); i += 2) errors += predicted[i] != y[i] ? 1 : 0;
  CHECK(errors / 284 < 0.095);  // The mean of scikit-learn's IterativeImputer and QDA, over five draws.
}

TEST_CASE("rows without cells count in the priors, but do not make few rows many") {
  const auto [few, labels] = support::gaussian_classes(20, 12, 2, 18);
  MatrixXd X = MatrixXd::Constant(80, 12, hole);
  X.topRows(20) = few;
  std::vector<int> y = labels;
  y.resize(80, 1);
  const auto lda = separa::fit_lda(with_missing(X), y);
  CHECK(lda.priors()(0) == 0.125);
  CHECK(lda.shrinkage() > 0.1);
}

TEST_CASE("holes do not hide a faint direction from ample rows") {
  // Start and end times, where only the duration tells the classes apart.
  MatrixXd X = support::normal_matrix(400, 2, 13);
  std::vector<int> y;
  for (Index i = 0; i < X.rows(); ++i) {
    y.push_back(static_cast<int>(i % 2));
    X(i, 0) = 1.7e9 + 1e6 * X(i, 0);
    X(i, 1) = X(i, 0) + 30 * (X(i, 1) + 10 + 5 * y.back());
  }
  CHECK(error_rate(separa::fit_lda(with_missing(with_holes(X, 0.1, 13)), y).predict(X), y) <= 0.02);
}

TEST_CASE("a hole in another column leaves a faint direction as it was") {
  MatrixXd X = support::normal_matrix(400, 3, 23);
  std::vector<int> y;
  for (Index i = 0; i < X.rows(); ++i) {
    y.push_back(static_cast<int>(i % 2));
    X(i, 0) = 1.7e9 + 1e8 * X(i, 0);
    X(i, 1) += X(i, 0) + 10 + 3 * y.back();
  }
  MatrixXd holed = X;
  holed(5, 2) = hole;
  // Bayes' error is Phi(-1.5), or 6.7%.
  CHECK(error_rate(separa::fit_lda(with_missing(holed), y).predict(X), y) < 0.1);
  CHECK(error_rate(separa::fit_qda(with_missing(holed), y).predict(X), y) < 0.1);
  CHECK(separa::fit_pca(with_missing(holed)).variances().size() == 3);
}

TEST_CASE("with most cells missing, PCA keeps the leading variances") {
  const MatrixXd X =
      MatrixXd(support::normal_matrix(120, 3, 24).lazyProduct(support::normal_matrix(3, 40, 25))) +
      0.5 * support::normal_matrix(120, 40, 26);
  const auto pca = separa::fit_pca(with_missing(with_holes(X, 0.6, 24)));
  CHECK(pca.report().converged);
  CHECK(support::entrywise_error(pca.variances().head(3), separa::fit_pca(X).variances().head(3)) <= 0.1);
}

TEST_CASE("a column of noise or a flag that few rows have does a classifier little harm") {
  std::vector<int> y(400);
  MatrixXd shifts = MatrixXd::Zero(400, 6);
  for (Index i = 1; i < 400; i += 2) {
    y[static_cast<std::size_t>(i)] = 1;
    shifts.row(i).head(5).setConstant(1.5);
  }
  const bool is_flag = GENERATE(false, true);
  double errors = 0;
  for (unsigned seed = 0; seed < 10; ++seed) {
    MatrixXd X = support::normal_matrix(400, 6, seed) + shifts;
    const MatrixXd T = support::normal_matrix(400, 6, 50 + seed) + shifts;
    X.col(5).tail(394).setConstant(hole);
    for (Index i = 0; i < 6 && is_flag; ++i) X(i, 5) = static_cast<double>(i % 2);
    const auto lda = separa::fit_lda(with_missing(X), y);
    CHECK(lda.report().separating_features.empty());
    errors += error_rate(lda.predict(T), y) / 10;
  }
  CHECK(errors < 0.07);  // Bayes' error is Phi(-1.5 sqrt(5) / 2), or 4.7%.
}

TEST_CASE("missing blocks cost as few errors on either side of the wide boundary") {
  // Three smooth factors, and a faint bump that tells the classes apart.
  constexpr Index p = 66;
  MatrixXd shapes(4, p);
  for (Index j = 0; j < p; ++j) {
    const double at = static_cast<double>(j) / p;
    shapes.col(j) << 3, 2 * at, std::sin(5 * at), 0.1 * std::cos(20 * at);
  }
  double errors[2] = {0, 0};
  for (unsigned seed = 0; seed < 3; ++seed) {
    MatrixXd factors = support::normal_matrix(266, 4, seed);
    std::vector<int> y;
    for (Index i = 0; i < factors.rows(); ++i)
      factors(i, 3) += 4 * y.emplace_back(static_cast<int>(i / 2 % 2));
    const MatrixXd all =
        MatrixXd(factors.lazyProduct(shapes)) + 0.02 * support::normal_matrix(266, p, 9 + seed);
    MatrixXd X = all.topRows(p);
    for (Index i = 0; i < p; ++i) X.row(i).segment(i % 2 * 44, 22).setConstant(hole);
    for (const Index fewer : {0, 1}) {
      const auto lda = separa::fit_lda(with_missing(X.topRows(p - fewer)),
                                       std::vector<int>(y.begin(), y.begin() + p - fewer));
      errors[fewer] += error_rate(lda.predict(all.bottomRows(200)), {y.begin() + p, y.end()}) / 3;
    }
  }
  CHECK(errors[0] < 0.06);  // Bayes' error is Phi(-2), or 2.3%.
  CHECK(errors[1] < 0.06);
}

TEST_CASE("a constant column does not change a fit to rows with holes") {
  const auto [full, y] = support::gaussian_classes(40, 64, 2, 27);
  MatrixXd X = MatrixXd::Ones(40, 65);
  X.leftCols(64) = with_holes(full, 0.2, 27);
  MatrixXd T = MatrixXd::Ones(50, 65);
  T.leftCols(64) = support::normal_matrix(50, 64, 28);
  CHECK(absolute_error(separa::fit_lda(with_missing(X), y).predict_proba(T),
                       separa::fit_lda(with_missing(X.leftCols(64)), y).predict_proba(T.leftCols(64))) <=
        1e-6);
}

TEST_CASE("wide PCA makes no component of the rows that have more holes") {
  MatrixXd X = support::normal_matrix(45, 300, 29);
  for (Index i = 0; i < X.rows(); i += 2) X.row(i) += support::normal_matrix(1, 300, 30);
  const VectorXd whole = separa::fit_pca(X).variances();
  X.topRows(15) = with_holes(X.topRows(15), GENERATE(0.5, 0.9), 29);
  CHECK(support::entrywise_error(separa::fit_pca(with_missing(X)).variances().segment(1, 2),
                                 whole.segment(1, 2)) <= 0.2);
}

TEST_CASE("filled holes do not make a classifier sure of noise") {
  std::vector<int> y(30);
  std::fill_n(y.begin(), 15, 1);
  const Index features = GENERATE(24, 150);
  double loss = 0;
  for (unsigned seed = 0; seed < 6; ++seed) {
    const auto lda =
        separa::fit_lda(with_missing(with_holes(support::normal_matrix(30, features, seed), 0.4, seed)), y);
    loss -= lda.predict_log_proba(support::normal_matrix(100, features, 40 + seed)).mean() / 6;
  }
  CHECK(loss < 1.3 * std::log(2.0));  // That of the priors.
}

TEST_CASE("hundreds of holes in a tall row are filled in batches") {
  const MatrixXd X =
      MatrixXd(support::normal_matrix(130, 2, 31).lazyProduct(support::normal_matrix(2, 120, 32))) +
      0.5 * support::normal_matrix(130, 120, 33);
  MatrixXd holed = with_holes(X, 0.02, 31);
  holed.topLeftCorner(10, 100).setConstant(hole);
  const auto pca = separa::fit_pca(with_missing(holed));
  CHECK(pca.report().converged);
  CHECK(support::entrywise_error(pca.variances().head(2), separa::fit_pca(X).variances().head(2)) <= 0.03);
}

TEST_CASE("the report names two columns that share no row, and a saved model keeps them") {
  MatrixXd X = support::normal_matrix(150, 3, 34);
  X.col(0).head(70).setConstant(hole);
  X.col(2).tail(79).setConstant(hole);
  CHECK(separa::fit_pca(with_missing(X)).report().unpaired_features.empty());
  X(70, 2) = hole;
  const auto pca = separa::from_json<separa::Pca<>>(separa::to_json(separa::fit_pca(with_missing(X))));
  CHECK(pca.report().unpaired_features == Columns{0, 2});
  CHECK(separa::summary(pca, {"a", "b", "c"}).find("No row has values in both a and c") != std::string::npos);
}

TEST_CASE("validation with holes equals a refit for each fold") {
  const auto [full, y] = support::gaussian_classes(36, 3, 2, 14);
  const MatrixXd X = with_holes(full, 0.15, 14);
  const auto folds = separa::Folds::stratified(3);
  const Columns fold_of = folds.assign(y);
  const auto refit = [&X, &labels = y](const auto& is_held, const auto& options, const auto& fit) {
    VectorXd weights(X.rows());
    for (Index i = 0; i < X.rows(); ++i) weights(i) = is_held(i) ? 0 : 1;
    return MatrixXd(fit(with_missing(X), labels, weights, options).predict_proba(with_missing(X)));
  };
  const auto in_first = [&](Index i) { return fold_of[static_cast<std::size_t>(i)] == fold_of[0]; };
  const MatrixXd qda =
      refit(in_first, separa::QdaOptions{}, [](const auto&... all) { return separa::fit_qda(all...); });
  CHECK(absolute_error(separa::cross_validate_qda(with_missing(X), y, folds).posteriors.row(0), qda.row(0)) <=
        1e-6);
  const MatrixXd lda = refit([](Index i) { return i == 5; }, separa::LdaOptions{{0.5, 0.5}},
                             [](const auto&... all) { return separa::fit_lda(all...); });
  CHECK(absolute_error(separa::leave_one_out_lda(with_missing(X), y).posteriors.row(5), lda.row(5)) <= 1e-6);

  const auto choice = separa::choose_qda(with_missing(X), y, folds, {{{1, 0}}, {}});
  CHECK(choice.errors[0] == 18);  // A prior of 0 loses one class.
  CHECK(choice.index == 1);

  // A fold leaves at most one value a class in the last column.
  MatrixXd sparse = without(X, {2});
  for (const Index i : {0, 1, 3}) sparse(i, 2) = full(i, 2);
  const MatrixXd two = X.leftCols(2);
  CHECK(absolute_error(separa::cross_validate_qda(with_missing(sparse), y, folds).posteriors.row(1),
                       separa::cross_validate_qda(with_missing(two), y, folds).posteriors.row(1)) <= 1e-6);
}

TEST_CASE("with holes too, a fold that leaves one class predicts that class") {
  const MatrixXd X = with_holes(support::normal_matrix(12, 2, 19), 0.1, 19);
  std::vector<int> y(12);
  y[4] = 1;
  const auto left_out = separa::leave_one_out_lda(with_missing(X), y);
  CHECK(absolute_error(left_out.posteriors.row(4), Eigen::RowVector2d(1, 0)) == 0);
  CHECK(separa::cross_validate_lda(with_missing(X), y, 3).predictions[4] == 0);
}

TEST_CASE("EM gives the same moments whether rows that share holes lie in one block or in several") {
  const auto [full, y] = support::gaussian_classes(45, 40, 3, 20);
  MatrixXd X = full.replicate(80, 1) + support::normal_matrix(45, 40, 20).replicate(80, 1);
  for (Index i = 0; i < X.rows(); ++i) X(i, i % 45 % 7) = hole;
  std::vector<int> labels;
  for (int copy = 0; copy < 80; ++copy) labels.insert(labels.end(), y.begin(), y.end());
  separa::LdaOptions options;
  options.shrinkage = separa::Shrinkage::fixed(0);
  const separa::MissingOptions two_steps{2, 0};
  const auto copies = separa::fit_lda(with_missing(X, two_steps), labels, options);
  const auto weighted =
      separa::fit_lda(with_missing(X.topRows(45), two_steps), y, VectorXd::Constant(45, 80), options);
  CHECK(covariance_error(copies.covariance(), weighted.covariance()) <= 1e-9);
  CHECK(absolute_error(copies.means(), weighted.means()) <= 1e-9);
}

TEST_CASE("the report says how EM ended, and a saved model keeps that") {
  const auto [full, y] = support::gaussian_classes(60, 4, 2, 15);
  const MatrixXd X = with_holes(full, 0.3, 15);
  const auto cut = separa::fit_lda(with_missing(X, {3}), y);
  const auto loaded = separa::from_json<separa::Lda<>>(separa::to_json(cut));
  CHECK(loaded.report().iterations == 3);
  CHECK(!loaded.report().converged);
  CHECK(separa::fit_lda(with_missing(X), y).report().converged);
}

TEST_CASE("a row of almost no weight has almost no say in the holes of wide data") {
  MatrixXd X = with_holes(support::normal_matrix(12, 80, 5), 0.1, 6);
  VectorXd weights = VectorXd::Ones(12);
  weights(0) = 1e-14;
  const VectorXd mean = separa::fit_pca(with_missing(X), weights).mean();
  X.row(0) *= 10;
  CHECK(absolute_error(separa::fit_pca(with_missing(X), weights).mean(), mean) < 1e-5);
}

TEST_CASE("what cannot be estimated from rows with holes is refused by name") {
  const auto sample = support::gaussian_classes(30, 4, 2, 16);
  const std::vector<int>& y = sample.y;
  const auto lda = separa::fit_lda(sample.X, y);
  MatrixXd X = sample.X;
  X(3, 1) = hole;
  CHECK_REFUSED(separa::fit_lda(X, y), not_finite, "row 3, column 1", "with_missing");
  CHECK_REFUSED(lda.predict(X), not_finite, "row 3, column 1", "with_missing");
  CHECK_REFUSED(lda.predict(with_missing(X.leftCols(3))), size_mismatch, "3 columns");
  CHECK_REFUSED(with_missing(X, {0}), invalid_option, "max_iterations");

  X(20, 2) = -std::numeric_limits<double>::infinity();
  CHECK_REFUSED(separa::fit_lda(with_missing(X), y), not_finite, "row 20, column 2", "only NaN");
  CHECK_REFUSED(separa::impute(lda, X), not_finite, "row 20, column 2");
  CHECK_REFUSED(separa::cross_validate_qda(with_missing(X), y), not_finite, "row 20, column 2");

  X.col(2).setConstant(hole);
  CHECK_REFUSED(separa::fit_pca(with_missing(X)), too_few_rows, "column 2 has no values");
  X(0, 2) = 1;
  CHECK_REFUSED(separa::fit_qda(with_missing(X), y), too_few_rows, "column 2 has at most one value");
  X(1, 2) = 2;
  CHECK_REFUSED(separa::fit_lda(with_missing(X), y), too_few_rows,
                "column 2 has at most one value in each class");
  X(2, 2) = 3;
  for (Index i = 1; i < X.rows(); i += 2) X.row(i).setConstant(hole);
  CHECK_REFUSED(separa::fit_lda(with_missing(X), y), too_few_rows, "class 1 has no values in any column");
}

TEST_CASE("a class's one cell does not make a column a separator") {
  support::Sample data = support::gaussian_classes(62, 4, 2, 21);
  data.y[0] = data.y[1] = 2;
  data.X.col(3) = 7 * VectorXd::Unit(62, 0);
  const MatrixXd complete = data.X;
  data.X(1, 3) = hole;
  const auto lda = separa::fit_lda(with_missing(data.X), data.y);
  CHECK(lda.report().separating_features.empty());
  CHECK(lda.predict_log_proba(complete)(1, 2) > -1000);  // A separator would give about -1e8.
}

}  // namespace
}  // namespace missing_test
