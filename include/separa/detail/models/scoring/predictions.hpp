// Class indices become labels again, here.
#pragma once

#include <cstdint>
#include <type_traits>
#include <vector>

#include "separa/detail/memory.hpp"

namespace separa::detail {

template <class Label>
std::vector<Label> room_for_labels(Index rows) {
  std::vector<Label> labels;
  labels.reserve(static_cast<std::size_t>(rows));
  if constexpr (!std::is_same_v<Label, bool>) prefer_huge_pages(labels.data(), rows);
  labels.resize(static_cast<std::size_t>(rows));
  return labels;
}

template <class Label, class Iterator>
void write_labels(const std::vector<Label>& classes, const std::int32_t* indices, Index count, Iterator out) {
  const auto names = classes.begin();
  SEPARA_UNROLL
  for (Index i = 0; i < count; ++i) out[i] = names[indices[i]];
}

}  // namespace separa::detail
