// Deals rows into stratified random folds.
//
// Each row takes a card from its class's shuffled deck of fold numbers. The decks continue one cycle 0, 1,
// ..., count - 1, which evens out the folds. Shuffling costs more than fitting, so a large class goes through
// its own deck once, and then round and round a common one of about a thousand cards, from a random cut.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "separa/detail/memory.hpp"
#include "separa/detail/random.hpp"
#include "separa/kernel/dispatch.hpp"
#include "separa/kernel/list_by_group.hpp"

namespace separa::detail {

/// The cards of all classes, end to end.
class Cards {
 public:
  Cards(Index rows, Index classes, Index folds, std::uint64_t seed)
      : folds_(folds), round_(kernel::round_up(1024, folds)), random_(seed) {
    cards_.reserve(static_cast<std::size_t>(std::min(2 * rows, 3 * classes * round_)));
  }

  const std::uint32_t* data() const { return cards_.data(); }
  std::uint32_t size() const { return static_cast<std::uint32_t>(cards_.size()); }
  /// The length of the common deck.
  Index round() const { return round_; }

  /// Adds a class's own deck and, if it needs more, two rounds of the common one. Returns where the first of
  /// those would end.
  Index add_class(Index rows) {
    add_deck(cards_, rows % round_);
    const Index end = size_of(cards_) + round_;
    if (rows >= round_) add_common_rounds();
    return end;
  }

 private:
  /// Shuffles by Fisher and Yates's method, with two cards to a random word.
  void add_deck(std::vector<std::uint32_t>& cards, Index length) {
    cards.resize(cards.size() + static_cast<std::size_t>(length));
    std::uint32_t* deck = cards.data() + size_of(cards) - length;
    Random random = random_;  // Local copies stay in registers.
    Index fold = next_fold_;
    const auto insert = [&](Index i, std::uint64_t word) {
      const Index place = Random::scaled(word, i + 1);
      deck[i] = deck[place];
      deck[place] = static_cast<std::uint32_t>(fold);
      fold = fold + 1 < folds_ ? fold + 1 : 0;
    };
    for (Index i = 0; i < length; i += 2) {
      const std::uint64_t word = random.word();
      insert(i, word);
      if (i + 1 < length) insert(i + 1, word << 32);
    }
    random_ = random;
    next_fold_ = fold;
  }

  void add_common_rounds() {
    if (common_.empty()) add_deck(common_, round_);
    const auto cut = common_.begin() + random_.below(round_);
    cards_.insert(cards_.end(), cut, common_.end());
    cards_.insert(cards_.end(), common_.begin(), common_.end());
    cards_.insert(cards_.end(), common_.begin(), cut);
  }

  Index folds_;
  Index round_;
  Random random_;
  Index next_fold_ = 0;
  std::vector<std::uint32_t> common_;
  std::vector<std::uint32_t> cards_;
};

/// Gives each row its class's next place. A few classes take their rows in the kernel's order, not in turn.
inline void take_places(const std::uint32_t* codes, Index rows, Index classes, std::uint32_t* nexts,
                        std::uint32_t* places) {
  if (classes <= 8) return kernel::run(kernel::PlaceByGroup{codes, rows, classes, nexts, places});
  SEPARA_UNROLL
  for (Index i = 0; i < rows; ++i) places[i] = nexts[codes[i]]++;
}

inline VectorOf<std::uint32_t> deal_folds(const std::uint32_t* codes, Index rows, Index classes, Index count,
                                          std::uint64_t seed) {
  constexpr Index block = 1024;  // No longer than a round.
  std::uint32_t places[block] = {};
  std::vector<std::uint32_t> nexts(static_cast<std::size_t>(classes));
  std::vector<Index> sizes(nexts.size());
  for (Index first = 0; first < rows; first += block) {
    take_places(codes + first, std::min(block, rows - first), classes, nexts.data(), places);
    for (Index k = 0; k < classes; ++k) at(sizes, k) += std::exchange(at(nexts, k), 0);
  }

  Cards cards(rows, classes, count, seed);
  std::vector<Index> ends(nexts.size());
  for (Index k = 0; k < classes; ++k) {
    at(nexts, k) = cards.size();
    at(ends, k) = cards.add_class(at(sizes, k));
  }

  auto folds = allocate<VectorOf<std::uint32_t>>(rows, 1);
  for (Index first = 0; first < rows; first += block) {
    const Index length = std::min(block, rows - first);
    take_places(codes + first, length, classes, nexts.data(), places);
    std::uint32_t* out = &folds(first);
    const std::uint32_t* deck = cards.data();
    SEPARA_UNROLL
    for (Index i = 0; i < length; ++i) out[i] = deck[places[i]];
    for (Index k = 0; k < classes; ++k) {
      if (at(nexts, k) >= at(ends, k)) at(nexts, k) -= static_cast<std::uint32_t>(cards.round());
    }
  }
  return folds;
}

}  // namespace separa::detail
