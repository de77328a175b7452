#include "scorecard.hpp"

#include <separa/metrics.hpp>

#include "classes.hpp"
#include "reading_order.hpp"

namespace cli {
namespace {

/// Keeps a point whenever the curve, whose two sides have length 2 together, has gone a step further.
Roc thinned(const separa::RocCurve& curve, const std::string& positive) {
  constexpr double step = 2.0 / (Roc::most_points - 2);
  Roc roc{positive, {}, {}, curve.area};
  const std::size_t size = curve.thresholds.size();
  double reached = -1;
  for (std::size_t i = 0; i < size; ++i) {
    const double distance = curve.false_positive_rates[i] + curve.true_positive_rates[i];
    if (size > Roc::most_points && distance < reached + step && i + 1 < size) continue;
    reached = distance;
    roc.false_positive_rates.push_back(curve.false_positive_rates[i]);
    roc.true_positive_rates.push_back(curve.true_positive_rates[i]);
  }
  return roc;
}

}  // namespace

Scorecard::Scorecard(std::vector<std::string> classes)
    : classes_(std::move(classes)), counts_(classes_.size() * classes_.size()) {}

void Scorecard::count(const Rows& rows, const Predictions& predictions) {
  for (std::size_t i = 0; i < rows.count; ++i) {
    const auto actual = std::lower_bound(classes_.begin(), classes_.end(), rows.labels[i]);
    if (actual == classes_.end() || *actual != rows.labels[i]) {
      fail("line ", rows.lines[i], ": class ", in_quotes(rows.labels[i]),
           " is new to the model, which knows ", listed(classes_, in_quotes));
    }
    const auto k = static_cast<std::size_t>(actual - classes_.begin());
    const std::size_t predicted = predictions.classes[i];
    ++counts_[predicted * classes_.size() + k];
    if (predictions.posteriors.columns > 0) {
      const double claimed = predictions.posteriors.row(i)[predicted];
      CalibrationBin& bin = bins_[static_cast<std::size_t>(
          std::upper_bound(bin_edges.begin(), bin_edges.end(), claimed) - bin_edges.begin())];
      bin.claimed += claimed;
      bin.observed += predicted == k ? 1 : 0;
      ++bin.rows;
    }
    if (rows.weights.empty()) continue;
    weight_ += rows.weights[i];
    if (predicted == k) right_weight_ += rows.weights[i];
  }
}

void Scorecard::rank(const Rows& rows, const Numbers& posteriors) {
  for (std::size_t i = 0; ranks() && i < rows.count; ++i) {
    actual_.push_back(rows.labels[i] == classes_[1] ? 1 : 0);
    // The log odds tell apart rows whose larger posterior has rounded to 1.
    const auto logarithm = [&](std::size_t k) {
      return std::log(std::max(posteriors.row(i)[k], std::numeric_limits<double>::min()));
    };
    scores_.push_back(logarithm(1) - logarithm(0));
  }
}

Confusion Scorecard::confusion(std::string basis, bool validated) const {
  using Counts = Eigen::Matrix<std::int64_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::ColMajor>;
  const auto size = static_cast<Eigen::Index>(classes_.size());
  const separa::ConfusionMatrix<std::string> table(classes_,
                                                   Eigen::Map<const Counts>(counts_.data(), size, size));
  Confusion confusion;
  confusion.basis = std::move(basis);
  confusion.validated = validated;
  for (const auto& row : table.counts().rowwise()) confusion.counts.emplace_back(row.begin(), row.end());
  confusion.errors = table.errors();
  confusion.total = table.total();
  confusion.accuracy = separa::accuracy(table);
  if (weight_ > 0) confusion.weighted_accuracy = right_weight_ / weight_;

  Eigen::Index largest = 0;
  const std::int64_t most = table.counts().rowwise().sum().maxCoeff(&largest);
  confusion.baseline = static_cast<double>(most) / static_cast<double>(table.total());
  confusion.largest_class = classes_[static_cast<std::size_t>(largest)];

  for (const double share : separa::recall(table)) confusion.recall.push_back(share);
  for (const double share : separa::precision(table)) confusion.precision.push_back(share);
  if (std::adjacent_find(actual_.begin(), actual_.end(), std::not_equal_to()) != actual_.end()) {
    confusion.roc = thinned(separa::roc_curve(actual_, scores_, 1), classes_[1]);
  }
  if (validated) {
    for (CalibrationBin bin : bins_) {
      if (bin.rows == 0) continue;
      bin.claimed /= static_cast<double>(bin.rows);
      bin.observed /= static_cast<double>(bin.rows);
      confusion.calibration.push_back(bin);
    }
  }
  if (classes_.size() <= max_printed_classes) {
    const std::vector<std::size_t> order = reading_order(classes_);
    std::vector<std::string> names;
    for (const std::size_t k : order) names.push_back(classes_[k]);
    confusion.table = separa::ConfusionMatrix<std::string>(names, table.counts()(order, order)).to_string();
  }
  return confusion;
}

}  // namespace cli
