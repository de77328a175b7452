// The files of selections, kernel maps and pipelines, and a file of any classifier.
#pragma once

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "separa/any_classifier.hpp"
#include "separa/detail/modules/json/formats.hpp"

namespace separa::detail::json {

template <>
struct Format<Selection> : Computes<double> {
  static constexpr const char* type = "selection";

  template <class Fields>
  static void write(Fields& fields, const Selection& selection) {
    describe(fields, selection.input_features(), selection.steps());
    fields.list("selected", selection.features(), any_length);  // For scripts. Loading derives it again.
  }
  template <class Fields>
  static Selection read(const Fields& fields, Index features) {
    std::vector<SelectionStep> steps;
    describe(fields, features, steps);
    fields.require(selected_by(steps, features).has_value(), "steps", "holds an impossible entry or removal");
    return {features, std::move(steps)};
  }

 private:
  template <class Fields, class Steps>
  static void describe(Fields& fields, Index features, Steps& steps) {
    // No array in the file bears this number out, yet a pipeline's coefficients are that long.
    constexpr Index most_features = 1 << 24;
    fields.require(features <= most_features, "features", "must be at most 16,777,216 for a selection");
    fields.objects("steps", steps, any_length, [](auto own, auto& step) {
      own.value("feature", step.feature);
      own.value("entered", step.entered);
      own.value("wilks", step.wilks);
      own.value("partial_r2", step.partial_r2);
      own.value("f", step.f);
      own.value("df1", step.df1);
      own.value("df2", step.df2);
      own.value("p_value", step.p_value);
    });
  }
};

template <class Scalar>
struct Format<KernelMap<Scalar>> : Computes<Scalar> {
  static constexpr const char* type = "kernel_map";

  static void write(Writer& fields, const KernelMap<Scalar>& map) {
    describe(fields, Access::fitted(map)->landmarks(), map.features());
  }
  static KernelMap<Scalar> read(const Reader& fields, Index features) {
    Landmarks landmarks;
    describe(fields, landmarks, features);
    return Access::make<KernelMap<Scalar>>(std::move(landmarks));
  }

 private:
  template <class Fields, class AnyLandmarks>
  static void describe(Fields& fields, AnyLandmarks& landmarks, Index features) {
    fields.value("bandwidth", landmarks.bandwidth);
    fields.require(landmarks.bandwidth > 0, "bandwidth", "must be positive");
    fields.list("mean", landmarks.mean, features);
    fields.list("factors", landmarks.factors, features);
    fields.require(landmarks.factors.minCoeff() >= 0, "factors", "must not be negative");
    fields.columns("landmarks", landmarks.points, features, any_length);
    fields.require(landmarks.points.cols() > 0 && landmarks.points.cols() <= most_landmarks, "landmarks",
                   "must number from 1 to 5,000");
  }
};

/// The type of the classifier is that of its own object, so a reader can look there first.
template <class Model>
struct Format<Pipeline<Model>> : Computes<typename Pipeline<Model>::Scalar> {
  static constexpr const char* type = "pipeline";

  static void write(Writer& fields, const Pipeline<Model>& pipeline) {
    fields.objects("steps", pipeline.steps(), any_length, [](Writer own, const Step& step) {
      std::visit([&own](const auto& model) { write_model(own, model); }, step);
    });
    write_model(fields.object("classifier"), pipeline.classifier());
    describe_outliers(fields, pipeline.outliers());
  }
  static Pipeline<Model> read(const Reader& fields, Index features) {
    std::vector<Step> steps;
    std::vector<char> places;
    fields.objects("steps", places, any_length, [&](const Reader& own, char) {
      fields.require(size_of(places) <= most_pipeline_steps, "steps", "has more than 16 steps");
      own.require(read_features(own) == features, "features", "is not what the pipeline passes on");
      features = outputs_of(steps.emplace_back(read_step(own)));
    });
    const Reader last = fields.object("classifier");
    last.require(read_features(last) == features, "features", "is not what the pipeline passes on");
    std::vector<Index> outliers;
    describe_outliers(fields, outliers);
    return {std::move(steps), read_model<Model>(last), std::move(outliers)};
  }

 private:
  using Scalar = typename Pipeline<Model>::Scalar;
  using Step = typename Pipeline<Model>::Step;

  template <class Fields, class Rows>
  static void describe_outliers(Fields& fields, Rows& rows) {
    if (!fields.has("outliers", !rows.empty())) return;
    describe_ascending(fields, "outliers", rows);
    fields.require(rows.empty() || rows.front() >= 0, "outliers", "must not be negative");
  }

  static Step read_step(const Reader& fields) {
    const auto kind = fields.get<std::string>("type");
    if (kind == Format<Selection>::type) return read_model<Selection>(fields);
    if (kind == Format<KernelMap<Scalar>>::type) return read_model<KernelMap<Scalar>>(fields);
    fields.require(kind == Format<Pca<Scalar>>::type, "type", "must be pca, selection or kernel_map");
    return read_model<Pca<Scalar>>(fields);
  }
};

/// How a whole file is written and read. An `AnyClassifier` has no format of its own, but that of its model.
template <class Model>
struct File {
  static void write(const Writer& fields, const Model& model) { write_model(fields, model); }
  static Model read(const Reader& fields) { return read_model<Model>(fields); }
};

template <class Scalar, class Label>
struct File<AnyClassifier<Scalar, Label>> {
  using Any = AnyClassifier<Scalar, Label>;

  static void write(const Writer& fields, const Any& any) {
    any.visit([&fields](const auto& model) { write_model(fields, model); });
  }
  static Any read(const Reader& fields) {
    const bool piped = fields.get<std::string>("type") == "pipeline";
    const Reader last = piped ? fields.object("classifier") : fields;
    const auto type = last.get<std::string>("type");
    if (type == "fisher") return read_as<Fisher<Scalar, Label>>(fields, piped);
    if (type == "qda") return read_as<Qda<Scalar, Label>>(fields, piped);
    if (type == "mda") return read_as<Mda<Scalar, Label>>(fields, piped);
    if (type != "lda") require_text(last, "type", "a classifier");
    return read_as<Lda<Scalar, Label>>(fields, piped);
  }

 private:
  template <class Model>
  static Any read_as(const Reader& fields, bool piped) {
    return piped ? Any(read_model<Pipeline<Model>>(fields)) : Any(read_model<Model>(fields));
  }
};

}  // namespace separa::detail::json
