// The Gaussian scores of each validation row, under the model of all the others.
//
// Let r = x - m_y for a row of class y and weight w, and c = n_y / (n_y - w). Without the row, x lies c r
// from its own class's mean and v = r + m_y - m_k from another's, and the scatter loses w c r r'. The
// features' scales, the amounts and the divisors are held. So class k's covariance becomes C_k - b r r' for
// some b, and with H = C_k^-1 the Sherman-Morrison formula gives
//
//     distance = v' H v + b (v' H r)^2 / (1 - b r' H r),     log det = log det C_k + log(1 - b r' H r).
#pragma once

#include <cmath>
#include <functional>
#include <utility>

#include "separa/detail/core/tuning/eigenbasis.hpp"

namespace separa::detail {

/// 1 - b r' H r is about the amount of shrinkage where the row has a direction to itself. This is its
/// rounding.
inline constexpr double least_left_out_remainder = 1e-14;

/// What one H makes of the residuals R and the means M.
struct InverseProducts {
  Vector rows;                 ///< The diagonal of R' H R.
  Matrix cross;                ///< R' H M
  Matrix means;                ///< M' H M, with what lies outside the basis.
  double log_determinant = 0;  ///< Of H^-1, up to a constant that the classes share.
};

/// m x K, of which the rows are padded to whole panels.
struct LeftOutScores {
  Matrix distances;
  Matrix log_determinants{};  ///< Empty if the classes share theirs.
};

inline Matrix room_for_scores(const ValidationRows& sample) {
  return zeros(kernel::round_up(sample.rows(), kernel::panel_height<double>), size_of(sample.classes));
}

/// Fills column k. `shares` say what multiplies the scatter matrices in C_k. Any determinants get their last
/// term.
inline void leave_out(const ValidationRows& sample, const InverseProducts& h, const PoolingWeights& shares,
                      Index k, LeftOutScores& scores) {
  double* log_determinants = scores.log_determinants.size() > 0 ? &scores.log_determinants(0, k) : nullptr;
  for (Index y = 0; y < size_of(sample.classes); ++y) {
    const ValidationRows::Class& own = at(sample.classes, y);
    const double gap = h.means(y, y) + h.means(k, k) - 2 * h.means(y, k);
    const double share = shares.of(own.code);
    for (Index i = own.rows.first; i < own.rows.end(); ++i) {
      const double c = own.count / (own.count - sample.weights(i));
      const double b = share * sample.weights(i) * c;
      const double rr = h.rows(i);
      const double vr = k == y ? c * rr : rr + h.cross(i, y) - h.cross(i, k);
      const double vv = k == y ? c * vr : 2 * vr - rr + gap;
      const double remainder = larger(1 - b * rr, least_left_out_remainder);
      scores.distances(i, k) = vv + b * vr * vr / remainder;
      if (log_determinants != nullptr) log_determinants[i] += std::log(remainder);
    }
  }
}

/// 1 / ((1 - a) share values + a): the inverse of a shrunk multiple of G.
inline Vector shrunk_inverse(Vector values, double share, double a) {
  for (double& value : values) value = 1 / ((1 - a) * share * value + a);
  return values;
}

/// Where all classes have the pooled covariance, shrunk by a.
inline LeftOutScores leave_out_pooled(const Eigenbasis<>& basis, const InverseProducts& h, double a) {
  LeftOutScores scores{room_for_scores(basis.sample)};
  for (Index k = 0; k < basis.classes(); ++k)
    leave_out(basis.sample, h, {(1 - a) * basis.pooled.weights().all}, k, scores);
  return scores;
}

/// Calls `visit(i, scores)` under the covariance (1 - a) G + a I, for each amount a in turn. One pass over
/// the rows serves them all.
template <class = OnDemand>
void for_each_left_out_linear(const Eigenbasis<>& basis, const Vector& amounts,
                              const std::function<void(Index, LeftOutScores)>& visit) {
  const Index classes = basis.classes();
  Matrix inverses = allocate(basis.values.size(), amounts.size());
  Matrix slopes = allocate(basis.values.size(), classes * amounts.size());
  for (Index i = 0; i < amounts.size(); ++i) {
    const Vector inverse = shrunk_inverse(basis.values, 1, amounts(i));
    copy_to(inverses.col(i), inverse);
    copy_to(column_range(slopes, i * classes, classes), scale_rows(basis.means, inverse));
  }
  const Matrix rows = inner(basis.squares, inverses);
  const Matrix cross = inner(basis.residuals, slopes);
  const Matrix means = inner(basis.means, slopes);
  for (Index i = 0; i < amounts.size(); ++i) {
    InverseProducts h{vector_of(rows.col(i)), columns_of(cross, i * classes, classes),
                      columns_of(means, i * classes, classes)};
    add_scaled(h.means, 1 / amounts(i), basis.outside);
    visit(i, leave_out_pooled(basis, h, amounts(i)));
  }
}

/// The same for one amount.
template <class = OnDemand>
LeftOutScores left_out_linear(const Eigenbasis<>& basis, double a) {
  LeftOutScores result;
  for_each_left_out_linear(basis, filled(1, a),
                           [&result](Index, LeftOutScores scores) { result = std::move(scores); });
  return result;
}

/// The scores that a new row would get, from those of the left-out rows. A left-out row's own class is one
/// row short, which counts against it. And the features' scales, on f degrees of freedom, have seen the row,
/// which counts for it: by 4 / (n_y (f - 2)) for each Gaussian feature. The row's own distance over c
/// measures how many features there are in effect. Without this, 20 x 20,000 of pure noise would validate at
/// 99%.
inline Matrix unbiased_scores(const ValidationRows& sample, LeftOutScores scores, double scale_freedom) {
  Matrix& result = scores.distances;
  const Index classes = result.cols();
  for (Index y = 0; y < classes; ++y) {
    const ValidationRows::Class& own = at(sample.classes, y);
    const double seen = 4 / (scale_freedom - 2) / own.size;
    for (Index i = own.rows.first; i < own.rows.end(); ++i) {
      const double share = sample.weights(i) / own.count;
      const double shortage = (1 / own.size - square(share)) / square(1 - share) - 1 / own.size;
      const double bias = (shortage - seen) * (1 - share) * result(i, y);
      for (Index k = 0; k < classes; ++k) result(i, k) += k == y ? 0 : bias;
    }
  }
  if (scores.log_determinants.size() > 0) add_scaled(result, 1, scores.log_determinants);
  scale_by(result, -0.5);
  return std::move(result);
}

}  // namespace separa::detail
