// Deals rows into stratified random folds.
//
// Each row takes a card from its class's shuffled deck of fold numbers. The decks continue one cycle 0, 1,
// ..., count - 1, which evens out the folds. Shuffling costs more than fitting, so a large class goes through
// a first deck once, and then again and again through a second, of about a thousand cards.
#pragma once

#include <cstdint>
#include <vector>

#include "separa/detail/memory.hpp"
#include "separa/detail/random.hpp"

namespace separa::detail {

/// All classes' decks, end to end.
class Cards {
 public:
  Cards(Index folds, std::uint64_t seed) : folds_(folds), random_(seed) {}

  Index size() const { return size_of(cards_); }
  const std::uint32_t* data() const { return cards_.data(); }

  /// Returns where the new deck ends.
  Index add_deck(Index length) {
    const Index first = size();
    cards_.resize(static_cast<std::size_t>(first + length));
    std::uint32_t* deck = cards_.data() + first;
    Random random = random_;  // Local copies stay in registers.
    Index fold = next_fold_;
    for (Index i = 0; i < length; ++i, fold = fold + 1 < folds_ ? fold + 1 : 0) {
      const Index place = random.below(i + 1);
      deck[i] = deck[place];
      deck[place] = static_cast<std::uint32_t>(fold);
    }
    random_ = random;
    next_fold_ = fold;
    return first + length;
  }

 private:
  Index folds_;
  Random random_;
  Index next_fold_ = 0;
  std::vector<std::uint32_t> cards_;
};

inline VectorOf<std::uint32_t> deal_folds(const std::uint32_t* codes, Index rows, Index classes, Index count,
                                          std::uint64_t seed) {
  struct Hand {
    Index next = 0;
    Index again = 0;  // Where the second deck begins.
    Index end = 0;
    Index size = 0;
  };
  // With few classes, a row would wait for the one before it. So several stretches of rows are dealt in turn,
  // each with its own hand for every class.
  constexpr Index turns = 4;
  const Index stretch = rows / turns;
  std::vector<Hand> hands(static_cast<std::size_t>(turns * classes));
  const auto for_each_row = [=, all = hands.data()](const auto& visit) {
    for (Index i = 0; i < stretch; ++i) {
      SEPARA_UNROLL
      for (Index turn = 0; turn < turns; ++turn)
        visit(i + turn * stretch, all[codes[i + turn * stretch] * turns + turn]);
    }
    for (Index i = turns * stretch; i < rows; ++i) visit(i, all[codes[i] * turns + turns - 1]);
  };
  for_each_row([](Index, Hand& hand) { ++hand.size; });

  Cards cards(count, seed);
  const Index repeated = kernel::round_up(1000, count);
  for (Index k = 0; k < classes; ++k) {
    Index size = 0;
    for (Index turn = 0; turn < turns; ++turn) size += at(hands, k * turns + turn).size;
    Index next = cards.size();
    const Index again = cards.add_deck(size % repeated);
    const Index end = cards.add_deck(size < repeated ? 0 : repeated);
    for (Index turn = 0; turn < turns; ++turn) {
      Hand& hand = at(hands, k * turns + turn);
      hand = {next < again ? next : again + (next - again) % repeated, again, end, hand.size};
      next += hand.size;
    }
  }

  auto folds = allocate<VectorOf<std::uint32_t>>(rows, 1);
  for_each_row([out = folds.data(), deck = cards.data()](Index i, Hand& hand) {
    out[i] = deck[hand.next];
    if (++hand.next == hand.end) hand.next = hand.again;
  });
  return folds;
}

}  // namespace separa::detail
