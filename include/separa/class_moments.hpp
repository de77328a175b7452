// The counts, means and centered scatter of labeled rows: all that Fisher, LDA and QDA need.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "separa/detail/core/input/labels.hpp"
#include "separa/detail/core/input/priors.hpp"
#include "separa/moments.hpp"

namespace separa {

/// Like `Moments`, by class. A class may first appear at any time. Use it through one of the two names below.
template <class Label, detail::Scatter Kind>
class LabeledMoments {
 public:
  explicit LabeledMoments(Index features) : statistic_(Kind, features, 0) {}

  /// The moments of classes with these counts and means (one a row), in any order. `covariance` is the pooled
  /// matrix for `PooledMoments`, and a `std::vector` of one matrix a class for `ClassMoments`.
  template <class Means, class Covariance>
  static LabeledMoments from_summary(const std::vector<Label>& classes, const std::vector<double>& counts,
                                     const Eigen::DenseBase<Means>& means, const Covariance& covariance,
                                     Divisor divisor = Divisor::unbiased) {
    const Index groups = detail::size_of(classes);
    detail::Statistic given(Kind, means.cols(), groups);
    detail::set_means(given, detail::to_vector(counts), detail::rows_of(means).view());
    if constexpr (Kind == detail::Scatter::pooled) {
      detail::set_covariance(given, 0, covariance, detail::degrees_of_freedom(given.count(), groups, divisor),
                             "the covariance");
    } else {
      if (covariance.size() != classes.size()) {
        detail::fail(ErrorCode::size_mismatch, "there are ", groups, " classes but ", covariance.size(),
                     " covariances");
      }
      for (Index k = 0; k < groups; ++k) {
        const double freedom = detail::larger(given.counts(k) - (divisor == Divisor::unbiased ? 1 : 0), 0.0);
        detail::set_covariance(given, k, detail::at(covariance, k), freedom,
                               "the covariance of class " + detail::to_text<Label>(detail::at(classes, k)));
      }
    }
    const detail::Encoding<Label> order(classes, groups);
    if (order.classes().size() != classes.size()) {
      detail::fail(ErrorCode::class_count, "a class is listed twice");
    }
    return LabeledMoments(classes, std::move(given)).over(order.classes());
  }

  /// Adds the rows of X. A weight of 3 equals three copies of its row.
  template <class Derived, class Labels, class Weights = detail::Unweighted>
  LabeledMoments& add(const Eigen::EigenBase<Derived>& X, const Labels& y, const Weights& weights = {}) {
    const bool many_rows = X.rows() >= kernel::rows_to_expect_classes * counts().size();
    detail::LabeledData<Derived, Labels, Label> data(X, y, weights,
                                                     many_rows ? classes_ : std::vector<Label>());
    update(data.classes(), [&](LabeledMoments& moments) {
      data.renumber(moments.classes_);
      add_rows(moments.statistic_, data.sample());
    });
    return *this;
  }

  /// Adds one observation, given as an Eigen row or column, a `std::vector` or a `std::array`.
  template <class Input>
  LabeledMoments& add_one(const Input& observation, const Label& label, double weight = 1) {
    const auto& x = detail::as_vector(observation);
    const auto coefficients = detail::rows_of(x);
    const auto column = coefficients.column("an observation");
    detail::require_width(x.size(), features());
    detail::require_label(label, 0);
    detail::require_weight(weight, 0);
    const Index k = detail::position_of(classes_, label);
    if (k < detail::size_of(classes_) && detail::at(classes_, k) == label) {
      detail::add_row(statistic_, column, k, weight);
      return *this;
    }
    return add(x.derived().reshaped(1, x.size()).eval(), std::vector<Label>{label},
               std::vector<double>{weight});
  }

  LabeledMoments& operator+=(const LabeledMoments& other) {
    detail::require_width(other.features(), features());
    LabeledMoments sum = over(detail::joined(classes_, other.classes_));
    sum.statistic_.merge(other.statistic_, other.positions_in(sum.classes_));
    sum.statistic_.require_in_range();
    return *this = std::move(sum);
  }

  friend LabeledMoments operator+(LabeledMoments a, const LabeledMoments& b) { return std::move(a += b); }

  /// Multiplies the weight of every row so far. A factor below 1 before each `add` forgets old rows.
  LabeledMoments& operator*=(double factor) {
    statistic_.scale(factor);
    if ((counts().array() > 0).all()) return *this;
    std::vector<Label> kept;
    for (Index k = 0; k < counts().size(); ++k) {
      if (counts()(k) > 0) kept.push_back(detail::at(classes_, k));
    }
    return *this = kept.empty() ? LabeledMoments(features()) : over(kept);
  }

  Index features() const { return statistic_.features(); }
  /// How many rows were added, whatever their weight.
  std::int64_t rows() const { return statistic_.rows; }
  /// The total weight: n in the formulas.
  double count() const { return statistic_.count(); }
  /// Ascending. Every class axis is in this order.
  const std::vector<Label>& classes() const { return classes_; }
  const VectorOf<double>& counts() const { return statistic_.counts; }
  /// K x p.
  MatrixOf<double> means() const { return statistic_.means().transpose(); }

  /// W = sum_k sum w (x - m_k)(x - m_k)'.
  MatrixOf<double> within_scatter() const { return statistic_.within_scatter(); }

  /// B = n sum_k pi_k (m_k - m)(m_k - m)', with m = sum_k pi_k m_k. Priors default to the class proportions.
  MatrixOf<double> between_scatter(const std::vector<double>& priors = {}) const {
    const detail::Matrix factor = detail::between_factor(statistic_.means_about(statistic_.center()),
                                                         detail::checked_priors(priors, counts()));
    return count() * detail::gram(detail::view(factor));
  }

  /// S = W + B.
  MatrixOf<double> total_scatter() const { return total().scatter(); }

  /// W_k, for the class at index k.
  MatrixOf<double> class_scatter(Index k) const {
    static_assert(Kind == detail::Scatter::per_class, "separa: only ClassMoments holds each class's scatter");
    detail::require_class_index(k, counts().size());
    return statistic_.combined_scatter(detail::Vector::Unit(counts().size(), k));
  }

  /// The moments of the same rows without their labels.
  Moments total() const {
    return detail::Access::make<Moments>(
        statistic_.regrouped(detail::Scatter::pooled, 1, std::vector<Index>(classes_.size(), 0)));
  }

 private:
  friend detail::Access;

  LabeledMoments(std::vector<Label> classes, detail::Statistic statistic)
      : classes_(std::move(classes)), statistic_(std::move(statistic)) {}

  /// Applies a change that may bring new classes, all or nothing.
  template <class Change>
  void update(const std::vector<Label>& incoming, const Change& change) {
    if (std::includes(classes_.begin(), classes_.end(), incoming.begin(), incoming.end())) {
      return change(*this);
    }
    LabeledMoments next = over(detail::joined(classes_, incoming));
    change(next);
    *this = std::move(next);
  }

  /// A class that `classes` lacks must be empty, and goes to any place.
  std::vector<Index> positions_in(const std::vector<Label>& classes) const {
    std::vector<Index> positions;
    positions.reserve(classes_.size());
    for (const Label& label : classes_) {
      positions.push_back(detail::smaller(detail::position_of(classes, label), detail::size_of(classes) - 1));
    }
    return positions;
  }

  /// A copy laid out over other ascending classes.
  LabeledMoments over(const std::vector<Label>& classes) const {
    return {classes, statistic_.regrouped(Kind, detail::size_of(classes), positions_in(classes))};
  }

  std::vector<Label> classes_;
  detail::Statistic statistic_;
};

/// One within-class scatter for all classes: enough for Fisher and LDA, in O(K p + p^2) memory.
template <class Label>
using PooledMoments = LabeledMoments<Label, detail::Scatter::pooled>;

/// One scatter a class: enough for QDA too, in O(K p^2) memory.
template <class Label>
using ClassMoments = LabeledMoments<Label, detail::Scatter::per_class>;

}  // namespace separa
