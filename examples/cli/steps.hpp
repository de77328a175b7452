// What a model's steps make of rows, and of their columns' names.
#pragma once

#include <string>
#include <vector>

#include "fitting.hpp"

namespace cli {

/// The rows with each missing value replaced by its estimate.
Rows completed(const Model& model, Rows rows);

/// Each feature's sum of squares about its mean. There must be a row.
std::vector<double> squares_about_means(const Rows& rows);

/// The rows as the model's last step sees them.
Rows after_steps(const Model& model, Rows rows);

std::vector<std::string> names_after_steps(const Model& model, std::vector<std::string> names);

/// The file's lines that --robust left out, ascending.
const std::vector<std::int64_t>& outlier_lines(const Model& model);

}  // namespace cli
