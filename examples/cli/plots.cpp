#include "describing.hpp"
#include "plotter.hpp"
#include "steps.hpp"

namespace cli {

void add_plots(const Model& model, const Rows& rows, Analysis& analysis) {
  const auto plot = [&model](const Rows& own_rows, const Analysis& own) {
    return with_last_step(model, [&](const auto& last) { return Plotter(own_rows, own).plot(last); });
  };
  if (model.steps.empty() && !has_holes(rows)) {
    analysis.figures = plot(rows, analysis);
    return;
  }
  // The last step is plotted as a model of its own features, on as many rows as may be mapped at once.
  const bool is_kernel = model.step<KernelMap>() != nullptr;
  std::mt19937_64 random;
  const auto is_plotted = [&](std::size_t) {
    return !is_kernel || random() % rows.count < mapped_block_rows;
  };
  Analysis of_last_step = analysis;
  of_last_step.features = analysis.last_features;
  analysis.figures = plot(after_steps(model, completed(model, rows.where(is_plotted))), of_last_step);
  if (is_kernel) analysis.figures.coefficients.reset();
}

}  // namespace cli
