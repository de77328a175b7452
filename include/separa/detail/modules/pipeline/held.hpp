// The model within an `AnyClassifier`. Dense rows of its own scalar reach it by virtual calls, so a file that
// only predicts compiles no model: that is done once, where the model is fitted or loaded.
#pragma once

#include <functional>
#include <memory>
#include <type_traits>
#include <utility>
#include <variant>

#include "separa/fisher.hpp"
#include "separa/pipeline.hpp"

namespace separa::detail {

template <class Model>
inline constexpr bool has_transform = true;
template <class Scalar, class Label>
inline constexpr bool has_transform<Qda<Scalar, Label>> = false;
template <class Model>
inline constexpr bool has_transform<Pipeline<Model>> = has_transform<Model>;

/// The classifier that ends a pipeline, or the model itself.
template <class Model>
const auto& classifier_of(const Model& model) {
  if constexpr (is_pipeline<Model>) {
    return model.classifier();
  } else {
    return model;
  }
}

template <class Model, class Input>
MatrixOf<ModelScalar<Model>> transform_if_any([[maybe_unused]] const Model& model,
                                              [[maybe_unused]] const Input& X) {
  if constexpr (has_transform<Model>) {
    return model.transform(X);
  } else {
    fail(ErrorCode::invalid_option,
         "QDA has no discriminant directions, so it has no transform; use LDA or MDA");
  }
}

template <class... Models>
using PointerToAny = std::variant<const Models*..., const Pipeline<Models>*...>;

template <class Scalar, class Label>
class Held {
 public:
  using Rows = decltype(as_matrix(View<Scalar>{}));
  using Row = Eigen::Map<const VectorOf<Scalar>, 0, Eigen::InnerStride<>>;
  using UseScores = std::function<void(const Scores<Scalar>&)>;

  Held() = default;
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;
  virtual ~Held() = default;

  virtual PointerToAny<Fisher<Scalar, Label>, Lda<Scalar, Label>, Qda<Scalar, Label>, Mda<Scalar, Label>>
  model() const = 0;
  virtual const std::vector<Step<Scalar>>& steps() const = 0;
  virtual const std::vector<Index>& outliers() const = 0;
  virtual void score(const Rows& X, Index columns, const UseScores& use) const = 0;
  virtual Label predict_one(const Row& x) const = 0;
  virtual void predict_proba_one(const Row& x, const Output<Scalar>& posteriors) const = 0;
  virtual MatrixOf<Scalar> mahalanobis(const Rows& X) const = 0;
  virtual MatrixOf<Scalar> transform(const Rows& X) const = 0;
};

template <class Model, class Scalar = ModelScalar<Model>, class Label = ModelLabel<Model>>
class HeldModel final : public Held<Scalar, Label> {
  using Base = Held<Scalar, Label>;
  using typename Base::Row;
  using typename Base::Rows;

 public:
  explicit HeldModel(Model model) : model_(std::move(model)) {}

  decltype(std::declval<Base>().model()) model() const override { return &model_; }

  const std::vector<Step<Scalar>>& steps() const override {
    if constexpr (is_pipeline<Model>) return model_.steps();
    return no_steps_;
  }
  const std::vector<Index>& outliers() const override {
    if constexpr (is_pipeline<Model>) return model_.outliers();
    return no_outliers_;
  }

  void score(const Rows& X, Index columns, const typename Base::UseScores& use) const override {
    Access::score(model_, X, columns, use);
  }
  Label predict_one(const Row& x) const override { return model_.predict_one(x); }
  void predict_proba_one(const Row& x, const Output<Scalar>& posteriors) const override {
    using Buffer = Eigen::Map<VectorOf<Scalar>, 0, Eigen::InnerStride<>>;
    model_.predict_proba_one(
        x, Buffer(posteriors.data, posteriors.cols, Eigen::InnerStride<>(posteriors.col_stride)));
  }
  MatrixOf<Scalar> mahalanobis(const Rows& X) const override { return model_.mahalanobis(X); }
  MatrixOf<Scalar> transform(const Rows& X) const override { return transform_if_any(model_, X); }

 private:
  Model model_;
  std::vector<Step<Scalar>> no_steps_;
  std::vector<Index> no_outliers_;
};

/// Instantiating this compiles all that an `AnyClassifier` needs of the model.
template <class Scalar, class Label, class Model>
std::shared_ptr<const Held<Scalar, Label>> hold(Model model) {
  return std::make_shared<const HeldModel<Model>>(std::move(model));
}

}  // namespace separa::detail
