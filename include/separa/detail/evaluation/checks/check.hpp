// From the caller's rows and labels to findings.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "separa/detail/evaluation/checks/wording.hpp"
#include "separa/detail/input/labels.hpp"

namespace separa::detail {

template <class Derived, class Labels>
std::vector<Finding> check(Assumed model, const Eigen::DenseBase<Derived>& X, const Labels& y,
                           const std::vector<std::string>& feature_names) {
  const LabeledData<Derived, Labels> data(X, y, Unweighted{});
  const FeatureNames names(feature_names, X.cols());
  LinearSettings settings;
  settings.name = namer_of(data.classes());
  require_data(data.sample().X);
  require_fittable(size_of(data.classes()), 0, settings);
  return put_into_words(gather_evidence(data.sample(), size_of(data.classes()), model), model, settings.name,
                        names);
}

/// MDA assumes of its subclasses what LDA does of classes. A finding names the classes that they belong to.
template <class Mixture, class Derived, class Labels>
std::vector<Finding> check_subclasses(const Mixture& mda, const Eigen::DenseBase<Derived>& X, const Labels& y,
                                      const std::vector<std::string>& feature_names) {
  const FeatureNames names(feature_names, X.cols());
  const LabeledData<Derived, std::vector<Index>> data(X, mda.predict_subclass(X, y), Unweighted{});
  require_data(data.sample().X);
  Evidence found = gather_evidence(data.sample(), size_of(data.classes()), Assumed::mda);
  for (std::vector<Index>* classes : {&found.unlike, &found.heavy}) {
    for (Index& k : *classes) k = at(mda.subclass_parents(), at(data.classes(), k));
    classes->erase(std::unique(classes->begin(), classes->end()), classes->end());
  }
  return put_into_words(found, Assumed::mda, namer_of(mda.classes()), names);
}

}  // namespace separa::detail
