// Chooses among starts, and among numbers of subclasses.
//
// A partition's score needs no rows, so each class takes the best of its own candidates, whichever run of EM
// they came from.
#pragma once

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>
#include <vector>

#include "separa/detail/modules/mixture/options.hpp"
#include "separa/detail/modules/mixture/starts.hpp"

namespace separa::detail {

template <class = OnDemand>
class MixtureSearch {
 public:
  MixtureSearch(const WhitenedRows& data, const MdaOptions& options)
      : data_(data), options_(options), random_(options.seed) {
    for (const ClassPoints& points : data.classes) {
      starts_.emplace_back(data, points);
      whole_.push_back({filled(1, points.weights.sum()), zeros(data.dimension(), 1)});
    }
  }

  /// The best mixture with these numbers of subclasses, or as near as the rows allow.
  Mixture with_counts(std::vector<Index> counts) {
    for (Index k = 0; k < classes(); ++k) at(counts, k) = supported_count(k, at(counts, k));
    return finish(best_start(whole_, counts), 0);
  }

  /// Gives all classes one more subclass at a time, since a split may pay only if the others split too. Each
  /// class then keeps the number that BIC favors.
  Mixture by_bic() {
    const double penalty = bic_penalty();
    Mixture best{whole_};
    Candidates candidates(whole_.size());
    collect(candidates, whole_);
    for (Index level = 2; level <= options_.max_subclasses; ++level) {
      std::vector<Index> counts;
      for (Index k = 0; k < classes(); ++k) {
        const bool promising = level <= at(best.partitions, k).size() + mda::levels_ahead;
        counts.push_back(promising && supported_count(k, level) == level ? level : 1);
      }
      if (*std::max_element(counts.begin(), counts.end()) == 1) break;
      const Mixture grown = improve(data_, best_start(best.partitions, counts), penalty,
                                    options_.max_iterations, mda::trial_tolerance * options_.tolerance);
      collect(candidates, grown.partitions);
      collect(candidates, merged(grown.partitions));
      for (const auto& from : {grown.partitions, best.partitions}) {
        Mixture chosen = choose(candidates, from, penalty);
        if (chosen.score > best.score + mda::tie_tolerance * data_.count) {
          best = finish(std::move(chosen.partitions), penalty);
        }
      }
      collect(candidates, best.partitions);
    }
    return best;
  }

 private:
  using Candidates = std::vector<std::vector<Partition>>;

  Index classes() const { return size_of(whole_); }

  /// As many of the `wanted` subclasses as class k has rows for.
  Index supported_count(Index k, Index wanted) const {
    const double most =
        smaller(at(data_.classes, k).distinct_rows() / mda::least_distinct_rows, static_cast<double>(wanted));
    return larger<Index>(1, static_cast<Index>(most + mda::tie_tolerance));
  }

  /// A subclass adds a mean and a share. Two corrections keep classes from splitting by chance: n / spare for
  /// few rows, and log K for having many classes to try. Scores are in units of weight, and n is the
  /// effective number of rows, so that the weights' scale decides nothing.
  double bic_penalty() const {
    const double n = data_.size;
    const auto parameters = static_cast<double>(data_.dimension() + 1);
    const double spare = larger(n - static_cast<double>(classes()) - 2 * parameters, 1.0);
    const double bic = parameters * std::log(larger(n, 2.0)) / 2;
    return (bic * n / spare + std::log(static_cast<double>(classes()))) * (data_.count / n);
  }

  Mixture finish(std::vector<Partition> partitions, double penalty) const {
    return improve(data_, std::move(partitions), penalty, options_.max_iterations, options_.tolerance);
  }

  static void collect(Candidates& candidates, const std::vector<Partition>& partitions) {
    for (std::size_t k = 0; k < partitions.size(); ++k) candidates[k].push_back(partitions[k]);
  }

  /// Each class with one subclass fewer: the two whose merger adds the least scatter become one.
  std::vector<Partition> merged(std::vector<Partition> partitions) const {
    const Precision precision(data_, partitions);
    for (Index k = 0; k < classes(); ++k) {
      Partition& own = at(partitions, k);
      if (own.size() < 3) continue;
      const Matrix rule = precision.rule(own);
      std::tuple<double, Index, Index> least{highest<double>, 0, 1};
      for (Index b = 1; b < own.size(); ++b) {
        for (Index a = 0; a < b; ++a) {
          const double distance = own.squared_gap(rule, a, b);
          least = smaller(least, {distance / (1 / own.counts(a) + 1 / own.counts(b)), a, b});
        }
      }
      const auto [scatter, a, b] = least;
      const Index last = own.size() - 1;
      own.counts(a) += own.counts(b);
      const double share = own.counts(b) / own.counts(a);
      for (Index j = 0; j < own.means.rows(); ++j) {
        own.means(j, a) += share * (own.means(j, b) - own.means(j, a));
        own.means(j, b) = own.means(j, last);
      }
      own.counts(b) = own.counts(last);
      const Partition fewer{vector_of({own.counts.data(), last}), columns_of(own.means, 0, last)};
      own = assign(at(data_.classes, k), precision.rule(fewer));
    }
    return partitions;
  }

  /// Starts afresh each class whose count is over 1. The others keep their partitions.
  std::vector<Partition> best_start(const std::vector<Partition>& base, const std::vector<Index>& counts) {
    // A start that lost a subclass must not win for it.
    const double penalty = -mda::decisive_gain * data_.count;
    const auto steps = static_cast<Index>(
        options_.starts > 1 ? std::clamp(mda::trial_rows / data_.count, 1.0, mda::most_trial_steps) : 0);
    Candidates candidates(whole_.size());
    Mixture best;
    for (Index number = 0; number < options_.starts; ++number) {
      std::vector<Partition> start = base;
      for (Index k = 0; k < classes(); ++k) {
        if (at(counts, k) > 1) at(start, k) = at(starts_, k)(number, at(counts, k), random_);
      }
      Mixture trial = improve(data_, std::move(start), penalty, steps, options_.tolerance);
      collect(candidates, trial.partitions);
      if (number == 0 || trial.score > best.score + mda::tie_tolerance * data_.count) best = std::move(trial);
    }
    return choose(candidates, std::move(best.partitions), penalty).partitions;
  }

  /// Gives each class in turn its best candidate, the others being as they are.
  Mixture choose(const Candidates& candidates, std::vector<Partition> chosen, double penalty) const {
    bool changed = true;
    for (int sweep = 0;; ++sweep) {
      Precision precision(data_, chosen, penalty);
      if (!std::exchange(changed, false) || sweep == mda::most_sweeps)
        return {std::move(chosen), precision.score()};
      for (Index k = 0; k < classes(); ++k) {
        precision.remove(at(chosen, k));
        double top = precision.gain(at(chosen, k));
        for (const Partition& candidate : at(candidates, k)) {
          const double gain = precision.gain(candidate);
          if (gain <= top + mda::least_gain * data_.count) continue;
          top = gain;
          at(chosen, k) = candidate;
          changed = true;
        }
        precision.add(at(chosen, k));
      }
    }
  }

  const WhitenedRows& data_;
  const MdaOptions& options_;
  Random random_;
  std::vector<Starts<>> starts_;
  std::vector<Partition> whole_;  // Each class as one subclass.
};

}  // namespace separa::detail
