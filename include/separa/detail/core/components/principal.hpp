// Finds principal components: from the scatter matrix, from the Gram matrix, or by iteration on the rows.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "separa/detail/core/components/centered_rows.hpp"
#include "separa/detail/core/covariance/gram_source.hpp"
#include "separa/detail/core/covariance/scatter_source.hpp"
#include "separa/detail/linalg/signs.hpp"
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
    fail(ErrorCode::invalid_option, AtOption{"variance_fraction"},
         "give components or variance_fraction, not both");
  }
  const double fraction = options.variance_fraction.value_or(1);
  if (!is_finite(fraction) || fraction <= 0 || fraction > 1) {
    fail(ErrorCode::invalid_option, AtOption{"variance_fraction"},
         "variance_fraction must be above 0 and at most 1, not ", fraction);
  }
}

/// How many components to look for.
inline Index wanted_components(const GroupMeans& statistic, const PcaOptions& options) {
  const double rows = larger(std::ceil(statistic.count()), static_cast<double>(statistic.rows));
  const auto most =
      static_cast<Index>(smaller(static_cast<double>(statistic.features()), rows - (options.center ? 1 : 0)));
  if (options.components && (*options.components < 1 || *options.components > most)) {
    fail(ErrorCode::invalid_option, AtOption{"components"}, "cannot keep ", *options.components,
         " components: ", rows, " rows of ", statistic.features(), " features have from 1 to ", most);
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

template <class = OnDemand>
class PrincipalSolver {
 public:
  PrincipalSolver(const CovarianceSource& source, const PcaOptions& options)
      : source_(source),
        options_(options),
        weights_{1 / degrees_of_freedom(source.groups().count(), 1, options.divisor)},
        wanted_(wanted_components(source.groups(), options)),
        scales_(source.scales(weights_)),
        unit_(options.standardize ? 1 : largest_standard_deviation()),
        scaling_(scales_,
                 options.standardize ? scales_.standard_deviations : filled(source.features(), unit_)),
        total_(scaled_squares(scales_.standard_deviations, scaling_.factors)) {}

  template <class T>
  Principal<T> solve() const {
    return finish<T>(source_.axes(weights_, 0, scaling_, truncation()));
  }

  /// For wide data, whose components are never held in double unless T is. `source` is the solver's own.
  template <class T>
  Principal<T> solve(const GramSource& source) const {
    auto [axes, components] = source.axes_in<T>(weights_, scaling_, truncation());
    return finish<T>(axes, std::move(components));
  }

  Vector mean() const { return source_.means(); }
  /// What each centered feature is multiplied by in the A whose A' A is the scaled covariance.
  Vector factors() const { return std::sqrt(weights_.all) * scaling_.factors; }

  /// By Lanczos iteration on that A. Empty if it turns out to be slower than `solve`, or if some components
  /// may be only the input's rounding, and others may lie beyond them.
  template <class T, class Operator>
  std::optional<Principal<T>> iterate(const Operator& A, const LanczosPlan& plan) const {
    std::optional<Spectrum> found = leading_components(A, wanted_, plan);
    if (!found) return std::nullopt;
    Axes axes{std::move(*found)};
    const double limit = aligned_rounding(A.cols(), A.rows());
    std::vector<Index> kept;
    for (Index j = 0; j < axes.count(); ++j) {
      if (axes.values(j) > limit * weighted_squares(axes.vectors.col(j), scaling_.floors)) kept.push_back(j);
    }
    if (axes.count() == wanted_ && size_of(kept) < wanted_) return std::nullopt;
    axes.keep(kept);
    return finish<T>(std::move(axes));
  }

 private:
  Truncation truncation() const {
    const Index count = smaller(wanted_, source_.rank_bound() + (options_.center ? 0 : 1));
    const double fraction = options_.variance_fraction.value_or(1);
    return {count, fraction < 1 ? total_ * (fraction - fraction_error(source_.groups().input_epsilon))
                                : highest<double>};
  }

  /// Without standardizing, this one common unit keeps the squares in range.
  double largest_standard_deviation() const {
    double largest = 0;
    for (Index j = 0; j < source_.features(); ++j) {
      if (scales_.varies(j)) largest = larger(largest, scales_.standard_deviations(j));
    }
    return largest;
  }

  static double scaled_squares(Vector values, const Vector& factors) {
    scale_each(values, factors);
    return squared_norm(values);
  }

  template <class T>
  Principal<T> finish(Axes axes) const {
    if constexpr (std::is_same_v<T, double>) {
      return finish<T>(axes, std::move(axes.vectors));
    } else {
      return finish<T>(axes, axes.vectors.template cast<T>());
    }
  }

  /// `components` stands in for the vectors of `axes`.
  template <class T>
  Principal<T> finish(const Axes& axes, MatrixOf<T> components) const {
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
      orient_component(components.col(j));
      result.variances(j) = axes.values(j) * unit_ * unit_;
    }
    result.components = std::move(components);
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

inline void require_pca_room(Index size) {
  require_room(matrices_a_fit, size, "ask for a few components, or use fewer rows or features");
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
Principal<RealOf<T>> find_principal(const Sample<T>& sample, const PcaOptions& options) {
  using Real = RealOf<T>;
  require_valid(options);
  require_data(sample.X);
  const auto with_gram_source = [&](Extras extras, const auto& use) {
    WideStatistic statistic = wide_statistic(sample, 1, extras);
    if (!options.center) statistic.uncenter();
    const Residuals residuals(sample, statistic);
    const GramSource source(statistic, residuals);
    return use(PrincipalSolver(source, options), source);
  };
  const Index rows = sample.X.rows;
  const Index features = sample.X.cols;
  const Index count = std::clamp<Index>(options.components.value_or(0), 0, smaller(rows, features));
  const LanczosPlan plan = dense_lanczos_plan<Real>(rows, features, count);
  if (plan.pays(smaller(rows, features), count)) {
    auto found = with_gram_source(Extras::none, [&](const PrincipalSolver<>& solver, const GramSource&) {
      return solver.iterate<Real>(CenteredRows<T>(sample.X, sample.weights, solver.mean(), solver.factors()),
                                  plan);
    });
    if (found) return std::move(*found);
  }
  require_pca_room(smaller(rows, features));
  if (is_wide(rows, features)) {
    const Extras gram = options.standardize ? Extras::standardized_gram : Extras::gram;
    return with_gram_source(
        options.center ? gram : Extras::none,
        [](const PrincipalSolver<>& solver, const GramSource& source) { return solver.solve<Real>(source); });
  }
  const Statistic statistic = about_center(statistic_of(sample, Scatter::pooled, 1), options);
  return find_principal<Real>(statistic, reader_of(Residuals(sample, statistic)), options);
}

}  // namespace separa::detail
