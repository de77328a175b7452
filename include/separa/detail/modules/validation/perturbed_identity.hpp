// Solves many systems H x = N b, each with H near the identity, by conjugate gradients.
//
// H = I + N Q' diag(e) Q N, where N = I + kappa t t' for a unit vector t. All systems have the same Q, so one
// step for all of them is two matrix products. The last residual r stands in for H^-1 r, which costs nothing.
// With d >= |H^-1 - I| and |H - I|, two kinds of value then have a known error:
//
//     the form b' N H^-1 N b, taken as |r|^2 plus the sum of alpha |r|^2 over the steps     d |r|^2
//     the minimum of x' H x - 2 x' N b, taken at the solution, if H >= I                    d^2 |r|^2
#pragma once

#include <algorithm>
#include <vector>

#include "separa/detail/linalg/product.hpp"

namespace separa::detail {

/// Calls `visit(first, rows, strip)` on Q's rows from `first` on, a few at a time, with room for as many rows
/// of `count` columns. So no matrix of Q's height is formed.
template <class Visit>
void for_each_strip_of(const Matrix& q, Index count, const Visit& visit) {
  Matrix strip;
  for (Index first = 0; first < q.rows(); first += block_depth) {
    strip.resize(smaller(block_depth, q.rows() - first), count);
    visit(first, view(q).middle_rows(first, strip.rows()), strip);
  }
}

/// Each member but the basis has a column or an entry for each H, which must be positive definite.
template <class = OnDemand>
struct PerturbedIdentities {
  const Matrix& basis;      ///< Q, p x m.
  Matrix diagonals;         ///< e
  Matrix axes;              ///< t
  Vector rank_one_weights;  ///< kappa
  Vector bounds;            ///< d or d^2, by the value that is wanted.

  struct Solutions {
    Matrix vectors;  ///< N x
    Vector forms;
  };

  PerturbedIdentities(const Matrix& q, Index count)
      : basis(q),
        diagonals(zeros(q.rows(), count)),
        rank_one_weights(filled(count, 0)),
        bounds(rank_one_weights) {}

  /// Solves for each column b, until the value is within `tolerance`. Each H in turn has as many columns.
  Solutions solve(Matrix residuals, double tolerance) const {
    const Index each = residuals.cols() / bounds.size();
    for (Index s = 0; s < residuals.cols(); ++s) apply_rank_one(residuals.col(s), s / each);
    Matrix directions = residuals;
    Vector squares = squared_norms(view(residuals));
    Solutions result{zeros(residuals.rows(), residuals.cols()), filled(residuals.cols(), 0)};
    std::vector<Index> active = first_indices(squares.size());
    const auto has_converged = [&](Index s) { return !(squares(s) * bounds(s / each) > tolerance); };
    while (true) {
      active.erase(std::remove_if(active.begin(), active.end(), has_converged), active.end());
      if (active.empty()) break;
      const Matrix images = times(directions, active, each);
      for (Index a = 0; a < images.cols(); ++a) {
        const Index s = at(active, a);
        const double before = squares(s);
        const double alpha = before / dot(directions.col(s), images.col(a));
        result.forms(s) += alpha * before;
        add_scaled(result.vectors.col(s), alpha, directions.col(s));
        add_scaled(residuals.col(s), -alpha, images.col(a));
        squares(s) = squared_norm(residuals.col(s));
        combine(directions.col(s), squares(s) / before, &directions(0, s), 1, &residuals(0, s));
      }
    }
    add_scaled(result.forms, 1, squares);
    add_scaled(result.vectors, 1, residuals);
    for (Index s = 0; s < residuals.cols(); ++s) apply_rank_one(result.vectors.col(s), s / each);
    return result;
  }

 private:
  /// Multiplies by the N of the i-th H.
  void apply_rank_one(Span<double> v, Index i) const {
    add_scaled(v, rank_one_weights(i) * dot(axes.col(i), {v.data, v.size}), axes.col(i));
  }

  /// H times each of the chosen columns.
  Matrix times(const Matrix& columns, const std::vector<Index>& chosen, Index each) const {
    Matrix inputs = select_columns(view(columns), chosen);
    for (Index a = 0; a < inputs.cols(); ++a) apply_rank_one(inputs.col(a), at(chosen, a) / each);
    Matrix images = zeros(inputs.rows(), inputs.cols());
    for_each_strip_of(basis, images.cols(), [&](Index first, View<double> q, Matrix& strip) {
      multiply_into(strip.data(), q.rows, q, view(inputs));
      for (Index a = 0; a < strip.cols(); ++a) {
        scale_each(strip.col(a), {&diagonals(first, at(chosen, a) / each), q.rows});
      }
      multiply_into(images.data(), q.cols, q.transposed(), view(strip), Store::add);
    });
    for (Index a = 0; a < images.cols(); ++a) {
      apply_rank_one(images.col(a), at(chosen, a) / each);
      add_scaled(images.col(a), 1, columns.col(at(chosen, a)));
    }
    return images;
  }
};

}  // namespace separa::detail
