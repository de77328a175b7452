// From the caller's rows, labels and model to findings.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "separa/detail/modules/checks/words.hpp"

namespace separa::detail {

/// In the place of groups: every row is a subject of its own.
struct Ungrouped {};

template <class T, class Groups>
Evidence evidence_with(const Sample<T>& sample, Index classes, [[maybe_unused]] const Groups& groups,
                       Assumed model) {
  if constexpr (std::is_same_v<Groups, Ungrouped>) {
    return gather_evidence(sample, classes, nullptr, model);
  } else {
    const Index given = length_of(groups, "the groups");
    if (given == 0) return gather_evidence(sample, classes, nullptr, model);
    require_one_per_row(given, sample.X.rows, "groups");
    return gather_evidence(sample, classes, Encoding<LabelOf<Groups>>(groups, sample.X.rows).codes(), model);
  }
}

template <class Derived, class Labels, class Groups>
std::vector<Finding> check(Assumed model, const Eigen::DenseBase<Derived>& X, const Labels& y,
                           const std::vector<std::string>& feature_names, const Groups& groups) {
  const LabeledData<Derived, Labels> data(X, y, Unweighted{});
  const FeatureNames names(feature_names, X.cols());
  LinearSettings settings;
  settings.name = namer_of(data.classes());
  require_data(data.sample().X);
  require_fittable(size_of(data.classes()), 0, settings);
  return put_into_words(evidence_with(data.sample(), size_of(data.classes()), groups, model), model,
                        settings.name, names);
}

/// MDA assumes of its subclasses what LDA does of classes. A finding names the classes that they belong to.
template <class Mixture, class Derived, class Labels, class Groups>
std::vector<Finding> check_subclasses(const Mixture& mda, const Eigen::DenseBase<Derived>& X, const Labels& y,
                                      const std::vector<std::string>& feature_names, const Groups& groups) {
  const FeatureNames names(feature_names, X.cols());
  const LabeledData<Derived, std::vector<Index>> data(X, mda.predict_subclass(X, y), Unweighted{});
  Evidence found = evidence_with(data.sample(), size_of(data.classes()), groups, Assumed::mda);
  for (std::vector<Index>* classes : {&found.unlike, &found.heavy}) {
    for (Index& k : *classes) k = at(mda.subclass_parents(), at(data.classes(), k));
    classes->erase(std::unique(classes->begin(), classes->end()), classes->end());
  }
  return put_into_words(found, Assumed::mda, namer_of(mda.classes()), names);
}

/// Appends what the model's predictions of these rows show. Labels that it does not know are passed over.
template <class Model, class Derived, class Labels>
std::vector<Finding> with_predictions(std::vector<Finding> findings, const Model& model,
                                      const Eigen::DenseBase<Derived>& X, const Labels& y) {
  using Label = typename std::decay_t<decltype(model.classes())>::value_type;
  const Encoding<Label> actual(y, X.rows(), model.classes());
  const Encoding<Label> predicted(model.predict(X), X.rows(), actual.classes());
  std::vector<ClassTally> all(actual.classes().size());
  for (Index i = 0; i < X.rows(); ++i) {
    ClassTally& own = all[actual.codes()[i]];
    ++own.rows;
    own.found += actual.codes()[i] == predicted.codes()[i] ? 1 : 0;
    ++all[predicted.codes()[i]].predicted;
  }
  std::vector<ClassTally> known;
  for (const Label& label : model.classes())
    known.push_back(at(all, position_of<Label>(actual.classes(), label)));
  for (Finding& finding :
       never_predicted(known, model.priors().template cast<double>(), namer_of(model.classes()))) {
    findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace separa::detail
