// What Fisher, LDA, QDA and MDA share: each is a function of one estimate of Gaussians, and of the priors.
#pragma once

#include <initializer_list>
#include <memory>
#include <utility>
#include <vector>

#include "separa/class_moments.hpp"
#include "separa/classifier.hpp"
#include "separa/detail/core/fitted.hpp"
#include "separa/detail/core/input/given_priors.hpp"
#include "separa/detail/core/scoring/constants.hpp"
#include "separa/detail/lazy.hpp"

namespace separa {

/// `Model` derives from this class, and is made from a `State`. `Rule` scores its classes.
template <template <class, class, int> class Model, class Scalar, class Label, int Dim, class Rule,
          class State = detail::Fitted<Label>>
class GaussianClassifier : public Classifier<Scalar, Label, Dim, Model<Scalar, Label, Dim>> {
 public:
  /// The amount of shrinkage that was applied.
  double shrinkage() const { return this->report().shrinkage; }

  /// The model that a refit with these priors, in the order of `classes()`, would give.
  Model<Scalar, Label, Dim> with_priors(const std::vector<double>& priors) const {
    return detail::Access::make<Model<Scalar, Label, Dim>>(fitted_.with_priors(priors));
  }

  /// The same by label: `{{"cat", 0.2}, {"dog", 0.8}}`.
  Model<Scalar, Label, Dim> with_priors(std::initializer_list<std::pair<Label, double>> priors) const {
    return with_priors(detail::priors_by_label(priors, this->classes()));
  }

  /// The same from any vector, such as `priors()`, or from a map of labels to priors.
  template <class Priors, class = typename Priors::value_type>
  Model<Scalar, Label, Dim> with_priors(const Priors& priors) const {
    return with_priors(detail::priors_in_order(priors, this->classes()));
  }

  /// The same model in another scalar type and, if given, with a fixed dimension.
  template <class NewScalar, int NewDim = Dim>
  Model<NewScalar, Label, NewDim> cast() const {
    return detail::Access::make<Model<NewScalar, Label, NewDim>>(fitted_);
  }

 protected:
  GaussianClassifier(const State& fitted, const detail::Matrix& means, const detail::Vector& counts,
                     Rule rule)
      : Classifier<Scalar, Label, Dim, Model<Scalar, Label, Dim>>(
            fitted.classes, fitted.priors, means, counts,
            detail::with_offsets(fitted.estimate->report, fitted.group_priors())),
        fitted_(fitted),
        rule_(std::move(rule)) {}

  /// For classes that are one Gaussian each.
  GaussianClassifier(const State& fitted, Rule rule)
      : GaussianClassifier(fitted, fitted.estimate->means, fitted.estimate->counts, std::move(rule)) {}

  const State& fitted() const { return fitted_; }
  const detail::Estimate& estimate() const { return *fitted_.estimate; }
  const Rule& rule() const { return rule_; }
  /// b_k + log pi_k
  double constant(Index k) const { return detail::score_constant(estimate().report, fitted_.priors, k); }

 private:
  friend detail::Access;

  State fitted_;
  Rule rule_;
  detail::Cache cache_;
};

}  // namespace separa
