// Classifiers with more features than degrees of freedom, against the dense p x p formulas.
#include "support/errors.hpp"
#include "support/trials.hpp"

namespace wide_test {

using namespace support;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using separa::Shrinkage;
using textbook::Real;

/// Each row less its class mean, with every column scaled to a mean square of 1.
textbook::Matrix standardized_residuals(const Sample& train, const textbook::Classes& classes) {
  const textbook::Matrix residuals =
      train.X.cast<Real>() - classes.means(train.y, Eigen::seqN(0, train.X.cols()));
  return residuals.colwise().normalized() * std::sqrt(classes.counts.sum());
}

/// Ledoit and Wolf's intensity or, for moments, that of OAS.
Real intensity(const Sample& train, const textbook::Classes& classes, bool oas) {
  const textbook::Matrix z = standardized_residuals(train, classes);
  const auto n = static_cast<Real>(z.rows());
  const auto p = static_cast<Real>(z.cols());
  const textbook::Matrix correlations = z.transpose().lazyProduct(z) / n;
  const Real distance = (correlations - textbook::Matrix::Identity(z.cols(), z.cols())).squaredNorm();
  Real error = 0;
  for (Index i = 0; i < z.rows(); ++i) {
    error += (z.row(i).transpose().lazyProduct(z.row(i)) - correlations).squaredNorm() / (n * n);
  }
  if (oas) error = (correlations.squaredNorm() + p * p) / (n + 1);
  return std::min<Real>(error / distance, 1);
}

/// A default QDA chooses each class's pooling, and reports it.
textbook::Matrix dense_posteriors(Model model, const MatrixXd& test, const textbook::Classes& classes,
                                  const separa::FitReport& report) {
  std::vector<textbook::Matrix> covariances{classes.pooled()};
  if (model == Model::qda) covariances = classes.covariances();
  for (std::size_t k = 0; k < covariances.size(); ++k) {
    const Real pooling = model == Model::qda ? report.pooling[k] : 1;
    covariances[k] = textbook::shrunk((1 - pooling) * covariances[k] + pooling * classes.pooled(),
                                      report.shrinkage, classes.pooled());
  }
  return reported_posteriors(test, classes, covariances, report);
}

TEST_CASE("a default fit to too few rows is the model that it reports, in any units", "[wide]") {
  for_each_trial(
      all_routes,
      [](Trial& trial) {
        Sample train = trial.wide();
        if (trial.between(0, 1) == 1) {  // Copies of rows and of columns.
          train.X.row(trial.classes) = train.X.row(0);
          train.X.col(1) = train.X.col(0);
        }
        const textbook::Classes classes = textbook::summarize(train.X, train.y);
        const int decades = trial.one_of({0, 6, trial.route.single ? 25 : 140});
        const VectorXd units = random_units(train.X.cols(), decades, trial.seed());
        const double offset = decades == 0 ? trial.route.pick(1e9, 1e3) : 0;
        const auto moved = [&](const MatrixXd& X) -> MatrixXd {
          return (X * units.asDiagonal()).array() + offset;
        };
        CAPTURE(decades);
        for_each_model(
            trial, {moved(train.X), train.y}, moved(trial.test), {},
            [&](Model model, const Classification& got) {
              const separa::FitReport plain = classify(model, trial.route, train, trial.test).report;
              CHECK(plain.shrinkage > 0);
              if (!plain.rare_features.empty()) return;  // Copies have left a class with two rows.
              CHECK(absolute_error(got.posteriors, dense_posteriors(model, trial.test, classes, plain)) <=
                    trial.route.pick(1e-9 + 1e-15 * offset, 1e-4));
            });
      },
      3);
}

TEST_CASE("a fixed shrinkage gives the dense formula, from the slightest to the diagonal", "[wide]") {
  for_each_trial(
      all_routes,
      [](Trial& trial) {
        const Sample train = trial.wide();
        const textbook::Classes classes = textbook::summarize(train.X, train.y);
        const double amount = std::pow(0.1, trial.one_of({0, 1, 3, 6}));
        Choices choices;
        choices.shrinkage = Shrinkage::fixed(amount);
        CAPTURE(amount);
        for_each_model(trial, train, trial.test, choices, [&](Model model, const Classification& got) {
          std::vector<textbook::Matrix> covariances{classes.pooled()};
          if (model == Model::qda) covariances = classes.covariances();
          for (textbook::Matrix& covariance : covariances)
            covariance = textbook::shrunk(covariance, amount, classes.pooled());
          CHECK(relative_error(got.log_posteriors, textbook::log_posteriors(trial.test, classes.means,
                                                                            covariances, classes.priors())) <=
                trial.route.pick(1e-7, 1e-4));
        });
      },
      3);
}

TEST_CASE("without shrinkage, wide LDA is the pseudo-inverse on standardized features", "[wide]") {
  for_each_trial(all_routes, [](Trial& trial) {
    Sample train = trial.wide();
    const int copies = trial.between(0, 1);
    if (copies == 1) train.X.row(trial.classes) = train.X.row(0);
    const textbook::Classes classes = textbook::summarize(train.X, train.y);
    const Index rank = train.X.rows() - trial.classes - copies;

    // The pseudo-inverse is the ordinary inverse within the span of the standardized residuals.
    const textbook::Matrix z = standardized_residuals(train, classes);
    const textbook::Matrix span =
        z.transpose().lazyProduct(textbook::right_axes(z.transpose()).vectors.leftCols(rank));
    const MatrixXd basis = Doubles(classes.within.diagonal().cwiseSqrt().cwiseInverse().asDiagonal() * span);
    const auto expected = textbook_posteriors(Model::lda, {train.X * basis, train.y}, trial.test * basis);

    const VectorXd units = random_units(train.X.cols(), trial.one_of({0, 6}), trial.seed());
    const double offset = trial.one_of({0, 16});
    const auto moved = [&](const MatrixXd& X) -> MatrixXd {
      return (X.array() + offset).matrix() * units.asDiagonal();
    };
    Choices choices;
    choices.shrinkage = Shrinkage::none();
    CAPTURE(train.X.rows(), train.X.cols(), copies);
    const Classification got =
        classify(Model::lda, trial.route, {moved(train.X), train.y}, moved(trial.test), choices);
    CHECK(got.report.rank == rank);
    CHECK(absolute_error(got.posteriors, expected) <= trial.route.pick(1e-8, 2e-3));
  });
}

TEST_CASE("unshrunk wide QDA does not depend on the units", "[wide]") {
  for_each_trial(
      all_routes,
      [](Trial& trial) {
        const Sample train = trial.wide();
        const VectorXd units = random_units(train.X.cols(), 6, trial.seed());
        Choices choices;
        choices.shrinkage = Shrinkage::none();
        CAPTURE(train.X.rows(), train.X.cols());
        const Classification plain = classify(Model::qda, {}, train, trial.test, choices);
        const Classification scaled =
            classify(Model::qda, trial.route, {train.X * units.asDiagonal(), train.y},
                     trial.test * units.asDiagonal(), choices);
        CHECK(absolute_error(scaled.posteriors, plain.posteriors) <= trial.route.pick(1e-8, 2e-3));
      },
      3);
}

TEST_CASE("wide data ignore constant columns and keep a separating one", "[wide]") {
  for_each_trial(
      all_routes,
      [](Trial& trial) {
        const Sample train = trial.wide();
        const auto padded = [&](const MatrixXd& X) {
          return beside(X, MatrixXd::Constant(X.rows(), 40, 0.1));
        };
        const textbook::Classes classes = textbook::summarize(train.X, train.y);
        for_each_model(trial, {padded(train.X), train.y}, padded(trial.test), {},
                       [&](Model model, const Classification& got) {
                         CHECK(got.report.ignored_features.size() == 40);
                         CHECK(absolute_error(got.posteriors,
                                              dense_posteriors(model, trial.test, classes, got.report)) <=
                               trial.route.pick(1e-10, 1e-4));
                         // The amounts repeat only to epsilon over the least ridge that is tried, 1e-8.
                         CHECK(absolute_error(got.posteriors,
                                              classify(model, trial.route, train, trial.test).posteriors) <=
                               trial.route.pick(1e-8, 1e-4));
                       });

        const auto marked = [&](const MatrixXd& X) {
          return beside(X, VectorXd::NullaryExpr(X.rows(), [&](Index i) {
                          return 0.1 * static_cast<double>(i % trial.classes);
                        }));
        };
        for_each_model(trial, {marked(train.X), train.y}, marked(trial.test), {},
                       [&](Model, const Classification& got) {
                         CHECK(got.report.separating_features == std::vector<Index>{train.X.cols()});
                         CHECK(std::equal(got.labels.begin(), got.labels.end(), train.y.begin()));
                       });
      },
      2);
}

TEST_CASE("tall data padded with constants until they are wide keep their textbook posteriors", "[wide]") {
  for_each_trial(
      row_routes,
      [](Trial& trial) {
        const int features = trial.between(1, 6);
        trial.classes = trial.between(2, 3);
        const Sample train = gaussian_classes(trial.classes * 70, features, trial.classes, trial.seed());
        const MatrixXd padded =
            beside(beside(train.X, train.X.rowwise().sum()), MatrixXd::Ones(train.X.rows(), 300));
        for_each_model(trial, {padded, train.y}, padded, {}, [&](Model model, const Classification& got) {
          CHECK(got.report.shrinkage == 0);
          CHECK(got.report.rank == features);
          CHECK(absolute_error(got.posteriors, textbook_posteriors(model, train, train.X)) <=
                trial.route.pick(1e-10, 1e-4));
        });
      },
      3);
}

TEST_CASE("the estimated intensities follow their formulas on tall data too", "[wide]") {
  for_each_trial(
      row_routes,
      [](Trial& trial) {
        const Sample train = trial.tall(2);
        const textbook::Classes classes = textbook::summarize(train.X, train.y);
        const bool oas = trial.between(0, 1) == 1;
        Choices choices;
        choices.shrinkage = oas ? Shrinkage::oas() : Shrinkage::ledoit_wolf();
        const Real amount = intensity(train, classes, oas);
        const Classification got = classify(Model::lda, trial.route, train, trial.test, choices);
        CHECK_THAT(got.report.shrinkage,
                   WithinAbs(static_cast<double>(amount), trial.route.pick(1e-11, 1e-4)));
        CHECK(absolute_error(got.posteriors, textbook::lda_posteriors(trial.test, classes, amount)) <=
              trial.route.pick(1e-10, 1e-4));
      },
      3);
}

}  // namespace wide_test
