// How good predictions are, and predictions that weigh the cost of each kind of error.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "separa/confusion.hpp"
#include "separa/detail/input/posteriors.hpp"
#include "separa/detail/linalg/product.hpp"

namespace separa {
namespace detail {

inline void require_rows_to_judge(std::int64_t rows) {
  if (rows <= 0) fail(ErrorCode::too_few_rows, "there are no rows to judge");
}

/// Each row's diagonal entry over its sum, or 0 for an empty row.
template <class = OnDemand>
Vector diagonal_shares(const Matrix& counts) {
  return counts.diagonal().cwiseQuotient(counts.rowwise().sum().cwiseMax(1.0));
}

}  // namespace detail

/// The share of rows that were predicted right.
template <class Label>
double accuracy(const ConfusionMatrix<Label>& table) {
  detail::require_rows_to_judge(table.total());
  return static_cast<double>(table.counts().trace()) / static_cast<double>(table.total());
}

/// For each class, the share of its rows that were predicted right. It is 0 for a class with no rows.
template <class Label>
VectorOf<double> recall(const ConfusionMatrix<Label>& table) {
  return detail::diagonal_shares(table.counts().template cast<double>());
}

/// For each class, the share of its predictions that were right. It is 0 for a class never predicted.
template <class Label>
VectorOf<double> precision(const ConfusionMatrix<Label>& table) {
  return detail::diagonal_shares(table.counts().transpose().template cast<double>());
}

/// The mean recall of the classes that have rows. Unlike accuracy, it does not reward ignoring a rare class.
template <class Label>
double balanced_accuracy(const ConfusionMatrix<Label>& table) {
  detail::require_rows_to_judge(table.total());
  return recall(table).sum() / static_cast<double>((table.counts().rowwise().sum().array() > 0).count());
}

/// The mean of -log(the posterior of a row's actual class). The posteriors have one column for each of
/// `classes`. One below the scalar's epsilon counts as that, so the loss is finite.
template <class Actual, class Derived, class Label>
double log_loss(const Actual& actual, const Eigen::DenseBase<Derived>& posteriors,
                const std::vector<Label>& classes) {
  const Index rows = detail::length_of(actual, "the labels");
  detail::require_rows_to_judge(rows);
  const auto stored = detail::rows_of(posteriors);
  const auto given = stored.view();
  detail::require_posteriors(given, rows, detail::size_of(classes));
  const detail::Encoding<Label> encoding(actual, rows);
  std::vector<Index> columns;
  for (const Label& label : encoding.classes()) columns.push_back(detail::index_of(classes, label));
  double sum = 0;
  for (Index i = 0; i < rows; ++i) {
    sum -= std::log(std::clamp<double>(given(i, columns[encoding.codes()[i]]),
                                       detail::epsilon<detail::ScalarOf<Derived>>, 1));
  }
  return sum / static_cast<double>(rows);
}

/// Point i calls a row positive if its score is at least `thresholds[i]`. The curve runs from (0, 0), at the
/// largest double, to (1, 1), with one point for each distinct score.
struct RocCurve {
  std::vector<double> thresholds;
  std::vector<double> false_positive_rates;
  std::vector<double> true_positive_rates;
  /// The chance that a positive row outscores a negative one. A tie counts half.
  double area = 0;
};

/// The ROC of one class against all others. `scores` has a finite number for each row, such as its posterior.
template <class Actual, class Scores>
RocCurve roc_curve(const Actual& actual, const Scores& scores, const detail::LabelOf<Actual>& positive) {
  const Index rows = detail::length_of(actual, "the labels");
  const detail::Encoding<detail::LabelOf<Actual>> encoding(actual, rows);
  const Index code = detail::index_of(encoding.classes(), positive);
  if (encoding.classes().size() < 2) {
    detail::fail(ErrorCode::class_count, "every row is in class ", positive,
                 "; an ROC needs negative rows too");
  }
  std::vector<std::pair<double, bool>> ranked;
  ranked.reserve(static_cast<std::size_t>(rows));
  detail::visit_sequence(scores, "the scores", [&](const auto& items, Index count) {
    detail::require_one_per_row(count, rows, "scores");
    for (Index i = 0; i < rows; ++i) {
      const auto score = static_cast<double>(items[i]);
      if (!detail::is_finite(score)) {
        detail::fail(ErrorCode::not_finite, "the score of row ", i, " is ", score, ", not a finite number");
      }
      ranked.emplace_back(score, encoding.codes()[i] == code);
    }
  });
  std::sort(ranked.rbegin(), ranked.rend());

  RocCurve curve{{std::numeric_limits<double>::max()}, {0}, {0}};
  double positives = 0;
  double negatives = 0;
  for (auto row = ranked.begin(); row != ranked.end();) {
    const double threshold = row->first;
    for (; row != ranked.end() && row->first == threshold; ++row) ++(row->second ? positives : negatives);
    curve.area +=
        (negatives - curve.false_positive_rates.back()) * (positives + curve.true_positive_rates.back()) / 2;
    curve.thresholds.push_back(threshold);
    curve.false_positive_rates.push_back(negatives);
    curve.true_positive_rates.push_back(positives);
  }
  for (double& rate : curve.false_positive_rates) rate /= negatives;
  for (double& rate : curve.true_positive_rates) rate /= positives;
  curve.area /= positives * negatives;
  return curve;
}

/// For each row of posteriors, the class of least expected cost. `costs(j, k)` is the cost of predicting
/// class k for a row of class j, laid out like a confusion matrix. A tie goes to the first.
template <class Derived, class Label, class Costs>
std::vector<Label> least_cost_classes(const Eigen::DenseBase<Derived>& posteriors,
                                      const std::vector<Label>& classes,
                                      const Eigen::DenseBase<Costs>& costs) {
  const Index size = detail::size_of(classes);
  if (costs.rows() != size || costs.cols() != size) {
    detail::fail(ErrorCode::size_mismatch, "there are ", size, " classes but the costs are ", costs.rows(),
                 " x ", costs.cols(),
                 "; give a row for each actual class and a column for each predicted one");
  }
  const detail::Matrix table = costs.derived().template cast<double>();
  for (Index i = 0; i < table.size(); ++i) {
    if (!detail::is_finite(table(i))) {
      detail::fail(ErrorCode::not_finite, "the cost in row ", i % size, ", column ", i / size, " is ",
                   table(i), ", not a finite number");
    }
  }
  const auto stored = detail::rows_of(posteriors);
  detail::require_posteriors(stored.view(), posteriors.rows(), size);
  const detail::Matrix expected =
      detail::multiply(detail::view(table).transposed(), stored.view().transposed());
  std::vector<Label> labels;
  labels.reserve(static_cast<std::size_t>(expected.cols()));
  for (Index i = 0; i < expected.cols(); ++i) {
    const double* row = &expected(0, i);
    labels.push_back(detail::at(classes, std::min_element(row, row + size) - row));
  }
  return labels;
}

/// What any classifier predicts for the rows of X when errors differ in cost; see `least_cost_classes`.
template <class Model, class Derived, class Costs>
auto predict_with_costs(const Model& model, const Eigen::DenseBase<Derived>& X,
                        const Eigen::DenseBase<Costs>& costs) {
  return least_cost_classes(model.predict_proba(X), model.classes(), costs);
}

}  // namespace separa
