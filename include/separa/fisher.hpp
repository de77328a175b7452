// Fisher's discriminant: the one direction that best separates two classes.
#pragma once

#include <algorithm>

#include "separa/lda.hpp"

namespace separa {

/// Maximizes J(w) = (w' (m_2 - m_1))^2 / w' W w, at w proportional to W^-1 (m_2 - m_1). It classifies like
/// LDA. `transform` gives each row's projection x' direction(), to compare with `threshold()`.
///
///     auto fisher = separa::fit_fisher(X, y);
///     bool second_class = fisher.direction().dot(x) > fisher.threshold();
template <class Scalar = double, class Label = int, int Dim = Eigen::Dynamic>
class Fisher : public GaussianClassifier<Fisher, Scalar, Label, Dim, detail::LinearRule<Scalar>>,
               public Transformer<Scalar, Dim, Fisher<Scalar, Label, Dim>, 1> {
  using Base = GaussianClassifier<separa::Fisher, Scalar, Label, Dim, detail::LinearRule<Scalar>>;

 public:
  /// Of unit length, pointing from the first class towards the second.
  const VectorOf<Scalar, Dim>& direction() const { return direction_; }

  /// J at `direction()`.
  Scalar criterion() const { return static_cast<Scalar>(optimum_); }

  /// J(w), for a w of any length.
  template <class Derived>
  Scalar criterion(const Eigen::DenseBase<Derived>& w) const {
    detail::require_width(w.size(), this->features());
    const auto given = detail::rows_of(w);
    detail::require_finite(given.column("the direction").transposed());
    detail::Matrix unit = detail::differences(given.column("").transposed(), [](Index) { return 0.0; });
    const double largest = detail::largest_magnitude(unit);
    if (largest == 0) detail::fail(ErrorCode::invalid_option, "J is undefined for a direction of all zeros");
    detail::divide_by(unit, largest);
    const double gap = detail::dot(unit, second_less_first(estimate().centered_means));
    double scatter = estimate().freedom * estimate().pooled.variance_along(unit);
    // A singular W has directions with no variance. They get the floor that the fit gave them.
    if (this->report().rank < this->features()) scatter = detail::larger(scatter, gap / optimum_ * gap);
    return static_cast<Scalar>(scatter > 0 ? gap / scatter * gap : 0);
  }

  /// The projection at which the two posteriors are equal. Above it, the second class wins.
  Scalar threshold() const { return threshold_; }

  /// n x 2: each row's distance from each class mean, in all features. A row far from both belongs to
  /// neither.
  template <class Derived>
  MatrixOf<Scalar> mahalanobis(const Eigen::EigenBase<Derived>& X) const {
    this->checked_height(X.derived());
    return detail::distances<Scalar>(detail::PooledDistances<>(estimate()),
                                     detail::rows_of(X.derived()).view());
  }

 private:
  friend detail::Access;
  using Base::estimate;

  explicit Fisher(const detail::Fitted<Label>& fitted) : Fisher(fitted, solve(fitted)) {}

  static detail::Vector second_less_first(const detail::Matrix& columns) {
    detail::Vector gap = detail::vector_of(columns.col(1));
    detail::add_scaled(gap, -1, columns.col(0));
    return gap;
  }

  static detail::Discriminants solve(const detail::Fitted<Label>& fitted) {
    if (fitted.classes.size() != 2) {
      detail::fail(ErrorCode::class_count, "Fisher's discriminant needs 2 classes, but there are ",
                   fitted.classes.size(), "; use fit_lda");
    }
    auto solved = detail::solve_discriminants(*fitted.estimate, detail::filled(2, 0.5), fitted.components);
    if (solved.values.size() == 0) {
      detail::fail(ErrorCode::singular, "classes ", detail::to_text<Label>(fitted.classes[0]), " and ",
                   detail::to_text<Label>(fitted.classes[1]),
                   " have equal means, so no direction separates them; QDA can, if their covariances differ");
    }
    return solved;
  }

  Fisher(const detail::Fitted<Label>& fitted, const detail::Discriminants& solved)
      : Base(fitted, {*fitted.estimate, solved.slopes, fitted.priors}) {
    detail::Vector unit = second_less_first(solved.slopes);  // At first C^-1 (m_2 - m_1).
    optimum_ = detail::dot(unit, second_less_first(estimate().centered_means)) / estimate().freedom;
    const double largest = detail::largest_magnitude(unit);  // Keeps the squares in range.
    detail::divide_by(unit, largest);
    const double length = std::sqrt(detail::squared_norm(unit));
    detail::divide_by(unit, length);
    direction_ = unit.cast<Scalar>();
    const double midpoint = detail::dot(unit, detail::row_sums(estimate().means)) / 2;
    const double log_odds = (this->constant(0) - this->constant(1)) / this->report().score_scale;
    threshold_ = static_cast<Scalar>(midpoint + log_odds / (largest * length));
    bias_ = detail::dot(unit, estimate().center);
    this->prepare_transform();
  }

  detail::Projection<Scalar> projection() const {
    return {estimate().center.data(), direction_.data(), direction_.size(), 1, &bias_};
  }

  VectorOf<Scalar, Dim> direction_;
  double optimum_ = 0;
  Scalar threshold_ = 0;
  double bias_ = 0;  // The projection of the estimate's center.
};

/// Fits Fisher's discriminant to the rows of X, with labels y of two classes. The arguments are `fit_lda`'s.
template <class Derived, class Labels, class Weights, detail::IfWeights<Weights> = 0>
auto fit_fisher(const Eigen::EigenBase<Derived>& X, const Labels& y, const Weights& weights,
                const LdaOptions& options = {}) {
  return detail::Access::make<
      Fisher<detail::ScalarOf<Derived>, detail::LabelOf<Labels>, Derived::ColsAtCompileTime>>(
      detail::fit_gaussians(options, X, y, weights));
}

template <class Input, class Labels, detail::IfMatrix<Input> = 0>
auto fit_fisher(const Input& X, const Labels& y, const LdaOptions& options = {}) {
  return fit_fisher(X, y, detail::Unweighted{}, options);
}

template <class Scalar = double, int Dim = Eigen::Dynamic, class Label, detail::Scatter Kind>
Fisher<Scalar, Label, Dim> fit_fisher(const LabeledMoments<Label, Kind>& moments,
                                      const LdaOptions& options = {}) {
  return detail::Access::make<Fisher<Scalar, Label, Dim>>(detail::fit_gaussians(options, moments));
}

}  // namespace separa
