// Closed forms for symmetric 2 x 2 matrices: eigenproblem, inverse and generalized eigenproblem.
//
//   const auto [values, vectors] = separa::eigen_2x2(separa::Sym2x2{2.0, 1.0, 2.0});  // values: 3, 1
//
// Each function also takes an Eigen matrix, of which it reads the lower triangle. The textbook formulas
// cancel or overflow on diagonal, graded, huge and tiny matrices. These do not.
#pragma once

#include <type_traits>

#include "separa/detail/linalg/closed_form.hpp"
#include "separa/detail/matrix.hpp"
#include "separa/error.hpp"

namespace separa {

/// The matrix [a b; b d].
template <class Scalar>
struct Sym2x2 {
  static_assert(std::is_same_v<Scalar, float> || std::is_same_v<Scalar, double>,
                "separa: a 2 x 2 matrix must hold float or double");
  Scalar a = 0;
  Scalar b = 0;
  Scalar d = 0;

  MatrixOf<Scalar, 2, 2> matrix() const {
    MatrixOf<Scalar, 2, 2> m;
    m(0, 0) = a;
    m(1, 0) = m(0, 1) = b;
    m(1, 1) = d;
    return m;
  }
};

template <class Scalar>
Sym2x2(Scalar, Scalar, Scalar) -> Sym2x2<Scalar>;

template <class Scalar>
struct Spectrum2x2 {
  VectorOf<Scalar, 2> values;      ///< Descending.
  MatrixOf<Scalar, 2, 2> vectors;  ///< One eigenvector a column.
};

namespace detail {

template <class Derived>
Sym2x2<typename Derived::Scalar> lower_triangle(const Eigen::MatrixBase<Derived>& m) {
  static_assert((Derived::RowsAtCompileTime == 2 || Derived::RowsAtCompileTime == Eigen::Dynamic) &&
                    (Derived::ColsAtCompileTime == 2 || Derived::ColsAtCompileTime == Eigen::Dynamic),
                "separa: the closed forms take a 2 x 2 matrix");
  if (m.rows() != 2 || m.cols() != 2) {
    fail(ErrorCode::size_mismatch, "the closed forms take a 2 x 2 matrix, not ", m.rows(), " x ", m.cols());
  }
  const auto& entries = m.eval();
  return {entries(0, 0), entries(1, 0), entries(1, 1)};
}

template <class Scalar>
Entries2x2 widened(const Sym2x2<Scalar>& m) {
  return {static_cast<double>(m.a), static_cast<double>(m.b), static_cast<double>(m.d)};
}

}  // namespace detail

/// Solves M v = lambda v. Both values have a small relative error, and the vectors form a rotation.
template <class Scalar>
inline Spectrum2x2<Scalar> eigen_2x2(const Sym2x2<Scalar>& m) {
  const detail::Axes2x2 axes = detail::diagonalize(detail::widened(m));
  Spectrum2x2<Scalar> result;
  result.values[0] = detail::representable<Scalar>(axes.first, "an eigenvalue");
  result.values[1] = detail::representable<Scalar>(axes.second, "an eigenvalue");
  result.vectors(0, 0) = result.vectors(1, 1) = static_cast<Scalar>(axes.cosine);
  result.vectors(1, 0) = static_cast<Scalar>(axes.sine);
  result.vectors(0, 1) = static_cast<Scalar>(-axes.sine);
  return result;
}

/// [d -b; -b a] / (ad - b^2), each entry with a small relative error. A determinant of zero is an error.
template <class Scalar>
Sym2x2<Scalar> inverse_2x2(const Sym2x2<Scalar>& m) {
  const detail::Entries2x2 wide = detail::widened(m);
  const detail::Unbounded determinant = detail::determinant(wide);
  if (determinant.fraction == 0) {
    detail::fail(ErrorCode::singular, "the matrix [", m.a, " ", m.b, "; ", m.b, " ", m.d,
                 "] is singular, so it has no inverse");
  }
  const auto divided = [&](double entry) {
    return detail::representable<Scalar>((detail::unbounded(entry) / determinant).value(), "the inverse");
  };
  return {divided(wide.d), divided(-wide.b), divided(wide.a)};
}

/// Solves M v = lambda W v for a positive definite W, with v' W v = 1.
template <class Scalar>
Spectrum2x2<Scalar> generalized_eigen_2x2(const Sym2x2<Scalar>& m, const Sym2x2<Scalar>& w) {
  const detail::Pencil2x2 pencil = detail::diagonalize(detail::widened(m), detail::widened(w));
  Spectrum2x2<Scalar> result;
  for (Index j = 0; j < 2; ++j) {
    result.values[j] = detail::representable<Scalar>(pencil.values[j], "an eigenvalue");
    result.vectors(0, j) = detail::representable<Scalar>(pencil.vectors[j][0], "an eigenvector");
    result.vectors(1, j) = detail::representable<Scalar>(pencil.vectors[j][1], "an eigenvector");
  }
  return result;
}

template <class Derived>
Spectrum2x2<typename Derived::Scalar> eigen_2x2(const Eigen::MatrixBase<Derived>& m) {
  return eigen_2x2(detail::lower_triangle(m));
}

template <class Derived>
MatrixOf<typename Derived::Scalar, 2, 2> inverse_2x2(const Eigen::MatrixBase<Derived>& m) {
  return inverse_2x2(detail::lower_triangle(m)).matrix();
}

template <class DerivedM, class DerivedW>
Spectrum2x2<typename DerivedM::Scalar> generalized_eigen_2x2(const Eigen::MatrixBase<DerivedM>& m,
                                                             const Eigen::MatrixBase<DerivedW>& w) {
  return generalized_eigen_2x2(detail::lower_triangle(m), detail::lower_triangle(w));
}

}  // namespace separa
