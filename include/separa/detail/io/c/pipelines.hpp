// What selections, kernel maps and pipelines put into an exported header.
#pragma once

#include <algorithm>
#include <string>
#include <variant>
#include <vector>

#include "separa/detail/io/c/models.hpp"
#include "separa/pipeline.hpp"

namespace separa::detail::c {

template <class Scalar>
void write_step(Source& out, const std::string& step, const Input& input, const Pca<Scalar>& pca) {
  write_affine(out, step, input, affine_of(Access::projection(pca)));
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

/// Steps with no classifier. The last one's outputs are the header's `transform`.
template <class Scalar>
struct Exporter<std::vector<Step<Scalar>>> {
  static constexpr const char* kind = "a map to new features";
  std::vector<Step<Scalar>> steps;

  Index features() const {
    if (steps.empty()) fail(ErrorCode::invalid_option, "there are no steps to export");
    return inputs_of(steps.front());
  }
  bool needs_double() const {
    return std::any_of(steps.begin(), steps.end(), [](const Step<Scalar>& step) {
      return std::holds_alternative<KernelMap<Scalar>>(step);
    });
  }

  void write(Header& header, bool classifier_follows = false) const {
    for (const Step<Scalar>& step : steps) {
      require_width(header.input().size, inputs_of(step));
      const auto write_own = [&step](Source& out, const std::string& name, const Input& input) {
        std::visit([&](const auto& own) { write_step(out, name, input, own); }, step);
      };
      if (classifier_follows || &step != &steps.back()) {
        header.add_step(outputs_of(step), write_own);
      } else {
        header.add_transform(outputs_of(step), write_own);
      }
    }
  }
};

template <>
struct Exporter<Selection> : Exporter<std::vector<Step<double>>> {
  explicit Exporter(const Selection& selection) : Exporter<std::vector<Step<double>>>{{selection}} {}
};

template <class Scalar>
struct Exporter<KernelMap<Scalar>> : Exporter<std::vector<Step<Scalar>>> {
  explicit Exporter(const KernelMap<Scalar>& map) : Exporter<std::vector<Step<Scalar>>>{{map}} {}
};

template <class Model>
struct Exporter<Pipeline<Model>> {
  static constexpr const char* kind = "a pipeline that ends in discriminant analysis";
  const Pipeline<Model>& pipeline;
  Exporter<std::vector<typename Pipeline<Model>::Step>> steps{pipeline.steps()};
  Exporter<Model> classifier{pipeline.classifier()};

  Index features() const { return pipeline.features(); }
  bool needs_double() const { return steps.needs_double() || classifier.needs_double(); }
  void write(Header& header) const {
    steps.write(header, /*classifier_follows=*/true);
    classifier.write(header);
  }
};

}  // namespace separa::detail::c
