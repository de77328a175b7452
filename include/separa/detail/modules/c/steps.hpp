// Maps from a row to new features, as C. Each writes `void $_STEP(const input* x, work* z)`.
#pragma once

#include <algorithm>
#include <string>

#include "separa/detail/modules/c/source.hpp"
#include "separa/pipeline.hpp"

namespace separa::detail::c {

/// z = biases + coefficients' (x - center)
struct Affine {
  Vector center;
  Matrix coefficients;
  Vector biases;
};

template <class Model>
Affine projection_of(const Model& model) {
  const auto projection = Access::projection(model);
  return {vector_of({projection.center, projection.inputs}), projection.scaled_coefficients(),
          projection.biases != nullptr ? vector_of({projection.biases, projection.outputs})
                                       : filled(projection.outputs, 0)};
}

/// The columns end to end, each only as far as those of `shape` can be nonzero.
inline Vector without_zeros(const Matrix& matrix, const Factor& shape) {
  Index length = 0;
  for (Index j = 0; j < shape.size(); ++j) length += shape.height(j);
  Vector packed(length);
  double* next = packed.data();
  for (Index j = 0; j < shape.size(); ++j) next = std::copy_n(&matrix(0, j), shape.height(j), next);
  return packed;
}

inline void write_step(Source& out, const std::string& step, const Input& input, Affine map) {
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

template <class Scalar>
void write_step(Source& out, const std::string& step, const Input& input, const Pca<Scalar>& pca) {
  write_step(out, step, input, projection_of(pca));
}

inline void write_step(Source& out, const std::string& step, const Input& input, const Selection& selection) {
  out.code("\n");
  out.indices(step + "_features", selection.features());
  out.code(R"(
static inline void $_@step@(const @input@* x, @work@* z) {
  for (int k = 0; k < @outputs@; ++k) z[k] = (@work@)x[$_@step@_features[k]];
}
)",
           input.marks({{"step", step}, {"outputs", to_text(selection.features().size())}}));
}

/// It needs double, since the whitening magnifies rounding.
template <class Scalar>
void write_step(Source& out, const std::string& step, const Input& input, const KernelMap<Scalar>& map) {
  const Landmarks& landmarks = Access::fitted(map)->landmarks();
  const Factor whitening{landmark_whitener(landmarks.points), /*triangular=*/true};
  out.code("\n");
  out.list(step + "_mean", landmarks.mean);
  out.list(step + "_factors", landmarks.factors);
  out.columns(step + "_landmarks", landmarks.points);
  out.list(step + "_whitening", without_zeros(whitening.matrix, whitening));
  out.code(R"(
/* A Gaussian kernel with each landmark, times a triangular matrix whose rows stand end to end. */
static inline void $_@step@(const @input@* x, double* z) {
  const double* entry = $_@step@_whitening;
  double scaled[@inputs@];
  double kernel[@outputs@];
  for (int j = 0; j < @inputs@; ++j) scaled[j] = ((double)x[j] - $_@step@_mean[j]) * $_@step@_factors[j];
  for (int k = 0; k < @outputs@; ++k) {
    double squares = 0;
    for (int j = 0; j < @inputs@; ++j) {
      const double gap = scaled[j] - $_@step@_landmarks[k][j];
      squares += gap * gap;
    }
    kernel[k] = exp(-squares / 2);
    z[k] = 0;
    for (int m = 0; m <= k; ++m) z[k] += *entry++ * kernel[m];
  }
}
)",
           input.marks({{"step", step}, {"outputs", to_text(map.outputs())}}));
}

}  // namespace separa::detail::c
