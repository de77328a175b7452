// A fitted model applied to sparse rows. Linear maps read only the nonzeros; other rules get dense blocks.
#pragma once

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <vector>

#include "separa/detail/core/scoring/linear_rule.hpp"
#include "separa/detail/modules/sparse/constants.hpp"
#include "separa/detail/modules/sparse/interleaved.hpp"
#include "separa/detail/modules/sparse/view.hpp"

namespace separa::detail {

/// y = biases + A' (x - center), taken as (biases - A' (center - origin)) + A' (x - origin). The origin is 0
/// except in the columns where that would cancel, so x - origin is still sparse.
class SparseAffineMap {
 public:
  /// Null biases are zeros. Making the map reads every coefficient, so a model keeps it.
  SparseAffineMap(const double* center, const Matrix& coefficients, const double* biases)
      : center_(vector_of({center, coefficients.rows()})),
        biases_(biases != nullptr ? vector_of({biases, coefficients.cols()})
                                  : filled(coefficients.cols(), 0)) {
    for (Index k = 0; k < outputs(); k += sparse_width) groups_.emplace_back(coefficients, k);
    constants_ = constants_about({});
  }

  /// Calls `use(Scores<T>)` on blocks that cover X, with room for `columns` columns.
  template <class T, class Use>
  void map_rows(const SparseView& X, Index columns, const Use& use) const {
    static constexpr Index height = sparse_score_rows;
    const double work = sparse_product_cost * X.entries() * static_cast<double>(groups_.size());
    for_each_part(part_count(work), X.rows, [&](Index, Index begin, Index end) {
      const Index stride = kernel::round_up(smaller(height, end - begin), kernel::panel_height<T>);
      const Scratch<T> room(stride * columns);
      SparseBlock shifted;
      X.middle_rows(begin, end - begin).for_each_block([&](Index first, const SparseBlock& block) {
        const SparsePoint origin = origin_for(block);
        const Vector constants = origin.empty() ? constants_ : constants_about(origin);
        for (Index i = 0; i < block.rows(); i += height) {
          const IndexRange rows{i, smaller(height, block.rows() - i)};
          const Scores<T> scores{room.data(), begin + first + i, rows.count, stride};
          if (origin.empty()) {
            write(block, rows, constants, scores);
          } else {
            subtract_origins(
                block, rows, [&origin](Index) -> const SparsePoint& { return origin; }, shifted);
            write(shifted, {0, rows.count}, constants, scores);
          }
          use(scores);
        }
      });
    });
  }

 private:
  Index features() const { return center_.size(); }
  Index outputs() const { return biases_.size(); }

  /// The center, in the columns where an entry of the block is near it.
  SparsePoint origin_for(const SparseBlock& block) const {
    std::vector<char> cancels;  // Most blocks have no such entry.
    for (Index k = 0; k < size_of(block.values); ++k) {
      const double center = center_(block.column(k));
      if (std::abs(block.value(k) - center) >= near_center_share * std::abs(center)) continue;
      cancels.resize(static_cast<std::size_t>(features()));
      at(cancels, block.column(k)) = 1;
    }
    SparsePoint origin;
    for (Index j = 0; j < size_of(cancels); ++j) {
      if (at(cancels, j) != 0) origin.emplace_back(j, center_(j));
    }
    return origin;
  }

  Vector constants_about(const SparsePoint& origin) const {
    Vector rest = center_;
    for (const auto& entry : origin) rest(entry.first) = 0;
    Vector constants = biases_;
    for (Index first = 0; first < outputs(); first += sparse_width) {
      const Interleaved::Row sums = at(groups_, first / sparse_width).dots(rest);
      for (Index c = 0; c < Interleaved::width_from(first, outputs()); ++c) constants(first + c) -= sums(c);
    }
    return constants;
  }

  template <class T>
  void write(const SparseBlock& block, IndexRange rows, const Vector& constants,
             const Scores<T>& scores) const {
    for (Index first = 0; first < outputs(); first += sparse_width) {
      const Interleaved sums(scores.padded_count());
      kernel::run(kernel::SparseProduct<std::uint32_t>{
          &at(block.starts, rows.first), block.columns.data(), block.values.data(), rows.count,
          at(groups_, first / sparse_width).data(), sums.data(), nullptr});
      for (Index c = 0; c < Interleaved::width_from(first, outputs()); ++c) {
        T* column = scores.col(first + c);
        for (Index i = 0; i < scores.padded_count(); ++i)
          column[i] = static_cast<T>(sums.data(i)[c] + constants(first + c));
      }
    }
    if (outputs() == 0 ||
        kernel::run(kernel::AllFinite<T>{scores.data, scores.count, outputs(), scores.stride}))
      return;
    for (Index i = 0; i < scores.count * outputs(); ++i) {
      if (!is_finite(scores.col(i % outputs())[i / outputs()])) too_far(scores.first + i / outputs());
    }
  }

  Vector center_;
  Vector biases_;
  Vector constants_;                 // About an origin of 0.
  std::vector<Interleaved> groups_;  // Of the coefficients' columns.
};

/// Calls `visit(block, scratch)` on dense blocks that cover X, as `for_each_block` does for dense rows.
template <class T, class Visit>
void for_each_block(const SparseView& X, Index columns, Index work_per_row, const Visit& visit,
                    Index offset = 0) {
  const double work = static_cast<double>(X.rows) * static_cast<double>(work_per_row);
  const Index height = std::clamp<Index>(most_expanded_cells / X.cols, sparse_width, block_depth);
  for_each_part(part_count(work), X.rows, [&](Index, Index begin, Index end) {
    Matrix buffer;
    X.middle_rows(begin, end - begin).for_each_block([&](Index first, const SparseBlock& sparse) {
      for (Index i = 0; i < sparse.rows(); i += height) {
        const View<double> dense =
            sparse.expand({i, smaller(height, sparse.rows() - i)}, buffer).transposed();
        for_each_block<T>(dense, columns, 0, visit, offset + begin + first + i);
      }
    });
  });
}

/// A type of its own, so that a model's cache can hold both its scores' map and this one.
struct SparseProjection : SparseAffineMap {
  using SparseAffineMap::SparseAffineMap;
};

template <class Input>
struct Scorer<Input, std::enable_if_t<is_sparse<Input>>> {
  template <class Model, class Use>
  static void score(const Model& model, const Input& X, Index columns, const Use& use) {
    using T = typename std::decay_t<decltype(model.priors())>::Scalar;
    const auto& rule = Access::rule(model);
    const SparseView rows = sparse_view(X);
    if constexpr (std::is_same_v<decltype(rule), const LinearRule<T>&>) {
      if (!rule.has_remote_classes()) {
        const SparseAffineMap& map = Access::cache(model).get(
            [&rule] { return SparseAffineMap(rule.center().data(), rule.slopes(), rule.biases().data()); });
        return map.map_rows<T>(rows, columns, use);
      }
    }
    score_blocks<T>(rule, rows, columns, use);
  }

  template <class Model, class T>
  static void transform(const Model& model, const Input& X, const Output<T>& out) {
    const SparseAffineMap& map = Access::cache(model).get([&model] {
      const Projection<T> projection = Access::projection(model);
      return SparseProjection(projection.center, projection.scaled_coefficients(), projection.biases);
    });
    map.map_rows<T>(sparse_view(X), out.cols, [&out](const Scores<T>& scores) { out.write(scores); });
  }

  /// A sparse row or column.
  static auto as_row(const Input& x) {
    SparseBlock block;
    (x.cols() == 1 ? sparse_view(x.transpose()) : sparse_view(x)).read(block);
    using Value = std::remove_const_t<typename Input::Scalar>;
    return sparse_matrix_of<Value, typename Input::StorageIndex>(block, first_indices(block.rows()));
  }
};

}  // namespace separa::detail
