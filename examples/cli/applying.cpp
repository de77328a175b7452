// A fitted model applied to rows.
#include <separa/explain.hpp>
#include <separa/missing.hpp>

#include "model.hpp"

namespace cli {
namespace {

/// A tie goes to the first. `std::max_element` takes three times as long, as it reads its best again.
std::size_t largest_in_row(const Numbers& numbers, std::size_t i) {
  const double* row = numbers.row(i);
  const double largest =
      Eigen::Map<const Eigen::VectorXd>(row, static_cast<Eigen::Index>(numbers.columns)).maxCoeff();
  return static_cast<std::size_t>(std::find(row, row + numbers.columns - 1, largest) - row);
}

}  // namespace

Numbers numbers_of(const Eigen::MatrixXd& matrix) {
  Numbers numbers{static_cast<std::size_t>(matrix.cols()),
                  std::vector<double>(static_cast<std::size_t>(matrix.size()))};
  Eigen::Map<RowMatrix>(numbers.values.data(), matrix.rows(), matrix.cols()) = matrix;
  return numbers;
}

bool takes_holes(const Model& model) {
  return model.steps().empty() || std::holds_alternative<Pca>(model.steps().front());
}

std::vector<std::string> classes_of(const Model& model) { return model.classifier.classes(); }

Predictions predictions_of(const Model& model, const Rows& rows, bool with_posteriors) {
  const Classifier& classifier = model.classifier;
  Predictions predictions;
  naming({}, rows.lines, [&] {
    if (with_posteriors) {
      predictions.posteriors =
          numbers_of(minding_holes(view(rows), [&](const auto& X) { return classifier.predict_proba(X); }));
      for (std::size_t i = 0; i < rows.count; ++i)
        predictions.classes.push_back(largest_in_row(predictions.posteriors, i));
    } else {
      predictions.classes =
          positions_of(classifier.classes(),
                       minding_holes(view(rows), [&](const auto& X) { return classifier.predict(X); }));
    }
  });
  return predictions;
}

std::vector<std::string> score_names(const Model& model) {
  if (model.rotated) return numbered("RC", model.rotated->variances().size());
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
  const auto transform = [&model](const auto& X) {
    return model.rotated ? model.rotated->transform(X)
           : model.pca   ? model.pca->transform(X)
                         : model.classifier.transform(X);
  };
  return naming({}, rows.lines, [&] {
    return numbers_of(model.pca_steps.empty() ? minding_holes(view(rows), transform)
                                              : transform(view(after_steps(model, rows))));
  });
}

std::vector<std::string> stranger_names(const Model& model) {
  if (model.pca_limits) return {"T2", "Q", "stranger"};
  if (model.distance_limit) return {"distance", "stranger"};
  return {};
}

Numbers strangers_of(const Model& model, const Rows& rows) {
  Numbers numbers{stranger_names(model).size(), {}};
  std::vector<double>& values = numbers.values;
  if (const auto& limits = model.pca_limits) {
    const Rows whole = completed(model, rows);
    const Eigen::VectorXd t2 = separa::hotelling_t2(model.pca.value(), view(whole));
    const Eigen::VectorXd q = separa::q_residuals(model.pca.value(), view(whole));
    for (Eigen::Index i = 0; i < q.size(); ++i)
      values.insert(values.end(), {t2(i), q(i), t2(i) > limits->t2 || q(i) > limits->q ? 1.0 : 0.0});
  } else if (const auto& limit = model.distance_limit) {
    const Eigen::VectorXd nearest =
        model.classifier.mahalanobis(view(completed(model, rows))).rowwise().minCoeff();
    for (const double distance : nearest)
      values.insert(values.end(), {distance, distance > *limit ? 1.0 : 0.0});
  }
  return numbers;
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

Rows completed(const Model& model, Rows rows, separa::Fill fill) {
  if (!has_holes(rows)) return rows;
  const auto X = separa::with_missing(view(rows));
  rows.values =
      numbers_of(model.pca ? separa::impute(*model.pca, X, fill) : separa::impute(model.classifier, X, fill))
          .values;
  return rows;
}

Rows after_step(const Step& step, Rows rows) {
  const auto* pca = std::get_if<Pca>(&step);
  Numbers mapped = numbers_of(
      pca != nullptr ? minding_holes(view(rows), [pca](const auto& X) { return pca->transform(X); })
                     : std::visit([&rows](const auto& own) { return own.transform(view(rows)); }, step));
  rows.features = mapped.columns;
  rows.values = std::move(mapped.values);
  return rows;
}

Rows after_steps(const Model& model, Rows rows) {
  for (const Step& step : model.steps()) rows = after_step(step, std::move(rows));
  return rows;
}

std::vector<std::string> names_after_steps(const Model& model, std::vector<std::string> names) {
  for (const Step& step : model.steps()) {
    const std::vector<std::string> before = std::exchange(names, {});
    if (const auto* pca = std::get_if<Pca>(&step)) names = axis_names<Pca>(pca->variances().size());
    if (const auto* selection = std::get_if<separa::Selection>(&step)) {
      for (const Eigen::Index j : selection->features()) names.push_back(before[static_cast<std::size_t>(j)]);
    }
    if (const auto* map = std::get_if<KernelMap>(&step)) names = numbered("K", map->outputs());
  }
  return names;
}

const std::vector<std::int64_t>& outlier_lines(const Model& model) { return model.outlier_lines; }

Rows without_outliers(const Model& model, const Rows& rows) {
  const auto& lines = model.outlier_lines;
  return rows.where(
      [&](std::size_t i) { return !std::binary_search(lines.begin(), lines.end(), rows.lines[i]); });
}

}  // namespace cli
