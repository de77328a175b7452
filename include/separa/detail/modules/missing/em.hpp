// EM for Gaussian rows with holes (Dempster, Laird and Rubin, 1977), under a prior that stays fixed.
//
// The E-step gives each hole its conditional mean, and adds the holes' conditional covariance to the scatter.
// That is the covariance S that the n rows would be expected to have if they were complete. On
// standardized variables the M-step takes C = (1 - a) S + a I, as if a n / (1 - a) uncorrelated rows
// had been added. The two steps climb the likelihood of the cells that there are, times that prior.
#pragma once

#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "separa/detail/core/input/priors.hpp"
#include "separa/detail/core/moments/accumulate.hpp"
#include "separa/detail/modules/missing/constants.hpp"
#include "separa/detail/modules/missing/fixed_point.hpp"
#include "separa/detail/modules/missing/regression.hpp"

namespace separa::detail {

struct Observations {
  Matrix cells;  ///< One standardized row a column, with NaN in the holes.
  Index groups = 1;
  Scatter kind = Scatter::pooled;
  std::vector<std::uint32_t> codes{};  ///< Empty for one group.
  std::vector<double> weights{};       ///< Empty if all are 1.

  Sample<double> sample() const {
    return {view(cells).transposed(), codes.empty() ? nullptr : codes.data(),
            weights.empty() ? nullptr : weights.data()};
  }
};

struct EmPrior {
  double ridge = 0;  ///< a
  /// Empty, or for each variable the rows that are added in which it alone is noise, as a share of all rows.
  Vector independence{};
  /// Empty, or for each group's covariance the share that the pooled one has in it.
  Vector pooling{};

  bool is_thin(Index j) const { return j < independence.size() && independence(j) > 0; }
  /// Of a variable's means and covariances.
  double kept_share(Index j) const { return is_thin(j) ? 1 / (1 + independence(j)) : 1; }
};

/// EM's points are matrices of p rows: each group's mean, and then each covariance S.
template <class = OnDemand>
class Em {
 public:
  /// Complete rows are summed once, and the others in every step.
  explicit Em(Observations observations)
      : data_(std::move(observations)),
        places_(static_cast<std::size_t>(data_.cells.cols())),
        complete_(data_.kind, size(), data_.groups) {
    std::iota(places_.begin(), places_.end(), 0);
    Index incomplete = 0;
    for (Index i = 0; i < size_of(places_); ++i) {
      if (!is_finite(squared_norm(data_.cells.col(i)))) exchange(i, incomplete++);
    }
    accumulate<double>(complete_, sample(incomplete, size_of(places_) - incomplete));
    for (Index first = 0; first < incomplete; first += block_length()) {
      Sample<double> block = sample(first, smaller(block_length(), incomplete - first));
      if (data_.kind == Scatter::pooled) block.codes = nullptr;
      patterns_.emplace_back(block);
    }
  }

  EmPrior prior;

  /// The first point: the moments of a guess at the cells or, without one, no means and no correlation.
  Matrix start(const Matrix& guess = {}) {
    for (Index i = 0; i < size_of(places_); ++i) {
      for (Index j = 0; j < size(); ++j) {
        if (!is_finite(data_.cells(j, i)))
          data_.cells(j, i) = guess.size() > 0 ? guess(j, at(places_, i)) : 0;
      }
    }
    Statistic sum(data_.kind, size(), data_.groups);
    if (guess.size() > 0) accumulate<double>(sum, data_.sample());
    Matrix point = point_of(std::move(sum));
    for (Index i = 0; i < scatters() * size(); ++i) {
      double& variance = point(i % size(), data_.groups + i);
      if (guess.size() == 0 || prior.is_thin(i % size())) variance = larger(variance, 1.0);
    }
    return point;
  }

  /// `faint_tolerance` is for the means along directions of little variance, in their standard deviations.
  Convergence converge(Matrix& point, Index most_steps, double tolerance, double faint_tolerance) {
    tolerance_ = tolerance;
    faint_tolerance_ = faint_tolerance;
    return find_fixed_point(point, most_steps, *this);
  }

  /// One M-step and one E-step.
  bool step(Matrix& point) {
    const double old_log_determinant = std::exchange(log_determinant_, 0);
    double condition = 1;  // The largest variance inflation factor.
    precisions_.clear();
    for (Index s = 0; s < scatters(); ++s) {
      const Matrix matrix = covariance(point, s, 1);
      const Matrix factor = definite_factor(matrix);
      precisions_.push_back(gram(view(factor)));
      log_determinant_ += log_determinant_from(factor) / static_cast<double>(size() * scatters());
      for (Index j = 0; j < size(); ++j) condition = larger(condition, precision(s)(j, j) * matrix(j, j));
    }
    Matrix change = std::exchange(point, expect(means(point)));
    add_scaled(change, -1, point);

    // The determinant and the means' distances watch directions too faint to show in the entries.
    const double tolerance = larger(tolerance_, epsilon<double> * condition);
    bool settled = largest_magnitude(change) <= tolerance &&
                   std::abs(log_determinant_ - old_log_determinant) <= larger(faint_tolerance_, tolerance);
    for (Index k = 0; settled && k < data_.groups; ++k) {
      const Matrix shift = columns_of(change, k, 1);
      settled = dot(shift, multiply(precision(scatter_of(k)), shift)) <= square(faint_tolerance_);
    }
    return settled;
  }

  /// Whether the covariances stay definite with half of what the M-step adds to their diagonals.
  bool accepts(const Matrix& point) const {
    for (Index s = 0; s < scatters(); ++s) {
      if (Matrix matrix = covariance(point, s, 0.5); !inverse_cholesky(matrix)) return false;
    }
    return true;
  }

  /// The conditional covariances that the last step added to each scatter.
  const std::vector<Matrix>& hole_scatters() const { return hole_scatters_; }

  /// Calls `visit(i, j, value)` on each hole, as the last step filled it.
  template <class Visit>
  void for_each_hole(const Visit& visit) const {
    for (Index b = 0; b < size_of(patterns_); ++b) {
      at(patterns_, b).for_each([&](const Holes& holes, auto member, auto end) {
        for (; member != end; ++member) {
          const Index i = b * block_length() + *member;
          for (const Index j : holes) visit(at(places_, i), j, data_.cells(j, i));
        }
      });
    }
  }

 private:
  /// A row's h holes take h^3 operations. So under a ridge, hundreds are filled a batch at a time, each
  /// given the others' latest values. That is variational EM, which climbs a lower bound on the same
  /// objective.
  template <class Visit>
  void for_each_batch(const Holes& holes, const Visit& visit) const {
    const Index count = size_of(holes);
    if (count <= most_joint_holes || prior.ridge == 0) return visit(holes);
    const Index batches = (count + most_joint_holes - 1) / most_joint_holes;
    for (Index b = 0; b < batches; ++b) {
      visit(Holes(holes.begin() + b * count / batches, holes.begin() + (b + 1) * count / batches));
    }
  }

  const Matrix& precision(Index s) const { return at(precisions_, s); }
  Index size() const { return data_.cells.rows(); }
  Index scatters() const { return size_of(complete_.scatters); }
  Index scatter_of(Index group) const { return data_.kind == Scatter::per_class ? group : 0; }
  Index block_length() const { return larger(most_reordered_cells / size(), block_depth); }

  Sample<double> sample(Index first, Index count) const { return data_.sample().middle_rows(first, count); }

  void exchange(Index i, Index other) {
    for (Index j = 0; j < size(); ++j) std::swap(data_.cells(j, i), data_.cells(j, other));
    std::swap(at(places_, i), at(places_, other));
    if (!data_.codes.empty()) std::swap(at(data_.codes, i), at(data_.codes, other));
    if (!data_.weights.empty()) std::swap(at(data_.weights, i), at(data_.weights, other));
  }

  /// The M-step's means.
  Matrix means(const Matrix& point) const {
    Matrix result = columns_of(point, 0, data_.groups);
    for (Index j = 0; j < prior.independence.size(); ++j) {
      for (Index k = 0; k < data_.groups; ++k) result(j, k) *= prior.kept_share(j);
    }
    return result;
  }

  /// The M-step's C, with `share` of its ridge.
  Matrix covariance(const Matrix& point, Index s, double share) const {
    const auto expected = [&](Index k) { return columns_of(point, data_.groups + k * size(), size()); };
    Matrix matrix = expected(s);
    if (prior.pooling.size() > 0) {
      scale_by(matrix, 1 - prior.pooling(s));
      for (Index k = 0; k < scatters(); ++k) add_scaled(matrix, prior.pooling(s) * shares_(k), expected(k));
    }
    for (Index j = 0; j < prior.independence.size(); ++j) {
      if (!prior.is_thin(j)) continue;
      const double kept = prior.kept_share(j);
      const double variance = kept * matrix(j, j) + (1 - kept);
      for (Index i = 0; i < size(); ++i) matrix(i, j) = matrix(j, i) = kept * matrix(i, j);
      matrix(j, j) = variance;
    }
    scale_by(matrix, 1 - prior.ridge);
    for (Index j = 0; j < size(); ++j) {
      matrix(j, j) += share * (prior.ridge + least_residual_variance * (matrix(j, j) + resolved_share));
    }
    return matrix;
  }

  /// The E-step.
  Matrix expect(const Matrix& group_means) {
    const Index parts = part_count(kernel::least_thread_work * static_cast<double>(patterns_.size()));
    std::vector<Statistic> sums(static_cast<std::size_t>(parts), {data_.kind, size(), data_.groups});
    std::vector<std::vector<Matrix>> added(sums.size(), sums.front().scatters);
    const auto add_blocks = [&](Index part, Index begin, Index end) {
      for (Index b = begin; b < end; ++b) fill(b, group_means, at(sums, part), at(added, part));
    };
    for_each_part(parts, size_of(patterns_), add_blocks, 1);

    Statistic total = complete_;
    for (const Statistic& sum : sums) total.merge(sum);
    hole_scatters_ = std::move(added.front());
    for (Index s = 0; s < scatters(); ++s) {
      for (Index part = 1; part < parts; ++part) add_scaled(at(hole_scatters_, s), 1, at(at(added, part), s));
      add_scaled(at(total.scatters, s), 1, at(hole_scatters_, s));
      mirror_lower(at(hole_scatters_, s));
    }
    return point_of(std::move(total));
  }

  Matrix point_of(Statistic moments) const {
    Matrix point = zeros(size(), data_.groups + scatters() * size());
    copy_to(point, moments.means());
    if (moments.rows == 0) return point;
    for (Index s = 0; s < scatters(); ++s) {
      Matrix& scatter = at(moments.scatters, s);
      mirror_lower(scatter);
      set_scaled(column_range(point, data_.groups + s * size(), size()), 1 / moments.weight_in(s), scatter);
    }
    return point;
  }

  /// Fills block b in place, and sums it.
  void fill(Index b, const Matrix& group_means, Statistic& sum, std::vector<Matrix>& added) {
    const Index first = b * block_length();
    const Sample<double> block = sample(first, at(patterns_, b).rows());
    std::vector<PrecisionRegression<>> regressions(precisions_.begin(), precisions_.end());
    Vector u(size());
    at(patterns_, b).for_each([&](const Holes& holes, auto member, auto end) {
      const Index s = scatter_of(block.code(*member));
      for_each_batch(holes, [&](const Holes& batch) {
        at(regressions, s).select(batch);
        double weight = 0;
        for (auto i = member; i != end; ++i) {
          double* cells = &data_.cells(0, first + *i);
          const double* mean = &group_means(0, block.code(*i));
          combine(u, 1, cells, -1, mean);
          at(regressions, s).fill(u.data(), 1);
          for (const Index j : batch) cells[j] = mean[j] + u(j);
          weight += block.weight(*i);
        }
        at(regressions, s).add_covariance(weight, at(added, s));
      });
    });
    accumulate<double>(sum, block);
  }

  Observations data_;          // Those with holes come first.
  std::vector<Index> places_;  // Where each was among the caller's.
  Statistic complete_;
  Vector shares_ = proportions(class_weights(data_.sample(), data_.groups));
  std::vector<Patterns> patterns_;  // Of each block of rows with holes.
  std::vector<Matrix> precisions_;
  std::vector<Matrix> hole_scatters_;
  double log_determinant_ = 0;  // For each variable, of the last step's covariances.
  double tolerance_ = 0;
  double faint_tolerance_ = 0;
};

}  // namespace separa::detail
