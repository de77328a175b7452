// Deals rows into stratified random folds.
//
// Each row takes a card from its class's shuffled deck of fold numbers. The decks continue one cycle 0, 1,
// ..., count - 1, which evens out the folds. Shuffling costs more than fitting, so a large class goes through
// its own deck once, and then round and round a common one of about a thousand cards, from a random cut.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "separa/detail/memory.hpp"
#include "separa/detail/random.hpp"

namespace separa::detail {

/// Where some rows take their cards: up to `end`, and then from `cut` on, again and again.
struct Hand {
  Index next = 0;
  Index end = 0;
  Index cut = 0;
  Index rows = 0;
};

/// All decks, end to end.
class Cards {
 public:
  Cards(Index rows, Index classes, Index folds, std::uint64_t seed)
      : folds_(folds), common_length_(kernel::round_up(1000, folds)), random_(seed) {
    cards_.reserve(static_cast<std::size_t>(std::min(rows, classes * common_length_) + 2 * common_length_));
  }

  const std::uint32_t* data() const { return cards_.data(); }
  Index common_length() const { return common_length_; }

  /// Hands out the cards of one class, whose `count` hands follow each other.
  void add_class(Hand* hands, Index count) {
    Index rows = 0;
    for (Index h = 0; h < count; ++h) rows += hands[h].rows;
    const Index own = rows % common_length_;
    const Index first = add_deck(own);
    const Index cut = rows > own ? cut_common_deck() : 0;
    for (Index h = 0, taken = 0; h < count; taken += hands[h++].rows) {
      Hand& hand = hands[h];
      hand.next = taken < own ? first + taken : cut + (taken - own) % common_length_;
      hand.end = taken < own ? first + own : cut + common_length_;
      hand.cut = cut;
    }
  }

 private:
  /// Shuffles by Fisher and Yates's method, with two cards to a random word. Returns where the deck begins.
  Index add_deck(Index length) {
    const Index first = size_of(cards_);
    cards_.resize(static_cast<std::size_t>(first + length));
    std::uint32_t* deck = cards_.data() + first;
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
    return first;
  }

  /// The deck is laid out twice, so that a whole round follows any cut.
  Index cut_common_deck() {
    if (common_ < 0) {
      common_ = add_deck(common_length_);
      cards_.resize(cards_.size() + static_cast<std::size_t>(common_length_));
      std::copy_n(&at(cards_, common_), common_length_, &at(cards_, common_ + common_length_));
    }
    return common_ + random_.below(common_length_);
  }

  Index folds_;
  Index common_length_;
  Random random_;
  Index next_fold_ = 0;
  Index common_ = -1;  // Where the common deck begins, once a class needs it.
  std::vector<std::uint32_t> cards_;
};

inline VectorOf<std::uint32_t> deal_folds(const std::uint32_t* codes, Index rows, Index classes, Index count,
                                          std::uint64_t seed) {
  // With few classes, a row would wait for the one before it. So several stretches of rows are dealt in turn,
  // each with its own hand for every class.
  constexpr Index turns = 8;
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
  for_each_row([](Index, Hand& hand) { ++hand.rows; });

  Cards cards(rows, classes, count, seed);
  for (Index k = 0; k < classes; ++k) cards.add_class(&at(hands, k * turns), turns);

  auto folds = allocate<VectorOf<std::uint32_t>>(rows, 1);
  for_each_row([out = folds.data(), deck = cards.data(), round = cards.common_length()](Index i, Hand& hand) {
    out[i] = deck[hand.next];
    if (++hand.next < hand.end) return;
    hand.next = hand.cut;
    hand.end = hand.cut + round;
  });
  return folds;
}

}  // namespace separa::detail
