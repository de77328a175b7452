// The scores of Gaussian classes that each have their own covariance, as C.
#pragma once

#include <memory>

#include "separa/detail/core/covariance/without_rows.hpp"
#include "separa/detail/modules/c/steps.hpp"

namespace separa::detail::c {

/// score_k(x) = -(|T_k' (x - m_k)|^2 + log det C_k) / 2, without the prior.
class QuadraticScores {
 public:
  explicit QuadraticScores(const Estimate& estimate) : estimate_(estimate) {}

  /// Classes share huge distances along what separates others, and wide data's distances are sums of p terms.
  bool needs_double() const {
    return separators() > 0 || estimate_.report.separating_directions > 0 ||
           estimate_.pooled.wide() != nullptr;
  }

  /// Writes `void $_log_densities(const input* x, work* scores)`.
  void write(Source& out, const Input& input) const {
    const Matrix means = out.rounded(estimate_.means);
    Matrix remainders = estimate_.means;
    add_scaled(remainders, -1, means);
    Vector log_determinants(means.cols());
    Matrix gains(separators(), means.cols());
    for (Index k = 0; k < means.cols(); ++k) {
      log_determinants(k) = whitener(k).log_determinant - whitener(0).log_determinant;
      copy_to(gains.col(k), whitener(k).separating.gains);
    }
    const bool has_remainders = largest_magnitude(remainders) > 0;
    out.code("\n");
    out.columns("means", means);
    if (has_remainders) out.columns("mean_remainders", remainders);
    out.list("log_determinants", log_determinants);
    if (separators() > 0) {
      out.indices("separating_features", whitener(0).separating.features);
      out.columns("separating_gains", gains);
    }
    if (whitener(0).woodbury() != nullptr) {
      write_woodbury(out, input);
    } else {
      write_factors(out, input);
    }
    const char* separation = R"(
    for (int s = 0; s < @separators@; ++s) {
      const @work@ z = $_separating_gains[k][s] * u[$_separating_features[s]];
      sum += z * z;
    })";
    out.code(R"(
static inline void $_log_densities(const @input@* x, @work@* scores) {
  for (int k = 0; k < @classes@; ++k) {
    @work@ u[@inputs@];
    @work@ sum = $_log_determinants[k];
    for (int j = 0; j < @inputs@; ++j) u[j] = (@work@)x[j] - $_means[k][j]@remainder@;@separation@
    scores[k] = -(sum + $_squared_distance(u, k)) / 2;
  }
}
)",
             input.marks({{"separation", separators() > 0 ? separation : ""},
                          {"separators", to_text(separators())},
                          {"remainder", has_remainders ? " - $_mean_remainders[k][j]" : ""},
                          {"classes", to_text(means.cols())}}));
  }

 private:
  const Whitener& whitener(Index k) const { return at(estimate_.classes, k); }
  Index classes() const { return size_of(estimate_.classes); }
  Index separators() const { return whitener(0).separating.size(); }

  void write_factors(Source& out, const Input& input) const {
    const Factor* shape = whitener(0).factor();  // A triangular one only if all are.
    for (const Whitener& own : estimate_.classes) {
      if (!own.factor()->triangular) shape = own.factor();
    }
    Matrix packed;
    for (Index k = 0; k < classes(); ++k) {
      const Vector own = without_zeros(whitener(k).factor()->matrix, *shape);
      packed.resize(own.size(), classes());
      copy_to(packed.col(k), own);
    }
    out.columns("whitening", packed);
    out.code(R"(
/* Each class's table holds the rows of its whitening matrix end to end, without their trailing zeros. */
static inline @work@ $_squared_distance(const @work@* u, int k) {
  const @work@* entry = $_whitening[k];
  @work@ sum = 0;
  for (int i = 0; i < @rank@; ++i) {
    @work@ z = 0;
    for (int j = 0; j < @length@; ++j) z += *entry++ * u[j];
    sum += z * z;
  }
  return sum;
}
)",
             {{"rank", to_text(shape->size())},
              {"length", shape->triangular ? "i + " + to_text(shape->height(0)) : to_text(input.size)}});
  }

  /// In the terms of covariance/woodbury.hpp, with principal axes in place of the training rows.
  void write_woodbury(Source& out, const Input& input) const {
    const ResidualAxes principal = residual_axes(estimate_);
    const auto axes = std::make_shared<const DenseResiduals>(std::make_shared<const Matrix>(principal.axes));
    const Index count = axes->count();
    Matrix scales(input.size, classes());
    Matrix roots(count, classes());
    Matrix inverses(count, count * classes());
    Vector shrinkages(classes());
    for (Index k = 0; k < classes(); ++k) {
      const Woodbury& own = *whitener(k).woodbury();
      const WideCovariance covariance{axes, principal.roots(own.covariance), own.covariance.shrinkage};
      copy_to(scales.col(k), own.scale);
      copy_to(roots.col(k), covariance.shrunk_roots());
      copy_to(column_range(inverses, k * count, count),
              gram(view(woodbury_of_axes(covariance, own.scale).factor)));
      shrinkages(k) = covariance.shrinkage;
    }
    out.columns("axes", principal.axes);
    out.columns("axis_weights", roots);
    out.columns("scales", scales);
    out.columns("ridge_inverses", inverses);
    out.list("shrinkages", shrinkages);
    out.code(R"(
/* By Woodbury's identity: the cost of a ridge regression of u on the weighted axes. It overwrites u. */
static inline double $_squared_distance(double* u, int k) {
  const double* scale = $_scales[k];
  double products[@axes@];
  double sum = 0;
  for (int i = 0; i < @axes@; ++i) {
    products[i] = 0;
    for (int j = 0; j < @inputs@; ++j) products[i] += $_axes[i][j] * scale[j] * (u[j] * scale[j]);
    products[i] *= $_axis_weights[k][i];
  }
  for (int i = 0; i < @axes@; ++i) {
    double y = 0;
    for (int m = 0; m < @axes@; ++m) y += $_ridge_inverses[k * @axes@ + i][m] * products[m];
    for (int j = 0; j < @inputs@; ++j) u[j] -= y * $_axis_weights[k][i] * $_axes[i][j];
    sum += y * y;
  }
  for (int j = 0; j < @inputs@; ++j) sum += u[j] * scale[j] * (u[j] * scale[j]) / $_shrinkages[k];
  return sum;
}
)",
             input.marks({{"axes", to_text(count)}}));
  }

  const Estimate& estimate_;
};

}  // namespace separa::detail::c
