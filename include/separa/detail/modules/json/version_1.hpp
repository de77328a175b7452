// Turns a document of format version 1 into one of version 2, which version 3 only adds fields to. Only
// Gaussian classes differ.
#pragma once

#include <utility>

#include "separa/detail/modules/json/estimate.hpp"

namespace separa::detail::json {

/// A field that is missing stays so, for the reader of version 2 to name.
inline void move_field(Value& from, const char* old_key, Value& to, const char* new_key) {
  if (!from.contains(old_key)) return;
  to[new_key] = std::move(from[old_key]);
  from.erase(old_key);
}

/// The inverse factor of a "low_rank" object is derived again on loading.
inline void migrate_covariance(Value& covariance) {
  move_field(covariance, "residual_scales", covariance, "axis_weights");
  if (covariance.contains("low_rank")) move_field(covariance["low_rank"], "scale", covariance, "scale");
}

/// Residuals give a covariance by the same formula as its axes do. The writer turns them into true ones.
template <class = OnDemand>
Value migrated_from_version_1(Value document, Index features) {
  if (!document.contains("centered_means")) return document;
  const Reader fields(document);
  Matrix means;
  Vector center;
  Matrix remainders;
  fields.columns("means", means, features, any_length);
  fields.list("center", center, features);
  fields.columns("centered_means", remainders, features, means.cols());
  add_scaled(remainders, -1, columns_about(means, center));
  fields.require(remainders.allFinite(), "centered_means", "overflows");
  Writer(document, {}).columns("mean_remainders", remainders, features, any_length);

  move_field(document, "residuals", document, "axes");
  if (document.contains("pooled")) migrate_covariance(document["pooled"]);
  if (document.contains("per_class")) {
    for (Value& covariance : document["per_class"]) migrate_covariance(covariance);
  }
  return document;
}

}  // namespace separa::detail::json
