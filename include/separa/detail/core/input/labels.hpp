// Labels become class indices once, here. The numerical core never sees them.
#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "separa/detail/core/input/input.hpp"
#include "separa/detail/core/input/label_table.hpp"
#include "separa/detail/core/input/refusals.hpp"
#include "separa/detail/memory.hpp"
#include "separa/kernel/codes.hpp"
#include "separa/kernel/dispatch.hpp"
#include "separa/kernel/sizes.hpp"

namespace separa::detail {

template <class Sequence>
auto label_type() {
  if constexpr (is_eigen<Sequence>) {
    return std::remove_const_t<typename Sequence::Scalar>{};
  } else {
    using Item =
        typename std::iterator_traits<decltype(std::begin(std::declval<const Sequence&>()))>::value_type;
    constexpr bool is_text = std::is_convertible_v<Item, std::string_view>;
    constexpr bool is_number = std::is_arithmetic_v<Item> || std::is_enum_v<Item>;
    static_assert(is_text || (is_number && sizeof(Item) <= 8),
                  "separa: labels must be integers, enums, bools, strings, floats or doubles");
    return std::conditional_t<is_number, Item, std::string>{};
  }
}

/// The type in which a model keeps the labels of this sequence. Text is always copied.
template <class Sequence>
using LabelOf = decltype(label_type<Sequence>());

/// Where `label` stands, or would stand, among ascending classes.
template <class Label>
Index position_of(const std::vector<Label>& classes, const Label& label) {
  return std::lower_bound(classes.begin(), classes.end(), label) - classes.begin();
}

/// Gives the text, for messages, of the class or feature at an index.
using Namer = std::function<std::string(Index)>;

template <class Label>
Namer namer_of(const std::vector<Label>& classes) {
  return [&classes](Index k) { return to_text<Label>(at(classes, k)); };
}

/// The union of two lists of ascending classes.
template <class Label>
std::vector<Label> joined(const std::vector<Label>& first, const std::vector<Label>& second) {
  std::vector<Label> all;
  std::set_union(first.begin(), first.end(), second.begin(), second.end(), std::back_inserter(all));
  require_class_limit(size_of(all));
  return all;
}

/// The ascending classes of some labels, and each row's index among them.
template <class Label>
class Encoding {
 public:
  /// The classes include the `expected` ones, which are ascending, whether or not they occur.
  template <class Sequence>
  Encoding(const Sequence& labels, Index rows, std::vector<Label> expected = {});

  const std::vector<Label>& classes() const { return classes_; }
  const std::uint32_t* codes() const { return codes_.data(); }

  /// Numbers the rows by other ascending classes. A row whose class is not among them gets any valid index.
  void renumber(const std::vector<Label>& classes) {
    if (classes == classes_) return;
    // If no row has weight, there is no class, and every code is 0.
    std::vector<std::uint32_t> target(larger<std::size_t>(classes_.size(), 1));
    for (std::size_t k = 0; k < classes_.size(); ++k) {
      const Index position = position_of<Label>(classes, classes_[k]);
      target[k] = static_cast<std::uint32_t>(position < size_of(classes) ? position : 0);
    }
    for (Index i = 0; i < rows_; ++i) codes_(i) = target[codes_(i)];
    classes_ = classes;
  }

  /// A weight of 0 is no copies of a row, so a class with no weight does not exist.
  void drop_weightless(const double* weights) {
    if (weights == nullptr) return;
    std::vector<char> present(classes_.size());
    std::size_t missing = present.size();
    for (Index i = 0; i < rows_ && missing > 0; ++i) {
      if (weights[i] > 0 && std::exchange(present[codes_(i)], char{1}) == 0) --missing;
    }
    std::vector<Label> kept;
    for (std::size_t k = 0; k < present.size(); ++k) {
      if (present[k] != 0) kept.push_back(classes_[k]);
    }
    renumber(kept);
  }

 private:
  /// Integers of another width.
  template <class Items>
  struct Converted {
    Items items;
    Label operator[](Index i) const {
      const auto given = +items[i];
      const auto label = static_cast<Label>(given);
      if (static_cast<decltype(given)>(label) != given || (+label > 0) != (given > 0)) {
        fail(ErrorCode::out_of_range, "the label of ", AtRow{i}, " is ", given,
             ", which the classes' type cannot hold");
      }
      return label;
    }
  };

  template <class Items>
  void encode(const Items& items, [[maybe_unused]] const Label* array) {
    constexpr Index preview = kernel::previewed_labels;
    if (classes_.empty() && rows_ > 4 * preview) {
      LabelTable<Label> first;
      first.encode(items, 0, preview, codes_.data());
      classes_ = sorted(first.labels());
    }
    Index done = 0;
    if constexpr (std::is_integral_v<Label> && sizeof(Label) >= 4) {
      using Unsigned = std::make_unsigned_t<Label>;
      const auto count = static_cast<Unsigned>(classes_.size());
      const auto lowest = static_cast<Unsigned>(count > 0 ? classes_.front() : 0);
      if (array != nullptr && count > 0 && static_cast<Unsigned>(classes_.back()) - lowest == count - 1) {
        done = kernel::run(kernel::ConsecutiveCodes<Unsigned>{reinterpret_cast<const Unsigned*>(array), rows_,
                                                              lowest, count, codes_.data()});
      }
    }
    if (done == rows_) return;
    LabelTable<Label> table;
    for (const Label& label : classes_) table.insert(label, 0);
    table.encode(items, done, rows_, codes_.data());
    if (table.labels().size() == classes_.size()) return;
    classes_ = table.labels();
    renumber(sorted(classes_));
  }

  static std::vector<Label> sorted(const std::vector<Label>& labels) {
    const auto less = [&labels](Index a, Index b) { return at(labels, a) < at(labels, b); };
    std::vector<Label> result = labels;
    auto next = result.begin();
    for (const Index k : sorted_indices(size_of(labels), less)) *next++ = at(labels, k);
    return result;
  }

  Index rows_;
  std::vector<Label> classes_;
  VectorOf<std::uint32_t> codes_;
};

template <class Label>
template <class Sequence>
Encoding<Label>::Encoding(const Sequence& labels, Index rows, std::vector<Label> expected)
    : rows_(rows), classes_(std::move(expected)) {
  using Given = LabelOf<Sequence>;
  static_assert(std::is_same_v<Given, Label> || (std::is_integral_v<Given> && std::is_integral_v<Label>),
                "separa: these labels are of another type than the classes");
  codes_ = allocate<VectorOf<std::uint32_t>>(rows, 1);
  visit_sequence(labels, "the labels", [&](const auto& items, Index count) {
    require_one_per_row(count, rows, "labels");
    if constexpr (std::is_same_v<Given, Label>) {
      encode(items, contiguous<Label>(labels));
    } else if constexpr (std::is_integral_v<Given> && std::is_integral_v<Label>) {
      encode(Converted<std::decay_t<decltype(items)>>{items}, nullptr);
    }
  });
}

/// The checked labels and weights of some rows. It refers to the caller's weights.
template <class Label>
class WeightedLabels {
 public:
  template <class Labels, class WeightSequence>
  WeightedLabels(const Labels& y, const WeightSequence& weights, Index rows, std::vector<Label> expected = {})
      : encoding_(y, rows, std::move(expected)), weights_(weights, rows) {
    encoding_.drop_weightless(weights_.data());
  }

  const std::vector<Label>& classes() const { return encoding_.classes(); }
  const std::uint32_t* codes() const { return encoding_.codes(); }
  /// Null: all are 1.
  const double* weights() const { return weights_.data(); }
  const Weights& checked_weights() const { return weights_; }
  void renumber(const std::vector<Label>& classes) { encoding_.renumber(classes); }

 private:
  Encoding<Label> encoding_;
  Weights weights_;
};

/// Checked training data for a classifier. It refers to the caller's X.
template <class Derived, class Labels, class Label = LabelOf<Labels>>
class LabeledData : public WeightedLabels<Label> {
 public:
  template <class WeightSequence>
  LabeledData(const Eigen::EigenBase<Derived>& X, const Labels& y, const WeightSequence& weights,
              std::vector<Label> expected = {})
      : WeightedLabels<Label>(y, weights, X.rows(), std::move(expected)), rows_(rows_of(X.derived())) {}

  auto sample() const { return rows_.sample(this->codes(), this->checked_weights()); }

 private:
  decltype(rows_of(std::declval<const Derived&>())) rows_;
};

}  // namespace separa::detail
