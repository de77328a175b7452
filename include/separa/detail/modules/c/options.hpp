// The choices of an export, and what it reports.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "separa/detail/modules/limits/pca_limits.hpp"

namespace separa {

struct ExportOptions {
  /// Whether the functions take and give double in place of float. They do so in any case where rounding
  /// the features to float would spoil the model, as with timestamps.
  bool double_precision = false;
  /// One for each feature. By default they are x0, x1 and so on.
  std::vector<std::string> feature_names{};
  /// Adds `is_stranger` to a classifier's header, with its `distance`. Take it from `separa::distance_limit`.
  std::optional<double> distance_limit{};
  /// Adds `is_stranger` to a PCA's header, with its `t2_q`. Take them from `separa::pca_limits`.
  std::optional<PcaLimits> pca_limits{};
  /// Adds `distance` or `t2_q` without a limit. A classifier's distances put its covariance into the header,
  /// and that gives away a row that is alone in having a value in some column.
  bool distances = false;
  /// Keeps the functions on float even where that spoils the model, for rows that are floats at their source.
  bool single_precision = false;
};

struct ExportReport {
  bool takes_double = false;        ///< Whether the functions take and give double.
  bool computes_in_double = false;  ///< If so, the header does not compile where double has only 32 bits.
};

}  // namespace separa
