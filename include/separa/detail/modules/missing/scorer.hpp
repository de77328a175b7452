// How a fitted model reads rows with holes. A matrix that has none takes the ordinary way.
#pragma once

#include <algorithm>
#include <type_traits>
#include <utility>

#include "separa/detail/core/input/gather.hpp"
#include "separa/detail/core/scoring/scorer.hpp"
#include "separa/detail/modules/missing/constants.hpp"
#include "separa/detail/modules/missing/incomplete.hpp"
#include "separa/detail/modules/missing/marginals.hpp"

namespace separa::detail {

/// What the rules of scoring/ are to complete rows.
template <class = OnDemand>
class MarginalRule {
 public:
  /// `state` is what `gaussians_of` takes.
  template <class... State>
  explicit MarginalRule(const State&... state) : model_(gaussians_of(state...)) {}

  Index work_per_row() const { return marginal_work(model_.centered_means.size()); }

  template <class T, class Source>
  void score(const RowBlock<T, Source>& block, T* scores) const {
    const Index classes = model_.subclasses.empty() ? model_.priors.size() : size_of(model_.subclasses);
    std::fill_n(scores, block.capacity() * classes, T(0));  // The kernels read whole panels.
    Marginals<> marginals(model_);
    marginals.for_each_row(block, /*only_incomplete=*/false, [&](Index i) {
      marginals.write_class_scores(scores + i, block.capacity());
      return true;
    });
  }

  /// Calls `use(first, rows)` on copies of the blocks of X, with their holes filled.
  template <class Out, class Source, class Use>
  void fill_blocks(View<Source> X, const Use& use) const {
    for_each_block<Source>(X, 0, work_per_row(), [&](const auto& block, Source*) {
      MatrixOf<Out> rows = as_matrix(block.rows()).template cast<Out>();
      Marginals<> marginals(model_);
      marginals.for_each_row(block, /*only_incomplete=*/true,
                             [&](Index i) { return marginals.write_holes(&rows(i, 0), rows.rows()); });
      use(block.first(), rows);
    });
  }

 private:
  Gaussians model_;
};

/// It costs as much as the fit's factoring, so the model keeps it from the first row with a hole on.
template <class Model>
const MarginalRule<>& marginal_rule(const Model& model) {
  return Access::cache(model).get([&model] { return MarginalRule<>(Access::fitted(model)); });
}

template <class Source, int Dim>
struct Scorer<WithMissing<Source, Dim>> {
  using Input = WithMissing<Source, Dim>;
  using Complete = Scorer<decltype(as_matrix(std::declval<View<Source>>()))>;

  template <class Model, class Use>
  static void score(const Model& model, const Input& input, Index columns, const Use& use) {
    using T = typename std::decay_t<decltype(model.priors())>::Scalar;
    const View<Source> X = Access::rows(input).cells;
    if (!has_holes(X)) return Complete::score(model, as_matrix(X), columns, use);
    score_blocks<T>(marginal_rule(model), X, columns, use);
  }

  template <class Model, class T>
  static void transform(const Model& model, const Input& input, const Output<T>& out) {
    const View<Source> X = Access::rows(input).cells;
    if (!has_holes(X)) return Complete::transform(model, as_matrix(X), out);
    marginal_rule(model).template fill_blocks<double>(X, [&](Index first, const Matrix& block) {
      Output<T> part = out;
      part.data += out.cols > 0 ? first * out.row_stride : 0;
      Scorer<Matrix>::transform(model, block, part);
    });
  }

  /// A column becomes a row.
  static auto as_row(const Input& x) {
    IncompleteRows<Source> row = Access::rows(x);
    if (x.cols() == 1) row.cells = row.cells.transposed();
    return Access::make<WithMissing<Source>>(std::move(row));
  }
};

}  // namespace separa::detail
