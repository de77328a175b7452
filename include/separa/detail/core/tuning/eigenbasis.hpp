// The validation rows along the principal axes of the pooled covariance G, in the units in which the target
// of the shrinkage is I. There (1 - a) G + a I is diagonal, so one eigendecomposition serves every amount a.
//
// If the rows are fewer than the features, the axes come from their own Gram matrix. Where they are only a
// sample, G then has only their part of the scatter. That keeps the eigenproblem small, and still ranks the
// amounts: the best ridge on a scatter matrix changes little with the number of rows in it.
#pragma once

#include <cmath>
#include <utility>
#include <vector>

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
  bool is_span;         ///< Whether the axes are those of the rows' own span.
  double coverage = 1;  ///< The share of all rows whose scatter G has.
  Vector values;        ///< The d eigenvalues of G.
  Matrix residuals;     ///< d x m.
  Matrix squares;       ///< Of each of those entries.
  Matrix means;         ///< d x K, of the sample's classes.
  Matrix outside;       ///< K x K: the products of the means' parts that the axes do not span.
  Matrix levels;        ///< The means before they were turned, as `sample.columns` has the rows of tall data.

  /// It refers to the covariance.
  Eigenbasis(const PooledCovariance& covariance, ValidationRows rows)
      : pooled(covariance),
        sample(std::move(rows)),
        is_span(wide() != nullptr || sample.rows() < pooled.varying()) {
    const Scaling& scaling = pooled.by_target();
    std::vector<Index> codes;
    bool whole = pooled.source().groups().groups() <= most_validated_classes;
    for (const ValidationRows::Class& own : sample.classes) {
      codes.push_back(own.code);
      whole = whole && own.whole;
    }
    if (is_span && !whole) coverage = sample.weights.sum() / pooled.source().groups().count();
    levels = scale_rows(select_columns(view(pooled.centered_means()), codes), scaling.factors);
    // Seen from a typical class, a remote one costs the gaps between the others no digits.
    const std::vector<Index> order = ascending_order(squared_norms(view(levels)));
    const Vector typical = vector_of(levels.col(at(order, (classes() - 1) / 2)));
    levels = columns_about(std::move(levels), typical);
    if (wide() == nullptr && scaling.size() < levels.rows()) {
      levels = select_rows(view(levels), scaling.used);
      sample.columns = select_rows(view(sample.columns), scaling.used);
    }
    if (is_span) {
      from_span();
    } else {
      from_scatter();
    }
    squares = residuals;
    scale_each(squares, residuals);
  }

  Index classes() const { return size_of(sample.classes); }
  const GramSource* wide() const { return pooled.source().wide(); }

  /// Of wide data: the number of the sample's row i.
  Index row(Index i) const { return static_cast<Index>(sample.columns(i)); }

  /// Of wide data: R' W, for the residuals R of the sample in the features' own units.
  Matrix rows_times(const Matrix& w) const {
    const Matrix all = wide()->residuals().transposed_times(w);
    Matrix result = allocate(sample.rows(), w.cols());
    for (Index i = 0; i < result.rows(); ++i) {
      for (Index k = 0; k < w.cols(); ++k)
        result(i, k) = all(row(i), k) / std::sqrt(wide()->all_rows().weight(row(i)));
    }
    return result;
  }

 private:
  void from_scatter() {
    Spectrum spectrum =
        symmetric_eigen(pooled.source().products(pooled.weights(), pooled.by_target()), pooled.varying());
    values = std::move(spectrum.values);
    for (double& value : values) value = larger(value, 0.0);
    residuals = inner(spectrum.vectors, sample.columns);
    means = inner(spectrum.vectors, levels);
    outside = zeros(classes(), classes());
  }

  /// A' A, where column i of A is the residual times `roots`(i).
  Matrix gram_of(Vector roots) const {
    Matrix products = allocate(sample.rows(), sample.rows());
    if (wide() == nullptr) {
      products = gram(view(sample.columns).transposed());
    } else {
      std::vector<Index> rows;
      for (Index i = 0; i < sample.rows(); ++i) {
        rows.push_back(row(i));
        roots(i) = std::sqrt(sample.weights(i) / wide()->all_rows().weight(row(i)));
      }
      copy_submatrix(wide()->products(pooled.weights(), pooled.by_target()), rows, products);
    }
    products = scale_columns(scale_rows(std::move(products), roots), roots);
    mirror_lower(products);
    return products;
  }

  /// With G = A A' and A' A = U L U', the axes are A U L^-1/2, and column i of A has the coordinates
  /// L^1/2 U' e_i.
  void from_span() {
    Vector roots = sample.weights;
    scale_by(roots, pooled.weights().all);
    roots = square_roots(std::move(roots));
    const Spectrum spectrum = symmetric_eigen(gram_of(roots), sample.rows());
    const Index rank = spectrum.count_above(least_spanned_share * spectrum.values(0));
    values = vector_of({spectrum.values.data(), rank});
    const Vector lengths = square_roots(values);
    const Matrix vectors = columns_of(spectrum.vectors, 0, rank);
    residuals = scale_columns(scale_rows(matrix_of(view(vectors).transposed()), lengths), reciprocals(roots));
    const Matrix scores = wide() != nullptr ? rows_times(scale_rows(levels, pooled.by_target().factors))
                                            : inner(sample.columns, levels);
    means = scale_rows(inner(vectors, scale_rows(scores, roots)), reciprocals(lengths));
    outside = inner(levels, levels);
    add_scaled(outside, -1, inner(means, means));
  }
};

}  // namespace separa::detail
