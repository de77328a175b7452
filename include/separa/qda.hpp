// Quadratic discriminant analysis: Gaussian classes, each with its own covariance C_k = W_k / (n_k - 1).
#pragma once

#include <vector>

#include "separa/detail/core/scoring/distances.hpp"
#include "separa/detail/core/scoring/quadratic_rule.hpp"
#include "separa/gaussian_classifier.hpp"

namespace separa {

/// The surface x' quadratic x + linear' x + constant = 0.
template <class Scalar, int Dim = Eigen::Dynamic>
struct QuadraticBoundary {
  MatrixOf<Scalar, Dim, Dim> quadratic;
  VectorOf<Scalar, Dim> linear;
  Scalar constant;
};

/// Class k scores delta_k(x) = -t ((x - m_k)' C_k^-1 (x - m_k) + log det C_k) / 2 + b_k + log pi_k, and the
/// largest wins. With plenty of rows t is 1 and b is 0; `report()` has them.
///
///     auto qda = separa::fit_qda(X, y);
///     auto posteriors = qda.predict_proba(X);
template <class Scalar = double, class Label = int, int Dim = Eigen::Dynamic>
class Qda : public GaussianClassifier<Qda, Scalar, Label, Dim, detail::QuadraticRule<Scalar>> {
  using Base = GaussianClassifier<separa::Qda, Scalar, Label, Dim, detail::QuadraticRule<Scalar>>;
  using Square = MatrixOf<Scalar, Dim, Dim>;

 public:
  /// C_k for the class at index k, after any pooling and shrinkage.
  Square covariance(Index k) const {
    detail::require_class_index(k, this->class_count());
    return detail::checked_cast_all<Square>(whitener(k).covariance());
  }

  /// log det(C_k), over the directions in which the data vary.
  const VectorOf<Scalar>& log_determinants() const { return log_determinants_; }

  /// x' quadratic x + linear' x + constant = delta_j(x) - delta_k(x), for the classes at indices j and k.
  QuadraticBoundary<Scalar, Dim> boundary(Index j, Index k) const {
    detail::require_boundary(j, k, this->fitted().priors);
    const auto first = expand(j);
    const auto second = expand(k);
    return {detail::checked_cast_all<Square>(first.quadratic - second.quadratic),
            detail::checked_cast_all<VectorOf<Scalar, Dim>>(first.linear - second.linear),
            static_cast<Scalar>(first.constant - second.constant)};
  }

  /// n x K: each row's distance from each class, under its covariance. A row far from all belongs to none.
  template <class Derived>
  MatrixOf<Scalar> mahalanobis(const Eigen::EigenBase<Derived>& X) const {
    this->checked_height(X.derived());
    return detail::distances<Scalar>(this->rule(), detail::rows_of(X.derived()).view());
  }

  /// The amount of pooling that was applied to each class.
  const std::vector<double>& pooling() const { return this->report().pooling; }

 private:
  friend detail::Access;
  using Base::estimate;

  explicit Qda(const detail::Fitted<Label>& fitted)
      : Base(fitted, {fitted.estimate, fitted.priors}), log_determinants_(this->class_count()) {
    for (Index k = 0; k < this->class_count(); ++k) {
      log_determinants_(k) = static_cast<Scalar>(whitener(k).log_determinant);
    }
  }

  const detail::Whitener& whitener(Index k) const { return detail::at(estimate().classes, k); }

  /// delta_k as a polynomial in x.
  QuadraticBoundary<double> expand(Index k) const {
    const Index p = this->features();
    detail::require_room(6, p, "with this many features, use decision_function instead");
    const detail::Matrix map = whitener(k).whiten(detail::Matrix::Identity(p, p));
    const detail::Matrix mean = whitener(k).whiten(estimate().means.col(k));
    const double t = this->report().score_scale;
    return {-t / 2 * detail::gram(detail::view(map).transposed()), t * detail::inner(map, mean),
            this->constant(k) - t * (mean.squaredNorm() + whitener(k).log_determinant) / 2};
  }

  VectorOf<Scalar> log_determinants_;
};

/// Fits QDA to the rows of X, with labels y. A weight of 3 equals three copies of its row.
template <class Derived, class Labels, class Weights, detail::IfWeights<Weights> = 0>
auto fit_qda(const Eigen::EigenBase<Derived>& X, const Labels& y, const Weights& weights,
             const QdaOptions& options = {}) {
  return detail::Access::make<
      Qda<detail::ScalarOf<Derived>, detail::LabelOf<Labels>, Derived::ColsAtCompileTime>>(
      detail::fit_gaussians(options, X, y, weights));
}

template <class Input, class Labels, detail::IfMatrix<Input> = 0>
auto fit_qda(const Input& X, const Labels& y, const QdaOptions& options = {}) {
  return fit_qda(X, y, detail::Unweighted{}, options);
}

/// Fits QDA to `ClassMoments`.
template <class Scalar = double, int Dim = Eigen::Dynamic, class Label, detail::Scatter Kind>
Qda<Scalar, Label, Dim> fit_qda(const LabeledMoments<Label, Kind>& moments, const QdaOptions& options = {}) {
  static_assert(Kind == detail::Scatter::per_class,
                "separa: QDA needs each class's scatter; use ClassMoments");
  return detail::Access::make<Qda<Scalar, Label, Dim>>(detail::fit_gaussians(options, moments));
}

/// The Bayes rule for known means (one a row) and covariances. Priors follow `classes`, and default to equal.
template <class Label, class Means, class Covariance>
auto make_qda(const std::vector<Label>& classes, const Eigen::DenseBase<Means>& means,
              const std::vector<Covariance>& covariances, const std::vector<double>& priors = {}) {
  return detail::Access::make<Qda<detail::ScalarOf<Means>, Label, Means::ColsAtCompileTime>>(
      detail::fit_known<ClassMoments<Label>>(detail::QuadraticSettings{{Shrinkage::none()}, Pooling::none()},
                                             classes, means, covariances, priors));
}

}  // namespace separa
