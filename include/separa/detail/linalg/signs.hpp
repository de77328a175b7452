// Sign conventions, so that results do not depend on the solver or the order of the rows.
#pragma once

#include <algorithm>
#include <cmath>

#include "separa/detail/columns.hpp"
#include "separa/detail/linalg/tolerances.hpp"
#include "separa/kernel/dispatch.hpp"
#include "separa/kernel/extremes.hpp"

namespace separa::detail {

/// PCA: makes the first loading that ties for the largest magnitude positive.
template <class Column>
void orient_component(Column&& loadings) {
  using Scalar = typename std::decay_t<Column>::Scalar;
  Scalar least = 0;
  Scalar greatest = 0;
  const kernel::Extremes<Scalar> extremes{loadings.data(), loadings.size(), &least, &greatest};
  if (loadings.size() < kernel::long_span) {
    extremes.template run<0>();
  } else {
    kernel::run(extremes);
  }
  const Scalar largest = larger(greatest, -least) - static_cast<Scalar>(tied_loadings);
  bool negative = -least >= largest;
  if (negative && greatest >= largest) {  // Only a tie between the signs needs the search.
    Index first = 0;
    while (first + 1 < loadings.size() && std::abs(loadings(first)) < largest) ++first;
    negative = loadings(first) < 0;
  }
  if (negative) loadings = Scalar(0) - loadings.array();  // Not a negation, which would print -0.
}

/// LDA: the sign that gives a positive score to the last class whose mean is off the origin.
inline double discriminant_sign(Span<const double> class_scores, const Vector& priors) {
  const double* scores = class_scores.data;
  const double origin = dot(class_scores, priors);
  double farthest = 0;
  for (Index k = 0; k < priors.size(); ++k) farthest = larger(farthest, std::abs(scores[k] - origin));
  Index last = priors.size() - 1;
  while (last > 0 && std::abs(scores[last] - origin) <= negligible_class_score * farthest) --last;
  return scores[last] < origin ? -1 : 1;
}

}  // namespace separa::detail
