// What each type of model puts into an exported header.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "separa/detail/modules/c/header.hpp"
#include "separa/detail/modules/c/linear_scores.hpp"
#include "separa/detail/modules/c/quadratic_scores.hpp"
#include "separa/fisher.hpp"
#include "separa/mda.hpp"
#include "separa/qda.hpp"

namespace separa::detail::c {

/// What a header's first lines must know of a model, and how to write the rest. It refers to the model.
struct Exporter {
  const char* kind;
  Index features;
  bool needs_double;
  std::function<void(Header&)> write;
};

template <class Model>
Exporter exporter_of(const Model& /*model*/) {
  static_assert(sizeof(Model) == 0, "separa: only fitted models can be exported as C");
  return {};
}

template <class Scalar, int Dim>
Exporter exporter_of(const Pca<Scalar, Dim>& pca) {
  return {"principal component analysis", pca.features(), false,
          [&pca](Header& header) { header.add_transform(projection_of(pca), pca.variances().size()); }};
}

template <class Label>
std::vector<std::string> names_of(const std::vector<Label>& classes) {
  std::vector<std::string> names;
  for (const Label& label : classes) names.push_back(to_text(label));
  return names;
}

/// `groups` are the classes, or their subclasses, of which `sizes` says how many each class has.
template <class Model, class Groups>
Exporter linear_exporter(const char* kind, const Model& model, const Groups& groups,
                         const std::vector<Index>& sizes = {}) {
  const LinearScores scores(*groups.estimate, groups.priors, groups.components);
  const auto write = [&model, &groups, scores, sizes](Header& header) {
    scores.write(header.out(), header.input());
    header.add_classes(names_of(model.classes()), groups.priors, sizes);
    // Classes with equal means have no directions.
    const Affine directions = projection_of(model);
    if (directions.biases.size() > 0) header.add_transform(directions, directions.biases.size());
  };
  return {kind, model.features(), scores.needs_double(), write};
}

template <class Scalar, class Label, int Dim>
Exporter exporter_of(const Fisher<Scalar, Label, Dim>& fisher) {
  return linear_exporter("Fisher's discriminant", fisher, Access::fitted(fisher));
}

template <class Scalar, class Label, int Dim>
Exporter exporter_of(const Lda<Scalar, Label, Dim>& lda) {
  return linear_exporter("linear discriminant analysis", lda, Access::fitted(lda));
}

template <class Scalar, class Label, int Dim>
Exporter exporter_of(const Mda<Scalar, Label, Dim>& mda) {
  return linear_exporter("mixture discriminant analysis", mda, Access::fitted(mda.subclass_model()),
                         mda.subclasses());
}

template <class Scalar, class Label, int Dim>
Exporter exporter_of(const Qda<Scalar, Label, Dim>& qda) {
  const QuadraticScores scores(*Access::fitted(qda).estimate);
  const auto write = [&qda, scores](Header& header) {
    scores.write(header.out(), header.input());
    header.add_classes(names_of(qda.classes()), Access::fitted(qda).priors, {});
  };
  return {"quadratic discriminant analysis", qda.features(), scores.needs_double(), write};
}

template <class Scalar>
bool has_kernel_map(const std::vector<Step<Scalar>>& steps) {
  return std::any_of(steps.begin(), steps.end(), [](const Step<Scalar>& step) {
    return std::holds_alternative<KernelMap<Scalar>>(step);
  });
}

/// Unless a classifier follows, the last step's outputs are the header's `transform`.
template <class Scalar>
void write_steps(Header& header, const std::vector<Step<Scalar>>& steps, bool classifier_follows) {
  for (const Step<Scalar>& step : steps) {
    require_width(header.input().size, inputs_of(step));
    const auto add = [&](const auto& map) {
      if (classifier_follows || &step != &steps.back()) return header.add_step(map, outputs_of(step));
      header.add_transform(map, outputs_of(step));
    };
    std::visit(add, step);
  }
}

template <class Scalar>
Exporter exporter_of(const std::vector<Step<Scalar>>& steps) {
  if (steps.empty()) fail(ErrorCode::invalid_option, "there are no steps to export");
  return {"a map to new features", inputs_of(steps.front()), has_kernel_map(steps),
          [steps](Header& header) { write_steps(header, steps, /*classifier_follows=*/false); }};
}

template <class Scalar = double>
Exporter exporter_of(const Selection& selection) {
  return exporter_of(std::vector<Step<Scalar>>{selection});
}

template <class Scalar>
Exporter exporter_of(const KernelMap<Scalar>& map) {
  return exporter_of(std::vector<Step<Scalar>>{map});
}

template <class Model>
Exporter exporter_of(const Pipeline<Model>& pipeline) {
  const Exporter classifier = exporter_of(pipeline.classifier());
  const auto write = [&pipeline, classifier](Header& header) {
    write_steps(header, pipeline.steps(), /*classifier_follows=*/true);
    classifier.write(header);
  };
  return {"a pipeline that ends in discriminant analysis", pipeline.features(),
          has_kernel_map(pipeline.steps()) || classifier.needs_double, write};
}

template <class Scalar, class Label>
Exporter exporter_of(const AnyClassifier<Scalar, Label>& any) {
  return any.visit([](const auto& model) { return exporter_of(model); });
}

}  // namespace separa::detail::c
