// What must not change a fit: how the rows are ordered, weighted or mapped, or which route computes it.
#include "support/trials.hpp"

namespace invariance_test {

using namespace support;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

Sample chosen(const Sample& sample, const std::vector<Index>& rows) {
  Sample result{sample.X(rows, Eigen::seqN(0, sample.X.cols())), {}};
  for (const Index i : rows) result.y.push_back(sample.y[static_cast<std::size_t>(i)]);
  return result;
}

/// Two fits of every model must agree in all that they report, signs included.
void check_same_fits(const Trial& trial, const Sample& first, const VectorXd& weights, const Sample& second,
                     const Choices& plain = {}) {
  const double tolerance = trial.route.pick(1e-8, 2e-3);
  Choices choices = plain;
  choices.weights = weights;
  for_each_model(trial, first, trial.test, choices, [&](Model model, const Classification& got) {
    const Classification other = classify(model, trial.route, second, trial.test, plain);
    CHECK(absolute_error(got.posteriors, other.posteriors) <= tolerance);
    CHECK(relative_error(got.scores, other.scores) <= tolerance);
    CHECK(relative_error(got.eigenvalues, other.eigenvalues) <= tolerance);
  });
  const Decomposition got = decompose(trial.route, first.X, trial.test, {}, weights);
  const Decomposition other = decompose(trial.route, second.X, trial.test);
  CHECK(relative_error(got.variances, other.variances) <= tolerance);
  CHECK(relative_error(got.scores, other.scores) <= tolerance);
}

TEST_CASE("a weight of 3 equals three copies, and a weight of 0 none", "[invariance]") {
  for_each_trial(
      all_routes,
      [](Trial& trial) {
        const bool wide = trial.between(0, 2) == 0;
        Sample train = wide ? trial.wide() : trial.tall();
        VectorXd weights(train.X.rows());
        std::vector<Index> copies;
        for (Index i = 0; i < weights.size(); ++i) {
          weights(i) = trial.one_of({i / trial.classes == 0 ? 0 : 1, 1, 1, 3});
          copies.insert(copies.end(), static_cast<std::size_t>(weights(i)), i);
          if (weights(i) == 0) train.X.row(i) *= 1e9;
        }
        CAPTURE(wide);
        Choices choices;  // The automatic amounts go by how many rows carry the weight.
        choices.shrinkage = !wide                  ? separa::Shrinkage::none()
                            : trial.route.streamed ? separa::Shrinkage::oas()
                                                   : separa::Shrinkage::ledoit_wolf();
        choices.pooling = separa::Pooling::fixed(wide ? 0.5 : 0);
        check_same_fits(trial, train, weights, chosen(train, copies), choices);
      },
      3);
}

TEST_CASE("no fit depends on the order of the rows", "[invariance]") {
  for_each_trial(
      all_routes,
      [](Trial& trial) {
        const Sample train = trial.between(0, 2) == 0 ? trial.wide() : trial.tall();
        std::vector<Index> order(train.y.size());
        for (std::size_t i = 0; i < order.size(); ++i) {
          order[i] = static_cast<Index>(i);
          std::swap(order[i], order[trial.seed() % (i + 1)]);
        }
        check_same_fits(trial, train, {}, chosen(train, order));
      },
      3);
}

TEST_CASE("posteriors and discriminant scores survive any invertible affine map", "[invariance]") {
  for_each_trial(
      all_routes,
      [](Trial& trial) {
        const Sample train = trial.tall();
        const MatrixXd map = mixing_matrix(train.X.cols(), trial.seed()) *
                             random_units(train.X.cols(), 6, trial.seed()).asDiagonal();
        const Eigen::RowVectorXd shift = 5 * normal_matrix(1, train.X.cols(), trial.seed());
        const auto mapped = [&](const MatrixXd& X) -> MatrixXd { return (X.rowwise() + shift) * map; };
        const double tolerance = trial.route.pick(1e-9, 1e-3);
        for_each_model(trial, {mapped(train.X), train.y}, mapped(trial.test), {},
                       [&](Model model, const Classification& got) {
                         const Classification plain = classify(model, {}, train, trial.test);
                         CHECK(absolute_error(got.posteriors, plain.posteriors) <= tolerance);
                         if (model == Model::lda)
                           CHECK(relative_error(got.scores, plain.scores) <= tolerance);
                       });
      },
      3);
}

TEST_CASE("two features give what the general path gives, on diagonal, tied, graded and huge data",
          "[invariance]") {
  // A constant third column changes no result, but leads away from the closed forms.
  const auto padded = [](const MatrixXd& X) { return beside(X, MatrixXd::Ones(X.rows(), 1)); };
  const MatrixXd cross{{1, 0}, {1, 0}, {-1, 0}, {-1, 0}, {0, 1}, {0, 1}, {0, -1}, {0, -1}};
  Sample tied{cross, {0, 1, 0, 1, 0, 1, 0, 1}};
  for (Index i = 1; i < 8; i += 2) tied.X(i, 0) += 0.5;
  Trial trial(0, row_routes[0]);
  trial.classes = 2;
  for (const Sample& sample : {tied, gaussian_classes(40, 2, 2, 1)}) {
    for (const Eigen::Vector2d& units :
         std::vector<Eigen::Vector2d>{{1, 1}, {2, 1}, {1, 1e8}, {1e150, 1e149}, {1e-150, 1e-150}}) {
      const MatrixXd X = sample.X * units.asDiagonal();
      CAPTURE(units(0), units(1));
      for_each_model(trial, {X, sample.y}, X, {}, [&](Model model, const Classification& got) {
        const Classification general = classify(model, {}, {padded(X), sample.y}, padded(X));
        CHECK(absolute_error(got.posteriors, general.posteriors) <= 1e-13);
        CHECK(relative_error(got.scores, general.scores) <= 1e-13);
      });
      const Decomposition got = decompose({}, X, X);
      const Decomposition general = decompose({}, padded(X), padded(X));
      CHECK(entrywise_error(got.variances, general.variances) <= 1e-13);
      CHECK(absolute_error(got.components, general.components.topRows(2)) <= 1e-13);
    }
  }
  CHECK(entrywise_error(decompose({}, cross, cross).variances, Eigen::Vector2d::Constant(4.0 / 7)) <= 1e-15);
}

}  // namespace invariance_test
