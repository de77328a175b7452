// Rows that lie far from their class, by distances that such rows cannot distort.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "separa/detail/core/input/labels.hpp"
#include "separa/detail/core/input/refusals.hpp"
#include "separa/detail/modules/outliers/instances.hpp"
#include "separa/detail/modules/outliers/outlyingness.hpp"

namespace separa {

struct OutlierOptions {
  /// The share of Gaussian rows that the cutoff keeps: 0.975 is the textbook's, and throws away many good
  /// rows of real data. By default only gross outliers are flagged.
  std::optional<double> level{};
};

/// The rows whose robust distance is over the cutoff.
///
///     auto outliers = separa::find_outliers(X, y);
///     auto robust = separa::fit_lda(X, y, outliers.weights());
class Outliers {
 public:
  Outliers(VectorOf<double> distances, double cutoff)
      : distances_(std::move(distances)), weights_(detail::at_most(distances_, cutoff)), cutoff_(cutoff) {
    for (Index i = 0; i < weights_.size(); ++i) {
      if (weights_(i) == 0) rows_.push_back(i);
    }
  }

  /// Ascending.
  const std::vector<Index>& rows() const { return rows_; }
  /// 0 for an outlier and 1 for any other row.
  const VectorOf<double>& weights() const { return weights_; }
  /// Each row's robust distance, not squared, from the sound rows of its class. Each class has a cutoff of
  /// its own, and its distances are scaled to the common one.
  const VectorOf<double>& distances() const { return distances_; }
  /// The root of a chi-square quantile, with one degree of freedom a column.
  double cutoff() const { return cutoff_; }

 private:
  std::vector<Index> rows_;
  VectorOf<double> distances_;
  VectorOf<double> weights_;
  double cutoff_;
};

namespace detail {

template <class T>
Outliers outliers_of(const Sample<T>& sample, Index classes, const OutlierOptions& options) {
  if (options.level && (!is_finite(*options.level) || *options.level < 0.5 || *options.level >= 1)) {
    fail(ErrorCode::invalid_option, AtOption{"level"},
         "the level is the share of sound rows to keep, such as 0.975; it must be ",
         "at least 0.5 and under 1, not ", *options.level);
  }
  require_data(sample.X);
  require_finite(sample.X);
  const double chance = OutlierRule(options.level, sample.X.rows).chance;
  const double cutoff = std::sqrt(chi_square_quantile(chance, static_cast<double>(sample.X.cols)));
  Vector distances = outlyingness(sample, classes, options.level);
  for (double& distance : distances) distance = cutoff * std::sqrt(distance);
  return {std::move(distances), cutoff};
}

/// Weights in the place of labels would put the rows into classes too small to judge, and nothing be found.
template <class Label>
void refuse_weights_as_labels(const std::vector<Label>& classes, const std::uint32_t* codes, Index rows) {
  constexpr Index least_classes = 10;  // Fewer are a toy, not weights.
  constexpr const char* remedy =
      "; find_outliers takes no weights: call find_outliers(X) or find_outliers(X, y), "
      "and multiply your weights by its weights()";
  if constexpr (std::is_floating_point_v<Label>) {
    for (const Label label : classes) {
      if (label != std::floor(label)) {
        fail(ErrorCode::class_count, "the label ", label, " is not a whole number", remedy);
      }
    }
  }
  if (std::is_arithmetic_v<Label> && size_of(classes) >= least_classes) {
    std::vector<Index> counts(classes.size());
    for (Index i = 0; i < rows; ++i) ++counts[codes[i]];
    Index unjudged = 0;
    for (const Index count : counts) unjudged += count < least_judged_rows ? count : 0;
    if (2 * unjudged > rows) {
      fail(ErrorCode::class_count, "the labels put ", rows, " rows into ", classes.size(),
           " classes, most of them too small to have an outlier", remedy);
    }
  }
}

}  // namespace detail

/// Finds the rows of X that lie far from their own class. The same data always give the same result.
template <class Derived, class Labels, detail::IfWeights<Labels> = 0>
Outliers find_outliers(const Eigen::DenseBase<Derived>& X, const Labels& y,
                       const OutlierOptions& options = {}) {
  const detail::LabeledData<Derived, Labels> data(X, y, detail::Unweighted{});
  detail::refuse_weights_as_labels(data.classes(), data.codes(), X.rows());
  return detail::outliers_of(data.sample(), detail::size_of(data.classes()), options);
}

/// The same for rows without labels, which are taken as one class.
template <class Derived>
Outliers find_outliers(const Eigen::DenseBase<Derived>& X, const OutlierOptions& options = {}) {
  const auto rows = detail::rows_of(X);
  return detail::outliers_of(detail::Sample<typename decltype(rows)::Scalar>{rows.view()}, 1, options);
}

template <class Input, class... Rest>
detail::NeedsDense<Input> find_outliers(const Input&, const Rest&...);

}  // namespace separa
