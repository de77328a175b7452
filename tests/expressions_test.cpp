// Data, labels and weights as the Eigen expressions that people pass.
#include <deque>

#include "separa/confusion.hpp"
#include "separa/lda.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random.hpp"
#include "support/textbook.hpp"

namespace expressions_test {

using namespace support;
using Eigen::MatrixXd;

TEST_CASE("slices and expressions give the model of the values that they stand for", "[input]") {
  const Sample sample = gaussian_classes(40, 3, 2, 1);
  const MatrixXd X = sample.X.topRows(30);
  const std::vector<int> y(sample.y.begin(), sample.y.begin() + 30);
  const MatrixXd expected = textbook::lda_posteriors(X, textbook::summarize(X, y)).cast<double>();
  const auto error = [&](const auto& model) { return absolute_error(model.predict_proba(X), expected); };

  const Eigen::VectorXi labels = Eigen::Map<const Eigen::VectorXi>(sample.y.data(), 40);
  const Eigen::VectorXd ones = Eigen::VectorXd::Ones(40);
  const Eigen::Matrix<int, Eigen::Dynamic, 2, Eigen::RowMajor> table = labels.replicate(1, 2);
  const Eigen::Ref<const MatrixXd> reference = X;
  const auto first = Eigen::seqN(0, 30);
  CHECK(error(separa::fit_lda(sample.X.topRows(30), labels.head(30), ones.tail(30))) <= 1e-12);
  CHECK(error(separa::fit_lda(reference, table.col(1).segment(0, 30), ones.array().head(30))) <= 1e-12);
  CHECK(error(separa::fit_lda(X.array(), labels.head(30).array() > 0, std::deque<int>(30, 1))) <= 1e-12);
  CHECK(error(separa::fit_lda(X * MatrixXd::Identity(3, 3), labels(first).transpose())) <= 1e-12);

  separa::PooledMoments<int> moments(3);
  moments.add(X.topRows(29), labels.head(29)).add_one(X.row(29).head(3), labels(29));
  CHECK(error(separa::fit_lda(moments)) <= 1e-12);

  Eigen::VectorXi predicted(40);
  separa::fit_lda(X, y).predict(X, predicted.tail(30));
  const auto second = (expected.col(1).array() > 0.5).cast<int>();
  CHECK(separa::confusion_matrix(second, predicted.tail(30)).errors() == 0);
}

TEST_CASE("slices with a step serve as data, labels and weights", "[input]") {
  const Sample sample = gaussian_classes(60, 3, 3, 2);
  const Eigen::VectorXi labels = Eigen::Map<const Eigen::VectorXi>(sample.y.data(), 60);
  const Eigen::VectorXd ones = Eigen::VectorXd::Ones(60);
  const MatrixXd sideways = sample.X.transpose();
  const auto rows = GENERATE(0, 1) == 0 ? Eigen::seqN(0, 30, 2) : Eigen::seqN(59, 30, -2);
  const auto columns = Eigen::seqN(0, 3);
  const MatrixXd X = sample.X(rows, columns);
  const Eigen::VectorXi kept = labels(rows);
  const std::vector<int> y(kept.begin(), kept.end());
  const MatrixXd expected = textbook::lda_posteriors(X, textbook::summarize(X, y)).cast<double>();

  const auto lda = separa::fit_lda(sample.X(rows, columns), labels(rows), ones(rows));
  CHECK(absolute_error(lda.predict_proba(sideways(columns, rows).transpose().array()), expected) <= 1e-12);
  CHECK(absolute_error(lda.predict_proba(sample.X(rows, columns).array().matrix()), expected) <= 1e-12);
}

TEST_CASE("a slice with a step of one row or column is read from its own cells", "[input]") {
  const MatrixXd X{{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}};
  const RowMajor<double> by_rows = X;
  const auto mean = [](const auto& x) { return separa::Moments(2).add_one(x).mean(); };
  CHECK(mean(X(1, Eigen::seq(0, 3, 2))) == Eigen::Vector2d(5, 7));
  CHECK(mean(X(1, Eigen::seqN(1, 2, Eigen::fix<2>)).transpose().array()) == Eigen::Vector2d(6, 8));
  CHECK(mean(X(Eigen::seq(0, 2, 2), 1)) == Eigen::Vector2d(2, 10));
  const auto weights = by_rows(Eigen::seq(0, 2, 2), 3);
  CHECK(std::abs(separa::Moments(4).add(X.topRows(2), weights).count() - (4 + 12)) <= 1e-12);
}

}  // namespace expressions_test
