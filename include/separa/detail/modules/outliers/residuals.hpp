// What the other rows cannot explain of each wide row, such as a spike or extra noise in a spectrum.
//
// A class's own components miss such a row: they are too few to cover the sound signal, and the row bends one
// of them toward itself. So each row z is also regressed on the other rows B of all classes, with a ridge
// lambda. With (mu, V) the eigenpairs of B' B, the fit is V diag(mu / (mu + lambda)) V' z. If z is itself a
// row of B, dividing its residual by 1 less its leverage gives the residual of a fit without it.
#pragma once

#include <utility>
#include <vector>

#include "separa/detail/linalg/thin_svd.hpp"
#include "separa/detail/modules/outliers/cutoffs.hpp"
#include "separa/detail/random.hpp"

namespace separa::detail {

/// A component takes this many rows to estimate, and the MCD as many for each feature.
inline constexpr Index rows_a_component = 5;

/// In fewer rows or features, the residuals' sizes vary too much by chance.
inline constexpr Index least_regressed_size = 4 * rows_a_component;

/// The ridge is the first eigenvalue past the components that the rows support. With a smaller one, repeated
/// rows would explain each other in full, and all others would look odd.
template <class = OnDemand>
Matrix left_out_residuals(const Standardized& data) {
  constexpr Index most_regressors = 200;  // They support 40 components, and the time grows with them.
  Random random(0);
  const std::vector<Index> chosen = sample_of(first_indices(data.rows.rows()), most_regressors, random);
  const Matrix regressors = shortened(select_rows(view(data.rows), chosen), component_reach);
  const Index size = smaller(regressors.rows(), regressors.cols());
  const Axes axes = column_axes(matrix_of(view(regressors).transposed()), size);
  const Index supported = size / rows_a_component;
  Vector ridged =
      filled(axes.count(), data.ridges.sum() + (supported < axes.count() ? axes.values(supported) : 0));
  add_scaled(ridged, 1, axes.values);

  const Matrix whitener = inverse_root(axes.vectors, ridged);
  const Vector leverages = row_squares(multiply(regressors, whitener));
  Vector factors = filled(data.rows.rows(), 1);
  for (Index i = 0; i < leverages.size(); ++i) factors(at(chosen, i)) /= 1 - leverages(i);
  return scale_rows(less_projection(data.rows, scale_columns(whitener, square_roots(axes.values))), factors);
}

/// Each row's outlyingness by the length of its residual, or by its largest cell. `data` holds one class
/// after another, of these sizes. Every ridge must be positive.
template <class = OnDemand>
Vector residual_outlyingness(const Standardized& data, const std::vector<Index>& sizes, double chance) {
  // Classes differ in their noise. So a residual must also be twice as long as is usual in its class, or its
  // largest cell, which varies more, four times as large.
  constexpr double least_length_ratio = 2;
  constexpr double least_cell_ratio = 4;
  const Index n = data.rows.rows();
  Vector ratios = filled(n, 0);
  const auto judge = [&](const Vector& squares, double least_ratio) {
    const double common = empirical_cutoff(chance, squares, static_cast<double>(data.rows.cols()));
    Index i = 0;
    for (const Index size : sizes) {
      const double cutoff = larger(common, square(least_ratio) * median_of({&squares(i), size}));
      for (const Index end = i + size; i < end; ++i) ratios(i) = larger(ratios(i), squares(i) / cutoff);
    }
  };
  Standardized residuals{left_out_residuals(data), data.ridges};
  judge(ridged_squares(residuals), least_length_ratio);

  const Matrix cells = restandardized(std::move(residuals)).rows;
  Vector largest = filled(n, 1);
  for (Index j = 0; j < cells.cols(); ++j) {
    for (Index i = 0; i < n; ++i) largest(i) = larger(largest(i), square(cells(i, j)));
  }
  judge(largest, least_cell_ratio);
  return ratios;
}

}  // namespace separa::detail
