// The library's models as the command holds them.
#pragma once

#include <algorithm>
#include <separa/lda.hpp>
#include <separa/mda.hpp>
#include <separa/pca.hpp>
#include <separa/pipeline.hpp>
#include <separa/qda.hpp>
#include <string>
#include <variant>
#include <vector>

#include "classes.hpp"
#include "fitting.hpp"

namespace cli {

using Pca = separa::Pca<double>;
using Lda = separa::Lda<double, std::string>;
using Qda = separa::Qda<double, std::string>;
using Mda = separa::Mda<double, std::string>;
using PooledMoments = separa::PooledMoments<std::string>;
using ClassMoments = separa::ClassMoments<std::string>;
using KernelMap = separa::KernelMap<double>;
using Step = separa::Pipeline<Lda>::Step;

struct Model {
  std::variant<Pca, Lda, Qda, Mda> fitted;  ///< The last step.
  std::vector<Step> steps{};                ///< Those before it.
  /// Of a streamed classifier, for its tests.
  std::variant<std::monostate, PooledMoments, ClassMoments> moments{};
  std::vector<std::int64_t> outlier_lines{};

  /// The step of this kind, or null. There is at most one.
  template <class Kind>
  const Kind* step() const {
    const auto is_kind = [](const Step& own) { return std::holds_alternative<Kind>(own); };
    const auto found = std::find_if(steps.begin(), steps.end(), is_kind);
    return found == steps.end() ? nullptr : &std::get<Kind>(*found);
  }
};

/// A kernel map makes rows wide, so they are mapped this many at a time.
constexpr std::size_t mapped_block_rows = 4096;

Rows after_step(const Step& step, Rows rows);

/// Each feature's share of the variance, within the components that were kept.
Eigen::VectorXd variance_shares(const Pca& pca);

/// Calls `use` with the model's PCA or classifier.
template <class Use>
auto with_last_step(const Model& model, const Use& use) {
  return std::visit(use, model.fitted);
}

template <class Fitted>
constexpr bool classifies = !std::is_same_v<std::decay_t<Fitted>, Pca>;
template <class Fitted>
constexpr bool projects = !std::is_same_v<std::decay_t<Fitted>, Qda>;

/// Every call into the library takes this one type, so that each of its templates compiles once.
using RowMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using RowsView = Eigen::Map<const RowMatrix>;

inline RowsView view(const RowMatrix& matrix) { return {matrix.data(), matrix.rows(), matrix.cols()}; }

inline RowsView view(const Rows& rows) {
  return {rows.values.data(), static_cast<Eigen::Index>(rows.count),
          static_cast<Eigen::Index>(rows.features)};
}

/// Adds the matrix's rows below.
inline void append(Numbers& numbers, const Eigen::MatrixXd& matrix) {
  const std::size_t start = numbers.values.size();
  numbers.columns = static_cast<std::size_t>(matrix.cols());
  numbers.values.resize(start + static_cast<std::size_t>(matrix.size()));
  Eigen::Map<RowMatrix>(numbers.values.data() + start, matrix.rows(), matrix.cols()) = matrix;
}

/// Returns `use(weights)` or, if there are none, `use()`.
template <class Use>
auto with_weights(const std::vector<double>& weights, const Use& use) {
  return weights.empty() ? use() : use(weights);
}

template <class Vector>
std::vector<double> to_vector(const Vector& vector) {
  return {vector.begin(), vector.end()};
}

/// "PC1", "PC2", ... for PCA, and "LD1", "LD2", ... for the others.
template <class Fitted>
std::string score_name(Eigen::Index j) {
  return (classifies<Fitted> ? "LD" : "PC") + std::to_string(j + 1);
}

template <class Fitted>
std::vector<std::string> axis_names(Eigen::Index count) {
  std::vector<std::string> names;
  for (Eigen::Index j = 0; j < count; ++j) names.push_back(score_name<Fitted>(j));
  return names;
}

}  // namespace cli
