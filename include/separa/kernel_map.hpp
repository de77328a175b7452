// New features in which a linear model is a kernel model: the kernel discriminant with LDA, kernel PCA with
// PCA.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "separa/detail/access.hpp"
#include "separa/detail/core/input/input.hpp"
#include "separa/detail/core/input/refusals.hpp"
#include "separa/detail/core/scoring/one_row.hpp"
#include "separa/detail/modules/kernel_map/fit.hpp"
#include "separa/detail/modules/kernel_map/instances.hpp"
#include "separa/detail/modules/text/summary_parts.hpp"

namespace separa {

struct KernelOptions {
  /// The most landmarks, and so outputs: up to 5,000. There is at most one for every three rows. A fit on the
  /// mapped rows takes time in proportion to their square.
  Index landmarks = 1000;
  /// The s of exp(-d^2 / (2 s^2)), for distances d between standardized rows. By default it is sqrt(p),
  /// for p features. Narrow it for a boundary with many turns.
  std::optional<double> bandwidth{};
  /// Chooses the starts of k-means, and the random landmarks. It draws the same numbers on every platform.
  std::uint64_t seed = 0;
};

/// Nystroem's map for a Gaussian kernel: inner products of mapped rows approximate the kernel between them.
///
///     auto map = separa::fit_kernel_map(X);
///     auto kernel_pca = separa::fit_pca(map.transform(X), {2});
template <class Scalar = double>
class KernelMap {
 public:
  Index features() const { return fitted().mean.size(); }
  /// How many columns `transform` gives: one a landmark.
  Index outputs() const { return fitted().points.cols(); }
  double bandwidth() const { return fitted().bandwidth; }

  /// One a row, in the features' own units. Each is the mean of five distinct rows or more, and does not
  /// round to a row. Where too few such means exist, random points are added.
  MatrixOf<Scalar> landmarks() const {
    const detail::Matrix offsets = detail::scale_rows(fitted().points, detail::reciprocals(fitted().factors));
    return (offsets.colwise() + fitted().mean).transpose().template cast<Scalar>();
  }

  /// n x `outputs()`. For many rows, `fit_pipeline` does without this matrix.
  template <class Derived>
  MatrixOf<Scalar> transform(const Eigen::DenseBase<Derived>& X) const {
    detail::require_width(X.rows(), X.cols(), features());
    const auto rows = detail::rows_of(X);
    detail::require_finite(rows.view());
    return fitted_->template map_rows<Scalar>(rows.view());
  }

  template <class Input>
  detail::NeedsDense<Input> transform(const Input&) const;

  /// Of one observation, as a column.
  template <class Input>
  auto transform_one(const Input& x) const {
    const auto row = transform(detail::one_row(x, features()));
    return VectorOf<typename decltype(row)::Scalar>(row.transpose());
  }

  template <class Input, class Buffer>
  void transform_one(const Input& x, Buffer&& z) const {
    detail::write_one_row(transform_one(x), z, "the results");
  }

  /// The same map with results of another scalar type.
  template <class NewScalar>
  KernelMap<NewScalar> cast() const {
    return detail::Access::make<KernelMap<NewScalar>>(fitted());
  }

 private:
  friend detail::Access;

  explicit KernelMap(detail::Landmarks landmarks)
      : fitted_(std::make_shared<const detail::NystroemMap<>>(std::move(landmarks))) {}

  const detail::Landmarks& fitted() const { return fitted_->landmarks(); }

  std::shared_ptr<const detail::NystroemMap<>> fitted_;
};

/// Fits a kernel map to the rows of X. The weights count in the features' means and scales, and not in the
/// landmarks, where a heavy row would show through.
template <class Derived, class Weights, detail::IfWeights<Weights> = 0>
auto fit_kernel_map(const Eigen::DenseBase<Derived>& X, const Weights& weights,
                    const KernelOptions& options = {}) {
  const auto rows = detail::rows_of(X);
  const detail::Weights checked(weights, X.rows());
  const detail::Sample<typename decltype(rows)::Scalar> sample{rows.view(), nullptr, checked.data()};
  return detail::Access::make<KernelMap<detail::ScalarOf<Derived>>>(
      detail::find_landmarks(sample, options.landmarks, options.bandwidth, options.seed));
}

template <class Derived>
auto fit_kernel_map(const Eigen::DenseBase<Derived>& X, const KernelOptions& options = {}) {
  return fit_kernel_map(X, detail::Unweighted{}, options);
}

/// `feature_names` has one name a column, or is empty.
template <class Scalar>
std::string summary(const KernelMap<Scalar>& map, const std::vector<std::string>& feature_names = {}) {
  const detail::FeatureNames names(feature_names, map.features());
  FitReport report;
  for (Index j = 0; j < map.features(); ++j) {
    if (detail::Access::fitted(map)->landmarks().factors(j) == 0) report.ignored_features.push_back(j);
  }
  return "Gaussian kernel map: " + detail::counted(map.features(), "feature", "features") + ", " +
         detail::counted(map.outputs(), "landmark", "landmarks") + ", bandwidth " +
         detail::rounded(map.bandwidth()) + '\n' + detail::report_text(report, names);
}

template <class Traits, class Scalar>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             const KernelMap<Scalar>& map) {
  return out << summary(map);
}

template <class Input, class... Rest>
detail::NeedsDense<Input> fit_kernel_map(const Input&, const Rest&...);

}  // namespace separa
