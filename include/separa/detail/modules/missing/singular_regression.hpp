// The regression of holes under a singular covariance, where some holes follow from the other cells exactly.
//
// The pseudo-inverse alone would be wrong: it would let a missing copy of a column cancel the column. So a
// filled row is first brought as near as it can be to the range of C, and u' C^+ u is then minimized over
// the freedom that is left. That is the model of the observed columns with its own pseudo-inverse.
#pragma once

#include "separa/detail/modules/missing/regression.hpp"

namespace separa::detail {

/// C on standardized features.
struct SingularPrecision {
  Vector scale;            ///< What standardizes each feature. Those that C leaves out have 0 here.
  Matrix precision;        ///< C^+, with the identity for the features that are left out.
  Matrix null;             ///< The projector on the null space.
  double least_share = 0;  ///< A combination of holes that has less of its squared length there is free.
};

/// O(h^3 + h^2 p) to select, and O(h p) to fill.
template <class = OnDemand>
class SingularRegression final : public HoleRegression {
 public:
  explicit SingularRegression(const SingularPrecision& model) : model_(model) {}

  void select(const Holes& holes) override {
    holes_ = &holes;
    const Index count = size_of(holes);
    Matrix block(count, count);
    copy_submatrix(model_.null, holes, block);
    const Spectrum split = symmetric_eigen(block, count);
    const Index determined = split.count_above(model_.least_share);
    determined_ = inverse_root(columns_of(split.vectors, 0, determined), split.values);

    free_ = columns_of(split.vectors, determined, count - determined);
    log_determinant_ = 0;
    if (free_.cols() == 0) return;
    copy_submatrix(model_.precision, holes, block);
    const Matrix factor = definite_factor(inner(free_, multiply(block, free_)));
    free_ = multiply(free_, factor);
    log_determinant_ = log_determinant_from(factor);
  }

  void fill(double* u, Index count) override {
    for (; count > 0; --count, u += model_.scale.size()) {
      Vector v = vector_of({u, model_.scale.size()});
      scale_each(v, model_.scale);
      for (const Index j : *holes_) v(j) = 0;
      minimize(model_.null, determined_, v);
      minimize(model_.precision, free_, v);
      for (const Index j : *holes_) u[j] = model_.scale(j) > 0 ? v(j) / model_.scale(j) : 0;
    }
  }

  double log_determinant_change() const override { return log_determinant_; }

 private:
  /// Minimizes v' A v along combinations of the holes that are orthonormal under A.
  void minimize(const Matrix& a, const Matrix& directions, Vector& v) const {
    Vector gradient(directions.rows());
    for (Index h = 0; h < gradient.size(); ++h) gradient(h) = dot(a.col(at(*holes_, h)), v);
    for (Index d = 0; d < directions.cols(); ++d) {
      const double step = dot(directions.col(d), gradient);
      for (Index h = 0; h < gradient.size(); ++h) v(at(*holes_, h)) -= step * directions(h, d);
    }
  }

  const SingularPrecision& model_;
  const Holes* holes_ = nullptr;
  Matrix determined_;
  Matrix free_;
  double log_determinant_ = 0;
};

}  // namespace separa::detail
