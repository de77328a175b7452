// What every classifier offers: Fisher, LDA, QDA and MDA differ only in how they score a class.
#pragma once

#include <limits>
#include <utility>
#include <vector>

#include "separa/detail/input/input.hpp"
#include "separa/detail/models/fitted.hpp"
#include "separa/detail/models/scoring/affine_map.hpp"
#include "separa/detail/models/scoring/conic.hpp"
#include "separa/detail/models/scoring/predictions.hpp"
#include "separa/report.hpp"

namespace separa {

/// A fitted model is a value that owns its data. Its methods are const, and safe to call from many threads.
/// X has one observation a row. Every class axis is in the order of `classes()`.
template <class Scalar, class Label, int Dim, class Rule>
class Classifier {
 public:
  /// Ascending.
  const std::vector<Label>& classes() const { return classes_; }
  const VectorOf<Scalar>& priors() const { return priors_; }
  /// K x p.
  const MatrixOf<Scalar, Eigen::Dynamic, Dim>& means() const { return means_; }
  /// The total weight of each class in training.
  const VectorOf<double>& counts() const { return counts_; }
  Index features() const { return means_.cols(); }
  /// What the fit did about awkward data.
  const FitReport& report() const { return report_; }

  /// The class with the largest posterior. A tie goes to the first.
  template <class Derived>
  std::vector<Label> predict(const Eigen::DenseBase<Derived>& X) const {
    std::vector<Label> labels = detail::room_for_labels<Label>(X.rows());
    predict(X, labels);
    return labels;
  }

  /// Into the caller's random-access range, of one label a row. After an error its contents are unspecified.
  template <class Derived, class Labels>
  void predict(const Eigen::DenseBase<Derived>& X, Labels&& labels) const {
    detail::require_one_per_row(std::end(labels) - std::begin(labels), X.rows(), "places for labels");
    for_each_scored(X, 1, [&](const auto& block, Scalar* scores, Scalar* /*spare*/) {
      const detail::Scratch<std::int32_t> best(block.capacity());
      kernel::run(
          kernel::ArgMax<Scalar>{scores, block.padded_count(), class_count(), block.capacity(), best.data()});
      detail::write_labels(classes_, best.data(), block.count(), std::begin(labels) + block.first());
    });
  }

  /// One observation, as a row or a column. With a fixed `Dim` it does not touch the heap.
  template <class Derived>
  Label predict_one(const Eigen::DenseBase<Derived>& x) const {
    static_assert(fits(Derived::SizeAtCompileTime),
                  "separa: the observation's size is not the model's dimension");
    const auto coefficients = detail::rows_of(x);
    const auto column = coefficients.column("an observation");
    detail::require_width(x.size(), Dim == Eigen::Dynamic ? features() : Dim);
    constexpr int size = Dim == Eigen::Dynamic ? Derived::SizeAtCompileTime : Dim;
    if constexpr (detail::has_conic<Rule> && size == 2) {
      if (std::size_t winner = 0; rule_.decide(column, winner)) return classes_[winner];
    }
    return detail::at(classes_, best_class<size>(column.data, column.rows, column.row_stride));
  }

  /// n x K posterior probabilities.
  template <class Derived>
  MatrixOf<Scalar> predict_proba(const Eigen::DenseBase<Derived>& X) const {
    auto posteriors = detail::allocate<MatrixOf<Scalar>>(X.rows(), class_count());
    predict_proba(X, posteriors);
    return posteriors;
  }

  /// Into the caller's n x K matrix, map or block. After an error its contents are unspecified.
  template <class Derived, class Posteriors>
  void predict_proba(const Eigen::DenseBase<Derived>& X, Posteriors&& posteriors) const {
    if (posteriors.rows() != X.rows() || posteriors.cols() != class_count()) {
      detail::fail(ErrorCode::size_mismatch, "the posteriors need a ", X.rows(), " x ", class_count(),
                   " matrix, not ", posteriors.rows(), " x ", posteriors.cols());
    }
    for_each_scored(X, 1, [&](const auto& block, Scalar* scores, Scalar* totals) {
      kernel::run(
          kernel::Softmax<Scalar>{scores, block.count(), class_count(), block.capacity(), scores, totals});
      posteriors.middleRows(block.first(), block.count()) = columns(block, scores);
    });
  }

  /// n x K logarithms of the posteriors, finite where those underflow. A prior of 0 gives -infinity.
  template <class Derived>
  MatrixOf<Scalar> predict_log_proba(const Eigen::DenseBase<Derived>& X) const {
    auto logs = detail::allocate<MatrixOf<Scalar>>(X.rows(), class_count());
    for_each_scored(X, 1 + class_count(), [&](const auto& block, Scalar* scores, Scalar* totals) {
      kernel::run(kernel::Softmax<Scalar>{scores, block.count(), class_count(), block.capacity(),
                                          totals + block.capacity(), totals});
      for (Index i = 0; i < block.count(); ++i) totals[i] = std::log(totals[i]);
      logs.middleRows(block.first(), block.count()) =
          columns(block, scores).colwise() - columns(block, totals).col(0);
    });
    return with_impossible_classes(std::move(logs));
  }

  /// n x K: the discriminant functions delta_k, up to one constant a row. A prior of 0 gives -infinity.
  template <class Derived>
  MatrixOf<Scalar> decision_function(const Eigen::DenseBase<Derived>& X) const {
    auto result = detail::allocate<MatrixOf<Scalar>>(X.rows(), class_count());
    for_each_scored(X, 0, [&](const auto& block, Scalar* scores, Scalar* /*spare*/) {
      result.middleRows(block.first(), block.count()) = columns(block, scores);
    });
    return with_impossible_classes(std::move(result));
  }

 protected:
  /// `means` is p x K.
  Classifier(std::vector<Label> classes, const detail::Vector& priors, const detail::Matrix& means,
             detail::Vector counts, FitReport report, Rule rule)
      : classes_(std::move(classes)),
        priors_(priors.cast<Scalar>()),
        counts_(std::move(counts)),
        report_(std::move(report)),
        rule_(std::move(rule)) {
    if (Dim != Eigen::Dynamic) detail::require_width(means.rows(), Dim);
    means_ = detail::narrow_all<decltype(means_)>(means.transpose());
  }

  Classifier(const detail::Fitted<Label>& fitted, Rule rule)
      : Classifier(fitted.classes, fitted.priors, fitted.estimate->means, fitted.estimate->counts,
                   fitted.estimate->report, std::move(rule)) {}

  Index class_count() const { return detail::size_of(classes_); }
  const Rule& rule() const { return rule_; }

  static constexpr bool fits(int size) {
    return Dim == Eigen::Dynamic || size == Eigen::Dynamic || size == Dim;
  }

  /// The rows of X, once they are known to have the model's width.
  template <class Derived>
  auto checked_rows(const Eigen::DenseBase<Derived>& X) const {
    static_assert(fits(Derived::ColsAtCompileTime),
                  "separa: the data's column count is not the model's dimension");
    detail::require_width(X.rows(), X.cols(), features());
    return detail::rows_of(X);
  }

  /// A block's scratch space, as one column a class.
  template <class Block>
  auto columns(const Block& block, const Scalar* data) const {
    return Eigen::Map<const MatrixOf<Scalar>, 0, Eigen::OuterStride<>>(
        data, block.count(), class_count(), Eigen::OuterStride<>(block.capacity()));
  }

 private:
  template <int Size, class Source>
  SEPARA_NOINLINE Index best_class(const Source* data, Index size, Index stride) const {
    const auto column = kernel::make_view(data, size, 1, stride, 1);
    const Index best = rule_.template best<Size>(column);
    if (best >= 0) return best;
    detail::require_finite(column.transposed());
    detail::too_far(0);
  }

  /// Calls `use(block, scores, spare)` for each block of X, with `spare` more columns of scratch.
  template <class Derived, class Use>
  void for_each_scored(const Eigen::DenseBase<Derived>& X, Index spare, const Use& use) const {
    const auto rows = checked_rows(X);
    detail::for_each_block<Scalar>(rows.view(), class_count() + spare, rule_.work_per_row(),
                                   [&](auto& block, Scalar* scores) {
                                     rule_.score(block, scores);
                                     use(block, scores, scores + class_count() * block.capacity());
                                   });
  }

  MatrixOf<Scalar> with_impossible_classes(MatrixOf<Scalar> logs) const {
    for (Index k = 0; k < class_count(); ++k) {
      if (priors_(k) == 0) logs.col(k).setConstant(-std::numeric_limits<Scalar>::infinity());
    }
    return logs;
  }

  std::vector<Label> classes_;
  VectorOf<Scalar> priors_;
  MatrixOf<Scalar, Eigen::Dynamic, Dim> means_;
  VectorOf<double> counts_;
  FitReport report_;
  Rule rule_;
};

}  // namespace separa
