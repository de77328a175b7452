// How a fitted model reads rows with holes. A matrix that has none takes the ordinary way.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "separa/detail/input/gather.hpp"
#include "separa/detail/input/incomplete.hpp"
#include "separa/detail/models/missing/marginals.hpp"
#include "separa/detail/models/mixture/fit.hpp"
#include "separa/detail/models/scoring/scorer.hpp"

namespace separa::detail {

template <class Label>
Gaussians gaussians_of(const Fitted<Label>& fitted) {
  return fitted.estimate->classes.empty()
             ? linear_gaussians(*fitted.estimate, fitted.priors, fitted.components)
             : quadratic_gaussians(*fitted.estimate, fitted.priors);
}

template <class Label>
Gaussians gaussians_of(const FittedMixture<Label>& fitted) {
  Gaussians result = gaussians_of(fitted.of_subclasses());
  result.subclasses = fitted.subclasses;
  return result;
}

template <class T>
Gaussians gaussians_of(const Principal<T>& pca) {
  return principal_gaussian(pca);
}

/// They cost as much as the fit's factoring, so the model keeps them from the first row with a hole on.
template <class Model>
const Gaussians& kept_gaussians(const Model& model) {
  return Access::for_holes(model).get([&model] { return gaussians_of(Access::fitted(model)); });
}

/// Rows that are ordered by their holes, and scored, together: enough for common patterns to recur.
inline Index incomplete_block(Index rows, Index columns) {
  return kernel::round_up(
      std::clamp<Index>(kernel::most_reordered_cells / columns, 1, larger<Index>(rows, 1)), 64);
}

/// Calls `work(marginals, begin, end)` on ranges that cover the rows, perhaps from several threads.
template <class Work>
void for_each_range(const Gaussians& model, Index rows, const Work& work) {
  const double cost = static_cast<double>(model.centered_means.size()) * 64 + 4096;
  for_each_part(part_count(static_cast<double>(rows) * cost), rows, [&](Index, Index begin, Index end) {
    Marginals<> marginals(model);
    work(marginals, begin, end);
  });
}

/// Moves to each of the rows [first, first + count) and calls `visit(row)`, with like rows together.
template <class T, class Visit>
void for_each_row(Marginals<>& marginals, View<T> X, Index first, Index count, bool only_incomplete,
                  const Visit& visit) {
  std::vector<Index> rows;
  for (Index i = first; i < first + count; ++i) {
    if (!only_incomplete || has_holes(X.middle_rows(i, 1))) rows.push_back(i);
  }
  order_by_holes(X, rows);
  for (const Index row : rows) {
    if (!marginals.move_to(X, row)) too_far(row);
    visit(row);
  }
}

/// Writes the rows from `first` on, with their holes filled, to all of `out`.
template <class T, class Block>
void fill_block(Marginals<>& marginals, View<T> X, Index first, Block&& out) {
  using Out = typename std::decay_t<Block>::Scalar;
  out = as_matrix(X.middle_rows(first, out.rows())).template cast<Out>();
  for_each_row(marginals, X, first, out.rows(), true, [&](Index row) {
    const Vector values = marginals.expected_holes();
    for (Index a = 0; a < values.size(); ++a) {
      Out& cell = out(row - first, at(marginals.holes(), a));
      cell = static_cast<Out>(values(a));
      if (!is_finite(cell)) too_far(row);
    }
  });
}

template <class Model, class T>
void impute_into(const Model& model, View<T> X, MatrixOf<T>& out) {
  if (!has_holes(X)) {
    out = as_matrix(X);
    return;
  }
  const Gaussians& gaussians = kept_gaussians(model);
  for_each_range(gaussians, X.rows, [&](Marginals<>& marginals, Index begin, Index end) {
    fill_block(marginals, X, begin, out.middleRows(begin, end - begin));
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
    const Gaussians& gaussians = kept_gaussians(model);
    for_each_range(gaussians, X.rows, [&](Marginals<>& marginals, Index begin, Index end) {
      const Index length = incomplete_block(end - begin, X.cols + columns);
      const Scratch<T> scratch(length * columns);
      std::fill_n(scratch.data(), length * columns, T(0));
      for (Index first = begin; first < end; first += length) {
        const Scores<T> block{scratch.data(), first, smaller(length, end - first), length};
        for_each_row(marginals, X, first, block.count, false,
                     [&](Index row) { marginals.write_class_scores(block.data + (row - first), length); });
        use(block);
      }
    });
  }

  template <class Model, class T>
  static void transform(const Model& model, const Input& input, const Output<T>& out) {
    const View<Source> X = Access::rows(input).cells;
    if (!has_holes(X)) return Complete::transform(model, as_matrix(X), out);
    const Gaussians& gaussians = kept_gaussians(model);
    for_each_range(gaussians, X.rows, [&](Marginals<>& marginals, Index begin, Index end) {
      const Index length = incomplete_block(end - begin, X.cols);
      Matrix block;
      for (Index first = begin; first < end; first += length) {
        block.resize(smaller(length, end - first), X.cols);
        fill_block(marginals, X, first, block);
        Output<T> part = out;
        part.data += out.cols > 0 ? first * out.row_stride : 0;
        Scorer<Matrix>::transform(model, block, part);
      }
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
