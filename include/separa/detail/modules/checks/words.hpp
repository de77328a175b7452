// From evidence to findings, each a sentence and a remedy.
#pragma once

#include <string>
#include <vector>

#include "separa/detail/core/input/labels.hpp"
#include "separa/detail/modules/checks/evidence.hpp"
#include "separa/finding.hpp"

namespace separa::detail {

/// A longer list would be no sentence. It is in the indices.
inline constexpr Index most_listed_names = 100;

inline const char* remedy_for(Finding::Transform transform) {
  return transform == Finding::Transform::logarithm ? "Take logarithms."
         : transform == Finding::Transform::square_root
             ? "Take square roots."
             : "Neither logarithms nor roots mend that, but ranks do.";
}

template <class = OnDemand>
std::vector<Finding> put_into_words(const Evidence& found, Assumed model, const Namer& label,
                                    const Namer& feature) {
  using Kind = Finding::Kind;
  using Transform = Finding::Transform;
  static constexpr Index most_listed_rows = 12;  // Numbers say less than names.
  std::vector<Finding> findings;
  // The list takes the place of the @.
  const auto add = [&](Kind kind, const std::vector<Index>& indices, const Namer& name, const char* one,
                       const char* many, const char* remedy) {
    if (indices.empty()) return;
    std::string message = indices.size() == 1 ? one : many;
    const std::string list =
        listed(indices, name, kind == Kind::outliers ? most_listed_rows : most_listed_names);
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
  for (const auto& [transform, columns] : found.zero_inflated) {
    add(Kind::zero_inflated, columns, feature, "A quarter or more of the values of @ are exactly 0.",
        "A quarter or more of the values are exactly 0 in each of @.",
        transform == Transform::none ? "Split such a feature into a flag and an amount."
                                     : remedy_for(transform));
    findings.back().transform = transform;
  }
  for (const Transform transform : {Transform::logarithm, Transform::square_root, Transform::none}) {
    if (found.skewed.count(transform) == 0) continue;
    add(Kind::skewed, found.skewed.at(transform), feature, "Within classes, @ is badly skewed.",
        "Within classes, @ are badly skewed.", remedy_for(transform));
    findings.back().transform = transform;
  }
  add(Kind::heavy_tails, found.heavy, label,
      "Class @ has heavier tails than a Gaussian, so posteriors will be too sure.",
      "Classes @ have heavier tails than a Gaussian, so posteriors will be too sure.",
      "Clip or rank the features, and judge the model by validation rather than by p-values.");
  if (model == Assumed::pca) {
    add(Kind::outliers, found.outliers, to_text<Index>,
        "Row @ (counted from 0) lies very far from the others.",
        "Rows @ (counted from 0) lie very far from the others.",
        "Look for errors in the values, and compare a fit with find_outliers, which leaves such rows out.");
  } else {
    add(Kind::outliers, found.outliers, to_text<Index>,
        "Row @ (counted from 0) lies very far from its class.",
        "Rows @ (counted from 0) lie very far from their classes.",
        "Look for errors in the values or labels, and compare a fit with find_outliers, which leaves such "
        "rows "
        "out.");
  }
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
         "Judge the model by validation.",
         {}});
  }
  add(Kind::few_rows, found.small_classes, label, "Class @ has few rows for a covariance of its own.",
      "Classes @ have few rows for covariances of their own.", "Compare LDA by validation.");
  add(Kind::label_leak, found.leaking, feature, "On its own, @ gives the label away.",
      "Each of @ gives the label away on its own.",
      "If it was made from the label or the order of the rows, or is unknown when you predict, leave it "
      "out.");
  return findings;
}

/// Some rows' labels and predictions, as one class sees them.
struct ClassTally {
  double rows = 0;
  double predicted = 0;
  double found = 0;  ///< Its own rows that were predicted as it.
};

/// The classes that a model all but never predicts, for want of prior.
template <class = OnDemand>
std::vector<Finding> never_predicted(const std::vector<ClassTally>& tallies, const Vector& priors,
                                     const Namer& label) {
  constexpr double low_recall = 0.2;
  constexpr double least_rows = 5;  // Fewer cannot show so low a recall.
  const double equal = priors.sum() / static_cast<double>(priors.size());
  std::vector<Index> classes;
  double predicted = 0;
  for (Index k = 0; k < priors.size(); ++k) {
    // A prior of 0 was asked for. One that is all but equal already would gain nothing.
    constexpr double nearly = 0.9;
    if (priors(k) == 0 || priors(k) > nearly * equal) continue;
    const ClassTally& tally = at(tallies, k);
    if (tally.rows < least_rows || tally.found >= low_recall * tally.rows) continue;
    classes.push_back(k);
    predicted += tally.predicted;
  }
  if (classes.empty()) return {};
  const bool one = classes.size() == 1;
  return {
      {Finding::Kind::never_predicted,
       (one ? "Class " : "Classes ") + listed(classes, label, most_listed_names) + (one ? " is" : " are") +
           (predicted == 0 ? " never predicted" : " hardly ever found") +
           (one ? ", since its prior is small." : ", since their priors are small."),
       "If a rare class matters more than its share, give equal priors, and judge the model by its recall.",
       classes}};
}

}  // namespace separa::detail
