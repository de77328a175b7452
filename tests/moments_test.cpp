// The algebra of moments: splitting, merging, weighting and scaling.
#include "separa/class_moments.hpp"
#include "support/errors.hpp"
#include "support/trials.hpp"

namespace moments_test {

using namespace support;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using ClassMoments = separa::ClassMoments<int>;
using PooledMoments = separa::PooledMoments<int>;

const std::vector<Route> in_double = {Route{}};

template <class Moments>
void check_moments(const Moments& got, const textbook::Classes& expected, double offset = 0) {
  CHECK(relative_error(got.counts(), expected.counts) <= 1e-14);
  CHECK(absolute_error(got.means().array() - offset, expected.means) <= 1e-13 + 2e-16 * offset);
  CHECK(relative_error(got.within_scatter(), expected.within) <= 1e-12 + Route{}.fast_math_error(offset));
  CHECK(relative_error(got.between_scatter(), expected.between()) <= 1e-11 + Route{}.fast_math_error(offset));
}

TEST_CASE("the total scatter is the within scatter plus the between scatter", "[moments]") {
  for_each_trial(
      in_double,
      [](Trial& trial) {
        const auto [X, y] = trial.tall();
        const PooledMoments moments = PooledMoments(X.cols()).add(X, y);
        const separa::Moments unlabeled = separa::Moments(X.cols()).add(X);
        const textbook::Classes whole = textbook::summarize(X, std::vector<int>(y.size()));
        CHECK(relative_error(moments.within_scatter() + moments.between_scatter(), whole.within) <= 1e-13);
        CHECK(relative_error(moments.total_scatter(), whole.within) <= 1e-13);
        CHECK(relative_error(unlabeled.scatter(), whole.within) <= 1e-13);
        CHECK(relative_error(unlabeled.covariance(), whole.pooled()) <= 1e-13);
        CHECK(absolute_error(unlabeled.mean().transpose(), whole.means) <= 1e-13);
      },
      12);
}

template <class Moments>
void check_any_split(Trial& trial) {
  auto [X, y] = trial.tall();
  if (trial.between(0, 1) == 1)
    std::sort(y.rbegin(), y.rend());  // Classes then arrive late, and out of order.
  const double offset = trial.one_of({0, 1'000'000'000});
  std::vector<Moments> parts(3, Moments(X.cols()));
  for (Index first = 0, count = 0; first < X.rows(); first += count) {
    count = std::min<Index>(trial.one_of({0, 1, 1, 2, 9, 300}), X.rows() - first);
    const MatrixXd batch = X.middleRows(first, count).array() + offset;
    Moments& part = parts[trial.seed() % parts.size()];
    if (count == 1) {
      part.add_one(batch, y[static_cast<std::size_t>(first)]);
    } else {
      part.add(batch, std::vector<int>(y.begin() + first, y.begin() + first + count));
    }
  }
  const Moments merged = parts[2] + Moments(X.cols()) + (parts[0] + parts[1]);
  CHECK(merged.rows() == X.rows());
  check_moments(merged, textbook::summarize(X, y), offset);
}

TEST_CASE("any split and merge equals one pass", "[moments]") {
  for_each_trial(in_double, check_any_split<PooledMoments>, 12);
  for_each_trial(in_double, check_any_split<ClassMoments>, 12);
}

TEST_CASE("scaling moments scales the weight of every row so far", "[moments]") {
  const auto [X, y] = gaussian_classes(60, 4, 3, 1);
  const std::vector<int> half(y.begin(), y.begin() + 30);
  ClassMoments moments(4);
  moments.add(X.topRows(30), half) *= 0.25;
  moments.add(X.bottomRows(30), half);
  VectorXd weights = VectorXd::Ones(60);
  weights.head(30).setConstant(0.25);
  const textbook::Classes expected = textbook::summarize(X, y, weights);
  check_moments(moments, expected);
  CHECK(relative_error(moments.class_scatter(2), expected.scatters[2]) <= 1e-13);

  moments += moments;
  check_moments(moments, textbook::summarize(X, y, 2 * weights));
  moments *= 0;
  CHECK(moments.classes().empty());
  check_moments(moments.add(X, y), textbook::summarize(X, y));
}

TEST_CASE("moments built from a summary merge like the rows that it sums up", "[moments]") {
  const auto [X, y] = gaussian_classes(60, 3, 2, 2);
  const textbook::Classes rows = textbook::summarize(X, y);
  const MatrixXd means = Doubles(rows.means.colwise().reverse());
  const std::vector<MatrixXd> covariances{Doubles(rows.covariance(1)), Doubles(rows.covariance(0))};
  const textbook::Classes twice = textbook::summarize(X, y, VectorXd::Constant(60, 2));
  check_moments(ClassMoments::from_summary({1, 0}, {30, 30}, means, covariances).add(X, y), twice);
  check_moments(
      PooledMoments::from_summary({1, 0}, {30, 30}, means, MatrixXd(Doubles(rows.pooled()))).add(X, y),
      twice);
}

TEST_CASE("a failed add leaves the moments exactly as they were", "[moments]") {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  for (const Index rows : {1, 5, 700}) {
    CAPTURE(rows);
    const Sample good = gaussian_classes(rows, 6, 3, 3);
    const Sample start = gaussian_classes(20, 6, 3, 4);
    const ClassMoments before = ClassMoments(6).add(start.X, start.y);
    const separa::Moments unlabeled_before = before.total();
    ClassMoments moments = before;
    separa::Moments unlabeled = unlabeled_before;
    const auto spoiled = [&](double value) {
      MatrixXd X = good.X;
      X(rows - 1, 4) = value;
      return X;
    };
    const std::string cell = "row " + std::to_string(rows - 1) + ", column 4";
    std::vector<int> new_class = good.y;
    new_class.back() = -1;

    CHECK_REFUSED(moments.add(spoiled(nan), good.y), not_finite, cell);
    CHECK_REFUSED(moments.add(spoiled(nan), new_class), not_finite, cell);
    CHECK_REFUSED(moments.add(spoiled(nan), good.y, VectorXd::Unit(rows, 0)), not_finite, cell);
    CHECK_REFUSED(moments.add(spoiled(1e200), good.y), out_of_range, "overflow", "rescale");
    CHECK_REFUSED(moments.add(good.X, new_class, -VectorXd::Ones(rows)), invalid_weight, "row 0");
    CHECK_REFUSED(moments.add(good.X.leftCols(5), new_class), size_mismatch, "5 columns", "6");
    CHECK_REFUSED(moments.add_one(spoiled(nan).row(rows - 1), 7), not_finite, "column 4");
    CHECK_REFUSED(moments += ClassMoments(5), size_mismatch, "5", "6");
    CHECK_REFUSED(moments *= -1, invalid_weight, "-1");
    CHECK_REFUSED(moments *= 1e308, out_of_range, "overflows");
    CHECK_REFUSED(unlabeled.add(spoiled(nan)), not_finite, cell);
    CHECK_REFUSED(unlabeled.add(spoiled(-1e200)), out_of_range, "overflow");

    CHECK(moments.classes() == before.classes());
    CHECK(moments.rows() == 20);
    CHECK(absolute_error(moments.counts(), before.counts()) == 0);
    CHECK(absolute_error(moments.means(), before.means()) == 0);
    CHECK(absolute_error(moments.within_scatter(), before.within_scatter()) == 0);
    CHECK(unlabeled.rows() == 20);
    CHECK(absolute_error(unlabeled.scatter(), unlabeled_before.scatter()) == 0);
  }
}

}  // namespace moments_test
