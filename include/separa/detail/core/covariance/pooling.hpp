// QDA's covariances, and the formulas for small classes and for features that are constant in a class.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "separa/detail/core/covariance/class_covariance.hpp"

namespace separa::detail {

/// What a class's scatter is divided by: 0 if it lacks a whole degree of freedom.
inline double class_freedom(double count, Divisor divisor) {
  if (divisor == Divisor::maximum_likelihood) return count;
  return leaves_freedom(count, 1) ? count - 1 : 0;
}

/// The amount of pooling that adds this many rows' worth of the pooled covariance to class k.
inline double pooling_amount(const GroupMeans& groups, Index k, Divisor divisor, double rows) {
  const double size = groups.effective_size(k);
  return class_freedom(groups.counts(k), divisor) > 0 && size > 1 ? rows / (size - 1 + rows) : 1;
}

/// (1 - amount) C_k + amount C. A class without a covariance of its own takes the pooled one.
inline PoolingWeights pooling_weights(const PooledCovariance& pooled, Index k, Divisor divisor,
                                      double amount) {
  const double freedom = class_freedom(pooled.source().groups().counts(k), divisor);
  if (freedom == 0) amount = 1;
  return {amount * pooled.weights().all, k, amount < 1 ? (1 - amount) / freedom : 0};
}

/// Calls `visit(k, j)` for each feature j that varies within some class, but not within class k.
template <class Visit>
void for_each_constant(const PooledCovariance& pooled, Divisor divisor, const Visit& visit) {
  const CovarianceSource& source = pooled.source();
  for (Index k = 0; k < source.groups().groups(); ++k) {
    const double freedom = class_freedom(source.groups().counts(k), divisor);
    if (freedom == 0) continue;
    const FeatureScales own = source.scales({0, k, 1 / freedom});
    for (Index j = 0; j < source.features(); ++j) {
      if (pooled.scales().varies(j) && (!own.varies(j) || source.recency(j, k) < faded_in_class)) visit(k, j);
    }
  }
}

inline bool has_constant_in_class(const PooledCovariance& pooled, Divisor divisor) {
  bool found = false;
  for_each_constant(pooled, divisor, [&found](Index, Index) { found = true; });
  return found;
}

/// n_k - 1 of the smallest class.
inline double least_class_freedom(const GroupMeans& groups) {
  double smallest = groups.effective_size(0);
  for (Index k = 1; k < groups.groups(); ++k) smallest = smaller(smallest, groups.effective_size(k));
  return smallest - 1;
}

/// Whitens every class, under the pooling that is held, named or given by the formula.
template <class = OnDemand>
class ClassCovariances {
 public:
  ClassCovariances(const QuadraticSettings& settings, const PooledCovariance& pooled, const FitReport& report)
      : source_(pooled.source()), settings_(settings), pooled_(pooled), report_(report) {
    if (!settings.held.amounts.empty()) {
      pooling_ = settings.held;
      if (pooling_.is_automatic()) lift_constant_features();
      if (whiten_all() == classes()) return;
    }
    pooling_ = {std::vector<double>(static_cast<std::size_t>(classes()), settings.pooling.amount())};
    if (settings.pooling.method() == Pooling::Method::automatic) {
      pool_automatically();
    } else if (const Index k = whiten_all(); k < classes()) {
      fail_singular(k);
    }
  }

  const ClassPooling& pooling() const { return pooling_; }
  std::vector<ClassWhitener>& whiteners() { return found_; }

 private:
  Index classes() const { return source_.groups().groups(); }
  double size(Index k) const { return source_.groups().effective_size(k); }
  bool shrank_automatically() const {
    return report_.shrinkage > 0 && settings_.shrinkage.method() == Shrinkage::Method::automatic;
  }

  double freedom(Index k) const { return class_freedom(source_.groups().counts(k), settings_.divisor); }

  /// Automatic shrinkage mends only the pooled covariance: where that lacks rows for its rank, so does a
  /// class.
  bool lacks_freedom(Index k) const {
    return freedom(k) == 0 || (shrank_automatically() && size(k) <= static_cast<double>(report_.rank));
  }

  PoolingWeights weights(Index k) const {
    return pooling_weights(pooled_, k, settings_.divisor, at(pooling_.amounts, k));
  }

  void pool_automatically() {
    pooling_.added = zeros(source_.features(), classes());
    // Shrinkage that the caller chose is already a remedy for few rows.
    double share = report_.shrinkage == 0 || shrank_automatically()
                       ? few_rows_share(least_class_freedom(source_.groups()), report_.rank)
                       : 0;
    if (has_constant_in_class(pooled_, settings_.divisor)) share = 1;
    if (share < 1 && whiten_all() < classes()) share = 1;
    if (share == 0) return;
    // In full, this adds as many rows of the pooled covariance as it has dimensions.
    for (Index k = 0; k < classes(); ++k) {
      const double full =
          pooling_amount(source_.groups(), k, settings_.divisor, static_cast<double>(report_.rank));
      at(pooling_.amounts, k) = full < 1 ? share * full : 1;
    }
    lift_constant_features();
    if (const Index k = whiten_all(); k < classes()) {
      fail(ErrorCode::out_of_range, "pooling leaves class ", settings_.name(k),
           " singular, since its sums are near the limits of a double; rescale the columns or the weights");
    }
  }

  /// A feature that is constant in a class would have only the share a of the pooled variance there, and that
  /// class would gain log(1 / a) / 2 on every row. So it takes the whole, unless it has been given a
  /// variance.
  void lift_constant_features() {
    for_each_constant(pooled_, settings_.divisor, [this](Index k, Index j) {
      if (pooling_.added(j, k) > 0 || at(pooling_.amounts, k) == 0) return;
      pooling_.added(j, k) = (1 - report_.shrinkage) * (1 - at(pooling_.amounts, k)) *
                             square(pooled_.scales().standard_deviations(j));
    });
  }

  ClassCovariance covariance(Index k) const {
    Regularized result = pooled_.regularized(weights(k));
    if (pooling_.is_automatic() && largest_magnitude(pooling_.added.col(k)) > 0) {
      result.added = vector_of(pooling_.added.col(k));
    }
    return {source_, pooled_, std::move(result)};
  }

  /// Whitens the classes under the present pooling. Returns the first singular one, or their number.
  Index whiten_all() {
    const auto is_unpooled = [this](Index k) { return at(pooling_.amounts, k) == 0 && report_.rank > 0; };
    found_.assign(static_cast<std::size_t>(classes()), {});
    for (Index k = 0; k < classes(); ++k) {
      if (is_unpooled(k) && lacks_freedom(k)) return k;
    }
    for_each_job(classes(), static_cast<double>(classes()) * source_.factoring_work(), [this](Index k) {
      auto whitener = weights(k).own == 0 || report_.rank == 0 ? pooled_.whitener() : covariance(k).factor();
      if (whitener) at(found_, k).whitener = std::move(*whitener);
    });
    for (Index k = 0; k < classes(); ++k) {
      ClassWhitener& own = at(found_, k);
      if (own.whitener.rank < report_.rank) own = covariance(k).decompose();
      if (own.whitener.rank < report_.rank || (own.collapsed && is_unpooled(k) && pooling_.is_automatic()))
        return k;
    }
    return classes();
  }

  [[noreturn]] void fail_singular(Index k) const {
    const double count = source_.groups().counts(k);
    const std::string rows =
        settings_.known ? "" : to_text(count) + (count == 1 ? " row and " : " rows and ");
    const std::string flaw = lacks_freedom(k)
                                 ? "too few degrees of freedom for a covariance that is not singular"
                                 : "a singular covariance (rank " + to_text(at(found_, k).whitener.rank) +
                                       " of " + to_text(report_.rank) + ")";
    const char* remedy =
        settings_.known ? "give it some variance in every direction" : settings_.singular_remedy;
    if (remedy != nullptr)
      fail(ErrorCode::singular, "class ", settings_.name(k), " has ", rows, flaw, "; ", remedy);
    fail(ErrorCode::singular, "class ", settings_.name(k), " has ", rows, flaw, "; use ",
         Remedy{"Pooling::automatic()"}, ", more pooling, or LDA");
  }

  const CovarianceSource& source_;
  const QuadraticSettings& settings_;
  const PooledCovariance& pooled_;
  const FitReport& report_;
  ClassPooling pooling_;
  std::vector<ClassWhitener> found_;
};

}  // namespace separa::detail
