// An affine map, and the same as C.
#pragma once

#include <string>
#include <utility>

#include "separa/detail/access.hpp"
#include "separa/detail/linalg/product.hpp"
#include "separa/detail/modules/c/source.hpp"

namespace separa::detail::c {

/// z = biases + coefficients' (x - center)
struct Affine {
  Vector center;
  Matrix coefficients;
  Vector biases;

  /// Of points that are columns.
  Matrix apply(const Matrix& points) const {
    return columns_about(inner(coefficients, columns_about(points, center)), -biases);
  }

  /// This map and then the next, as one. It keeps this center, so a large offset costs no digits.
  Affine then(const Affine& next) const {
    return {center, multiply(coefficients, next.coefficients),
            vector_of(next.apply(matrix_of(view(biases))))};
  }

  /// Writes `void $_STEP(const input* x, work* z)`.
  void write(Source& out, const std::string& step, const Input& input) const {
    // The biases make up for the center's rounding.
    const Matrix rounded = out.rounded(matrix_of(view(center)));
    out.code("\n");
    out.list(step + "_center", rounded);
    out.columns(step + "_coefficients", coefficients);
    out.list(step + "_biases", apply(rounded));
    out.code(R"(
static inline void $_@step@(const @input@* x, @work@* z) {
  for (int k = 0; k < @outputs@; ++k) {
    @work@ sum = 0;
    for (int j = 0; j < @inputs@; ++j) {
      sum += $_@step@_coefficients[k][j] * ((@work@)x[j] - $_@step@_center[j]);
    }
    z[k] = sum + $_@step@_biases[k];
  }
}
)",
             input.marks({{"step", step}, {"outputs", to_text(biases.size())}}));
  }
};

/// The map that a model's `transform` applies.
template <class Model>
Affine projection_of(const Model& model) {
  const auto projection = Access::projection(model);
  return {vector_of({projection.center, projection.inputs}), projection.scaled_coefficients(),
          projection.biases != nullptr ? vector_of({projection.biases, projection.outputs})
                                       : filled(projection.outputs, 0)};
}

}  // namespace separa::detail::c
