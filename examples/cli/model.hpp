// The library's models as the command holds them.
#pragma once

#include <algorithm>
#include <separa/lda.hpp>
#include <separa/mda.hpp>
#include <separa/pca.hpp>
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

struct Model {
  std::variant<Pca, Lda, Qda, Mda> fitted;
  /// Of a streamed classifier, for its tests.
  std::variant<std::monostate, PooledMoments, ClassMoments> moments{};
};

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

}  // namespace cli
