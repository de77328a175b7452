// Red against white wine from all 11 measurements: is LDA the right model, and how do its rivals compare?
//
//     wine_extended FOLDER    where FOLDER holds UCI's two Wine Quality files
#include <Eigen/Cholesky>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <separa/separa.hpp>

#include "support/wine_quality.hpp"

using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Logistic regression by iteratively reweighted least squares. The first coefficient is the intercept.
VectorXd fit_logistic(const MatrixXd& X, const VectorXd& outcome) {
  MatrixXd A(X.rows(), 1 + X.cols());
  A << VectorXd::Ones(X.rows()), X;
  VectorXd beta = VectorXd::Zero(A.cols());
  for (int step = 0; step < 25; ++step) {
    const VectorXd p = 1 / (1 + (-A * beta).array().exp());
    const MatrixXd weighted = A.array().colwise() * (p.array() * (1 - p.array()));
    beta += (A.transpose() * weighted).ldlt().solve(A.transpose() * (outcome - p));
  }
  return beta;
}

double correlation(const VectorXd& a, const VectorXd& b) {
  return (a.array() - a.mean()).matrix().normalized().dot((b.array() - b.mean()).matrix().normalized());
}

int main(int argc, char** argv) {
  if (argc != 2 || !std::filesystem::exists(std::filesystem::path(argv[1]) / "winequality-red.csv")) {
    std::fputs(
        "Give the folder that holds winequality-red.csv and winequality-white.csv, from\n"
        "https://archive.ics.uci.edu/ml/datasets/wine+quality\n",
        stderr);
    return 77;
  }
  const example::Wines wines = example::read_wines(argv[1]);
  const MatrixXd& X = wines.X;
  const auto& y = wines.color;

  const separa::BoxM box = separa::box_m(X, y);
  const auto lda = separa::fit_lda(X, y);
  const auto qda_table = separa::confusion_matrix(y, separa::fit_qda(X, y).predict(X));
  const Eigen::Index lda_errors = separa::leave_one_out_lda(X, y).errors;
  const Eigen::Index qda_errors = separa::leave_one_out_qda(X, y).errors;
  std::printf("Box's M: chi-square %.0f on %.0f degrees of freedom, p = %.2g.\n", box.chi_square, box.df,
              box.p_value);
  std::printf("Leave-one-out errors in %td wines: LDA %td, QDA %td.\n\n", X.rows(), lda_errors, qda_errors);

  const VectorXd ld1 = lda.transform(X).col(0);
  const double agreement = std::abs(correlation(separa::fit_pca(X).transform(X).col(0), ld1));
  std::printf("PC1 never saw the colors, yet its correlation with LD1 is %.4f.\n\n", agreement);

  VectorXd white = VectorXd::Zero(X.rows());
  white.tail(wines.whites).setOnes();
  const VectorXd beta = fit_logistic(X, white);
  const VectorXd log_odds = (X * beta.tail(X.cols())).array() + beta(0);
  std::vector<std::string> called;
  for (const double odds : log_odds) called.emplace_back(odds > 0 ? "white" : "red");
  const auto logistic_table = separa::confusion_matrix(y, called);
  const double cosine = lda.boundary(1, 0).normal.normalized().dot(beta.tail(X.cols()).normalized());
  std::printf("The normals of LDA's boundary and logistic regression's have the cosine %.3f.\n", cosine);
  std::printf("The two disagree on %lld wines.\n\n",
              static_cast<long long>(separa::confusion_matrix(lda.predict(X), called).errors()));
  std::printf("QDA on the training rows\n%s\nLogistic regression\n%s\n", qda_table.to_string().c_str(),
              logistic_table.to_string().c_str());

  using Table = Eigen::Matrix<std::int64_t, 2, 2>;
  if (qda_table.counts() != Table{{1582, 17}, {73, 4825}} ||
      logistic_table.counts() != Table{{1581, 18}, {15, 4883}} || std::abs(agreement - 0.88926) > 1e-5 ||
      box.p_value > 1e-6 || lda_errors >= qda_errors) {
    std::puts("These are not the figures that R and NumPy give for UCI's files.");
    return 1;
  }
  std::puts(
      "The covariances differ beyond doubt, and still LDA beats QDA: let validation choose, not Box's M.");
}
