// The choices that shape a mixture.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <vector>

#include "separa/options.hpp"

namespace separa {

/// One number for every class, or one for each class in order. Empty leaves the choice to the data.
struct SubclassCounts {
  SubclassCounts() = default;
  SubclassCounts(Index all) : counts{all} {}
  SubclassCounts(std::initializer_list<Index> each) : counts(each) {}
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  SubclassCounts(const std::vector<Integer>& each) : counts(each.begin(), each.end()) {}

  std::vector<Index> counts;
};

struct MdaOptions {
  /// In class order. Give them when the classes' shares in use differ from those in training.
  std::vector<double> priors{};
  /// `3`, or `{1, 2}`. By default BIC chooses. A class may get fewer, since each subclass needs five
  /// distinct rows.
  SubclassCounts subclasses{};
  /// Of the covariance within subclasses.
  Shrinkage shrinkage = Shrinkage::automatic();
  /// Chooses the starts. It draws the same numbers on every platform.
  std::uint64_t seed = 0;
  /// How many k-means starts compete. More find a better optimum, at a cost in proportion.
  Index starts = 8;
  /// The most steps of EM from the winning start.
  Index max_iterations = 100;
  /// EM stops when a step gains less log-likelihood than this for each row.
  double tolerance = 1e-5;
  /// The most subclasses that BIC may give a class.
  Index max_subclasses = 8;
  Divisor divisor = Divisor::unbiased;
};

}  // namespace separa
