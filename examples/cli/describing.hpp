// What is said of a fitted model. Each function adds to an analysis that has its features, classes and
// confusion matrix.
#pragma once

#include <string>

#include "analysis.hpp"
#include "fitting.hpp"

namespace cli {

/// What even a quiet run should warn of.
void add_warnings(const Model& model, const Rows& rows, const ModelFlags& flags, Analysis& analysis);

/// For a PCA of the raw rows: whether one feature holds its variance, by its units or by a few wild values.
void warn_of_units(const Model& model, const Rows& rows, const ModelFlags& flags, Analysis& analysis);

/// The title, the steps, and the tables of classes or components.
void add_overview(const Model& model, const ModelFlags& flags, Analysis& analysis);

/// For a PCA: how many components stand above noise, unless that would take long.
void add_noise(const Model& model, const Rows& rows, const ModelFlags& flags, Analysis& analysis);

/// For a classifier.
void add_ranking(const Model& model, const Rows& rows, const ModelFlags& flags, Analysis& analysis);

/// The coefficients or loadings.
void add_coefficients(const Model& model, Analysis& analysis);

/// The file that --coefficients writes.
std::string coefficients_file(const Model& model, const Analysis& analysis);

/// For a classifier: the tests of its means, covariances and features. `rows` have been through the steps.
void add_tests(const Model& model, const Rows& rows, const ModelFlags& flags, Analysis& analysis);

/// The check of the assumptions, on such rows or, with a kernel map, on the raw ones. Its advice must suit
/// `all` the rows as they were read.
void add_findings(const Model& model, const Rows& rows, const Rows& all, const Schema& schema,
                  Analysis& analysis);

void add_plots(const Model& model, const Rows& rows, Analysis& analysis);

}  // namespace cli
