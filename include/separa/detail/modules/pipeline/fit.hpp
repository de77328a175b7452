// Fits each step of a pipeline to what the steps before it make of the rows.
//
// Up to a kernel map those rows are held whole, since each step only narrows them. Past it, they go a block
// at a time into moments, from which the later steps and the classifier are fitted.
#pragma once

#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "separa/detail/modules/pipeline/faint_components.hpp"
#include "separa/detail/modules/pipeline/steps.hpp"
#include "separa/lda.hpp"
#include "separa/mda.hpp"
#include "separa/qda.hpp"
#include "separa/with_missing.hpp"

namespace separa {

/// A step of a pipeline that is chosen at run time.
using StepOptions = std::variant<PcaOptions, SelectionOptions, KernelOptions>;

namespace detail {

template <class T>
inline constexpr bool is_classifier_options =
    std::is_same_v<T, LdaOptions> || std::is_same_v<T, QdaOptions> || std::is_same_v<T, MdaOptions>;

template <class T>
inline constexpr bool is_step_options =
    std::is_same_v<T, PcaOptions> || std::is_same_v<T, SelectionOptions> ||
    std::is_same_v<T, KernelOptions> || std::is_same_v<T, StepOptions> ||
    std::is_same_v<T, std::vector<StepOptions>>;

/// Whether steps given as these types can include one of this kind. A kind that cannot is not compiled.
template <class Kind, class... Given>
inline constexpr bool may_include = ((std::is_same_v<Given, Kind> || std::is_same_v<Given, StepOptions> ||
                                      std::is_same_v<Given, std::vector<StepOptions>>) ||
                                     ...);

/// The scalar in which models of these rows compute.
template <class Derived>
RealOf<typename Derived::Scalar> model_scalar(const Eigen::EigenBase<Derived>&);

template <class Model>
using ModelScalar = typename std::decay_t<decltype(std::declval<Model>().priors())>::Scalar;
template <class Model>
using ModelLabel = typename std::decay_t<decltype(std::declval<Model>().classes())>::value_type;

template <class Options>
void append_steps(std::vector<StepOptions>& steps, const Options& options) {
  if constexpr (std::is_same_v<Options, std::vector<StepOptions>>) {
    steps.insert(steps.end(), options.begin(), options.end());
  } else if constexpr (is_step_options<Options>) {
    steps.emplace_back(options);
  }
  require_step_count(size_of(steps));
}

template <class Options, class Scalar, class Label>
using ClassifierFor = std::conditional_t<
    std::is_same_v<Options, LdaOptions>, Lda<Scalar, Label>,
    std::conditional_t<std::is_same_v<Options, QdaOptions>, Qda<Scalar, Label>, Mda<Scalar, Label>>>;

/// A model whose dimension is not fixed.
template <class Result, class Scalar, class Model>
Result with_dynamic_size(Model model) {
  if constexpr (std::is_same_v<Model, Result>) {
    return model;
  } else {
    return model.template cast<Scalar, Eigen::Dynamic>();
  }
}

/// `Given` are the types in which the steps were given. It refers to its arguments.
template <class Scalar, class Labels, class RowWeights, class Last, class... Given>
class PipelineFitter {
 public:
  using Label = LabelOf<Labels>;
  using Model = ClassifierFor<Last, Scalar, Label>;

  PipelineFitter(Index rows, const Labels& y, const RowWeights& weights,
                 const std::vector<StepOptions>& options, const Last& last)
      : y_(y), weights_(weights), labels_(y, weights, rows), options_(options), last_(last) {}

  std::vector<Step<Scalar>> steps;

  /// Fits the remaining steps, and then the classifier. X has been through the steps so far.
  template <class Input>
  Model from_rows(const Input& X) {
    if constexpr (may_include<PcaOptions, Given...>) {
      if (const auto* pca = next<PcaOptions>()) {
        reduce(with_dynamic_size<Pca<Scalar>, Scalar>(fit_pca(X, weights_, *pca)), X, size_of(steps));
        return from_rows(apply_step(steps.back(), X));
      }
    }
    if constexpr (may_include<SelectionOptions, Given...> && !is_with_missing<Input>) {
      if (next<SelectionOptions>() != nullptr) {
        select(X, y_, weights_);
        return from_rows(apply_step(steps.back(), X));
      }
    }
    if constexpr (is_eigen<Input>) {
      if constexpr (may_include<KernelOptions, Given...>) {
        if (const auto* map = next<KernelOptions>()) {
          steps.emplace_back(fit_kernel_map(X, weights_, *map));
          return from_blocks(X, size_of(steps) - 1);
        }
      }
      return with_dynamic_size<Model, Scalar>(fit_classifier(X, y_, weights_));
    } else {
      refuse_first_step();
    }
  }

 private:
  template <class Kind>
  const Kind* next() const {
    return steps.size() < options_.size() ? std::get_if<Kind>(&options_[steps.size()]) : nullptr;
  }

  /// Whether what comes next needs the rows themselves.
  bool next_needs_rows() const {
    if (steps.size() < options_.size()) return next<KernelOptions>() != nullptr;
    return std::is_same_v<Last, MdaOptions> || last_.shrinkage.method() == Shrinkage::Method::ledoit_wolf;
  }

  /// X has yet to go through the steps from `pending` on.
  template <class Input>
  Model from_blocks(const Input& X, Index pending) {
    if (X.rows() > pipeline_block_rows && !next_needs_rows()) {
      if constexpr (may_include<PcaOptions, Given...>) {
        if (const auto* pca = next<PcaOptions>()) {
          reduce(fit_pca<Scalar>(moments_of<Scatter::pooled>(X, pending), *pca), X, pending);
          return from_blocks(X, pending);
        }
      }
      if constexpr (may_include<SelectionOptions, Given...>) {
        if (next<SelectionOptions>() != nullptr) {
          select(moments_of<Scatter::pooled>(X, pending));
          return from_blocks(X, pending);
        }
      }
      if constexpr (std::is_same_v<Last, LdaOptions>) {
        return fit_lda<Scalar>(moments_of<Scatter::pooled>(X, pending), last_);
      } else if constexpr (std::is_same_v<Last, QdaOptions>) {
        return fit_qda<Scalar>(moments_of<Scatter::per_class>(X, pending), last_);
      }
    }
    return from_rows(apply_steps(steps, pending, X));
  }

  template <Scatter Kind, class Input>
  LabeledMoments<Label, Kind> moments_of(const Input& X, Index pending) const {
    Statistic statistic(Kind, outputs_of(steps.back()), size_of(labels_.classes()));
    for_each_mapped(steps, pending, X, [&](Index first, const auto& Z) {
      if constexpr (std::is_same_v<decltype(Z), const MatrixOf<Scalar>&>) {
        const double* weights = labels_.weights() != nullptr ? labels_.weights() + first : nullptr;
        add_rows(statistic, Sample<Scalar>{view(Z), labels_.codes() + first, weights});
      }
    });
    return Access::make<LabeledMoments<Label, Kind>>(labels_.classes(), std::move(statistic));
  }

  /// Makes the PCA the next step, without the faint components along which the classes do not differ.
  template <class Input>
  void reduce(const Pca<Scalar>& pca, const Input& X, Index pending) {
    if (pca.variances().size() == 0)
      fail(ErrorCode::singular, "all rows are equal, so PCA has no component to pass on");
    steps.emplace_back(pca);
    const std::vector<Index> faint = faint_components(Access::fitted(pca));
    if (faint.empty()) return;
    const auto scores = moments_of<Scatter::pooled>(X, pending);
    steps.back() = Access::make<Pca<Scalar>>(
        without_idle(Access::fitted(pca), faint, class_scatter_of(Access::statistic(scores))));
  }

  /// A classifier needs a feature, so the best one is kept even if it fails the test.
  template <class... Data>
  void select(const Data&... data) {
    Selection selection = select_features(data..., *next<SelectionOptions>());
    if (selection.features().empty()) selection = select_features(data..., SelectionOptions{1, false, 1});
    if (selection.features().empty())
      fail(ErrorCode::singular, "all rows are equal, so there is no feature to select");
    steps.emplace_back(std::move(selection));
  }

  template <class... Data>
  auto fit_classifier(const Data&... data) const {
    if constexpr (std::is_same_v<Last, LdaOptions>) {
      return fit_lda(data..., last_);
    } else if constexpr (std::is_same_v<Last, QdaOptions>) {
      return fit_qda(data..., last_);
    } else {
      return fit_mda(data..., last_);
    }
  }

  const Labels& y_;
  const RowWeights& weights_;
  WeightedLabels<Label> labels_;
  const std::vector<StepOptions>& options_;
  const Last& last_;
};

}  // namespace detail
}  // namespace separa
