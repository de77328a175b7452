// The functions by which a header tells that a row is like none that it was fitted to.
#pragma once

#include <string>

#include "separa/detail/modules/c/header.hpp"

namespace separa::detail::c {

inline void require_limit(double limit, const char* option) {
  if (!is_finite(limit) || limit < 0) {
    fail(ErrorCode::invalid_option, AtOption{option}, "a limit must be finite and 0 or more, not ", limit);
  }
}

/// Whether a classifier's header is to have distances.
inline bool wants_distance(const ExportOptions& options) {
  if (options.pca_limits) {
    fail(ErrorCode::invalid_option, AtOption{"pca_limits"},
         "pca_limits are for a PCA; give a classifier a distance_limit");
  }
  require_limit(options.distance_limit.value_or(0), "distance_limit");
  return options.distances || options.distance_limit;
}

/// Whether a PCA's header is to have T^2 and Q.
inline bool wants_t2_q(const ExportOptions& options) {
  if (options.distance_limit) {
    fail(ErrorCode::invalid_option, AtOption{"distance_limit"},
         "a distance_limit is for a classifier; give a PCA pca_limits");
  }
  const PcaLimits limits = options.pca_limits.value_or(PcaLimits{});
  require_limit(limits.t2, "pca_limits");
  require_limit(limits.q, "pca_limits");
  return options.distances || options.pca_limits;
}

/// For a header that has `$_squared_distance_from` for each of its groups. If `knows_nearest`, its
/// `$_nearest` is the nearest in all features, and no other group needs a distance.
inline void add_distance(Header& header, Index groups, bool knows_nearest, const ExportOptions& options) {
  const char* nearest_alone = R"(
  least = $_squared_distance_from(@unprojected@, $_nearest(@row@));)";
  const char* each_group = R"(
  least = $_squared_distance_from(@unprojected@, 0);
  for (int k = 1; k < @groups@; ++k) {
    const @work@ own = $_squared_distance_from(@unprojected@, k);
    if (own < least) least = own;
  })";
  header.add_function(R"(
/* Writes the Mahalanobis distance from the nearest class, and returns 0. If x or that is not finite, it
 * returns -1. */
static inline int $_distance(const @real@* x, @real@* distance) {@arrays@
  @work@ least;
  if (!$_is_finite(x)) return -1;@calls@@least@
  *distance = (@real@)sqrt@f@(least);
  return isfinite(*distance) ? 0 : -1;
}
)",
                      {{"least", knows_nearest ? nearest_alone : each_group}, {"groups", to_text(groups)}});
  if (!options.distance_limit) return;
  header.add_function(R"(
#define @PREFIX@_DISTANCE_LIMIT @limit@

/* 1 if x is farther than the limit from every class, or is not finite. Otherwise 0. */
static inline int $_is_stranger(const @real@* x) {
  @real@ distance;
  return $_distance(x, &distance) != 0 || distance > @PREFIX@_DISTANCE_LIMIT;
}
)",
                      {{"limit", header.out().real_number(*options.distance_limit)}});
}

/// For a header whose projection is a PCA's, with these divisors of the features.
inline void add_t2_q(Header& header, const Vector& scale, const Vector& variances, bool whiten,
                     const ExportOptions& options) {
  const Vector ones = filled(variances.size(), 1);
  const bool has_residual = variances.size() < scale.size();
  header.out().code("\n");
  header.out().list("score_deviations", whiten ? ones : square_roots(variances));
  if (has_residual) {
    header.out().list("feature_scales", scale);
    header.out().list("loading_factors", whiten ? variances : ones);
  }
  const char* residual = R"(
  for (int j = 0; j < @features@; ++j) {
    @work@ fitted = 0;
    @work@ rest = ((@work@)@unprojected@[j] - $_project_center[j]) / $_feature_scales[j];
    for (int k = 0; k < @PREFIX@_COMPONENTS; ++k) {
      fitted += $_project_coefficients[k][j] * $_loading_factors[k] * @row@[k];
    }
    rest -= fitted * $_feature_scales[j];
    outside += rest * rest;
  })";
  header.add_function(R"(
/* Writes Hotelling's T^2 and the Q residual, and returns 0. If x or one of them is not finite, it returns -1. */
static inline int $_t2_q(const @real@* x, @real@* t2, @real@* q) {@arrays@
  @work@ inside = 0;
  @work@ outside = 0;
  if (!$_is_finite(x)) return -1;@calls@
  for (int k = 0; k < @PREFIX@_COMPONENTS; ++k) {
    const @work@ standard = @row@[k] / $_score_deviations[k];
    inside += standard * standard;
  }@residual@
  *t2 = (@real@)inside;
  *q = (@real@)outside;
  return isfinite(*t2) && isfinite(*q) ? 0 : -1;
}
)",
                      {{"residual", has_residual ? residual : ""}, {"features", to_text(scale.size())}});
  if (!options.pca_limits) return;
  header.add_function(R"(
#define @PREFIX@_T2_LIMIT @t2@
#define @PREFIX@_Q_LIMIT @q@

/* 1 if x is past either limit, or is not finite. Otherwise 0. */
static inline int $_is_stranger(const @real@* x) {
  @real@ t2;
  @real@ q;
  return $_t2_q(x, &t2, &q) != 0 || t2 > @PREFIX@_T2_LIMIT || q > @PREFIX@_Q_LIMIT;
}
)",
                      {{"t2", header.out().real_number(options.pca_limits->t2)},
                       {"q", header.out().real_number(options.pca_limits->q)}});
}

}  // namespace separa::detail::c
