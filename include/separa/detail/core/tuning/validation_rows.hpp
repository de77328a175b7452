// The rows on which a fit validates itself: all of them, or a sample of each class. Exact copies of a row, as
// in a bootstrap, become one row with their total weight, since none is left out while another stays.
#pragma once

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>
#include <vector>

#include "separa/detail/core/covariance/gram_source.hpp"
#include "separa/detail/core/input/priors.hpp"
#include "separa/detail/random.hpp"

namespace separa::detail {

/// Beyond this many classes, a selection of them speaks for all, so that the work does not grow with K^2.
inline constexpr Index most_validated_classes = 100;

/// A row that is more than this share of its class cannot be left out.
inline constexpr double most_left_out_share = 0.99;

/// The classes of more than one row, or a sample of them.
inline std::vector<Index> validated_classes(const GroupMeans& groups) {
  std::vector<Index> able;
  for (Index k = 0; k < groups.groups(); ++k) {
    if (most_left_out_share * groups.effective_size(k) > 1) able.push_back(k);
  }
  Random random(0);
  return sample_of(able, most_validated_classes, random);
}

/// Gives copies of a standardized residual the same number, and other rows another: a random projection,
/// rounded so that the rows' weights leave no trace in it.
struct RowKeys {
  Vector probe;

  explicit RowKeys(Index features) : probe(features) {
    Random random(1);
    const double unit = 0x1p-63 / std::sqrt(static_cast<double>(features));
    for (double& entry : probe) entry = (static_cast<double>(random.word()) - 0x1p63) * unit;
  }

  /// From the projection of sqrt(w) r.
  static double rounded(double projection, double weight) {
    return std::floor(projection / std::sqrt(weight) * 0x1p36 + 0.25);
  }

  double operator()(Span<const double> z, double weight) const { return rounded(dot(z, probe), weight); }
};

struct ValidationRows {
  struct Class {
    Index code;
    IndexRange rows;
    double count;  ///< The weight of all its rows, sampled or not.
    double size;   ///< Kish's effective number of its distinct rows.
    bool whole;    ///< Whether all of them are here.
  };

  std::vector<Class> classes;
  Vector weights;
  /// One column a row, class after class. For tall data it is the residual, divided by the target. For wide
  /// data it is the row's number.
  Matrix columns;

  Index rows() const { return weights.size(); }
};

/// Keeps a uniform sample of each class's distinct rows, in one pass (Vitter's Algorithm R). Which rows it
/// keeps depends only on their order.
template <class = OnDemand>
class RowSampler {
 public:
  /// A class gets its share of `most` rows, but no less than an equal one.
  RowSampler(const GroupMeans& groups, Index length, double most)
      : groups_(groups), length_(length), reservoir_of_(static_cast<std::size_t>(groups.groups()), -1) {
    const std::vector<Index> codes = validated_classes(groups);
    for (const Index k : codes) {
      const double share = larger(groups.counts(k) / groups.count(), 1 / static_cast<double>(codes.size()));
      at(reservoir_of_, k) = size_of(reservoirs_);
      reservoirs_.push_back({k, static_cast<Index>(std::ceil(most * share))});
    }
  }

  /// Returns where to write the row's column, or null if it is not kept or is a copy.
  double* offer(Index code, double weight, double key) {
    // So light a row may lie at any distance, and counts for nothing.
    if (at(reservoir_of_, code) < 0 || weight < rereading_error * groups_.mean_weights(code)) return nullptr;
    Reservoir& own = at(reservoirs_, at(reservoir_of_, code));
    if (const auto known = own.places.find(key); known != own.places.end()) {
      if (known->second >= 0) at(own.weights, known->second) += weight;
      return nullptr;
    }
    const Index slot = own.seen < own.capacity ? own.seen : own.random.below(own.seen + 1);
    // Among more rows than this, one row and its copies no longer sway their class.
    constexpr Index most_remembered = 1 << 15;
    if (++own.seen < most_remembered || slot < own.capacity)
      own.places[key] = slot < own.capacity ? slot : -1;
    if (slot >= own.capacity) return nullptr;
    if (slot == size_of(own.weights)) {
      own.weights.emplace_back();
      own.keys.emplace_back();
      own.columns.resize(own.columns.size() + static_cast<std::size_t>(length_));
    } else {
      own.places[at(own.keys, slot)] = -1;
    }
    at(own.weights, slot) = weight;
    at(own.keys, slot) = key;
    return &at(own.columns, slot * length_);
  }

  /// Without the classes that one row makes up.
  ValidationRows result() const {
    ValidationRows all;
    Index rows = 0;
    for (const Reservoir& own : reservoirs_) {
      if (own.weights.empty()) continue;
      const double count = groups_.counts(own.code);
      Vector shares = to_vector(own.weights);
      divide_by(shares, count);
      if (largest_magnitude(shares) > most_left_out_share) continue;
      const double thinning = static_cast<double>(own.seen) / static_cast<double>(shares.size());
      const double size = thinning * square(shares.sum()) / squared_norm(shares);
      all.classes.push_back({own.code, {rows, shares.size()}, count, size, own.seen <= own.capacity});
      rows += shares.size();
    }
    all.weights.resize(rows);
    all.columns = allocate(length_, rows);
    for (const ValidationRows::Class& kept : all.classes) {
      const Reservoir& own = at(reservoirs_, at(reservoir_of_, kept.code));
      std::copy(own.weights.begin(), own.weights.end(), &all.weights(kept.rows.first));
      std::copy(own.columns.begin(), own.columns.end(), &all.columns(0, kept.rows.first));
    }
    return all;
  }

 private:
  struct Reservoir {
    Index code;
    Index capacity;
    Index seen = 0;  // Distinct rows.
    Random random{0};
    std::unordered_map<double, Index> places{};  // By key. A row that is not kept has -1.
    std::vector<double> weights{};
    std::vector<double> keys{};
    std::vector<double> columns{};
  };

  const GroupMeans& groups_;
  Index length_;
  std::vector<Index> reservoir_of_;  // Each class's reservoir, or -1.
  std::vector<Reservoir> reservoirs_;
};

/// About `most` rows.
template <class = OnDemand>
ValidationRows validation_rows(const CovarianceSource& source, const Scaling& scaling, Index most) {
  if (const GramSource* wide = source.wide()) {
    const Residuals& rows = wide->all_rows();
    // Projects the rows on a random combination of themselves, for which the Gram matrix is enough.
    const Matrix products = source.products({1 / source.groups().count()}, scaling);
    Vector projections = weighted_sum(products, RowKeys(rows.rows()).probe);
    divide_by(projections, larger(diagonal_of(products).sum() / source.groups().count(), least_weight));
    RowSampler<> sampler(source.groups(), 1, static_cast<double>(most));
    for (Index i = 0; i < rows.rows(); ++i) {
      const double w = rows.weight(i);
      if (w == 0) continue;
      if (double* place = sampler.offer(rows.code(i), w, RowKeys::rounded(projections(i), w)))
        *place = static_cast<double>(i);
    }
    return sampler.result();
  }
  const RowKeys keys(source.features());
  RowSampler<> sampler(source.groups(), source.features(), static_cast<double>(most));
  source.for_each_residual(scaling.factors, [&](Index k, double w, Span<const double> z) {
    if (double* place = sampler.offer(k, w, keys(z, w))) set_scaled({place, z.size}, 1 / std::sqrt(w), z);
  });
  return sampler.result();
}

}  // namespace separa::detail
