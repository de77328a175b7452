// What the plain fits share with those that have outliers, holes or steps.
#pragma once

#include "model.hpp"

namespace cli {

/// A fit to complete rows, with no steps.
Model fit_plain(const Rows& rows, const ModelFlags& flags);

/// The library knows equal priors only by their number.
inline ModelFlags with_priors_for(std::size_t classes, ModelFlags flags) {
  if (flags.equal_priors) flags.priors.assign(classes, 1);
  return flags;
}

inline ModelFlags with_priors_for(const Rows& rows, const ModelFlags& flags) {
  return flags.equal_priors ? with_priors_for(classes_among(rows.labels).size(), flags) : flags;
}

}  // namespace cli
