// The scores of Gaussian classes that each have their own covariance, as C.
#pragma once

#include "separa/detail/modules/c/squared_distances.hpp"

namespace separa::detail::c {

/// Classes share huge distances along what separates others, and the axes of wide data are far from
/// orthogonal.
inline bool quadratic_scores_need_double(const Estimate& estimate) {
  return estimate.pooled.separating.size() > 0 || estimate.report.separating_directions > 0 ||
         estimate.pooled.wide() != nullptr;
}

/// Writes `void $_log_densities(const input* x, work* scores)`, where score_k(x) is
/// -((x - m_k)' C_k^-1 (x - m_k) + log det C_k) / 2. They are all off by the same amount.
inline void write_quadratic_scores(Source& out, const Input& input, const Estimate& estimate) {
  Vector log_determinants(size_of(estimate.classes));
  for (Index k = 0; k < log_determinants.size(); ++k) {
    log_determinants(k) = at(estimate.classes, k).log_determinant - estimate.classes[0].log_determinant;
  }
  write_group_distances(out, input, estimate);
  out.code("\n");
  out.list("log_determinants", log_determinants);
  out.code(R"(
static inline void $_log_densities(const @input@* x, @work@* scores) {
  for (int k = 0; k < @classes@; ++k) scores[k] = -($_log_determinants[k] + $_squared_distance_from(x, k)) / 2;
}
)",
           input.marks({{"classes", to_text(log_determinants.size())}}));
}

}  // namespace separa::detail::c
