// Features that were selected from many look better on their own rows than they are, even to a classifier
// that leaves each row out. So a pipeline selects again without each of a few folds, and scales its
// classifier's scores down as far as the held-out rows ask.
#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#include "separa/detail/core/covariance/estimate.hpp"
#include "separa/detail/core/scoring/constants.hpp"
#include "separa/detail/core/tuning/defaults.hpp"
#include "separa/detail/modules/validation/deal.hpp"

namespace separa::detail {

inline constexpr Index selection_folds = 5;
/// So many held-out rows settle one factor, and further folds are not fitted.
inline constexpr Index enough_held_out_rows = 200;

/// What a classifier's scores are to be multiplied by, and on how many rows that rests.
struct Recalibration {
  double factor = 1;
  Index rows = 0;
};

template <class Options>
bool names_no_amount(const Options& options) {
  if constexpr (std::is_same_v<Options, QdaOptions>) return settings_of(options).is_default();
  return options.shrinkage.method() == Shrinkage::Method::automatic;
}

/// The scale does not depend on the priors, and a fold may select fewer features than `components`.
template <class Options>
Options for_fold(Options options) {
  options.priors.clear();
  if constexpr (std::is_same_v<Options, LdaOptions>) options.components.reset();
  return options;
}

/// n - K. Weights are counts, unless Kish's effective size is larger.
inline double error_freedom(OptionalWeights weights, Index classes) {
  double total = 0;
  for (Index i = 0; i < weights.rows; ++i) total += weights[i];
  double squares = 0;
  for (Index i = 0; i < weights.rows; ++i) squares += square(weights[i] / total);
  return larger(total, 1 / squares) - static_cast<double>(classes);
}

/// The folds, and the scores that each row got while it was held out. Exact copies are one row with their
/// total weight. It refers to the codes and the weights.
template <class = OnDemand>
class HeldOutScores {
 public:
  HeldOutScores(const std::vector<std::uint64_t>& hashes, const std::uint32_t* codes, Index classes,
                OptionalWeights weights)
      : weights_(weights), places_(hashes.size(), -1), members_(static_cast<std::size_t>(classes)) {
    std::unordered_map<std::uint64_t, Index> known;
    std::vector<std::uint32_t> distinct_codes;
    for (Index i = 0; i < weights.rows; ++i) {
      if (weights[i] == 0) continue;
      const auto [entry, is_new] = known.emplace(hash_with(at(hashes, i), codes[i]), size_of(distinct_));
      if (is_new) {
        at(members_, codes[i]).push_back(entry->second);
        distinct_.push_back({i});
        distinct_codes.push_back(codes[i]);
      }
      at(places_, i) = entry->second;
      at(distinct_, entry->second).weight += weights[i];
    }
    const auto folds = deal_folds(distinct_codes.data(), size_of(distinct_), classes, selection_folds, 0);
    for (const std::vector<Index>& own : members_) {
      if (own.size() < 2) continue;  // No fold may lose a class.
      for (const Index d : own) at(distinct_, d).fold = folds(d);
    }
  }

  Vector weights_without(Index fold) const {
    Vector kept = filled(weights_.rows, 0);
    for (Index i = 0; i < kept.size(); ++i) {
      if (at(places_, i) >= 0 && at(distinct_, at(places_, i)).fold != fold) kept(i) = weights_[i];
    }
    return kept;
  }

  std::vector<Index> rows_in(Index fold) const {
    std::vector<Index> rows;
    for (const Row& row : distinct_) {
      if (row.fold == fold) rows.push_back(row.first);
    }
    return rows;
  }

  /// `scores` are the decision function of these rows.
  template <class T>
  void add(const std::vector<Index>& rows, const MatrixOf<T>& scores) {
    for (Index r = 0; r < size_of(rows); ++r) {
      Vector& own = at(distinct_, at(places_, at(rows, r))).scores;
      own.resize(scores.cols());
      for (Index k = 0; k < own.size(); ++k) own(k) = scores(r, k);
    }
  }

  /// `share` of the correction. Selection only ever flatters, so the factor is at most 1.
  Recalibration result(double share) const {
    ValidationRows sample;
    std::vector<Index> scored;
    for (Index k = 0; k < size_of(members_); ++k) {
      const Index first = size_of(scored);
      for (const Index d : at(members_, k)) {
        if (at(distinct_, d).scores.size() > 0) scored.push_back(d);
      }
      if (size_of(scored) > first)
        sample.classes.push_back({k, {first, size_of(scored) - first}, 0, 0, true});
    }
    if (sample.classes.size() < 2) return {};
    sample.weights.resize(size_of(scored));
    Matrix scores = room_for_scores(sample);
    for (Index r = 0; r < sample.rows(); ++r) {
      const Row& row = at(distinct_, at(scored, r));
      sample.weights(r) = row.weight;
      for (Index k = 0; k < scores.cols(); ++k) scores(r, k) = row.scores(at(sample.classes, k).code);
    }
    const double factor =
        Calibrator<>(sample, /*adds_priors=*/false)(std::move(scores), /*with_offsets=*/false).scale;
    return factor < 1 ? Recalibration{faded_scale(factor, share), sample.rows()} : Recalibration{};
  }

 private:
  struct Row {
    Index first;  // Of its copies.
    Index fold = -1;
    double weight = 0;
    Vector scores{};
  };

  OptionalWeights weights_;
  std::vector<Row> distinct_;
  std::vector<Index> places_;                // Each row's in `distinct_`, or -1 if it has no weight.
  std::vector<std::vector<Index>> members_;  // Each class's places.
};

/// The same estimate with its scores multiplied. So are the log proportions of the classes, by way of the
/// b_k, and under those priors no label changes.
inline std::shared_ptr<const Estimate> recalibrated(const Estimate& estimate, const Recalibration& by) {
  auto result = std::make_shared<Estimate>(estimate);
  const Vector shares = proportions(estimate.counts);
  FitReport& report = result->report = with_offsets(estimate.report, shares);
  report.score_scale *= by.factor;
  for (Index k = 0; k < shares.size(); ++k)
    at(report.score_offsets, k) =
        by.factor * score_constant(estimate.report, shares, k) - std::log(shares(k));
  report.validated_rows = by.rows;
  return result;
}

}  // namespace separa::detail
