// Finds principal components: from the scatter matrix, from the Gram matrix, or by iteration on the rows.
#pragma once

#include <optional>
#include <utility>

#include "separa/detail/covariance/gram_source.hpp"
#include "separa/detail/covariance/scatter_source.hpp"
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
inline Index wanted_components(const GroupMeans& statistic, const PcaOptions& options) {
  const double rows = std::max(std::ceil(statistic.count()), static_cast<double>(statistic.rows));
  const auto most = static_cast<Index>(
      std::min(static_cast<double>(statistic.features()), rows - (options.center ? 1 : 0)));
  if (options.components && (*options.components < 1 || *options.components > most)) {
    fail(ErrorCode::invalid_option, "cannot keep ", *options.components, " components: ", rows, " rows of ",
         statistic.features(), " features have from 1 to ", most);
  }
  return options.components.value_or(most);
}

/// Turns the moments about the mean into moments about 0, if the options ask for that.
inline Statistic about_center(Statistic statistic, const PcaOptions& options) {
  if (options.center) return statistic;
  const Matrix mean = statistic.means();
  kernel::run(kernel::AddOuter{mean.data(), mean.size(), statistic.count(), statistic.scatter_of(0).data()});
  statistic.origins = statistic.offsets = zeros(mean.rows(), 1);
  statistic.require_in_range();
  return statistic;
}

inline WideStatistic about_center(WideStatistic statistic, const PcaOptions& options) {
  if (options.center) return statistic;
  const Matrix mean = statistic.means();
  for (Index j = 0; j < mean.size(); ++j) statistic.squares(j) += statistic.count() * square(mean(j));
  statistic.origins = statistic.offsets = zeros(mean.rows(), 1);
  return statistic;
}

template <class = OnDemand>
class PrincipalSolver {
 public:
  PrincipalSolver(const CovarianceSource& source, const PcaOptions& options)
      : source_(source),
        options_(options),
        weights_{1 / degrees_of_freedom(source.groups().count(), 1, options.divisor)},
        wanted_(wanted_components(source.groups(), options)),
        scales_(source.scales(weights_)),
        unit_(options.standardize ? 1 : largest_spread()),
        scaling_(scales_,
                 options.standardize ? scales_.standard_deviations : filled(source.features(), unit_)),
        total_(scaled_squares(scales_.standard_deviations, scaling_.factors)) {}

  template <class T>
  Principal<T> solve() const {
    Truncation wanted{std::min(wanted_, source_.rank_bound() + (options_.center ? 0 : 1))};
    if (const double fraction = options_.variance_fraction.value_or(1); fraction < 1) {
      wanted.variance = total_ * (fraction - std::max(fraction_error, 4 * source_.groups().input_epsilon));
    }
    return finish<T>(source_.axes(weights_, 0, scaling_, wanted));
  }

  /// Empty if iterating turns out to be slower, or less accurate, than `solve`.
  template <class T>
  std::optional<Principal<T>> iterate(const Sample<T>& sample, const LanczosPlan& plan) const {
    const CenteredRows<T> A(sample.X, sample.weights, source_.means(),
                            std::sqrt(weights_.all) * scaling_.factors);
    std::optional<Spectrum> found = leading_components(A, wanted_, plan);
    if (!found || found->values.size() < wanted_ || found->values.minCoeff() <= scaling_.floors.sum()) {
      return std::nullopt;
    }
    return finish<T>({std::move(*found)});
  }

 private:
  /// Without standardizing, this one common unit keeps the squares in range.
  double largest_spread() const {
    double largest = 0;
    for (Index j = 0; j < source_.features(); ++j) {
      if (scales_.varies(j)) largest = std::max(largest, scales_.standard_deviations(j));
    }
    return largest;
  }

  static double scaled_squares(Vector values, const Vector& factors) {
    scale_each(values, factors);
    return squared_norm(values);
  }

  template <class T>
  Principal<T> finish(Axes axes) const {
    Principal<T> result;
    result.mean = source_.means();
    result.scale = filled(source_.features(), 1);
    for (Index j = 0; j < source_.features(); ++j) {
      if (scaling_.factors(j) == 0) {
        result.report.ignored_features.push_back(j);
      } else if (options_.standardize) {
        result.scale(j) = scales_.standard_deviations(j);
      }
    }
    result.variances.resize(axes.count());
    for (Index j = 0; j < axes.count(); ++j) {
      orient_component(axes.vectors.col(j));
      result.variances(j) = axes.values(j) * unit_ * unit_;
    }
    if constexpr (std::is_same_v<T, double>) {
      result.components = std::move(axes.vectors);
    } else {
      result.components = axes.vectors.template cast<T>();
    }
    result.total_variance = total_ * unit_ * unit_;
    result.count = source_.groups().count();
    result.whiten = options_.whiten;
    result.report.rank = axes.count();
    result.report.second_look = axes.second_look;
    return result;
  }

  const CovarianceSource& source_;
  const PcaOptions& options_;
  PoolingWeights weights_;
  Index wanted_;
  FeatureScales scales_;
  double unit_;
  Scaling scaling_;
  double total_;  // The total variance of the scaled features.
};

/// A fit holds about four square matrices.
inline void require_pca_room(Index size) {
  require_room(4, size, "ask for a few components, or use fewer rows or features");
}

/// From moments that are `about_center`, and from the rows again if `rows` can read them.
template <class T>
Principal<T> find_principal(const Statistic& statistic, RowReader rows, const PcaOptions& options) {
  require_valid(options);
  require_pca_room(statistic.features());
  return PrincipalSolver(ScatterSource(statistic, std::move(rows)), options).template solve<T>();
}

template <class T>
Principal<T> find_principal(const Statistic& statistic, const PcaOptions& options) {
  return find_principal<T>(about_center(statistic, options), {}, options);
}

template <class T>
Principal<T> find_principal(const Sample<T>& sample, const PcaOptions& options) {
  require_valid(options);
  require_data(sample.X);
  const auto with_gram_source = [&](Extras extras, const auto& use) {
    const WideStatistic statistic = about_center(wide_statistic(sample, 1, extras), options);
    return use(PrincipalSolver(GramSource(statistic, Residuals(sample, statistic)), options));
  };
  const Index rows = sample.X.rows;
  const Index features = sample.X.cols;
  const LanczosPlan plan = dense_lanczos_plan<T>(rows, features, options.components.value_or(0));
  if (plan.pays(std::min(rows, features), options.components.value_or(0))) {
    auto found = with_gram_source(
        Extras::none, [&](const PrincipalSolver<>& solver) { return solver.iterate(sample, plan); });
    if (found) return std::move(*found);
  }
  require_pca_room(std::min(rows, features));
  if (is_wide(rows, features)) {
    const Extras gram = options.standardize ? Extras::standardized_gram : Extras::gram;
    return with_gram_source(options.center ? gram : Extras::none,
                            [](const PrincipalSolver<>& solver) { return solver.solve<T>(); });
  }
  const Statistic statistic = about_center(statistic_of(sample, Scatter::pooled, 1), options);
  return find_principal<T>(statistic, reader_of(Residuals(sample, statistic)), options);
}

}  // namespace separa::detail
