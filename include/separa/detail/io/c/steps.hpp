// Maps from a row to new features, as C. Each writes `void $_STEP(const input* x, work* z)`.
#pragma once

#include <string>
#include <vector>

#include "separa/detail/io/c/source.hpp"
#include "separa/detail/linalg/product.hpp"

namespace separa::detail::c {

/// z = biases + coefficients' (x - center)
struct Affine {
  Vector center;
  Matrix coefficients;
  Vector biases;
};

/// From a model's `Projection`.
template <class AnyProjection>
Affine affine_of(const AnyProjection& projection) {
  return {vector_of({projection.center, projection.inputs}), projection.scaled_coefficients(),
          projection.biases != nullptr ? vector_of({projection.biases, projection.outputs})
                                       : filled(projection.outputs, 0)};
}

inline void write_affine(Source& out, const std::string& step, const Input& input, Affine map) {
  // The biases make up for the center's rounding, so a large offset costs no digits.
  const Matrix center = out.rounded(matrix_of(view(map.center)));
  Matrix shift = center;
  add_scaled(shift, -1, map.center);
  add_scaled(map.biases, 1, inner(map.coefficients, shift));
  out.code("\n");
  out.list(step + "_center", center);
  out.columns(step + "_coefficients", map.coefficients);
  out.list(step + "_biases", map.biases);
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
           input.marks({{"step", step}, {"outputs", to_text(map.biases.size())}}));
}

}  // namespace separa::detail::c
