// How good predictions are, and predictions that weigh the cost of each kind of error. A weight of 3 equals
// three copies of its row; for the metrics of a table, give the weights to `confusion_matrix`.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "separa/confusion.hpp"
#include "separa/detail/core/input/posteriors.hpp"
#include "separa/detail/linalg/product.hpp"

namespace separa {
namespace detail {

/// Returns the rows' total weight, once it is known to be usable.
inline double weight_to_judge(double total) {
  if (total <= 0) fail(ErrorCode::too_few_rows, "there are no rows to judge, or all their weights are 0");
  if (!is_finite(total)) fail(ErrorCode::out_of_range, "the weights' sum overflows a double; rescale them");
  return total;
}

/// Each diagonal entry over its sum, or 0 where that is 0.
template <class Count>
Vector diagonal_shares(const MatrixOf<Count>& counts, const VectorOf<Count>& sums) {
  const Vector divisors = (sums.array() > 0).select(sums, 1).template cast<double>();
  return counts.diagonal().template cast<double>().cwiseQuotient(divisors);
}

}  // namespace detail

/// The share of rows that were predicted right.
template <class Label, class Count>
double accuracy(const ConfusionMatrix<Label, Count>& table) {
  const double total = detail::weight_to_judge(static_cast<double>(table.total()));
  return static_cast<double>(table.counts().trace()) / total;
}

/// For each class, the share of its rows that were predicted right. It is 0 for a class with no rows.
template <class Label, class Count>
VectorOf<double> recall(const ConfusionMatrix<Label, Count>& table) {
  return detail::diagonal_shares<Count>(table.counts(), table.counts().rowwise().sum());
}

/// For each class, the share of its predictions that were right. It is 0 for a class never predicted.
template <class Label, class Count>
VectorOf<double> precision(const ConfusionMatrix<Label, Count>& table) {
  return detail::diagonal_shares<Count>(table.counts(), table.counts().colwise().sum().transpose());
}

/// The mean recall of the classes that have rows. Unlike accuracy, it does not reward ignoring a rare class.
template <class Label, class Count>
double balanced_accuracy(const ConfusionMatrix<Label, Count>& table) {
  detail::weight_to_judge(static_cast<double>(table.total()));
  return recall(table).sum() / static_cast<double>((table.counts().rowwise().sum().array() > 0).count());
}

/// The mean of -log(the posterior of a row's actual class). The posteriors have one column for each of
/// `classes`. One below the scalar's epsilon counts as that, so the loss is finite.
template <class Actual, class Derived, class Label, class Weights = detail::Unweighted>
double log_loss(const Actual& actual, const Eigen::DenseBase<Derived>& posteriors,
                const std::vector<Label>& classes, const Weights& weights = {}) {
  const Index rows = detail::length_of(actual, "the labels");
  const detail::Weights checked(weights, rows);
  double total = 0;
  for (Index i = 0; i < rows; ++i) total += checked[i];
  detail::weight_to_judge(total);
  const auto stored = detail::rows_of(posteriors);
  const auto given = stored.view();
  detail::require_posteriors(given, rows, detail::size_of(classes));
  const detail::Encoding<Label> encoding(actual, rows);
  std::vector<Index> columns;
  for (const Label& label : encoding.classes()) columns.push_back(detail::index_of(classes, label));
  double sum = 0;
  for (Index i = 0; i < rows; ++i) {
    sum -= checked[i] / total *
           std::log(std::clamp<double>(given(i, columns[encoding.codes()[i]]),
                                       detail::epsilon<detail::ScalarOf<Derived>>, 1));
  }
  return sum;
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
template <class Actual, class Scores, class Weights = detail::Unweighted>
RocCurve roc_curve(const Actual& actual, const Scores& scores, const detail::LabelOf<Actual>& positive,
                   const Weights& weights = {}) {
  const Index rows = detail::length_of(actual, "the labels");
  const detail::Encoding<detail::LabelOf<Actual>> encoding(actual, rows);
  const Index code = detail::index_of(encoding.classes(), positive);
  const detail::Weights checked(weights, rows);
  std::vector<std::pair<double, double>> ranked;  // Scores and weights, which are negated for negative rows.
  ranked.reserve(static_cast<std::size_t>(rows));
  detail::visit_sequence(scores, "the scores", [&](const auto& items, Index count) {
    detail::require_one_per_row(count, rows, "scores");
    for (Index i = 0; i < rows; ++i) {
      const auto score = static_cast<double>(items[i]);
      if (!detail::is_finite(score)) {
        detail::fail(ErrorCode::not_finite, "the score of ", detail::AtRow{i}, " is ", score,
                     ", not a finite number");
      }
      if (checked[i] > 0)
        ranked.emplace_back(score,
                            static_cast<Index>(encoding.codes()[i]) == code ? checked[i] : -checked[i]);
    }
  });
  std::sort(ranked.rbegin(), ranked.rend());

  RocCurve curve{{detail::highest<double>}, {0}, {0}};
  double positives = 0;
  double negatives = 0;
  for (auto row = ranked.begin(); row != ranked.end();) {
    const double threshold = row->first;
    for (; row != ranked.end() && row->first == threshold; ++row) {
      (row->second > 0 ? positives : negatives) += std::abs(row->second);
    }
    curve.thresholds.push_back(threshold);
    curve.false_positive_rates.push_back(negatives);
    curve.true_positive_rates.push_back(positives);
  }
  detail::weight_to_judge(positives + negatives);
  if (positives == 0 || negatives == 0) {
    detail::fail(ErrorCode::class_count, positives == 0 ? "no row of positive weight" : "every row",
                 " is in class ", positive, "; an ROC needs ", positives == 0 ? "positive" : "negative",
                 " rows too");
  }
  for (double& rate : curve.false_positive_rates) rate /= negatives;
  for (double& rate : curve.true_positive_rates) rate /= positives;
  for (std::size_t i = 1; i < curve.thresholds.size(); ++i) {
    curve.area += (curve.false_positive_rates[i] - curve.false_positive_rates[i - 1]) *
                  (curve.true_positive_rates[i] + curve.true_positive_rates[i - 1]) / 2;
  }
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
template <class Model, class Input, class Costs>
auto predict_with_costs(const Model& model, const Input& X, const Eigen::DenseBase<Costs>& costs) {
  return least_cost_classes(model.predict_proba(X), model.classes(), costs);
}

}  // namespace separa
