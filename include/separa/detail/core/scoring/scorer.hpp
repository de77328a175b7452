// How a fitted model reads one kind of input. A new kind specializes `Scorer`, and no model changes.
#pragma once

#include <type_traits>

#include "separa/detail/access.hpp"
#include "separa/detail/core/input/refusals.hpp"
#include "separa/detail/core/input/row_block.hpp"
#include "separa/detail/core/scoring/output.hpp"

namespace separa::detail {

/// An input has `rows()` and `cols()`, and its width is checked before its scorer is called. A scorer has the
/// static functions of the dense one below, which reach the model through `Access`. For `predict_one` and the
/// like it may add `as_row(x)`, which returns one observation as an input of one row.
template <class Input, class = void>
struct Scorer {
  static_assert(!is_plain_observation<Input>,
                "separa: a vector of numbers is one observation; call predict_one, predict_proba_one or "
                "transform_one, or view many rows with separa::as_rows(values, features)");
  static_assert(
      is_plain_observation<Input>,
      "separa: the data must be an Eigen matrix with one observation a row; copy nested vectors into "
      "one, and include <separa/sparse.hpp> for a sparse one");
};

/// Applies a rule to dense blocks of a dense or sparse view.
template <class T, class Rule, class Rows, class Use>
void score_blocks(const Rule& rule, const Rows& X, Index columns, const Use& use) {
  for_each_block<T>(X, columns, rule.work_per_row(), [&](auto& block, T* scores) {
    rule.score(block, scores);
    use(Scores<T>{scores, block.first(), block.count(), block.capacity()});
  });
}

template <class Input>
struct Scorer<Input, std::enable_if_t<is_eigen<Input>>> {
  /// Calls `use(Scores<T>)` on blocks that cover X, perhaps from several threads. A block has room for
  /// `columns` columns, of which the first K hold finite scores: log posteriors, up to a constant a row.
  template <class Model, class Use>
  static void score(const Model& model, const Input& X, Index columns, const Use& use) {
    using T = typename std::decay_t<decltype(model.priors())>::Scalar;
    score_blocks<T>(Access::rule(model), rows_of(X).view(), columns, use);
  }

  /// Writes the model's projection of each row.
  template <class Model, class T>
  static void transform(const Model& model, const Input& X, const Output<T>& out) {
    Access::packed_projection(model).map_rows(rows_of(X).view(), out);
  }
};

/// Whether a size that may be known at compile time can be the model's dimension.
constexpr bool can_match(int size, int dimension) {
  return dimension == Eigen::Dynamic || size == Eigen::Dynamic || size == dimension;
}

/// The number of rows of X, once it is known to have the model's width.
template <int Dim, class Input>
Index checked_height(const Input& X, Index features) {
  static_assert(std::is_empty_v<Scorer<Input>>);  // A wrong kind of X gets its sentence first.
  if constexpr (is_eigen<Input>) {
    static_assert(can_match(Input::ColsAtCompileTime, Dim),
                  "separa: the data's column count is not the model's dimension");
  }
  require_width(X.rows(), X.cols(), features);
  return X.rows();
}

/// An observation of another kind, as an input of one row.
template <class Input>
auto as_one_row(const Input& x) {
  auto row = Scorer<Input>::as_row(x);
  if (row.rows() != 1) {
    fail(ErrorCode::size_mismatch, "an observation must be a vector, not a ", x.rows(), " x ", x.cols(),
         " matrix");
  }
  return row;
}

}  // namespace separa::detail
