// The rows that stand in for a stream in checks and plots.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <random>
#include <string>
#include <unordered_set>
#include <vector>

#include "csv/schema.hpp"

namespace cli {

/// A uniform sample, and the rows that one would miss: those of rare classes, and those with a wild value.
/// It is the same on every run.
class Sampler {
 public:
  Sampler(std::size_t capacity, std::size_t features)
      : capacity_(capacity),
        depth_(std::clamp<std::size_t>(capacity / (4 * features), 1, most_wild_rows)),
        tails_(2 * features),
        thresholds_(2 * features, std::numeric_limits<double>::lowest()) {}

  void add(const Rows& rows) {
    for (std::size_t i = 0; i < rows.count; ++i) {
      if (const std::size_t slot = draw(++seen_, capacity_); slot < capacity_) uniform_.put(slot, rows, i);
      if (!rows.labels.empty()) add_to_class(rows, i);
      const double* row = rows.row(i);
      for (std::size_t j = 0; j < rows.features; ++j) {
        if (row[j] > thresholds_[2 * j]) add_to_tail(2 * j, rows, i);
        if (-row[j] > thresholds_[2 * j + 1]) add_to_tail(2 * j + 1, rows, i);
      }
    }
  }

  std::size_t uniform_count() const { return std::min(seen_, capacity_); }

  /// The uniform sample, and after it the other rows.
  Rows take() && {
    const std::vector<std::size_t> rare = rows_of_rare_classes();
    const std::vector<std::size_t> wild = wild_rows();
    std::unordered_set<std::int64_t> lines(uniform_.lines.begin(), uniform_.lines.end());
    for (const std::size_t i : rare) {
      if (lines.insert(by_class_.lines[i]).second) uniform_.append(by_class_, i);
    }
    for (const std::size_t i : wild) {
      if (lines.insert(extremes_.lines[i]).second) uniform_.append(extremes_, i);
    }
    return std::move(uniform_);
  }

 private:
  static constexpr std::size_t rows_a_class = 100;
  static constexpr std::size_t most_wild_rows = 16;  ///< At each end of each feature.

  struct Class {
    std::size_t seen = 0;
    std::vector<std::size_t> slots;  ///< In `by_class_`.
  };

  /// Vitter's algorithm R: the slot of the `seen`th row, which is past the capacity if the row is passed
  /// over.
  std::size_t draw(std::size_t seen, std::size_t capacity) {
    return seen <= capacity ? seen - 1 : random_() % seen;
  }

  void add_to_class(const Rows& rows, std::size_t i) {
    Class& own = classes_[rows.labels[i]];
    const bool has_room =
        own.slots.empty() || (own.slots.size() < rows_a_class && by_class_.count < capacity_);
    if (has_room) own.slots.push_back(by_class_.count);
    if (const std::size_t slot = draw(++own.seen, own.slots.size()); slot < own.slots.size()) {
      by_class_.put(own.slots[slot], rows, i);
    }
  }

  /// Tail 2j holds the largest values of feature j, and tail 2j + 1 the largest of its negatives.
  static double reach(const Rows& rows, std::size_t i, std::size_t tail) {
    return tail % 2 == 0 ? rows.row(i)[tail / 2] : -rows.row(i)[tail / 2];
  }

  void add_to_tail(std::size_t tail, const Rows& rows, std::size_t i) {
    std::vector<std::size_t>& slots = tails_[tail];  // Once they are all there, the mildest comes first.
    const bool has_room = slots.size() < depth_;
    if (has_room) slots.push_back(extremes_.count);
    extremes_.put(has_room ? slots.back() : slots.front(), rows, i);
    if (slots.size() < depth_) return;
    const auto is_milder = [&](std::size_t a, std::size_t b) {
      return reach(extremes_, a, tail) < reach(extremes_, b, tail);
    };
    std::iter_swap(slots.begin(), std::min_element(slots.begin(), slots.end(), is_milder));
    thresholds_[tail] = reach(extremes_, slots.front(), tail);
  }

  std::vector<std::size_t> rows_of_rare_classes() const {
    std::map<std::string, std::size_t> sampled;
    for (const std::string& label : uniform_.labels) ++sampled[label];
    std::vector<std::size_t> rows;
    for (const auto& [label, own] : classes_) {
      if (sampled[label] < own.slots.size()) rows.insert(rows.end(), own.slots.begin(), own.slots.end());
    }
    return rows;
  }

  /// Those beyond the middle 98% of a feature by more than its width, which for a Gaussian is 7 standard
  /// deviations out. The mere extremes of a long stream would pass for outliers among the sample.
  std::vector<std::size_t> wild_rows() const {
    std::vector<std::size_t> rows;
    std::vector<double> values(uniform_.count);
    for (std::size_t j = 0; j < uniform_.features; ++j) {
      for (std::size_t i = 0; i < values.size(); ++i) values[i] = uniform_.row(i)[j];
      const auto outside = static_cast<std::ptrdiff_t>(values.size() / 100);
      const auto end_of_middle = [&](auto order) {  // A small heap, which few values enter.
        std::partial_sort(values.begin(), values.begin() + outside + 1, values.end(), order);
        return values.begin()[outside];
      };
      const double low = end_of_middle(std::less<>());
      const double high = end_of_middle(std::greater<>());
      for (const std::size_t tail : {2 * j, 2 * j + 1}) {
        for (const std::size_t i : tails_[tail]) {
          if (reach(extremes_, i, tail) > (tail == 2 * j ? high : -low) + (high - low)) rows.push_back(i);
        }
      }
    }
    return rows;
  }

  std::size_t capacity_;
  std::size_t depth_;  ///< Of each tail.
  std::size_t seen_ = 0;
  std::mt19937_64 random_;
  Rows uniform_;
  Rows by_class_;
  Rows extremes_;
  std::map<std::string, Class> classes_;
  std::vector<std::vector<std::size_t>> tails_;  ///< Slots in `extremes_`.
  std::vector<double> thresholds_;               ///< What a row must pass to enter each tail.
};

}  // namespace cli
