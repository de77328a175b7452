// Completed rows as a source of covariances: their own scatter, and what the holes add to it.
#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "separa/detail/core/covariance/estimate.hpp"
#include "separa/detail/modules/missing/completion.hpp"

namespace separa::detail {

/// The moments that tall rows would be expected to have if they were complete. It refers to its arguments.
template <class T>
class ExpectedMoments {
 public:
  ExpectedMoments(const Sample<T>& completed, const Completion<T>& completion, Scatter kind, Index groups)
      : statistic(statistic_of(completed, kind, groups)), rows_(completed), completion_(completion) {
    const std::vector<Index>& columns = completion.columns;
    for (Index s = 0; s < size_of(completion.hole_scatters); ++s) {
      for (Index b = 0; b < size_of(columns); ++b) {
        for (Index a = b; a < size_of(columns); ++a) {
          at(statistic.scatters, s)(at(columns, a), at(columns, b)) += at(completion.hole_scatters, s)(a, b);
        }
      }
    }
  }

  Statistic statistic;

  /// For a second look at faint directions: the completed rows, and pseudo-rows for what the holes add.
  RowReader reader() const {
    return [this](const std::function<void(const Residuals&)>& visit) {
      visit(Residuals(rows_, statistic));
      const GroupMeans origin(statistic.features(), statistic.groups());
      for (Index s = 0; s < size_of(completion_.hole_scatters); ++s) {
        const Matrix rows = pseudo_rows(s);
        const std::vector<std::uint32_t> codes(completion_.columns.size(), static_cast<std::uint32_t>(s));
        const Vector weights = filled(rows.cols(), statistic.weight_in(s));
        visit(Residuals(Sample<double>{view(rows).transposed(), codes.data(), weights.data()}, origin));
      }
    };
  }

 private:
  /// A root of what the holes add to covariance s, one pseudo-row a column. Where that is only the variance
  /// that kept EM's covariance invertible, it would drown a faint direction, and most of it is taken back.
  Matrix pseudo_rows(Index s) const {
    const std::vector<Index>& columns = completion_.columns;
    const Vector units = square_roots(select_entries(diagonal_of(at(statistic.scatters, s)), columns));
    const Vector factors = reciprocals(units);
    const Spectrum added = symmetric_eigen(
        scale_rows(scale_columns(at(completion_.hole_scatters, s), factors), factors), units.size());
    Matrix rows = zeros(statistic.features(), added.count());
    for (Index i = 0; i < added.count(); ++i) {
      const double value = larger(added.values(i), 0.0);
      const double variance = value > artificial_variance ? value : value * kept_artificial_share;
      const double root = std::sqrt(variance / statistic.weight_in(s));
      for (Index a = 0; a < units.size(); ++a)
        rows(at(columns, a), i) = root * units(a) * added.vectors(a, i);
    }
    return rows;
  }

  Sample<T> rows_;
  const Completion<T>& completion_;
};

/// A wide covariance is held as rows, so each feature's residuals are stretched to the squares that they are
/// expected to have. That stretches their covariances too. Returns the shrinkage that would undo this.
template <class T>
double stretch_residuals(MatrixOf<T>& X, const Sample<T>& completed, const Matrix& hole_squares,
                         Index groups) {
  const WideStatistic statistic = wide_statistic(completed, groups);
  const Matrix squares = hole_squares.cols() > 1 ? statistic.squares : Matrix(row_sums(statistic.squares));
  double shares = 0;
  Index varying = 0;
  for (Index j = 0; j < X.cols(); ++j) {
    const double added = row_sum(hole_squares, j);
    const double total = row_sum(squares, j) + added;
    varying += total > 0 ? 1 : 0;
    if (added == 0) continue;
    shares += added / total;
    for (Index i = 0; i < X.rows(); ++i) {
      const Index k = completed.code(i);
      const Index s = squares.cols() > 1 ? k : 0;
      if (squares(j, s) == 0) continue;
      const double residual =
          (static_cast<double>(X(i, j)) - statistic.origins(j, k)) - statistic.offsets(j, k);
      X(i, j) += static_cast<T>((std::sqrt(1 + hole_squares(j, s) / squares(j, s)) - 1) * residual);
    }
  }
  return shares / static_cast<double>(larger<Index>(varying, 1));
}

}  // namespace separa::detail
