// The way from rows to the state of an MDA model. EM only finds each row's memberships. The subclasses are
// then estimated as the classes of an LDA are, under the same rules for singular data.
#pragma once

#include <algorithm>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "separa/detail/core/fitted.hpp"
#include "separa/detail/modules/mixture/options.hpp"
#include "separa/detail/modules/mixture/search.hpp"

namespace separa::detail {

/// An MDA model is a function of this.
template <class Label>
struct FittedMixture {
  std::vector<Label> classes;
  std::shared_ptr<const Estimate> estimate;  ///< Its classes are the subclasses, class after class.
  Vector priors;
  std::vector<Index> subclasses;  ///< How many each class has.
  Index iterations = 0;
  bool converged = true;

  /// Calls `visit(k, r)` for each subclass r and its class k.
  template <class Visit>
  void for_each_subclass(const Visit& visit) const {
    for (Index k = 0, r = 0; k < size_of(subclasses); ++k) {
      for (const Index end = r + at(subclasses, k); r < end; ++r) visit(k, r);
    }
  }

  Vector counts() const {
    Vector sums = filled(size_of(classes), 0);
    for_each_subclass([&](Index k, Index r) { sums(k) += estimate->counts(r); });
    return sums;
  }

  /// Each subclass's share of its class.
  Vector shares() const {
    const Vector totals = counts();
    Vector result = estimate->counts;
    for_each_subclass([&](Index k, Index r) { result(r) /= totals(k); });
    return result;
  }

  /// p x K.
  Matrix means() const {
    const Vector weights = shares();
    Matrix sums = zeros(estimate->means.rows(), size_of(classes));
    for_each_subclass([&](Index k, Index r) { sums.col(k) += weights(r) * estimate->means.col(r); });
    return sums;
  }

  FittedMixture with_priors(const std::vector<double>& given) const {
    return {classes, estimate, checked_priors(given, counts()), subclasses, iterations, converged};
  }

  /// The subclasses' priors.
  Vector group_priors() const { return of_subclasses().priors; }

  /// The same, with a report that says so if EM stopped early.
  FittedMixture reported() const {
    FittedMixture result = *this;
    if (converged || !estimate->report.converged) return result;
    const auto copy = std::make_shared<Estimate>(*estimate);
    copy->report.converged = false;
    result.estimate = copy;
    return result;
  }

  /// The LDA whose classes are the subclasses.
  Fitted<int> of_subclasses() const {
    Fitted<int> result{{}, estimate, shares()};
    for_each_subclass([&](Index k, Index r) {
      result.classes.push_back(static_cast<int>(r));
      result.priors(r) *= priors(k);
    });
    return result;
  }
};

inline constexpr Index most_subclasses = 1000;

/// The number of subclasses asked of each class, or nothing if BIC is to choose.
inline std::vector<Index> checked_counts(const MdaOptions& options, Index classes) {
  const auto require = [](Index value, Index most, const char* what) {
    if (value < 1 || value > most) {
      fail(ErrorCode::invalid_option, AtOption{what}, what, " must be from 1 to ", most, ", not ", value);
    }
  };
  require(options.starts, 1000, "starts");
  require(options.max_iterations, 1'000'000, "max_iterations");
  require(options.max_subclasses, most_subclasses, "max_subclasses");
  checked_share(options.tolerance, "tolerance");
  std::vector<Index> counts = options.subclasses.counts;
  for (const Index count : counts) require(count, most_subclasses, "subclasses");
  if (counts.size() == 1) counts.resize(static_cast<std::size_t>(classes), counts[0]);
  if (!counts.empty() && size_of(counts) != classes) {
    fail(ErrorCode::invalid_option, AtOption{"subclasses"}, "there are ", classes,
         " classes with positive weight but ", counts.size(),
         " numbers of subclasses; give one for all, or one for each in ascending order of label");
  }
  return counts;
}

struct Memberships {
  Matrix shares;  ///< Column i holds row i's share in each subclass of its own class.
  std::vector<Index> subclasses;
  Index iterations = 0;
  bool converged = true;
};

/// The result has no shares if every class stays whole. If they are to be `hard`, each row goes wholly to its
/// likeliest subclass.
template <class = OnDemand>
Memberships find_memberships(const WhitenedRows& data, Index rows, const std::vector<Index>& counts,
                             const MdaOptions& options, bool hard) {
  if (data.dimension() == 0) return {};
  MixtureSearch search(data, options);
  const Mixture mixture = counts.empty() ? search.by_bic() : search.with_counts(counts);
  Index most = 1;
  for (const Partition& partition : mixture.partitions) most = larger(most, partition.size());
  if (most == 1) return {};

  const Precision precision(data, mixture.partitions);
  Memberships result{zeros(most, rows), {}, mixture.iterations, mixture.converged};
  for (Index k = 0; k < size_of(data.classes); ++k) {
    const ClassPoints& points = at(data.classes, k);
    Matrix own;
    Matrix rule = precision.rule(at(mixture.partitions, k));
    if (hard) scale_by(rule, mda::hard_assignment);
    result.subclasses.push_back(assign(points, rule, &own).size());
    for (Index i = 0; i < own.rows(); ++i) {
      for (Index r = 0; r < own.cols(); ++r) result.shares(r, at(points.rows, i)) = own(i, r);
    }
  }
  return result;
}

/// Estimates the subclasses from a copy of each row for every subclass that it has a share in. The copies
/// must not pass for more rows, so a subclass's effective size is taken from the weights of whole rows.
template <class T>
std::shared_ptr<const Estimate> estimate_subclasses(const Sample<T>& sample, const Memberships& memberships,
                                                    const LinearSettings& settings) {
  std::vector<Index> firsts{0};
  std::partial_sum(memberships.subclasses.begin(), memberships.subclasses.end(), std::back_inserter(firsts));
  Index copies = 0;
  for (Index i = 0; i < memberships.shares.size(); ++i)
    copies += memberships.shares(i) > mda::tie_tolerance ? 1 : 0;
  auto rows = allocate<MatrixOf<T>>(sample.X.cols, copies);
  std::vector<std::uint32_t> codes(static_cast<std::size_t>(copies));
  Vector weights(copies);
  const Index groups = firsts.back();
  Vector totals = filled(groups, 0);
  Vector mean_weights = filled(groups, 0);
  for (Index i = 0, copy = 0; i < sample.X.rows; ++i) {
    for (Index r = 0; r < memberships.shares.rows(); ++r) {
      if (memberships.shares(r, i) <= mda::tie_tolerance) continue;
      for (Index j = 0; j < sample.X.cols; ++j) rows(j, copy) = sample.X(i, j);
      const Index g = at(firsts, sample.code(i)) + r;
      at(codes, copy) = static_cast<std::uint32_t>(g);
      const double weight = weights(copy++) = sample.weight(i) * memberships.shares(r, i);
      totals(g) += weight;
      mean_weights(g) += weight / totals(g) * (sample.weight(i) - mean_weights(g));
    }
  }
  const Sample<T> split{view(rows).transposed(), codes.data(), weights.data()};
  return estimate(split, groups, settings, &mean_weights);
}

/// Where rows are so few that LDA tunes itself, so do the subclasses, on whole rows: a part of a row cannot
/// be left out. They were drawn around those rows, which flatters the margins within a class, but hardly
/// those between classes, by which the posteriors are judged.
template <class Label, class T>
FittedMixture<Label> fit_mixture(const std::vector<Label>& classes, const Sample<T>& sample,
                                 const MdaOptions& options, const FeatureOrigin& origin = {}) {
  LinearSettings settings = origin.told_to(LinearSettings{options.shrinkage, options.divisor});
  const Fitted<Label> lda = fit_classes(classes, options.priors, settings, sample, size_of(classes));
  FittedMixture<Label> whole{classes, lda.estimate, lda.priors, std::vector<Index>(classes.size(), 1)};
  const std::vector<Index> counts = checked_counts(options, size_of(classes));
  if (counts == whole.subclasses) return whole;
  settings.independent_rows = lda.estimate->report.validated_rows > 0;
  const Memberships found = find_memberships(whiten_rows(sample, size_of(classes)), sample.X.rows, counts,
                                             options, settings.independent_rows);
  if (found.shares.size() == 0) return whole;
  return {classes,          estimate_subclasses(sample, found, settings),
          lda.priors,       found.subclasses,
          found.iterations, found.converged};
}

}  // namespace separa::detail
