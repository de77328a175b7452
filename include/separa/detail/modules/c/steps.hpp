// The maps that a header applies to a row, one after another.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "separa/detail/modules/c/affine.hpp"
#include "separa/pipeline.hpp"

namespace separa::detail::c {

/// Where the values of each feature lie.
struct Range {
  Vector center;
  Vector spread;
};

class Stage {
 public:
  Stage() = default;
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  virtual ~Stage() = default;

  virtual Index inputs() const = 0;
  virtual Index outputs() const = 0;
  /// That of its inputs, given that of its outputs.
  virtual Range range(const Range& of_outputs) const = 0;
  /// Of points that are columns.
  virtual Matrix apply(const Matrix& points) const = 0;
  /// This stage and then an affine map, as one. It is empty if this stage is not linear.
  virtual std::optional<Affine> then(const Affine& /*next*/) const { return {}; }
  virtual bool only_selects() const { return false; }
  virtual bool needs_double() const { return false; }
  /// Writes `void $_STEP(const input* x, work* z)`.
  virtual void write(Source& out, const std::string& step, const Input& input) const = 0;
};

using Stages = std::vector<std::shared_ptr<const Stage>>;

class AffineStage final : public Stage {
 public:
  AffineStage(Affine map, Vector spread) : map_(std::move(map)), spread_(std::move(spread)) {}

  Index inputs() const override { return map_.center.size(); }
  Index outputs() const override { return map_.biases.size(); }
  Range range(const Range& /*of_outputs*/) const override { return {map_.center, spread_}; }
  Matrix apply(const Matrix& points) const override { return map_.apply(points); }
  std::optional<Affine> then(const Affine& next) const override { return map_.then(next); }
  void write(Source& out, const std::string& step, const Input& input) const override {
    map_.write(out, step, input);
  }

 private:
  Affine map_;
  Vector spread_;
};

class SelectionStage final : public Stage {
 public:
  explicit SelectionStage(const Selection& selection)
      : inputs_(selection.input_features()), features_(selection.features()) {}

  Index inputs() const override { return inputs_; }
  Index outputs() const override { return size_of(features_); }
  Range range(const Range& of_outputs) const override {
    return {in_place(of_outputs.center), in_place(of_outputs.spread)};
  }
  Matrix apply(const Matrix& points) const override { return select_rows(view(points), features_); }
  bool only_selects() const override { return true; }

  std::optional<Affine> then(const Affine& next) const override {
    Affine both{in_place(next.center), Matrix(inputs_, next.biases.size()), next.biases};
    for (Index k = 0; k < next.biases.size(); ++k) {
      copy_to(both.coefficients.col(k), in_place(next.coefficients.col(k)));
    }
    return both;
  }

  void write(Source& out, const std::string& step, const Input& input) const override {
    out.code("\n");
    out.indices(step + "_features", features_);
    out.code(R"(
static inline void $_@step@(const @input@* x, @work@* z) {
  for (int k = 0; k < @outputs@; ++k) z[k] = (@work@)x[$_@step@_features[k]];
}
)",
             input.marks({{"step", step}, {"outputs", to_text(outputs())}}));
  }

 private:
  /// A value for each selected feature, among zeros for the others.
  Vector in_place(Span<const double> selected) const {
    Vector all = filled(inputs_, 0);
    for (Index k = 0; k < selected.size; ++k) all(at(features_, k)) = selected.data[k];
    return all;
  }

  Index inputs_;
  std::vector<Index> features_;
};

/// The columns end to end, each only as far as those of `shape` can be nonzero.
inline Vector without_zeros(const Matrix& matrix, const Factor& shape) {
  Index length = 0;
  for (Index j = 0; j < shape.size(); ++j) length += shape.height(j);
  Vector packed(length);
  double* next = packed.data();
  for (Index j = 0; j < shape.size(); ++j) next = std::copy_n(&matrix(0, j), shape.height(j), next);
  return packed;
}

template <class Scalar>
class KernelStage final : public Stage {
 public:
  explicit KernelStage(KernelMap<Scalar> map) : map_(std::move(map)) {}

  Index inputs() const override { return map_.features(); }
  Index outputs() const override { return map_.outputs(); }
  Range range(const Range& /*of_outputs*/) const override {
    return {landmarks().mean, reciprocals(landmarks().factors)};
  }
  Matrix apply(const Matrix& points) const override {
    return Access::fitted(map_)->template map_rows<double>(view(points).transposed()).transpose();
  }
  /// The whitening magnifies rounding.
  bool needs_double() const override { return true; }

  void write(Source& out, const std::string& step, const Input& input) const override {
    const Factor whitening{landmark_whitener(landmarks().points), /*triangular=*/true};
    out.code("\n");
    out.list(step + "_mean", landmarks().mean);
    out.list(step + "_factors", landmarks().factors);
    out.columns(step + "_landmarks", landmarks().points);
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
             input.marks({{"step", step}, {"outputs", to_text(outputs())}}));
  }

 private:
  const Landmarks& landmarks() const { return Access::fitted(map_)->landmarks(); }

  KernelMap<Scalar> map_;
};

/// The standard deviation that the components give each feature.
template <class T>
Vector feature_deviations(const Principal<T>& pca) {
  Vector deviations =
      square_roots(weighted_sum(pca.components.template cast<double>().cwiseAbs2(), pca.variances));
  scale_each(deviations, pca.scale);
  return deviations;
}

template <class Scalar>
std::shared_ptr<const Stage> stage_of(const Step<Scalar>& step) {
  if (const auto* pca = std::get_if<Pca<Scalar>>(&step)) {
    return std::make_shared<AffineStage>(projection_of(*pca), feature_deviations(Access::fitted(*pca)));
  }
  if (const auto* selection = std::get_if<Selection>(&step))
    return std::make_shared<SelectionStage>(*selection);
  return std::make_shared<KernelStage<Scalar>>(*std::get_if<KernelMap<Scalar>>(&step));
}

/// Takes the linear stages off the end, and puts them into the map that follows them. That leaves one table,
/// which is smaller than any of theirs. A selection that comes first stays, since it makes the table shorter.
inline void fold(Stages& stages, Affine& last) {
  Affine folded = last;
  for (Index s = size_of(stages) - 1; s >= 0; --s) {
    const auto is_selection = [](const auto& stage) { return stage->only_selects(); };
    if (std::all_of(stages.begin(), stages.begin() + s + 1, is_selection)) return;
    std::optional<Affine> longer = at(stages, s)->then(folded);
    if (!longer) return;
    folded = std::move(*longer);
    if (at(stages, s)->only_selects()) continue;
    last = folded;
    stages.resize(static_cast<std::size_t>(s));
  }
}

}  // namespace separa::detail::c
