// Fitting and applying a model, for the sources that need not compile the library's templates.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <separa/with_missing.hpp>
#include <string>
#include <vector>

#include "csv/schema.hpp"
#include "model_flags.hpp"

namespace cli {

struct Model;
using ModelPointer = std::shared_ptr<Model>;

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

/// Fits from moments. `again` runs only where the library needs the rows: for digits that the moments have
/// lost, or to choose the shrinkage. `by_class` keeps each class's scatter, for Box's M.
ModelPointer fit_stream(std::size_t features, const Pass& first, const Pass& again, const ModelFlags& flags,
                        bool by_class);

/// Whether the moments of these rows give the model that the rows do.
bool moments_suffice(const Rows& rows, ModelFlags flags);

/// Whether the model can take a row with a missing value: a selection or a kernel map cannot.
bool takes_holes(const Model& model);

/// Ascending; none for PCA.
std::vector<std::string> classes_of(const Model& model);
Predictions predictions_of(const Model& model, const Rows& rows, bool with_posteriors);

/// "PC1", "RC1" or "LD1", and so on. It refuses a model that has no scores.
std::vector<std::string> score_names(const Model& model);
Numbers scores_of(const Model& model, const Rows& rows);

/// Each row's distances from the model, and last 1 for a stranger or else 0. A model without limits has none.
std::vector<std::string> stranger_names(const Model& model);
Numbers strangers_of(const Model& model, const Rows& rows);

/// The rows with each missing value replaced by its estimate.
Rows completed(const Model& model, Rows rows, separa::Fill fill = separa::Fill::expected);

/// Each feature's sum of squares about its mean. There must be a row.
std::vector<double> squares_about_means(const Rows& rows);

/// The rows as the model's last step sees them.
Rows after_steps(const Model& model, Rows rows);

std::vector<std::string> names_after_steps(const Model& model, std::vector<std::string> names);

/// The file's lines that --robust left out, ascending.
const std::vector<std::int64_t>& outlier_lines(const Model& model);

/// The rows on no such line.
Rows without_outliers(const Model& model, const Rows& rows);

}  // namespace cli
