// Checks what LDA assumes: that each class is one Gaussian cloud, and that all have the same covariance.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "separa/detail/covariance/within.hpp"
#include "separa/detail/evaluation/checks/classes.hpp"
#include "separa/detail/evaluation/checks/shapes.hpp"
#include "separa/detail/moments/wide_statistic.hpp"
#include "separa/finding.hpp"

namespace separa {
namespace detail {

/// The features whose tolerance is under 0.02, and not merely for want of rows.
template <class = OnDemand>
std::vector<Index> collinear_features(const Survey& survey) {
  const Index p = survey.X.cols();
  const Index groups = size_of(survey.groups);
  std::vector<Index> features;
  if (survey.X.rows() - groups < p) return features;
  const auto pooled = estimate(survey.sample(), groups, {Shrinkage::none()});
  const Vector tolerance = tolerances_of(*pooled);
  const Vector variances = pooled->pooled.variances();
  const double freedom = error_freedom(*pooled);
  const double left = freedom - static_cast<double>(pooled->report.rank) + 1;
  for (Index j = 0; j < p; ++j) {
    const double squares = tolerance(j) * freedom;  // The true tolerance times a chi-square.
    if (std::sqrt(variances(j)) <= pooled->resolution(j) || squares > 0.02 * left) continue;
    if ((1 - chi_square_tail(squares / 0.2, left)) * static_cast<double>(p) < false_alarm) {
      features.push_back(j);
    }
  }
  return features;
}

/// Whom each kind of finding concerns.
struct Evidence {
  std::vector<Index> grouped, unlike, binary, zero_inflated, skewed, heavy, outliers, collinear;
};

template <class T>
Evidence gather_evidence(const Sample<T>& sample, Index classes) {
  const Vector counts = wide_statistic(sample, classes).counts;  // This pass also checks every cell.
  const Survey survey = survey_of(sample, counts);
  Evidence found;
  // A feature with a finding of its own would be found again as groups or as heavy tails.
  std::vector<Index> regular;
  std::vector<Index> unspiked;
  for (Index j = 0; j < sample.X.cols; ++j) {
    const Profile profile = profile_of(survey, j);
    if (profile == Profile::regular) regular.push_back(j);
    if (profile == Profile::binary) found.binary.push_back(j);
    if (profile == Profile::skewed) found.skewed.push_back(j);
    (profile == Profile::zero_inflated ? found.zero_inflated : unspiked).push_back(j);
  }
  found.outliers = far_rows(sample, counts, survey, regular);
  Vector weights = Vector::Ones(survey.X.rows());  // Later checks leave the outliers out.
  for (const Survey::Group& group : survey.groups) {
    if (group.count < 10) continue;
    Cloud cloud = class_cloud(survey, group, unspiked);
    if (has_groups(cloud, size_of(survey.groups))) {
      found.grouped.push_back(group.code);
      continue;
    }
    if (regular != unspiked) cloud = class_cloud(survey, group, regular);
    auto kept = weights.segment(group.first, group.count);
    for (const Index i : outliers_of(cloud, survey.X.rows())) {
      kept(i) = 0;
      found.outliers.push_back(at(survey.rows, group.first + i));
    }
    if (kept.minCoeff() == 0) cloud = class_cloud(survey, group, regular, kept.data());
    if (has_heavy_tails(cloud, size_of(survey.groups))) found.heavy.push_back(group.code);
  }
  std::sort(found.outliers.begin(), found.outliers.end());
  found.outliers.erase(std::unique(found.outliers.begin(), found.outliers.end()), found.outliers.end());
  found.unlike = unlike_classes(survey, weights);
  found.collinear = collinear_features(survey);
  return found;
}

using Namer = std::function<std::string(Index)>;

template <class = OnDemand>
std::vector<Finding> put_into_words(const Evidence& found, const Namer& label, const Namer& feature) {
  using Kind = Finding::Kind;
  std::vector<Finding> findings;
  // The list takes the place of the @.
  const auto add = [&](Kind kind, const std::vector<Index>& indices, const Namer& name, const char* one,
                       const char* many, const char* remedy) {
    if (indices.empty()) return;
    std::string message = indices.size() == 1 ? one : many;
    findings.push_back({kind, message.replace(message.find('@'), 1, listed(indices, name)), remedy, indices});
  };
  add(Kind::several_groups, found.grouped, label,
      "Class @ is made of distinct groups, which one mean does not describe.",
      "Classes @ are each made of distinct groups, which one mean does not describe.",
      "Use MDA, which finds the groups, or label them as classes of their own.");
  add(Kind::unequal_covariances, found.unlike, label,
      "The class covariances differ, that of class @ most of all.", "The covariances of classes @ differ.",
      "Try QDA, and keep it if it validates better than LDA.");
  add(Kind::binary, found.binary, feature, "Only two values occur in @.",
      "Only two values occur in each of @.",
      "LDA often still predicts well, but check its posteriors against logistic regression.");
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
      "Look for errors in the values or labels, and compare a fit without such rows.");
  add(Kind::collinear, found.collinear, feature,
      "Other features all but determine @, so its coefficient means little.",
      "Other features all but determine each of @, so their coefficients mean little.",
      "Drop or combine such features, use shrinkage, or read the structure correlations instead.");
  return findings;
}

}  // namespace detail

/// What speaks against LDA in these data, with at most one finding of each kind. Data that meet its
/// assumptions nearly always give none. `feature_names` has one name a column, or is empty.
///
///     for (const auto& finding : separa::check_assumptions(X, y)) std::cout << finding << '\n';
template <class Derived, class Labels>
std::vector<Finding> check_assumptions(const Eigen::DenseBase<Derived>& X, const Labels& y,
                                       const std::vector<std::string>& feature_names = {}) {
  const detail::LabeledData<Derived, Labels> data(X, y, detail::Unweighted{});
  const detail::FeatureNames names(feature_names, X.cols());
  detail::LinearSettings settings;
  settings.name = [&](Index k) {
    return detail::to_text<detail::LabelOf<Labels>>(detail::at(data.classes(), k));
  };
  detail::require_data(data.sample().X);
  detail::require_fittable(detail::size_of(data.classes()), 0, settings);
  return detail::put_into_words(detail::gather_evidence(data.sample(), detail::size_of(data.classes())),
                                settings.name, names);
}

}  // namespace separa
