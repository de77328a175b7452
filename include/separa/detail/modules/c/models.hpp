// What each type of model puts into an exported header.
#pragma once

#include <cmath>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "separa/any_classifier.hpp"
#include "separa/detail/modules/c/exporter.hpp"
#include "separa/detail/modules/c/linear_scores.hpp"
#include "separa/detail/modules/c/quadratic_scores.hpp"
#include "separa/detail/modules/c/strangers.hpp"
#include "separa/fisher.hpp"
#include "separa/mda.hpp"
#include "separa/qda.hpp"

namespace separa::detail::c {

template <class Model>
Exporter exporter_of(const Model& /*model*/, const ExportOptions& /*options*/) {
  static_assert(sizeof(Model) == 0, "separa: only fitted models can be exported as C");
  return {};
}

template <class Scalar, int Dim>
Exporter exporter_of(const Pca<Scalar, Dim>& pca, const ExportOptions& options) {
  const Principal<Scalar>& fitted = Access::fitted(pca);
  const bool distances = wants_t2_q(options);
  const Affine projection = projection_of(pca);
  const auto effect = [&fitted, projection, distances](const Matrix& changes) {
    Matrix scores = inner(projection.coefficients, changes);
    if (!fitted.whiten) scores = scale_rows(scores, reciprocals(square_roots(fitted.variances)));
    if (!distances || scores.rows() == changes.rows()) return squared_norm(scores);
    const double mean_q =
        larger(fitted.total_variance - fitted.variances.sum(), epsilon<Scalar> * fitted.total_variance);
    return squared_norm(scores) + squared_norm(scale_rows(changes, reciprocals(fitted.scale))) / mean_q;
  };
  const auto write = [&fitted, &options, distances](Header& header) {
    header.add_transform();
    if (distances) add_t2_q(header, fitted.scale, fitted.variances, fitted.whiten, options);
  };
  return {"principal component analysis",
          {fitted.mean, feature_deviations(fitted)},
          effect,
          write,
          /*needs_double=*/false,
          std::is_same_v<Scalar, float>,
          projection,
          /*folds=*/!distances};
}

template <class Label>
std::vector<std::string> names_of(const std::vector<Label>& classes) {
  std::vector<std::string> names;
  for (const Label& label : classes) names.push_back(to_text(label));
  return names;
}

inline Range range_of(const Estimate& estimate) {
  Vector spread = square_roots(estimate.pooled.variances());
  for (Index j = 0; j < spread.size(); ++j)
    spread(j) += largest_magnitude(row_of(estimate.centered_means, j));
  return {estimate.center, spread};
}

/// Of a whitened change in many dimensions, only the part along the row moves its distance.
inline double share_of_distance(const Estimate& estimate) {
  return 1 / static_cast<double>(larger<Index>(estimate.report.rank, 1));
}

/// `groups` are the classes, or their subclasses, of which `sizes` says how many each class has.
template <class Model, class Groups>
Exporter linear_exporter(const char* kind, const Model& model, const ExportOptions& options,
                         const Groups& groups, const std::vector<Index>& sizes = {}) {
  const Estimate& estimate = *groups.estimate;
  const bool distances = wants_distance(options);
  const LinearScores scores(estimate, groups.priors, groups.components);
  const Matrix& directions = scores.directions();
  const auto effect = [&estimate, directions, distances,
                       unit = scores.forgiving_unit()](const Matrix& changes) {
    return squared_norm(inner(directions, changes)) / square(unit) +
           (distances ? squared_norm(estimate.pooled.whiten(changes)) * share_of_distance(estimate) : 0);
  };
  const auto write = [&model, &groups, &options, scores, sizes, distances](Header& header) {
    scores.write(header.out());
    header.add_classes(names_of(model.classes()), groups.priors, groups.estimate->report, sizes);
    // Classes with equal means have no directions. Fisher's is in a unit of its own.
    if (const Affine own = projection_of(model); own.biases.size() > 0) {
      const auto first = scores.directions().col(0);
      const double factor = dot(own.coefficients.col(0), first.normalized()) / first.stableNorm();
      header.add_transform(factor, own.biases);
    }
    if (!distances) return;
    write_group_distances(header.out(), header.unprojected(), *groups.estimate);
    add_distance(header, groups.priors.size(), /*knows_nearest=*/!groups.components, options);
  };
  return {kind,
          range_of(estimate),
          effect,
          write,
          /*needs_double=*/false,
          std::is_same_v<ModelScalar<Model>, float>,
          Affine{estimate.center, directions, filled(directions.cols(), 0)},
          /*folds=*/!distances};
}

template <class Scalar, class Label, int Dim>
Exporter exporter_of(const Fisher<Scalar, Label, Dim>& fisher, const ExportOptions& options) {
  return linear_exporter("Fisher's discriminant", fisher, options, Access::fitted(fisher));
}

template <class Scalar, class Label, int Dim>
Exporter exporter_of(const Lda<Scalar, Label, Dim>& lda, const ExportOptions& options) {
  return linear_exporter("linear discriminant analysis", lda, options, Access::fitted(lda));
}

template <class Scalar, class Label, int Dim>
Exporter exporter_of(const Mda<Scalar, Label, Dim>& mda, const ExportOptions& options) {
  return linear_exporter("mixture discriminant analysis", mda, options, Access::fitted(mda.subclass_model()),
                         mda.subclasses());
}

template <class Scalar, class Label, int Dim>
Exporter exporter_of(const Qda<Scalar, Label, Dim>& qda, const ExportOptions& options) {
  const Estimate& estimate = *Access::fitted(qda).estimate;
  const bool distances = wants_distance(options);
  const auto effect = [&estimate, distances](const Matrix& changes) {
    double largest = 0;  // The narrowest class feels a change most.
    for (const Whitener& own : estimate.classes) largest = larger(largest, squared_norm(own.whiten(changes)));
    return largest * (square(estimate.report.score_scale) + (distances ? share_of_distance(estimate) : 0));
  };
  const auto write = [&qda, &estimate, &options, distances](Header& header) {
    write_quadratic_scores(header.out(), header.input(), estimate);
    header.add_classes(names_of(qda.classes()), Access::fitted(qda).priors, qda.report(), {});
    if (distances) add_distance(header, estimate.counts.size(), /*knows_nearest=*/false, options);
  };
  return {"quadratic discriminant analysis",      range_of(estimate),           effect, write,
          quadratic_scores_need_double(estimate), std::is_same_v<Scalar, float>};
}

/// Puts the first `count` steps before a model.
template <class Scalar>
Exporter after_steps(const std::vector<Step<Scalar>>& steps, Index count, Exporter model) {
  for (Index s = count - 1; s >= 0; --s) {
    require_width(outputs_of(at(steps, s)), model.features());
    model.stages.insert(model.stages.begin(), stage_of(at(steps, s)));
  }
  return model;
}

template <class Scalar>
Exporter exporter_of(const std::vector<Step<Scalar>>& steps, const ExportOptions& options) {
  if (steps.empty()) fail(ErrorCode::invalid_option, "there are no steps to export");
  if (const auto* pca = std::get_if<Pca<Scalar>>(&steps.back())) {
    return after_steps(steps, size_of(steps) - 1, exporter_of(*pca, options));
  }
  if (options.distances || options.distance_limit || options.pca_limits) {
    fail(ErrorCode::invalid_option, "only a classifier, a PCA, and steps that end in one have distances");
  }
  const Vector none = filled(outputs_of(steps.back()), 0);
  return after_steps(steps, size_of(steps),
                     {"a map to new features",
                      {none, none},
                      [](const Matrix& changes) { return squared_norm(changes); },
                      [](Header& header) { header.add_transform(); },
                      /*needs_double=*/false,
                      std::is_same_v<Scalar, float>});
}

template <class Scalar = double>
Exporter exporter_of(const Selection& selection, const ExportOptions& options) {
  return exporter_of(std::vector<Step<Scalar>>{selection}, options);
}

template <class Scalar>
Exporter exporter_of(const KernelMap<Scalar>& map, const ExportOptions& options) {
  return exporter_of(std::vector<Step<Scalar>>{map}, options);
}

template <class Model>
Exporter exporter_of(const Pipeline<Model>& pipeline, const ExportOptions& options) {
  Exporter model =
      after_steps(pipeline.steps(), size_of(pipeline.steps()), exporter_of(pipeline.classifier(), options));
  if (!model.stages.empty()) model.kind = "a pipeline that ends in discriminant analysis";
  return model;
}

template <class Scalar, class Label>
Exporter exporter_of(const AnyClassifier<Scalar, Label>& model, const ExportOptions& options) {
  return model.visit([&options](const auto& own) { return exporter_of(own, options); });
}

}  // namespace separa::detail::c
