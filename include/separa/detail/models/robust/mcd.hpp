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

#include "separa/detail/input/input.hpp"
#include "separa/detail/linalg/cholesky.hpp"
#include "separa/detail/linalg/eigen.hpp"
#include "separa/detail/linalg/tolerances.hpp"
#include "separa/detail/models/robust/scales.hpp"
#include "separa/detail/moments/add_rows.hpp"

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

/// Rows to which ellipsoids are fitted again and again. It refers to them.
template <class = OnDemand>
class EllipsoidFitter {
 public:
  explicit EllipsoidFitter(const Standardized& data) : data_(data), packed_(rows(), 1 + features()) {
    for (Index i = 0; i < padded_rows(); ++i) *packed_.panels().address(i, 0) = 1;
    pack(view(data.rows), packed_.panels().from_col(1));
  }

  Index rows() const { return data_.rows.rows(); }
  Index features() const { return data_.rows.cols(); }

  /// Of the rows that have a 1 in `members`.
  Ellipsoid fit(const Vector& members) const {
    Statistic moments(Scatter::pooled, features(), 1);
    add_rows(moments, rows_of(data_.rows).sample(nullptr, Weights(members, rows())));
    Ellipsoid result{vector_of(moments.means()), moments.within_scatter(), moments.count(),
                     static_cast<double>(features())};
    divide_by(result.whitener, degrees_of_freedom(result.count, 1, Divisor::unbiased));
    Matrix& u = result.whitener;
    Vector ridges = data_.ridges;
    for (Index j = 0; j < features(); ++j) u(j, j) += ridges(j) = larger(ridges(j), definite_ridge * u(j, j));
    inverse_cholesky(u);
    for (Index j = 0; j < features(); ++j) result.dimension -= weighted_squares(u.col(j), ridges);
    result.dimension = larger(result.dimension, 1.0);
    return result;
  }

  Vector squared_distances(const Ellipsoid& ellipsoid) const {
    const Index p = features();
    const PanelScratch<double> map(p, 1 + p);  // [-U' m, U']
    pack(view(ellipsoid.whitener).transposed(), map.panels().from_col(1));
    for (Index j = 0; j < kernel::round_up(p, kernel::panel_height<double>); ++j) {
      *map.panels().address(j, 0) = j < p ? -dot(ellipsoid.whitener.col(j), ellipsoid.mean) : 0;
    }
    Vector squares = filled(padded_rows(), 0);
    run_product<double, double>({packed_.panels(), map.panels(), padded_rows(), p, 1 + p, squares.data(), 0,
                                 Store::add_squares, Shape::lower_b});
    return vector_of({squares.data(), rows()});
  }

 private:
  Index padded_rows() const { return kernel::round_up(rows(), kernel::panel_height<double>); }

  const Standardized& data_;
  PanelScratch<double> packed_;  // [1, rows]
};

/// The h that withstands the most outliers.
inline Index mcd_size(Index rows, Index features) { return (rows + features + 1) / 2; }

/// Where the concentration steps end.
struct Concentrated {
  Ellipsoid ellipsoid;
  Vector members;
  Vector squares;  ///< The squared distances of all rows.
};

/// Begins with the half of the rows that have the least `squares`.
template <class = OnDemand>
Concentrated concentrate(const EllipsoidFitter<>& fitter, Vector squares) {
  constexpr int most_steps = 30;  // By then only rows at the very edge still trade places.
  Concentrated result{{}, filled(fitter.rows(), 0), std::move(squares)};
  Index size = (fitter.rows() + 1) / 2;
  for (int step = 0; step < most_steps; ++step) {
    Vector members = at_most(result.squares, order_statistic(result.squares, size - 1));
    if (step > 1 && squared_distance(members, result.members) == 0) break;
    result.members = std::move(members);
    result.ellipsoid = fitter.fit(result.members);
    result.squares = fitter.squared_distances(result.ellipsoid);
    size = mcd_size(fitter.rows(), fitter.features());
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
  const EllipsoidFitter<> fitter(data);
  Concentrated best = concentrate(fitter, row_squares(data.rows));
  for (const Matrix& bounded : {shortened(data.rows, 1), std::move(squashed)}) {
    const Matrix axes = symmetric_eigen(gram(view(bounded).transposed()), bounded.cols()).vectors;
    Concentrated next = concentrate(fitter, row_squares(standardized_scores(data, axes).rows));
    if (log_determinant_from(next.ellipsoid.whitener) < log_determinant_from(best.ellipsoid.whitener)) {
      best = std::move(next);
    }
  }
  if (std::optional<Vector> start = hidden_cluster(data, best)) best = concentrate(fitter, std::move(*start));
  return std::move(best.ellipsoid);
}

}  // namespace separa::detail
