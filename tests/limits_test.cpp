#include "separa/limits.hpp"

#include "support/errors.hpp"
#include "support/random.hpp"

namespace limits_test {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using separa::Folds;

const auto fit = [](const auto& rows, const auto& labels, const auto&... weights) {
  return separa::fit_lda(rows, labels, weights..., separa::LdaOptions{{}, 0.3});
};

double share_above(const VectorXd& values, double limit) {
  return (values.array() > limit).cast<double>().mean();
}

TEST_CASE("limits from grouped folds reject new rows as often as their level says") {
  constexpr unsigned trials = 12;
  constexpr Index samples = 40;
  std::vector<Index> groups;
  for (Index i = 0; i < 2 * samples; ++i) groups.push_back(i % samples);
  const Folds folds = Folds::given(groups);  // Fewer folds would fit fewer rows, and err on the safe side.
  Eigen::Array4d rates = Eigen::Array4d::Zero();
  for (unsigned seed = 0; seed < trials; ++seed) {
    // Each sample is measured twice, and there are nearly as many features as samples.
    const support::Sample all = support::gaussian_classes(samples + 100, 24, 2, seed);
    const MatrixXd X =
        all.X.topRows(samples).replicate(2, 1) + support::normal_matrix(2 * samples, 24, seed + 99) / 100;
    const std::vector<int> y(all.y.begin(), all.y.begin() + 2 * samples);
    const MatrixXd fresh = all.X.bottomRows(100);

    const auto pca = separa::fit_pca(X, 8);
    const separa::PcaLimits limits = separa::pca_limits(X, folds, {8}, 0.8);
    const VectorXd nearest = fit(X, y).mahalanobis(fresh).rowwise().minCoeff();
    rates += Eigen::Array4d(share_above(separa::hotelling_t2(pca, fresh), limits.t2),
                            share_above(separa::q_residuals(pca, fresh), limits.q),
                            share_above(nearest, separa::distance_limit(X, y, folds, fit, 0.8)),
                            share_above(nearest, separa::distance_limit(X, y, 10, fit, 0.8))) /
             trials;
  }
  INFO(rates.transpose());
  CHECK((rates.head(3) - 0.2).abs().maxCoeff() < 0.07);
  CHECK(rates(3) > 0.35);  // Folds that part the replicates flatter the model.
}

TEST_CASE("a limit is the held-out value of rank level times one more than the rows") {
  // The line is exact in each fold, so a row's Q is the square of its height over the other fold's line.
  MatrixXd X(20, 2);
  std::vector<int> fold;
  for (Index i = 0; i < 20; ++i) {
    X.row(i) << static_cast<double>(i), i < 10 ? 0 : static_cast<double>(i);
    fold.push_back(i < 10 ? 0 : 1);
  }
  // The Qs are i^2 / 2 for i under 10, and i^2 for the others.
  CHECK(std::abs(separa::pca_limits(X, Folds::given(fold), {1}, 0.9).q - 18 * 18) < 1e-9);
  CHECK(std::abs(separa::pca_limits(X, Folds::given(fold), {1}, 0.2).q - 4 * 4 / 2.0) < 1e-9);
}

TEST_CASE("rounding makes no stranger where the components span everything") {
  const MatrixXd X = support::normal_matrix(240, 3, 1);
  const MatrixXd training = X.topRows(40);
  const double limit = separa::pca_limits(training, 5, {}).q;
  CHECK(share_above(separa::q_residuals(separa::fit_pca(training), X), limit) == 0);
}

TEST_CASE("a distance limit takes weights as counts, and skips a class that its fold takes away") {
  const auto [X, y] = support::gaussian_classes(60, 3, 2, 1);
  std::vector<Index> copies;
  std::vector<int> fold;
  std::vector<double> counts;
  std::vector<int> copied_y;
  std::vector<int> copied_fold;
  for (int i = 0; i < 60; ++i) {
    fold.push_back(i % 5);
    counts.push_back(i % 3);
    for (int copy = 0; copy < i % 3; ++copy) {
      copies.push_back(i);
      copied_y.push_back(i % 2);
      copied_fold.push_back(i % 5);
    }
  }
  const double weighted = separa::distance_limit(X, y, counts, Folds::given(fold), fit);
  const MatrixXd copied = X(copies, Eigen::seqN(0, 3));
  CHECK(std::abs(weighted - separa::distance_limit(copied, copied_y, Folds::given(copied_fold), fit)) < 1e-9);

  MatrixXd with_rare = X;
  std::vector<int> labels = y;
  for (Index i = 0; i < 60; i += 5) {
    with_rare.row(i).array() += 100;
    labels[static_cast<std::size_t>(i)] = 2;
  }
  CHECK(separa::distance_limit(with_rare, labels, Folds::given(fold), fit) < 5);
}

TEST_CASE("limits that the rows cannot give are refused") {
  const support::Sample sample = support::gaussian_classes(30, 40, 3, 1);
  const MatrixXd& X = sample.X;
  CHECK_REFUSED(separa::pca_limits(X, 5, {2}, 95), invalid_option, "not 95");
  CHECK_REFUSED(separa::pca_limits(X, 5, {2}, 0.99), too_few_rows, "takes 99 held-out rows", "are 30");
  CHECK_REFUSED(separa::pca_limits(X, 5, {}), too_few_rows, "keep fewer components");
  CHECK_REFUSED(separa::distance_limit(X, sample.y, Folds::given(sample.y), fit), too_few_rows,
                "spread each class");
  CHECK_REFUSED(separa::distance_limit(X, sample.y, Folds::given(std::vector<int>{0, 1}), fit), size_mismatch,
                "30 rows");
}

}  // namespace limits_test
