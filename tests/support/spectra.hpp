// Matrices with known spectra, for the tests of the numerical core.
#pragma once

#include <Eigen/Core>
#include <random>

#include "separa/kernel/dispatch.hpp"
#include "support/catch.hpp"

namespace support {

/// Entries in [-1, 1), the same with every standard library and default storage order.
inline Eigen::MatrixXd uniform_matrix(Eigen::Index rows, Eigen::Index cols, unsigned seed) {
  std::mt19937_64 engine(seed);
  Eigen::MatrixXd m(rows, cols);
  for (Eigen::Index j = 0; j < cols; ++j) {
    for (Eigen::Index i = 0; i < rows; ++i) m(i, j) = static_cast<double>(engine() >> 11U) * 0x1p-52 - 1;
  }
  return m;
}

/// Random orthonormal columns, by Gram-Schmidt done twice.
inline Eigen::MatrixXd orthonormal_columns(Eigen::Index rows, Eigen::Index cols, unsigned seed) {
  Eigen::MatrixXd q = uniform_matrix(rows, cols, seed);
  for (Eigen::Index j = 0; j < cols; ++j) {
    for (int pass = 0; pass < 2; ++pass) q.col(j) -= q.leftCols(j) * (q.leftCols(j).transpose() * q.col(j));
    q.col(j).normalize();
  }
  return q;
}

/// The largest magnitude; NaN if there is one.
inline double largest_entry(const Eigen::MatrixXd& m) {
  return m.size() == 0 ? 0 : m.cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
}

inline double orthogonality_error(const Eigen::MatrixXd& q) {
  return largest_entry(q.transpose() * q - Eigen::MatrixXd::Identity(q.cols(), q.cols()));
}

/// Runs a check once on each kernel path that this processor has.
template <class Check>
void on_each_path(const Check& check) {
  using separa::kernel::Path;
  struct Restore {
    Path path = separa::kernel::active_path();
    ~Restore() { separa::kernel::force_path(path); }
  } const restore;
  for (const Path path : {Path::avx512, Path::avx2, Path::baseline, Path::portable}) {
    if (!separa::kernel::force_path(path)) continue;
    INFO("kernel path " << separa::kernel::name(path));
    check();
  }
}

}  // namespace support
