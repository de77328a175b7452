// What a careful user would write on Eigen alone, for tall, full-rank data with labels from 0 to K - 1.
#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <vector>

namespace plain {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::RowVectorXd;
using Eigen::VectorXd;
using Labels = std::vector<int>;

/// The sum of (x - m)(x - m)' in the lower triangle, where `center(first, count)` gives each row's m.
/// Blocks of rows stay in cache between their centering and their product.
template <class Rows, class Center>
MatrixXd scatter(const Rows& X, const Center& center) {
  constexpr Index length = 256;
  MatrixXd sum = MatrixXd::Zero(X.cols(), X.cols());
  Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Rows::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor>
      block;
  for (Index first = 0; first < X.rows(); first += length) {
    const Index count = std::min(length, X.rows() - first);
    block = X.middleRows(first, count) - center(first, count);
    sum.selfadjointView<Eigen::Lower>().rankUpdate(block.transpose());
  }
  return sum;
}

template <class Rows>
MatrixXd covariance(const Rows& X, const RowVectorXd& mean) {
  return scatter(X, [&](Index, Index count) { return mean.replicate(count, 1); }) /
         static_cast<double>(X.rows() - 1);
}

/// Reads X in the order of its storage.
template <class Rows>
RowVectorXd mean_of(const Rows& X) {
  return RowVectorXd::Constant(X.rows(), 1 / static_cast<double>(X.rows())) * X;
}

struct Pca {
  RowVectorXd mean;
  Eigen::SelfAdjointEigenSolver<MatrixXd> axes;

  template <class Rows>
  explicit Pca(const Rows& X) : mean(mean_of(X)), axes(covariance(X, mean)) {}

  template <class Rows>
  MatrixXd transform(const Rows& X) const {
    return (X.rowwise() - mean) * axes.eigenvectors();
  }
};

/// `Model::scores(X)` is n x K.
template <class Model>
struct Classifier {
  template <class Rows>
  Labels predict(const Rows& X) const {
    const MatrixXd scores = static_cast<const Model&>(*this).scores(X);
    Labels labels(static_cast<std::size_t>(X.rows()));
    for (Index i = 0; i < X.rows(); ++i) scores.row(i).maxCoeff(labels.data() + i);
    return labels;
  }

  template <class Rows>
  MatrixXd predict_proba(const Rows& X) const {
    MatrixXd scores = static_cast<const Model&>(*this).scores(X);
    scores = (scores.colwise() - scores.rowwise().maxCoeff().eval()).array().exp();
    scores.array().colwise() /= scores.rowwise().sum().eval().array();
    return scores;
  }
};

inline Index count_classes(const Labels& y) { return *std::max_element(y.begin(), y.end()) + 1; }

struct Lda : Classifier<Lda> {
  RowVectorXd center, intercepts;
  MatrixXd coefficients, directions;

  template <class Rows>
  Lda(const Rows& X, const Labels& labels) {
    using Means = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic,
                                Rows::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor>;
    const Eigen::Map<const Eigen::VectorXi> y(labels.data(), X.rows());
    const Index classes = count_classes(labels);
    VectorXd counts = VectorXd::Zero(classes);
    Means means = Means::Zero(classes, X.cols());
    for (const int label : y) counts(label) += 1;
    if constexpr (Rows::IsRowMajor) {
      for (Index i = 0; i < X.rows(); ++i) means.row(y(i)) += X.row(i);
    } else {
      for (Index j = 0; j < X.cols(); ++j) {
        for (Index i = 0; i < X.rows(); ++i) means(y(i), j) += X(i, j);
      }
    }
    means.array().colwise() /= counts.array();
    const MatrixXd within = scatter(X, [&](Index first, Index count) {
      return Means::NullaryExpr(count, X.cols(),
                                [&, first](Index i, Index j) { return means(y(first + i), j); });
    });
    solve(within / static_cast<double>(X.rows() - classes), means, counts / counts.sum());
  }

  void solve(const MatrixXd& covariance, const MatrixXd& means, const VectorXd& priors) {
    const Eigen::LLT<MatrixXd> factor(covariance);
    coefficients = factor.solve(means.transpose());
    intercepts = priors.array().log() - (means * coefficients).diagonal().array() / 2;
    center = priors.transpose() * means;
    const MatrixXd spread = (priors.cwiseSqrt().asDiagonal() * (means.rowwise() - center)).transpose();
    const MatrixXd solved = factor.solve(spread);
    const Eigen::SelfAdjointEigenSolver<MatrixXd> between(spread.transpose() * solved);
    const Index rank = std::min(means.rows() - 1, means.cols());
    directions = solved * between.eigenvectors().rightCols(rank) *
                 between.eigenvalues().tail(rank).cwiseSqrt().cwiseInverse().asDiagonal();
  }

  template <class Rows>
  MatrixXd scores(const Rows& X) const {
    MatrixXd result = X * coefficients;
    result.rowwise() += intercepts;
    return result;
  }

  template <class Rows>
  MatrixXd transform(const Rows& X) const {
    MatrixXd result = X * directions;
    result.rowwise() -= center * directions;
    return result;
  }
};

struct Qda : Classifier<Qda> {
  struct Gaussian {
    RowVectorXd mean;
    Eigen::LLT<MatrixXd> factor;
    double constant;
  };
  std::vector<Gaussian> classes;

  template <class Rows>
  Qda(const Rows& X, const Labels& y) {
    std::vector<std::vector<Index>> members(static_cast<std::size_t>(count_classes(y)));
    for (std::size_t i = 0; i < y.size(); ++i)
      members[static_cast<std::size_t>(y[i])].push_back(static_cast<Index>(i));
    for (const auto& rows : members) {
      const Eigen::Matrix<double, Eigen::Dynamic, Rows::ColsAtCompileTime, Rows::Options> own =
          X(rows, Eigen::seqN(0, X.cols()));
      const RowVectorXd mean = mean_of(own);
      const Eigen::LLT<MatrixXd> factor(covariance(own, mean));
      const double log_count = std::log(static_cast<double>(own.rows()));
      classes.push_back({mean, factor, log_count - factor.matrixLLT().diagonal().array().log().sum()});
    }
  }

  template <class Rows>
  MatrixXd scores(const Rows& X) const {
    MatrixXd result(X.rows(), static_cast<Index>(classes.size()));
    MatrixXd whitened;
    Index k = 0;
    for (const auto& [mean, factor, constant] : classes) {
      whitened = (X.rowwise() - mean).transpose();
      factor.matrixL().solveInPlace(whitened);
      result.col(k++) = constant - whitened.colwise().squaredNorm().array() / 2;
    }
    return result;
  }
};

}  // namespace plain
