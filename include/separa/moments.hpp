// The count, mean and centered scatter of unlabeled rows: all that PCA needs.
#pragma once

#include <utility>

#include "separa/detail/access.hpp"
#include "separa/detail/core/input/input.hpp"
#include "separa/detail/core/instances.hpp"
#include "separa/detail/core/moments/add_rows.hpp"
#include "separa/detail/core/moments/summary_input.hpp"

namespace separa {

/// Held in double, whatever the input. Moments of parts merge into the moments of the whole, so they serve
/// streams, threads and clusters alike. A call that fails changes nothing.
///
///     separa::Moments moments(X.cols());
///     moments.add(X);
///     auto pca = separa::fit_pca(moments);
class Moments {
 public:
  explicit Moments(Index features) : statistic_(detail::Scatter::pooled, features, 1) {}

  /// The moments of `count` rows with this mean and covariance.
  template <class Mean, class Covariance>
  static Moments from_summary(double count, const Eigen::DenseBase<Mean>& mean,
                              const Eigen::DenseBase<Covariance>& covariance,
                              Divisor divisor = Divisor::unbiased) {
    Moments result(mean.size());
    detail::set_means(result.statistic_, detail::Vector::Constant(1, count),
                      detail::rows_of(mean).column("the mean").transposed());
    detail::set_covariance(result.statistic_, 0, covariance, detail::degrees_of_freedom(count, 1, divisor),
                           "the covariance");
    return result;
  }

  /// Adds the rows of X. A weight of 3 equals three copies of its row.
  template <class Derived, class Weights = detail::Unweighted>
  Moments& add(const Eigen::EigenBase<Derived>& X, const Weights& weights = {}) {
    const auto rows = detail::rows_of(X.derived());
    const detail::Weights checked(weights, X.rows());
    add_rows(statistic_, rows.sample(nullptr, checked));
    return *this;
  }

  /// Adds one observation, given as an Eigen row or column, a `std::vector` or a `std::array`.
  template <class Input>
  Moments& add_one(const Input& observation, double weight = 1) {
    const auto& x = detail::as_vector(observation);
    detail::require_width(x.size(), features());
    detail::require_weight(weight, 0);
    detail::add_row(statistic_, detail::rows_of(x).column("an observation"), 0, weight);
    return *this;
  }

  Moments& operator+=(const Moments& other) {
    detail::require_width(other.features(), features());
    statistic_.merge_checked(other.statistic_);
    return *this;
  }

  /// Multiplies the weight of every row so far. A factor below 1 before each `add` forgets old rows.
  Moments& operator*=(double factor) {
    statistic_.scale(factor);
    return *this;
  }

  Index features() const { return statistic_.features(); }
  /// How many rows were added, whatever their weight.
  std::int64_t rows() const { return statistic_.rows; }
  /// The total weight: n in the formulas.
  double count() const { return statistic_.count(); }
  VectorOf<double> mean() const { return statistic_.means(); }
  /// S = sum w (x - m)(x - m)'.
  MatrixOf<double> scatter() const { return statistic_.within_scatter(); }
  MatrixOf<double> covariance(Divisor divisor = Divisor::unbiased) const {
    return scatter() / detail::degrees_of_freedom(count(), 1, divisor);
  }

 private:
  friend detail::Access;

  explicit Moments(detail::Statistic statistic) : statistic_(std::move(statistic)) {}

  detail::Statistic statistic_;
};

inline Moments operator+(Moments a, const Moments& b) { return std::move(a += b); }

}  // namespace separa
