// How cross-validation divides the rows.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include "separa/detail/core/input/labels.hpp"
#include "separa/detail/modules/validation/deal.hpp"

namespace separa {
namespace detail {
struct FoldAccess;
}

class Folds {
 public:
  /// A number of folds means `stratified(count)`.
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  Folds(Integer count) : Folds(static_cast<Index>(count), 0, {}) {}  // NOLINT(google-explicit-constructor)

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

  /// `count` folds of whole groups, as even in size as they go: from the largest, each group joins the fold
  /// that has the fewest rows so far.
  template <class Groups>
  static Folds grouped(const Groups& groups, Index count) {
    const Folds each = given(groups);
    const Index checked = stratified(count).count_;
    return {checked, 0, detail::deal_groups(each.given_, each.count_, checked)};
  }

  Index count() const { return count_; }

  /// Each row's fold, from 0 to `count() - 1`.
  template <class Labels>
  std::vector<Index> assign(const Labels& y) const {
    const Numbers folds = numbers(y);
    return {folds.begin(), folds.end()};
  }

 private:
  friend struct detail::FoldAccess;
  using Numbers = VectorOf<std::uint32_t>;

  Folds(Index count, std::uint64_t seed, Numbers given)
      : count_(count), seed_(seed), given_(std::move(given)) {
    if (count < 2 || count > detail::most_classes) {
      detail::fail(ErrorCode::invalid_option, detail::AtOption{"folds"}, "there must be from 2 to ",
                   detail::most_classes, " folds, not ", count);
    }
  }

  template <class Labels>
  Numbers numbers(const Labels& y) const {
    const Index rows = detail::length_of(y, "the labels");
    const detail::Encoding<detail::LabelOf<Labels>> encoding(y, rows);
    return numbers(encoding.codes(), rows, detail::size_of(encoding.classes()));
  }

  Numbers numbers(const std::uint32_t* codes, Index rows, Index classes) const {
    if (given_.size() > 0) {
      detail::require_one_per_row(given_.size(), rows, "fold labels");
      return given_;
    }
    if (count_ > rows) {
      detail::fail(ErrorCode::too_few_rows, detail::AtOption{"folds"}, "there are ", count_,
                   " folds but only ", rows, " rows; use fewer folds");
    }
    return detail::deal_folds(codes, rows, classes, count_, seed_);
  }

  Index count_;
  std::uint64_t seed_;
  Numbers given_;
};

}  // namespace separa
