#include <separa/cross_validation.hpp>

#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/datasets.hpp"
#include "support/refits.hpp"
#include "support/spectra.hpp"

namespace cross_validation_test {

using separa::Divisor;
using separa::Folds;
using separa::Index;
using separa::LdaOptions;
using separa::Pooling;
using separa::QdaOptions;
using separa::Shrinkage;
using support::absolute_error;
using support::Sample;

Eigen::MatrixXd brute_force(const Sample& data, const Folds& folds, const LdaOptions& options) {
  return support::refitted_posteriors(data, folds.assign(data.y), [&](const Sample& rest) {
    LdaOptions own = options;
    own.priors = support::of_present_classes(options.priors, rest.y);
    return separa::fit_lda(rest.X, rest.y, own);
  });
}

Eigen::MatrixXd brute_force(const Sample& data, const Folds& folds, const QdaOptions& options) {
  return support::refitted_posteriors(data, folds.assign(data.y), [&](const Sample& rest) {
    return separa::fit_qda(rest.X, rest.y, options);
  });
}

std::vector<int> largest_in_each_row(const Eigen::MatrixXd& posteriors) {
  std::vector<int> best;
  for (const auto& row : posteriors.rowwise()) row.maxCoeff(&best.emplace_back());
  return best;
}

Index errors_of(const Eigen::MatrixXd& posteriors, const std::vector<int>& y) {
  const std::vector<int> best = largest_in_each_row(posteriors);
  Index errors = 0;
  for (std::size_t i = 0; i < y.size(); ++i) errors += best[i] != y[i] ? 1 : 0;
  return errors;
}

TEST_CASE("folds of whole groups are those of scikit-learn's GroupKFold") {
  const std::vector<int> groups{0, 0, 0, 1, 1, 2, 2, 3, 4, 4, 4, 4, 5};
  CHECK(separa::Folds::grouped(groups, 3).assign(groups) ==
        std::vector<Eigen::Index>{1, 1, 1, 2, 2, 2, 2, 0, 0, 0, 0, 0, 1});
  CHECK_THROWS_WITH(separa::Folds::grouped(groups, 7), ContainsSubstring("only 6 groups"));
}

TEST_CASE("stratified folds differ in size by at most a row, in each class and in all") {
  const Index count = GENERATE(2, 7, 10, 101);
  std::vector<int> y;
  const int rows = GENERATE(101, 5500, 14321);
  for (int i = 0; i < rows; ++i) y.push_back(i * i % 11 / 2);
  const std::vector<Index> folds = Folds::stratified(count, 3).assign(y);
  Eigen::MatrixXi sizes = Eigen::MatrixXi::Zero(count, 5);
  for (std::size_t i = 0; i < y.size(); ++i) ++sizes(folds[i], y[i]);
  CHECK((sizes.colwise().maxCoeff() - sizes.colwise().minCoeff()).maxCoeff() <= 1);
  CHECK(sizes.rowwise().sum().maxCoeff() - sizes.rowwise().sum().minCoeff() <= 1);
}

TEST_CASE("stratified folds follow the seed alone, on every platform") {
  const std::vector<int> y{0, 1, 0, 1, 0, 1, 0, 1, 0, 0, 0, 1};
  // The same deal, written in Python with its unbounded integers.
  CHECK(Folds::stratified(3, 42).assign(y) == std::vector<Index>{1, 1, 0, 0, 1, 2, 0, 2, 2, 2, 0, 1});
  CHECK(Folds::stratified(3, 43).assign(y) != Folds::stratified(3, 42).assign(y));
  const auto checksum = [](int rows, int modulus, int width) {
    std::vector<int> large;
    large.reserve(static_cast<std::size_t>(rows));
    for (int i = 0; i < rows; ++i) large.push_back(i * i % modulus / width);
    Index row = 0;
    Index sum = 0;
    for (const Index fold : Folds::stratified(10, 42).assign(large)) sum += row++ * fold;
    return sum;
  };
  CHECK(checksum(9000, 7, 2) == 182745788);     // Three classes.
  CHECK(checksum(30000, 23, 1) == 2026814715);  // Twelve.
}

TEST_CASE("over many seeds, a row is equally likely to be in each fold") {
  Eigen::MatrixXd visits = Eigen::MatrixXd::Zero(6, 3);
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    Index row = 0;
    for (const Index fold : Folds::stratified(3, seed).assign(std::vector<int>(6))) ++visits(row++, fold);
  }
  CHECK((visits.array() - 1000).abs().maxCoeff() < 4 * std::sqrt(3000 * 2.0 / 9));
}

TEST_CASE("rows at any distance, within a class or across two, share a fold as often as chance has it") {
  constexpr std::size_t half = 16000;
  std::vector<int> y(half);
  y.resize(2 * half, 1);
  const std::vector<Index> folds = Folds::stratified(10, GENERATE(0U, 1U, 2U)).assign(y);
  for (const std::size_t lag : {1U, 2U, 4U, 8U, 16U, 100U, 1024U, 1030U, 2060U, 16000U}) {
    double shared = 0;
    for (std::size_t i = 0; i < half; ++i) shared += folds[i] == folds[i + lag] ? 1 : 0;
    CHECK(std::abs(shared / half - 0.1) < 4 * std::sqrt(0.09 / half));
  }
}

TEST_CASE("a number of folds means that many stratified ones") {
  const Sample data = support::gaussian_classes(60, 3, 3, 2);
  CHECK(separa::cross_validate_lda(data.X, data.y, 5).posteriors ==
        separa::cross_validate_lda(data.X, data.y, Folds::stratified(5)).posteriors);
}

TEST_CASE("given folds are numbered in the order of their labels") {
  const Folds folds = Folds::given(std::vector<std::string>{"west", "east", "west", "north"});
  CHECK(folds.count() == 3);
  CHECK(folds.assign(std::vector<int>(4)) == std::vector<Index>{2, 0, 2, 1});
}

TEST_CASE("cross-validation equals refits on awkward data") {
  const std::vector<LdaOptions> linear{{},
                                       {{}, Shrinkage::none(), {}, Divisor::maximum_likelihood},
                                       {{}, Shrinkage::ledoit_wolf()},
                                       {{}, Shrinkage::oas(), 1}};
  const std::vector<QdaOptions> quadratic{
      {},
      {{}, Pooling::fixed(0.4)},
      {{}, Pooling::automatic(), Shrinkage::ledoit_wolf()},
      {{}, Pooling::automatic(), Shrinkage::none(), Divisor::maximum_likelihood}};
  const unsigned count = GENERATE(2U, 5U, 11U);
  const Folds folds = Folds::stratified(count, count);
  for (const auto& [name, data, tolerance] : support::awkward_samples(count)) {
    for (std::size_t setting = 0; setting < linear.size(); ++setting) {
      INFO(name << ", setting " << setting << ", " << count << " folds");
      const auto lda = separa::cross_validate_lda(data.X, data.y, folds, linear[setting]);
      const auto qda = separa::cross_validate_qda(data.X, data.y, folds, quadratic[setting]);
      CHECK(absolute_error(lda.posteriors, brute_force(data, folds, linear[setting])) <= tolerance);
      CHECK(absolute_error(qda.posteriors, brute_force(data, folds, quadratic[setting])) <= tolerance);
    }
  }
}

TEST_CASE("cross-validation equals refits over many chunks, in either order and precision") {
  Sample data = support::gaussian_classes(9001, 9, 4, 1);
  data.X = support::on_grid(data.X);
  const Folds folds = Folds::stratified(3);
  const Eigen::MatrixXd expected = brute_force(data, folds, LdaOptions{});
  const auto cv = separa::cross_validate_lda(data.X, data.y, folds);
  CHECK(absolute_error(cv.posteriors, expected) <= 1e-11);
  CHECK(cv.predictions == largest_in_each_row(expected));
  CHECK(cv.errors == errors_of(expected, data.y));
  const support::RowMajor<float> X = data.X.cast<float>();
  CHECK(absolute_error(separa::cross_validate_lda(X, data.y, folds).posteriors, expected) <= 1e-5);
  CHECK(absolute_error(separa::cross_validate_qda(X, data.y, folds).posteriors,
                       brute_force(data, folds, QdaOptions{})) <= 1e-5);
}

TEST_CASE("cross-validation equals refits where the folds' shares change from chunk to chunk") {
  const Index features = GENERATE(1, 3, 20);
  const Sample data = support::gaussian_classes(12003, features, 3, 6);
  std::vector<Index> sites(data.y.size());
  for (std::size_t i = 0; i < sites.size(); ++i) sites[i] = static_cast<Index>(i < 9000 ? i / 2500 : i % 5);
  const Folds folds = Folds::given(sites);
  const support::RowMajor<double> by_rows = data.X;
  const Eigen::MatrixXd quadratic = brute_force(data, folds, QdaOptions{});
  CHECK(absolute_error(separa::cross_validate_qda(data.X, data.y, folds).posteriors, quadratic) <= 1e-11);
  CHECK(absolute_error(separa::cross_validate_qda(by_rows, data.y, folds).posteriors, quadratic) <= 1e-11);
  const LdaOptions rereading{{}, Shrinkage::ledoit_wolf()};
  CHECK(absolute_error(separa::cross_validate_lda(by_rows, data.y, folds, rereading).posteriors,
                       brute_force(data, folds, rereading)) <= 1e-11);
}

TEST_CASE("cross-validation of a few features equals refits, with any strides and on every path") {
  const Index features = GENERATE(1, 2, 3, 4, 5);
  Sample data = support::gaussian_classes(7003, features, 3, 8);
  data.X = support::on_grid(data.X);
  std::vector<int> sites = data.y;  // Site 0 has all of class 0, so its model lacks that class.
  for (std::size_t i = 0; i < sites.size(); ++i) sites[i] = sites[i] == 0 ? 0 : static_cast<int>(i * i % 7);
  const Folds folds = GENERATE(true, false) ? Folds::stratified(2) : Folds::given(sites);
  const Eigen::MatrixXd expected = brute_force(data, folds, QdaOptions{});
  const Eigen::MatrixXd shifted = data.X.array() + 1024;
  const support::RowMajor<float> by_rows = data.X.cast<float>();
  Eigen::VectorXd spaced = Eigen::VectorXd::Constant(2 * data.X.size(), 1e300);
  using Steps = Eigen::Stride<Eigen::Dynamic, 2>;
  Eigen::Map<separa::MatrixOf<double>, 0, Steps> every_other(spaced.data(), 7003, features,
                                                             Steps(2 * data.X.rows(), 2));
  every_other = data.X;
  const auto error = [&](const auto& X) {
    return absolute_error(separa::cross_validate_qda(X, data.y, folds).posteriors, expected);
  };
  support::on_each_path([&] {
    CHECK(error(shifted) <= 1e-11);
    CHECK(error(every_other) <= 1e-11);
    CHECK(error(by_rows) <= 1e-5);
  });
}

TEST_CASE("cross-validation equals refits where a direction lies at the rounding of the moments") {
  Sample data = support::gaussian_classes(2000, 10, 4, 7);
  Eigen::VectorXd faint = data.X.col(9);
  for (Index i = 0; i < faint.size(); ++i) faint(i) *= data.y[static_cast<std::size_t>(i)] == 0 ? 0.1 : 1;
  const Folds folds = Folds::stratified(3);
  for (int bits = 18; bits < 26; ++bits) {
    const double share = std::ldexp(1.0, -bits);
    CAPTURE(share);
    data.X.col(9) = data.X.col(0) + share * faint;
    for (const QdaOptions& options : {QdaOptions{}, QdaOptions{{}, Pooling::none()}}) {
      CHECK(absolute_error(separa::cross_validate_qda(data.X, data.y, folds, options).posteriors,
                           brute_force(data, folds, options)) <= 1e-12 / share);
    }
  }
}

TEST_CASE("a fold that holds a whole class is judged among the other classes") {
  const Sample data = support::gaussian_classes(60, 3, 3, 2);
  const Folds folds = Folds::given(data.y);
  const LdaOptions options{{0.2, 0.3, 0.5}, Shrinkage::ledoit_wolf()};
  const auto cv = separa::cross_validate_lda(data.X, data.y, folds, options);
  CHECK(cv.errors == 60);
  CHECK(absolute_error(cv.posteriors, brute_force(data, folds, options)) <= 1e-12);
  // Two classes have one direction, which is then all that is kept.
  const auto reduced =
      separa::cross_validate_lda(data.X, data.y, folds, {options.priors, options.shrinkage, 2});
  CHECK(absolute_error(reduced.posteriors, cv.posteriors) <= 1e-12);
}

TEST_CASE("any fit function can be cross-validated") {
  Sample data = support::gaussian_classes(50, 3, 3, 3);
  data.y[4] = 3;
  const Folds folds = Folds::stratified(4);
  const auto cv = separa::cross_validate(data.X, data.y, folds,
                                         [](const auto& X, const auto& y) { return separa::fit_qda(X, y); });
  const Eigen::MatrixXd expected = brute_force(data, folds, QdaOptions{});
  CHECK(absolute_error(cv.posteriors, expected) <= 1e-12);
  CHECK(cv.predictions == largest_in_each_row(expected));
}

TEST_CASE("the choice is the first candidate with the fewest errors") {
  const Sample data = support::gaussian_classes(60, 25, 4, 4, 3);
  const Folds folds = Folds::stratified(5);
  const auto check = [&](const auto& choice, const auto& candidates) {
    std::vector<Index> errors;
    for (const auto& options : candidates)
      errors.push_back(errors_of(brute_force(data, folds, options), data.y));
    CHECK(choice.errors == errors);
    CHECK(choice.index == std::min_element(errors.begin(), errors.end()) - errors.begin());
    CHECK(choice.index > 0);
    CHECK(choice.options.shrinkage.amount() ==
          candidates[static_cast<std::size_t>(choice.index)].shrinkage.amount());
  };
  const std::vector<LdaOptions> linear{
      {{}, Shrinkage::none(), 1}, {}, {{}, Shrinkage::fixed(0.5)}, {{}, Shrinkage::fixed(0.5)}};
  const std::vector<QdaOptions> quadratic{{{}, Pooling::fixed(0.01)},
                                          {{}, Pooling::fixed(0.9), Shrinkage::fixed(0.5)}};
  check(separa::choose_lda(data.X, data.y, folds, linear), linear);
  check(separa::choose_qda(data.X, data.y, folds, quadratic), quadratic);
}

TEST_CASE("cross-validation names what is wrong with its input") {
  Sample data = support::gaussian_classes(12, 3, 3, 5);
  const Folds two = Folds::stratified(2);
  CHECK_THROWS_WITH(Folds::stratified(1), ContainsSubstring("folds, not 1"));
  CHECK_THROWS_WITH(Folds::given(std::vector<int>(12)), ContainsSubstring("folds, not 1"));
  CHECK_THROWS_WITH(separa::cross_validate_lda(data.X, data.y, Folds::stratified(13)),
                    ContainsSubstring("13 folds but only 12 rows"));
  CHECK_THROWS_WITH(separa::cross_validate_lda(data.X, data.y, Folds::given(std::vector<int>{0, 1})),
                    ContainsSubstring("2 fold labels"));
  CHECK_THROWS_WITH(separa::cross_validate_lda(data.X, data.y, two, {{1, 1}}), ContainsSubstring("2 priors"));
  CHECK_THROWS_WITH(separa::cross_validate_lda(data.X, data.y, two, {{}, Shrinkage::none(), 3}),
                    ContainsSubstring("3 components"));
  CHECK_THROWS_WITH(separa::cross_validate_qda(data.X, data.y, two, {{}, Pooling::none()}),
                    ContainsSubstring("class 0, without fold 0, has 2 rows"));
  CHECK_THROWS_WITH(separa::choose_lda(data.X, data.y, two, {}), ContainsSubstring("no candidates"));
  Eigen::MatrixXd remote = 1e-100 * data.X;
  remote(9, 0) = 1e100;
  CHECK_THROWS_WITH(separa::cross_validate_qda(remote, data.y, two), ContainsSubstring("row 9 is so far"));
  Eigen::MatrixXd huge = data.X;  // Each fold's squares are finite, and their sums are not.
  const Folds thirds = Folds::given(std::vector<int>{0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2});
  for (Index i = 0; i < 12; ++i) huge(i, 2) = i < 4 ? 1e154 : i < 8 ? -1e154 : 0;
  CHECK_THROWS_WITH(separa::cross_validate_lda(huge, data.y, thirds), ContainsSubstring("column 2"));
  data.X(10, 1) = std::numeric_limits<double>::infinity();
  CHECK_THROWS_WITH(separa::cross_validate_lda(data.X, data.y, two), ContainsSubstring("row 10, column 1"));
  data.X.conservativeResizeLike(Eigen::MatrixXd::Zero(12, 70));
  CHECK_THROWS_WITH(separa::cross_validate_qda(data.X, data.y, two), ContainsSubstring("row 10, column 1"));
}

}  // namespace cross_validation_test
