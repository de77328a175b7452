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

#include "csv/schema.hpp"
#include "failure.hpp"

namespace cli {

using Pca = separa::Pca<double>;
using Lda = separa::Lda<double, std::string>;
using Qda = separa::Qda<double, std::string>;
using Mda = separa::Mda<double, std::string>;
using Model = std::variant<Pca, Lda, Qda, Mda>;

template <class Fitted>
constexpr bool classifies = !std::is_same_v<Fitted, Pca>;
template <class Fitted>
constexpr bool projects = !std::is_same_v<Fitted, Qda>;

/// Every call into the library takes this one type, so that each of its templates compiles once.
using RowMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using RowsView = Eigen::Map<const RowMatrix>;

inline RowsView view(const RowMatrix& matrix) { return {matrix.data(), matrix.rows(), matrix.cols()}; }

inline RowsView view(const Rows& rows) {
  return {rows.values.data(), static_cast<Eigen::Index>(rows.count),
          static_cast<Eigen::Index>(rows.features)};
}

template <class Vector>
std::vector<double> to_vector(const Vector& vector) {
  return {vector.begin(), vector.end()};
}

/// The index of a label among ascending classes.
inline std::size_t position_of(const std::vector<std::string>& classes, const std::string& label) {
  const auto found = std::lower_bound(classes.begin(), classes.end(), label);
  if (found == classes.end() || *found != label) fail("the file changed while it was being read");
  return static_cast<std::size_t>(found - classes.begin());
}

/// "PC1", "PC2", ... for PCA, and "LD1", "LD2", ... for the others.
template <class Fitted>
std::string score_name(Eigen::Index j) {
  return (classifies<Fitted> ? "LD" : "PC") + std::to_string(j + 1);
}

}  // namespace cli
