// The regression of a Gaussian row's holes M on its other cells O.
//
// Filling the holes of a centered row u with their conditional means minimizes u' C^-1 u, and the minimum is
// u_O' C_OO^-1 u_O. So a model's own whitener gives the marginal distance of a filled row, and only the
// determinant needs a correction. There is one regression for each form in which C is known.
#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "separa/detail/linalg/cholesky.hpp"
#include "separa/detail/linalg/eigen.hpp"
#include "separa/detail/linalg/tolerances.hpp"
#include "separa/detail/modules/missing/hole_kernel.hpp"
#include "separa/detail/modules/missing/holes.hpp"

namespace separa::detail {

/// Each thread needs its own.
class HoleRegression {
 public:
  HoleRegression() = default;
  HoleRegression(const HoleRegression&) = delete;
  HoleRegression& operator=(const HoleRegression&) = delete;
  virtual ~HoleRegression() = default;

  /// Prepares for rows with these holes. There must be some, and they must outlive the calls that follow.
  virtual void select(const Holes& holes) = 0;
  /// Overwrites the holes of `count` centered rows, which lie one after another.
  virtual void fill(double* u, Index count) = 0;
  /// log det C_OO - log det C. For a singular C, up to a term that covariances of the same range share.
  virtual double log_determinant_change() const = 0;
};

/// `inverse_cholesky` of the matrix that `write(a)` leaves in a. Where rounding has cost that its
/// definiteness, its diagonal is raised until it factors.
template <class Write>
void factor_definite(Matrix& a, const Write& write) {
  constexpr double growth = 8;  // From eps to 1 in 18 tries.
  for (double raise = 0; raise < 1; raise = growth * larger(raise, epsilon<double>)) {
    write(a);
    for (Index j = 0; j < a.rows(); ++j) a(j, j) += raise * a(j, j);
    if (inverse_cholesky(a)) return;
  }
  fail(ErrorCode::out_of_range, "an inverse variance is outside the range of a double; rescale the columns");
}

inline Matrix definite_factor(const Matrix& matrix) {
  Matrix factor;
  factor_definite(factor, [&matrix](Matrix& a) { a = matrix; });
  return factor;
}

/// From the precision matrix P = C^-1: O(h^3) to select, and O(h p) to fill.
template <class = OnDemand>
class PrecisionRegression final : public HoleRegression {
 public:
  explicit PrecisionRegression(const Matrix& precision)
      : precision_(precision), spare_(2 * precision.rows()) {}

  void select(const Holes& holes) override {
    holes_ = &holes;
    factor_.resize(size_of(holes), size_of(holes));
    factor_definite(factor_, [&](Matrix& a) { copy_submatrix(precision_, holes, a); });
  }

  void fill(double* u, Index count) override {
    const Index p = precision_.rows();
    for (Index i = 0; i < count; ++i) {
      kernel::run(kernel::FillHoles{factor(), precision_.data(), p, u + i * p, spare_.data()});
    }
  }

  double log_determinant_change() const override { return log_determinant_from(factor_); }

  /// Adds `weight` times the holes' conditional covariance to the lower triangle of a scatter matrix.
  void add_covariance(double weight, Matrix& scatter) const {
    kernel::run(kernel::AddHoleCovariance{factor(), weight, scatter.data(), scatter.rows()});
  }

 private:
  kernel::HoleFactor factor() const { return {holes_->data(), factor_.rows(), factor_.data()}; }

  const Matrix& precision_;
  const Holes* holes_ = nullptr;
  Matrix factor_;
  Vector spare_;
};

}  // namespace separa::detail
