#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cli {

/// The count of components that `auto` stands for.
constexpr int above_noise = 0;

/// All that decides a fit, in the words of the flags.
struct ModelFlags {
  std::string method;  ///< "pca", "lda", "qda" or "mda".
  std::optional<int> components;
  std::optional<double> variance_fraction;
  bool standardize = false;
  bool whiten = false;
  bool center = true;
  bool varimax = false;
  std::optional<double> limit;  ///< The share of genuine rows that are not to be strangers.
  std::string divisor = "unbiased";
  std::vector<double> priors;
  bool equal_priors = false;
  std::string shrinkage = "auto";
  std::string pooling = "auto";
  std::vector<std::ptrdiff_t> subclasses;
  std::uint32_t seed = 0;

  bool estimate_missing = false;
  bool robust = false;

  // The steps before the method, in their order.
  bool select = false;
  std::optional<int> most_selected;
  std::vector<std::ptrdiff_t> feature_columns;  ///< A category's indicators are selected together.
  std::optional<int> pca;
  bool kernel = false;
  std::optional<int> landmarks;
  std::optional<double> bandwidth;

  bool has_steps() const { return select || pca || kernel; }

  /// The flag or method for which moments are not enough, or null.
  const char* needs_rows() const {
    return method == "mda"             ? "mda"
           : estimate_missing          ? "--missing estimate"
           : robust                    ? "--robust"
           : select                    ? "--select"
           : pca                       ? "--pca"
           : components == above_noise ? "--components auto"
           : kernel                    ? "--kernel"
                                       : nullptr;
  }
};

}  // namespace cli
