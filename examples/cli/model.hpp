// The library's models as the command holds them.
#pragma once

#include <algorithm>
#include <optional>
#include <separa/any_classifier.hpp>
#include <separa/limits.hpp>
#include <separa/varimax.hpp>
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
using Classifier = separa::AnyClassifier<double, std::string>;
using Step = Classifier::Step;

/// A classifier, or else a PCA.
struct Model {
  Classifier classifier{};
  std::optional<Pca> pca{};
  std::vector<Step> pca_steps{};  ///< The map of a kernel PCA.
  std::optional<separa::Varimax<double>> rotated{};
  std::optional<separa::ParallelAnalysis> noise{};  ///< If it chose the components.
  std::optional<separa::PcaLimits> pca_limits{};
  std::optional<double> distance_limit{};
  /// Of a streamed classifier, for its tests.
  std::variant<std::monostate, PooledMoments, ClassMoments> moments{};
  std::vector<std::int64_t> outlier_lines{};

  /// Those before the last.
  const std::vector<Step>& steps() const { return pca ? pca_steps : classifier.steps(); }

  /// The step of this kind, or null. There is at most one.
  template <class Kind>
  const Kind* step() const {
    for (const Step& own : steps()) {
      if (const auto* found = std::get_if<Kind>(&own)) return found;
    }
    return nullptr;
  }

  /// The last step if it is of this kind, or null.
  template <class Kind>
  const Kind* last() const {
    if constexpr (std::is_same_v<Kind, Pca>) {
      return pca ? &*pca : nullptr;
    } else {
      return classifier.get_if<Kind>();
    }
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
  if (const auto* lda = model.last<Lda>()) return use(*lda);
  if (const auto* qda = model.last<Qda>()) return use(*qda);
  if (const auto* mda = model.last<Mda>()) return use(*mda);
  return use(model.pca.value());
}

template <class Fitted>
constexpr bool classifies = !std::is_same_v<std::decay_t<Fitted>, Pca>;
template <class Fitted>
constexpr bool projects = !std::is_same_v<std::decay_t<Fitted>, Qda>;

/// Every call into the library takes this one type, so that each of its templates compiles once.
using RowMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using RowsView = Eigen::Map<const RowMatrix>;
using RowsWithHoles = separa::WithMissing<double, Eigen::Dynamic>;

inline RowsView view(const RowMatrix& matrix) { return {matrix.data(), matrix.rows(), matrix.cols()}; }

inline RowsView view(const Rows& rows) {
  return {rows.values.data(), static_cast<Eigen::Index>(rows.count),
          static_cast<Eigen::Index>(rows.features)};
}

/// The library always gets weights, so that each of its templates compiles once.
inline std::vector<double> weights_of(const Rows& rows) {
  return rows.weights.empty() ? std::vector<double>(rows.count, 1) : rows.weights;
}

/// Returns `use(X)`, with X marked if it has holes.
template <class Use>
auto minding_holes(const RowsView& X, const Use& use) {
  return X.hasNaN() ? use(separa::with_missing(X)) : use(X);
}

separa::PcaOptions pca_options(const ModelFlags& flags);
separa::ClassifierOptions classifier_options(const ModelFlags& flags, std::size_t classes);

/// `Input` is a `RowsView`, or `RowsWithHoles`.
template <class Input>
Classifier fit_classifier(const Input& X, const std::vector<std::string>& y,
                          const std::vector<double>& weights, const ModelFlags& flags);

separa::ParallelAnalysis compare_with_noise(const Rows& rows, const ModelFlags& flags);

Numbers numbers_of(const Eigen::MatrixXd& matrix);

template <class Vector>
std::vector<double> to_vector(const Vector& vector) {
  return {vector.begin(), vector.end()};
}

/// "PC1", "PC2", ... for PCA, and "LD1", "LD2", ... for the others.
template <class Fitted>
std::string score_name(Eigen::Index j) {
  return (classifies<Fitted> ? "LD" : "PC") + std::to_string(j + 1);
}

inline std::vector<std::string> numbered(const char* prefix, Eigen::Index count) {
  std::vector<std::string> names;
  for (Eigen::Index j = 1; j <= count; ++j) names.push_back(prefix + std::to_string(j));
  return names;
}

template <class Fitted>
std::vector<std::string> axis_names(Eigen::Index count) {
  return numbered(classifies<Fitted> ? "LD" : "PC", count);
}

}  // namespace cli
