// The smallest, largest and most degenerate inputs: each has a right answer or an error that says why not.
#include "support/errors.hpp"
#include "support/trials.hpp"

namespace edges_test {

using namespace support;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Runs a check on every route.
template <class Check>
void on_each_route(const Check& check) {
  for (const Route& route : all_routes) {
    INFO(route.name());
    check(route);
  }
}

TEST_CASE("one feature gives the logistic curve of two normal densities", "[edges]") {
  const Sample train{MatrixXd{{-2}, {-1}, {0}, {0}, {1}, {2}}, {0, 0, 0, 1, 1, 1}};
  const MatrixXd test{{-3}, {0}, {0.5}};
  on_each_route([&](const Route& route) {
    for (const Model model : models_for(2)) {
      const Classification got = classify(model, route, train, test);
      CHECK(absolute_error(got.posteriors.col(1), 1 / (1 + (-2 * test.array()).exp())) <=
            route.pick(1e-15, 1e-6));
      CHECK(got.labels == std::vector<int>{0, 0, 1});  // The tie goes to the first.
    }
    CHECK(absolute_error(decompose(route, train.X, test).scores, test) <= 1e-15);
  });
}

TEST_CASE("a class of one row has a mean and adds nothing to the covariance", "[edges]") {
  Sample train = gaussian_classes(21, 3, 2, 1);
  train.y.back() = 2;
  on_each_route([&](const Route& route) {
    CHECK(absolute_error(classify(Model::lda, route, train, train.X).posteriors,
                         textbook_posteriors(Model::lda, train, train.X)) <= route.pick(1e-13, 1e-5));
  });
}

TEST_CASE("two rows have one component, and no variance within two classes", "[edges]") {
  for (const Index features : {1, 2, 5, 100}) {
    CAPTURE(features);
    const Sample train{on_grid(normal_matrix(2, features, 2)), {0, 1}};
    const VectorXd gap = train.X.row(1) - train.X.row(0);
    Choices likelihood;
    likelihood.divisor = separa::Divisor::maximum_likelihood;
    on_each_route([&](const Route& route) {
      CHECK(entrywise_error(decompose(route, train.X, train.X).variances,
                            VectorXd::Constant(1, gap.squaredNorm() / 2)) <= 1e-6);
      CHECK_REFUSED(decompose(route, train.X.topRows(1), train.X), too_few_rows, "no degrees of freedom");
      for (const Model model : models_for(2)) {
        CHECK_REFUSED(classify(model, route, train, train.X), too_few_rows, "no degrees of freedom",
                      "2 class means");
        CHECK(classify(model, route, train, train.X, likelihood).labels == train.y);
      }
    });
  }
}

TEST_CASE("three rows, the fewest for two classes, are classified as they are labeled", "[edges]") {
  for (const Index features : {1, 2, 5, 100}) {
    CAPTURE(features);
    Sample train{normal_matrix(3, features, 3), {0, 0, 1}};
    train.X.row(2).array() += 10;
    on_each_route([&](const Route& route) {
      for (const Model model : models_for(2)) CHECK(classify(model, route, train, train.X).labels == train.y);
    });
  }
}

TEST_CASE("identical rows have no components, and are classified by the priors", "[edges]") {
  for (const Index features : {1, 2, 5, 100}) {
    CAPTURE(features);
    const Sample train{uniform_matrix(1, features, 4).replicate(8, 1), {0, 1, 1, 1, 0, 1, 1, 1}};
    const MatrixXd test = normal_matrix(3, features, 5);
    on_each_route([&](const Route& route) {
      const Decomposition pca = decompose(route, train.X, test);
      CHECK(pca.components.cols() == 0);
      CHECK(absolute_error(pca.restored, train.X.topRows(3)) <= 1e-7);
      for (const Model model : {Model::lda, Model::qda}) {
        const Classification got = classify(model, route, train, test);
        CHECK(absolute_error(got.posteriors, Eigen::RowVector2d(0.25, 0.75).replicate(3, 1)) <= 1e-7);
        CHECK(static_cast<Index>(got.report.ignored_features.size()) == features);
      }
      CHECK_REFUSED(classify(Model::fisher, route, train, test), singular, "equal means");
    });
  }
}

TEST_CASE("classes that are each one repeated point go to the nearest", "[edges]") {
  for (const Index features : {1, 2, 5, 100}) {
    CAPTURE(features);
    const Sample train{uniform_matrix(3, features, 6).replicate(3, 1), {0, 1, 2, 0, 1, 2, 0, 1, 2}};
    on_each_route([&](const Route& route) {
      for (const Model model : models_for(3))
        CHECK(classify(model, route, train, 1.001 * train.X).labels == train.y);
    });
  }
}

TEST_CASE("equal class means leave LDA the priors, and QDA the covariances", "[edges]") {
  for_each_trial(
      all_routes,
      [](Trial& trial) {
        const bool wide = trial.between(0, 2) == 0;
        Sample train = gaussian_classes(wide ? 11 : trial.one_of({41, 2501}), wide ? 80 : trial.between(1, 6),
                                        2, trial.seed());
        const MatrixXd means = Doubles(textbook::summarize(train.X, train.y).means);
        for (Index i = 0; i < train.X.rows(); ++i) train.X.row(i) -= means.row(i % 2);
        train.X.array() += trial.one_of({0, 50});
        const MatrixXd test = train.X.topRows(5);
        CAPTURE(train.X.rows(), train.X.cols());

        Choices plain = textbook_choices();
        if (wide) plain.shrinkage = separa::Shrinkage::oas();
        const Classification lda = classify(Model::lda, trial.route, train, test, plain);
        const textbook::Vector priors = textbook::summarize(train.X, train.y).priors();
        CHECK(lda.directions.cols() == 0);
        CHECK(absolute_error(lda.posteriors, priors.transpose().replicate(5, 1)) <=
              trial.route.pick(1e-15, 1e-7));
        CHECK_REFUSED(classify(Model::fisher, trial.route, train, test), singular, "classes 0 and 1",
                      "equal means", "QDA");
        if (wide) return;
        CHECK(absolute_error(classify(Model::qda, trial.route, train, test, plain).posteriors,
                             textbook_posteriors(Model::qda, train, test)) <= trial.route.pick(1e-12, 1e-4));
      },
      3);
}

TEST_CASE("a class with a prior of 0 is never predicted, and the others share its posterior", "[edges]") {
  const Sample train = gaussian_classes(45, 3, 3, 7, 5);
  on_each_route([&](const Route& route) {
    for (const Model model : models_for(3)) {
      for (const int absent : {0, 1, 2}) {
        Choices choices;
        choices.priors = {1, 1, 1};
        choices.priors[static_cast<std::size_t>(absent)] = 0;
        textbook::Matrix expected = textbook_posteriors(model, train, train.X);
        expected.col(absent).setZero();
        expected.array().colwise() /= expected.rowwise().sum().eval().array();
        const Classification got = classify(model, route, train, train.X, choices);
        CHECK(absolute_error(got.posteriors, expected) <= route.pick(1e-12, 1e-4));
        CHECK(got.posteriors.col(absent).isZero(0));
      }
    }
    Choices certain;
    certain.priors = {0, 1};
    for (const Model model : models_for(2)) {
      CHECK(classify(model, route, gaussian_classes(20, 3, 2, 8), train.X, certain).labels ==
            std::vector<int>(45, 1));
    }
  });
}

TEST_CASE("a class whose weights are all 0 does not exist", "[edges]") {
  const Sample train = gaussian_classes(45, 3, 3, 9);
  Choices choices;
  choices.weights = Eigen::Vector3d(1, 0, 1).replicate(15, 1);
  Sample rest{train.X, train.y};
  for (int& label : rest.y) label /= 2;
  const textbook::Classes classes = textbook::summarize(rest.X, rest.y, choices.weights);
  on_each_route([&](const Route& route) {
    const Classification lda = classify(Model::fisher, route, train, train.X, choices);
    CHECK(lda.classes == std::vector<int>{0, 2});
    CHECK(absolute_error(lda.posteriors, textbook::lda_posteriors(train.X, classes)) <=
          route.pick(1e-13, 1e-5));
    CHECK(absolute_error(classify(Model::qda, route, train, train.X, choices).posteriors,
                         textbook::qda_posteriors(train.X, classes)) <= route.pick(1e-13, 1e-5));
  });
}

TEST_CASE("the weights' own scale does not matter to the maximum likelihood fit", "[edges]") {
  const Sample train = gaussian_classes(45, 3, 3, 10);
  Choices choices;
  choices.divisor = separa::Divisor::maximum_likelihood;
  on_each_route([&](const Route& route) {
    for (const Model model : models_for(3)) {
      choices.weights = random_units(45, 1, 11);
      const Classification plain = classify(model, route, train, train.X, choices);
      for (const double scale : {1e-100, 1e-12, 1 / choices.weights.sum(), 1e100}) {
        CAPTURE(scale, name(model));
        Choices scaled = choices;
        scaled.weights *= scale;
        CHECK(absolute_error(classify(model, route, train, train.X, scaled).posteriors, plain.posteriors) <=
              route.pick(1e-12, 1e-5));
      }
    }
  });
}

#ifndef __FAST_MATH__  // There a subnormal variance is 0.
TEST_CASE("a variance too small to invert does not make a class singular", "[edges]") {
  const Sample train = gaussian_classes(300, 4, 3, 13);
  Sample tiny = train;
  tiny.X.col(1) *= 0x1p-513;
  for (const Route& route : {Route{}, Route{false, true, true}}) {
    CHECK(absolute_error(classify(Model::qda, route, tiny, tiny.X).posteriors,
                         classify(Model::qda, route, train, train.X).posteriors) <= 1e-11);
  }
}
#endif

TEST_CASE("values whose squares leave the range of a double are refused by column", "[edges]") {
  for (const Index features : {3, 100}) {
    for (const double unit : {1e-200, 1e-160, 1e160}) {
      CAPTURE(features, unit);
      Sample train = gaussian_classes(30, features, 2, 12);
      train.X.col(1) *= unit;
      for (const Route& route : {Route{}, Route{false, true, true}}) {
        CHECK_REFUSED(classify(Model::lda, route, train, train.X), out_of_range, "column 1", "rescale");
        CHECK_REFUSED(decompose(route, train.X, train.X), out_of_range, "column 1", "rescale");
      }
    }
  }
}

TEST_CASE("thousands of classes get the textbook's posteriors", "[edges]") {
  const int classes = 2000;
  Sample train = gaussian_classes(7 * classes, 3, classes, 13, 30);
  train.X = on_grid(train.X);
  const MatrixXd test = train.X.topRows(12);
  for (const Model model : models_for(classes)) {
    const textbook::Matrix expected = textbook_posteriors(model, train, test);
    for (const Route& route : {Route{}, Route{true, true}}) {
      CHECK(absolute_error(classify(model, route, train, test).posteriors, expected) <=
            route.pick(1e-10, 1e-3));
    }
  }
}

TEST_CASE("no rows to score give empty results", "[edges]") {
  const Sample train = gaussian_classes(20, 3, 2, 14);
  for (const Model model : models_for(2)) {
    const Classification got = classify(model, {}, train, MatrixXd(0, 3));
    CHECK((got.labels.empty() && got.posteriors.rows() == 0 && got.posteriors.cols() == 2));
  }
  CHECK(decompose({}, train.X, MatrixXd(0, 3)).scores.cols() == 3);
}

}  // namespace edges_test
