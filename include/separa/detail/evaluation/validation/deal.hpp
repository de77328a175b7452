// Deals rows into stratified random folds.
#pragma once

#include <cstdint>
#include <vector>

#include "separa/detail/memory.hpp"
#include "separa/detail/random.hpp"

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
      fold = fold + 1 < count ? fold + 1 : 0;
    }
    decks.push_back(deck);
    deck += size;
  }

  for (Index i = 0; i < rows; ++i) folds(i) = decks[codes[i]][folds(i)];
  return folds;
}

}  // namespace separa::detail
