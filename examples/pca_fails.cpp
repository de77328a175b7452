// Where PCA fails: two long, thin classes lie side by side. Their length has the most variance, and says
// nothing of the class.
#include <cmath>
#include <cstdio>
#include <separa/confusion.hpp>
#include <separa/lda.hpp>
#include <separa/pca.hpp>
#include <vector>

#include "support/noise.hpp"

/// How often LDA errs on a single score.
double error_percent(const Eigen::MatrixXd& score, const std::vector<int>& y) {
  const auto errors = separa::confusion_matrix(y, separa::fit_lda(score, y).predict(score)).errors();
  return 100 * static_cast<double>(errors) / static_cast<double>(y.size());
}

int main() {
  const Eigen::Matrix2d shape{{4, 4}, {0.3, -0.3}};  // Long along (1, 1), and thin across it.
  Eigen::MatrixXd X = example::noise(2000, 2, 1) * shape;
  X.bottomRows(1000).rowwise() += Eigen::RowVector2d(1.5, -1.5);
  std::vector<int> y(1000, 0);
  y.resize(2000, 1);

  const auto pca = separa::fit_pca(X);
  const auto lda = separa::fit_lda(X, y);
  const double cosine = pca.components().col(0).dot(lda.directions().col(0).normalized());
  const double degrees = std::acos(std::abs(cosine)) * 180 / std::acos(-1.0);
  const double pc_error = error_percent(pca.transform(X).col(0), y);
  const double ld_error = error_percent(lda.transform(X), y);

  std::printf("PC1 holds %.0f%% of the variance, and lies at %.0f degrees to LD1.\n",
              100 * pca.explained_variance_ratio()(0), degrees);
  std::printf("Classifying on PC1 errs %.1f%% of the time; on LD1, %.1f%%.\n", pc_error, ld_error);
  if (degrees < 85 || pc_error < 40 || ld_error > 2) return 1;
  std::puts("Variance is not separation: keeping only the leading component threw the classes away.");
}
