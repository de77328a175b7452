// EM for Gaussian subclasses that share one covariance.
//
// The whitened rows' covariance within classes is I, so that within subclasses is C = I - sum_r (n_r / n) m_r
// m_r'. A step therefore needs only counts and means, and costs O(n p R) rather than O(n p^2).
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "separa/detail/modules/mixture/whitened_rows.hpp"

namespace separa::detail {

/// One class, divided softly into subclasses, largest first.
struct Partition {
  Vector counts;
  Matrix means;     ///< One a column.
  double cost = 0;  ///< -sum_r n_r log(n_r / n_k), less the entropy of the rows' memberships.

  Index size() const { return counts.size(); }

  /// The squared Mahalanobis distance between subclasses a and b, given Bayes' rule among them.
  double squared_gap(const Matrix& rule, Index a, Index b) const {
    double sum = 0;
    for (Index j = 0; j < means.rows(); ++j) {
      sum += (rule(1 + j, a) - rule(1 + j, b)) * (means(j, a) - means(j, b));
    }
    return sum;
  }
};

/// Gives row z to the subclasses in the shares softmax([1, z] rule), and sums them up: an E and an M step. A
/// subclass that gets no weight is dropped. So is one with too few distinct rows, which then go to the
/// others. `memberships` receives the shares, one row a point.
template <class = OnDemand>
Partition assign(const ClassPoints& points, const Matrix& rule, Matrix* memberships = nullptr) {
  const Index parts = rule.cols();
  const Index length = kernel::round_up(smaller(points.size(), block_depth), kernel::panel_height<double>);
  Matrix scores = zeros(length, parts);
  Matrix shares(length, parts);
  Vector totals(length);
  Matrix sums = zeros(rule.rows(), parts);
  Vector share_squares = filled(parts, 0);
  Matrix all(memberships != nullptr ? points.size() : 0, parts);
  double entropy = 0;
  for (Index first = 0; first < points.size(); first += length) {
    const Index count = smaller(length, points.size() - first);
    const View<double> block = view(points.columns).middle_cols(first, count);
    const Span<const double> weights(&points.weights(first), count);
    multiply_into(scores.data(), length, block.transposed(), view(rule));
    kernel::run(kernel::Softmax<double>{scores.data(), count, parts, length, shares.data(), totals.data()});
    totals.head(count) = totals.head(count).array().log();
    entropy += dot(weights, {totals.data(), count});
    for (Index r = 0; r < parts; ++r) {
      double* share = &shares(0, r);
      if (memberships != nullptr) std::copy_n(share, count, &all(first, r));
      share_squares(r) += weighted_squares({share, count}, {&points.share_squares(first), count});
      scale_each({share, count}, weights);
      entropy -= dot({share, count}, {&scores(0, r), count});
    }
    multiply_into(sums.data(), sums.rows(), block, view(shares).middle_rows(0, count), Store::add);
  }

  double total = 0;
  for (Index r = 0; r < parts; ++r) total += sums(0, r);
  std::vector<Index> kept;
  for (Index r = 0; r < parts; ++r) {
    if (sums(0, r) > mda::least_subclass_share * total) kept.push_back(r);
  }
  const auto distinct_rows = [&](Index r) { return square(sums(0, r) / total) / share_squares(r); };
  const auto thinnest = std::min_element(kept.begin(), kept.end(), [&](Index a, Index b) {
    return distinct_rows(a) < distinct_rows(b) * (1 - mda::tie_tolerance);
  });
  if (kept.size() > 1 && distinct_rows(*thinnest) < mda::least_distinct_rows - 0.5 - mda::tie_tolerance) {
    kept.erase(thinnest);
    return assign(points, select_columns(view(rule), kept), memberships);
  }
  std::stable_sort(kept.begin(), kept.end(), [&](Index a, Index b) { return sums(0, a) > sums(0, b); });
  Partition result{Vector(size_of(kept)), Matrix(points.dimension(), size_of(kept)), -entropy};
  if (memberships != nullptr) memberships->resize(points.size(), result.size());
  for (Index r = 0; r < result.size(); ++r) {
    const double* sum = &sums(0, at(kept, r));
    result.counts(r) = sum[0];
    for (Index j = 0; j < points.dimension(); ++j) result.means(j, r) = sum[1 + j] / sum[0];
    result.cost -= sum[0] * std::log(sum[0] / total);
    if (memberships != nullptr) copy_to(memberships->col(r), all.col(at(kept, r)));
  }
  return result;
}

/// The rule that scores z' a_r - m_r' a_r / 2, for means m_r and slopes a_r.
inline Matrix rule_of(const Matrix& means, const Matrix& slopes) {
  Matrix rule(1 + means.rows(), means.cols());
  for (Index r = 0; r < means.cols(); ++r) {
    rule(0, r) = -dot(means.col(r), slopes.col(r)) / 2;
    std::copy_n(slopes.col(r).data(), slopes.rows(), &rule(0, r) + 1);
  }
  return rule;
}

/// C^-1, kept up to date by Woodbury's identity as partitions come and go. Scores are log-likelihood over
/// that of LDA, less `penalty` for each further subclass.
template <class = OnDemand>
class Precision {
 public:
  Precision(const WhitenedRows& data, const std::vector<Partition>& partitions, double penalty = 0)
      : inverse_(identity(data.dimension())), count_(data.count), penalty_(penalty) {
    for (const Partition& partition : partitions) add(partition);
  }

  double score() const { return score_; }
  /// What adding a partition would add to the score.
  double gain(const Partition& partition) const { return change(partition, 1).gain; }
  void add(const Partition& partition) { apply(partition, 1); }
  void remove(const Partition& partition) { apply(partition, -1); }

  /// Bayes' rule among the subclasses of one class.
  Matrix rule(const Partition& partition) const {
    Matrix result = rule_of(partition.means, multiply(inverse_, partition.means));
    for (Index r = 0; r < partition.size(); ++r) result(0, r) += std::log(partition.counts(r));
    return result;
  }

 private:
  struct Change {
    double gain = 0;
    Matrix root{};  // The inverse changes by root root'.
  };

  /// Adding (sign 1) a partition takes U U' from C, where U holds its means times sqrt(n_r / n). Then
  /// det C changes by the factor det(I - U' C^-1 U), and the log-likelihood by -n / 2 times its logarithm.
  Change change(const Partition& partition, double sign) const {
    if (partition.size() == 1) return {};
    constexpr double explained = 1 - mda::unexplained_share;
    Matrix u = partition.means;
    for (Index r = 0; r < u.cols(); ++r) {
      scale_by(u.col(r), std::sqrt(explained * partition.counts(r) / count_));
    }
    const Matrix slopes = multiply(inverse_, u);
    Matrix core = identity(u.cols());
    add_scaled(core, -sign, inner(u, slopes));
    if (!inverse_cholesky(core)) return {-mda::hopeless_loss * count_};  // By rounding. It loses.
    const double fit = -count_ / 2 * log_determinant_from(core);
    return {fit - sign * (partition.cost + penalty_ * static_cast<double>(partition.size() - 1)),
            multiply(slopes, core)};
  }

  void apply(const Partition& partition, double sign) {
    const Change step = change(partition, sign);
    score_ += step.gain;
    if (step.root.size() == 0) return;
    multiply_into(inverse_.data(), inverse_.rows(), view(step.root), view(step.root).transposed(), Store::add,
                  sign);
  }

  Matrix inverse_;
  double count_;
  double penalty_;
  double score_ = 0;
};

struct Mixture {
  std::vector<Partition> partitions;  ///< One a class.
  double score = 0;
  Index iterations = 0;
  bool converged = true;
};

/// Runs EM until a step gains less than `tolerance` a row.
template <class = OnDemand>
Mixture improve(const WhitenedRows& data, std::vector<Partition> partitions, double penalty, Index most_steps,
                double tolerance) {
  double previous = 0;
  for (Index step = 0;; ++step) {
    const Precision precision(data, partitions, penalty);
    const bool converged = step > 0 && std::abs(precision.score() - previous) < tolerance * data.count;
    if (converged || step == most_steps) return {std::move(partitions), precision.score(), step, converged};
    previous = precision.score();
    for (Index k = 0; k < size_of(partitions); ++k) {
      Partition& partition = at(partitions, k);
      if (partition.size() > 1) partition = assign(at(data.classes, k), precision.rule(partition));
    }
  }
}

}  // namespace separa::detail
