// One pass over the library, small enough to build under every configuration in CMakePresets.json.
#include <cmath>
#include <cstdint>
#include <cstring>
#include <separa/fisher.hpp>
#include <separa/pca.hpp>
#include <separa/qda.hpp>
#include <thread>

// It is also built from a copy of the headers that has no modules.
#ifndef WITHOUT_MODULES
#include <separa/separa.hpp>
#elif __has_include(<separa/separa.hpp>) || __has_include(<separa/detail/modules/sparse/view.hpp>)
#error "the modules are still there"
#endif

#include "check.hpp"

namespace {

using build_test::near;
using build_test::require;
using build_test::Sample;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr int classes = 3;

struct Gaussian {
  VectorXd mean;
  MatrixXd covariance;
};

/// The mean and covariance of rows first, first + step, ...
Gaussian textbook_moments(const MatrixXd& X, Index first, Index step) {
  MatrixXd rows = X(Eigen::seq(first, X.rows() - 1, step), Eigen::seqN(0, X.cols()));
  const VectorXd mean = rows.colwise().mean().transpose();
  rows.rowwise() -= mean.transpose();
  return {mean, rows.transpose().lazyProduct(rows) / static_cast<double>(rows.rows() - 1)};
}

/// Up to a constant. Eliminating one feature at a time leaves the conditional densities, which multiply.
double log_density(VectorXd mean, MatrixXd covariance, const VectorXd& x) {
  double sum = 0;
  for (Index j = 0; j < x.size(); ++j) {
    const double variance = covariance(j, j);
    const double residual = x(j) - mean(j);
    sum -= (residual * residual / variance + std::log(variance)) / 2;
    const VectorXd slope = covariance.col(j) / variance;
    mean += slope * residual;
    covariance -= variance * slope.lazyProduct(slope.transpose());
  }
  return sum;
}

/// Bayes' rule for classes of equal size.
MatrixXd textbook_posteriors(const MatrixXd& X, const MatrixXd& points, bool pooled) {
  std::vector<Gaussian> gaussians;
  MatrixXd shared = MatrixXd::Zero(X.cols(), X.cols());
  for (Index k = 0; k < classes; ++k) {
    gaussians.push_back(textbook_moments(X, k, classes));
    shared += gaussians.back().covariance / classes;
  }
  MatrixXd posteriors(points.rows(), classes);
  for (Index i = 0; i < points.rows(); ++i) {
    Index k = 0;
    for (const auto& [mean, own] : gaussians) {
      posteriors(i, k++) = std::exp(log_density(mean, pooled ? shared : own, points.row(i).transpose()));
    }
    posteriors.row(i) /= posteriors.row(i).sum();
  }
  return posteriors;
}

template <class Matrix>
void models_match_the_textbook(const Sample& sample, double tolerance) {
  const Matrix X = sample.X.cast<typename Matrix::Scalar>();
  const Matrix points = X.topRows(20);
  const MatrixXd exact_points = sample.X.topRows(20);

  const auto pca = separa::fit_pca(X);
  const MatrixXd axes = pca.components().template cast<double>();
  const MatrixXd scaled = axes * pca.variances().template cast<double>().asDiagonal();
  require(near(scaled.lazyProduct(axes.transpose()), textbook_moments(sample.X, 0, 1).covariance, tolerance),
          "the principal components decompose the covariance");
  require(near(separa::fit_lda(X, sample.y).predict_proba(points),
               textbook_posteriors(sample.X, exact_points, true), tolerance),
          "LDA's posteriors follow Bayes' rule");
  require(near(separa::fit_qda(X, sample.y).predict_proba(points),
               textbook_posteriors(sample.X, exact_points, false), tolerance),
          "QDA's posteriors follow Bayes' rule");
}

/// The first class against the others: W w is parallel to the gap between their means.
void fisher_matches_the_textbook(const Sample& sample) {
  std::vector<int> y;
  for (const int label : sample.y) y.push_back(label > 0 ? 1 : 0);
  MatrixXd means = MatrixXd::Zero(2, sample.X.cols());
  const double third = static_cast<double>(sample.X.rows()) / classes;
  for (Index i = 0; i < sample.X.rows(); ++i) {
    const bool first = i % classes == 0;
    means.row(first ? 0 : 1) += sample.X.row(i) / (first ? third : 2 * third);
  }
  const MatrixXd residuals = sample.X - means(y, Eigen::seqN(0, means.cols()));
  const VectorXd scores = residuals.lazyProduct(separa::fit_fisher(sample.X, y).direction());
  const VectorXd pulled = residuals.transpose().lazyProduct(scores);
  const VectorXd gap = (means.row(1) - means.row(0)).transpose();
  require(near(pulled.normalized(), gap.normalized(), 1e-10), "Fisher's direction solves W w = m_2 - m_1");
}

template <class Call>
bool is_refused(const Call& call) {
  try {
    call();
  } catch (const separa::Error& error) {
    return error.code() == separa::ErrorCode::not_finite;
  }
  return false;
}

/// The values go in as bits, because -ffast-math lets the compiler assume that no NaN exists.
void nan_and_infinity_are_refused(const Sample& sample) {
  const auto lda = separa::fit_lda(sample.X, sample.y);
  const auto qda = separa::fit_qda(sample.X, sample.y);
  for (const std::uint64_t bits : {0x7ff8'0000'0000'0000U, 0x7ff0'0000'0000'0000U}) {
    MatrixXd X = sample.X;
    std::memcpy(&X(77, 1), &bits, sizeof bits);
    const VectorXd x = X.row(77).transpose();
    require(is_refused([&] { return separa::fit_pca(X); }), "fit_pca refuses NaN and infinity");
    require(is_refused([&] { return separa::fit_lda(X, sample.y); }), "fit_lda refuses NaN and infinity");
    require(is_refused([&] { return separa::fit_qda(X, sample.y); }), "fit_qda refuses NaN and infinity");
    require(is_refused([&] { return lda.predict(X); }), "LDA's predict refuses NaN and infinity");
    require(is_refused([&] { return qda.predict_proba(X); }), "QDA's predict_proba refuses NaN and infinity");
    require(is_refused([&] { return lda.predict_one(x); }), "predict_one refuses NaN and infinity");
  }
}

/// The threads make the model's first calls, so that anything computed on demand would race.
template <class Call>
void threads_agree(const Call& call) {
  std::vector<MatrixXd> results(4);
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (MatrixXd& result : results) threads.emplace_back([&call, out = &result] { *out = call(); });
  for (std::thread& thread : threads) thread.join();
  for (const MatrixXd& result : results)
    require(result == call(), "threads that share a model get the same bits");
}

template <class Model>
void threads_can_share(const Model& model, const MatrixXd& X) {
  threads_agree([&] {
    require(model.predict_one(VectorXd(X.row(0).transpose())) == model.predict(X)[0], "predict_one agrees");
    return model.predict_proba(X);
  });
}

}  // namespace

int main() {
  using separa::kernel::Path;
  using RowMajorFloats = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  for (const Index features : {2, 7, 37}) {
    const Sample sample = build_test::gaussian_classes(1503, features, classes, 0.3);
    threads_agree(
        [&, pca = separa::fit_pca(sample.X)] { return pca.inverse_transform(pca.transform(sample.X)); });
    threads_can_share(separa::fit_lda(sample.X, sample.y), sample.X);
    threads_can_share(separa::fit_qda(sample.X, sample.y), sample.X);
    for (const Path path : {Path::portable, Path::baseline, Path::avx2, Path::avx512}) {
      if (!separa::kernel::is_available(path)) continue;
      separa::kernel::force_path(path);
      models_match_the_textbook<MatrixXd>(sample, 1e-10);
      models_match_the_textbook<RowMajorFloats>(sample, 1e-3);
      fisher_matches_the_textbook(sample);
      nan_and_infinity_are_refused(sample);
    }
  }
}
