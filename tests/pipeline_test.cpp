#include "separa/pipeline.hpp"

#include <sstream>

#include "separa/cross_validation.hpp"
#include "separa/json.hpp"
#include "separa/missing.hpp"
#include "separa/sparse.hpp"
#include "support/compare.hpp"
#include "support/errors.hpp"
#include "support/splits.hpp"

namespace pipeline_test {

using Eigen::Index;
using Eigen::MatrixXd;
using separa::KernelOptions;
using separa::LdaOptions;
using separa::PcaOptions;
using separa::SelectionOptions;
using support::absolute_error;
using support::Sample;
using Steps = std::vector<separa::StepOptions>;
using Linear = separa::Pipeline<separa::Lda<>>;

Linear fit(const Sample& data, const Steps& steps) {
  return separa::fit_pipeline(data.X, data.y, steps, LdaOptions{});
}

/// The rows after steps that are fitted one by one.
MatrixXd by_hand(const Sample& data, const Eigen::VectorXd& weights, const Steps& steps) {
  MatrixXd Z = data.X;
  for (const separa::StepOptions& step : steps) {
    if (const auto* pca = std::get_if<PcaOptions>(&step)) Z = separa::fit_pca(Z, weights, *pca).transform(Z);
    if (const auto* map = std::get_if<KernelOptions>(&step))
      Z = separa::fit_kernel_map(Z, weights, *map).transform(Z);
    if (const auto* selection = std::get_if<SelectionOptions>(&step)) {
      Z = separa::select_features(Z, data.y, weights, *selection).transform(Z);
    }
  }
  return Z;
}

TEST_CASE("a pipeline equals its steps fitted one by one, whether its rows are held or go in blocks") {
  const Index rows = GENERATE(120, 2100);
  const std::vector<Steps> lists{{},
                                 {SelectionOptions{3}, PcaOptions{2}},
                                 {PcaOptions{3}, KernelOptions{8}},
                                 {KernelOptions{8}, PcaOptions{5}, SelectionOptions{3}},
                                 {KernelOptions{8}, KernelOptions{6}}};
  const std::size_t list = GENERATE(0U, 1U, 2U, 3U, 4U);
  CAPTURE(rows, list);
  const Sample data = support::gaussian_classes(rows, 4, 3, 1);
  const Eigen::VectorXd weights = (support::uniform_matrix(rows, 1, 2).array() + 1).round();
  const MatrixXd Z = by_hand(data, weights, lists[list]);
  const auto lda = separa::fit_lda(Z, data.y, weights);
  const Linear pipeline = separa::fit_pipeline(data.X, data.y, weights, lists[list], LdaOptions{});
  CHECK(absolute_error(pipeline.preprocess(data.X), Z) < 1e-8);
  CHECK(absolute_error(pipeline.predict_proba(data.X), lda.predict_proba(Z)) < 1e-8);
  CHECK(pipeline.predict(data.X) == lda.predict(Z));
  const auto quadratic = separa::fit_pipeline(data.X, data.y, weights, lists[list], separa::QdaOptions{});
  CHECK(absolute_error(quadratic.predict_proba(data.X),
                       separa::fit_qda(Z, data.y, weights).predict_proba(Z)) < 1e-8);
}

TEST_CASE("a pipeline has the calls of its classifier, on the raw columns") {
  const Sample data = support::gaussian_classes(60, 4, 3, 2);
  const Linear pipeline = fit(data, {KernelOptions{8}});
  const MatrixXd Z = pipeline.preprocess(data.X);
  const auto& lda = pipeline.classifier();
  CHECK(pipeline.features() == 4);
  CHECK(absolute_error(pipeline.predict_log_proba(data.X), lda.predict_log_proba(Z)) < 1e-10);
  CHECK(absolute_error(pipeline.decision_function(data.X), lda.decision_function(Z)) < 1e-10);
  CHECK(absolute_error(pipeline.mahalanobis(data.X), lda.mahalanobis(Z)) < 1e-10);
  CHECK(absolute_error(pipeline.transform(data.X), lda.transform(Z)) < 1e-10);
  const Eigen::VectorXd x = data.X.row(5);
  CHECK(pipeline.predict_one(x) == lda.predict(Z)[5]);
  CHECK(absolute_error(pipeline.predict_proba_one(x).transpose(), lda.predict_proba(Z).row(5)) < 1e-10);
  CHECK(absolute_error(pipeline.transform_one(x).transpose(), lda.transform(Z).row(5)) < 1e-10);
  CHECK(absolute_error(pipeline.with_priors({0.1, 0.2, 0.7}).predict_proba(data.X),
                       lda.with_priors({0.1, 0.2, 0.7}).predict_proba(Z)) < 1e-10);
  CHECK(absolute_error(pipeline.cast<float>().predict_proba(data.X), lda.predict_proba(Z)) < 1e-4);
  CHECK(pipeline.predict(MatrixXd(0, 4)).empty());
}

TEST_CASE("MDA can end a pipeline") {
  const Sample data = support::gaussian_classes(90, 4, 2, 3);
  const separa::MdaOptions options{{}, 2};
  const MatrixXd Z = separa::fit_pca(data.X, {2}).transform(data.X);
  CHECK(absolute_error(separa::fit_pipeline(data.X, data.y, PcaOptions{2}, options).predict_proba(data.X),
                       separa::fit_mda(Z, data.y, options).predict_proba(Z)) < 1e-10);
}

TEST_CASE("a pipeline takes sparse rows and missing values if its first step does") {
  Sample data = support::gaussian_classes(80, 6, 2, 12);
  data.X = data.X.cwiseMax(0);
  const MatrixXd expected = fit(data, {PcaOptions{3}}).predict_proba(data.X);
  const Eigen::SparseMatrix<double> S = data.X.sparseView();
  CHECK(absolute_error(separa::fit_pipeline(S, data.y, PcaOptions{3}, LdaOptions{}).predict_proba(S),
                       expected) < 1e-9);
  const auto holed = separa::with_missing(data.X);
  CHECK(absolute_error(fit(data, {PcaOptions{3}}).predict_proba(holed), expected) < 1e-9);
  const auto selecting = fit(data, {separa::SelectionOptions{}});
  CHECK(absolute_error(
            separa::fit_pipeline(S, data.y, separa::SelectionOptions{}, LdaOptions{}).predict_proba(S),
            selecting.predict_proba(data.X)) < 1e-9);
  const MatrixXd empty = MatrixXd::Constant(1, 6, std::numeric_limits<double>::quiet_NaN());
  CHECK(absolute_error(selecting.predict_proba(holed), selecting.predict_proba(data.X)) < 1e-12);
  CHECK(absolute_error(selecting.predict_proba(separa::with_missing(empty)), Eigen::RowVector2d(0.5, 0.5)) <
        1e-12);
  CHECK_REFUSED(fit(data, {KernelOptions{}}).predict_proba(holed), invalid_option, "first step");
  CHECK_REFUSED(separa::fit_pipeline(holed, data.y, KernelOptions{}, LdaOptions{}), invalid_option,
                "first step");
}

TEST_CASE("a pipeline without steps takes whatever its classifier takes") {
  Sample data = support::gaussian_classes(80, 4, 2, 14);
  const Eigen::SparseMatrix<double> S = data.X.sparseView();
  const auto lda = separa::fit_lda(data.X, data.y);
  const Linear sparse = separa::fit_pipeline(S, data.y, LdaOptions{});
  CHECK(absolute_error(sparse.predict_proba(S), lda.predict_proba(data.X)) < 1e-9);
  CHECK(absolute_error(sparse.mahalanobis(S), lda.mahalanobis(data.X)) < 1e-9);
  CHECK(sparse.preprocess(S) == data.X);
  data.X(3, 1) = data.X(8, 0) = std::nan("");
  const auto holed = separa::with_missing(data.X);
  CHECK(separa::fit_pipeline(holed, data.y, LdaOptions{}).predict_proba(holed) ==
        separa::fit_lda(holed, data.y).predict_proba(holed));
}

TEST_CASE("an outlier step fits all that follows without the planted rows") {
  Sample data = support::gaussian_classes(200, 4, 2, 15);
  Eigen::VectorXd weights = Eigen::VectorXd::Constant(200, 2);
  weights(2) = 0;
  for (const Index i : {2, 17, 90}) data.X(i, 1) = 1000;
  const Linear robust =
      separa::fit_pipeline(data.X, data.y, weights, separa::OutlierOptions{}, PcaOptions{2}, LdaOptions{});
  CHECK(robust.outliers() == std::vector<Index>{17, 90});
  weights(17) = weights(90) = 0;
  const MatrixXd Z = by_hand(data, weights, {PcaOptions{2}});
  CHECK(absolute_error(robust.predict_proba(data.X), separa::fit_lda(Z, data.y, weights).predict_proba(Z)) <
        1e-9);
  CHECK(separa::from_json<Linear>(separa::to_json(robust)).outliers() == robust.outliers());
  CHECK_THAT(separa::summary(robust), ContainsSubstring("without 2 outliers"));

  data.X(5, 0) = data.X(17, 2) = std::nan("");
  const Steps steps{separa::OutlierOptions{}};
  CHECK(separa::fit_pipeline(separa::with_missing(data.X), data.y, steps, LdaOptions{}).outliers() ==
        std::vector<Index>{2, 17, 90});
}

TEST_CASE("holes in rare flags make no outliers") {
  constexpr Index rows = 400;
  constexpr unsigned draws = 10;
  std::size_t flagged = 0;
  for (unsigned seed = 0; seed < draws; ++seed) {
    Sample data = support::gaussian_classes(rows, 7, 2, seed);
    data.X.rightCols(3) = (support::normal_matrix(rows, 3, 100 + seed).array() > 1.4).cast<double>();
    data.X = (support::normal_matrix(rows, 7, 200 + seed).array() > 1.3).select(std::nan(""), data.X);
    const auto X = separa::with_missing(data.X);
    flagged +=
        separa::fit_pipeline(X, data.y, Steps{separa::OutlierOptions{}}, LdaOptions{}).outliers().size();
  }
  CHECK(flagged <= draws * rows / 500);  // None was planted.
}

TEST_CASE("a PCA step keeps as many components as there are, if that is fewer than was asked") {
  CHECK(fit(support::gaussian_classes(50, 6, 2, 16), {SelectionOptions{2, false, 1}, PcaOptions{4}})
            .classifier()
            .features() == 2);
  CHECK(fit(support::gaussian_classes(8, 20, 2, 17), {PcaOptions{12}}).classifier().features() == 7);
}

TEST_CASE("a parallel analysis step keeps the planted factors") {
  Sample data = support::gaussian_classes(300, 2, 3, 19);
  data.X = 3 * data.X.replicate(1, 6).eval() + support::normal_matrix(300, 12, 20);
  CHECK(fit(data, {separa::ParallelOptions{}}).classifier().features() == 2);
}

TEST_CASE("after a PCA step, the holes say nothing of the class") {
  const auto noise = [](unsigned seed) {  // The first class lacks six in ten of its cells.
    Sample data{support::normal_matrix(200, 6, seed), std::vector<int>(200)};
    const MatrixXd chances = support::normal_matrix(200, 6, seed + 1000);
    for (Index i = 0; i < data.X.size(); ++i) {
      data.y[static_cast<std::size_t>(i % 200)] = static_cast<int>(i % 2);
      if (i % 2 == 0 && chances(i) < 0.25) data.X(i) = std::nan("");
    }
    return data;
  };
  double quadratic = 0;
  double kernel = 0;
  constexpr unsigned seeds = 10;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    const Sample train = noise(seed);
    const Sample test = noise(seed + 100);
    const auto correct = [&](const auto& model) {
      const std::vector<int> labels = model.predict(separa::with_missing(test.X));
      double count = 0;
      for (std::size_t i = 0; i < labels.size(); ++i) count += labels[i] == test.y[i] ? 1 : 0;
      return count / (200 * seeds);
    };
    const auto X = separa::with_missing(train.X);
    quadratic += correct(separa::fit_pipeline(X, train.y, Steps{PcaOptions{4}}, separa::QdaOptions{}));
    kernel +=
        correct(separa::fit_pipeline(X, train.y, Steps{PcaOptions{4}, KernelOptions{20}}, LdaOptions{}));
  }
  CHECK_THAT(quadratic, WithinAbs(0.5, 0.06));
  CHECK_THAT(kernel, WithinAbs(0.5, 0.06));
}

TEST_CASE("after a PCA step of all components, QDA judges a row with holes nearly by its marginal density") {
  // The classes differ in spread alone, so the scores' means given few cells all look like the tight class.
  Sample data{support::normal_matrix(2000, 4, 21), std::vector<int>(2000)};
  data.X.bottomRows(1000) *= 1.5;
  std::fill(data.y.begin() + 1000, data.y.end(), 1);
  const auto model =
      separa::fit_pipeline(data.X, data.y, Steps{PcaOptions{}}, separa::QdaOptions{}).with_priors({0.3, 0.7});
  MatrixXd T = MatrixXd::Constant(71, 4, std::nan(""));
  T.col(0).head(69) = Eigen::VectorXd::LinSpaced(69, -2, 2);
  T.row(69) = data.X.row(0);
  const MatrixXd posteriors = model.predict_proba(separa::with_missing(T));
  for (Index i = 0; i < 69; ++i) {
    const double odds = 0.3 / 0.7 * 1.5 * std::exp(-T(i, 0) * T(i, 0) * (1 - 1 / 2.25) / 2);
    CHECK_THAT(posteriors(i, 0), WithinAbs(odds / (1 + odds), 0.1));  // The means would be off by 0.3.
  }
  CHECK(absolute_error(posteriors.row(69), model.predict_proba(data.X.topRows(1))) < 1e-12);
  CHECK_THAT(posteriors(70, 0), WithinAbs(0.3, 1e-12));
  CHECK(absolute_error(model.predict_proba_one(separa::with_missing(T.row(66))).transpose(),
                       posteriors.row(66)) < 1e-12);
  CHECK(model.with_priors({0, 1}).predict(separa::with_missing(T)) == std::vector<int>(71, 1));
}

Eigen::VectorXd shares_of(const std::vector<separa::RankedFeature>& ranking) {
  Eigen::VectorXd shares(static_cast<Index>(ranking.size()));
  for (const auto [feature, share] : ranking) shares(feature) = share;
  return shares;
}

TEST_CASE("a linear pipeline ranks the raw columns") {
  Sample data = support::gaussian_classes(400, 5, 3, 22);
  data.X = data.X * support::random_units(5, 2, 1).asDiagonal();
  const Steps all{PcaOptions{{}, {}, GENERATE(false, true), GENERATE(false, true)}};
  CHECK(absolute_error(shares_of(rank_features(fit(data, all))),
                       shares_of(rank_features(separa::fit_lda(data.X, data.y)))) < 1e-7);
  CHECK(absolute_error(
            shares_of(rank_features(separa::fit_pipeline(data.X, data.y, all, separa::QdaOptions{}))),
            shares_of(rank_features(separa::fit_qda(data.X, data.y)))) < 1e-7);

  const Linear selecting = fit(data, {SelectionOptions{3, false, 1}});
  Eigen::VectorXd expected = Eigen::VectorXd::Zero(5);
  expected(std::get<separa::Selection>(selecting.steps()[0]).features()) =
      shares_of(rank_features(selecting.classifier()));
  CHECK(absolute_error(shares_of(rank_features(selecting)), expected) < 1e-10);
  CHECK_REFUSED(rank_features(fit(data, {KernelOptions{5}})), invalid_option, "no ranking");
}

TEST_CASE("through a few components, the columns that carry the signal rank first") {
  Sample data{support::normal_matrix(300, 40, 23), std::vector<int>(300)};
  std::fill(data.y.begin() + 150, data.y.end(), 1);
  data.X.bottomLeftCorner(150, 4).array() += 2;
  CHECK(shares_of(rank_features(fit(data, {PcaOptions{3}}))).head(4).sum() > 0.8);
}

TEST_CASE("a selection and a kernel map transform one observation") {
  const Sample data = support::gaussian_classes(60, 4, 2, 24);
  const separa::Selection selection = separa::select_features(data.X, data.y, {2, false, 1});
  const Eigen::VectorXd x = data.X.row(7);
  const Eigen::VectorXd chosen = x(selection.features());
  CHECK(selection.transform_one(std::vector<double>(x.begin(), x.end())) == chosen);
  CHECK(selection.transform_one(Eigen::SparseVector<double>(x.sparseView())) == chosen);
  const auto map = separa::fit_kernel_map(data.X, KernelOptions{5});
  Eigen::RowVectorXd z(map.outputs());
  map.transform_one(x, z);
  CHECK(absolute_error(z, map.transform(data.X).row(7)) < 1e-12);
  CHECK_REFUSED(map.transform_one(chosen), size_mismatch, "2 columns where 4");
}

TEST_CASE("a pipeline has not converged if a step has not") {
  Sample data = support::gaussian_classes(80, 5, 2, 18);
  for (Index i = 0; i < 80; ++i) data.X(i, i % 5) = std::nan("");
  const Steps steps{PcaOptions{2}};
  CHECK(separa::fit_pipeline(separa::with_missing(data.X), data.y, steps, LdaOptions{}).report().converged);
  CHECK_FALSE(separa::fit_pipeline(separa::with_missing(data.X, {1, 0}), data.y, steps, LdaOptions{})
                  .report()
                  .converged);
}

TEST_CASE("a pipeline writes one row's results to the caller's vector") {
  const Sample data = support::gaussian_classes(60, 6, 3, 13);
  const auto model = fit(data, {PcaOptions{3}});
  const MatrixXd Z = model.preprocess(data.X.row(4));
  Eigen::Vector3d posteriors;
  Eigen::Vector2d scores;
  model.predict_proba_one(data.X.row(4), posteriors);
  model.transform_one(data.X.row(4), scores);
  CHECK(absolute_error(posteriors, model.classifier().predict_proba_one(Z)) < 1e-12);
  CHECK(absolute_error(scores, model.classifier().transform_one(Z)) < 1e-12);
  CHECK_REFUSED(model.transform_one(data.X.row(4), posteriors), size_mismatch, "the scores");
}

TEST_CASE("the coefficients of linear steps score the raw columns as the pipeline does") {
  Sample data = support::gaussian_classes(80, 7, 3, 4);
  data.X = (data.X.array() + 5).matrix() * support::random_units(7, 2, 1).asDiagonal();
  const Linear pipeline = fit(data, {SelectionOptions{5, false, 1}, PcaOptions{3, {}, true, true}});
  CHECK(pipeline.is_linear());
  const MatrixXd scores =
      data.X.lazyProduct(pipeline.coefficients()).rowwise() + pipeline.intercepts().transpose();
  const MatrixXd logs = pipeline.predict_log_proba(data.X);
  CHECK(absolute_error(scores.colwise() - scores.col(0), logs.colwise() - logs.col(0)) < 1e-10);
  const MatrixXd centered = data.X.rowwise() - data.X.colwise().mean();
  CHECK(absolute_error(centered.lazyProduct(pipeline.directions()), pipeline.transform(data.X)) < 1e-10);
  const Linear curved = fit(data, {KernelOptions{}});
  CHECK_FALSE(curved.is_linear());
  CHECK_REFUSED(curved.coefficients(), invalid_option, "not linear");
}

TEST_CASE("validation fits every step in each fold, so selection on noise scores at chance") {
  const auto error_rate = [](const Sample& data, const Steps& steps) {
    return separa::cross_validate(data.X, data.y, 5,
                                  [&](const MatrixXd& rows, const std::vector<int>& labels) {
                                    return fit({rows, labels}, steps);
                                  })
        .error_rate();
  };
  const Sample noise = support::gaussian_classes(100, 400, 2, 5, 0);
  CHECK_THAT(error_rate(noise, {SelectionOptions{10}}), WithinAbs(0.5, 0.15));  // 3 standard errors.
  const Sample leaked{separa::select_features(noise.X, noise.y, {10}).transform(noise.X), noise.y};
  CHECK(error_rate(leaked, {}) < 0.25);
  // With all components, PCA changes nothing.
  const Sample data = support::gaussian_classes(100, 4, 3, 6);
  CHECK(error_rate(data, {PcaOptions{}}) == separa::cross_validate_lda(data.X, data.y, 5).error_rate());
}

TEST_CASE("features that were selected from noise do not make a pipeline sure") {
  const auto excess_loss = [](const auto& last) {
    double sum = 0;
    for (unsigned seed = 0; seed < 8; ++seed) {
      const Sample noise = support::gaussian_classes(40, 100, 2, seed, 0);
      const auto pipeline = separa::fit_pipeline(noise.X, noise.y, SelectionOptions{}, last);
      sum -= pipeline.predict_log_proba(support::normal_matrix(50, 100, 100 + seed)).mean();
    }
    return sum / 8 - std::log(2);  // Over that of a coin.
  };
  CHECK(excess_loss(LdaOptions{}) < 0.1);
  CHECK(excess_loss(separa::QdaOptions{}) < 0.1);
  LdaOptions plain;
  plain.shrinkage = separa::Shrinkage::none();
  CHECK(excess_loss(plain) > 2);
}

TEST_CASE("rare flags that were selected until they separate the classes are not taken at their word") {
  const auto flags = [](unsigned seed) -> MatrixXd {
    return (support::normal_matrix(30, 300, seed).array() > 1.5).cast<double>();
  };
  const std::vector<int> y = support::gaussian_classes(30, 1, 2, 0).y;
  for (unsigned seed = 0; seed < 5; ++seed) {
    const Linear pipeline = fit({flags(seed), y}, {SelectionOptions{25}});
    CHECK(pipeline.report().separating_directions == 0);
    CHECK(-pipeline.predict_log_proba(flags(100 + seed)).mean() < 1);  // A coin's is 0.69.
  }
}

TEST_CASE("a selection of real signal stays sure, and its scale is the same for weights, copies and priors") {
  const auto draw = [](unsigned seed) {
    Sample data{support::normal_matrix(60, 80, seed), std::vector<int>(60)};
    std::fill(data.y.begin(), data.y.begin() + 30, 1);
    data.X.topLeftCorner(30, 2).array() += 4;
    return data;
  };
  const Sample data = draw(1);
  const Steps steps{SelectionOptions{4}};
  const Linear pipeline = fit(data, steps);
  CHECK(pipeline.predict_proba(draw(2).X).topRows(30).col(1).mean() > 0.9);
  const Eigen::SparseMatrix<double> S = data.X.sparseView();
  const double scale = pipeline.report().score_scale;
  CHECK_THAT(separa::fit_pipeline(S, data.y, steps, LdaOptions{}).report().score_scale,
             WithinRel(scale, 1e-6));
  LdaOptions one_class;
  one_class.priors = {0, 1};
  CHECK(separa::fit_pipeline(data.X, data.y, steps, one_class).report().score_scale == scale);

  Sample twice{data.X.replicate(2, 1), data.y};
  twice.y.insert(twice.y.end(), data.y.begin(), data.y.end());
  const Linear weighted =
      separa::fit_pipeline(data.X, data.y, std::vector<double>(60, 2), steps, LdaOptions{});
  CHECK(absolute_error(fit(twice, steps).predict_proba(data.X), weighted.predict_proba(data.X)) < 1e-6);
  const auto loaded = separa::from_json<Linear>(separa::to_json(pipeline));
  CHECK(absolute_error(loaded.predict_proba(data.X), pipeline.predict_proba(data.X)) < 1e-9);
}

TEST_CASE("the allowance for a selection scales all log odds alike, so it changes no label") {
  Sample data = support::gaussian_classes(40, 12, 4, 3);
  for (int& label : data.y) label = std::min(label, 2);  // Unequal priors.
  const auto lda = separa::fit_lda(data.X, data.y);
  auto fitted = separa::detail::Access::fitted(lda);
  fitted.estimate = separa::detail::recalibrated(*fitted.estimate, {0.25, 40});
  const auto log_odds = [&data](const separa::Lda<>& model) -> MatrixXd {
    const MatrixXd logs = model.predict_log_proba(data.X);
    return logs.colwise() - logs.col(0);
  };
  CHECK(absolute_error(log_odds(separa::detail::Access::make<separa::Lda<>>(fitted)), 0.25 * log_odds(lda)) <
        1e-10);
}

TEST_CASE("a pipeline keeps the best feature where none passes the test") {
  const Sample noise = support::gaussian_classes(40, 3, 2, 7, 0);
  const SelectionOptions strict{{}, true, 1e-9};
  CHECK(separa::select_features(noise.X, noise.y, strict).features().empty());
  CHECK(fit(noise, {strict}).classifier().features() == 1);
}

TEST_CASE("a faint component is handed on only if the classes differ along it") {
  Sample data = support::gaussian_classes(90, 3, 2, 10);
  data.X.col(2) = data.X.col(0) - data.X.col(1) + 1e-6 * support::normal_matrix(90, 1, 11);
  CHECK(fit(data, {PcaOptions{}}).classifier().features() == 2);
  for (Index i = 1; i < 90; i += 2) data.X(i, 2) += 1e-5;
  CHECK(support::percent_wrong(fit(data, {PcaOptions{}}), data) == 0);
}

TEST_CASE("faint components are also dropped where mapped rows go a block at a time") {
  Sample data = support::gaussian_classes(2100, 3, 2, 12);
  data.X = (data.X.array() > 0).cast<double>();  // Eight points, and a little rounding about each.
  data.X += 1e-5 * support::normal_matrix(2100, 3, 13);
  const KernelOptions kernel{100};
  const Sample mapped{separa::fit_kernel_map(data.X, kernel).transform(data.X), data.y};
  const Index sound = fit(mapped, {PcaOptions{}}).classifier().features();
  REQUIRE(sound < separa::fit_pca(mapped.X).variances().size());
  CHECK(fit(data, {kernel, PcaOptions{}}).classifier().features() == sound);
}

TEST_CASE("a pipeline prints each step, with the names that reach it") {
  const support::Table iris = support::load_dataset("iris")->train;
  const auto pipeline =
      separa::fit_pipeline(iris.X, iris.y, SelectionOptions{2}, KernelOptions{5}, LdaOptions{});
  CHECK_THAT(separa::summary(pipeline, {"a", "b", "c", "d"}),
             ContainsSubstring("Step 1. Selection") && ContainsSubstring("\nc  ") &&
                 ContainsSubstring("Step 2. Gaussian kernel map: 2 features") && ContainsSubstring("\nK1  "));
  std::ostringstream text;
  text << pipeline;
  CHECK(text.str() == separa::summary(pipeline));
  Sample labeled{iris.X, std::vector<int>(150)};
  std::fill_n(labeled.y.begin(), 50, 1);
  CHECK(fit(labeled, {SelectionOptions{1}}).preprocessed_names({"a", "b", "c", "d"}) ==
        std::vector<std::string>{"c"});
}

TEST_CASE("a pipeline is saved as one file, and loads without knowledge of its steps") {
  const Sample data = support::gaussian_classes(90, 5, 3, 8);
  const Linear pipeline = fit(data, {SelectionOptions{4, true, 1, 1}, KernelOptions{12}, PcaOptions{4}});
  std::stringstream file;
  separa::save(pipeline, file, {/*covariance=*/true});
  const auto loaded = separa::load<Linear>(file);
  CHECK(loaded.predict_proba(data.X) == pipeline.predict_proba(data.X));
  CHECK(separa::summary(loaded) == separa::summary(pipeline));

  const auto& selection = std::get<separa::Selection>(pipeline.steps()[0]);
  CHECK(separa::from_json<separa::Selection>(separa::to_json(selection)).features() == selection.features());
  nlohmann::json inflated = separa::to_json(selection);
  inflated["features"] = 1 << 30;
  CHECK_REFUSED(separa::from_json<separa::Selection>(inflated), bad_file, "at most 16,777,216");
  const auto& map = std::get<separa::KernelMap<>>(pipeline.steps()[1]);
  CHECK(separa::from_json<separa::KernelMap<>>(separa::to_json(map)).landmarks() == map.landmarks());

  const auto damaged = [document = separa::to_json(pipeline)](const char* pointer,
                                                              const nlohmann::json& value) {
    nlohmann::json changed = document;
    changed[nlohmann::json::json_pointer(pointer)] = value;
    return separa::from_json<Linear>(changed);
  };
  CHECK_REFUSED(damaged("/steps/0/steps/0/feature", 5), bad_file, "steps[0].steps");
  CHECK_REFUSED(damaged("/steps/0/steps/1/entered", false), bad_file, "steps[0].steps");
  CHECK_REFUSED(damaged("/steps/1/type", "lda"), bad_file, "steps[1].type");
  CHECK_REFUSED(damaged("/steps/1/landmarks", nlohmann::json::array()), bad_file, "steps[1].landmarks");
  CHECK_REFUSED(damaged("/steps/2/features", 3), bad_file, "steps[2].features");
  CHECK_REFUSED(damaged("/steps", nlohmann::json::array()), bad_file, "classifier.features");
}

TEST_CASE("a pipeline refuses bad input by its raw row and column") {
  Sample data = support::gaussian_classes(2100, 3, 2, 9);
  const Linear pipeline = fit(data, {KernelOptions{4}});
  CHECK_REFUSED(pipeline.predict(MatrixXd(data.X.leftCols(2))), size_mismatch, "2 columns where 3");
  CHECK_REFUSED(fit({data.X, {0, 1}}, {PcaOptions{}}), size_mismatch, "2100 rows but 2 labels");
  CHECK_REFUSED(fit({MatrixXd::Ones(2100, 3), data.y}, {PcaOptions{}}), singular, "all rows are equal");
  CHECK_REFUSED(fit(data, Steps(17)), too_large, "16 steps");
  CHECK_REFUSED(Linear({separa::fit_pca(data.X, {1})}, pipeline.classifier()), size_mismatch,
                "gives 1 columns");
  data.X(2090, 2) = std::nan("");
  CHECK_REFUSED(pipeline.predict(data.X), not_finite, "row 2090, column 2");
}

}  // namespace pipeline_test
