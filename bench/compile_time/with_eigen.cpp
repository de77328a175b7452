#include <Eigen/Dense>
#include <algorithm>
#include <vector>

/// Labels run from 0 to K - 1.
std::vector<int> classify_with_eigen(const Eigen::MatrixXd& X, const std::vector<int>& y) {
  using Eigen::MatrixXd;
  const int classes = *std::max_element(y.begin(), y.end()) + 1;
  MatrixXd means = MatrixXd::Zero(classes, X.cols());
  Eigen::VectorXd counts = Eigen::VectorXd::Zero(classes);
  Eigen::Index row = 0;
  for (const int label : y) {
    means.row(label) += X.row(row++);
    counts(label) += 1;
  }
  means.array().colwise() /= counts.array();

  const MatrixXd residuals = X - means(y, Eigen::seqN(0, X.cols()));
  const MatrixXd deviations = means.rowwise() - X.colwise().mean();
  const MatrixXd within = residuals.transpose() * residuals / static_cast<double>(X.rows() - classes);
  const MatrixXd between = deviations.transpose() * counts.asDiagonal() * deviations;
  const Eigen::GeneralizedSelfAdjointEigenSolver<MatrixXd> solver(between, within);

  const MatrixXd scores = X * solver.eigenvectors();
  const MatrixXd centers = means * solver.eigenvectors();
  std::vector<int> labels(y.size());
  row = 0;
  for (int& label : labels) {
    const Eigen::ArrayXd squares = (centers.rowwise() - scores.row(row++)).rowwise().squaredNorm();
    (counts.array().log() - squares / 2).maxCoeff(&label);
  }
  return labels;
}
