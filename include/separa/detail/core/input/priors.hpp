// Class priors, and the spread of the class means under them.
#pragma once

#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "separa/detail/columns.hpp"
#include "separa/error.hpp"

namespace separa::detail {

inline Vector to_vector(const std::vector<double>& values) {
  return vector_of({values.data(), size_of(values)});
}

inline void require_class_index(Index k, Index classes) {
  if (k < 0 || k >= classes) {
    fail(ErrorCode::invalid_option, "there is no class at index ", k,
         "; give a position in classes(), from 0 to ", classes - 1);
  }
}

inline void require_boundary(Index j, Index k, const Vector& priors) {
  require_class_index(j, priors.size());
  require_class_index(k, priors.size());
  if (priors(j) == 0 && priors(k) == 0) {
    fail(ErrorCode::invalid_priors, "the classes at ", j, " and ", k,
         " both have a prior of 0, so they have no boundary");
  }
}

inline Vector proportions(Vector amounts) {
  divide_by(amounts, amounts.sum());
  return amounts;
}

/// Priors that sum to 1: those given or, if there are none, the class proportions.
inline Vector checked_priors(const std::vector<double>& given, const Vector& counts) {
  if (given.empty()) return proportions(counts);
  if (size_of(given) != counts.size()) {
    fail(ErrorCode::invalid_priors, AtOption{"priors"}, "there are ", counts.size(),
         " classes with positive weight but ", given.size(),
         " priors; give one for each, in ascending order of label");
  }
  Vector priors = to_vector(given);
  for (Index k = 0; k < priors.size(); ++k) {
    if (!is_finite(priors(k)) || priors(k) < 0) {
      fail(ErrorCode::invalid_priors, AtOption{"priors"}, "prior ", k, " is ", priors(k),
           "; priors must be finite and 0 or more");
    }
  }
  const double largest = largest_magnitude(priors);
  if (largest == 0)
    fail(ErrorCode::invalid_priors, AtOption{"priors"}, "all priors are 0; at least one must be positive");
  if (!is_finite(priors.sum())) divide_by(priors, largest);
  return proportions(std::move(priors));
}

/// Stands for log 0 in a score of type T. It is finite, and so is the sum of a few.
template <class T>
inline constexpr double log_of_zero = static_cast<double>(std::numeric_limits<T>::lowest() / 8);

/// log(prior), where a prior of 0 gets a finite stand-in that no score can make up for.
template <class T>
Vector log_priors(const Vector& priors) {
  Vector logs(priors.size());
  for (Index k = 0; k < priors.size(); ++k) {
    logs(k) = priors(k) > 0 ? std::log(priors(k)) : log_of_zero<T>;
  }
  return logs;
}

/// The columns sqrt(pi_k) (m_k - m), whose outer products sum to B / n.
inline Matrix between_factor(Matrix means, const Vector& priors) {
  const Vector center = weighted_sum(means, priors);
  return scale_columns(columns_about(std::move(means), center), square_roots(priors));
}

}  // namespace separa::detail
