// A program whose files are built with and without OpenMP. CMake compiles this source both ways, and links
// the file with OpenMP first: at -O0, the other then gets `part_count` from it, and keeps its own loops.
#include <separa/sparse.hpp>

#include "check.hpp"

double total_variance_with_threads(const Eigen::MatrixXd& X);

#ifdef _OPENMP
double total_variance_with_threads(const Eigen::MatrixXd& X) {
  Eigen::setNbThreads(3);
  return separa::fit_pca(X).variances().sum();
}
#else
int main() {
  using build_test::require;
  for (const auto& [rows, features] : {std::pair{8000, 60}, std::pair{60, 4000}}) {
    const build_test::Sample sample = build_test::gaussian_classes(rows, features, 2, 4.0);
    const double total = (sample.X.rowwise() - sample.X.colwise().mean()).squaredNorm() / (rows - 1);
    require(std::abs(total_variance_with_threads(sample.X) / total - 1) < 1e-10,
            "the components of the file with OpenMP hold all the variance");

    // Only this file compiles the passes over sparse rows, which give each part sums of its own.
    const Eigen::SparseMatrix<double> X = sample.X.sparseView();
    require(separa::fit_lda(X, sample.y).predict(X) == sample.y, "every row is read and predicted");
  }
}
#endif
