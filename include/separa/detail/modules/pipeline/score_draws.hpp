// Holes, and a rule that is not linear, after a PCA step.
//
// The scores of a row with holes are their mean given its cells, which lies nearer the center than the true
// scores do. That is harmless to a linear rule. But QDA, MDA or a kernel would take the class with more holes
// for a tighter one, and give it every row that has many. So they get draws of the scores given the cells,
// which are spread as complete rows' are (multiple imputation; Rubin, 1987): one draw a row to be fitted to,
// and several to predict from, whose posteriors are averaged.
//
// For Gaussians the error of the mean does not depend on the cells' values. So a draw is the mean, plus the
// error that the same holes cause in a random point of the model (Matheron's rule).
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "separa/detail/core/input/priors.hpp"
#include "separa/detail/modules/pipeline/steps.hpp"
#include "separa/detail/random.hpp"

namespace separa::detail {

/// Each error is used with both signs. On real tables, twice as many pairs gain about 0.2 points.
inline constexpr Index score_draw_pairs = 16;
/// The cells of the random points that are held at once.
inline constexpr Index most_drawn_cells = 1 << 20;

/// Random points, one a column, of the PCA as a Gaussian: the variance that its components leave is spread
/// evenly.
template <class T>
Matrix random_points(const Principal<T>& pca, Index count, Random& random) {
  const double noise = unexplained_variance(pca, pca.variances.sum(), pca.variances.size());
  Matrix scores = allocate(pca.variances.size(), count);
  for (Index i = 0; i < count; ++i) {
    for (Index k = 0; k < scores.rows(); ++k) {
      scores(k, i) = std::sqrt(larger(pca.variances(k) - noise, 0.0)) * random.normal();
    }
  }
  Matrix points = multiply(view(pca.components), view(scores));
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j < points.rows(); ++j) {
      points(j, i) = pca.mean(j) + pca.scale(j) * (points(j, i) + std::sqrt(noise) * random.normal());
    }
  }
  return points;
}

template <class T>
Index holes_in(View<T> X, Index row) {
  Index count = 0;
  for (Index j = 0; j < X.cols; ++j) count += is_finite(*X.address(row, j)) ? 0 : 1;
  return count;
}

/// The listed rows of X get `each` errors of their scores in turn, from the columns of `points`, which are
/// used again when they run out.
template <class Scalar, class T>
MatrixOf<Scalar> score_errors(const Pca<Scalar>& pca, View<T> X, const std::vector<Index>& rows, Index each,
                              const Matrix& points) {
  Matrix holed = allocate(size_of(rows) * each, X.cols);
  for (Index j = 0; j < X.cols; ++j) {
    for (Index i = 0; i < holed.rows(); ++i) {
      const T* cell = X.address(at(rows, i / each), j);
      holed(i, j) = is_finite(*cell) ? points(j, i % points.cols()) : static_cast<double>(*cell);
    }
  }
  const MatrixOf<Scalar> exact = pca.transform(points.transpose());
  MatrixOf<Scalar> errors = pca.transform(owning_with_missing(std::move(holed), {}));
  for (Index k = 0; k < errors.cols(); ++k) {
    for (Index i = 0; i < errors.rows(); ++i) errors(i, k) -= exact(i % points.cols(), k);
  }
  return errors;
}

/// One draw of each row's scores. Those of a complete row are exact.
template <class Scalar, class Input>
MatrixOf<Scalar> drawn_scores(const Pca<Scalar>& pca, const Input& input) {
  const auto X = Access::rows(input).cells;
  MatrixOf<Scalar> Z = pca.transform(input);
  Random random(0);
  for (Index next = 0; next < X.rows;) {
    std::vector<Index> rows;
    for (; next < X.rows && size_of(rows) * X.cols < most_drawn_cells; ++next) {
      if (holes_in(X, next) > 0) rows.push_back(next);
    }
    if (rows.empty()) break;
    const MatrixOf<Scalar> errors =
        score_errors(pca, X, rows, 1, random_points(Access::fitted(pca), size_of(rows), random));
    for (Index k = 0; k < Z.cols(); ++k) {
      for (Index i = 0; i < errors.rows(); ++i) Z(at(rows, i), k) += errors(i, k);
    }
  }
  return Z;
}

inline double log_sum_exp(const Vector& logs) {
  const double largest = *std::max_element(logs.data(), logs.data() + logs.size());
  double sum = 0;
  for (Index i = 0; i < logs.size(); ++i) sum += std::exp(logs(i) - largest);
  return largest + std::log(sum);
}

/// One row's class scores, from those of its draws, which are a row each. The draws follow the training rows'
/// mix of classes, so the average is taken under that: `shifts` is the log of each prior over its class's
/// share.
template <class T>
Vector average_scores(View<T> draws, const Vector& shifts) {
  Matrix logs(draws.rows, draws.cols);
  Vector own(draws.cols);
  for (Index d = 0; d < draws.rows; ++d) {
    for (Index k = 0; k < draws.cols; ++k) own(k) = draws(d, k) - shifts(k);
    const double total = log_sum_exp(own);
    for (Index k = 0; k < draws.cols; ++k) logs(d, k) = own(k) - total;
  }
  for (Index k = 0; k < draws.cols; ++k) {
    own(k) = larger(log_sum_exp(vector_of(logs.col(k))) + shifts(k), -static_cast<double>(highest<T>));
  }
  return own;
}

/// Scores X, as `Scorer::score` does, by the PCA at `steps[next]` and all that follows it. Every row gets the
/// same random points, so its result does not depend on the other rows.
template <class Scalar, class Model, class Input, class Use>
void score_by_draws(const std::vector<Step<Scalar>>& steps, Index next, const Model& classifier,
                    const Input& input, Index columns, const Use& use) {
  static constexpr Index draws = 2 * score_draw_pairs;
  const auto X = Access::rows(input).cells;
  const Pca<Scalar>& pca = *std::get_if<Pca<Scalar>>(&at(steps, next));
  const MatrixOf<Scalar> means = pca.transform(input);
  Random random(0);
  const Matrix points = random_points(Access::fitted(pca), score_draw_pairs, random);

  const Vector& priors = Access::fitted(classifier).priors;
  const Vector shares = proportions(classifier.counts());
  const Vector without_cells = log_priors<Scalar>(priors);
  Vector shifts(priors.size());
  for (Index k = 0; k < shifts.size(); ++k) shifts(k) = priors(k) > 0 ? std::log(priors(k) / shares(k)) : 0;

  const Index height =
      std::clamp<Index>(most_drawn_cells / (score_draw_pairs * X.cols), 1, pipeline_block_rows / draws);
  const Index stride = kernel::round_up(height, kernel::panel_height<Scalar>);
  const Scratch<Scalar> room(stride * columns);
  for (Index first = 0; first < X.rows; first += height) {
    const Index count = smaller(height, X.rows - first);
    std::vector<Index> incomplete;
    for (Index i = first; i < first + count; ++i) {
      if (holes_in(X, i) > 0) incomplete.push_back(i);
    }
    // The block's own rows, and below them the draws of each that has holes.
    const MatrixOf<Scalar> errors = score_errors(pca, X, incomplete, score_draw_pairs, points);
    auto Z = allocate<MatrixOf<Scalar>>(count + 2 * errors.rows(), means.cols());
    for (Index k = 0; k < Z.cols(); ++k) {
      std::copy_n(&means(first, k), count, &Z(0, k));
      for (Index e = 0; e < errors.rows(); ++e) {
        const Scalar mean = means(at(incomplete, e / score_draw_pairs), k);
        Z(count + 2 * e, k) = mean + errors(e, k);
        Z(count + 2 * e + 1, k) = mean - errors(e, k);
      }
    }
    auto all = allocate<MatrixOf<Scalar>>(Z.rows(), priors.size());
    score_after(steps, next + 1, classifier, Z, all.cols(),
                [&all](const Scores<Scalar>& block) { output_of(all).write(block); });

    const Scores<Scalar> result{room.data(), first, count, stride};
    std::fill_n(room.data(), stride * columns, Scalar(0));
    for (Index k = 0; k < all.cols(); ++k) std::copy_n(&all(0, k), count, result.col(k));
    for (Index r = 0; r < size_of(incomplete); ++r) {
      const Index row = at(incomplete, r);
      const Vector scores = holes_in(X, row) == X.cols
                                ? without_cells
                                : average_scores(view(all).middle_rows(count + r * draws, draws), shifts);
      for (Index k = 0; k < all.cols(); ++k) result.col(k)[row - first] = static_cast<Scalar>(scores(k));
    }
    use(result);
  }
}

/// Scores rows with holes by the steps from `next` on and the classifier, of which not all are linear.
template <class Scalar, class Model, class Input, class Use>
void score_holes(const std::vector<Step<Scalar>>& steps, Index next, const Model& classifier, const Input& X,
                 Index columns, const Use& use) {
  if (next < size_of(steps) && has_holes(Access::rows(X).cells)) {
    if (const auto* selection = std::get_if<Selection>(&at(steps, next))) {
      return score_holes(steps, next + 1, classifier, select_with_holes(*selection, X), columns, use);
    }
    if (std::holds_alternative<Pca<Scalar>>(at(steps, next)))
      return score_by_draws(steps, next, classifier, X, columns, use);
  }
  score_after(steps, next, classifier, X, columns, use);
}

}  // namespace separa::detail
