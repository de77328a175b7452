#include "fitting.hpp"

#include <separa/cross_validation.hpp>
#include <separa/leave_one_out.hpp>
#include <separa/reread.hpp>

#include "library_options.hpp"
#include "plain_fit.hpp"

namespace cli {
namespace {

/// Calls `add` as the moments' own `add` is called.
template <class Moments, class Add>
void give(const Rows& rows, const Add& add) {
  with_weights(rows.weights, [&](const auto&... weights) {
    if constexpr (std::is_same_v<Moments, separa::Moments>) {
      add(view(rows), weights...);
    } else {
      add(view(rows), rows.labels, weights...);
    }
  });
}

template <class Moments>
Model fit_moments(std::size_t features, const Pass& first, const Pass& again, const ModelFlags& given) {
  Moments moments(static_cast<Eigen::Index>(features));
  first([&](const Rows& rows) { give<Moments>(rows, [&](const auto&... batch) { moments.add(batch...); }); });
  const auto fit = [&](const auto& data) -> Model {
    if constexpr (std::is_same_v<Moments, separa::Moments>) {
      return {separa::fit_pca(data, pca_options(given))};
    } else {
      const ModelFlags flags = with_priors_for(moments.classes().size(), given);
      if constexpr (std::is_same_v<Moments, ClassMoments>) {
        if (flags.method == "qda") return {separa::fit_qda(data, qda_options(flags)), {}, moments};
      }
      return {separa::fit_lda(data, lda_options(flags)), {}, moments};
    }
  };
  const auto read = [&](const auto& add) { again([&](const Rows& rows) { give<Moments>(rows, add); }); };
  try {
    return fit(separa::with_rereading(moments, read));
  } catch (const MomentsSuffice&) {
    return fit(moments);
  }
}

}  // namespace

Model fit_plain(const Rows& rows, const ModelFlags& flags) {
  const RowsView X = view(rows);
  const auto& y = rows.labels;
  return with_weights(rows.weights, [&](const auto&... w) -> Model {
    if (flags.method == "pca") return {separa::fit_pca(X, w..., pca_options(flags))};
    if (flags.method == "lda") return {separa::fit_lda(X, y, w..., lda_options(flags))};
    if (flags.method == "qda") return {separa::fit_qda(X, y, w..., qda_options(flags))};
    return {separa::fit_mda(X, y, w..., mda_options(flags))};
  });
}

ModelPointer fit_stream(std::size_t features, const Pass& first, const Pass& again, const ModelFlags& flags,
                        bool by_class) {
  const auto fit = flags.method == "pca"               ? fit_moments<separa::Moments>
                   : flags.method == "qda" || by_class ? fit_moments<ClassMoments>
                                                       : fit_moments<PooledMoments>;
  return std::make_shared<const Model>(fit(features, first, again, flags));
}

bool agree(const Model& a, const Model& b, const Rows& rows) {
  constexpr double tolerance = 1e-5;  // Far below what the rows' own chance could change.
  const auto dimensions = [](const auto& last) {
    return last.report().rank + last.report().separating_directions;
  };
  if (with_last_step(a, dimensions) != with_last_step(b, dimensions)) return false;
  const auto results = [&rows](const Model& model) {
    const auto* pca = std::get_if<Pca>(&model.fitted);
    return pca != nullptr ? to_vector(pca->variances().array().log())
                          : predictions_of(model, rows, true).posteriors.values;
  };
  const std::vector<double> of_a = results(a);
  const std::vector<double> of_b = results(b);
  return std::equal(of_a.begin(), of_a.end(), of_b.begin(), of_b.end(),
                    [](double x, double y) { return std::abs(x - y) <= tolerance; });
}

std::vector<std::ptrdiff_t> deal_folds(const Rows& rows, std::ptrdiff_t count, std::uint32_t seed) {
  using separa::Folds;
  return (rows.groups.empty() ? Folds::stratified(count, seed)
          : count == 0        ? Folds::given(rows.groups)
                              : Folds::grouped(rows.groups, count))
      .assign(rows.labels);
}

bool has_leave_one_out_formula(const Model& model) {
  const separa::FitReport report = with_last_step(model, [](const auto& last) { return last.report(); });
  const auto is_pooled = [](double amount) { return amount > 0; };
  return report.shrinkage == 0 && report.rank > 0 && report.separating_features.empty() &&
         report.separating_directions == 0 &&
         std::none_of(report.pooling.begin(), report.pooling.end(), is_pooled);
}

Predictions validated_predictions(const Rows& rows, const ModelFlags& given,
                                  const std::vector<std::ptrdiff_t>& folds, bool with_posteriors) {
  const ModelFlags flags = with_priors_for(rows, given);
  const RowsView X = view(rows);
  const auto& y = rows.labels;
  const bool is_linear = flags.method == "lda";
  const auto validation = with_weights(rows.weights, [&](const auto&... w) {
    if (folds.empty()) {
      return is_linear ? separa::leave_one_out_lda(X, y, w..., lda_options(flags))
                       : separa::leave_one_out_qda(X, y, w..., qda_options(flags));
    }
    const auto dealt = separa::Folds::given(folds);
    return is_linear ? separa::cross_validate_lda(X, y, w..., dealt, lda_options(flags))
                     : separa::cross_validate_qda(X, y, w..., dealt, qda_options(flags));
  });
  Predictions predictions;
  append_positions(predictions.classes, validation.classes, validation.predictions);
  if (with_posteriors) append(predictions.posteriors, validation.posteriors);
  return predictions;
}

}  // namespace cli
