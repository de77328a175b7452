// Each model as a page of text. A table that would be long keeps its most important lines.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "separa/detail/modules/text/summary_parts.hpp"
#include "separa/explain.hpp"
#include "separa/fisher.hpp"
#include "separa/mda.hpp"
#include "separa/qda.hpp"

namespace separa {

/// What a fit to this many features did about awkward data: a sentence a line, or nothing.
template <class = detail::OnDemand>
std::string summary(const FitReport& report, Index features,
                    const std::vector<std::string>& feature_names = {}) {
  return detail::report_text(report, {feature_names, features}).erase(0, 1);
}

/// `feature_names` has one name a column, or is empty.
template <class Scalar, int Dim>
std::string summary(const Pca<Scalar, Dim>& pca, const std::vector<std::string>& feature_names = {}) {
  const detail::FeatureNames names(feature_names, pca.features());
  const detail::Matrix loadings = detail::first_columns(pca.components());
  return "Principal component analysis: " +
         detail::shape_text(detail::Access::fitted(pca).count, pca.features()) +
         ((detail::Access::fitted(pca).scale.array() != 1).any() ? ", standardized\n" : "\n") +
         detail::axis_table("PC", "variance", detail::Access::fitted(pca).variances,
                            pca.explained_variance_ratio().template cast<double>()) +
         detail::feature_table("loadings", detail::numbered("PC", loadings.cols()), loadings, loadings,
                               names) +
         detail::report_text(pca.report(), names);
}

template <class Scalar, class Label, int Dim>
std::string summary(const Fisher<Scalar, Label, Dim>& fisher,
                    const std::vector<std::string>& feature_names = {}) {
  const detail::FeatureNames names(feature_names, fisher.features());
  const detail::Matrix direction = fisher.direction().template cast<double>();
  const detail::Matrix weights = detail::scale_rows(
      direction, detail::pooled_standard_deviations(*detail::Access::fitted(fisher).estimate));
  return detail::class_table("Fisher's discriminant", fisher) +
         detail::feature_table("", {"direction"}, direction, weights, names) + "\nThe criterion is " +
         detail::rounded(fisher.criterion()) + ". " +
         (fisher.priors().minCoeff() == 0
              ? "One class has a prior of 0, and never wins"
              : "Class " + detail::to_text<Label>(fisher.classes()[1]) + " wins above the threshold " +
                    detail::rounded(fisher.threshold())) +
         ".\n" + detail::report_text(fisher.report(), names);
}

namespace detail {

template <class Scalar, class Label, int Dim>
std::string discriminant_text(const Lda<Scalar, Label, Dim>& lda, const FeatureNames& names) {
  const Matrix directions = first_columns(lda.directions());
  return axis_table("LD", "eigenvalue", lda.eigenvalues().template cast<double>(),
                    lda.explained_variance_ratio().template cast<double>()) +
         feature_table("directions", numbered("LD", directions.cols()), directions,
                       first_columns(standardized_coefficients(lda)), names) +
         report_text(lda.report(), names);
}

}  // namespace detail

template <class Scalar, class Label, int Dim>
std::string summary(const Lda<Scalar, Label, Dim>& lda, const std::vector<std::string>& feature_names = {}) {
  return detail::class_table("Linear discriminant analysis", lda) +
         detail::discriminant_text(lda, {feature_names, lda.features()});
}

template <class Scalar, class Label, int Dim>
std::string summary(const Qda<Scalar, Label, Dim>& qda, const std::vector<std::string>& feature_names = {}) {
  const detail::FeatureNames names(feature_names, qda.features());
  const detail::Estimate& estimate = *detail::Access::fitted(qda).estimate;
  const detail::Matrix gaps = detail::scale_rows(
      estimate.centered_means, detail::reciprocals(detail::pooled_standard_deviations(estimate)));
  const std::vector<Index> shown = detail::largest(estimate.counts, detail::most_columns);
  detail::Cells heads;
  for (const Index k : shown) heads.push_back(detail::to_text<Label>(detail::at(qda.classes(), k)));
  return detail::class_table("Quadratic discriminant analysis", qda, "log det",
                             [&](Index k) { return detail::rounded(qda.log_determinants()(k)); }) +
         detail::feature_table("means", heads, estimate.means(Eigen::seqN(0, qda.features()), shown), gaps,
                               names) +
         detail::report_text(qda.report(), names);
}

template <class Scalar, class Label, int Dim>
std::string summary(const Mda<Scalar, Label, Dim>& mda, const std::vector<std::string>& feature_names = {}) {
  const auto subclasses = [&](Index k) {
    std::vector<Index> own;
    detail::Access::fitted(mda).for_each_subclass([&](Index parent, Index r) {
      if (parent == k) own.push_back(r);
    });
    const auto share = [&](Index r) { return detail::percent(mda.subclass_shares()(r)); };
    return own.size() == 1 ? "1" : detail::to_text(own.size()) + " (" + detail::listed(own, share) + ")";
  };
  return detail::class_table("Mixture discriminant analysis", mda, "subclasses", subclasses) +
         detail::discriminant_text(mda.subclass_model(), {feature_names, mda.features()}) +
         (mda.converged()
              ? ""
              : "\nEM stopped at its limit of " + detail::counted(mda.iterations(), "step", "steps") + ".\n");
}

/// Writes a model's summary.
template <class Traits, class Model>
auto operator<<(std::basic_ostream<char, Traits>& out, const Model& model)
    -> decltype(separa::summary(model), out) {
  return out << separa::summary(model);
}

}  // namespace separa
