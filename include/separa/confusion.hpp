// The table of actual against predicted classes.
#pragma once

#include <algorithm>
#include <iosfwd>
#include <string>
#include <utility>
#include <vector>

#include "separa/detail/input/labels.hpp"
#include "separa/detail/io/text/prose.hpp"

namespace separa {

template <class Label>
class ConfusionMatrix {
 public:
  /// `counts(i, j)` rows of class i were predicted as class j.
  ConfusionMatrix(std::vector<Label> classes, MatrixOf<std::int64_t> counts)
      : classes_(std::move(classes)), counts_(std::move(counts)) {
    if (counts_.rows() != detail::size_of(classes_) || counts_.cols() != counts_.rows()) {
      detail::fail(ErrorCode::size_mismatch, "there are ", classes_.size(), " classes but the counts are ",
                   counts_.rows(), " x ", counts_.cols());
    }
  }

  const std::vector<Label>& classes() const { return classes_; }
  /// Rows are actual, and columns predicted.
  const MatrixOf<std::int64_t>& counts() const { return counts_; }
  std::int64_t total() const { return counts_.sum(); }
  std::int64_t errors() const { return total() - counts_.trace(); }

  /// A table with labeled axes.
  std::string to_string() const {
    const auto name = [&](Index k) { return detail::to_text<Label>(detail::at(classes_, k)); };
    std::vector<detail::Cells> rows{{"actual"}};
    std::size_t margin = rows[0][0].size();
    for (Index i = 0; i < counts_.rows(); ++i) {
      rows[0].push_back(name(i));
      margin = std::max(margin, detail::text_width(name(i)));
      detail::Cells& row = rows.emplace_back(1, name(i));
      for (Index j = 0; j < counts_.cols(); ++j) row.push_back(std::to_string(counts_(i, j)));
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
  MatrixOf<std::int64_t> counts_;
};

/// Counts each pair of labels. The classes are all that occur in either sequence, ascending.
template <class Actual, class Predicted>
auto confusion_matrix(const Actual& actual, const Predicted& predicted) {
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
  const Index size = detail::size_of(classes);
  detail::require_room(1, size, "if the labels are a continuous target, bin them into classes");
  MatrixOf<std::int64_t> counts = MatrixOf<std::int64_t>::Zero(size, size);
  for (Index i = 0; i < rows; ++i) {
    ++counts(static_cast<Index>(first.codes()[i]), static_cast<Index>(second.codes()[i]));
  }
  return ConfusionMatrix<Label>(std::move(classes), std::move(counts));
}

}  // namespace separa
