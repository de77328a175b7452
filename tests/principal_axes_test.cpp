#include "separa/principal_axes.hpp"

#include <Eigen/LU>
#include <array>
#include <cmath>
#include <limits>

#include "support/catch.hpp"
#include "support/spectra.hpp"

namespace principal_axes_test {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using separa::principal_axes;
using support::largest_entry;
using Axes = separa::PrincipalAxes<double>;

/// The sizes on either side of the path that stays on the stack.
constexpr Index counts[] = {30, 255, 1500};

/// Points whose sample deviations along the columns of `frame` are exactly `deviations`.
MatrixXd cloud(Index count, const VectorXd& deviations, const MatrixXd& frame, unsigned seed) {
  MatrixXd scores = support::uniform_matrix(count, deviations.size(), seed);
  for (Index j = 0; j < scores.cols(); ++j) {
    scores.col(j).array() -= scores.col(j).mean();
    for (Index k = 0; k < j; ++k) scores.col(j) -= scores.col(k).dot(scores.col(j)) * scores.col(k);
    scores.col(j).normalize();
  }
  scores *= (deviations * std::sqrt(static_cast<double>(count - 1))).asDiagonal();
  return scores * frame.transpose();
}

double angle(const VectorXd& u, const VectorXd& v) { return (u - u.dot(v) * v).norm(); }

/// Checks all that the definition says.
Axes check_axes(const MatrixXd& X) {
  INFO(X.rows() << " x " << X.cols());
  Axes axes = principal_axes(X);
  const MatrixXd rotation = axes.rotation;
  CHECK(support::orthogonality_error(rotation) <= 1e-14);
  CHECK(rotation.determinant() > 0);
  CHECK(largest_entry(axes.mean - X.colwise().mean().transpose()) <= 1e-13 * largest_entry(X));
  MatrixXd centered = X.rowwise() - X.row(0);
  centered.rowwise() -= centered.colwise().mean().eval();
  const MatrixXd scores = centered * rotation;
  const MatrixXd covariance =
      scores.transpose() * scores / static_cast<double>(std::max<Index>(X.rows() - 1, 1));
  CHECK(largest_entry(covariance - MatrixXd(axes.variances.asDiagonal())) <= 1e-13 * axes.variances[0]);
  CHECK(axes.variances.minCoeff() >= 0);
  for (Index j = 0; j + 1 < X.cols(); ++j) {
    CHECK(axes.variances[j] >= axes.variances[j + 1]);
    CHECK(rotation.col(j).maxCoeff() >= -rotation.col(j).minCoeff() - 1e-8);
  }
  return axes;
}

TEST_CASE("principal axes are a rotation that decorrelates the points", "[principal_axes]") {
  for (const Index dimension : {1, 2, 3, 4, 40}) {
    for (const Index count : {1, 2, 3, 4, 31, 256, 257})
      check_axes(support::uniform_matrix(count, dimension, 1));
  }
}

TEST_CASE("principal axes hold for balls, discs, needles and everything near them", "[principal_axes]") {
  const double sizes[] = {1, 1 - 1e-15, 1 - 1e-8, 0.7, 1e-3, 1e-9, 0};
  unsigned seed = 0;
  for (const double second : sizes) {
    for (const double third : sizes) {
      const VectorXd deviations = Eigen::Vector3d(1, second, second * third);
      INFO(deviations.transpose());
      for (int turn = 0; turn < 5; ++turn, ++seed) {
        const MatrixXd frame =
            turn == 0 ? MatrixXd::Identity(3, 3) : support::orthonormal_columns(3, 3, seed);
        const Axes axes = check_axes(cloud(30, deviations, frame, seed));
        CHECK(largest_entry(axes.variances.cwiseSqrt() - deviations) <= 1e-11);
      }
    }
  }
}

TEST_CASE("a narrow strip has an accurate normal and thickness", "[principal_axes]") {
  const MatrixXd frame = support::orthonormal_columns(3, 3, 2);
  for (const Index count : counts) {
    for (const double width : {1.0, 1e-4, 1e-9}) {
      for (const double thickness : {0.0, 1e-12}) {
        INFO(count << " points, " << width << " by " << thickness);
        const Axes axes = check_axes(cloud(count, Eigen::Vector3d(1, width, thickness), frame, 3));
        CHECK(angle(axes.rotation.col(2), frame.col(2)) <= 1e-15 / width);
        CHECK_THAT(std::sqrt(axes.variances[2]), WithinAbs(thickness, 1e-15));
      }
    }
  }
}

TEST_CASE("an exact plane keeps its normal at a huge offset, in float too", "[principal_axes]") {
  const VectorXd normal = Eigen::Vector3d(2, -3, -1).normalized();
  for (const Index count : counts) {
    MatrixXd X = (support::uniform_matrix(count, 3, 4) * 100).array().round();
    X.col(2) = 2 * X.col(0) - 3 * X.col(1);
#ifndef __FAST_MATH__  // There an offset costs epsilon times its size.
    CHECK(angle(check_axes(X.array() + 1e15).rotation.col(2), normal) <= 1e-15);
#endif
    const Eigen::Matrix<float, Eigen::Dynamic, 3, Eigen::RowMajor> points = (X.array() + 1e7).cast<float>();
    const separa::PrincipalAxes<float, 3> axes = principal_axes(points);
    CHECK(angle(axes.rotation.col(2).cast<double>(), normal) <= 1e-7);
    CHECK(axes.variances[2] <= 1e-20F * axes.variances[0]);
  }
}

TEST_CASE("principal axes do not depend on the scale", "[principal_axes]") {
  const MatrixXd X = support::uniform_matrix(30, 3, 5);
  const Axes expected = principal_axes(X);
  for (const double scale : {1e-300, 1e-160, 1e-100, 1e100, 1e150}) {
    const Axes axes = principal_axes(MatrixXd(X * scale));
    CHECK(largest_entry(axes.rotation - expected.rotation) <= 1e-13);
    CHECK_THAT(axes.variances[0],
               WithinAbs(expected.variances[0] * scale * scale, 1e-13 * scale * scale + 1e-322));
  }
}

TEST_CASE("identical points have their own position and no variance", "[principal_axes]") {
  for (const Index dimension : {2, 3, 5}) {
    for (const Index count : {1, 7, 300}) {
      const Axes axes = principal_axes(MatrixXd(MatrixXd::Constant(count, dimension, 0.1)));
      CHECK(axes.mean == VectorXd::Constant(dimension, 0.1));
      CHECK(axes.variances == VectorXd::Zero(dimension));
      CHECK(axes.rotation == MatrixXd::Identity(dimension, dimension));
    }
  }
}

TEST_CASE("principal axes take any expression", "[principal_axes]") {
  const MatrixXd X = support::uniform_matrix(5, 3, 6);
  const Axes expected = principal_axes(X);
  const Eigen::Matrix3Xd columns = X.transpose();
  CHECK(principal_axes(columns.transpose()).rotation == expected.rotation);
  const std::array<int, 5> neighbors = {4, 2, 0, 1, 3};
  const auto chosen = principal_axes(X(neighbors, Eigen::seqN(0, Eigen::fix<3>)).array() + 1);
  CHECK(largest_entry(chosen.rotation - expected.rotation) <= 1e-13);
}

TEST_CASE("principal axes name what is wrong with the points", "[principal_axes]") {
  for (const Index count : counts) {
    MatrixXd X = support::uniform_matrix(count, 3, 7);
    CHECK_THROWS_WITH(principal_axes(MatrixXd(X * 1e200)), ContainsSubstring("overflows"));
    X(17, 2) = std::numeric_limits<double>::quiet_NaN();
    CHECK_THROWS_WITH(principal_axes(X), ContainsSubstring("row 17, column 2"));
    X(0, 1) = std::numeric_limits<double>::infinity();
    CHECK_THROWS_WITH(principal_axes(X), ContainsSubstring("row 0, column 1"));
  }
  CHECK_THROWS_WITH(principal_axes(MatrixXd(0, 3)), ContainsSubstring("no rows"));
  CHECK_THROWS_WITH(principal_axes(MatrixXd(3, 0)), ContainsSubstring("no columns"));
}

}  // namespace principal_axes_test
