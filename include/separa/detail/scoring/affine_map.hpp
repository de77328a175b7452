// A model's coefficients in its own scalar type, packed for the product kernel.
#pragma once

#include <algorithm>

#include "separa/detail/scoring/row_block.hpp"

namespace separa::detail {

/// A model's value in its own scalar type, which must be able to hold it.
template <class T>
T narrow(double value) {
  const auto result = static_cast<T>(value);
  if (!is_finite(result)) {
    fail(ErrorCode::out_of_range, "the model holds the value ", value, ", which overflows a ",
         sizeof(T) == 4 ? "float; rescale the data or use double" : "double; rescale the data");
  }
  return result;
}

template <class Result, class Source>
Result narrow_all(const Source& source) {
  Result result;
  result.resize(source.rows(), source.cols());
  for (Index j = 0; j < source.cols(); ++j) {
    for (Index i = 0; i < source.rows(); ++i) result(i, j) = narrow<typename Result::Scalar>(source(i, j));
  }
  return result;
}

/// y_k = bias(k) + sum_j coefficient(j, k) (x_j - center_j). Centering first keeps the digits of offset data.
template <class T>
class AffineMap {
 public:
  AffineMap() = default;

  /// `triangular` promises that coefficient(j, k) is 0 for j > k + inputs - outputs.
  template <class Coefficient, class Bias>
  AffineMap(const Vector& center, Index outputs, const Coefficient& coefficient, const Bias& bias,
            bool triangular = false)
      : center_(narrow_all<VectorOf<T>>(center)), outputs_(outputs), triangular_(triangular) {
    const Index inputs = center.size();
    packed_ = allocate<VectorOf<T>>(kernel::Panels<T>::size_for(outputs, inputs + 1), 1);
    std::fill_n(packed_.data(), packed_.size(), T(0));
    const kernel::Panels<T> panels{packed_.data(), kernel::Panels<T>::stride_for(inputs + 1)};
    for (Index k = 0; k < outputs; ++k) {
      double constant = bias(k);
      for (Index j = 0; j < (triangular ? k + 1 + inputs - outputs : inputs); ++j) {
        const double value = coefficient(j, k);
        *panels.address(k, j + 1) = narrow<T>(value);
        if constexpr (sizeof(T) == 4) constant += value * (static_cast<double>(center_(j)) - center(j));
      }
      *panels.address(k, 0) = narrow<T>(constant);
    }
  }

  const VectorOf<T>& center() const { return center_; }

  /// Maps the first `rows` rows of a block that is packed about this map's center.
  template <class Block>
  void apply(Block& block, Index rows, T* out, Index stride, Store mode = Store::assign, T alpha = 1) const {
    const Index depth = center_.size() + 1;
    const kernel::Panels<const T> panels{packed_.data(), kernel::Panels<T>::stride_for(depth)};
    run_product<T, T>({block.panels(), panels, rows, outputs_, depth, out, stride, mode,
                       triangular_ ? Shape::lower_b : Shape::full, alpha, block.next()});
  }

  /// Maps every row of X.
  template <class Result = MatrixOf<T>, class Source>
  Result map_rows(View<Source> X) const {
    require_width(X.rows, X.cols, center_.size());
    auto result = allocate<Result>(X.rows, outputs_);
    for_each_block<T>(X, 0, X.cols * outputs_, [&](RowBlock<T, Source>& block, T*) {
      T* out = outputs_ > 0 ? result.data() + block.first() : nullptr;
      block.pack(center_);
      apply(block, block.count(), out, X.rows);
      block.require_finite_results(out, outputs_, X.rows);
    });
    return result;
  }

 private:
  VectorOf<T> center_;
  VectorOf<T> packed_;  // Panels of [bias, coefficients'].
  Index outputs_ = 0;
  bool triangular_ = false;
};

}  // namespace separa::detail
