// Each row's prediction, from a fit that never saw it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fitting.hpp"
#include "request.hpp"

namespace cli {

struct Validated {
  std::string basis;                  ///< As in "left-out rows (10 folds)".
  std::vector<std::ptrdiff_t> folds;  ///< Each row's, from 0. There are none for leave-one-out.
  Predictions predictions;
};

/// Whether the default validation takes a few seconds at most. It is judged from the shape alone, so that a
/// file gives the same output on every machine.
bool is_cheap_to_validate(const Rows& rows, const Model& model, const ModelFlags& flags);

/// `model` is the fit to all rows.
Validated validate(const Rows& rows, const Model& model, const Request& request);

/// Gives the model the limits of --limit, which are quantiles over rows that were left out of its fit.
void add_limits(Model& model, const Rows& rows, const Request& request);

}  // namespace cli
