// Sparse rows less their class means, as a linear operator in the memory of their nonzeros.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <variant>
#include <vector>

#include "separa/detail/core/covariance/residual_operator.hpp"
#include "separa/detail/modules/sparse/centering.hpp"
#include "separa/detail/modules/sparse/constants.hpp"
#include "separa/detail/modules/sparse/interleaved.hpp"
#include "separa/detail/modules/sparse/outer_products.hpp"

namespace separa::detail {

/// Z' = S - R M'. Row i of the sparse S is sqrt(w_i) (x_i - origin), the columns of M are the classes'
/// offsets, and row i of R has sqrt(w_i) in its class's column. centering.hpp says why this keeps the digits.
class SparseResiduals final : public ResidualOperator {
 public:
  /// Copies the rows. Fills in their `means`, and the diagonal of each class's scatter. Unless `centered`, Z
  /// holds the rows themselves, and has no `squares`.
  SparseResiduals(const SparseSample& sample, GroupMeans& means, Matrix& squares, bool centered)
      : roots_(sample.X.rows), starts_{0} {
    for (Index i = 0; i < sample.X.rows; ++i) {
      roots_(i) = std::sqrt(sample.weight(i));
      codes_.push_back(sample.code(i));
    }
    if (means.features() > highest<std::uint16_t>) columns_ = std::vector<std::uint32_t>();
    squares = std::visit([&](auto& columns) { return copy_rows(sample, means, columns); }, columns_);
    offsets_ = centered ? means.offsets : Matrix(-means.origins);
  }

  Index features() const override { return offsets_.rows(); }
  Index count() const override { return roots_.size(); }

  Matrix times(const Matrix& v) const override {
    require_room(1, features(), v.cols(), "drop rare columns, or reduce the data with fit_pca");
    return map_columns(v, features(), [this](const Interleaved& u) { return to_features(nullptr, u); });
  }

  Matrix transposed_times(const Matrix& w) const override {
    return map_columns(w, count(), [this](const Interleaved& in) { return to_rows(in); });
  }

  /// F Z Z' F W for F = diag(factors), in one pass over the nonzeros.
  Matrix scatter_times(const Vector& factors, const Matrix& w) const {
    return map_columns(w, features(), [&](const Interleaved& in) {
      in.scale_rows(factors);
      Interleaved out = to_features(&in, offsets_times(in));
      out.scale_rows(factors);
      return out;
    });
  }

  /// Z' F^2 Z V
  Matrix gram_times(const Vector& factors, const Matrix& v) const {
    return map_columns(v, count(), [&](const Interleaved& u) {
      const Interleaved between = to_features(nullptr, u);
      for (Index j = 0; j < features(); ++j) between.row(j) = between.row(j) * factors(j) * factors(j);
      return to_rows(between);
    });
  }

  /// `roots` must be the same within each class, so that its rows of S sum to their weight times the offset.
  Vector squares(const Vector& roots) const override {
    Vector sum = filled(features(), 0);
    stored_rows().for_each_entry([&](Index i, Index j, double value) { sum(j) += square(roots(i) * value); });
    Vector weights = filled(offsets_.cols(), 0);
    for (Index i = 0; i < count(); ++i) weights(code(i)) += square(roots(i) * roots_(i));
    for (Index j = 0; j < features(); ++j) {
      for (Index k = 0; k < weights.size(); ++k) sum(j) -= weights(k) * square(offsets_(j, k));
      sum(j) = larger(sum(j), 0.0);
    }
    return sum;
  }

  /// Z' D Z for D = diag(factors)^2. With Y = Z' D M and Q = M' D M, it is S D S' - Y R' - R Y' - R Q R'.
  Matrix gram(const Vector& factors) const override {
    Matrix result = uncentered_gram(factors);
    const Matrix scaled = scale_rows(offsets_, factors);
    const Matrix y = transposed_times(scale_rows(scaled, factors));
    const Matrix q = inner(scaled, scaled);
    for (Index b = 0; b < count(); ++b) {
      for (Index a = b; a < count(); ++a) {
        result(a, b) -=
            roots_(b) * y(a, code(b)) + roots_(a) * (y(b, code(a)) + roots_(b) * q(code(a), code(b)));
      }
    }
    mirror_lower(result);
    return result;
  }

  std::shared_ptr<const ResidualOperator> masked(const Matrix& mask,
                                                 const std::vector<Index>& /*codes*/) const override {
    auto result = std::make_shared<SparseResiduals>(*this);
    scale_each(result->offsets_, mask);
    const auto mask_values = [&](const auto& columns) {
      for (Index i = 0; i < count(); ++i) {
        for (Index k = at(starts_, i); k < at(starts_, i + 1); ++k)
          at(result->values_, k) *= mask(static_cast<Index>(at(columns, k)), code(i));
      }
    };
    std::visit(mask_values, columns_);
    return result;
  }

 private:
  Index code(Index i) const { return at(codes_, i); }

  template <class Column>
  Matrix copy_rows(const SparseSample& sample, GroupMeans& means, std::vector<Column>& columns) {
    const std::vector<SparsePoint> origins = sparse_origins(sample, means.groups());
    const auto most = static_cast<Index>(std::llround(sample.X.entries()) + most_fill(sample, origins));
    columns.reserve(static_cast<std::size_t>(most));
    values_.reserve(static_cast<std::size_t>(most));
    prefer_huge_pages(values_.data(), most);
    return center_rows(sample, origins, means, [&](Index, const SparseBlock& block) {
      for (Index i = 0; i < block.rows(); ++i) starts_.push_back(size_of(values_) + block.end(i));
      values_.insert(values_.end(), block.values.begin(), block.values.end());
      columns.resize(values_.size());
      std::transform(block.columns.begin(), block.columns.end(), columns.end() - size_of(block.columns),
                     [](std::uint32_t j) { return static_cast<Column>(j); });
    });
  }

  /// S
  SparseView stored_rows() const {
    const auto view_with = [this](const auto& columns) {
      const CompressedLines<double, typename std::decay_t<decltype(columns)>::value_type, Index> lines{
          starts_.data(), nullptr, columns.data(), values_.data(), count(), features()};
      return SparseView(lines, /*by_rows=*/true, epsilon<double>);
    };
    return std::visit(view_with, columns_);
  }

  /// The lower triangle of S D S', which is the sum of the outer products of the scaled columns.
  Matrix uncentered_gram(const Vector& factors) const {
    const SparseView columns = stored_rows().transposed();
    std::vector<Matrix> sums(static_cast<std::size_t>(part_count(outer_products_cost(columns))));
    for_each_part(size_of(sums), features(), [&](Index part, Index begin, Index end) {
      std::vector<Matrix> sum(1);
      sum[0] = zeros(count(), count());
      columns.middle_rows(begin, end - begin).for_each_block([&](Index first, SparseBlock& block) {
        for (Index j = 0; j < block.rows(); ++j) {
          for (Index k = block.begin(j); k < block.end(j); ++k)
            at(block.values, k) *= factors(begin + first + j);
        }
        add_outer_products(block, sum, [](Index) { return Index{0}; });
      });
      at(sums, part) = std::move(sum[0]);
    });
    return symmetric_sum(std::move(sums));
  }

  /// -R M' W
  Interleaved offsets_times(const Interleaved& w) const {
    const Interleaved by_class(offsets_.cols());
    for (Index k = 0; k < offsets_.cols(); ++k) by_class.row(k) = w.dots(offsets_.col(k));
    Interleaved result(count());
    for (Index i = 0; i < count(); ++i) result.row(i) = -roots_(i) * by_class.row(code(i));
    return result;
  }

  /// Z' W
  Interleaved to_rows(const Interleaved& w) const {
    Interleaved u = offsets_times(w);
    for_each_part(parts(), count(),
                  [&](Index, Index begin, Index end) { multiply_rows(begin, end, &w, u, nullptr); });
    return u;
  }

  /// Z U. If there is a W, S W is first added to U on the way. Each thread has a sum of its own.
  Interleaved to_features(const Interleaved* w, const Interleaved& u) const {
    std::vector<Interleaved> sums;
    for (Index part = parts(); part > 0; --part) sums.emplace_back(features());
    for_each_part(size_of(sums), count(), [&](Index part, Index begin, Index end) {
      multiply_rows(begin, end, w, u, &at(sums, part));
    });
    const Interleaved by_class(offsets_.cols());  // R' U
    for (Index i = 0; i < count(); ++i) by_class.row(code(i)) += roots_(i) * u.row(i);
    for (Index j = 0; j < features(); ++j) {
      for (Index part = 1; part < size_of(sums); ++part) sums[0].row(j) += at(sums, part).row(j);
      for (Index k = 0; k < offsets_.cols(); ++k) sums[0].row(j) -= offsets_(j, k) * by_class.row(k);
    }
    return std::move(sums[0]);
  }

  Index parts() const { return part_count(sparse_product_cost * static_cast<double>(values_.size())); }

  /// `kernel::SparseProduct` on rows [begin, end) of S.
  void multiply_rows(Index begin, Index end, const Interleaved* in, const Interleaved& u,
                     const Interleaved* out) const {
    const auto multiply_with = [&](const auto& columns) {
      kernel::run(kernel::SparseProduct<typename std::decay_t<decltype(columns)>::value_type>{
          starts_.data() + begin, columns.data(), values_.data(), end - begin,
          in != nullptr ? in->data() : nullptr, u.data(begin), out != nullptr ? out->data() : nullptr});
    };
    std::visit(multiply_with, columns_);
  }

  Vector roots_;
  std::vector<Index> codes_;
  Matrix offsets_;
  std::vector<Index> starts_;
  std::vector<double> values_;
  // Short indices, where they suffice, keep the copy of a float matrix near the size of the original.
  std::variant<std::vector<std::uint16_t>, std::vector<std::uint32_t>> columns_;
};

}  // namespace separa::detail
