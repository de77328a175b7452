// The value that a new draw stays within, with a given probability.
#pragma once

#include <vector>

#include "separa/detail/matrix.hpp"
#include "separa/error.hpp"

namespace separa::detail {

inline void require_level(double level) {
  if (!is_finite(level) || level <= 0 || level >= 1) {
    fail(ErrorCode::invalid_option, AtOption{"level"},
         "the level must be above 0 and below 1, such as 0.95, not ", level);
  }
}

/// A new draw is as likely to fall in any of the n + 1 gaps that n others leave. So it is at most the one of
/// rank ceil(level (n + 1)) with probability `level` or more.
class Draws {
 public:
  /// A weight of 3 equals three draws. Weights that average under 1 are only shares.
  void add(double value, double weight = 1) {
    values_.push_back(value);
    weights_.push_back(weight);
    total_ += weight;
  }

  Index size() const { return size_of(values_); }
  /// Whether there is a draw of that rank.
  bool reach(double level) const { return size() > 0 && rank(level) <= total_; }

  /// The draw of that rank, or else the largest. There must be one.
  double quantile(double level) const {
    const std::vector<Index> order =
        sorted_indices(size(), [this](Index a, Index b) { return at(values_, a) < at(values_, b); });
    double left = rank(level);
    for (const Index i : order) {
      left -= at(weights_, i);
      if (left <= 0) return at(values_, i);
    }
    return at(values_, order.back());
  }

 private:
  double rank(double level) const {
    constexpr double below_rounding = 1 - 1e-12;  // A whole rank must not be rounded up to the next.
    return level * (total_ + smaller(total_ / static_cast<double>(size()), 1.0)) * below_rounding;
  }

  std::vector<double> values_;
  std::vector<double> weights_;
  double total_ = 0;
};

}  // namespace separa::detail
