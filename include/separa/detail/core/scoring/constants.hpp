// The terms b_k + log pi_k of the scores delta_k = t (Gaussian score) + b_k + log pi_k.
#pragma once

#include <cmath>

#include "separa/detail/core/input/priors.hpp"
#include "separa/report.hpp"

namespace separa::detail {

/// b_k. A t that no rows have validated scales the log priors too, so that it changes no label.
inline double score_offset(const FitReport& report, const Vector& priors, Index k) {
  if (report.validated_rows > 0) return at(report.score_offsets, k);
  return report.score_scale != 1 && priors(k) > 0 ? (report.score_scale - 1) * std::log(priors(k)) : 0;
}

/// b_k + log pi_k, which is -infinity for a prior of 0.
inline double score_constant(const FitReport& report, const Vector& priors, Index k) {
  return score_offset(report, priors, k) + std::log(priors(k));
}

/// The same for all classes, with `log_of_zero` for a prior of 0.
template <class T>
Vector score_constants(const FitReport& report, const Vector& priors) {
  Vector constants = log_priors<T>(priors);
  for (Index k = 0; k < priors.size(); ++k) constants(k) += score_offset(report, priors, k);
  return constants;
}

/// The report with the offsets that go with these priors.
inline FitReport with_offsets(FitReport report, const Vector& priors) {
  report.score_offsets.resize(static_cast<std::size_t>(priors.size()));
  for (Index k = 0; k < priors.size(); ++k) at(report.score_offsets, k) = score_offset(report, priors, k);
  return report;
}

}  // namespace separa::detail
