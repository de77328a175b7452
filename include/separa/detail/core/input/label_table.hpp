// The hash table that finds the distinct labels.
#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "separa/detail/matrix.hpp"
#include "separa/error.hpp"

namespace separa::detail {

inline constexpr Index most_classes = 100'000;

inline void require_class_limit(Index classes) {
  if (classes > most_classes) {
    fail(ErrorCode::too_large, "the labels hold at least ", classes, " classes, over the limit of ",
         most_classes, "; if they are a continuous target, bin them into classes or use regression");
  }
}

template <class Label>
void require_label(const Label& label, Index row) {
  if constexpr (std::is_floating_point_v<Label>) {
    if (!is_finite(label)) {
      fail(ErrorCode::not_finite, "the label of ", AtRow{row}, " is ", label, ", not a finite number");
    }
  }
}

/// Numbers labels in order of appearance: an open-addressed table, sparse so that probes are predictable.
template <class Label>
class LabelTable {
 public:
  static constexpr bool is_text = std::is_same_v<Label, std::string>;
  using Key = std::conditional_t<is_text, std::string_view, Label>;

  LabelTable() : slots_(32) {}

  template <class Items>
  void encode(const Items items, Index first, Index count, std::uint32_t* codes) {
    for (Index i = first; i < count;) {
      const Slot* table = slots_.data();
      const std::size_t mask = slots_.size() - 1;
      for (; i < count; ++i) {
        const Key label = items[i];
        const std::uint64_t print = fingerprint(label);
        std::size_t at = home(print) & mask;
        while (table[at].code != vacant && !holds(table[at], print, label)) at = (at + 1) & mask;
        if (table[at].code == vacant) break;
        codes[i] = table[at].code;
      }
      if (i < count) insert(items[i], i);
    }
  }

  void insert(Key label, Index row) {
    require_label(label, row);
    require_class_limit(size_of(labels_) + 1);
    labels_.emplace_back(label);
    const bool grow = 8 * labels_.size() > slots_.size();
    if (grow) slots_.assign(2 * slots_.size(), Slot{});
    for (std::size_t code = grow ? 0 : labels_.size() - 1; code < labels_.size(); ++code) {
      const std::uint64_t print = fingerprint(labels_[code]);
      std::size_t at = home(print);
      while (slots_[at & (slots_.size() - 1)].code != vacant) ++at;
      slots_[at & (slots_.size() - 1)] = {print, static_cast<std::uint32_t>(code)};
    }
  }

  const std::vector<Label>& labels() const { return labels_; }

 private:
  static constexpr std::uint32_t vacant = ~std::uint32_t{0};
  struct Slot {
    std::uint64_t print = 0;
    std::uint32_t code = vacant;
  };

  /// A hash of text, and the value itself of anything else.
  static std::uint64_t fingerprint(Key label) {
    if constexpr (is_text) {
      return std::hash<std::string_view>()(label);
    } else if constexpr (std::is_floating_point_v<Label>) {
      std::make_unsigned_t<kernel::BitsOf<Label>> bits = 0;
      std::memcpy(&bits, &label, sizeof(bits));
      const std::uint64_t print = bits << 1 == 0 ? 0 : bits;  // -0 is 0.
      return print ^ (print >> 40);                           // Whole numbers differ in their top bits only.
    } else {
      return static_cast<std::uint64_t>(label);
    }
  }
  static std::size_t home(std::uint64_t print) {
    return static_cast<std::size_t>(print * 0x9E3779B97F4A7C15 >> 32);
  }

  bool holds(const Slot& slot, std::uint64_t print, [[maybe_unused]] Key label) const {
    if constexpr (is_text) {
      return slot.print == print && labels_[slot.code] == label;
    } else {
      return slot.print == print;
    }
  }

  std::vector<Slot> slots_;
  std::vector<Label> labels_;
};

}  // namespace separa::detail
