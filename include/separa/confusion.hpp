// The table of actual against predicted classes.
#pragma once

#include <algorithm>
#include <iosfwd>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "separa/detail/core/input/labels.hpp"
#include "separa/detail/modules/text/prose.hpp"

namespace separa {
namespace detail {

template <class Count>
MatrixOf<Count> empty_table(Index classes) {
  require_room(1, classes, "if the labels are a continuous target, bin them into classes");
  return MatrixOf<Count>::Zero(classes, classes);
}

}  // namespace detail

/// `Count` is double if the rows have weights.
template <class Label, class Count = std::int64_t>
class ConfusionMatrix {
 public:
  /// `counts(i, j)` rows of class i were predicted as class j.
  ConfusionMatrix(std::vector<Label> classes, MatrixOf<Count> counts)
      : classes_(std::move(classes)), counts_(std::move(counts)) {
    if (!detail::is_finite(static_cast<double>(total()))) {
      detail::fail(ErrorCode::out_of_range, "the counts' sum is not a finite number; rescale the weights");
    }
    if (counts_.rows() != detail::size_of(classes_) || counts_.cols() != counts_.rows()) {
      detail::fail(ErrorCode::size_mismatch, "there are ", classes_.size(), " classes but the counts are ",
                   counts_.rows(), " x ", counts_.cols());
    }
  }

  const std::vector<Label>& classes() const { return classes_; }
  /// Rows are actual, and columns predicted.
  const MatrixOf<Count>& counts() const { return counts_; }
  Count total() const { return counts_.sum(); }
  Count errors() const {
    Count sum = 0;
    for (Index k = 0; k < counts_.cols(); ++k)
      sum += counts_.col(k).head(k).sum() + counts_.col(k).tail(counts_.rows() - 1 - k).sum();
    return sum;
  }

  /// Adds the table of other rows. If the two list different classes, the sum has those of both, ascending.
  ConfusionMatrix& operator+=(const ConfusionMatrix& other) {
    if (classes_ == other.classes_) {
      counts_ += other.counts_;
      return *this;
    }
    std::vector<Label> classes = classes_;
    classes.insert(classes.end(), other.classes_.begin(), other.classes_.end());
    std::sort(classes.begin(), classes.end());
    classes.erase(std::unique(classes.begin(), classes.end()), classes.end());
    MatrixOf<Count> sum = detail::empty_table<Count>(detail::size_of(classes));
    for (const ConfusionMatrix* part : {&std::as_const(*this), &other}) {
      std::vector<Index> places;
      for (const Label& label : part->classes_) places.push_back(detail::position_of<Label>(classes, label));
      sum(places, places) += part->counts_;
    }
    return *this = ConfusionMatrix(std::move(classes), std::move(sum));
  }

  friend ConfusionMatrix operator+(ConfusionMatrix a, const ConfusionMatrix& b) { return std::move(a += b); }

  /// A table with labeled axes.
  std::string to_string() const {
    const detail::Namer name = detail::namer_of(classes_);
    std::vector<detail::Cells> rows{{"actual"}};
    std::size_t margin = rows[0][0].size();
    for (Index i = 0; i < counts_.rows(); ++i) {
      rows[0].push_back(name(i));
      margin = detail::larger(margin, detail::text_width(name(i)));
      detail::Cells& row = rows.emplace_back(1, name(i));
      for (Index j = 0; j < counts_.cols(); ++j) row.push_back(detail::to_text(counts_(i, j)));
    }
    return std::string(margin + 2, ' ') + "predicted\n" + detail::table(rows);
  }

  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                                      const ConfusionMatrix& matrix) {
    return out << matrix.to_string();
  }

 private:
  std::vector<Label> classes_;
  MatrixOf<Count> counts_;
};

template <class Label, class Counts>
ConfusionMatrix(std::vector<Label>, const Counts&) -> ConfusionMatrix<Label, typename Counts::Scalar>;

/// Counts each pair of labels. The classes are all that occur in either sequence, ascending. With weights,
/// each row counts for its own, and the counts are doubles.
template <class Actual, class Predicted, class Weights = detail::Unweighted>
auto confusion_matrix(const Actual& actual, const Predicted& predicted, const Weights& weights = {}) {
  using Count = std::conditional_t<std::is_same_v<Weights, detail::Unweighted>, std::int64_t, double>;
  using Label = detail::LabelOf<Actual>;
  const Index rows = detail::length_of(actual, "the labels");
  if (const Index given = detail::length_of(predicted, "the labels"); given != rows) {
    detail::fail(ErrorCode::size_mismatch, "there are ", rows, " actual labels but ", given,
                 " predicted ones");
  }
  detail::Encoding<Label> first(actual, rows);
  detail::Encoding<Label> second(predicted, rows);
  std::vector<Label> classes = detail::joined(first.classes(), second.classes());
  first.renumber(classes);
  second.renumber(classes);
  const detail::Weights checked(weights, rows);
  MatrixOf<Count> counts = detail::empty_table<Count>(detail::size_of(classes));
  for (Index i = 0; i < rows; ++i) {
    counts(static_cast<Index>(first.codes()[i]), static_cast<Index>(second.codes()[i])) +=
        static_cast<Count>(checked[i]);
  }
  return ConfusionMatrix<Label, Count>(std::move(classes), std::move(counts));
}

}  // namespace separa
