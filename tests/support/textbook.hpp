// The formulas as a textbook prints them, in long double and with no help from the library.
// Labels are the class indices 0 to K - 1.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <vector>

namespace textbook {

using Eigen::Index;
using Real = long double;
using Matrix = Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic>;
using Vector = Eigen::Matrix<Real, Eigen::Dynamic, 1>;

struct Classes {
  Vector counts;
  Matrix means;  ///< K x p
  std::vector<Matrix> scatters;
  Matrix within;

  Vector priors() const { return counts / counts.sum(); }
  Matrix pooled() const { return within / (counts.sum() - static_cast<Real>(counts.size())); }
  Matrix covariance(Index k) const { return scatters[static_cast<std::size_t>(k)] / (counts(k) - 1); }
  std::vector<Matrix> covariances() const {
    std::vector<Matrix> all;
    for (Index k = 0; k < counts.size(); ++k) all.push_back(covariance(k));
    return all;
  }
  Matrix between() const {
    const Matrix centered = means.rowwise() - priors().transpose().lazyProduct(means).eval();
    return (centered.transpose() * counts.asDiagonal()).eval().lazyProduct(centered);
  }
};

/// Two passes: the means, then the products of the residuals. No weights means all 1.
inline Classes summarize(const Eigen::MatrixXd& X, const std::vector<int>& y,
                         const Eigen::VectorXd& weights = {}) {
  const Index p = X.cols();
  const int classes = *std::max_element(y.begin(), y.end()) + 1;
  const auto label = [&](Index i) { return y[static_cast<std::size_t>(i)]; };
  const auto weight = [&](Index i) { return static_cast<Real>(weights.size() > 0 ? weights(i) : 1); };

  Classes c{Vector::Zero(classes), Matrix::Zero(classes, p), {}, Matrix::Zero(p, p)};
  for (Index i = 0; i < X.rows(); ++i) {
    c.counts(label(i)) += weight(i);
    c.means.row(label(i)) += weight(i) * X.row(i).cast<Real>();
  }
  c.means.array().colwise() /= c.counts.array();

  c.scatters.assign(static_cast<std::size_t>(classes), c.within);
  for (Index i = 0; i < X.rows(); ++i) {
    const Vector residual = (X.row(i).cast<Real>() - c.means.row(label(i))).transpose();
    const Real* r = residual.data();
    Real* entry = c.scatters[static_cast<std::size_t>(label(i))].data();
    const Real w = weight(i);
    for (Index a = 0; a < p; ++a) {
      for (Index b = 0; b < p; ++b) *entry++ += w * r[a] * r[b];
    }
  }
  for (const Matrix& scatter : c.scatters) c.within += scatter;
  return c;
}

/// (1 - a) C + a diag(pooled)
inline Matrix shrunk(const Matrix& covariance, Real a, const Matrix& pooled) {
  Matrix result = (1 - a) * covariance;
  result.diagonal() += a * pooled.diagonal();
  return result;
}

inline Matrix shrunk(const Matrix& pooled, Real a) { return shrunk(pooled, a, pooled); }

struct Inverse {
  Matrix matrix;
  Real log_determinant = 0;
};

/// Gauss-Jordan elimination, which needs no pivoting on a positive definite matrix.
inline Inverse invert(Matrix a) {
  Inverse inverse{Matrix::Identity(a.rows(), a.rows())};
  for (Index j = 0; j < a.rows(); ++j) {
    const Real pivot = a(j, j);
    inverse.log_determinant += std::log(pivot);
    a.row(j) /= pivot;
    inverse.matrix.row(j) /= pivot;
    for (Index i = 0; i < a.rows(); ++i) {
      const Real factor = i == j ? 0 : a(i, j);
      a.row(i) -= factor * a.row(j);
      inverse.matrix.row(i) -= factor * inverse.matrix.row(j);
    }
  }
  return inverse;
}

/// Bayes' rule for Gaussian classes (n x K), given one covariance for all classes or one for each.
inline Matrix log_posteriors(const Eigen::MatrixXd& X, const Matrix& means,
                             const std::vector<Matrix>& covariances, const Vector& priors) {
  Matrix delta(X.rows(), means.rows());
  Inverse inverse;
  for (Index k = 0; k < means.rows(); ++k) {
    const auto index = static_cast<std::size_t>(k);
    if (index < covariances.size()) inverse = invert(covariances[index]);
    const Matrix residuals = X.cast<Real>().rowwise() - means.row(k);
    const Matrix solved = residuals.lazyProduct(inverse.matrix);
    delta.col(k) = -solved.cwiseProduct(residuals).rowwise().sum().array() / 2 +
                   (std::log(priors(k)) - inverse.log_determinant / 2);
  }
  for (Index i = 0; i < X.rows(); ++i) {
    delta.row(i).array() -= delta.row(i).maxCoeff();
    delta.row(i).array() -= std::log(delta.row(i).array().exp().sum());
  }
  return delta;
}

inline Matrix lda_posteriors(const Eigen::MatrixXd& X, const Classes& c, Real shrinkage = 0) {
  return log_posteriors(X, c.means, {shrunk(c.pooled(), shrinkage)}, c.priors()).array().exp();
}

inline Matrix qda_posteriors(const Eigen::MatrixXd& X, const Classes& c) {
  return log_posteriors(X, c.means, c.covariances(), c.priors()).array().exp();
}

/// The posteriors under the scores t (Gaussian score) + b_k + log pi_k, from those under t = 1 and b = 0.
inline Matrix calibrated(const Matrix& plain_logs, const Vector& priors, double t,
                         const std::vector<double>& b) {
  Matrix delta = t * plain_logs;
  for (Index k = 0; k < delta.cols(); ++k)
    delta.col(k).array() += b[static_cast<std::size_t>(k)] + (1 - t) * std::log(priors(k));
  delta = (delta.colwise() - delta.rowwise().maxCoeff()).array().exp();
  return delta.array().colwise() / delta.rowwise().sum().array();
}

/// The covariances (1 - a_k) C_k + a_k C with a_k = p / (n_k - 1 + p), times `share`. A feature that is
/// constant in a class gets the whole pooled variance there.
inline std::vector<Matrix> pooled_covariances(const Classes& c, Real shrinkage, Real share = 1) {
  const auto p = static_cast<Real>(c.means.cols());
  std::vector<Matrix> covariances;
  for (Index k = 0; k < c.counts.size(); ++k) {
    const Real a = share * p / (c.counts(k) - 1 + p);
    const Matrix own = c.counts(k) > 1 ? c.covariance(k) : c.pooled();
    Matrix blend = shrunk((1 - a) * own + a * c.pooled(), shrinkage, c.pooled());
    for (Index j = 0; j < c.means.cols(); ++j) {
      if (own(j, j) <= 1e-34L * c.pooled()(j, j)) blend(j, j) = c.pooled()(j, j);
    }
    covariances.push_back(blend);
  }
  return covariances;
}

inline Matrix pooled_qda_posteriors(const Eigen::MatrixXd& X, const Classes& c, Real shrinkage) {
  return log_posteriors(X, c.means, pooled_covariances(c, shrinkage), c.priors()).array().exp();
}

struct Axes {
  Vector values;  ///< Descending.
  Matrix vectors;
};

/// The eigenpairs of A' A by one-sided Jacobi rotations, which keep small values to their own precision.
inline Axes right_axes(Matrix a) {
  const Index p = a.cols();
  Matrix v = Matrix::Identity(p, p);
  const auto rotate = [](Matrix& m, Index i, Index j, Real angle) {
    const Vector first = m.col(i);
    m.col(i) = std::cos(angle) * first - std::sin(angle) * m.col(j);
    m.col(j) = std::sin(angle) * first + std::cos(angle) * m.col(j);
  };
  for (int sweep = 0, rotations = 1; sweep < 30 && rotations > 0; ++sweep) {
    rotations = 0;
    for (Index j = 1; j < p; ++j) {
      for (Index i = 0; i < j; ++i) {
        const Real first = a.col(i).squaredNorm();
        const Real second = a.col(j).squaredNorm();
        const Real product = a.col(i).dot(a.col(j));
        if (std::abs(product) <= 1e-17L * std::sqrt(first) * std::sqrt(second)) continue;
        const Real angle = std::atan(2 * product / (second - first)) / 2;
        rotate(a, i, j, angle);
        rotate(v, i, j, angle);
        ++rotations;
      }
    }
  }
  Vector values = a.colwise().squaredNorm();
  Axes axes{values, v};
  for (Index j = 0, largest = 0; j < p; ++j) {
    axes.values(j) = values.maxCoeff(&largest);
    axes.vectors.col(j) = v.col(largest);
    values(largest) = -1;
  }
  return axes;
}

/// The eigenpairs of the covariance. Those of wide data come from the n x n problem.
inline Axes principal_components(const Eigen::MatrixXd& X) {
  Matrix a = X.cast<Real>().rowwise() - X.row(0).cast<Real>();
  a.rowwise() -= a.colwise().mean().eval();
  a /= std::sqrt(static_cast<Real>(X.rows() - 1));
  if (a.rows() >= a.cols()) return right_axes(a);
  Axes axes = right_axes(a.transpose());
  axes.vectors = a.transpose().lazyProduct(axes.vectors).eval().colwise().normalized();
  return axes;
}

}  // namespace textbook
