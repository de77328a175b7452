// What `separa::compiled` holds of the selection of features.
#pragma once

#ifdef SEPARA_COMPILED

#include "separa/detail/core/instances.hpp"
#include "separa/detail/modules/selection/stepwise.hpp"

#define SEPARA_SELECTION(INSTANCE)                                                                    \
  INSTANCE ClassScatter class_scatter_of<>(const Statistic&);                                         \
  INSTANCE ClassScatter class_scatter_of(const Sample<double>&, Index);                               \
  INSTANCE std::optional<std::vector<Index>> selected_by<>(const std::vector<SelectionStep>&, Index); \
  INSTANCE std::vector<SelectionStep> stepwise<>(const ClassScatter&, const SelectionOptions&);

namespace separa::detail {
SEPARA_SELECTION(extern template)
}  // namespace separa::detail

#endif
