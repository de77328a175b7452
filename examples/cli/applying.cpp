// A fitted model applied to rows.
#include <separa/missing.hpp>

#include "model.hpp"
#include "steps.hpp"

namespace cli {
namespace {

/// Returns `use(X)`, with X marked if it has holes.
template <class Use>
auto minding_holes(const RowsView& X, const Use& use) {
  return X.hasNaN() ? use(separa::with_missing(X)) : use(X);
}

RowMatrix apply_step(const Step& step, const RowsView& X) {
  if (const auto* pca = std::get_if<Pca>(&step))
    return minding_holes(X, [pca](const auto& rows) { return pca->transform(rows); });
  return std::visit([&X](const auto& own) { return own.transform(X); }, step);
}

/// Gives `finish` the rows after the steps, a block at a time, marked if they have holes.
template <class Finish>
void through_steps(const Model& model, const Rows& rows, const Finish& finish) {
  for (std::size_t first = 0; first < rows.count; first += mapped_block_rows) {
    const RowsView block(rows.row(first),
                         static_cast<Eigen::Index>(std::min(mapped_block_rows, rows.count - first)),
                         view(rows).cols());
    RowMatrix mapped;
    for (const Step& step : model.steps)
      mapped = apply_step(step, &step == model.steps.data() ? block : view(mapped));
    minding_holes(model.steps.empty() ? block : view(mapped), finish);
  }
}

/// A tie goes to the first. `std::max_element` takes three times as long, as it reads its best again.
std::size_t largest_in_row(const Numbers& numbers, std::size_t i) {
  const double* row = numbers.row(i);
  const double largest =
      Eigen::Map<const Eigen::VectorXd>(row, static_cast<Eigen::Index>(numbers.columns)).maxCoeff();
  return static_cast<std::size_t>(std::find(row, row + numbers.columns - 1, largest) - row);
}

}  // namespace

bool takes_holes(const Model& model) {
  return model.steps.empty() || std::holds_alternative<Pca>(model.steps.front());
}

std::vector<std::string> classes_of(const Model& model) {
  return with_last_step(model, [](const auto& last) {
    std::vector<std::string> classes;
    if constexpr (classifies<decltype(last)>) classes = last.classes();
    return classes;
  });
}

Predictions predictions_of(const Model& model, const Rows& rows, bool with_posteriors) {
  Predictions predictions;
  with_last_step(model, [&](const auto& last) {
    if constexpr (classifies<decltype(last)>) {
      through_steps(model, rows, [&](const auto& X) {
        if (with_posteriors) return append(predictions.posteriors, last.predict_proba(X));
        append_positions(predictions.classes, last.classes(), last.predict(X));
      });
    }
  });
  for (std::size_t i = 0; with_posteriors && i < rows.count; ++i)
    predictions.classes.push_back(largest_in_row(predictions.posteriors, i));
  return predictions;
}

std::vector<std::string> score_names(const Model& model) {
  return with_last_step(model, [](const auto& last) -> std::vector<std::string> {
    if constexpr (projects<decltype(last)>) {
      const Eigen::Index count = last.explained_variance_ratio().size();
      if (count == 0) fail("the model found no directions, so it gives no scores");
      return axis_names<decltype(last)>(count);
    } else {
      fail("QDA has no directions to project onto; use predict");
    }
  });
}

Numbers scores_of(const Model& model, const Rows& rows) {
  Numbers scores;
  with_last_step(model, [&](const auto& last) {
    if constexpr (projects<decltype(last)>)
      through_steps(model, rows, [&](const auto& X) { append(scores, last.transform(X)); });
  });
  return scores;
}

std::vector<double> squares_about_means(const Rows& rows) {
  const RowsView X = view(rows);
  // About the first row, a constant feature is exactly 0.
  Eigen::RowVectorXd mean = Eigen::RowVectorXd::Zero(X.cols());
  Eigen::RowVectorXd squares = mean;
  for (const auto& row : X.rowwise()) mean += (row - X.row(0)) / static_cast<double>(X.rows());
  for (const auto& row : X.rowwise()) squares += (row - X.row(0) - mean).cwiseAbs2();
  return to_vector(squares);
}

Eigen::VectorXd variance_shares(const Pca& pca) {
  const Eigen::VectorXd& ratios = pca.explained_variance_ratio();
  const Eigen::MatrixXd& components = pca.components();
  Eigen::VectorXd shares = Eigen::VectorXd::Zero(components.rows());
  for (Eigen::Index k = 0; k < ratios.size(); ++k) shares += ratios(k) * components.col(k).cwiseAbs2();
  return shares;
}

Rows completed(const Model& model, Rows rows) {
  if (!has_holes(rows)) return rows;
  const auto impute = [&rows](const auto& fitted) {
    return separa::impute(fitted, separa::with_missing(view(rows)));
  };
  Numbers numbers;
  append(numbers,
         model.steps.empty() ? with_last_step(model, impute) : impute(std::get<Pca>(model.steps.front())));
  rows.values = std::move(numbers.values);
  return rows;
}

Rows after_step(const Step& step, Rows rows) {
  const RowMatrix mapped = apply_step(step, view(rows));
  rows.features = static_cast<std::size_t>(mapped.cols());
  rows.values.assign(mapped.data(), mapped.data() + mapped.size());
  return rows;
}

Rows after_steps(const Model& model, Rows rows) {
  for (const Step& step : model.steps) rows = after_step(step, std::move(rows));
  return rows;
}

std::vector<std::string> names_after_steps(const Model& model, std::vector<std::string> names) {
  for (const Step& step : model.steps) {
    const std::vector<std::string> before = std::exchange(names, {});
    if (const auto* pca = std::get_if<Pca>(&step)) names = axis_names<Pca>(pca->variances().size());
    if (const auto* selection = std::get_if<separa::Selection>(&step)) {
      for (const Eigen::Index j : selection->features()) names.push_back(before[static_cast<std::size_t>(j)]);
    }
    if (const auto* map = std::get_if<KernelMap>(&step)) {
      for (Eigen::Index j = 1; j <= map->outputs(); ++j) names.push_back(concat('K', j));
    }
  }
  return names;
}

const std::vector<std::int64_t>& outlier_lines(const Model& model) { return model.outlier_lines; }

}  // namespace cli
