// Each kind of hard input for the classifiers, at many sizes, against the textbook on an easy equivalent.
#include <separa/lda.hpp>

#include "support/errors.hpp"
#include "support/trials.hpp"

namespace hard_data_test {

using namespace support;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Every model must give, on the hard data, the textbook's posteriors on the easy data.
void check_equivalent(const Trial& trial, const Sample& easy, const MatrixXd& hard, const MatrixXd& hard_test,
                      double tolerance) {
  for_each_model(trial, {hard, easy.y}, hard_test, {}, [&](Model model, const Classification& got) {
    CHECK(got.report.rank == easy.X.cols());
    CHECK(got.report.separating_features.empty());
    CHECK(got.report.separating_directions == 0);
    CHECK(absolute_error(got.posteriors, textbook_posteriors(model, easy, trial.test)) <= tolerance);
  });
}

TEST_CASE("posteriors are the textbook's on ordinary data, with no second look", "[hard]") {
  for_each_trial(all_routes, [](Trial& trial) {
    const Sample train = trial.tall();
    for_each_model(trial, train, trial.test, {}, [&](Model model, const Classification& got) {
      CHECK(absolute_error(got.posteriors, textbook_posteriors(model, train, trial.test)) <=
            trial.route.pick(1e-11, 1e-4));
      CHECK_FALSE(got.report.second_look);
    });
  });
}

TEST_CASE("posteriors do not depend on a huge offset", "[hard]") {
  for_each_trial(all_routes, [](Trial& trial) {
    Sample train = trial.tall();
    const double size = std::pow(10.0, trial.between(2, trial.route.single ? 5 : 12));
    const Eigen::RowVectorXd offset =
        (size * uniform_matrix(1, train.X.cols(), trial.seed())).array().round();
    const MatrixXd hard = trial.route.rounded(train.X.rowwise() + offset);
    const MatrixXd hard_test = trial.route.rounded(trial.test.rowwise() + offset);
    train.X = hard.rowwise() - offset;
    trial.test = hard_test.rowwise() - offset;
    CAPTURE(size);
    check_equivalent(trial, train, hard, hard_test,
                     trial.route.pick(1e-10, 1e-4) + trial.route.fast_math_error(size));
  });
}

TEST_CASE("posteriors do not depend on the features' units, to the ends of the scalar's range", "[hard]") {
  for_each_trial(all_routes, [](Trial& trial) {
    const Sample train = trial.tall();
    const int decades = trial.route.single ? trial.one_of({6, 15, 30}) : trial.one_of({6, 50, 150});
    VectorXd units = random_units(train.X.cols(), decades, trial.seed());
    units(0) = std::pow(10.0, trial.one_of({-decades, decades}));
    CAPTURE(decades, units(0));
    check_equivalent(trial, train, train.X * units.asDiagonal(), trial.test * units.asDiagonal(),
                     trial.route.pick(1e-11, 1e-4));
  });
}

TEST_CASE("a signal in the tiny difference of two features is kept", "[hard]") {
  for_each_trial(all_routes, [](Trial& trial) {
    Sample train = trial.tall(2);
    // With a power of 2, the hard data are exact. Moments hold only half the digits of the rows.
    const int bits = trial.between(8, trial.route.single ? 10 : trial.route.streamed ? 16 : 36);
    const double gap = std::ldexp(1.0, -bits);
    const Index last = train.X.cols() - 1;
    for (Index i = 0; i < train.X.rows(); i += trial.classes) train.X(i, last) += 12;
    for (Index i = 0; i < trial.test.rows(); ++i) trial.test(i, last) += 6;
    const auto blend = [&](MatrixXd X) {
      X.col(last) = X.col(0) + gap * X.col(last);
      return X;
    };
    CAPTURE(bits);
    const double error = trial.route.streamed ? 1e-13 / (gap * gap) : 1e-9 + 1e-13 / gap;
    check_equivalent(trial, train, blend(train.X), blend(trial.test), trial.route.pick(error, 2e-3));
  });
}

TEST_CASE("a faint signal in floats is kept among many strongly correlated features", "[hard]") {
  for_each_trial(
      {{true, false}, {true, true}},
      [](Trial& trial) {
        trial.classes = 2;
        Sample train = gaussian_classes(trial.one_of({300, 3000}), trial.between(10, 40), 2, trial.seed(), 3);
        const Index last = train.X.cols() - 1;
        for (Index i = 0; i < train.X.rows(); i += 2) train.X(i, last) += 3;
        MatrixXd hard = trial.route.rounded((train.X / 16).colwise() + train.X.col(1));
        hard.col(last) = trial.route.rounded(hard.col(0) + 0x1p-15 * train.X.col(last));
        train.X = beside(hard.leftCols(last), 0x1p15 * (hard.col(last) - hard.col(0)));
        trial.test = train.X.topRows(20);
        check_equivalent(trial, train, hard, hard.topRows(20), 2e-2);  // Scoring in float costs 2^15 epsilon.
      },
      3);
}

TEST_CASE("constant and dependent columns change no posterior", "[hard]") {
  for_each_trial(all_routes, [](Trial& trial) {
    const Sample train = trial.tall();
    const Index p = train.X.cols();
    // Copies, sums and combinations that rounding makes inexact, in other units and at other origins.
    MatrixXd mix = normal_matrix(p, trial.between(1, 6), trial.seed());
    mix.col(0) = VectorXd::Unit(p, 0);
    if (trial.between(0, 1) == 0) mix = mix.array().round();
    const Eigen::RowVectorXd origins = trial.one_of({0, 1, 20}) * normal_matrix(1, mix.cols(), trial.seed());
    const VectorXd units = random_units(mix.cols(), trial.one_of({0, 6}), trial.seed());
    const double constant = 0.1 * trial.one_of({0, 1, -7, 1'000'000'007});
    const auto padded = [&](const MatrixXd& X) {
      const MatrixXd dependent = ((X * mix).rowwise() + origins) * units.asDiagonal();
      return beside(beside(MatrixXd::Constant(X.rows(), 1, constant), dependent), X);
    };
    check_equivalent(trial, train, padded(train.X), padded(trial.test), trial.route.pick(1e-9, 2e-4));
  });
}

TEST_CASE("a column that is constant but for its last bit is ignored", "[hard]") {
  for_each_trial(all_routes, [](Trial& trial) {
    const Sample train = trial.tall();
    const auto padded = [&](const MatrixXd& X) {
      const MatrixXd flicker = uniform_matrix(X.rows(), 1, trial.seed()).array().round();
      return beside(X, 1 + trial.route.pick(0x1p-52, 0x1p-23) * flicker.array());
    };
    const MatrixXd hard = padded(train.X);
    check_equivalent(trial, train, hard, padded(trial.test), trial.route.pick(1e-11, 1e-4));
  });
}

/// The textbook's posteriors among the classes that share the level of each row's own class.
textbook::Matrix among_equal_levels(textbook::Matrix posteriors, const VectorXd& levels) {
  for (Index i = 0; i < posteriors.rows(); ++i) {
    for (Index k = 0; k < levels.size(); ++k) {
      if (levels(k) != levels(i % levels.size())) posteriors(i, k) = 0;
    }
    posteriors.row(i) /= posteriors.row(i).sum();
  }
  return posteriors;
}

TEST_CASE("a separating feature or direction decides, and the other features break its ties", "[hard]") {
  for_each_trial(
      all_routes,
      [](Trial& trial) {
        const Sample train = trial.tall();
        VectorXd levels(trial.classes);
        for (Index k = 0; k < levels.size(); ++k)
          levels(k) = k < 2 ? static_cast<double>(k) : trial.between(0, 2);
        const bool oblique = trial.between(0, 1) == 1;
        const VectorXd mix =
            (oblique ? 1 : 0) * (2 * uniform_matrix(train.X.cols(), 1, trial.seed())).array().ceil().max(1);
        const double unit = std::pow(10.0, trial.one_of({0, 0, -6, 5})) * trial.one_of({1, 3}) / 4;
        const double drift = oblique ? 0 : 0.125 * trial.between(0, 1);  // New rows need not sit on a level.
        const auto padded = [&](const MatrixXd& X, double shift) {
          VectorXd column = X * mix;
          for (Index i = 0; i < X.rows(); ++i) column(i) += levels(i % levels.size()) + shift;
          return beside(X, unit * column);
        };
        CAPTURE(oblique, unit, drift);
        for_each_model(
            trial, {padded(train.X, 0), train.y}, padded(trial.test, drift), {},
            [&](Model model, const Classification& got) {
              CHECK(got.report.rank == train.X.cols());
              CHECK(got.report.separating_directions == (oblique ? 1 : 0));
              CHECK(got.report.separating_features == std::vector<Index>(oblique ? 0 : 1, train.X.cols()));
              const auto expected = among_equal_levels(textbook_posteriors(model, train, trial.test), levels);
              CHECK(absolute_error(got.posteriors, expected) <= trial.route.pick(1e-6, 2e-3));
            });
      },
      8);
}

TEST_CASE("a separating feature tells close levels apart beside a distant one", "[hard]") {
  for_each_trial(
      all_routes,
      [](Trial& trial) {
        trial.classes = 3;
        const Sample train = gaussian_classes(60, trial.between(1, 5), 3, trial.seed());
        const Eigen::Vector3d levels(0, 1, std::pow(10.0, trial.between(2, trial.route.single ? 6 : 12)));
        const MatrixXd X = beside(train.X, levels.replicate(20, 1));
        CAPTURE(levels(2));
        for_each_model(trial, {X, train.y}, X, {}, [](Model, const Classification& got) {
          CHECK(absolute_error(got.posteriors, MatrixXd::Identity(3, 3).replicate(20, 1)) <= 1e-12);
        });
      },
      3);
}

TEST_CASE("class means on a line or a plane give just that many directions", "[hard]") {
  for_each_trial(all_routes, [](Trial& trial) {
    Sample train = trial.tall(3);
    const Index span = std::min(trial.between(1, 2), trial.classes - 1);
    const MatrixXd means =
        normal_matrix(trial.classes, span, trial.seed()) * normal_matrix(span, train.X.cols(), trial.seed());
    const MatrixXd shift = means - Doubles(textbook::summarize(train.X, train.y).means);
    const double offset = trial.one_of({0, 100});
    for (Index i = 0; i < train.X.rows(); ++i) train.X.row(i) += shift.row(i % trial.classes);
    train.X.array() += offset;
    CAPTURE(train.X.rows(), train.X.cols(), trial.classes, offset);
    const Classification got = classify(Model::lda, trial.route, train, train.X.topRows(9));
    CHECK(got.eigenvalues.size() == span);
    CHECK(absolute_error(got.posteriors, textbook_posteriors(Model::lda, train, train.X.topRows(9))) <=
          trial.route.pick(1e-10, 2e-4));
  });
}

TEST_CASE("log posteriors stay accurate thousands of standard deviations away", "[hard]") {
  for_each_trial(all_routes, [](Trial& trial) {
    const Sample train = trial.tall();
    const MatrixXd far = trial.test * trial.one_of({64, 4096, 1 << 20});
    const textbook::Classes classes = textbook::summarize(train.X, train.y);
    for_each_model(trial, train, far, {}, [&](Model model, const Classification& got) {
      std::vector<textbook::Matrix> covariances{classes.pooled()};
      if (model == Model::qda) covariances = classes.covariances();
      CHECK(relative_error(got.log_posteriors,
                           textbook::log_posteriors(far, classes.means, covariances, classes.priors())) <=
            trial.route.pick(1e-10, 2e-4));
    });
  });
}

TEST_CASE("a class far from the others costs them no more than its own rounding", "[hard]") {
  for_each_trial(all_routes, [](Trial& trial) {
    Sample train = trial.tall();
    const double distance = std::pow(10.0, trial.between(1, trial.route.single ? 4 : 10));
    const Eigen::RowVectorXd shift = distance * uniform_matrix(1, train.X.cols(), trial.seed());
    for (Index i = 0; i < train.X.rows(); i += trial.classes) train.X.row(i) += shift;
    train.X = trial.route.rounded(train.X);
    CAPTURE(distance);
    check_equivalent(trial, train, train.X, trial.test, trial.route.pick(1e-11 + 1e-15 * distance, 5e-4));
  });
}

TEST_CASE("an outlier in the first row costs no more digits than in any other", "[hard]") {
  for_each_trial(all_routes, [](Trial& trial) {
    Sample train = trial.tall();
    const double distance = std::pow(10.0, trial.between(2, trial.route.single ? 6 : 12));
    train.X(0, 0) = trial.route.rounded(MatrixXd::Constant(1, 1, distance))(0);
    CAPTURE(distance);
    check_equivalent(trial, train, train.X, trial.test, trial.route.pick(1e-10, 2e-4));
  });
}

TEST_CASE("an outlier in the first row of long float data leaves a dependent column dependent", "[hard]") {
  for (unsigned seed = 0; seed < 12; ++seed) {
    Sample train = gaussian_classes(2100, 12, 2, seed);
    train.X.row(0).array() += 3000;
    train.X.col(0) = 3 * train.X.col(1);
    const separa::FitReport report =
        separa::fit_lda(Eigen::MatrixXf(train.X.cast<float>()), train.y).report();
    CAPTURE(seed);
    CHECK(report.rank == 11);
    CHECK(report.separating_directions == 0);
  }
}

TEST_CASE("a class with a far smaller spread than the others is not singular", "[hard]") {
  for_each_trial(all_routes, [](Trial& trial) {
    Sample train = trial.tall();
    const int bits = trial.between(4, trial.route.single ? 20 : 60);
    for (Index i = 0; i < train.X.rows(); i += trial.classes) train.X.row(i) *= std::ldexp(1.0, -bits);
    trial.test.row(0) *= std::ldexp(1.0, -bits);
    CAPTURE(bits);
    check_equivalent(trial, train, train.X, trial.test, trial.route.pick(1e-9, 5e-4));
  });
}

TEST_CASE("priors follow the ascending labels and leave the covariance alone", "[hard]") {
  for_each_trial(all_routes, [](Trial& trial) {
    Sample train = trial.tall();
    const textbook::Classes classes = textbook::summarize(train.X, train.y);
    const VectorXd priors = random_units(trial.classes, 1, trial.seed());
    Choices choices;
    choices.priors.assign(priors.begin(), priors.end());
    std::reverse(choices.priors.begin(), choices.priors.end());
    for (int& label : train.y) label = 1'000'000 - label * label * 999'983;  // Descending, with gaps.
    for_each_model(trial, train, trial.test, choices, [&](Model model, const Classification& got) {
      std::vector<textbook::Matrix> covariances{classes.pooled()};
      if (model == Model::qda) covariances = classes.covariances();
      const textbook::Matrix expected =
          textbook::log_posteriors(trial.test, classes.means, covariances, priors.cast<textbook::Real>());
      CHECK(got.classes.back() == 1'000'000);
      CHECK(absolute_error(got.posteriors.rowwise().reverse(), expected.array().exp()) <=
            trial.route.pick(1e-11, 1e-4));
    });
  });
}

TEST_CASE("a singular or one-row class is pooled by default, and named without pooling", "[hard]") {
  for_each_trial(all_routes, [](Trial& trial) {
    Sample train = trial.tall(3);
    const Index p = train.X.cols();
    const int flaw = trial.between(0, 3);
    const int rows = flaw == 0   ? 1
                     : flaw == 1 ? static_cast<int>(p)
                                 : static_cast<int>(p) * trial.one_of({3, 100});
    MatrixXd added = on_grid(normal_matrix(rows, p, trial.seed()));
    if (flaw == 2) added.col(2) = added.col(0) - added.col(1);
    if (flaw == 3) added.col(1).setConstant(0.5);
    train.X = beside(train.X.transpose(), added.transpose()).transpose();
    train.y.resize(static_cast<std::size_t>(train.X.rows()), trial.classes);
    const double offset = trial.one_of({0, 4096});
    CAPTURE(flaw, rows, p, offset);

    const textbook::Classes classes = textbook::summarize(train.X, train.y);
    const auto expected = textbook::pooled_qda_posteriors(trial.test, classes, 0);
    train.X.array() += offset;
    trial.test.array() += offset;
    CHECK(classify(Model::qda, trial.route, train, trial.test).report.pooling.back() > 0);
    Choices choices;
    choices.shrinkage = separa::Shrinkage::none();
    CHECK(absolute_error(classify(Model::qda, trial.route, train, trial.test, choices).posteriors,
                         expected) <= trial.route.pick(1e-10, 1e-4));
    choices.pooling = separa::Pooling::none();
    const std::string name =
        "class " + std::to_string(trial.classes) + " has " + std::to_string(rows) + " row";
    const std::string rank = "rank " + std::to_string(p - 1) + " of " + std::to_string(p);
    CHECK_REFUSED(classify(Model::qda, trial.route, train, trial.test, choices), singular, name,
                  flaw == 0 ? "too few" : rank, "Pooling::automatic()");
  });
}

}  // namespace hard_data_test
