// The forms in which a caller can give priors to a fitted model.
#pragma once

#include <type_traits>
#include <vector>

#include "separa/detail/core/input/posteriors.hpp"

namespace separa::detail {

/// (label, prior) pairs, which must name every class once, as numbers in the order of `classes`.
template <class Label, class Pairs>
std::vector<double> priors_by_label(const Pairs& pairs, const std::vector<Label>& classes) {
  if (std::begin(pairs) == std::end(pairs)) return {};
  std::vector<double> priors(classes.size());
  std::vector<Index> times(classes.size());
  for (const auto& [label, prior] : pairs) {
    const Index k = index_of<Label>(classes, label);
    at(priors, k) = static_cast<double>(prior);
    ++at(times, k);
  }
  for (Index k = 0; k < size_of(classes); ++k) {
    if (at(times, k) == 1) continue;
    fail(ErrorCode::invalid_priors, AtOption{"priors"}, "class ", to_text<Label>(at(classes, k)), " has ",
         at(times, k), " priors; give one for each class");
  }
  return priors;
}

/// An Eigen vector, or a range of numbers or of pairs, as numbers in the order of `classes`.
template <class Label, class Sequence>
std::vector<double> priors_in_order(const Sequence& given, const std::vector<Label>& classes) {
  if constexpr (!is_eigen<Sequence> && !std::is_arithmetic_v<typename Sequence::value_type>) {
    return priors_by_label(given, classes);
  } else {
    return visit_sequence(given, "the priors", [](const auto& items, Index count) {
      std::vector<double> priors;
      for (Index k = 0; k < count; ++k) priors.push_back(static_cast<double>(items[k]));
      return priors;
    });
  }
}

}  // namespace separa::detail
