// Linear discriminant analysis: Gaussian classes that share one covariance C = W / (n - K).
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "separa/detail/core/discriminants.hpp"
#include "separa/detail/core/scoring/distances.hpp"
#include "separa/detail/core/scoring/linear_rule.hpp"
#include "separa/gaussian_classifier.hpp"
#include "separa/transformer.hpp"

namespace separa {

/// The plane normal' x + offset = 0.
template <class Scalar, int Dim = Eigen::Dynamic>
struct LinearBoundary {
  VectorOf<Scalar, Dim> normal;
  Scalar offset;
};

/// Class k scores delta_k(x) = t (x' C^-1 m_k - m_k' C^-1 m_k / 2) + b_k + log pi_k, and the largest wins.
/// With plenty of rows t is 1 and b is 0; `report()` has them. `transform` projects on the directions, about
/// m = sum_k pi_k m_k. Distances between its scores are Mahalanobis distances.
///
///     auto lda = separa::fit_lda(X, y);
///     auto labels = lda.predict(X);
///     auto scores = lda.transform(X);
template <class Scalar = double, class Label = int, int Dim = Eigen::Dynamic>
class Lda : public GaussianClassifier<Lda, Scalar, Label, Dim, detail::LinearRule<Scalar>>,
            public Transformer<Scalar, Dim, Lda<Scalar, Label, Dim>> {
  using Base = GaussianClassifier<separa::Lda, Scalar, Label, Dim, detail::LinearRule<Scalar>>;
  using Columns = MatrixOf<Scalar, Dim>;

 public:
  /// p x r: the eigenvectors of W^-1 B, scaled so that their scores have within-class variance 1.
  const Columns& directions() const { return directions_; }
  /// Of W^-1 B, largest first.
  const VectorOf<Scalar>& eigenvalues() const { return eigenvalues_; }
  /// Each eigenvalue's share of the sum of all.
  const VectorOf<Scalar>& explained_variance_ratio() const { return shares_; }

  /// p x K: delta_k(x) = x' coefficients().col(k) + intercepts()(k).
  const Columns& coefficients() const { return coefficients_; }
  /// A prior of 0 gives -infinity.
  const VectorOf<Scalar>& intercepts() const { return intercepts_; }

  /// normal' x + offset = delta_j(x) - delta_k(x), for the classes at indices j and k.
  LinearBoundary<Scalar, Dim> boundary(Index j, Index k) const {
    detail::require_boundary(j, k, this->fitted().priors);
    const detail::Vector normal = this->rule().slopes().col(j) - this->rule().slopes().col(k);
    const double midpoint = normal.dot(estimate().means.col(j) + estimate().means.col(k)) / 2;
    return {normal.cast<Scalar>(), static_cast<Scalar>(this->constant(j) - this->constant(k) - midpoint)};
  }

  /// n x K: each row's distance from each class mean, in all features. A row far from all belongs to none.
  template <class Derived>
  MatrixOf<Scalar> mahalanobis(const Eigen::EigenBase<Derived>& X) const {
    this->checked_height(X.derived());
    return detail::distances<Scalar>(detail::PooledDistances<>(estimate()),
                                     detail::rows_of(X.derived()).view());
  }

  /// C, after any shrinkage.
  MatrixOf<Scalar, Dim, Dim> covariance() const {
    return detail::checked_cast_all<MatrixOf<Scalar, Dim, Dim>>(estimate().pooled.covariance());
  }

 private:
  friend detail::Access;
  using Base::estimate;

  explicit Lda(const detail::Fitted<Label>& fitted)
      : Lda(fitted, detail::solve_discriminants(*fitted.estimate, fitted.priors, fitted.components)) {}

  Lda(const detail::Fitted<Label>& fitted, detail::Discriminants solved)
      : Base(fitted, {*fitted.estimate, solved.slopes, fitted.priors}),
        directions_(detail::checked_cast_all<Columns>(solved.directions)),
        eigenvalues_(detail::checked_cast_all<VectorOf<Scalar>>(solved.values)),
        shares_(solved.values.size()),
        intercepts_(this->class_count()),
        biases_(solved.values.size()) {
    const detail::Vector shift = detail::weighted_sum(estimate().centered_means, fitted.priors);
    for (Index j = 0; j < shares_.size(); ++j) {
      shares_(j) = static_cast<Scalar>(solved.values(j) / solved.total);
      biases_(j) = -detail::dot(solved.directions.col(j), shift);
    }
    detail::Matrix& uncentered = solved.slopes;
    for (Index k = 0; k < uncentered.cols(); ++k) {
      detail::add_scaled(uncentered.col(k), 1, solved.shared);
      detail::scale_by(uncentered.col(k), this->report().score_scale);
      intercepts_(k) =
          detail::checked_cast<Scalar>(-detail::dot(uncentered.col(k), estimate().means.col(k)) / 2) +
          static_cast<Scalar>(this->constant(k));
    }
    coefficients_ = detail::checked_cast_all<Columns>(uncentered);
    this->prepare_transform();
  }

  detail::Projection<Scalar> projection() const {
    return {estimate().center.data(), directions_.data(), directions_.rows(), directions_.cols(),
            biases_.data()};
  }

  Columns directions_;
  VectorOf<Scalar> eigenvalues_;
  VectorOf<Scalar> shares_;
  Columns coefficients_;
  VectorOf<Scalar> intercepts_;
  detail::Vector biases_;  // The scores of the estimate's center.
};

/// Fits LDA to the rows of X, with labels y. A weight of 3 equals three copies of its row.
template <class Derived, class Labels, class Weights, detail::IfWeights<Weights> = 0>
auto fit_lda(const Eigen::EigenBase<Derived>& X, const Labels& y, const Weights& weights,
             const LdaOptions& options = {}) {
  return detail::Access::make<
      Lda<detail::ScalarOf<Derived>, detail::LabelOf<Labels>, Derived::ColsAtCompileTime>>(
      detail::fit_gaussians(options, X, y, weights));
}

template <class Input, class Labels, detail::IfMatrix<Input> = 0>
auto fit_lda(const Input& X, const Labels& y, const LdaOptions& options = {}) {
  return fit_lda(X, y, detail::Unweighted{}, options);
}

/// Fits LDA to `PooledMoments` or `ClassMoments`.
template <class Scalar = double, int Dim = Eigen::Dynamic, class Label, detail::Scatter Kind>
Lda<Scalar, Label, Dim> fit_lda(const LabeledMoments<Label, Kind>& moments, const LdaOptions& options = {}) {
  return detail::Access::make<Lda<Scalar, Label, Dim>>(detail::fit_gaussians(options, moments));
}

/// The Bayes rule for known means (one a row) and covariance. Priors follow `classes`, and default to equal.
template <class Label, class Means, class Covariance>
auto make_lda(const std::vector<Label>& classes, const Eigen::DenseBase<Means>& means,
              const Eigen::DenseBase<Covariance>& covariance, const std::vector<double>& priors = {}) {
  return detail::Access::make<Lda<detail::ScalarOf<Means>, Label, Means::ColsAtCompileTime>>(
      detail::fit_known<PooledMoments<Label>>(detail::LinearSettings{Shrinkage::none()}, classes, means,
                                              covariance, priors));
}

}  // namespace separa
