// The snippets of docs/guide.md.
#include <iostream>
#include <separa/separa.hpp>
#include <string>
#include <vector>

#include "support/csv.hpp"

namespace {

using Labels = std::vector<std::string>;

void pass_data() {
  // [data]
  const std::vector<float> values{1.4F, 0.2F, 1.3F, 0.3F, 1.7F, 0.4F, 4.7F, 1.4F, 4.5F, 1.5F, 4.0F, 1.3F};
  const auto X = separa::as_rows(values, 2);  // 6 x 2
  const std::vector<int> y{7, 7, 7, 9, 9, 9};
  const std::vector<double> weights{1, 1, 3, 1, 1, 1};
  const auto model = separa::fit_lda(X, y, weights);  // Lda<float, int>
  // [/data]
  std::cout << model.means() << '\n';
}

void reduce(const Eigen::MatrixXd& X) {
  // [pca]
  separa::PcaOptions options;
  options.standardize = true;
  options.variance_fraction = 0.95;
  const auto pca = separa::fit_pca(X, options);
  std::cout << pca.explained_variance_ratio().transpose() << '\n';  // 0.729624 0.228508

  const Eigen::MatrixXd scores = pca.transform(X);               // 150 x 2
  const Eigen::MatrixXd approx = pca.inverse_transform(scores);  // 150 x 4
  // [/pca]
  std::cout << (approx - X).norm() << '\n';
}

void separate_two(const Eigen::MatrixXd& X, const Labels& y) {
  // [fisher]
  const Labels last_two(y.begin() + 50, y.end());  // versicolor and virginica
  const auto fisher = separa::fit_fisher(X.bottomRows(100), last_two);
  std::cout << fisher.direction().transpose() << '\n';  // -0.22685 -0.35585 0.444612 0.790083
  const bool virginica = X.row(149).dot(fisher.direction()) > fisher.threshold();
  // [/fisher]
  std::cout << virginica << '\n';
}

void classify(const Eigen::MatrixXd& X, const Labels& y) {
  // [lda]
  const auto lda = separa::fit_lda(X, y);
  std::cout << lda.predict_one(Eigen::Vector4d(6.0, 2.9, 4.5, 1.5)) << '\n';  // versicolor
  std::cout << separa::confusion_matrix(y, lda.predict(X)).errors() << '\n';  // 3

  const Eigen::MatrixXd posteriors = lda.predict_proba(X);  // 150 x 3, in the order of lda.classes()
  const Eigen::MatrixXd scores = lda.transform(X);          // 150 x 2
  // [/lda]
  std::cout << posteriors.row(70) << '\n' << scores.row(0) << '\n';

  // [qda]
  separa::QdaOptions options;
  options.priors = {0.2, 0.2, 0.6};
  options.pooling = separa::Pooling::fixed(0.25);
  const auto qda = separa::fit_qda(X, y, options);
  std::cout << qda;  // a page of text
  // [/qda]

  // [errors]
  try {
    lda.predict(X.leftCols(3));
  } catch (const separa::Error& error) {
    std::cout << error.what() << '\n';  // the data have 3 columns where 4 are expected; ...
  }
  // [/errors]
}

void use_known_parameters() {
  // [known]
  const Eigen::Matrix2d means{{0, 0}, {2, 0}};  // one class a row
  const auto rule = separa::make_lda(Labels{"noise", "signal"}, means, Eigen::Matrix2d::Identity());
  const auto [normal, offset] = rule.boundary(1, 0);
  std::cout << normal.transpose() << ", " << offset << '\n';  // 2 0, -2: signal wins where 2 x - 2 > 0
  // [/known]
}

}  // namespace

int main() {
  const example::Table iris = example::read_csv(SEPARA_EXAMPLE_DATA "/iris.csv");
  pass_data();
  reduce(iris.X);
  separate_two(iris.X, iris.y);
  classify(iris.X, iris.y);
  use_known_parameters();
}
