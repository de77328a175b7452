// The minimum covariance determinant (MCD): the h rows whose covariance has the least determinant.
//
// A concentration step (Rousseeuw and Van Driessen, 1999) takes the h rows nearest to the present ellipsoid,
// and never raises the determinant. The steps begin at a few deterministic starts, after Hubert, Rousseeuw
// and Verdonck (2012). Random starts would also find the subsets that hold a tight cluster of outliers, whose
// determinant is often the least of all.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "separa/detail/core/input/input.hpp"
#include "separa/detail/core/moments/add_rows.hpp"
#include "separa/detail/core/scoring/affine_map.hpp"
#include "separa/detail/linalg/cholesky.hpp"
#include "separa/detail/linalg/eigen.hpp"
#include "separa/detail/linalg/tolerances.hpp"
#include "separa/detail/modules/outliers/standardized.hpp"

namespace separa::detail {

/// The mean and covariance of some rows.
struct Ellipsoid {
  Vector mean;
  Matrix whitener;   ///< Upper triangular, of the covariance with its ridges.
  double count;      ///< Of the rows.
  double dimension;  ///< The mean of their squared distances: p, less the directions that the ridges fill.
};

/// 1 where a value is at most the limit, and otherwise 0.
inline Vector at_most(Vector values, double limit) {
  for (Index i = 0; i < values.size(); ++i) values(i) = values(i) <= limit ? 1 : 0;
  return values;
}

/// Of the rows that have a 1 in `members`.
template <class = OnDemand>
Ellipsoid fit_ellipsoid(const Standardized& data, const Vector& members) {
  const Index p = data.rows.cols();
  Statistic moments(Scatter::pooled, p, 1);
  add_rows(moments, rows_of(data.rows).sample(nullptr, Weights(members, members.size())));
  Matrix u = moments.within_scatter();
  divide_by(u, degrees_of_freedom(moments.count(), 1, Divisor::unbiased));
  Vector ridges = data.ridges;
  for (Index j = 0; j < p; ++j) u(j, j) += ridges(j) = larger(ridges(j), definite_ridge * u(j, j));
  inverse_cholesky(u);
  const double dimension = larger(static_cast<double>(p) - dot(row_squares(u), ridges), 1.0);
  return {vector_of(moments.means()), std::move(u), moments.count(), dimension};
}

template <class = OnDemand>
Vector squared_distances(const Standardized& data, const Ellipsoid& ellipsoid) {
  const AffineMap<double> whiten(ellipsoid.mean, view(ellipsoid.whitener), nullptr, true);
  Vector squares(data.rows.rows());
  for_each_block<double>(view(data.rows), 1, ellipsoid.whitener.size(), [&](auto& block, double* sums) {
    std::fill_n(sums, block.padded_count(), 0.0);
    block.pack(whiten.center());
    whiten.apply(block, block.padded_count(), sums, 0, Store::add_squares);
    std::copy_n(sums, block.count(), &squares(block.first()));
  });
  return squares;
}

/// Where the concentration steps end.
struct Concentrated {
  Ellipsoid ellipsoid;
  Vector members;
  Vector squares;  ///< The squared distances of all rows.
};

/// Begins with the half of the rows that have the least `squares`.
template <class = OnDemand>
Concentrated concentrate(const Standardized& data, Vector squares) {
  constexpr int most_steps = 30;  // By then only rows at the very edge still trade places.
  const Index n = data.rows.rows();
  Concentrated result{{}, filled(n, 0), std::move(squares)};
  Index size = (n + 1) / 2;
  for (int step = 0; step < most_steps; ++step) {
    Vector members = at_most(result.squares, order_statistic(result.squares, size - 1));
    if (step > 1 && squared_distance(members, result.members) == 0) break;
    result.members = std::move(members);
    result.ellipsoid = fit_ellipsoid(data, result.members);
    result.squares = squared_distances(data, result.ellipsoid);
    size = (n + data.rows.cols() + 1) / 2;  // The h that withstands the most outliers.
  }
  return result;
}

/// In many features a tight cluster can hide among the members: it stretches one direction, and narrows all
/// the others. Its rows are then the innermost. This gives the squared scores along the direction that tells
/// those from the rest, if a share of the members lies far out along it.
template <class = OnDemand>
std::optional<Vector> hidden_cluster(const Standardized& data, const Concentrated& found) {
  constexpr double far_score = 3.5;  // One Gaussian row in 2,000 passes it.
  constexpr double share = 0.1;      // A smaller cluster cannot narrow the other directions enough to hide.
  const Ellipsoid& ellipsoid = found.ellipsoid;
  const auto rank = static_cast<Index>(share * ellipsoid.count);
  const double core = order_statistic(found.squares, rank);
  const Vector innermost = at_most(found.squares, larger(core, (core + ellipsoid.dimension) / 2));
  Matrix offset = multiply(view(data.rows).transposed(), view(innermost));
  combine(offset, 1 / innermost.sum(), offset.data(), -1, ellipsoid.mean.data());
  if (squared_norm(offset) == 0) return std::nullopt;
  const Matrix direction = multiply(ellipsoid.whitener, inner(ellipsoid.whitener, offset));
  Vector squares = row_squares(standardized_scores(data, direction).rows);
  if (dot(found.members, at_most(squares, square(far_score))) > (1 - share) * ellipsoid.count)
    return std::nullopt;
  return squares;
}

/// The MCD of rows that outnumber their features. Every ridge must be positive. One start is the rows nearest
/// the medians. The others trust the principal axes of the rows, once their lengths or their cells are
/// bounded.
template <class = OnDemand>
Ellipsoid minimum_covariance_determinant(const Standardized& data) {
  Matrix squashed = data.rows;
  for (Index i = 0; i < squashed.size(); ++i) squashed(i) /= 1 + std::abs(squashed(i));
  Concentrated best = concentrate(data, row_squares(data.rows));
  for (const Matrix& bounded : {shortened(data.rows, 1), std::move(squashed)}) {
    const Matrix axes = symmetric_eigen(gram(view(bounded).transposed()), bounded.cols()).vectors;
    Concentrated next = concentrate(data, row_squares(standardized_scores(data, axes).rows));
    if (log_determinant_from(next.ellipsoid.whitener) < log_determinant_from(best.ellipsoid.whitener)) {
      best = std::move(next);
    }
  }
  if (std::optional<Vector> start = hidden_cluster(data, best)) best = concentrate(data, std::move(*start));
  return std::move(best.ellipsoid);
}

}  // namespace separa::detail
