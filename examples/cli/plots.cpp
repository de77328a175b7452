#include "describing.hpp"
#include "plotter.hpp"

namespace cli {

void add_plots(const Model& model, const Rows& rows, Analysis& analysis) {
  analysis.figures =
      with_last_step(model, [&](const auto& last) { return Plotter(rows, analysis).plot(last); });
}

}  // namespace cli
