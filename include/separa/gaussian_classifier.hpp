// What Fisher, LDA and QDA share: each is a function of one estimate of Gaussian classes, and of the priors.
#pragma once

#include <utility>
#include <vector>

#include "separa/classifier.hpp"
#include "separa/detail/models/fitted.hpp"

namespace separa {

/// `Model` is the class that derives from this one.
template <template <class, class, int> class Model, class Scalar, class Label, int Dim, class Rule>
class GaussianClassifier : public Classifier<Scalar, Label, Dim, Rule> {
 public:
  /// The amount of shrinkage that was applied.
  double shrinkage() const { return this->report().shrinkage; }

  /// The model that a refit with these priors would give.
  Model<Scalar, Label, Dim> with_priors(const std::vector<double>& priors) const {
    return Model<Scalar, Label, Dim>(fitted_.with_priors(priors));
  }

  /// The same model in another scalar type and, if given, with a fixed dimension.
  template <class NewScalar, int NewDim = Dim>
  Model<NewScalar, Label, NewDim> cast() const {
    return Model<NewScalar, Label, NewDim>(fitted_);
  }

  /// For the library's own use.
  const detail::Fitted<Label>& fitted() const { return fitted_; }

 protected:
  GaussianClassifier(const detail::Fitted<Label>& fitted, Rule rule)
      : Classifier<Scalar, Label, Dim, Rule>(fitted, std::move(rule)), fitted_(fitted) {}

  const detail::Estimate& estimate() const { return *fitted_.estimate; }

 private:
  detail::Fitted<Label> fitted_;
};

}  // namespace separa
