// The validation rows along the principal axes of the pooled covariance G, in the units in which the target
// of the shrinkage is I. There (1 - a) G + a I is diagonal, so one eigendecomposition serves every amount a.
#pragma once

#include <cmath>
#include <utility>

#include "separa/detail/core/covariance/pooled.hpp"
#include "separa/detail/core/tuning/validation_rows.hpp"

namespace separa::detail {

/// An eigenvalue of a Gram matrix below this share of the largest keeps under four digits, and its axis
/// counts as outside the rows' span.
inline constexpr double least_spanned_share = 1e-11;

template <class = OnDemand>
struct Eigenbasis {
  const PooledCovariance& pooled;
  ValidationRows sample;
  Vector values;     ///< The d eigenvalues of G.
  Matrix residuals;  ///< d x m.
  Matrix squares;    ///< Of each of those entries.
  Matrix means;      ///< d x K, of the sample's classes.
  Matrix outside;    ///< K x K: the products of the means' parts that the residuals of wide data do not span.
  Matrix levels;  ///< The same means before they were turned, as `sample.columns` has the rows of tall data.

  /// It refers to the covariance.
  Eigenbasis(const PooledCovariance& covariance, ValidationRows rows)
      : pooled(covariance), sample(std::move(rows)) {
    const Scaling& scaling = pooled.by_target();
    std::vector<Index> codes;
    for (const ValidationRows::Class& own : sample.classes) codes.push_back(own.code);
    levels = scale_rows(select_columns(view(pooled.centered_means()), codes), scaling.factors);
    // Seen from a typical class, a remote one costs the gaps between the others no digits.
    const std::vector<Index> order = ascending_order(squared_norms(view(levels)));
    const Vector typical = vector_of(levels.col(at(order, (classes() - 1) / 2)));
    levels = columns_about(std::move(levels), typical);
    Matrix products = pooled.source().products(pooled.weights(), scaling);
    const Index size = products.rows();
    Spectrum spectrum = symmetric_eigen(std::move(products), size);
    if (const GramSource* wide = pooled.source().wide()) {
      from_gram(*wide, spectrum);
    } else {
      values = std::move(spectrum.values);
      for (double& value : values) value = larger(value, 0.0);
      if (scaling.size() < levels.rows()) {
        levels = select_rows(view(levels), scaling.used);
        sample.columns = select_rows(view(sample.columns), scaling.used);
      }
      residuals = inner(spectrum.vectors, sample.columns);
      means = inner(spectrum.vectors, levels);
      outside = zeros(classes(), classes());
    }
    squares = residuals;
    scale_each(squares, residuals);
  }

  Index classes() const { return size_of(sample.classes); }

 private:
  /// With G = A A' and A' A = U L U', the axes are A U L^-1/2, and column i of A has the coordinates
  /// L^1/2 U' e_i.
  void from_gram(const GramSource& source, const Spectrum& spectrum) {
    const Index rank = spectrum.count_above(least_spanned_share * spectrum.values(0));
    values = vector_of({spectrum.values.data(), rank});
    const Vector roots = square_roots(values);
    const Matrix vectors = columns_of(spectrum.vectors, 0, rank);
    const double share = std::sqrt(pooled.weights().all);
    residuals = allocate(rank, sample.rows());
    for (Index i = 0; i < sample.rows(); ++i) {
      const auto row = static_cast<Index>(sample.columns(i));
      const double factor = 1 / (share * std::sqrt(source.all_rows().weight(row)));
      for (Index j = 0; j < rank; ++j) residuals(j, i) = factor * roots(j) * vectors(row, j);
    }
    Matrix scores = source.residuals().transposed_times(scale_rows(levels, pooled.by_target().factors));
    scale_by(scores, share);
    means = scale_rows(inner(vectors, scores), reciprocals(roots));
    outside = inner(levels, levels);
    add_scaled(outside, -1, inner(means, means));
  }
};

}  // namespace separa::detail
