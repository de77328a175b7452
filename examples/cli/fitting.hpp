// Fitting and applying a model, for the sources that need not compile the library's templates.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "csv/schema.hpp"
#include "model_flags.hpp"

namespace cli {

struct Model;
using ModelPointer = std::shared_ptr<const Model>;

/// Posteriors or scores, in row-major order.
struct Numbers {
  std::size_t columns = 0;
  std::vector<double> values;

  const double* row(std::size_t i) const { return values.data() + i * columns; }
};

/// What a classifier says of some rows.
struct Predictions {
  std::vector<std::size_t> classes;  ///< One index a row.
  Numbers posteriors;  ///< Only on request, since many classes make them far larger than the rows.
};

ModelPointer fit_rows(const Rows& rows, const ModelFlags& flags);

/// Visits all rows, a block at a time.
using Pass = std::function<void(const Visit&)>;

/// What a later pass throws in place of giving the rows, so that the fit goes on without them.
struct MomentsSuffice {};

/// Fits from moments. `again` runs only where those have lost digits, or the shrinkage needs the rows.
/// `by_class` keeps each class's scatter, for Box's M.
ModelPointer fit_stream(std::size_t features, const Pass& first, const Pass& again, const ModelFlags& flags,
                        bool by_class);

/// Whether two fits of one method have the same dimensions, and the same variances or posteriors of `rows`.
bool agree(const Model& a, const Model& b, const Rows& rows);

/// Whether the model can take a row with a missing value: a selection or a kernel map cannot.
bool takes_holes(const Model& model);

/// Ascending; none for PCA.
std::vector<std::string> classes_of(const Model& model);
Predictions predictions_of(const Model& model, const Rows& rows, bool with_posteriors);

/// "PC1", "PC2", ... or "LD1", "LD2", ... It refuses a model that has no scores.
std::vector<std::string> score_names(const Model& model);
Numbers scores_of(const Model& model, const Rows& rows);

/// Each row's fold, from 0: stratified, or of whole groups if the rows have groups. A count of 0 gives each
/// group a fold of its own.
std::vector<std::ptrdiff_t> deal_folds(const Rows& rows, std::ptrdiff_t count, std::uint32_t seed);

/// Whether leaving a row out takes a formula, and no refit.
bool has_leave_one_out_formula(const Model& model);

/// The library's own validation of a plain LDA or QDA. No folds mean leave-one-out.
Predictions validated_predictions(const Rows& rows, const ModelFlags& flags,
                                  const std::vector<std::ptrdiff_t>& folds, bool with_posteriors);

}  // namespace cli
