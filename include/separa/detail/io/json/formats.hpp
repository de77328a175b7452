// What each type is called in a file, and how it is taken apart and put together.
#pragma once

#include <numeric>

#include "separa/detail/io/json/parts.hpp"
#include "separa/detail/io/json/writer.hpp"
#include "separa/fisher.hpp"
#include "separa/mda.hpp"
#include "separa/pca.hpp"
#include "separa/qda.hpp"

namespace separa::detail::json {

template <class Model>
struct Format {
  static_assert(sizeof(Model) == 0, "separa: only models and moments can be saved and loaded");
};

/// What the type of a model or of moments says about its file.
template <class Scalar, int Dim = Eigen::Dynamic>
struct Computes {
  static constexpr const char* scalar = std::is_same_v<Scalar, float> ? "float" : "double";
  static constexpr int dimension = Dim;
};

inline Statistic read_statistic(const Reader& fields, Scatter kind, Index features, Index groups) {
  require_room(kind == Scatter::per_class ? std::max<Index>(groups, 1) : 1, features,
               Statistic::remedy(groups));
  Statistic statistic(Scatter::none, features,
                      0);  // Empty, until the file has shown that it is as large as it says.
  statistic.kind = kind;
  describe_statistic(fields, statistic, features, groups);
  statistic.require_in_range();
  return statistic;
}

template <>
struct Format<Moments> : Computes<double> {
  static constexpr const char* type = "moments";

  static void write(Writer& fields, const Moments& moments) {
    describe_statistic(fields, moments.statistic(), moments.features(), 1);
  }
  static Moments read(const Reader& fields, Index features) {
    return Moments(read_statistic(fields, Scatter::pooled, features, 1));
  }
};

template <class Label, Scatter Kind>
struct Format<LabeledMoments<Label, Kind>> : Computes<double> {
  static constexpr const char* type = Kind == Scatter::pooled ? "pooled_moments" : "class_moments";

  static void write(Writer& fields, const LabeledMoments<Label, Kind>& moments) {
    describe_ascending(fields, "classes", moments.classes());
    describe_statistic(fields, moments.statistic(), moments.features(), size_of(moments.classes()));
  }
  static LabeledMoments<Label, Kind> read(const Reader& fields, Index features) {
    std::vector<Label> classes;
    describe_ascending(fields, "classes", classes);
    require_class_limit(size_of(classes));
    Statistic statistic = read_statistic(fields, Kind, features, size_of(classes));
    fields.require(is_positive(statistic.counts), "counts", "must be positive");
    return {std::move(classes), std::move(statistic)};
  }
};

template <class Scalar, int Dim>
struct Format<Pca<Scalar, Dim>> : Computes<Scalar, Dim> {
  static constexpr const char* type = "pca";

  static void write(Writer& fields, const Pca<Scalar, Dim>& pca) {
    describe_principal(fields, pca.fitted(), pca.features());
  }
  static Pca<Scalar, Dim> read(const Reader& fields, Index features) {
    Principal<Scalar> fitted;
    describe_principal(fields, fitted, features);
    return Pca<Scalar, Dim>(std::move(fitted));
  }
};

/// One Gaussian a class. `Kind` says whether they share their covariance.
template <class Model, class Label, Scatter Kind>
struct GaussianClasses {
  static void write(Writer& fields, const Model& model) {
    describe(fields, model.fitted(), *model.fitted().estimate, model.features());
    if (model.fitted().components) fields.value("components", *model.fitted().components);
  }
  static Model read(const Reader& fields, Index features) {
    const auto estimate = std::make_shared<Estimate>();
    Fitted<Label> fitted{{}, estimate, {}};
    describe(fields, fitted, *estimate, features);
    if (fields.has("components", true)) fields.value("components", fitted.components.emplace());
    return Model(fitted);
  }

 private:
  template <class Fields, class AnyFitted, class AnyEstimate>
  static void describe(Fields& fields, AnyFitted& fitted, AnyEstimate& estimate, Index features) {
    describe_classes(fields, fitted.classes, fitted.priors);
    const Index classes = size_of(fitted.classes);
    describe_estimate(fields, estimate, features, classes, Kind == Scatter::per_class ? classes : 0);
  }
};

template <class Scalar, class Label, int Dim>
struct Format<Fisher<Scalar, Label, Dim>>
    : Computes<Scalar, Dim>, GaussianClasses<Fisher<Scalar, Label, Dim>, Label, Scatter::pooled> {
  static constexpr const char* type = "fisher";
};

template <class Scalar, class Label, int Dim>
struct Format<Lda<Scalar, Label, Dim>> : Computes<Scalar, Dim>,
                                         GaussianClasses<Lda<Scalar, Label, Dim>, Label, Scatter::pooled> {
  static constexpr const char* type = "lda";
};

template <class Scalar, class Label, int Dim>
struct Format<Qda<Scalar, Label, Dim>> : Computes<Scalar, Dim>,
                                         GaussianClasses<Qda<Scalar, Label, Dim>, Label, Scatter::per_class> {
  static constexpr const char* type = "qda";
};

template <class Scalar, class Label, int Dim>
struct Format<Mda<Scalar, Label, Dim>> : Computes<Scalar, Dim> {
  static constexpr const char* type = "mda";

  static void write(Writer& fields, const Mda<Scalar, Label, Dim>& mda) {
    describe(fields, mda.fitted(), *mda.fitted().estimate, mda.features());
  }
  static Mda<Scalar, Label, Dim> read(const Reader& fields, Index features) {
    const auto estimate = std::make_shared<Estimate>();
    FittedMixture<Label> fitted{{}, estimate, {}, {}};
    describe(fields, fitted, *estimate, features);
    return Mda<Scalar, Label, Dim>(fitted);
  }

 private:
  template <class Fields, class AnyFitted, class AnyEstimate>
  static void describe(Fields& fields, AnyFitted& fitted, AnyEstimate& estimate, Index features) {
    describe_classes(fields, fitted.classes, fitted.priors);
    fields.list("subclasses", fitted.subclasses, size_of(fitted.classes));
    for (const Index count : fitted.subclasses) {
      fields.require(count >= 1 && count <= most_subclasses, "subclasses", "holds an impossible number");
    }
    fields.value("iterations", fitted.iterations);
    fields.value("converged", fitted.converged);
    const Index groups = std::accumulate(fitted.subclasses.begin(), fitted.subclasses.end(), Index{0});
    describe_estimate(fields, estimate, features, groups, 0);
  }
};

}  // namespace separa::detail::json
