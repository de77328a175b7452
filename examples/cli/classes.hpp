#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "failure.hpp"

namespace cli {

/// The distinct labels, ascending.
inline std::vector<std::string> classes_among(const std::vector<std::string>& labels) {
  const std::set<std::string> distinct(labels.begin(), labels.end());
  return {distinct.begin(), distinct.end()};
}

/// The index of a label among ascending classes.
inline std::size_t position_of(const std::vector<std::string>& classes, const std::string& label) {
  const auto found = std::lower_bound(classes.begin(), classes.end(), label);
  if (found == classes.end() || *found != label) fail("the file changed while it was being read");
  return static_cast<std::size_t>(found - classes.begin());
}

inline std::vector<std::size_t> positions_of(const std::vector<std::string>& classes,
                                             const std::vector<std::string>& labels) {
  std::vector<std::size_t> positions;
  for (const std::string& label : labels) positions.push_back(position_of(classes, label));
  return positions;
}

}  // namespace cli
