// Mixture discriminant analysis (Hastie and Tibshirani, 1996): each class is a mixture of Gaussian
// subclasses, and all subclasses share one covariance.
#pragma once

#include <utility>
#include <vector>

#include "separa/detail/core/input/refusals.hpp"
#include "separa/detail/modules/mixture/fit.hpp"
#include "separa/detail/modules/mixture/instances.hpp"
#include "separa/detail/modules/mixture/rule.hpp"
#include "separa/lda.hpp"

namespace separa {

/// Class k has the density sum_r s_r N(m_r, C) over its subclasses r. With one subclass each, this is LDA.
/// Subclasses are numbered from 0, class after class, and within a class from the largest. `transform` gives
/// scores of variance 1 within subclasses.
///
///     auto mda = separa::fit_mda(X, y);
///     auto labels = mda.predict(X);
///     auto groups = mda.predict_subclass(X, y);
template <class Scalar = double, class Label = int, int Dim = Eigen::Dynamic>
class Mda : public GaussianClassifier<Mda, Scalar, Label, Dim, detail::MixtureRule<Scalar>,
                                      detail::FittedMixture<Label>>,
            public Transformer<Scalar, Dim, Mda<Scalar, Label, Dim>> {
  using Base = GaussianClassifier<separa::Mda, Scalar, Label, Dim, detail::MixtureRule<Scalar>,
                                  detail::FittedMixture<Label>>;

 public:
  /// How many subclasses each class has.
  const std::vector<Index>& subclasses() const { return this->fitted().subclasses; }
  /// For each subclass, the index of its class in `classes()`.
  const std::vector<Index>& subclass_parents() const { return parents_; }
  /// One subclass a row.
  const MatrixOf<Scalar, Eigen::Dynamic, Dim>& subclass_means() const { return linear_.means(); }
  /// Each subclass's share s_r of its class.
  const VectorOf<Scalar>& subclass_shares() const { return shares_; }
  /// The LDA whose classes are the subclasses. It gives their posteriors, coefficients and boundaries.
  const Lda<Scalar, int, Dim>& subclass_model() const { return linear_; }

  /// Each row's likeliest subclass within its predicted class.
  template <class Input>
  std::vector<Index> predict_subclass(const Input& X) const {
    return predict_subclass(X, this->predict(X));
  }

  /// Each row's likeliest subclass within its known class.
  template <class Input, class Labels>
  std::vector<Index> predict_subclass(const Input& X, const Labels& y) const {
    detail::Encoding<Label> labels(y, X.rows());
    for (const Label& label : labels.classes()) {
      if (!std::binary_search(this->classes().begin(), this->classes().end(), label)) {
        detail::fail(ErrorCode::class_count, "the model has no class ", detail::to_text<Label>(label));
      }
    }
    labels.renumber(this->classes());
    // The training priors rank a class's subclasses as any others do, and none of them is 0.
    const MatrixOf<Scalar> scores = linear_.with_priors({}).decision_function(X);
    std::vector<Index> best(static_cast<std::size_t>(X.rows()));
    for (Index i = 0; i < X.rows(); ++i) {
      const Index k = labels.codes()[i];
      const Index first = detail::position_of(parents_, k);
      scores.row(i).segment(first, detail::at(subclasses(), k)).maxCoeff(&detail::at(best, i));
      detail::at(best, i) += first;
    }
    return best;
  }

  /// p x r: the directions that best separate the subclasses. There are up to one fewer than subclasses.
  const MatrixOf<Scalar, Dim>& directions() const { return linear_.directions(); }
  /// Of W^-1 B over the subclasses, largest first.
  const VectorOf<Scalar>& eigenvalues() const { return linear_.eigenvalues(); }
  /// Each eigenvalue's share of the sum of all.
  const VectorOf<Scalar>& explained_variance_ratio() const { return linear_.explained_variance_ratio(); }

  /// n x K: each row's distance from the nearest subclass of each class. A row far from all belongs to none.
  template <class Derived>
  MatrixOf<Scalar> mahalanobis(const Eigen::EigenBase<Derived>& X) const {
    const MatrixOf<Scalar> all = linear_.mahalanobis(X);
    MatrixOf<Scalar> nearest(X.rows(), this->class_count());
    for (Index k = 0; k < nearest.cols(); ++k) {
      const Index first = detail::position_of(parents_, k);
      nearest.col(k) = all.middleCols(first, detail::at(subclasses(), k)).rowwise().minCoeff();
    }
    return nearest;
  }

  /// C, the covariance within subclasses, after any shrinkage.
  MatrixOf<Scalar, Dim, Dim> covariance() const { return linear_.covariance(); }
  /// The steps that EM took from the winning start.
  Index iterations() const { return this->fitted().iterations; }
  /// False if EM stopped at `max_iterations`. The model is usable either way.
  bool converged() const { return this->fitted().converged; }

 private:
  friend detail::Access;

  explicit Mda(const detail::FittedMixture<Label>& fitted)
      : Base(fitted.reported(), fitted.means(), fitted.counts(),
             {*fitted.estimate, fitted.of_subclasses().priors, fitted.subclasses}),
        linear_(detail::Access::make<Lda<Scalar, int, Dim>>(fitted.of_subclasses())),
        shares_(fitted.shares().template cast<Scalar>()) {
    fitted.for_each_subclass([&](Index k, Index) { parents_.push_back(k); });
    this->prepare_transform();
  }

  detail::Projection<Scalar> projection() const { return detail::Access::projection(linear_); }

  Lda<Scalar, int, Dim> linear_;
  VectorOf<Scalar> shares_;
  std::vector<Index> parents_;
};

namespace detail {

template <class Derived, class Labels, class Weights>
auto fit_mixture_after(const FeatureOrigin& origin, const MdaOptions& options,
                       const Eigen::DenseBase<Derived>& X, const Labels& y, const Weights& weights) {
  const LabeledData<Derived, Labels> data(X, y, weights);
  return fit_mixture(data.classes(), data.sample(), options, origin);
}

}  // namespace detail

/// Fits MDA to the rows of X, with labels y. Weights count rows, except in choosing the subclasses, where
/// only their ratios matter.
template <class Derived, class Labels, class Weights, detail::IfWeights<Weights> = 0>
auto fit_mda(const Eigen::DenseBase<Derived>& X, const Labels& y, const Weights& weights,
             const MdaOptions& options = {}) {
  using Model = Mda<detail::ScalarOf<Derived>, detail::LabelOf<Labels>, Derived::ColsAtCompileTime>;
  return detail::Access::make<Model>(detail::fit_mixture_after({}, options, X, y, weights));
}

template <class Derived, class Labels>
auto fit_mda(const Eigen::DenseBase<Derived>& X, const Labels& y, const MdaOptions& options = {}) {
  return fit_mda(X, y, detail::Unweighted{}, options);
}

template <class Input, class... Rest>
detail::NeedsDense<Input> fit_mda(const Input&, const Rest&...);

}  // namespace separa
