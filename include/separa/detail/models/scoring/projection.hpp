// A linear map of the features, seen in the model's own members.
#pragma once

#include "separa/detail/models/scoring/observation.hpp"
#include "separa/kernel/one_row.hpp"

namespace separa::detail {

/// z_k = biases_k + output_scales_k sum_j coefficients(j, k) input_scales_j (x_j - center_j). Null scales are
/// ones, and null biases zeros. It owns nothing.
template <class T>
struct Projection {
  const double* center;
  const T* coefficients;  ///< Column-major, `inputs` x `outputs`.
  Index inputs;
  Index outputs;
  const double* biases = nullptr;
  const double* input_scales = nullptr;
  const double* output_scales = nullptr;

  /// The coefficients with both scales multiplied in.
  Matrix scaled_coefficients() const {
    Matrix result = allocate(inputs, outputs);
    for (Index k = 0; k < outputs; ++k) {
      result.col(k) =
          Eigen::Map<const VectorOf<T>>(coefficients + k * inputs, inputs).template cast<double>();
      if (input_scales != nullptr) scale_each(result.col(k), {input_scales, inputs});
      if (output_scales != nullptr) scale_by(result.col(k), output_scales[k]);
    }
    return result;
  }

  /// Calls `visit(k, z_k)` for each output in turn.
  template <class Source, int Size, class Visit>
  SEPARA_INLINE void for_each_output(Observation<Source, Size> x, const Visit& visit) const {
    if constexpr (Size != Eigen::Dynamic && Size <= most_unrolled) {
      by_loops(x, Size, visit);
    } else if (inputs < kernel::narrowest_register) {
      by_loops(x, inputs, visit);
    } else {
      T sums[batch];
      for (Index first = 0; first < outputs; first += batch) {
        const Index count = std::min(batch, outputs - first);
        kernel::run(kernel::ProjectRow<Source, T>{x.data, x.stride, center, input_scales,
                                                  coefficients + first * inputs, inputs, count, sums});
        for (Index k = 0; k < count; ++k) visit(first + k, finish(first + k, sums[k]));
      }
    }
  }

 private:
  /// A centered row of up to this many features, known to the compiler, stays in registers.
  static constexpr int most_unrolled = 8;
  /// Outputs for each call of the kernel, which centers the row anew: enough to make that negligible.
  static constexpr Index batch = 64;

  template <class Source, int Size, class Visit>
  SEPARA_INLINE void by_loops(Observation<Source, Size> x, Index size, const Visit& visit) const {
    using Row = Eigen::Matrix<T, Size, 1, Eigen::ColMajor, Size == Eigen::Dynamic ? most_unrolled : Size, 1>;
    const Row u = Row::NullaryExpr(size, [&](Index j) {
      const double centered = x(j) - center[j];
      return static_cast<T>(input_scales != nullptr ? centered * input_scales[j] : centered);
    });
    for (Index k = 0; k < outputs; ++k) {
      visit(k, finish(k, Eigen::Map<const Row>(coefficients + k * size, size).dot(u)));
    }
  }

  SEPARA_INLINE double finish(Index k, T sum) const {
    auto z = static_cast<double>(sum);
    if (output_scales != nullptr) z *= output_scales[k];
    return biases != nullptr ? z + biases[k] : z;
  }
};

}  // namespace separa::detail
