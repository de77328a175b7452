// The principal axes of a few points in two or three dimensions, on the stack.
#pragma once

#include <algorithm>
#include <array>

#include "separa/detail/linalg/signs.hpp"
#include "separa/detail/modules/geometry/constants.hpp"
#include "separa/detail/modules/geometry/three.hpp"

namespace separa::detail {

template <std::size_t Dim>
class FewPoints {
 public:
  static constexpr Index capacity = 256;
  using Point = std::array<double, Dim>;

  Point mean;
  Point variances;
  MatrixOf<double, Dim, Dim> rotation;

  template <class Derived>
  explicit FewPoints(const Eigen::DenseBase<Derived>& X) : count_(X.rows()) {
    using Points = MatrixOf<double, Eigen::Dynamic,
                            Derived::ColsAtCompileTime == Eigen::Dynamic ? Eigen::Dynamic : int{Dim}>;
    Eigen::Map<Points, Eigen::Aligned16, Eigen::OuterStride<stride>>(points_, count_, Dim) =
        X.derived().template cast<double>();
  }

  /// False if the squares are not finite or too large or small for the closed forms.
  bool solve() {
    Scatter scatter = measure(mean);
    double trace = 0;
    SEPARA_UNROLL
    for (std::size_t j = 0; j < Dim; ++j) trace += scatter[j][j];
    if (!is_finite(trace) || trace > 1 / least_closed_form_trace) return false;
    if (trace < least_closed_form_trace && !is_one_point()) return false;
    decompose(scatter, axes_);
    if (variances[Dim - 1] < poorly_resolved * variances[0]) {
      variances[Dim - 2] < thin_strip_share* variances[0] ? look_again() : measure_thickness();
    }
    const double share = 1 / static_cast<double>(larger<Index>(count_ - 1, 1));
    SEPARA_UNROLL
    for (double& variance : variances) variance = larger(variance * share, 0.0);
    complete_rotation();
    return true;
  }

 private:
  using Pair = Eigen::Array2d;             ///< One coordinate of two points.
  using Scatter = std::array<Point, Dim>;  ///< Its lower triangle.
  static constexpr int stride = capacity + 2;

  double* coordinate(std::size_t j) { return points_ + j * stride; }

  bool is_one_point() {
    for (std::size_t j = 0; j < Dim; ++j) {
      if (std::count(coordinate(j), coordinate(j) + count_, *coordinate(j)) < count_) return false;
    }
    return true;
  }

  /// Sums from the first point, so that no offset enters a square.
  Scatter measure(Point& center) {
    Pair sums[Dim];
    Pair products[Dim][Dim];
    SEPARA_UNROLL
    for (std::size_t j = 0; j < Dim; ++j) {
      coordinate(j)[count_] = center[j] = *coordinate(j);  // Completes the last pair.
      sums[j] = Pair::Zero();
      SEPARA_UNROLL
      for (std::size_t k = 0; k <= j; ++k) products[j][k] = Pair::Zero();
    }
    for (Index i = 0; i < count_; i += 2) {
      Pair offsets[Dim];
      SEPARA_UNROLL
      for (std::size_t j = 0; j < Dim; ++j) {
        offsets[j] = Pair::MapAligned(coordinate(j) + i) - center[j];
        sums[j] += offsets[j];
        SEPARA_UNROLL
        for (std::size_t k = 0; k <= j; ++k) products[j][k] += offsets[j] * offsets[k];
      }
    }
    const double share = 1 / static_cast<double>(count_);
    Scatter scatter{};
    SEPARA_UNROLL
    for (std::size_t j = 0; j < Dim; ++j) {
      const double step = sums[j].sum() * share;
      center[j] += step;
      SEPARA_UNROLL
      for (std::size_t k = 0; k <= j; ++k) scatter[j][k] = products[j][k].sum() - step * sums[k].sum();
    }
    return scatter;
  }

  void decompose(const Scatter& s, std::array<Point, Dim>& vectors) {
    if constexpr (Dim == 2) {
      const Axes2x2 found = diagonalize(Entries2x2{s[0][0], s[1][0], s[1][1]});
      variances = {found.first, found.second};
      vectors = {{{found.cosine, found.sine}, {-found.sine, found.cosine}}};
    } else {
      const Axes3x3 found = diagonalize(Entries3x3{{s[0][0], s[1][1], s[2][2]}, {s[2][1], s[2][0], s[1][0]}});
      variances = found.values;
      vectors = found.vectors;
    }
  }

  /// How far points i and i + 1 lie beyond `origin` along an axis.
  Pair along(const Point& axis, const Point& origin, Index i) {
    Pair sum = Pair::Zero();
    SEPARA_UNROLL
    for (std::size_t k = 0; k < Dim; ++k) sum += axis[k] * (Pair::MapAligned(coordinate(k) + i) - origin[k]);
    return sum;
  }

  void measure_thickness() {
    Point first;
    for (std::size_t j = 0; j < Dim; ++j) first[j] = *coordinate(j);
    Pair sum = Pair::Zero();
    Pair squares = Pair::Zero();
    for (Index i = 0; i < count_; i += 2) {
      const Pair heights = along(axes_[Dim - 1], first, i);
      sum += heights;
      squares += heights * heights;
    }
    variances[Dim - 1] = squares.sum() - sum.sum() * sum.sum() / static_cast<double>(count_);
  }

  void look_again() {
    const std::array<Point, Dim> frame = axes_;
    Point center = mean;
    for (Index i = 0; i < count_; i += 2) {
      Pair turned[Dim];
      for (std::size_t j = 0; j < Dim; ++j) turned[j] = along(frame[j], center, i);
      for (std::size_t j = 0; j < Dim; ++j) Pair::MapAligned(coordinate(j) + i) = turned[j];
    }
    std::array<Point, Dim> corrections;
    decompose(measure(center), corrections);
    axes_ = {};
    for (std::size_t j = 0; j + 1 < Dim; ++j) {
      for (std::size_t k = 0; k < Dim; ++k) {
        for (std::size_t i = 0; i < Dim; ++i) axes_[j][i] += corrections[j][k] * frame[k][i];
      }
    }
  }

  /// Gives the leading axes their signs. They and the determinant fix the last.
  void complete_rotation() {
    using Column = VectorOf<double, Dim>;
    SEPARA_UNROLL
    for (std::size_t j = 0; j + 1 < Dim; ++j) orient_component(Column::Map(axes_[j].data()));
    const Point& u = axes_[0];
    if constexpr (Dim == 2) {
      axes_[1] = {0 - u[1], u[0]};
    } else {
      const Point& v = axes_[1];
      axes_[2] = {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]};
    }
    SEPARA_UNROLL
    for (std::size_t j = 0; j < Dim; ++j) {
      Column::Map(rotation.data() + j * Dim) = Column::Map(axes_[j].data());
    }
  }

  Index count_;
  std::array<Point, Dim> axes_;
  alignas(16) double points_[Dim * stride];
};

}  // namespace separa::detail
