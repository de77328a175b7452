// A linear map of the features, seen in the model's own members, and its value at one row.
#pragma once

#include <algorithm>

#include "separa/detail/core/scoring/affine_map.hpp"
#include "separa/detail/core/scoring/observation.hpp"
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
};

/// Applies a projection to one row, in T. It holds all but the coefficients, which are too large to copy.
template <class T>
class RowProjector {
 public:
  RowProjector() = default;

  explicit RowProjector(const Projection<T>& map)
      : inputs_(map.inputs),
        outputs_(map.outputs),
        scaled_(map.input_scales != nullptr),
        terms_(2 * (inputs_ + outputs_) + kernel::ProjectRow<T>::group) {
    std::fill_n(terms_.data(), terms_.size(), T(0));
    const Scratch<double> rounding(inputs_);  // The biases make up for rounding the center to T.
    for (Index j = 0; j < inputs_; ++j) {
      const double scale = scaled_ ? map.input_scales[j] : 1;
      terms_(j) = checked_cast<T>(map.center[j]);
      terms_(inputs_ + j) = static_cast<T>(scale);
      rounding[j] = (static_cast<double>(terms_(j)) - map.center[j]) * scale;
    }
    for (Index k = 0; k < outputs_; ++k) {
      const double scale = map.output_scales != nullptr ? map.output_scales[k] : 1;
      const Eigen::Map<const VectorOf<T>> column(map.coefficients + k * inputs_, inputs_);
      double bias = map.biases != nullptr ? map.biases[k] : 0;
      if constexpr (sizeof(T) == 4)
        bias += scale * column.template cast<double>().dot(Eigen::Map<Vector>(rounding.data(), inputs_));
      terms_(2 * inputs_ + k) = static_cast<T>(scale);
      terms_(2 * inputs_ + outputs_ + k) = static_cast<T>(bias);
    }
  }

  Index inputs() const { return inputs_; }
  Index outputs() const { return outputs_; }

  /// Calls `visit(k, z_k)` for each output in turn.
  template <class Source, int Size, class Visit>
  SEPARA_INLINE void for_each_output(const T* coefficients, Observation<Source, Size> x,
                                     const Visit& visit) const {
    if constexpr (Size != Eigen::Dynamic && Size <= kernel::most_unrolled) {
      return unrolled<Size>(coefficients, x, visit);
    } else {
      static_assert(kernel::narrowest_register == 4);
      if (inputs_ <= 4 && Size == Eigen::Dynamic) {
        if (inputs_ == 2) return unrolled<2>(coefficients, x, visit);
        if (inputs_ == 3) return unrolled<3>(coefficients, x, visit);
        if (inputs_ == 4) return unrolled<4>(coefficients, x, visit);
        return unrolled<1>(coefficients, x, visit);
      }
      if constexpr (std::is_same_v<Source, T>) {
        if (x.stride == 1) return by_kernel(coefficients, x.data, visit);
      }
      by_copy(coefficients, x, visit);
    }
  }

 private:
  template <int Size, class Row, class Visit>
  SEPARA_INLINE void unrolled(const T* column, Row x, const Visit& visit) const {
    const T* terms = terms_.data();
    T u[Size];
    SEPARA_UNROLL
    for (Index j = 0; j < Size; ++j) u[j] = (x.template as<T>(j) - terms[j]) * terms[Size + j];
    for (Index k = 0; k < outputs_; ++k, column += Size) {
      T sum = u[0] * column[0];
      SEPARA_UNROLL
      for (Index j = 1; j < Size; ++j) sum += u[j] * column[j];
      visit(k, terms[2 * Size + k] * sum + terms[2 * Size + outputs_ + k]);
    }
  }

  template <class Visit>
  SEPARA_INLINE void by_kernel(const T* coefficients, const T* x, const Visit& visit) const {
    constexpr Index batch = 64;  // Outputs for each call of the kernel: enough to make the call negligible.
    const T* terms = terms_.data();
    T sums[batch];
    for (Index first = 0; first < outputs_; first += batch) {
      const Index count = smaller(batch, outputs_ - first);
      const T* gains = terms + 2 * inputs_ + first;
      kernel::run(kernel::ProjectRow<T>{x, terms, scaled_ ? terms + inputs_ : nullptr,
                                        coefficients + first * inputs_, gains, gains + outputs_, inputs_,
                                        count, sums});
      for (Index k = 0; k < count; ++k) visit(first + k, sums[k]);
    }
  }

  /// For a row with gaps, or of another type.
  template <class Row, class Visit>
  SEPARA_INLINE void by_copy(const T* coefficients, Row x, const Visit& visit) const {
    const RowScratch<T, Row::size> copy(inputs_);
    for (Index j = 0; j < inputs_; ++j) copy[j] = x.template as<T>(j);
    by_kernel(coefficients, copy.data(), visit);
  }

  Index inputs_ = 0;
  Index outputs_ = 0;
  bool scaled_ = false;
  VectorOf<T> terms_;  // The center, the input scales, the output scales and the biases.
};

}  // namespace separa::detail
