// What each type is called in a file, and how it is taken apart and put together.
#pragma once

#include <numeric>
#include <utility>

#include "separa/detail/modules/json/estimate.hpp"
#include "separa/fisher.hpp"
#include "separa/mda.hpp"
#include "separa/pca.hpp"
#include "separa/qda.hpp"

namespace separa::detail::json {

/// A header adds a type of model by specializing this with `type`, `scalar` and `dimension` (see `Computes`),
/// `write(Writer&, const Model&)` and `read(const Reader&, Index features)`. A model within another goes
/// through `write_model` and `read_model`.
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

inline void require_text(const Reader& fields, const char* key, const char* expected) {
  constexpr std::size_t most_quoted = 40;
  const auto saved = fields.get<std::string>(key);
  if (saved != expected)
    refuse("its ", key, " is ", saved.substr(0, most_quoted), ", but ", expected, " was asked for");
}

template <class Model>
void write_model(Writer fields, const Model& model) {
  fields.value("type", std::string(Format<Model>::type));
  fields.value("scalar", std::string(Format<Model>::scalar));
  if constexpr (std::is_integral_v<decltype(model.features())>) {
    fields.value("features", model.features());
  } else {
    fields.value("features", model.input_features());  // A selection's features are a list.
  }
  Format<Model>::write(fields, model);
}

inline Index read_features(const Reader& fields) {
  const auto features = fields.get<Index>("features");
  fields.require(features > 0, "features", "must be positive");
  return features;
}

template <class Model>
Model read_model(const Reader& fields) {
  require_text(fields, "type", Format<Model>::type);
  require_text(fields, "scalar", Format<Model>::scalar);
  const Index features = read_features(fields);
  constexpr int dimension = Format<Model>::dimension;
  if (dimension != Eigen::Dynamic && features != dimension) {
    refuse("it has ", features, " features, but ", dimension, " were asked for");
  }
  return Format<Model>::read(fields, features);
}

/// A group's origin starts as its first row, so it is moved to the mean before it is written.
inline void write_statistic(Writer& fields, Statistic statistic) {
  for (Index i = 0; i < statistic.origins.size(); ++i) settle(statistic.origins(i), statistic.offsets(i));
  describe_statistic(fields, std::as_const(statistic), statistic.features(), statistic.groups());
}

inline Statistic read_statistic(const Reader& fields, Scatter kind, Index features, Index groups) {
  require_room(kind == Scatter::per_class ? larger<Index>(groups, 1) : 1, features,
               Statistic::remedy(groups));
  Statistic statistic(Scatter::per_class, features, 0);  // Empty, until the file has shown its size.
  statistic.kind = kind;
  describe_statistic(fields, statistic, features, groups);
  statistic.require_in_range();
  return statistic;
}

template <>
struct Format<Moments> : Computes<double> {
  static constexpr const char* type = "moments";

  static void write(Writer& fields, const Moments& moments) {
    write_statistic(fields, Access::statistic(moments));
  }
  static Moments read(const Reader& fields, Index features) {
    return Access::make<Moments>(read_statistic(fields, Scatter::pooled, features, 1));
  }
};

template <class Label, Scatter Kind>
struct Format<LabeledMoments<Label, Kind>> : Computes<double> {
  static constexpr const char* type = Kind == Scatter::pooled ? "pooled_moments" : "class_moments";

  static void write(Writer& fields, const LabeledMoments<Label, Kind>& moments) {
    describe_ascending(fields, "classes", moments.classes());
    write_statistic(fields, Access::statistic(moments));
  }
  static LabeledMoments<Label, Kind> read(const Reader& fields, Index features) {
    std::vector<Label> classes;
    describe_ascending(fields, "classes", classes);
    require_class_limit(size_of(classes));
    Statistic statistic = read_statistic(fields, Kind, features, size_of(classes));
    fields.require(is_positive(statistic.counts), "counts", "must be positive");
    return Access::make<LabeledMoments<Label, Kind>>(std::move(classes), std::move(statistic));
  }
};

template <class Scalar, int Dim>
struct Format<Pca<Scalar, Dim>> : Computes<Scalar, Dim> {
  static constexpr const char* type = "pca";

  static void write(Writer& fields, const Pca<Scalar, Dim>& pca) {
    describe_principal(fields, Access::fitted(pca), pca.features());
  }
  static Pca<Scalar, Dim> read(const Reader& fields, Index features) {
    Principal<Scalar> fitted;
    describe_principal(fields, fitted, features);
    return Access::make<Pca<Scalar, Dim>>(std::move(fitted));
  }
};

/// For scripts that score rows themselves. Loading derives them again, with more digits.
template <class Linear>
void write_coefficients(Writer& fields, const Linear& lda) {
  fields.columns("coefficients", lda.coefficients(), any_length, any_length);
  fields.logarithms("intercepts", lda.intercepts());
}

/// One Gaussian a class. `Kind` says whether they share their covariance.
template <class Model, class Label, Scatter Kind>
struct GaussianClasses {
  static void write(Writer& fields, const Model& model) {
    describe(fields, Access::fitted(model), model.features());
    write_estimate(fields, *Access::fitted(model).estimate);
  }
  static Model read(const Reader& fields, Index features) {
    Fitted<Label> fitted;
    describe(fields, fitted, features);
    const Index classes = size_of(fitted.classes);
    fitted.estimate = read_estimate(fields, features, classes, Kind == Scatter::per_class ? classes : 0);
    return Access::make<Model>(fitted);
  }

 private:
  template <class Fields, class AnyFitted>
  static void describe(Fields& fields, AnyFitted& fitted, Index features) {
    describe_classes(fields, fitted.classes, fitted.priors);
    fields.optional("components", fitted.components);
    const Index kept = fitted.components.value_or(1);
    fields.require(kept >= 1 && kept <= features && kept < size_of(fitted.classes), "components",
                   "must be from 1 to the number of directions that the classes and features allow");
  }
};

template <class Scalar, class Label, int Dim>
struct Format<Fisher<Scalar, Label, Dim>>
    : Computes<Scalar, Dim>, GaussianClasses<Fisher<Scalar, Label, Dim>, Label, Scatter::pooled> {
  static constexpr const char* type = "fisher";

  static void write(Writer& fields, const Fisher<Scalar, Label, Dim>& fisher) {
    Format::GaussianClasses::write(fields, fisher);
    write_coefficients(fields, Access::make<Lda<double, Label>>(Access::fitted(fisher)));
  }
};

template <class Scalar, class Label, int Dim>
struct Format<Lda<Scalar, Label, Dim>> : Computes<Scalar, Dim>,
                                         GaussianClasses<Lda<Scalar, Label, Dim>, Label, Scatter::pooled> {
  static constexpr const char* type = "lda";

  static void write(Writer& fields, const Lda<Scalar, Label, Dim>& lda) {
    Format::GaussianClasses::write(fields, lda);
    write_coefficients(fields, lda);
  }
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
    describe(fields, Access::fitted(mda));
    write_estimate(fields, *Access::fitted(mda).estimate);
    write_coefficients(fields, mda.subclass_model());
  }
  static Mda<Scalar, Label, Dim> read(const Reader& fields, Index features) {
    FittedMixture<Label> fitted;
    describe(fields, fitted);
    const Index groups = std::accumulate(fitted.subclasses.begin(), fitted.subclasses.end(), Index{0});
    fitted.estimate = read_estimate(fields, features, groups, 0);
    return Access::make<Mda<Scalar, Label, Dim>>(fitted);
  }

 private:
  template <class Fields, class AnyFitted>
  static void describe(Fields& fields, AnyFitted& fitted) {
    describe_classes(fields, fitted.classes, fitted.priors);
    fields.list("subclasses", fitted.subclasses, size_of(fitted.classes));
    for (const Index count : fitted.subclasses) {
      fields.require(count >= 1 && count <= most_subclasses, "subclasses", "holds an impossible number");
    }
    describe_iterations(fields, fitted);
  }
};

}  // namespace separa::detail::json
