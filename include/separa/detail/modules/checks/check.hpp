// From the caller's rows and labels to findings, each a sentence and a remedy.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "separa/detail/core/input/labels.hpp"
#include "separa/detail/modules/checks/evidence.hpp"
#include "separa/finding.hpp"

namespace separa::detail {

template <class = OnDemand>
std::vector<Finding> put_into_words(const Evidence& found, Assumed model, const Namer& label,
                                    const Namer& feature) {
  using Kind = Finding::Kind;
  constexpr Index most_listed = 100;      // A longer list would be no sentence. It is in the indices.
  constexpr Index most_listed_rows = 12;  // Numbers say less than names.
  std::vector<Finding> findings;
  // The list takes the place of the @.
  const auto add = [&](Kind kind, const std::vector<Index>& indices, const Namer& name, const char* one,
                       const char* many, const char* remedy) {
    if (indices.empty()) return;
    std::string message = indices.size() == 1 ? one : many;
    const std::string list = listed(indices, name, kind == Kind::outliers ? most_listed_rows : most_listed);
    findings.push_back({kind, message.replace(message.find('@'), 1, list), remedy, indices});
  };
  add(Kind::several_groups, found.grouped, label,
      "Class @ is made of distinct groups, which one mean does not describe.",
      "Classes @ are each made of distinct groups, which one mean does not describe.",
      "Use MDA, which finds the groups, or label them as classes of their own. If they lie along a curve, "
      "use fit_kernel_map.");
  add(Kind::unequal_covariances, found.unlike, label,
      model == Assumed::mda ? "The subclass covariances differ, those of class @ most of all."
                            : "The class covariances differ, that of class @ most of all.",
      "The covariances of classes @ differ.",
      model == Assumed::mda ? "Try QDA or fit_kernel_map, and keep it if it validates better than MDA."
                            : "Try QDA or fit_kernel_map, and keep it if it validates better than LDA.");
  add(Kind::binary, found.binary, feature, "Only two values occur in @.",
      "Only two values occur in each of @.",
      model == Assumed::qda
          ? "QDA makes too much of a flag that is rare in one class, so compare it with LDA by validation."
          : "LDA often still predicts well, but check its posteriors against logistic regression.");
  add(Kind::zero_inflated, found.zero_inflated, feature,
      "A quarter or more of the values of @ are exactly 0.",
      "A quarter or more of the values are exactly 0 in each of @.",
      "Take log(1 + x), or split such a feature into a flag and an amount.");
  add(Kind::skewed, found.skewed, feature, "Within classes, @ is badly skewed.",
      "Within classes, @ are badly skewed.", "Take logarithms, square roots or ranks.");
  add(Kind::heavy_tails, found.heavy, label,
      "Class @ has heavier tails than a Gaussian, so posteriors will be too sure.",
      "Classes @ have heavier tails than a Gaussian, so posteriors will be too sure.",
      "Clip or rank the features, and judge the model by validation rather than by p-values.");
  add(Kind::outliers, found.outliers, to_text<Index>, "Row @ (counted from 0) lies very far from its class.",
      "Rows @ (counted from 0) lie very far from their classes.",
      "Look for errors in the values or labels, and compare a fit with find_outliers, which leaves such rows "
      "out.");
  if (model == Assumed::qda) {
    add(Kind::collinear, found.collinear, feature,
        "Other features all but determine @, so the covariances are nearly singular.",
        "Other features all but determine each of @, so the covariances are nearly singular.",
        "Drop such features with select_features, or use shrinkage.");
  } else {
    add(Kind::collinear, found.collinear, feature,
        "Other features all but determine @, so its coefficient means little.",
        "Other features all but determine each of @, so their coefficients mean little.",
        "Drop such features with select_features, use shrinkage, or read the structure correlations "
        "instead.");
  }
  if (found.few_rows) {
    findings.push_back(
        {Kind::few_rows,
         "The rows are few for " + to_text(found.varying) + " features, so the training error is too low.",
         "Judge the model by validation, and try fewer features: select_features, or PCA in fit_pipeline.",
         {}});
  }
  add(Kind::few_rows, found.small_classes, label, "Class @ has few rows for a covariance of its own.",
      "Classes @ have few rows for covariances of their own.",
      "Compare LDA by validation, and try fewer features: select_features, or PCA in fit_pipeline.");
  add(Kind::label_leak, found.leaking, feature, "On its own, @ gives the label away.",
      "Each of @ gives the label away on its own.",
      "If it was made from the label or the order of the rows, or is unknown when you predict, leave it "
      "out.");
  return findings;
}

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
  Evidence found = gather_evidence(data.sample(), size_of(data.classes()), Assumed::mda);
  for (std::vector<Index>* classes : {&found.unlike, &found.heavy}) {
    for (Index& k : *classes) k = at(mda.subclass_parents(), at(data.classes(), k));
    classes->erase(std::unique(classes->begin(), classes->end()), classes->end());
  }
  return put_into_words(found, Assumed::mda, namer_of(mda.classes()), names);
}

}  // namespace separa::detail
