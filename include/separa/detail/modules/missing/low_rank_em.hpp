// The EM of em.hpp for wide data, where no p x p matrix can be formed. The expected covariance S is held as
// its diagonal and its leading part L L', of rank q, which one step of subspace iteration keeps up to date.
//
// So C = (1 - a) L L' + D is a factor model. In the units of the diagonal D, let W be its q x p loadings.
// Given the cells O, a row's factors have the covariance F F' = (I + W_O W_O')^-1 and the mean f = F F' W_O
// u_O, and its holes M have the mean W_M' f and the covariance I + W_M' F F' W_M. A step takes O(n p q^2)
// operations.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "separa/detail/modules/missing/em.hpp"

namespace separa::detail {

/// Its points list the holes' weighted values, row after row, since L is known only up to a rotation. All
/// groups share C.
template <class = OnDemand>
class LowRankEm {
 public:
  explicit LowRankEm(Observations observations)
      : data_(std::move(observations)), holes_(static_cast<std::size_t>(data_.cells.cols())) {
    for (Index i = 0; i < count(); ++i) {
      find_holes(rows_.X, i, at(holes_, i));
      hole_count_ += size_of(at(holes_, i));
    }
  }

  EmPrior prior;

  /// The first point: a guess at the cells, or the means.
  Matrix start(const Matrix& guess = {}) {
    std::vector<double> values;
    for_each_hole(
        [&](Index i, Index j, double) { values.push_back(guess.size() > 0 ? root(i) * guess(j, i) : 0); });
    Matrix point = matrix_of(view(vector_of({values.data(), size_of(values)})));
    Matrix means;
    set_holes(point);
    const Matrix z = residuals(means);
    // With a factor for each of a column's cells, the rows would only confirm their own holes' values.
    const Index cells = count() - hole_count_ / z.rows();
    const Spectrum spectrum = symmetric_eigen(inner(z, z), std::clamp<Index>(cells / 2, 1, most_factors));
    const Index rank = spectrum.count_above(least_ridge * spectrum.values(0));
    const Matrix scores = inverse_root(columns_of(spectrum.vectors, 0, rank), spectrum.values);
    basis_ = multiply(view(scores).transposed(), view(z).transposed());
    image_ = zeros(rank, z.rows());
    units_ = filled(z.rows(), 1);
    hole_squares_ = zeros(z.rows(), data_.kind == Scatter::per_class ? data_.groups : 1);
    const Vector variances = row_squares(z);
    for (Index j = 0; j < z.rows(); ++j) {
      if (guess.size() == 0 || prior.is_thin(j)) hole_squares_(j) = larger(1 - variances(j), 0.0) * total_;
    }
    return point;
  }

  /// `tolerance` bounds the mean square of the holes' moves, in their own conditional variances.
  Convergence converge(Matrix& point, Index most_steps, double tolerance, double /*faint_tolerance*/) {
    tolerance_ = low_rank_step_share * tolerance;
    return find_fixed_point(point, most_steps, *this);
  }

  /// One M-step and one E-step.
  bool step(Matrix& point) {
    Matrix means;
    set_holes(point);
    const Matrix loadings = maximize(residuals(means));
    const Matrix whole = gram(view(loadings));
    const Matrix orthonormalizer = definite_factor(whole);
    basis_ = inner(orthonormalizer, loadings);
    image_ = zeros(basis_.rows(), basis_.cols());
    hole_squares_ = zeros(hole_squares_.rows(), hole_squares_.cols());
    double excess = 0;
    double* values = point.data();
    for (Index i = 0; i < count(); ++i) {
      const Holes& holes = at(holes_, i);
      if (holes.empty()) continue;
      const Matrix lacking = select_columns(view(loadings), holes);
      const Matrix products = gram(view(lacking));
      Matrix information = whole;
      add_scaled(information, -1, products);
      for (Index a = 0; a < whole.rows(); ++a) information(a, a) = larger(information(a, a), 0.0) + 1;
      const Matrix factor = definite_factor(information);
      const Matrix spread = inner(factor, lacking);  // F' W_M
      const Matrix shared = multiply(inner(orthonormalizer, multiply(products, factor)), spread);

      const Index k = rows_.code(i);
      Vector u(units_.size());
      for (Index j = 0; j < u.size(); ++j)
        u(j) = (data_.cells(j, i) - prior.kept_share(j) * means(j, k)) / units_(j);
      for (const Index j : holes) u(j) = 0;
      const Matrix scores = inner(factor, multiply(view(loadings), view(u)));
      const double share = rows_.weight(i) / total_;
      for (Index h = 0; h < size_of(holes); ++h, ++values) {
        const Index j = at(holes, h);
        data_.cells(j, i) = prior.kept_share(j) * means(j, k) + units_(j) * dot(spread.col(h), scores);
        const double variance = square(units_(j)) * (1 + squared_norm(spread.col(h)));
        const double value = root(i) * data_.cells(j, i);
        excess += square(value - std::exchange(*values, value)) / variance - share * tolerance_;
        hole_squares_(j, hole_squares_.cols() > 1 ? k : 0) += rows_.weight(i) * variance;
        add_scaled(image_.col(j), share, shared.col(h));
        add_scaled(image_.col(j), share, basis_.col(j));
      }
    }
    return excess <= 0;
  }

  static bool accepts(const Matrix& /*point*/) { return true; }

  /// p x 1, or p x K for a scatter a class: the conditional variances that the last step added. A strong
  /// ridge overstates them, so they are cut to what the filled rows lack of the observed variances.
  Matrix hole_squares() const {
    Matrix means;
    const auto p = static_cast<double>(units_.size());
    const double cells = static_cast<double>(count()) - static_cast<double>(hole_count_) / p;
    const auto freedom = [this](double rows) {
      return larger(1 - static_cast<double>(data_.groups) / rows, 0.5);
    };
    const double lacking =
        p * freedom(static_cast<double>(count())) / freedom(cells) - squared_norm(residuals(means));
    const double added = row_sums(hole_squares_).sum() / total_;
    Matrix result = hole_squares_;
    if (added > 0) scale_by(result, std::clamp(lacking / added, 1 - prior.ridge, 1.0));
    return result;
  }

  /// Calls `visit(i, j, value)` on each hole, as the last step filled it.
  template <class Visit>
  void for_each_hole(const Visit& visit) const {
    for (Index i = 0; i < count(); ++i) {
      for (const Index j : at(holes_, i)) visit(i, j, data_.cells(j, i));
    }
  }

 private:
  Index count() const { return data_.cells.cols(); }
  /// Of a row's share of the weight.
  double root(Index i) const { return std::sqrt(rows_.weight(i) / total_); }

  /// Returns W, and sets the units to those of the new D. With the basis V, L L' is Nystroem's approximation
  /// S V (V' S V)^-1 V' S.
  Matrix maximize(Matrix z) {
    Vector variances = row_squares(z);
    add_scaled(variances, 1 / total_, row_sums(hole_squares_));
    z = scale_rows(std::move(z), reciprocals(units_));
    multiply_into(image_.data(), image_.rows(), view(multiply(basis_, z)), view(z).transposed(), Store::add);
    Matrix loadings = inner(definite_factor(multiply(view(image_), view(basis_).transposed())), image_);
    for (Index j = 0; j < units_.size(); ++j) {
      const double kept = prior.kept_share(j);
      scale_by(loadings.col(j), kept * units_(j));
      const double own = kept * variances(j) + (1 - kept) - squared_norm(loadings.col(j));
      units_(j) = std::sqrt((1 - prior.ridge) * larger(own, 0.0) + prior.ridge);
      scale_by(loadings.col(j), std::sqrt(1 - prior.ridge) / units_(j));
    }
    return loadings;
  }

  void set_holes(const Matrix& point) {
    Index next = 0;
    for_each_hole([&](Index i, Index j, double) { data_.cells(j, i) = point(next++) / root(i); });
  }

  /// The Z for which Z Z' is the covariance of the filled rows, about the `means` that it finds.
  Matrix residuals(Matrix& means) const {
    means = zeros(data_.cells.rows(), data_.groups);
    for (Index i = 0; i < count(); ++i) {
      add_scaled(means.col(rows_.code(i)), rows_.weight(i) / counts_(rows_.code(i)), data_.cells.col(i));
    }
    Matrix z = data_.cells;
    for (Index i = 0; i < count(); ++i) {
      combine(z.col(i), root(i), &z(0, i), -root(i), &means(0, rows_.code(i)));
    }
    return z;
  }

  Observations data_;
  Sample<double> rows_ = data_.sample();
  Vector counts_ = class_weights(rows_, data_.groups);
  double total_ = counts_.sum();
  std::vector<Holes> holes_;  // Of each row.
  Index hole_count_ = 0;
  Vector units_;  // The roots of D.
  Matrix basis_;  // V', whose rows are orthonormal in those units,
  Matrix image_;  // and V' times what the holes add to S.
  Matrix hole_squares_;
  double tolerance_ = 0;
};

}  // namespace separa::detail
