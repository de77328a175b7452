// Iterates EM's map from moments to moments until they stop moving.
//
// EM converges linearly, at the rate of the largest share of information that is missing, which can be
// 0.999. So each two steps are extrapolated, by Varadhan and Roland's SQUAREM (2008): with the first and
// second differences r and v of three iterates, the next is x + 2 a r + a^2 v, where a = |r| / |v|.
// A length a of 1 gives the third iterate itself.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "separa/detail/linalg/cholesky.hpp"
#include "separa/detail/linalg/tolerances.hpp"
#include "separa/detail/moments/statistic.hpp"

namespace separa::detail {

/// The result of one step, and what it found of the covariances that it began from.
struct EmStep {
  Statistic moments;  ///< With both triangles. All steps have the same origins and counts.
  double log_determinant = 0;
  double condition = 1;  ///< The largest variance inflation factor.
};

struct FixedPoint {
  Statistic moments;
  Index iterations = 0;
  bool converged = false;
};

/// The total weight behind scatter matrix s.
inline double weight_of(const Statistic& moments, Index s) {
  return moments.kind == Scatter::per_class ? moments.counts(s) : moments.count();
}

/// The change of every mean and covariance, in the standard deviations of `units`.
template <class = OnDemand>
Vector standardized_change(const Statistic& from, const Statistic& to, const Statistic& units) {
  const Index p = from.features();
  Vector change(from.offsets.size() + size_of(from.scatters) * p * (p + 1) / 2);
  Vector scale(p);
  double* out = change.data();
  for (Index s = 0; s < size_of(from.scatters); ++s) {
    for (Index j = 0; j < p; ++j) {
      const double squares = at(units.scatters, s)(j, j);
      scale(j) = squares > 0 ? 1 / std::sqrt(squares) : 0;
    }
    for (Index j = 0; j < p; ++j) {
      for (Index i = j; i < p; ++i) {
        *out++ = (at(to.scatters, s)(i, j) - at(from.scatters, s)(i, j)) * scale(i) * scale(j);
      }
    }
    scale_by(scale, std::sqrt(weight_of(from, s)));
    for (Index k = s; k < (from.kind == Scatter::per_class ? s + 1 : from.groups()); ++k) {
      for (Index j = 0; j < p; ++j) *out++ = (to.offsets(j, k) - from.offsets(j, k)) * scale(j);
    }
  }
  return change;
}

/// x + 2 a r + a^2 v, from the three iterates.
template <class = OnDemand>
Statistic extrapolated(const Statistic& first, const Statistic& second, Statistic third, double length) {
  const auto move = [length](const Matrix& x, const Matrix& y, Matrix& z) {
    for (Index i = 0; i < z.size(); ++i) {
      const double r = y(i) - x(i);
      z(i) = x(i) + length * (2 * r + length * ((z(i) - y(i)) - r));
    }
  };
  move(first.offsets, second.offsets, third.offsets);
  for (Index s = 0; s < size_of(third.scatters); ++s) {
    move(at(first.scatters, s), at(second.scatters, s), at(third.scatters, s));
  }
  return third;
}

/// Whether the scatter matrices of `moments` have not gone past singular, as those of `sound` have not.
template <class = OnDemand>
bool is_semidefinite(const Statistic& moments, const Statistic& sound) {
  for (Index s = 0; s < size_of(moments.scatters); ++s) {
    Matrix scatter = at(moments.scatters, s);
    for (Index j = 0; j < scatter.rows(); ++j) {
      const double squares = at(sound.scatters, s)(j, j);
      scatter(j, j) += squares > 0 ? least_residual_variance / 2 * squares : 1;
    }
    if (!inverse_cholesky(scatter)) return false;
  }
  return true;
}

template <class = OnDemand>
FixedPoint find_fixed_point(const Statistic& start, const MissingOptions& options,
                            const std::function<EmStep(const Statistic&)>& map) {
  FixedPoint result{start};
  double log_determinant = 0;
  // Takes one step, and says whether it was the last.
  const auto advance = [&](const Statistic& from) {
    EmStep step = map(from);
    const double change = largest_magnitude(standardized_change(from, step.moments, step.moments));
    // The determinant watches directions whose variance is too small to show in the entries.
    const double gain = std::abs(step.log_determinant - std::exchange(log_determinant, step.log_determinant));
    const double noise = epsilon<double> * step.condition;
    result.converged = change <= std::max(options.tolerance, noise) &&
                       gain <= std::max(std::sqrt(options.tolerance), std::sqrt(noise));
    result.moments = std::move(step.moments);
    return ++result.iterations >= options.max_iterations || result.converged;
  };
  constexpr double growth = 4;  // Of the bound on the length, whenever that is reached.
  double longest = 1;
  if (advance(start)) return result;
  for (;;) {
    const Statistic first = result.moments;
    if (advance(first)) return result;
    const Statistic second = result.moments;
    if (advance(second)) return result;
    const Statistic third = result.moments;

    const Vector r = standardized_change(first, second, third);
    Vector v = standardized_change(second, third, third);
    add_scaled(v, -1, r);
    const bool bounded = squared_norm(r) >= square(longest) * squared_norm(v);
    double length = bounded ? longest : std::sqrt(squared_norm(r) / squared_norm(v));
    if (bounded) longest *= growth;
    for (; length > 1; longest = std::max(length /= 2, 1.0)) {
      const Statistic jump = extrapolated(first, second, third, length);
      if (!is_semidefinite(jump, third)) continue;
      if (advance(jump)) return result;
      break;
    }
  }
}

}  // namespace separa::detail
