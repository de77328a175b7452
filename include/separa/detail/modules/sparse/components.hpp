// Principal components of sparse rows: by block Lanczos, from the scatter matrix, or from the Gram matrix.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "separa/detail/core/components/principal.hpp"
#include "separa/detail/modules/sparse/constants.hpp"
#include "separa/detail/modules/sparse/sources.hpp"

namespace separa::detail {

/// A = Z' diag(factors), for Lanczos iteration.
struct ScaledResiduals {
  const SparseResiduals& z;
  Vector factors;

  Index rows() const { return z.count(); }
  Index cols() const { return z.features(); }
  Matrix transposed_times(const Matrix& u) const { return scale_rows(z.times(u), factors); }
  Matrix scatter_times(const Matrix& v) const { return z.scatter_times(factors, v); }
  Matrix gram_times(const Matrix& u) const { return z.gram_times(factors, u); }
};

/// Costs are in the product kernel's multiplications. The direct route takes the outer products, an
/// eigenproblem and, if wide, a dense product for the components. A step takes a pass over the entries, a few
/// over each block, and two over the basis, which wait on memory.
inline LanczosPlan sparse_lanczos_plan(const SparseView& X, Index count) {
  const bool wide = is_wide(X.rows, X.cols);
  const auto n = static_cast<double>(X.rows);
  const auto p = static_cast<double>(X.cols);
  const auto k = static_cast<double>(count);
  const double size = smaller(n, p);
  const double direct = outer_products_cost(wide ? X.transposed() : X) +
                        eigenproblem_cost * size * size * size + (wide ? n * p * (k + sparse_run_cost) : 0);
  const double step =
      sparse_product_cost * (X.entries() + sparse_block_passes * (n + p) + size * (k + usual_spare_basis));
  return {sparse_width, sparse_lanczos_tolerance, direct / step};
}

/// The counterpart of `find_principal` for dense rows.
template <class Value, class T = RealOf<Value>>
Principal<T> find_principal(const SparseSample& sample, const PcaOptions& options) {
  require_valid(options);
  require_data(sample.X);
  const Index rows = sample.X.rows;
  const Index features = sample.X.cols;
  const Index size = smaller(rows, features);
  const Index count = std::clamp<Index>(options.components.value_or(0), 0, size);
  const auto with_gram_source = [&](const auto& use) {
    SparseStatistic statistic(sample, 1, options.center);
    if (!options.center) statistic.uncenter();
    const Residuals residuals = residuals_of(sample, statistic);
    const SparseGramSource source(statistic, residuals);
    return use(PrincipalSolver(source, options), source, *statistic.rows_less_means);
  };
  // The leading share f of the axes holds at least that share of the variance.
  const auto most = static_cast<Index>(options.variance_fraction.value_or(1) * static_cast<double>(size));
  const char* remedy = "ask for fewer components, or drop rare columns";
  require_room(1, features, count > 0 ? count : most, remedy);
  require_room_for_classes(features, 1);

  if (const LanczosPlan plan = sparse_lanczos_plan(sample.X, count); plan.pays(size, count)) {
    require_room(Krylov<>::vectors_per_pair, size, count, remedy);
    auto found =
        with_gram_source([&](const PrincipalSolver<>& solver, const GramSource&, const SparseResiduals& z) {
          return solver.iterate<T>(ScaledResiduals{z, solver.factors()}, plan);
        });
    if (found) return std::move(*found);
  }
  require_pca_room(size);
  if (is_wide(rows, features)) {
    return with_gram_source([](const PrincipalSolver<>& solver, const GramSource& source,
                               const SparseResiduals&) { return solver.solve<T>(source); });
  }
  const Statistic statistic = about_center(statistic_of(sample, Scatter::pooled, 1), options);
  return find_principal<T>(statistic, reader_of(residuals_of(sample, statistic)), options);
}

}  // namespace separa::detail
