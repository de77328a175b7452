// How a fitted model reads rows with holes. A matrix that has none takes the ordinary way.
#pragma once

#include <algorithm>
#include <type_traits>
#include <utility>

#include "separa/detail/input/gather.hpp"
#include "separa/detail/input/incomplete.hpp"
#include "separa/detail/models/missing/marginals.hpp"
#include "separa/detail/models/scoring/scorer.hpp"

namespace separa::detail {

/// Calls `work(marginals, first, count)` on blocks that cover the rows, perhaps from several threads. They
/// are long enough for common patterns of holes to recur, where each row takes `columns` cells.
template <class Model, class Work>
void for_each_marginal_block(const Model& model, Index rows, Index columns, const Work& work) {
  // They cost as much as the fit's factoring, so the model keeps them from the first row with a hole on.
  const Gaussians& gaussians =
      Access::for_holes(model).get([&model] { return gaussians_of(Access::fitted(model)); });
  const Index length =
      kernel::round_up(larger<Index>(kernel::most_reordered_cells / columns, 1), kernel::marginal_block_step);
  const double cost = static_cast<double>(rows) * kernel::marginal_work(gaussians.centered_means.size());
  for_each_part(part_count(cost), rows, [&](Index, Index first, Index end) {
    Marginals<> marginals(gaussians);
    for (; first < end; first += length) work(marginals, first, smaller(length, end - first));
  });
}

/// Writes the rows from `first` on, with their holes filled, to all of `out`.
template <class T, class Block>
void fill_block(Marginals<>& marginals, View<T> X, Index first, Block&& out) {
  out = as_matrix(X.middle_rows(first, out.rows())).template cast<typename std::decay_t<Block>::Scalar>();
  marginals.for_each_row(X, first, out.rows(), /*only_incomplete=*/true, [&](Index i) {
    if (!marginals.write_holes(&out(i, 0), out.colStride())) too_far(first + i);
  });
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
    for_each_marginal_block(
        model, X.rows, X.cols + columns, [&](Marginals<>& marginals, Index first, Index count) {
          const Index stride = kernel::round_up(count, kernel::marginal_block_step);
          const Scratch<T> scores(stride * columns);
          std::fill_n(scores.data(), stride * columns, T(0));
          marginals.for_each_row(X, first, count, /*only_incomplete=*/false,
                                 [&](Index i) { marginals.write_class_scores(&scores[i], stride); });
          use(Scores<T>{scores.data(), first, count, stride});
        });
  }

  template <class Model, class T>
  static void transform(const Model& model, const Input& input, const Output<T>& out) {
    const View<Source> X = Access::rows(input).cells;
    if (!has_holes(X)) return Complete::transform(model, as_matrix(X), out);
    for_each_marginal_block(model, X.rows, X.cols, [&](Marginals<>& marginals, Index first, Index count) {
      Matrix block(count, X.cols);
      fill_block(marginals, X, first, block);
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
