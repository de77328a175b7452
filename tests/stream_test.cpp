#include <algorithm>
#include <cstdint>
#include <separa/lda.hpp>
#include <separa/qda.hpp>

#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random.hpp"
#include "support/textbook.hpp"

namespace stream_test {

using Eigen::Index;
using Eigen::MatrixXd;
using support::absolute_error;
using support::relative_error;
using support::Sample;

/// Three classes of 400 rows, one class after another.
Sample sorted_by_class(const Sample& mixed) {
  Sample sorted = mixed;
  for (Index i = 0; i < 1200; ++i) sorted.X.row(i % 3 * 400 + i / 3) = mixed.X.row(i);
  std::sort(sorted.y.begin(), sorted.y.end());
  return sorted;
}

/// Adds rows [first, first + count) as a batch, or through `add_one` if there is one.
template <class Moments>
void add(Moments& moments, const Sample& sample, Index first, Index count) {
  const auto labels = sample.y.begin() + first;
  if (count == 1) {
    moments.add_one(Eigen::VectorXd(sample.X.row(first).transpose()), *labels);
  } else {
    moments.add(MatrixXd(sample.X.middleRows(first, count)), std::vector<int>(labels, labels + count));
  }
}

TEST_CASE("any batching gives the one-pass model, also sorted by class and far from the origin") {
  const Index features = GENERATE(2, 9);
  const bool awkward = GENERATE(false, true);
  const std::vector<Index> sizes =
      GENERATE(std::vector<Index>{1}, std::vector<Index>{2}, std::vector<Index>{1000},
               std::vector<Index>{0, 1, 37, 3, 1, 1, 260, 0, 16});
  CAPTURE(features, awkward, sizes);
  Sample sample = support::gaussian_classes(1200, features, 3, 1);
  if (awkward) {
    sample = sorted_by_class(sample);
    sample.X.array() += 1e5;
  }

  separa::PooledMoments<int> pooled(features);
  separa::ClassMoments<int> by_class(features);
  std::size_t batch = 0;
  for (Index first = 0, count = 0; first < 1200; first += count) {
    count = std::min(sizes[batch++ % sizes.size()], 1200 - first);
    add(pooled, sample, first, count);
    add(by_class, sample, first, count);
  }

  const textbook::Classes exact = textbook::summarize(sample.X, sample.y);
  CHECK(pooled.rows() == 1200);
  CHECK(absolute_error(separa::fit_lda(pooled).predict_proba(sample.X),
                       textbook::lda_posteriors(sample.X, exact)) <= 1e-9);
  CHECK(absolute_error(separa::fit_qda(by_class).predict_proba(sample.X),
                       textbook::qda_posteriors(sample.X, exact)) <= 1e-9);
}

TEST_CASE("a short batch in which no row has weight changes no moment") {
  const Sample sample = support::gaussian_classes(60, 3, 3, 5);
  separa::PooledMoments<int> moments(3);
  moments.add(sample.X, sample.y);
  moments.add(sample.X.topRows(2), std::vector<int>{1, 7}, std::vector<double>{0, 0});
  moments.add_one(sample.X.row(0), 8, 0);

  CHECK(moments.classes() == std::vector<int>{0, 1, 2});
  CHECK(moments.rows() == 63);
  CHECK(moments.count() == 60);
  CHECK(relative_error(moments.within_scatter(), textbook::summarize(sample.X, sample.y).within) <= 1e-12);
}

TEST_CASE("forgetting equals weights that decay with age") {
  const Index batch = GENERATE(1, 50);
  const Sample sample = sorted_by_class(support::gaussian_classes(1200, 5, 3, 2));
  separa::ClassMoments<int> moments(5);
  Eigen::VectorXd weights = Eigen::VectorXd::Ones(1200);
  for (Index first = 0; first < 1200; first += batch) {
    moments *= 0.99;
    weights.head(first) *= 0.99;
    add(moments, sample, first, batch);
  }

  const textbook::Classes exact = textbook::summarize(sample.X, sample.y, weights);
  CHECK(support::entrywise_error(moments.counts(), exact.counts) <= 1e-12);
  CHECK(relative_error(moments.means(), exact.means) <= 1e-12);
  CHECK(relative_error(moments.class_scatter(0), exact.scatters[0]) <= 1e-12);
  CHECK(relative_error(moments.within_scatter(), exact.within) <= 1e-12);
}

TEST_CASE("forgetting follows data that move far from where they began") {
  Sample sample = support::gaussian_classes(100, 4, 2, 3);
  separa::PooledMoments<int> moments(4);
  moments.add(sample.X, sample.y);
  sample.X.array() += 1e7;
  for (int step = 0; step < 200; ++step) (moments *= 0.5).add(sample.X, sample.y);

  // The weights 1 + 1/2 + 1/4 + ... make two copies of the last batch, and the first has faded.
  const textbook::Classes exact = textbook::summarize(sample.X, sample.y, Eigen::VectorXd::Constant(100, 2));
  CHECK(relative_error(moments.within_scatter(), exact.within) <= 1e-9);
}

TEST_CASE("a class that has faded to nothing leaves the model, and may return") {
  const Sample sample = sorted_by_class(support::gaussian_classes(1200, 3, 3, 4));
  separa::ClassMoments<int> moments(3);
  add(moments, sample, 0, 400);
  for (int step = 0; step < 4; ++step) add(moments *= 1e-100, sample, 400, 800);
  CHECK(separa::fit_qda(moments).classes() == std::vector<int>{1, 2});

  add(moments, sample, 0, 400);
  CHECK(relative_error(moments.class_scatter(0), textbook::summarize(sample.X, sample.y).scatters[0]) <=
        1e-12);
}

TEST_CASE("a stream of more than 2^31 rows keeps exact counts and variances", "[.long]") {
  constexpr Index batch = 1 << 20;
  constexpr std::int64_t batches = 4100;  // Each class passes 2^31, and their sum 2^32.
  Sample sample = support::gaussian_classes(batch, 2, 2, 5);
  const Eigen::MatrixXf X = (sample.X.array() + 100).cast<float>();
  separa::ClassMoments<int> moments(2);
  for (std::int64_t i = 0; i < batches; ++i) moments.add(X, sample.y);

  const textbook::Classes once = textbook::summarize(X.cast<double>(), sample.y);
  CHECK(moments.rows() == batches * batch);
  CHECK(moments.counts() == Eigen::Vector2d::Constant(batches * batch / 2.0));
  CHECK(relative_error(moments.means(), once.means) <= 1e-12);
  CHECK(relative_error(separa::fit_qda(moments).covariance(1),
                       once.scatters[1] * batches / (once.counts(1) * batches - 1)) <= 1e-9);
}

}  // namespace stream_test
