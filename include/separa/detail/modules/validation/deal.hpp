// Deals rows into folds: stratified at random, or by whole groups.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "separa/detail/memory.hpp"
#include "separa/detail/random.hpp"
#include "separa/error.hpp"

namespace separa::detail {

/// Each class gets a shuffled deck of fold numbers, with a card for each of its rows. Before the shuffle, the
/// decks continue one cycle 0, 1, ..., count - 1, which evens out the folds in each class and in all.
template <class = OnDemand>
VectorOf<std::uint32_t> deal_folds(const std::uint32_t* codes, Index rows, Index classes, Index count,
                                   std::uint64_t seed) {
  auto folds = allocate<VectorOf<std::uint32_t>>(rows, 1);  // At first, each row's number within its class.
  std::vector<std::uint32_t> sizes(static_cast<std::size_t>(classes));
  for (Index i = 0; i < rows; ++i) folds(i) = sizes[codes[i]]++;

  const Scratch<std::uint32_t> cards(rows);
  std::vector<const std::uint32_t*> decks;
  decks.reserve(sizes.size());
  Random random(seed);
  std::uint32_t* deck = cards.data();
  std::uint32_t fold = 0;
  for (const Index size : sizes) {
    // Fisher and Yates's shuffle, inside out: each new card takes a random place.
    for (Index i = 0; i < size; ++i) {
      const Index place = random.below(i + 1);
      if (place != i) deck[i] = deck[place];
      deck[place] = fold;
      fold = static_cast<Index>(fold) + 1 < count ? fold + 1 : 0;
    }
    decks.push_back(deck);
    deck += size;
  }

  for (Index i = 0; i < rows; ++i) folds(i) = decks[codes[i]][folds(i)];
  return folds;
}

/// Each row's fold, from its group's number. Among groups of one size the last goes first, as in
/// scikit-learn's GroupKFold, so that the two can be compared.
template <class = OnDemand>
VectorOf<std::uint32_t> deal_groups(VectorOf<std::uint32_t> numbers, Index groups, Index folds) {
  if (folds > groups) {
    fail(ErrorCode::too_few_rows, AtOption{"folds"}, "there are ", folds, " folds but only ", groups,
         " groups; use fewer folds");
  }
  std::vector<std::pair<Index, std::uint32_t>> by_size;
  for (Index group = 0; group < groups; ++group) by_size.emplace_back(0, static_cast<std::uint32_t>(group));
  for (const std::uint32_t group : numbers) ++by_size[group].first;
  std::sort(by_size.rbegin(), by_size.rend());
  std::vector<Index> rows(static_cast<std::size_t>(folds));
  std::vector<std::uint32_t> fold_of(by_size.size());
  for (const auto& [size, group] : by_size) {
    const auto lightest = std::min_element(rows.begin(), rows.end());
    *lightest += size;
    fold_of[group] = static_cast<std::uint32_t>(lightest - rows.begin());
  }
  for (std::uint32_t& number : numbers) number = fold_of[number];
  return numbers;
}

}  // namespace separa::detail
