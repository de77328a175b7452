// The parts of a fit that flags add: outliers left out, values estimated, and steps before the method.
#include <separa/missing.hpp>
#include <separa/outliers.hpp>

#include "library_options.hpp"
#include "plain_fit.hpp"
#include "steps.hpp"

namespace cli {
namespace {

/// The steps always get weights, so that each of their templates compiles once.
std::vector<double> weights_of(const Rows& rows) {
  return rows.weights.empty() ? std::vector<double>(rows.count, 1) : rows.weights;
}

separa::KernelOptions kernel_options(const ModelFlags& flags) {
  separa::KernelOptions options;
  options.landmarks = flags.landmarks.value_or(options.landmarks);
  options.bandwidth = flags.bandwidth;
  options.seed = flags.seed;
  return options;
}

/// A fold has fewer rows than the file, and a selection may leave few features, so --pca is a most.
separa::PcaOptions pca_step_options(const Rows& rows, const ModelFlags& flags) {
  separa::PcaOptions options;
  options.standardize = flags.standardize;
  const auto exist =
      static_cast<Eigen::Index>(std::min(rows.features, std::max<std::size_t>(rows.count, 2) - 1));
  options.components = std::min<Eigen::Index>(flags.pca.value_or(1), exist);
  return options;
}

Model fit_sound_rows(const Rows& rows, const ModelFlags& flags);

/// Puts `step` before a fit to what it makes of the rows.
Model fit_after(const Step& step, const Rows& rows, const ModelFlags& rest) {
  Model model = fit_sound_rows(after_step(step, rows), rest);
  model.steps.insert(model.steps.begin(), step);
  return model;
}

Model fit_pipeline(const Rows& rows, const ModelFlags& flags) {
  std::vector<separa::StepOptions> steps;
  if (flags.select) {
    separa::SelectionOptions options{flags.most_selected};
    options.groups = flags.feature_columns;
    steps.emplace_back(options);
  }
  if (flags.pca) steps.emplace_back(pca_step_options(rows, flags));
  if (flags.kernel) steps.emplace_back(kernel_options(flags));
  const auto fit = [&](const auto& last) {
    const auto pipeline = separa::fit_pipeline(view(rows), rows.labels, weights_of(rows), steps, last);
    return Model{pipeline.classifier(), pipeline.steps()};
  };
  return flags.method == "lda"   ? fit(lda_options(flags))
         : flags.method == "qda" ? fit(qda_options(flags))
                                 : fit(mda_options(flags));
}

/// The mapped rows go into moments a block at a time.
Model fit_kernel_pca(const Rows& rows, const ModelFlags& flags) {
  const KernelMap map = separa::fit_kernel_map(view(rows), weights_of(rows), kernel_options(flags));
  const Pass pass = [&](const Visit& visit) {
    for (std::size_t first = 0; first < rows.count; first += mapped_block_rows) {
      visit(after_step(
          map, rows.where([first](std::size_t i) { return i >= first && i < first + mapped_block_rows; })));
    }
  };
  return {fit_stream(static_cast<std::size_t>(map.outputs()), pass, pass, flags, false)->fitted, {map}};
}

Model fit_with_holes(const Rows& rows, ModelFlags flags) {
  const auto X = separa::with_missing(view(rows));
  const std::vector<double> w = weights_of(rows);
  if (flags.pca) {
    const Pca pca = separa::fit_pca(X, w, pca_step_options(rows, flags));
    flags.pca.reset();
    return fit_after(pca, rows, flags);
  }
  if (flags.method == "pca") return {separa::fit_pca(X, w, pca_options(flags))};
  if (flags.method == "lda") return {separa::fit_lda(X, rows.labels, w, lda_options(flags))};
  if (flags.method == "qda") return {separa::fit_qda(X, rows.labels, w, qda_options(flags))};
  // MDA is fitted to complete rows, though it then predicts from those that are not.
  return fit_plain(completed({separa::fit_qda(X, rows.labels, w)}, rows), flags);
}

Model fit_sound_rows(const Rows& rows, const ModelFlags& given) {
  const ModelFlags flags = with_priors_for(rows, given);
  if (flags.estimate_missing && has_holes(rows)) return fit_with_holes(rows, flags);
  if (!flags.has_steps()) return fit_plain(rows, flags);
  if (flags.method == "pca") return fit_kernel_pca(rows, flags);
  if (!flags.select || !flags.pca) return fit_pipeline(rows, flags);

  ModelFlags selecting;  // How many components there can be is known only after the selection.
  selecting.method = "lda";
  selecting.select = true;
  selecting.most_selected = flags.most_selected;
  selecting.feature_columns = flags.feature_columns;
  ModelFlags rest = flags;
  rest.select = false;
  return fit_after(fit_pipeline(rows, selecting).steps.front(), rows, rest);
}

/// 0 for an outlier. Holes are filled first, so only the cells that a row has can make it one.
Eigen::VectorXd outlier_weights(const Rows& rows, const ModelFlags& flags) {
  if (has_holes(rows)) {
    ModelFlags plain;
    plain.method = flags.method == "pca" ? "pca" : "lda";
    return outlier_weights(completed(fit_with_holes(rows, plain), rows), flags);
  }
  return (flags.method == "pca" ? separa::find_outliers(view(rows))
                                : separa::find_outliers(view(rows), rows.labels))
      .weights();
}

}  // namespace

ModelPointer fit_rows(const Rows& rows, const ModelFlags& flags) {
  if (!flags.robust) return std::make_shared<const Model>(fit_sound_rows(rows, flags));
  const std::vector<double> weights = to_vector(outlier_weights(rows, flags));
  Model model = fit_sound_rows(rows.where([&](std::size_t i) { return weights[i] > 0; }), flags);
  for (std::size_t i = 0; i < rows.count; ++i) {
    if (weights[i] == 0) model.outlier_lines.push_back(rows.lines[i]);
  }
  return std::make_shared<const Model>(std::move(model));
}

}  // namespace cli
