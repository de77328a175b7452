// Validation with weights, against one public fit for each set of held-out rows.
#include <numeric>
#include <separa/cross_validation.hpp>
#include <separa/leave_one_out.hpp>

#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/refits.hpp"

namespace weighted_validation_test {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using separa::Folds;
using separa::Index;
using support::absolute_error;
using support::Sample;

/// From 0.2 to 3.2, and 0 for every seventh row.
VectorXd uneven_weights(Index rows, unsigned seed) {
  VectorXd weights = 1.7 + 1.5 * support::uniform_matrix(rows, 1, seed).array();
  for (Index i = 3; i < rows; i += 7) weights(i) = 0;
  return weights;
}

/// Each row's posteriors under `fit(weights)`, where its fold has the weight 0.
template <class Fit>
MatrixXd refitted(const Sample& data, const VectorXd& weights, const std::vector<Index>& folds,
                  const Fit& fit) {
  const auto fold_of = Eigen::Map<const Eigen::ArrayX<Index>>(folds.data(), weights.size());
  MatrixXd result(weights.size(), 3);
  for (Index fold = 0; fold <= fold_of.maxCoeff(); ++fold) {
    const MatrixXd all = fit(VectorXd((fold_of == fold).select(0, weights))).predict_proba(data.X);
    for (Index i = 0; i < weights.size(); ++i) {
      if (fold_of(i) == fold) result.row(i) = all.row(i);
    }
  }
  return result;
}

TEST_CASE("weighted cross-validation equals weighted refits") {
  const auto shape = GENERATE(table<Index, Index>({{90, 2}, {60, 14}, {30, 70}, {3000, 9}}));
  const Sample data = support::gaussian_classes(std::get<0>(shape), std::get<1>(shape), 3, 1);
  const VectorXd weights = uneven_weights(data.X.rows(), 2);
  const std::vector<Index> folds = Folds::stratified(4).assign(data.y);
  const MatrixXd linear =
      refitted(data, weights, folds, [&](const VectorXd& w) { return separa::fit_lda(data.X, data.y, w); });
  const MatrixXd quadratic =
      refitted(data, weights, folds, [&](const VectorXd& w) { return separa::fit_qda(data.X, data.y, w); });
  const auto cv = separa::cross_validate_lda(data.X, data.y, weights, 4);
  CHECK(absolute_error(cv.posteriors, linear) <= 1e-10);
  CHECK(absolute_error(separa::cross_validate_qda(data.X, data.y, weights, 4).posteriors, quadratic) <=
        1e-10);
  const auto fit = [](const auto& X, const auto& y, const auto& w) { return separa::fit_lda(X, y, w); };
  CHECK(absolute_error(separa::cross_validate(data.X, data.y, weights, 4, fit).posteriors, linear) <= 1e-10);

  Index errors = 0;
  double wrong = 0;
  for (Index i = 0, best = 0; i < weights.size(); ++i) {
    linear.row(i).maxCoeff(&best);
    if (best == data.y[static_cast<std::size_t>(i)] || weights(i) == 0) continue;
    ++errors;
    wrong += weights(i);
  }
  CHECK(cv.errors == errors);
  CHECK(std::abs(cv.error_rate() - wrong / weights.sum()) <= 1e-14);
  CHECK(separa::choose_lda(data.X, data.y, weights, 4, {{}}).error_rates ==
        std::vector<double>{cv.error_rate()});
}

TEST_CASE("weighted leave-one-out equals refits without the whole of each row") {
  using separa::Pooling;
  const Sample data = support::gaussian_classes(60, 3, 3, 3);
  VectorXd weights = uneven_weights(60, 4);
  weights(5) = GENERATE(1.0, 1e4);
  const auto divisor = GENERATE(separa::Divisor::unbiased, separa::Divisor::maximum_likelihood);
  std::vector<Index> rows(60);
  std::iota(rows.begin(), rows.end(), 0);
  const separa::LdaOptions linear{{0.2, 0.3, 0.5}, separa::Shrinkage::none(), {}, divisor};
  const auto fit_linear = [&](const VectorXd& w) { return separa::fit_lda(data.X, data.y, w, linear); };
  CHECK(absolute_error(separa::leave_one_out_lda(data.X, data.y, weights, linear).posteriors,
                       refitted(data, weights, rows, fit_linear)) <= 1e-10);
  for (const Pooling pooling : {Pooling::none(), Pooling::fixed(0.3)}) {
    const separa::QdaOptions options{linear.priors, pooling, linear.shrinkage, divisor};
    const auto fit = [&](const VectorXd& w) { return separa::fit_qda(data.X, data.y, w, options); };
    CHECK(absolute_error(separa::leave_one_out_qda(data.X, data.y, weights, options).posteriors,
                         refitted(data, weights, rows, fit)) <= 1e-10);
  }
}

TEST_CASE("weighted validation names what is wrong with its input") {
  Sample data = support::gaussian_classes(30, 2, 3, 5);
  VectorXd weights = VectorXd::Zero(30);
  weights.head(9).setOnes();
  std::vector<int> sites(30, 1);
  std::fill_n(sites.begin(), 9, 0);
  CHECK_THROWS_WITH(separa::cross_validate_lda(data.X, data.y, weights, Folds::given(sites)),
                    ContainsSubstring("without fold 0, every weight is 0"));
  CHECK_THROWS_WITH(separa::cross_validate_lda(data.X, data.y, VectorXd(VectorXd::Constant(30, 0.1)), 3),
                    ContainsSubstring("rescale any weights"));
  data.X(20, 1) = std::numeric_limits<double>::infinity();
  CHECK_THROWS_WITH(separa::cross_validate_lda(data.X, data.y, weights, 3),
                    ContainsSubstring("row 20, column 1"));
}

}  // namespace weighted_validation_test
