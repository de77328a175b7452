// What a pipeline can be made of.
#pragma once

#include <type_traits>
#include <variant>
#include <vector>

#include "separa/detail/modules/mixture/options.hpp"
#include "separa/detail/modules/pipeline/steps.hpp"
#include "separa/outliers.hpp"
#include "separa/parallel_analysis.hpp"

namespace separa {

/// A step of a pipeline that is chosen at run time.
using StepOptions =
    std::variant<PcaOptions, SelectionOptions, KernelOptions, OutlierOptions, ParallelOptions>;
/// Likewise its classifier.
using ClassifierOptions = std::variant<LdaOptions, QdaOptions, MdaOptions>;

namespace detail {

/// Whether T is the variant or one of its alternatives.
template <class T, class Variant>
inline constexpr bool belongs_to = false;
template <class T, class... Kinds>
inline constexpr bool belongs_to<T, std::variant<Kinds...>> = (std::is_same_v<T, std::variant<Kinds...>> ||
                                                               ... || std::is_same_v<T, Kinds>);

template <class T>
inline constexpr bool is_classifier_options = belongs_to<T, ClassifierOptions>;
template <class T>
inline constexpr bool is_step_options =
    belongs_to<T, StepOptions> || std::is_same_v<T, std::vector<StepOptions>>;

/// Whether steps given as these types can include one of this kind. A kind that cannot is not compiled.
template <class Kind, class... Given>
inline constexpr bool may_include = ((std::is_same_v<Given, Kind> || std::is_same_v<Given, StepOptions> ||
                                      std::is_same_v<Given, std::vector<StepOptions>>) ||
                                     ...);

template <class Options>
void append_steps(std::vector<StepOptions>& steps, const Options& options) {
  if constexpr (std::is_same_v<Options, std::vector<StepOptions>>) {
    steps.insert(steps.end(), options.begin(), options.end());
  } else if constexpr (is_step_options<Options>) {
    steps.emplace_back(options);
  }
  require_step_count(size_of(steps));
}

/// Calls `use` with a classifier's own options, whether or not they are in a variant.
template <class Options, class Use>
auto visit_options(const Options& options, const Use& use) {
  if constexpr (std::is_same_v<Options, ClassifierOptions>) {
    return std::visit(use, options);
  } else {
    return use(options);
  }
}

}  // namespace detail
}  // namespace separa
