// What bridge.cpp shares with the job_*.cpp files, each of which times calls for the job_*.py of its name.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace bridge {

/// A NumPy matrix, seen in place. A vector is one column. Strides count elements.
struct Array {
  const void* data;
  std::int64_t rows, columns, row_stride, column_stride, is_float;
};

using Arrays = std::vector<Array>;

template <class Scalar>
auto matrix_of(const Array& array) {
  using Stride = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  return Eigen::Map<const Eigen::MatrixX<Scalar>, 0, Stride>(static_cast<const Scalar*>(array.data),
                                                             array.rows, array.columns,
                                                             Stride(array.column_stride, array.row_stride));
}

/// A contiguous vector.
template <class Scalar>
auto vector_of(const Array& array) {
  return Eigen::Map<const Eigen::VectorX<Scalar>>(static_cast<const Scalar*>(array.data), array.rows);
}

/// Keeps the optimizer from dropping the work behind `value`.
template <class T>
void escape(const T& value) {
  __asm__ volatile("" : : "g"(&value) : "memory");
}

template <class Result>
Eigen::MatrixXd deliver(const Result& result, bool keep) {
  escape(result);
  return keep ? Eigen::MatrixXd(result.template cast<double>()) : Eigen::MatrixXd();
}

/// Makes the timed call. Only if `keep` is set does it go on to an answer that the peer's is compared with.
using Job = Eigen::MatrixXd (*)(const Arrays& arrays, bool keep);

inline std::map<std::string, Job>& jobs() {
  static std::map<std::string, Job> all;
  return all;
}

/// A constant of this type makes a job known by name.
struct Registration {
  Registration(const char* name, Job job) { jobs().emplace(name, job); }
};

}  // namespace bridge
