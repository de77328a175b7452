// Finds principal components: from the scatter matrix, from the Gram matrix, or by iteration on the rows.
#pragma once

#include <optional>
#include <utility>

#include "separa/detail/covariance/covariance_axes.hpp"
#include "separa/detail/linalg/signs.hpp"
#include "separa/detail/models/components/centered_rows.hpp"
#include "separa/options.hpp"
#include "separa/report.hpp"

namespace separa::detail {

/// A PCA model is a function of this.
template <class T>
struct Principal {
  Vector mean;
  Vector scale;            ///< What each feature is divided by.
  MatrixOf<T> components;  ///< p x k.
  Vector variances;
  double total_variance = 0;
  double count = 0;  ///< The total weight of the training rows.
  bool whiten = false;
  FitReport report;
};

inline void require_valid(const PcaOptions& options) {
  if (options.components && options.variance_fraction) {
    fail(ErrorCode::invalid_option, "give components or variance_fraction, not both");
  }
  const double fraction = options.variance_fraction.value_or(1);
  if (!is_finite(fraction) || fraction <= 0 || fraction > 1) {
    fail(ErrorCode::invalid_option, "variance_fraction must be above 0 and at most 1, not ", fraction);
  }
}

/// How many components to look for.
inline Index wanted_components(const Statistic& statistic, const PcaOptions& options) {
  const double rows = std::max(std::ceil(statistic.count()), static_cast<double>(statistic.rows));
  const auto most = static_cast<Index>(
      std::min(static_cast<double>(statistic.features()), rows - (options.center ? 1 : 0)));
  if (options.components && (*options.components < 1 || *options.components > most)) {
    fail(ErrorCode::invalid_option, "cannot keep ", *options.components, " components: ", rows, " rows of ",
         statistic.features(), " features have from 1 to ", most);
  }
  return options.components.value_or(most);
}

/// Keeps the fewest leading axes that reach the fraction, within rounding. A fraction of 1 keeps all.
inline void keep_fraction(Axes& axes, double total, double fraction, double rounding) {
  std::vector<Index> kept;
  double sum = 0;
  for (Index j = 0;
       j < axes.count() && (fraction == 1 || kept.empty() || sum < (fraction - rounding) * total); ++j) {
    sum += axes.values(j);
    kept.push_back(j);
  }
  axes.keep(kept);
}

/// Turns the moments about the mean into moments about 0.
inline void uncenter(Statistic& statistic) {
  const Matrix mean = statistic.means();
  for (Matrix& scatter : statistic.scatters) {
    kernel::run(kernel::AddOuter{mean.data(), mean.size(), statistic.count(), scatter.data()});
  }
  for (Index j = 0; j < statistic.squares.size(); ++j) {
    statistic.squares(j) += statistic.count() * square(mean(j));
  }
  statistic.origins = statistic.offsets = zeros(mean.rows(), 1);
  statistic.require_in_range();
}

template <class = OnDemand>
class PrincipalSolver {
 public:
  PrincipalSolver(const Spread& spread, const PcaOptions& options)
      : spread_(spread),
        options_(options),
        mix_{1 / degrees_of_freedom(spread.statistic().count(), 1, options.divisor)},
        wanted_(wanted_components(spread.statistic(), options)),
        deviations_(spread.deviations(mix_)),
        scaling_(scaling(spread.resolution(mix_))),
        total_(squared_norm(scale_rows(matrix_of(view(deviations_)), scaling_.factors))) {}

  template <class T>
  Principal<T> solve() const {
    if (spread_.is_wide()) {
      const Strips factor = wide_factor(spread_, mix_, scaling_);
      const Axes axes = truncated(wide_axes(factor, wide_gram(spread_, mix_, scaling_), scaling_,
                                            std::min(wanted_, factor.cols - (options_.center ? 1 : 0))));
      return finish<T>(axes, left_vectors<T>(factor, axes));
    }
    Axes axes = truncated(tall_axes(spread_, mix_, spread_.covariance(mix_), 0, scaling_, wanted_));
    return finish<T>(axes, std::move(axes.vectors));
  }

  /// Empty if iterating turns out to be slower, or less accurate, than `solve`.
  template <class T>
  std::optional<Principal<T>> iterate(const Sample<T>& sample, const LanczosPlan& plan) const {
    const CenteredRows<T> A(sample.X, sample.weights, spread_.means(),
                            std::sqrt(mix_.all) * scaling_.factors);
    std::optional<Spectrum> found = leading_components(A, wanted_, plan);
    if (!found || found->values.size() < wanted_ || found->values.minCoeff() <= scaling_.floors.sum()) {
      return std::nullopt;
    }
    return finish<T>({{found->values, {}}}, std::move(found->vectors));
  }

 private:
  /// Without standardizing, one common unit keeps the squares in range.
  Scaling scaling(const Vector& resolution) {
    for (Index j = 0; j < deviations_.size(); ++j) {
      if (deviations_(j) > resolution(j)) unit_ = std::max(unit_, deviations_(j));
    }
    return {deviations_, resolution, options_.standardize ? deviations_ : filled(deviations_.size(), unit_)};
  }

  Axes truncated(Axes axes) const {
    keep_fraction(axes, total_, options_.variance_fraction.value_or(1),
                  std::max(1e-12, 4 * spread_.statistic().input_epsilon));
    return axes;
  }

  template <class T, class Vectors>
  Principal<T> finish(const Axes& axes, Vectors vectors) const {
    const double unit = options_.standardize ? 1 : unit_;
    Principal<T> result;
    result.mean = spread_.means();
    result.scale = filled(deviations_.size(), 1);
    for (Index j = 0; j < deviations_.size(); ++j) {
      if (scaling_.factors(j) == 0) {
        result.report.ignored_features.push_back(j);
      } else if (options_.standardize) {
        result.scale(j) = deviations_(j);
      }
    }
    for (Index j = 0; j < vectors.cols(); ++j) orient_component(vectors.col(j));
    if constexpr (std::is_same_v<typename Vectors::Scalar, T>) {
      result.components = std::move(vectors);
    } else {
      result.components = vectors.template cast<T>();
    }
    result.variances.resize(axes.count());
    for (Index j = 0; j < axes.count(); ++j) result.variances(j) = axes.values(j) * unit * unit;
    result.total_variance = total_ * unit * unit;
    result.count = spread_.statistic().count();
    result.whiten = options_.whiten;
    result.report.rank = axes.count();
    result.report.second_look = axes.second_look;
    return result;
  }

  const Spread& spread_;
  const PcaOptions& options_;
  Mix mix_;
  Index wanted_;
  Vector deviations_;
  double unit_ = 0;
  Scaling scaling_;
  double total_;  // The total variance of the scaled features.
};

/// A fit holds about four square matrices.
inline void require_pca_room(Index size) {
  require_room(4, size, "ask for a few components, or use fewer rows or features");
}

template <class T>
Principal<T> find_principal(Statistic statistic, const PcaOptions& options) {
  require_valid(options);
  require_pca_room(statistic.features());
  if (!options.center) uncenter(statistic);
  return PrincipalSolver(Spread(statistic, nullptr), options).template solve<T>();
}

template <class T>
Principal<T> find_principal(const Sample<T>& sample, const PcaOptions& options) {
  require_valid(options);
  require_data(sample.X);
  const auto with_solver = [&](Statistic statistic, const auto& use) {
    if (!options.center) uncenter(statistic);
    const Residuals rows(sample, statistic);
    return use(PrincipalSolver(Spread(statistic, &rows), options));
  };
  const Index rows = sample.X.rows;
  const Index features = sample.X.cols;
  const LanczosPlan plan = dense_lanczos_plan<T>(rows, features, options.components.value_or(0));
  if (plan.pays(std::min(rows, features), options.components.value_or(0))) {
    auto found = with_solver(wide_statistic(sample, 1),
                             [&](const PrincipalSolver<>& solver) { return solver.iterate(sample, plan); });
    if (found) return std::move(*found);
  }
  require_pca_room(std::min(rows, features));
  const Extras gram = options.standardize ? Extras::standardized_gram : Extras::gram;
  return with_solver(features > rows ? wide_statistic(sample, 1, options.center ? gram : Extras::none)
                                     : statistic_of(sample, Scatter::pooled, 1),
                     [](const PrincipalSolver<>& solver) { return solver.solve<T>(); });
}

}  // namespace separa::detail
