// Whichever classifier or pipeline a configuration or a file names, as one type.
#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "separa/detail/modules/pipeline/held.hpp"
#include "separa/detail/modules/pipeline/instances.hpp"

namespace separa {

/// Holds a `Fisher`, an `Lda`, a `Qda`, an `Mda` or a `Pipeline` of one, and has their calls, with the same
/// results. It is empty by default. Copies share the model, which never changes.
///
///     separa::AnyClassifier<double, std::string> model = separa::fit_lda(X, y);
///     if (curved) model = separa::fit_qda(X, y);
///     auto labels = model.predict(X);
template <class Scalar, class Label>
class AnyClassifier : public Classifier<Scalar, Label, Eigen::Dynamic, AnyClassifier<Scalar, Label>> {
  using Held = detail::Held<Scalar, Label>;

 public:
  using Step = detail::Step<Scalar>;

  AnyClassifier() : AnyClassifier::Classifier({}, {}, {}, {}, {}) {}

  template <template <class, class, int> class Model, int Dim>
  AnyClassifier(Model<Scalar, Label, Dim> model)  // NOLINT(google-explicit-constructor)
      : AnyClassifier(model, detail::Access::fitted(model).priors) {
    using Dynamic = Model<Scalar, Label, Eigen::Dynamic>;
    held_ = detail::hold<Scalar, Label>(detail::with_dynamic_size<Dynamic, Scalar>(std::move(model)));
  }

  template <template <class, class, int> class Model>
  AnyClassifier(
      Pipeline<Model<Scalar, Label, Eigen::Dynamic>> pipeline)  // NOLINT(google-explicit-constructor)
      : AnyClassifier(pipeline, detail::Access::fitted(pipeline.classifier()).priors) {
    held_ = detail::hold<Scalar, Label>(std::move(pipeline));
  }

  bool empty() const { return held_ == nullptr; }

  /// Returns `use(model)`, with the model as its own type.
  template <class Use>
  auto visit(const Use& use) const {
    return std::visit([&use](const auto* model) { return use(*model); }, held().model());
  }

  /// The model if it is a `Model`, or else the classifier that ends its pipeline if that is. Otherwise null.
  template <class Model>
  const Model* get_if() const {
    if (empty()) return nullptr;
    const auto pointer = held_->model();
    if constexpr (!detail::is_pipeline<Model>) {
      if (const auto* pipeline = std::get_if<const Pipeline<Model>*>(&pointer))
        return &(*pipeline)->classifier();
    }
    const auto* model = std::get_if<const Model*>(&pointer);
    return model != nullptr ? *model : nullptr;
  }

  /// As a `Pipeline` has them. Other models have none.
  const std::vector<Step>& steps() const { return held().steps(); }
  const std::vector<Index>& outliers() const { return held().outliers(); }

  /// A pipeline knows the class means only after its steps. Ask the classifier, through `get_if`.
  void means() const = delete;

  template <class Input>
  MatrixOf<Scalar> mahalanobis(const Input& X) const {
    this->checked_height(X);
    if constexpr (is_direct<Input>()) {
      return held().mahalanobis(detail::as_matrix(detail::rows_of(X).view()));
    } else {
      return visit([&X](const auto& model) { return detail::distances_from(model, X); });
    }
  }

  /// The discriminant scores. A QDA has none, which is an error.
  template <class Input>
  MatrixOf<Scalar> transform(const Input& X) const {
    this->checked_height(X);
    if constexpr (is_direct<Input>()) {
      return held().transform(detail::as_matrix(detail::rows_of(X).view()));
    } else {
      return visit([&X](const auto& model) { return detail::transform_if_any(model, X); });
    }
  }

  template <class Input>
  VectorOf<Scalar> transform_one(const Input& x) const {
    return transform(detail::one_row(x, this->features())).transpose();
  }

  template <class Input, class Buffer>
  void transform_one(const Input& x, Buffer&& z) const {
    detail::write_one_row(transform_one(x), z, "the scores");
  }

  template <class Input>
  Label predict_one(const Input& x) const {
    if constexpr (is_direct<Input>()) {
      return with_row(x, [this](const auto& row) { return held().predict_one(row); });
    } else {
      return visit([&x](const auto& model) { return model.predict_one(x); });
    }
  }

  template <class Input>
  VectorOf<Scalar> predict_proba_one(const Input& x) const {
    VectorOf<Scalar> posteriors(this->class_count());
    predict_proba_one(x, posteriors);
    return posteriors;
  }

  template <class Input, class Buffer>
  void predict_proba_one(const Input& x, Buffer&& posteriors) const {
    if constexpr (is_direct<Input>()) {
      with_row(x, [&](const auto& row) {
        held().predict_proba_one(
            row, detail::output_of<Scalar>(posteriors, this->class_count(), "the posteriors"));
      });
    } else {
      visit([&](const auto& model) { model.predict_proba_one(x, posteriors); });
    }
  }

  template <class Priors = std::vector<double>>
  AnyClassifier with_priors(const Priors& priors) const {
    return visit([&priors](const auto& model) { return AnyClassifier(model.with_priors(priors)); });
  }

  AnyClassifier with_priors(std::initializer_list<std::pair<Label, double>> priors) const {
    return with_priors(detail::priors_by_label(priors, this->classes()));
  }

 private:
  friend detail::Access;

  template <class Model>
  AnyClassifier(const Model& model, const detail::Vector& priors)
      : AnyClassifier::Classifier(model.classes(), priors, detail::Matrix(model.features(), 0),
                                  model.counts(), model.report()) {}

  const Held& held() const {
    if (empty()) detail::fail(ErrorCode::invalid_option, "the model is empty; fit or load one first");
    return *held_;
  }

  /// Whether the input is dense, and of the model's scalar.
  template <class Input>
  static constexpr bool is_direct() {
    if constexpr (detail::is_eigen<Input>) {
      return std::is_same_v<std::remove_const_t<typename Input::Scalar>, Scalar>;
    } else {
      return detail::has_data<Input, Scalar>;
    }
  }

  template <class Input, class Use>
  auto with_row(const Input& x, const Use& use) const {
    return detail::with_observation<Eigen::Dynamic>(x, this->features(), [&](auto row) {
      return use(typename Held::Row(row.data, this->features(), Eigen::InnerStride<>(row.stride)));
    });
  }

  template <class Input, class Use>
  void score(const Input& X, Index columns, const Use& use) const {
    if constexpr (is_direct<Input>()) {
      held().score(detail::as_matrix(detail::rows_of(X).view()), columns, use);
    } else {
      const typename Held::UseScores any_use = use;  // So that each model compiles once for an input.
      visit([&](const auto& model) { detail::Access::score(model, X, columns, any_use); });
    }
  }

  std::shared_ptr<const Held> held_;
};

template <class Scalar, class Label>
std::vector<RankedFeature> rank_features(const AnyClassifier<Scalar, Label>& model) {
  return model.visit([](const auto& own) { return rank_features(own); });
}

template <class Scalar, class Label>
std::string summary(const AnyClassifier<Scalar, Label>& model,
                    const std::vector<std::string>& feature_names = {}) {
  return model.visit([&](const auto& own) { return summary(own, feature_names); });
}

template <class Traits, class Scalar, class Label>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             const AnyClassifier<Scalar, Label>& model) {
  return out << summary(model);
}

/// Fills holes by the model of the raw columns: the classifier or, if there are steps, the PCA that is first.
/// It needs missing.hpp.
template <class Scalar, class Label, class T, int Dim>
MatrixOf<T> impute(const AnyClassifier<Scalar, Label>& model, const WithMissing<T, Dim>& X,
                   Fill fill = Fill::expected) {
  if (model.steps().empty()) {
    return model.visit([&](const auto& own) { return impute(detail::classifier_of(own), X, fill); });
  }
  const auto* pca = std::get_if<Pca<Scalar>>(&model.steps().front());
  if (pca == nullptr) {
    detail::fail(ErrorCode::invalid_option,
                 "a pipeline has a model of the raw columns only if it starts with PCA; impute with "
                 "fit_lda(with_missing(X), y)");
  }
  return impute(*pca, X, fill);
}

}  // namespace separa
