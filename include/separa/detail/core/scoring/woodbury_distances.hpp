// Squared distances from the shrunk classes of wide data. They share the residuals and the target, so one
// product with the residuals serves them all.
//
// In the terms of covariance/woodbury.hpp, u' C^-1 u = (|v|^2 - |F' A' v|^2) / a. Where that difference
// cancels, the row is whitened instead, which takes two products a class.
#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "separa/detail/core/covariance/estimate.hpp"

namespace separa::detail {

template <class = OnDemand>
class WoodburyDistances {
 public:
  /// Classes have diagonals of their own where a formula lifted their constant features, and in files before
  /// version 3.
  static bool serves(const Estimate& estimate) {
    const Woodbury* first = estimate.classes.front().woodbury();
    return std::all_of(estimate.classes.begin(), estimate.classes.end(), [first](const Whitener& own) {
      return own.woodbury() &&
             std::equal(first->scale.begin(), first->scale.end(), own.woodbury()->scale.begin());
    });
  }

  explicit WoodburyDistances(std::shared_ptr<const Estimate> estimate)
      : estimate_(std::move(estimate)),
        means_(scale_rows(estimate_->centered_means, form(0).scale)),
        mean_scores_(row_scores(means_)) {}

  /// `points` has the rows less the center as its columns. The result has one column a class.
  Matrix operator()(const Matrix& points) const {
    Matrix v = scale_rows(points, form(0).scale);
    const Vector lengths = squared_norms(view(v));
    const Matrix cross = inner(v, means_);
    const Matrix scores = row_scores(std::move(v));
    Matrix result(points.cols(), means_.cols());
    for (Index k = 0; k < result.cols(); ++k) {
      const Whitener& own = at(estimate_->classes, k);
      const Matrix y =
          scale_rows(columns_about(scores, vector_of(mean_scores_.col(k))), own.wide()->shrunk_roots());
      const Vector explained = whitened_squares(view(y).transposed(), form(k).factor);
      const double mean_length = squared_norm(means_.col(k));
      std::vector<Index> canceled;
      for (Index i = 0; i < result.rows(); ++i) {
        const double rest = lengths(i) - 2 * cross(i, k) + mean_length - explained(i);
        if (rest < least_uncanceled_share * (lengths(i) + mean_length)) canceled.push_back(i);
        const auto difference = [&](Index j) { return points(j, i) - estimate_->centered_means(j, k); };
        result(i, k) = rest / own.wide()->shrinkage + own.separating.squared_distance(difference);
      }
      if (canceled.empty()) continue;
      const Vector squares = squared_norms(view(own.whiten(columns_about(
          select_columns(view(points), canceled), vector_of(estimate_->centered_means.col(k))))));
      for (Index c = 0; c < squares.size(); ++c) result(at(canceled, c), k) = squares(c);
    }
    return result;
  }

 private:
  const Woodbury& form(Index k) const { return *at(estimate_->classes, k).woodbury(); }

  /// Z' S v
  Matrix row_scores(Matrix v) const {
    return form(0).covariance.residuals->transposed_times(scale_rows(std::move(v), form(0).scale));
  }

  std::shared_ptr<const Estimate> estimate_;
  Matrix means_;        // S (m_k - center)
  Matrix mean_scores_;  // Their `row_scores`.
};

}  // namespace separa::detail
