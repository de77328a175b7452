// How cross-validation divides the rows.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "separa/detail/input/labels.hpp"
#include "separa/detail/random.hpp"

namespace separa {

class Folds {
 public:
  /// Random folds with the same mix of classes. Their sizes differ by at most one row, in each class and in
  /// all. The same labels and seed give the same folds on every platform.
  static Folds stratified(Index count = 10, std::uint64_t seed = 0) { return {count, seed, {}}; }

  /// One fold for each distinct value in `groups`, which has a label of any kind for each row. Use it to keep
  /// related rows together, such as those of one patient.
  template <class Groups>
  static Folds given(const Groups& groups) {
    const Index rows = detail::length_of(groups, "the folds");
    const detail::Encoding<detail::LabelOf<Groups>> encoding(groups, rows);
    return {detail::size_of(encoding.classes()), 0, Eigen::Map<const Numbers>(encoding.codes(), rows)};
  }

  Index count() const { return count_; }

  /// Each row's fold, from 0 to `count() - 1`.
  template <class Labels>
  std::vector<Index> assign(const Labels& y) const {
    const Index rows = detail::length_of(y, "the labels");
    const detail::Encoding<detail::LabelOf<Labels>> encoding(y, rows);
    const Numbers folds = assign(encoding.codes(), rows, detail::size_of(encoding.classes()));
    return {folds.begin(), folds.end()};
  }

  /// For the library's own use.
  VectorOf<std::uint32_t> assign(const std::uint32_t* codes, Index rows, Index classes) const {
    if (given_.size() > 0) {
      detail::require_one_per_row(given_.size(), rows, "fold labels");
      return given_;
    }
    if (count_ > rows) {
      detail::fail(ErrorCode::too_few_rows, "there are ", count_, " folds but only ", rows,
                   " rows; use fewer folds");
    }
    return deal(codes, rows, classes);
  }

 private:
  using Numbers = VectorOf<std::uint32_t>;

  Folds(Index count, std::uint64_t seed, Numbers given)
      : count_(count), seed_(seed), given_(std::move(given)) {
    if (count < 2 || count > detail::most_classes) {
      detail::fail(ErrorCode::invalid_option, "there must be from 2 to ", detail::most_classes,
                   " folds, not ", count);
    }
  }

  /// Each row takes the next card of its class's shuffled deck of fold numbers. The decks continue one cycle
  /// 0, 1, ..., count - 1, which evens out the folds. Shuffling costs more than fitting, so a large class
  /// goes through a first deck once, and then again and again through a second, of about a thousand cards.
  Numbers deal(const std::uint32_t* codes, Index rows, Index classes) const {
    struct Deck {
      Index next;
      Index again;  // Where the second deck begins.
      Index end;
    };
    std::vector<Index> sizes(static_cast<std::size_t>(classes));
    for (Index i = 0; i < rows; ++i) ++sizes[codes[i]];
    detail::Random random(seed_);
    std::vector<std::uint32_t> cards;
    Index fold = 0;
    const auto add_deck = [&](Index size) {
      const Index first = detail::size_of(cards);
      cards.resize(static_cast<std::size_t>(first + size));
      std::uint32_t* deck = cards.data() + first;
      for (Index i = 0; i < size; ++i, fold = fold + 1 < count_ ? fold + 1 : 0) {
        const Index place = random.below(i + 1);
        deck[i] = deck[place];
        deck[place] = static_cast<std::uint32_t>(fold);
      }
      return first + size;
    };
    const Index repeated = kernel::round_up(1000, count_);
    std::vector<Deck> decks;
    decks.reserve(sizes.size());
    for (const Index size : sizes) {  // A braced list is evaluated in order.
      decks.push_back(
          {detail::size_of(cards), add_deck(size % repeated), add_deck(size < repeated ? 0 : repeated)});
    }
    auto folds = detail::allocate<Numbers>(rows, 1);
    for (Index i = 0; i < rows; ++i) {
      Deck& deck = decks[codes[i]];
      if (deck.next == deck.end) deck.next = deck.again;
      folds(i) = detail::at(cards, deck.next++);
    }
    return folds;
  }

  Index count_;
  std::uint64_t seed_;
  Numbers given_;
};

}  // namespace separa
