// The library's way into the private parts of its public types, each of which names `Access` a friend.
#pragma once

#include <cstddef>
#include <utility>

namespace separa::detail {

struct Access {
  /// A model, from the state that `fitted` returns; or moments, from any classes and their statistic.
  template <class Model, class... State>
  static Model make(State&&... state);

  template <class Moments>
  static const auto& statistic(const Moments& moments) {
    return moments.statistic_;
  }

  /// What an input that stands in for a matrix holds.
  template <class Input>
  static const auto& rows(const Input& X) {
    return X.rows_;
  }

  /// What a model is a function of, such as a `Fitted` or a `Principal`.
  template <class Model>
  static const auto& fitted(const Model& model) {
    return model.fitted_;
  }

  /// Where a model keeps what is derived from it for other kinds of input.
  template <class Model>
  static const auto& cache(const Model& model) {
    return model.cache_;
  }

  /// How a classifier scores its classes.
  template <class Model>
  static const auto& rule(const Model& model) {
    return model.rule_;
  }

  /// Has a classifier score the rows of X, as `Scorer::score` does.
  template <class Model, class Input, class Use>
  static void score(const Model& model, const Input& X, std::ptrdiff_t columns, const Use& use) {
    model.score(X, columns, use);
  }

  /// The `Projection` that a model's `transform` applies.
  template <class Model>
  static auto projection(const Model& model) {
    return model.projection();
  }

  /// The same as an `AffineMap`, for blocks of dense rows.
  template <class Model>
  static const auto& packed_projection(const Model& model) {
    return model.packed_projection();
  }
};

// Outside the class it is not inline, so `separa::compiled` can hold the models' constructors.
template <class Model, class... State>
Model Access::make(State&&... state) {
  return Model(std::forward<State>(state)...);
}

}  // namespace separa::detail
