// Which classes were taken for which, as a matrix and in words.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <string>
#include <tuple>
#include <vector>

#include "report/figures.hpp"
#include "report/grid.hpp"

namespace cli {

using ConfusionCounts = std::vector<std::vector<std::int64_t>>;

/// Each cell is shaded by its share of its row. Among many classes a zero is left blank. A class with no
/// rows has dashes.
inline Grid confusion_grid(const ConfusionCounts& counts, const std::vector<std::string>& classes,
                           const std::vector<std::string>& tags) {
  const bool is_crowded = classes.size() > 4;
  Grid grid{{""}, {}, true};
  grid.heads.insert(grid.heads.end(), tags.begin(), tags.end());
  for (std::size_t i = 0; i < classes.size(); ++i) {
    const auto total =
        static_cast<double>(std::accumulate(counts[i].begin(), counts[i].end(), std::int64_t{0}));
    auto& row = grid.rows.emplace_back();
    row.push_back({classes.size() > most_outlined_classes ? tags[i] : keyed(tags[i], classes[i])});
    for (const std::int64_t count : counts[i]) {
      const double share = static_cast<double>(count) / std::max(total, 1.0);
      const std::string shade =
          concat(" style='background:hsl(208,55%,", std::lround(95 - 62 * std::sqrt(share)),
                 share > 0.55 ? "%);color:#fff'" : "%)'");
      const char* nothing = total == 0 ? "–" : is_crowded ? "" : "0";
      row.push_back(count == 0 ? GridCell{nothing} : GridCell{std::to_string(count), shade});
    }
  }
  return grid;
}

/// The commonest mistakes, as "7 rows of B were taken for R."
inline std::vector<std::string> confused_pairs(const ConfusionCounts& counts,
                                               const std::vector<std::string>& classes) {
  constexpr std::size_t most = 5;
  std::vector<std::tuple<std::int64_t, std::size_t, std::size_t>> pairs;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    for (std::size_t j = 0; j < counts.size(); ++j) {
      if (i != j && counts[i][j] > 0) pairs.emplace_back(-counts[i][j], i, j);
    }
  }
  std::sort(pairs.begin(), pairs.end());
  pairs.resize(std::min(pairs.size(), most));
  std::vector<std::string> sentences;
  for (const auto& [minus_count, actual, predicted] : pairs) {
    sentences.push_back(concat(counted(-minus_count, "row"), " of “", classes[actual],
                               minus_count == -1 ? "” was" : "” were", " taken for “", classes[predicted],
                               "”."));
  }
  return sentences;
}

}  // namespace cli
