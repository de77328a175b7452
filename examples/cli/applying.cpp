// A fitted model applied to rows.
#include <separa/missing.hpp>

#include "model.hpp"
#include "steps.hpp"

namespace cli {
namespace {

/// Returns `use(X)`, with X marked if it has holes.
template <class Use>
Eigen::MatrixXd minding_holes(const RowsView& X, const Use& use) {
  return X.hasNaN() ? use(separa::with_missing(X)) : use(X);
}

RowMatrix apply_step(const Step& step, const RowsView& X) {
  if (const auto* pca = std::get_if<Pca>(&step))
    return minding_holes(X, [pca](const auto& rows) { return pca->transform(rows); });
  return std::visit([&X](const auto& own) { return own.transform(X); }, step);
}

/// Gives `finish` the rows after the steps, a block at a time.
template <class Finish>
Numbers through_steps(const Model& model, const Rows& rows, const Finish& finish) {
  Numbers numbers;
  for (std::size_t first = 0; first < rows.count; first += mapped_block_rows) {
    const RowsView block(rows.row(first),
                         static_cast<Eigen::Index>(std::min(mapped_block_rows, rows.count - first)),
                         view(rows).cols());
    RowMatrix mapped;
    for (const Step& step : model.steps)
      mapped = apply_step(step, &step == model.steps.data() ? block : view(mapped));
    append(numbers, finish(model.steps.empty() ? block : view(mapped)));
  }
  return numbers;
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

Numbers posteriors_of(const Model& model, const Rows& rows) {
  return with_last_step(model, [&](const auto& last) -> Numbers {
    if constexpr (classifies<decltype(last)>) {
      const auto predict = [&last](const auto& X) { return last.predict_proba(X); };
      return through_steps(model, rows, [&](const RowsView& X) { return minding_holes(X, predict); });
    } else {
      return {};
    }
  });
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
  return with_last_step(model, [&](const auto& last) -> Numbers {
    if constexpr (projects<decltype(last)>) {
      const auto project = [&last](const auto& X) { return last.transform(X); };
      return through_steps(model, rows, [&](const RowsView& X) { return minding_holes(X, project); });
    } else {
      return {};
    }
  });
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
