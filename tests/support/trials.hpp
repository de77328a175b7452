// Runs a property on seeded problems of many shapes. SEPARA_TEST_ROUNDS=50 tries fifty times as many.
#pragma once

#include <cstdlib>
#include <initializer_list>
#include <random>

#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/models.hpp"
#include "support/textbook.hpp"

namespace support {

/// One problem's shape and route, and a source of further draws.
class Trial {
 public:
  Trial(unsigned number, const Route& way) : route(way), engine_(number) {}

  unsigned seed() { return static_cast<unsigned>(engine_() >> 8U); }
  int between(int least, int most) {
    return least + static_cast<int>(seed() % static_cast<unsigned>(most - least + 1));
  }
  int one_of(std::initializer_list<int> values) {
    return values.begin()[between(0, static_cast<int>(values.size()) - 1)];
  }

  /// Enough rows for the textbook's QDA, and now and then enough to be summed in float. The values are exact
  /// in a float.
  Sample tall(int least_features = 1) {
    const int features = std::max(least_features, one_of({1, 2, 2, 3, 4, 5, 7, 11, 16, 33}));
    classes = one_of({2, 2, 3, 4, 7});
    const int rows = classes * ((features > 4 ? 10 : 3) * (features + 1) + 5) + one_of({0, 1, 37, 300, 2500});
    return drawn(rows, features);
  }

  /// Fewer degrees of freedom than features, on both sides of the switch to the Gram matrix.
  Sample wide() {
    classes = between(2, 4);
    const int rows = classes * between(3, 6) + between(0, 2);
    return drawn(rows, std::max(rows - classes + 1, one_of({0, 30, 64, 65, 90})));
  }

  const Route& route;
  int classes = 0;
  Eigen::MatrixXd test;  ///< More rows like those of the latest sample, one class after another.

 private:
  Sample drawn(int rows, int features) {
    const int extra = 3 * classes;
    Sample sample = gaussian_classes(extra + rows, features, classes, seed());
    test = on_grid(sample.X.topRows(extra));
    sample.X = on_grid(sample.X.bottomRows(rows));
    sample.y.resize(static_cast<std::size_t>(rows));
    return sample;
  }

  std::mt19937 engine_;
};

template <class Property>
void for_each_trial(const std::vector<Route>& routes, const Property& property, unsigned per_route = 5) {
  const char* rounds = std::getenv("SEPARA_TEST_ROUNDS");
  const auto count = per_route * routes.size() * (rounds != nullptr ? std::stoul(rounds) : 1);
  for (unsigned number = 0; number < count; ++number) {
    Trial trial(number, routes[number % routes.size()]);
    INFO("trial " << number << ": " << trial.route.name());
    property(trial);
  }
}

/// Calls `check(model, result)` for every classifier that applies.
template <class Check>
void for_each_model(const Trial& trial, const Sample& train, const Eigen::MatrixXd& test,
                    const Choices& choices, const Check& check) {
  for (const Model model : models_for(trial.classes)) {
    INFO(name(model) << " on " << train.X.rows() << " x " << train.X.cols() << ", " << trial.classes
                     << " classes");
    check(model, classify(model, trial.route, train, test, choices));
  }
}

inline textbook::Matrix textbook_posteriors(Model model, const Sample& train, const Eigen::MatrixXd& test) {
  const textbook::Classes classes = textbook::summarize(train.X, train.y);
  return model == Model::qda ? textbook::qda_posteriors(test, classes)
                             : textbook::lda_posteriors(test, classes);
}

/// What Gaussians with these covariances give, under the scale and the offsets that a fit reports.
inline textbook::Matrix reported_posteriors(const Eigen::MatrixXd& test, const textbook::Classes& classes,
                                            const std::vector<textbook::Matrix>& covariances,
                                            const separa::FitReport& report) {
  return textbook::calibrated(textbook::log_posteriors(test, classes.means, covariances, classes.priors()),
                              classes.priors(), report.score_scale, report.score_offsets);
}

/// [left, right]
inline Eigen::MatrixXd beside(const Eigen::MatrixXd& left, const Eigen::MatrixXd& right) {
  Eigen::MatrixXd both(left.rows(), left.cols() + right.cols());
  both.leftCols(left.cols()) = left;
  both.rightCols(right.cols()) = right;
  return both;
}

}  // namespace support
