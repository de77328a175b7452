// Fits to moments whose rows can be read again, as those of a long file can.
#pragma once

#include <cmath>
#include <functional>
#include <utility>

#include "separa/fisher.hpp"
#include "separa/pca.hpp"
#include "separa/qda.hpp"

namespace separa {

/// Made by `with_rereading`. It refers to the moments.
template <class AnyMoments, class Read>
struct Rereadable {
  const AnyMoments& moments;
  Read read;
};

/// Moments hold half the digits of their rows, and no row to validate on. Where a fit needs more, as it does
/// under 10 rows a feature, it calls `read(add)`, perhaps several times. That must call `add` as
/// `moments.add` was called, on the same rows in batches of any size. The model is then that of all the rows
/// at once.
///
///     auto lda = separa::fit_lda(separa::with_rereading(moments, [&](auto add) {
///       for (const Batch& batch : file) add(batch.X, batch.y);
///     }));
template <class AnyMoments, class Read>
Rereadable<AnyMoments, Read> with_rereading(const AnyMoments& moments, Read read) {
  return {moments, std::move(read)};
}

namespace detail {

/// `adder(use)` makes the `add` that `read` is given, which calls `use(sample)`.
template <class Read, class Adder>
RowReader reader_of_batches(const Statistic& statistic, const Read& read, Adder adder) {
  return [&statistic, &read, adder](const std::function<void(const Residuals&)>& visit) {
    double total = 0;
    const auto use = [&](const auto& sample) {
      require_width(sample.X.rows, sample.X.cols, statistic.features());
      require_finite(sample.X);
      for (Index i = 0; i < sample.X.rows; ++i) total += sample.weight(i);
      visit(residuals_of(sample, statistic));
    };
    read(adder(use));
    if (std::abs(total - statistic.count()) > rereading_error * total) {
      fail(ErrorCode::size_mismatch, "the rows that were read again have the total weight ", total,
           ", but the moments have ", statistic.count(), "; give the same rows each time");
    }
  };
}

template <class Use, class Derived, class Weights = Unweighted>
void use_unlabeled(const Use& use, const Eigen::EigenBase<Derived>& X, const Weights& weights = {}) {
  use(rows_of(X.derived()).sample(nullptr, detail::Weights(weights, X.rows())));
}

template <class Use, class Label, class Derived, class Labels, class Weights = Unweighted>
void use_labeled(const Use& use, const std::vector<Label>& classes, const Eigen::EigenBase<Derived>& X,
                 const Labels& y, const Weights& weights = {}) {
  LabeledData<Derived, Labels, Label> data(X, y, weights, classes);
  if (!std::includes(classes.begin(), classes.end(), data.classes().begin(), data.classes().end())) {
    fail(ErrorCode::class_count, "the rows that were read again have a class that the moments lack");
  }
  data.renumber(classes);
  use(data.sample());
}

template <class Settings, class Label, Scatter Kind, class Read>
Fitted<Label> fit_from(Settings settings, const std::vector<double>& priors,
                       const Rereadable<LabeledMoments<Label, Kind>, Read>& data) {
  const std::vector<Label>& classes = data.moments.classes();
  const auto adder = [&classes](const auto& use) {
    return [&](const auto&... batch) { use_labeled(use, classes, batch...); };
  };
  const Statistic& statistic = Access::statistic(data.moments);
  return fit_classes(classes, priors, std::move(settings), statistic,
                     reader_of_batches(statistic, data.read, adder));
}

}  // namespace detail

template <class Scalar = double, int Dim = Eigen::Dynamic, class Read>
Pca<Scalar, Dim> fit_pca(const Rereadable<Moments, Read>& data, const PcaOptions& options = {}) {
  const auto adder = [](const auto& use) {
    return [&](const auto&... batch) { detail::use_unlabeled(use, batch...); };
  };
  const detail::Statistic statistic = detail::about_center(detail::Access::statistic(data.moments), options);
  return detail::Access::make<Pca<Scalar, Dim>>(detail::find_principal<Scalar>(
      statistic, detail::reader_of_batches(statistic, data.read, adder), options));
}

template <class Scalar = double, int Dim = Eigen::Dynamic, class Label, detail::Scatter Kind, class Read>
Fisher<Scalar, Label, Dim> fit_fisher(const Rereadable<LabeledMoments<Label, Kind>, Read>& data,
                                      const LdaOptions& options = {}) {
  return detail::Access::make<Fisher<Scalar, Label, Dim>>(detail::fit_gaussians(options, data));
}

template <class Scalar = double, int Dim = Eigen::Dynamic, class Label, detail::Scatter Kind, class Read>
Lda<Scalar, Label, Dim> fit_lda(const Rereadable<LabeledMoments<Label, Kind>, Read>& data,
                                const LdaOptions& options = {}) {
  return detail::Access::make<Lda<Scalar, Label, Dim>>(detail::fit_gaussians(options, data));
}

template <class Scalar = double, int Dim = Eigen::Dynamic, class Label, class Read>
Qda<Scalar, Label, Dim> fit_qda(const Rereadable<ClassMoments<Label>, Read>& data,
                                const QdaOptions& options = {}) {
  return detail::Access::make<Qda<Scalar, Label, Dim>>(detail::fit_gaussians(options, data));
}

}  // namespace separa
