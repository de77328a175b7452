// Whitens one class's covariance of a QDA, over the directions that the pooled covariance kept.
//
// If the class is far from singular, it is factored like the pooled one. Otherwise it is seen through the
// pooled whitener T: the r x r matrix T' C_k T has the eigenpairs (mu, u), and T u / sqrt(mu) whitens the
// class. So all classes have the same directions, and their determinants can be compared.
#pragma once

#include <optional>
#include <utility>

#include "separa/detail/core/covariance/pooled.hpp"

namespace separa::detail {

struct ClassWhitener {
  Whitener whitener;
  bool second_look = false;
  /// The class has a faint direction in which the others vary: it is singular but for rounding.
  bool collapsed = false;
};

class ClassCovariance {
 public:
  ClassCovariance(const CovarianceSource& source, const PooledCovariance& pooled, Regularized covariance)
      : source_(source),
        pooled_(pooled),
        covariance_(std::move(covariance)),
        scales_(source.scales(covariance_.weights)) {
    for (Index j = 0; j < source.features(); ++j) {
      if (const double a = covariance_.shrinkage; a > 0) {
        scales_.standard_deviations(j) =
            std::sqrt((1 - a) * square(scales_.standard_deviations(j)) + a * square(covariance_.target(j)));
      }
      // A share of the pooled covariance, or of the target, is real variance, however small.
      if (is_blend()) scales_.resolution(j) = 0;
      if (!pooled.scales().varies(j)) scales_.resolution(j) = scales_.standard_deviations(j);
      varying_ += scales_.varies(j) ? 1 : 0;
    }
  }

  /// The quick way, which never reads the rows again. Many threads may take it at once.
  std::optional<Whitener> factor() const {
    const bool whole = pooled_.whitener().rank == pooled_.varying();
    return whole && varying_ == pooled_.varying() ? source_.factor(covariance_, scales_) : std::nullopt;
  }

  /// The way that always gives an answer. Its rank is below the pooled one if the class is singular.
  ClassWhitener decompose() const {
    ClassWhitener result{source_.unfactored(covariance_)};
    const Matrix& t = pooled_.whitener().factor()->matrix;
    const Vector& standard_deviations = scales_.standard_deviations;
    Vector errors = filled(t.rows(), 0);
    for (Index j = 0; j < t.rows() && !is_blend(); ++j) errors(j) = scales_.rounding_error(j);
    const auto from_rows = [&](const Matrix& u) {
      const Matrix directions = multiply(t, u);
      return regularized(source_.from_rows_along(directions, covariance_.weights), directions);
    };
    Matrix relative = regularized(source_.along(t, covariance_.weights), t);
    Rounding rounding{along_each(t, errors), source_.noise(), along_each(t, standard_deviations)};
    // A faint column of T would spread its lost digits over all the eigenvectors.
    for (Index i = 0; i < t.cols() && source_.has_rows() && !result.second_look; ++i) {
      result.second_look = relative(i, i) <= trusted_share(rounding.noise) * rounding.magnitudes(i);
    }
    if (result.second_look) {
      relative = regularized(source_.from_rows_along(t, covariance_.weights), t);
      rounding.magnitudes = Vector();
    }
    Axes axes = graded_eigen(relative, t.cols(), rounding, source_.has_rows() ? from_rows : ScatterAlong());
    if (is_blend()) axes.complete(1);  // What rounding hides takes the pooled variance.
    axes.vectors = multiply(t, axes.vectors);
    const Vector uncorrelated = along_each(axes.vectors, standard_deviations);
    for (Index i = 0; i < axes.count(); ++i) {
      result.collapsed =
          result.collapsed || axes.values(i) < smaller(faint_variance * uncorrelated(i), collapsed_variance);
    }
    result.second_look = result.second_look || axes.second_look;
    result.whitener =
        with_axes(std::move(result.whitener), std::move(axes), pooled_.whitener().log_determinant);
    return result;
  }

 private:
  bool is_blend() const { return covariance_.weights.all > 0 || covariance_.shrinkage > 0; }

  /// The variance of each direction, if the features were uncorrelated and had these standard deviations.
  static Vector along_each(const Matrix& directions, const Vector& standard_deviations) {
    return squared_norms(view(scale_rows(directions, standard_deviations)));
  }

  /// U' C U, from U' G U.
  Matrix regularized(Matrix along, const Matrix& directions) const {
    if (covariance_.has_diagonal()) {
      scale_by(along, 1 - covariance_.shrinkage);
      add_scaled(along, 1,
                 inner(directions, scale_rows(directions, covariance_.diagonal(directions.rows()))));
    }
    mirror_lower(along);
    return along;
  }

  const CovarianceSource& source_;
  const PooledCovariance& pooled_;
  Regularized covariance_;
  FeatureScales scales_;
  Index varying_ = 0;
};

}  // namespace separa::detail
