// What each type of model puts into an exported header.
#pragma once

#include <string>
#include <vector>

#include "separa/detail/io/c/header.hpp"
#include "separa/detail/io/c/linear_scores.hpp"
#include "separa/detail/io/c/quadratic_scores.hpp"
#include "separa/fisher.hpp"
#include "separa/mda.hpp"
#include "separa/pca.hpp"
#include "separa/qda.hpp"

namespace separa::detail::c {

/// It is made from a model that outlives it, and has a `kind`, `features()`, `needs_double()` and
/// `write(Header&)`.
template <class Model>
struct Exporter {
  static_assert(sizeof(Model) == 0, "separa: only fitted models can be exported as C");
};

template <class Scalar, int Dim>
struct Exporter<Pca<Scalar, Dim>> {
  static constexpr const char* kind = "principal component analysis";
  const Pca<Scalar, Dim>& pca;

  Index features() const { return pca.features(); }
  static bool needs_double() { return false; }
  void write(Header& header) const { header.add_projection(affine_of(Access::projection(pca))); }
};

/// `sizes` says how many of the groups that are scored belong to each class, if not one.
template <class Model, class Scores>
void write_classifier(Header& header, const Model& model, const Scores& scores, const Vector& priors,
                      const std::vector<Index>& sizes = {}) {
  std::vector<std::string> names;
  using Label = typename std::decay_t<decltype(model.classes())>::value_type;
  for (const Label& label : model.classes()) names.push_back(to_text(label));
  scores.write(header.out(), header.input());
  header.add_classes(names, priors, sizes);
}

/// Classes with equal means have none, and their header then has no `transform`.
template <class Model>
void write_directions(Header& header, const Model& model) {
  const auto projection = Access::projection(model);
  if (projection.outputs > 0) header.add_projection(affine_of(projection));
}

template <class Model>
class LinearExporter {
 public:
  explicit LinearExporter(const Model& model)
      : model_(model), scores_(*fitted().estimate, fitted().priors, fitted().components) {}

  Index features() const { return model_.features(); }
  bool needs_double() const { return scores_.needs_double(); }
  void write(Header& header) const {
    write_classifier(header, model_, scores_, fitted().priors);
    write_directions(header, model_);
  }

 private:
  const auto& fitted() const { return Access::fitted(model_); }

  const Model& model_;
  LinearScores scores_;
};

template <class Scalar, class Label, int Dim>
struct Exporter<Fisher<Scalar, Label, Dim>> : LinearExporter<Fisher<Scalar, Label, Dim>> {
  static constexpr const char* kind = "Fisher's discriminant";
  using LinearExporter<Fisher<Scalar, Label, Dim>>::LinearExporter;
};

template <class Scalar, class Label, int Dim>
struct Exporter<Lda<Scalar, Label, Dim>> : LinearExporter<Lda<Scalar, Label, Dim>> {
  static constexpr const char* kind = "linear discriminant analysis";
  using LinearExporter<Lda<Scalar, Label, Dim>>::LinearExporter;
};

template <class Scalar, class Label, int Dim>
struct Exporter<Qda<Scalar, Label, Dim>> {
  static constexpr const char* kind = "quadratic discriminant analysis";
  const Qda<Scalar, Label, Dim>& qda;
  QuadraticScores scores{*Access::fitted(qda).estimate};

  Index features() const { return qda.features(); }
  bool needs_double() const { return scores.needs_double(); }
  void write(Header& header) const { write_classifier(header, qda, scores, Access::fitted(qda).priors); }
};

template <class Scalar, class Label, int Dim>
struct Exporter<Mda<Scalar, Label, Dim>> {
  static constexpr const char* kind = "mixture discriminant analysis";
  const Mda<Scalar, Label, Dim>& mda;
  const Fitted<int>& subclasses = Access::fitted(mda.subclass_model());
  LinearScores scores{*subclasses.estimate, subclasses.priors, {}};

  Index features() const { return mda.features(); }
  bool needs_double() const { return scores.needs_double(); }
  void write(Header& header) const {
    write_classifier(header, mda, scores, subclasses.priors, mda.subclasses());
    write_directions(header, mda);
  }
};

}  // namespace separa::detail::c
