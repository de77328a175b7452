#include "describing.hpp"
#include "plotter.hpp"

namespace cli {
namespace {

void plot_last_step(const Model& model, const Rows& rows, Analysis& analysis) {
  const bool is_kernel = model.step<KernelMap>() != nullptr;
  Plotter plotter(rows, is_kernel ? std::vector<std::string>() : analysis.last_features, analysis);
  with_last_step(model, [&plotter](const auto& last) { plotter.add_model(last); });
  if (model.rotated) plotter.add_rotation(*model.rotated);
}

/// As many rows as a kernel may map at once, at random, with the outliers; and all for any other model.
Rows mappable_rows(const Model& model, const Rows& rows, const Analysis& analysis) {
  const bool is_kernel = model.step<KernelMap>() != nullptr;
  std::mt19937_64 random;
  return rows.where([&](std::size_t i) {
    return !is_kernel || random() % rows.count < mapped_block_rows || is_outlier(analysis, rows.lines[i]);
  });
}

void plot_complete_rows(const Model& model, const Rows& rows, Analysis& analysis) {
  if (model.steps().empty()) {
    plot_last_step(model, rows, analysis);
  } else {
    plot_last_step(model, after_steps(model, mappable_rows(model, rows, analysis)), analysis);
  }
  if (analysis.confusion) Plotter(rows, analysis.features, analysis).add_unlabeled_view();
}

}  // namespace

void add_plots(const Model& model, const Rows& rows, Analysis& analysis) {
  if (has_holes(rows)) return plot_complete_rows(model, completed(model, rows), analysis);
  plot_complete_rows(model, rows, analysis);
}

}  // namespace cli
