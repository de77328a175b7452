// Steps that make new features, and a classifier of those, as one classifier of the raw columns.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "separa/detail/modules/pipeline/fit.hpp"
#include "separa/detail/modules/pipeline/raw_features.hpp"
#include "separa/ranking.hpp"
#include "separa/summary.hpp"

namespace separa {

/// `Model` is an `Lda`, a `Qda` or an `Mda`. The steps are no part of the type, so a saved pipeline loads
/// without knowledge of them. Its methods are those of `Model`, and take the raw columns. Its `report()` is
/// the classifier's, whose features are the last step's outputs, but it counts the steps' iterations too.
///
///     auto fisherfaces = separa::fit_pipeline(X, y, separa::PcaOptions{40}, separa::LdaOptions{});
///     auto labels = fisherfaces.predict(X);
template <class Model>
class Pipeline : public Classifier<detail::ModelScalar<Model>, detail::ModelLabel<Model>, Eigen::Dynamic,
                                   Pipeline<Model>> {
 public:
  using Scalar = detail::ModelScalar<Model>;
  using Label = detail::ModelLabel<Model>;
  /// A `std::variant` of `Pca<Scalar>`, `Selection` and `KernelMap<Scalar>`.
  using Step = detail::Step<Scalar>;

  /// Joins parts that were fitted one by one.
  Pipeline(std::vector<Step> steps, Model classifier, std::vector<Index> outliers = {})
      : Pipeline::Classifier(
            classifier.classes(), detail::Access::fitted(classifier).priors,
            detail::Matrix(steps.empty() ? classifier.features() : detail::inputs_of(steps.front()), 0),
            classifier.counts(), detail::report_after(steps, classifier.report())),
        steps_(std::move(steps)),
        classifier_(std::move(classifier)),
        outliers_(std::move(outliers)) {
    detail::require_step_count(detail::size_of(steps_));
    for (std::size_t s = 0; s < steps_.size(); ++s) {
      const Index wanted = s + 1 < steps_.size() ? detail::inputs_of(steps_[s + 1]) : classifier_.features();
      if (detail::outputs_of(steps_[s]) != wanted) {
        detail::fail(ErrorCode::size_mismatch, "step ", s, " of the pipeline gives ",
                     detail::outputs_of(steps_[s]), " columns, but what follows it takes ", wanted);
      }
    }
  }

  const std::vector<Step>& steps() const { return steps_; }
  /// It takes the rows that `preprocess` gives.
  const Model& classifier() const { return classifier_; }
  /// The training rows that an outlier step left out, ascending. That step is not among `steps()`, since new
  /// rows are all classified.
  const std::vector<Index>& outliers() const { return outliers_; }

  /// The class means are known only after the steps, as `classifier().means()`.
  void means() const = delete;

  /// The rows after all the steps, as the classifier sees them.
  template <class Input>
  MatrixOf<Scalar> preprocess(const Input& X) const {
    this->checked_height(X);
    if (!steps_.empty()) return detail::apply_steps(steps_, 0, X);
    if constexpr (detail::may_be_incomplete<Input>) {
      return detail::as_matrix(detail::Access::rows(X).cells).template cast<Scalar>();
    } else {
      return X.template cast<Scalar>();
    }
  }

  /// Names for the columns of `preprocess`: those of selected features, PC1 and so on, or K1 and so on.
  std::vector<std::string> preprocessed_names(std::vector<std::string> feature_names = {}) const {
    for (const Step& step : steps_) feature_names = detail::output_names(step, feature_names);
    return feature_names;
  }

  template <class Input>
  MatrixOf<Scalar> mahalanobis(const Input& X) const {
    auto distances = detail::allocate<MatrixOf<Scalar>>(this->checked_height(X), this->class_count());
    detail::for_each_mapped(steps_, 0, X, [&](Index first, const auto& Z) {
      distances.middleRows(first, Z.rows()) = detail::distances_from(classifier_, Z);
    });
    return distances;
  }

  /// The discriminant scores of an `Lda` or an `Mda`.
  template <class Input>
  MatrixOf<Scalar> transform(const Input& X) const {
    auto scores = detail::allocate<MatrixOf<Scalar>>(X.rows(), directions_kept());
    transform(X, scores);
    return scores;
  }

  template <class Input, class Buffer>
  void transform(const Input& X, Buffer&& scores) const {
    detail::output_of<Scalar>(scores, X.rows(), directions_kept(), "the scores");
    this->checked_height(X);
    detail::for_each_mapped(steps_, 0, X, [&](Index first, const auto& Z) {
      classifier_.transform(Z, scores.middleRows(first, Z.rows()));
    });
  }

  /// Unlike a plain model's, the calls for one observation use the heap.
  template <class Input>
  Label predict_one(const Input& x) const {
    return this->predict(detail::one_row(x, this->features()))[0];
  }

  template <class Input>
  VectorOf<Scalar> predict_proba_one(const Input& x) const {
    return this->predict_proba(detail::one_row(x, this->features())).transpose();
  }

  template <class Input, class Buffer>
  void predict_proba_one(const Input& x, Buffer&& posteriors) const {
    detail::write_one_row(predict_proba_one(x), posteriors, "the posteriors");
  }

  template <class Input>
  VectorOf<Scalar> transform_one(const Input& x) const {
    return transform(detail::one_row(x, this->features())).transpose();
  }

  template <class Input, class Buffer>
  void transform_one(const Input& x, Buffer&& z) const {
    detail::write_one_row(transform_one(x), z, "the scores");
  }

  /// Whether no step is a kernel map. Only then do the next three exist.
  bool is_linear() const {
    return std::none_of(steps_.begin(), steps_.end(),
                        [](const Step& step) { return std::holds_alternative<KernelMap<Scalar>>(step); });
  }

  /// Of an `Lda`, on the raw columns: delta_k(x) = x' coefficients().col(k) + intercepts()(k).
  MatrixOf<Scalar> coefficients() const {
    return on_raw_columns(classifier_.coefficients()).slopes.template cast<Scalar>();
  }
  VectorOf<Scalar> intercepts() const {
    return classifier_.intercepts() +
           on_raw_columns(classifier_.coefficients()).offsets.template cast<Scalar>();
  }
  /// Of an `Lda` or an `Mda`, on the raw columns.
  MatrixOf<Scalar> directions() const {
    return on_raw_columns(classifier_.directions()).slopes.template cast<Scalar>();
  }

  /// The same steps, with the classifier's `with_priors`.
  template <class Priors = std::vector<double>>
  Pipeline with_priors(const Priors& priors) const {
    return {steps_, classifier_.with_priors(priors), outliers_};
  }

  Pipeline with_priors(std::initializer_list<std::pair<Label, double>> priors) const {
    return {steps_, classifier_.with_priors(priors), outliers_};
  }

  /// The same pipeline in another scalar type.
  template <class NewScalar>
  auto cast() const {
    std::vector<detail::Step<NewScalar>> steps;
    for (const Step& step : steps_) steps.push_back(detail::cast_step<NewScalar>(step));
    auto classifier = classifier_.template cast<NewScalar>();
    return Pipeline<decltype(classifier)>(std::move(steps), std::move(classifier), outliers_);
  }

 private:
  friend detail::Access;

  template <class Input, class Use>
  void score(const Input& X, Index columns, const Use& use) const {
    if constexpr (detail::may_be_incomplete<Input>) {
      constexpr bool linear_rule =
          std::is_same_v<decltype(detail::Access::rule(classifier_)), const detail::LinearRule<Scalar>&>;
      if (!linear_rule || !is_linear()) return detail::score_holes(steps_, 0, classifier_, X, columns, use);
    }
    detail::score_after(steps_, 0, classifier_, X, columns, use);
  }

  Index directions_kept() const { return detail::Access::projection(classifier_).outputs; }

  detail::LinearFunctions on_raw_columns(const MatrixOf<Scalar>& slopes) const {
    return detail::before_steps(steps_, {slopes.template cast<double>(), detail::filled(slopes.cols(), 0)});
  }

  std::vector<Step> steps_;
  Model classifier_;
  std::vector<Index> outliers_;
};

/// Fits the steps in turn, and then the classifier. Within `cross_validate`, all are fitted anew in each
/// fold. After a selection with few rows, up to five more fits calibrate the posteriors.
///
/// The steps are any number of `OutlierOptions`, `SelectionOptions`, `KernelOptions`, `PcaOptions` (whose
/// `components` is a most), `ParallelOptions` (a PCA of the components above noise), and
/// `std::vector<StepOptions>`. Last come `LdaOptions`, `QdaOptions` or `MdaOptions`. With `ClassifierOptions`
/// there, the result is an `AnyClassifier`, for which include any_classifier.hpp.
template <class Input, class Labels, class Weights, class... Options, detail::IfWeights<Weights> = 0,
          std::enable_if_t<!detail::is_step_options<Weights>, int> = 0>
auto fit_pipeline(const Input& X, const Labels& y, const Weights& weights, const Options&... options) {
  const auto& last = std::get<sizeof...(Options) - 1>(std::tie(options...));
  using Last = std::decay_t<decltype(last)>;
  constexpr bool valid = detail::is_classifier_options<Last> &&
                         (1 + ... + detail::is_step_options<Options>) == sizeof...(Options);
  static_assert(
      valid,
      "separa: give a pipeline the options of its steps, and then LdaOptions, QdaOptions or MdaOptions");
  if constexpr (valid) {
    std::vector<StepOptions> steps;
    (detail::append_steps(steps, options), ...);
    detail::PipelineFitter<decltype(detail::model_scalar(X)), Labels, Last, Options...> fitter(
        X.rows(), y, weights, steps, last);
    return fitter.from_rows(X);
  }
}

template <class Input, class Labels, class First, class... Options,
          std::enable_if_t<detail::is_step_options<First> || detail::is_classifier_options<First>, int> = 0>
auto fit_pipeline(const Input& X, const Labels& y, const First& first, const Options&... options) {
  return fit_pipeline(X, y, detail::Unweighted{}, first, options...);
}

/// The raw columns' shares of the separation, if no step is a kernel map. A column that was not selected has
/// none. Of the columns' correlations, a PCA step knows only those within its components.
template <class Model>
std::vector<RankedFeature> rank_features(const Pipeline<Model>& pipeline) {
  const Model& classifier = pipeline.classifier();
  if (pipeline.steps().empty()) return rank_features(classifier);
  const detail::FactorModel raw = detail::raw_features(pipeline.steps(), classifier.features());
  return detail::ranked(detail::parts_of_separation(classifier, &raw));
}

/// Each step's summary, and then the classifier's. `feature_names` has one name a raw column, or is empty.
template <class Model>
std::string summary(const Pipeline<Model>& pipeline, std::vector<std::string> feature_names = {}) {
  const Index left_out = detail::size_of(pipeline.outliers());
  std::string text =
      left_out > 0 ? "Fitted without " + detail::counted(left_out, "outlier", "outliers") + ".\n\n" : "";
  Index number = 0;
  for (const auto& step : pipeline.steps()) {
    text += "Step " + detail::to_text(++number) + ". " +
            std::visit([&](const auto& own) { return summary(own, feature_names); }, step) + '\n';
    feature_names = detail::output_names(step, feature_names);
  }
  return text + summary(pipeline.classifier(), feature_names);
}

template <class Traits, class Model>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             const Pipeline<Model>& pipeline) {
  return out << summary(pipeline);
}

}  // namespace separa
