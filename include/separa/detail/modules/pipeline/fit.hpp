// Fits each step of a pipeline to what the steps before it make of the rows.
//
// Up to a kernel map those rows are held whole, since each step only narrows them. Past it, they go a block
// at a time into moments, from which the later steps and the classifier are fitted. An outlier step changes
// no row: it gives some a weight of 0 in all that follows.
#pragma once

#include <algorithm>
#include <optional>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "separa/detail/core/input/gather.hpp"
#include "separa/detail/modules/pipeline/faint_components.hpp"
#include "separa/detail/modules/pipeline/options.hpp"
#include "separa/detail/modules/pipeline/recalibration.hpp"
#include "separa/detail/modules/pipeline/score_draws.hpp"
#include "separa/lda.hpp"
#include "separa/mda.hpp"
#include "separa/qda.hpp"
#include "separa/with_missing.hpp"

namespace separa {

template <class Scalar = double, class Label = int>
class AnyClassifier;

namespace detail {

/// The scalar in which models of these rows compute.
template <class Derived>
RealOf<typename Derived::Scalar> model_scalar(const Eigen::EigenBase<Derived>&);

template <class Model>
using ModelScalar = typename std::decay_t<decltype(std::declval<Model>().priors())>::Scalar;
template <class Model>
using ModelLabel = typename std::decay_t<decltype(std::declval<Model>().classes())>::value_type;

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
template <class Scalar, class Labels, class Last, class... Given>
class PipelineFitter {
 public:
  using Label = LabelOf<Labels>;
  using Result = std::conditional_t<std::is_same_v<Last, ClassifierOptions>, AnyClassifier<Scalar, Label>,
                                    Pipeline<ClassifierFor<Last, Scalar, Label>>>;

  template <class RowWeights>
  PipelineFitter(Index rows, const Labels& y, const RowWeights& weights,
                 const std::vector<StepOptions>& options, const Last& last)
      : y_(y), labels_(y, weights, rows), weights_{labels_.weights(), rows}, options_(options), last_(last) {}

  /// Fits the remaining steps, and then the classifier. X has been through the steps so far.
  template <class Input>
  Result from_rows(const Input& X) {
    if constexpr (may_include<OutlierOptions, Given...> && !is_sparse<Input>) {
      while (const auto* options = take<OutlierOptions>()) leave_out_outliers(X, *options);
    }
    if constexpr (may_include<PcaOptions, Given...> || may_include<ParallelOptions, Given...>) {
      if (const std::optional<PcaOptions> options = take_pca(X)) {
        const auto pca = fit_pca(X, weights_, at_most(*options, X.cols()));
        reduce(with_dynamic_size<Pca<Scalar>, Scalar>(pca), X, size_of(steps_));
        if constexpr (may_be_incomplete<Input>) {
          if (!rest_is_linear()) return from_rows(drawn_scores(*std::get_if<Pca<Scalar>>(&steps_.back()), X));
        }
        return from_rows(apply_step(steps_.back(), X));
      }
    }
    if constexpr (may_include<SelectionOptions, Given...> && !may_be_incomplete<Input>) {
      if (const auto* options = take<SelectionOptions>()) {
        select(*options, X, y_, weights_);
        const double freedom = error_freedom(weights_, size_of(labels_.classes()));
        chosen_from_many_ = chosen_from_many_ || few_rows_share(freedom, X.cols()) > 0;
        if (!recalibration_)
          recalibration_ = validate_selection(*options, X, tuning_share(freedom, X.cols()));
        return from_rows(apply_step(steps_.back(), X));
      }
    }
    if constexpr (may_include<KernelOptions, Given...> && is_eigen<Input>) {
      if (const auto* options = take<KernelOptions>()) {
        steps_.emplace_back(fit_kernel_map(X, weights_, *options));
        return from_blocks(X, size_of(steps_) - 1);
      }
    }
    if (!is_done()) refuse_input<Input>();
    return visit_options(last_, [&](const auto& options) -> Result {
      if constexpr (!std::is_same_v<decltype(options), const MdaOptions&> || is_eigen<Input>) {
        return finish(options, X, y_, weights_);
      } else if constexpr (may_be_incomplete<Input>) {
        return finish(options, impute(fit_qda(X, y_, weights_), X), y_, weights_);
      } else {
        refuse_input<Input>();
      }
    });
  }

 private:
  bool is_done() const { return taken_ == options_.size(); }

  template <class Kind>
  bool is_next() const {
    return !is_done() && std::holds_alternative<Kind>(options_[taken_]);
  }

  /// The next step's options, if they are of this kind.
  template <class Kind>
  const Kind* take() {
    return is_next<Kind>() ? std::get_if<Kind>(&options_[taken_++]) : nullptr;
  }

  /// Those of a PCA step, whose count a parallel analysis of X may choose.
  template <class Input>
  std::optional<PcaOptions> take_pca([[maybe_unused]] const Input& X) {
    if constexpr (may_include<ParallelOptions, Given...>) {
      if (const auto* options = take<ParallelOptions>())
        return parallel_analysis(X, weights_, *options).pca_options();
    }
    if (const auto* options = take<PcaOptions>()) return *options;
    return std::nullopt;
  }

  bool rest_is_linear() const {
    for (std::size_t s = taken_; s < options_.size(); ++s) {
      if (std::holds_alternative<KernelOptions>(options_[s])) return false;
    }
    return visit_options(
        last_, [](const auto& options) { return std::is_same_v<decltype(options), const LdaOptions&>; });
  }

  /// Whether what comes next needs the rows themselves.
  bool next_needs_rows() const {
    if (!is_done()) return !is_next<PcaOptions>() && !is_next<SelectionOptions>();
    return visit_options(last_, [this](const auto& options) {
      // Rows so few that the classifier tunes itself take the room of a few scatter matrices.
      const Index matrices =
          std::is_same_v<decltype(options), const QdaOptions&> ? size_of(labels_.classes()) : 1;
      const double rows_each =
          static_cast<double>(weights_.rows - size_of(labels_.classes())) / static_cast<double>(matrices);
      return std::is_same_v<decltype(options), const MdaOptions&> ||
             tuning_share(rows_each, outputs_of(steps_.back())) > 0 ||
             options.shrinkage.method() == Shrinkage::Method::ledoit_wolf;
    });
  }

  /// X has yet to go through the steps from `pending` on.
  template <class Input>
  Result from_blocks(const Input& X, Index pending) {
    if (X.rows() <= pipeline_block_rows || next_needs_rows())
      return from_rows(apply_steps(steps_, pending, X));
    if constexpr (may_include<PcaOptions, Given...>) {
      if (const auto* options = take<PcaOptions>()) {
        const auto moments = moments_of<Scatter::pooled>(X, pending);
        reduce(fit_pca<Scalar>(moments, at_most(*options, moments.features())), X, pending);
        return from_blocks(X, pending);
      }
    }
    if constexpr (may_include<SelectionOptions, Given...>) {
      if (const auto* options = take<SelectionOptions>()) {
        select(*options, moments_of<Scatter::pooled>(X, pending));
        return from_blocks(X, pending);
      }
    }
    return visit_options(last_, [&](const auto& options) -> Result {
      if constexpr (std::is_same_v<decltype(options), const LdaOptions&>) {
        return finish(options, moments_of<Scatter::pooled>(X, pending));
      } else if constexpr (std::is_same_v<decltype(options), const QdaOptions&>) {
        return finish(options, moments_of<Scatter::per_class>(X, pending));
      } else {
        return from_rows(apply_steps(steps_, pending, X));
      }
    });
  }

  template <Scatter Kind, class Input>
  LabeledMoments<Label, Kind> moments_of(const Input& X, Index pending) const {
    Statistic statistic(Kind, outputs_of(steps_.back()), size_of(labels_.classes()));
    for_each_mapped(steps_, pending, X, [&](Index first, const auto& Z) {
      if constexpr (std::is_same_v<decltype(Z), const MatrixOf<Scalar>&>) {
        const Sample<Scalar> all{view(Z), labels_.codes() + first,
                                 weights_.values != nullptr ? weights_.values + first : nullptr};
        add_rows(statistic, all);
      }
    });
    return Access::make<LabeledMoments<Label, Kind>>(labels_.classes(), std::move(statistic));
  }

  std::vector<Index> rows_with_weight() const {
    std::vector<Index> rows;
    for (Index i = 0; i < weights_.rows; ++i) {
      if (weights_[i] > 0) rows.push_back(i);
    }
    return rows;
  }

  /// Each row that has weight counts once in the search. Holes are filled first, so that only the cells that
  /// a row has can make it an outlier.
  template <class Input>
  void leave_out_outliers(const Input& X, const OutlierOptions& options) {
    if constexpr (may_be_incomplete<Input>) {
      leave_out_outliers(impute(fit_lda(X, y_, weights_), X, Fill::keeping_ties), options);
    } else {
      const auto all = rows_of(X);
      require_finite(all.view());
      const std::vector<Index> rows = rows_with_weight();
      if (rows.empty()) fail_without_weight();
      std::vector<std::uint32_t> classes;
      for (const Index i : rows) classes.push_back(labels_.codes()[i]);
      GatheredCells<decltype(all.view())> gather(all.view());
      const auto cells = size_of(rows) == X.rows() ? all.view() : gather(rows.data(), size_of(rows));
      const Outliers found = outliers_of(SampleOf<std::decay_t<decltype(cells)>>{cells, classes.data()},
                                         size_of(labels_.classes()), options);
      if (found.rows().empty()) return;
      Vector kept(X.rows());
      for (Index i = 0; i < X.rows(); ++i) kept(i) = weights_[i];
      for (const Index i : found.rows()) kept(outliers_.emplace_back(at(rows, i))) = 0;
      std::sort(outliers_.begin(), outliers_.end());
      kept_weights_ = std::move(kept);
      weights_.values = kept_weights_.data();
    }
  }

  /// A fold or an earlier step may leave fewer components than were asked for. The PCA then keeps them all.
  PcaOptions at_most(PcaOptions options, Index features) const {
    require_valid(options);
    if (options.components > smaller(features, size_of(rows_with_weight()) - 1)) options.components.reset();
    return options;
  }

  /// Makes the PCA the next step, without the faint components along which the classes do not differ.
  template <class Input>
  void reduce(const Pca<Scalar>& pca, const Input& X, Index pending) {
    if (pca.variances().size() == 0)
      fail(ErrorCode::singular, "all rows are equal, so PCA has no component to pass on");
    steps_.emplace_back(pca);
    const std::vector<Index> faint = faint_components(Access::fitted(pca));
    if (faint.empty()) return;
    const auto scores = moments_of<Scatter::pooled>(X, pending);
    steps_.back() = Access::make<Pca<Scalar>>(
        without_idle(Access::fitted(pca), faint, class_scatter_of(Access::statistic(scores))));
  }

  /// A classifier needs a feature, so the best one is kept even if it fails the test.
  template <class... Data>
  static Selection best_features(const SelectionOptions& options, const Data&... data) {
    Selection selection = select_features(data..., options);
    if (selection.features().empty()) selection = select_features(data..., SelectionOptions{1, false, 1});
    return selection;
  }

  template <class... Data>
  void select(const SelectionOptions& options, const Data&... data) {
    Selection selection = best_features(options, data...);
    if (selection.features().empty())
      fail(ErrorCode::singular, "all rows are equal, so there is no feature to select");
    steps_.emplace_back(std::move(selection));
  }

  /// Repeats the latest step, a selection from X, and all that follows it, without each fold in turn. Named
  /// amounts ask for the plain Gaussian rule, which is left as it is.
  template <class Input>
  std::optional<Recalibration> validate_selection(const SelectionOptions& options, const Input& X,
                                                  double share) const {
    const Index classes = size_of(labels_.classes());
    if (share == 0 || size_of(rows_with_weight()) < fewest_validated_rows ||
        !visit_options(last_, [](const auto& own) { return names_no_amount(own); })) {
      return std::nullopt;
    }
    using detail::row_hashes;  // Sparse rows bring their own.
    HeldOutScores<> held_out(row_hashes(rows_of(X).view()), labels_.codes(), classes, weights_);
    const Last last = visit_options(last_, [](const auto& own) -> Last { return for_fold(own); });
    for (Index fold = 0, scored = 0; fold < selection_folds && scored < enough_held_out_rows; ++fold) {
      const std::vector<Index> rows = held_out.rows_in(fold);
      const Vector weights = held_out.weights_without(fold);
      if (rows.empty() || !leaves_freedom(weights.sum(), classes)) continue;
      PipelineFitter rest(X.rows(), y_, weights, options_, last);
      const Selection selection = best_features(options, X, y_, rest.weights_);
      if (selection.features().empty()) continue;
      rest.taken_ = taken_;
      rest.recalibration_.emplace();
      rest.chosen_from_many_ = chosen_from_many_;
      rest.first_scale_ = selected_scale(scores_scale(size_of(steps_) - 1), selection);
      const MatrixOf<Scalar> Z = selection.transform(X).template cast<Scalar>();
      held_out.add(rows, rest.from_rows(Z).decision_function(select_rows(view(Z), rows)));
      scored += size_of(rows);
    }
    return held_out.result(share);
  }

  static Vector selected_scale(const Vector& scale, const Selection& selection) {
    return scale.size() > 0 ? select_entries(scale, selection.features()) : Vector();
  }

  /// The target of shrinkage if the classifier sees a PCA's scores: the same for all, before any whitening.
  /// Towards their own variances, the least components would count as much as the leading ones.
  Vector scores_scale(Index steps) const {
    Vector target = first_scale_;
    for (Index s = 0; s < steps; ++s) {
      const Step<Scalar>& step = at(steps_, s);
      if (const auto* pca = std::get_if<Pca<Scalar>>(&step)) {
        const auto& fitted = Access::fitted(*pca);
        target =
            fitted.whiten ? reciprocals(square_roots(fitted.variances)) : filled(fitted.variances.size(), 1);
      } else if (const auto* selection = std::get_if<Selection>(&step)) {
        target = selected_scale(target, *selection);
      } else {
        target = Vector();
      }
    }
    return target;
  }

  /// `data` is rows, labels and weights, or moments.
  template <class Options, class... Data>
  auto fit_classifier(const Options& options, const Data&... data) const {
    using Model = ClassifierFor<Options, Scalar, Label>;
    const FeatureOrigin origin{scores_scale(size_of(steps_)), chosen_from_many_};
    const auto made = [this](auto fitted) {
      if (recalibration_ && recalibration_->rows > 0)
        fitted.estimate = recalibrated(*fitted.estimate, *recalibration_);
      return Access::make<Model>(std::move(fitted));
    };
    if constexpr (std::is_same_v<Options, MdaOptions>) {
      return made(fit_mixture_after(origin, options, data...));
    } else {
      return made(fit_gaussians_after(origin, options, data...));
    }
  }

  template <class Options, class... Data>
  Result finish(const Options& options, const Data&... data) {
    auto classifier = fit_classifier(options, data...);
    if constexpr (std::is_same_v<Last, ClassifierOptions>) {
      if (options_.empty()) return classifier;
    }
    return Pipeline<decltype(classifier)>(std::move(steps_), std::move(classifier), std::move(outliers_));
  }

  const Labels& y_;
  WeightedLabels<Label> labels_;
  OptionalWeights weights_;  // The caller's, until an outlier step finds a row.
  Vector kept_weights_;
  const std::vector<StepOptions>& options_;
  const Last& last_;
  std::size_t taken_ = 0;
  std::vector<Step<Scalar>> steps_;
  std::vector<Index> outliers_;
  bool chosen_from_many_ = false;
  std::optional<Recalibration>
      recalibration_;   // The first selection to be validated speaks for any later ones.
  Vector first_scale_;  // In a fold: `scores_scale` of the steps that came before.
};

}  // namespace detail
}  // namespace separa
