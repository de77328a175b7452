// How good a classifier's predictions are, gathered a block of rows at a time.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "analysis.hpp"
#include "fitting.hpp"

namespace cli {

class Scorecard {
 public:
  explicit Scorecard(std::vector<std::string> classes);

  /// Adds rows to the confusion matrix.
  void count(const Rows& rows, const Predictions& predictions);

  /// Whether there is an ROC curve, which takes posteriors.
  bool ranks() const { return classes_.size() == 2; }

  /// Adds rows to that curve, which holds a number for each.
  void rank(const Rows& rows, const Numbers& posteriors);

  Confusion confusion(std::string basis, bool validated) const;

 private:
  /// Narrower towards 1, where most rows are.
  static constexpr std::array<double, 8> bin_edges{0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99};

  std::array<CalibrationBin, bin_edges.size() + 1> bins_{};  ///< With sums in place of means.
  std::vector<std::string> classes_;
  std::vector<std::int64_t> counts_;  ///< Column after column.
  double weight_ = 0;
  double right_weight_ = 0;
  std::vector<int> actual_;
  std::vector<double> scores_;
};

}  // namespace cli
