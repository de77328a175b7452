// What every classifier offers: Fisher, LDA, QDA and MDA differ only in how they score a class.
#pragma once

#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "separa/detail/core/scoring/affine_map.hpp"
#include "separa/detail/core/scoring/observation.hpp"
#include "separa/kernel/one_row.hpp"
#include "separa/report.hpp"

namespace separa {

/// A fitted model is a value that owns its data. Its methods are const, and safe to call from many threads.
/// X has one observation a row. One observation x is an Eigen row or column, a `std::vector` or a
/// `std::array`. Every class axis is in the order of `classes()`. After an error, the contents of a caller's
/// output are unspecified. `Model` derives from this class.
template <class Scalar, class Label, int Dim, class Model>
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
  template <class Input>
  std::vector<Label> predict(const Input& X) const {
    std::vector<Label> labels = detail::room_for_labels<Label>(checked_height(X));
    predict(X, labels);
    return labels;
  }

  /// Into the caller's random-access range, of one label a row.
  template <class Input, class Labels>
  void predict(const Input& X, Labels&& labels) const {
    detail::require_one_per_row(std::end(labels) - std::begin(labels), checked_height(X),
                                "places for labels");
    detail::Access::score(model(), X, class_count(), [&](const Scores& block) {
      const detail::Scratch<std::int32_t> best(block.stride);
      kernel::run(
          kernel::ArgMax<Scalar>{block.data, block.padded_count(), class_count(), block.stride, best.data()});
      detail::write_labels(classes_, best.data(), block.count, std::begin(labels) + block.first);
    });
  }

  /// n x K posterior probabilities.
  template <class Input>
  MatrixOf<Scalar> predict_proba(const Input& X) const {
    auto posteriors = detail::allocate<MatrixOf<Scalar>>(checked_height(X), class_count());
    predict_proba(X, posteriors);
    return posteriors;
  }

  /// Into the caller's n x K matrix, map or block, in either storage order.
  template <class Input, class Buffer>
  void predict_proba(const Input& X, Buffer&& posteriors) const {
    const auto out =
        detail::output_of<Scalar>(posteriors, checked_height(X), class_count(), "the posteriors");
    detail::Access::score(model(), X, class_count() + 1,
                          [&](const Scores& block) { detail::write_posteriors(block, out); });
  }

  /// n x K logarithms of the posteriors, finite where those underflow. A prior of 0 gives -infinity.
  template <class Input>
  MatrixOf<Scalar> predict_log_proba(const Input& X) const {
    const Index K = class_count();
    return logarithms(X, K + 1, [K](const Scores& block) { detail::to_log_posteriors(block, K); });
  }

  /// n x K: the discriminant functions delta_k, up to one constant a row. A prior of 0 gives -infinity.
  template <class Input>
  MatrixOf<Scalar> decision_function(const Input& X) const {
    return logarithms(X, class_count(), [](const Scores&) {});
  }

  /// The class of one observation. Up to 2,000 features it does not touch the heap, except in a wide QDA.
  template <class Input>
  Label predict_one(const Input& x) const {
    if constexpr (detail::is_observation<Input>) {
      const auto best = [this](auto row) SEPARA_INLINE_LAMBDA { return this->best_class(row); };
      return detail::at(classes_, detail::with_observation<Dim>(x, features(), best));
    } else {
      return predict(detail::as_one_row(x))[0];
    }
  }

  /// The K posteriors of one observation, as a column.
  template <class Input>
  VectorOf<Scalar> predict_proba_one(const Input& x) const {
    VectorOf<Scalar> posteriors(class_count());
    predict_proba_one(x, posteriors);
    return posteriors;
  }

  /// Into the caller's vector of size K. Up to 500 classes, it touches the heap no more than `predict_one`.
  template <class Input, class Buffer>
  void predict_proba_one(const Input& x, Buffer&& posteriors) const {
    const auto out = detail::output_of<Scalar>(posteriors, class_count(), "the posteriors");
    if constexpr (detail::is_observation<Input>) {
      const detail::Scratch<double> scores(out.cols);
      const Index best = detail::with_observation<Dim>(
          x, features(), [&](auto row) SEPARA_INLINE_LAMBDA { return this->best_class(row, scores.data()); });
      kernel::run_inline(kernel::RowSoftmax<Scalar>{scores.data(), out.cols, best, out.data, out.col_stride});
    } else {
      out.write(Scores{predict_proba(detail::as_one_row(x)).data(), 0, 1, 1});
    }
  }

 protected:
  /// `means` is p x K.
  Classifier(std::vector<Label> classes, const detail::Vector& priors, const detail::Matrix& means,
             detail::Vector counts, FitReport report)
      : classes_(std::move(classes)),
        priors_(priors.cast<Scalar>()),
        counts_(std::move(counts)),
        report_(std::move(report)) {
    if (Dim != Eigen::Dynamic) detail::require_width(means.rows(), Dim);
    means_ = detail::checked_cast_all<decltype(means_)>(means.transpose());
    for (Index k = 0; k < priors.size(); ++k) {
      if (priors(k) == 0) impossible_.push_back(k);
    }
  }

  Index class_count() const { return detail::size_of(classes_); }

  template <class Input>
  Index checked_height(const Input& X) const {
    return detail::checked_height<Dim>(X, features());
  }

 private:
  friend detail::Access;
  using Scores = detail::Scores<Scalar>;

  const Model& model() const { return static_cast<const Model&>(*this); }

  /// A model that first transforms its input hides this with its own.
  template <class Input, class Use>
  void score(const Input& X, Index columns, const Use& use) const {
    detail::Scorer<Input>::score(model(), X, columns, use);
  }

  /// The scores of X, after `adjust(block)` has changed them in a block of `columns` columns.
  template <class Input, class Adjust>
  MatrixOf<Scalar> logarithms(const Input& X, Index columns, const Adjust& adjust) const {
    auto result = detail::allocate<MatrixOf<Scalar>>(checked_height(X), class_count());
    const auto out = detail::output_of(result);
    detail::Access::score(model(), X, columns, [&](const Scores& block) {
      adjust(block);
      out.write(block);
    });
    for (const Index k : impossible_) result.col(k).setConstant(-std::numeric_limits<Scalar>::infinity());
    return result;
  }

  /// The first class with the largest score. `scores`, if given, receives them all.
  template <class Row, class Kept = std::nullptr_t>
  SEPARA_INLINE Index best_class(Row x, [[maybe_unused]] Kept scores = nullptr) const {
    detail::RunningArgMax best;
    detail::Access::rule(model()).for_each_score(x, [&](Index k, double value) {
      if (!detail::is_finite(value)) detail::fail_on(x, features());
      if constexpr (std::is_pointer_v<Kept>) scores[k] = value;
      best.add(k, value);
    });
    return best.index;
  }

  std::vector<Label> classes_;
  VectorOf<Scalar> priors_;
  MatrixOf<Scalar, Eigen::Dynamic, Dim> means_;
  VectorOf<double> counts_;
  FitReport report_;
  std::vector<Index> impossible_;  // The classes of prior 0. In `priors_`, a tiny one may have underflowed.
};

}  // namespace separa
