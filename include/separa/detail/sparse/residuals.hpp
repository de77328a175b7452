// Sparse rows less their class means, as a linear operator in the memory of their nonzeros.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "separa/detail/covariance/residual_operator.hpp"
#include "separa/detail/sparse/centering.hpp"
#include "separa/detail/sparse/interleaved.hpp"
#include "separa/detail/sparse/outer_products.hpp"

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
    SparseCentering centering(sample, means.groups());
    const auto most = static_cast<std::size_t>(std::llround(sample.X.entries()) + centering.most_fill());
    values_.reserve(most);
    prefer_huge_pages(values_.data(), static_cast<Index>(most));
    if (means.features() <= std::numeric_limits<std::uint16_t>::max()) {
      squares = copy_rows(std::move(centering), means, short_columns_);
    } else {
      squares = copy_rows(std::move(centering), means, long_columns_);
    }
    offsets_ = centered ? means.offsets : Matrix(-means.origins);
  }

  Index features() const override { return offsets_.rows(); }
  Index count() const override { return roots_.size(); }

  Matrix times(const Matrix& v) const override { return product(nullptr, &v, true); }
  Matrix transposed_times(const Matrix& w) const override { return product(&w, nullptr, false); }
  /// Z Z' W, in one pass over the nonzeros.
  Matrix scatter_times(const Matrix& w) const { return product(&w, nullptr, true); }

  /// `roots` must be the same within each class, so that its rows of S sum to their weight times the offset.
  Vector squares(const Vector& roots) const override {
    Vector sum = filled(features(), 0);
    stored_rows().for_each_block([&](Index first, const SparseBlock& block) {
      for (Index i = 0; i < block.rows(); ++i) {
        for (Index k = block.begin(i); k < block.end(i); ++k) {
          sum(block.column(k)) += square(roots(first + i) * block.value(k));
        }
      }
    });
    Vector weights = filled(offsets_.cols(), 0);
    for (Index i = 0; i < count(); ++i) weights(code(i)) += square(roots(i) * roots_(i));
    for (Index j = 0; j < features(); ++j) {
      for (Index k = 0; k < weights.size(); ++k) sum(j) -= weights(k) * square(offsets_(j, k));
      sum(j) = std::max(sum(j), 0.0);
    }
    return sum;
  }

  /// Z' D Z for D = diag(factors)^2. With Y = Z' D M and Q = M' D M, it is S D S' - Y R' - R Y' - R Q R'.
  Matrix gram(const Vector& factors) const {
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

 private:
  Index code(Index i) const { return at(codes_, i); }

  template <class Column>
  Matrix copy_rows(SparseCentering&& centering, GroupMeans& means, std::vector<Column>& columns) {
    columns.reserve(values_.capacity());
    return std::move(centering).run(means, [&](Index, const SparseBlock& block) {
      for (Index i = 0; i < block.rows(); ++i) starts_.push_back(size_of(values_) + block.end(i));
      values_.insert(values_.end(), block.values.begin(), block.values.end());
      columns.resize(values_.size());
      std::transform(block.columns.begin(), block.columns.end(), columns.end() - size_of(block.columns),
                     [](std::uint32_t j) { return static_cast<Column>(j); });
    });
  }

  /// Calls `visit(lines)` on S.
  template <class Visit>
  auto with_lines(const Visit& visit) const {
    const auto with = [&](const auto* columns) {
      using Column = std::decay_t<decltype(*columns)>;
      return visit(CompressedLines<double, Column, Index>{starts_.data(), nullptr, columns, values_.data(),
                                                          features()});
    };
    return long_columns_.empty() ? with(short_columns_.data()) : with(long_columns_.data());
  }

  SparseView stored_rows() const {
    return with_lines([this](const auto& lines) {
      return SparseView(lines, count(), features(), true, size_of(values_), epsilon<double>);
    });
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

  /// U, which is Z' W if W is given and otherwise V; or, if `to_features`, Z U.
  Matrix product(const Matrix* w, const Matrix* v, bool to_features) const {
    const Index vectors = (w != nullptr ? w : v)->cols();
    if (to_features)
      require_room(1, features(), vectors, "drop rare columns, or reduce the data with fit_pca");
    Matrix result = zeros(to_features ? features() : count(), vectors);
    const Matrix along_offsets = w != nullptr ? inner(offsets_, *w) : Matrix();  // M' W
    Matrix class_sums = zeros(offsets_.cols(), vectors);                         // R' U
    for (Index first = 0; first < vectors; first += sparse_width) {
      const Interleaved u = v != nullptr ? Interleaved(view(*v), first) : Interleaved(count());
      if (w != nullptr) {
        const Interleaved shifts(view(along_offsets), first);
        for (Index i = 0; i < count(); ++i) add_row(u.row(i), -roots_(i), shifts.row(code(i)));
      }
      const Interleaved in = w != nullptr ? Interleaved(view(*w), first) : Interleaved(0);
      multiply_nonzeros(w != nullptr ? in.row(0) : nullptr, u, to_features ? &result : nullptr, first);
      if (to_features) {
        const Interleaved sums(offsets_.cols());
        for (Index i = 0; i < count(); ++i) add_row(sums.row(code(i)), roots_(i), u.row(i));
        sums.add_to(class_sums, first);
      } else {
        u.add_to(result, first);
      }
    }
    if (to_features)
      multiply_into(result.data(), features(), view(offsets_), view(class_sums), Store::add, -1);
    return result;
  }

  static void add_row(double* to, double factor, const double* from) {
    VectorOf<double, sparse_width>::Map(to) += factor * VectorOf<double, sparse_width>::Map(from);
  }

  /// `kernel::SparseProduct` on threads, each of which has an Out of its own. They are added to `out`.
  void multiply_nonzeros(const double* in, const Interleaved& u, Matrix* out, Index first) const {
    const Index parts = part_count(kernel::sparse_product_cost * static_cast<double>(values_.size()));
    std::vector<std::optional<Interleaved>> sums(static_cast<std::size_t>(parts));
    for_each_part(parts, count(), [&](Index part, Index begin, Index end) {
      double* sum = out != nullptr ? at(sums, part).emplace(features()).row(0) : nullptr;
      with_lines([&](const auto& lines) {
        using Column = std::decay_t<decltype(*lines.inner)>;
        kernel::run(kernel::SparseProduct<Column>{lines.starts + begin, lines.inner, lines.values,
                                                  end - begin, in, u.row(begin), sum});
      });
    });
    for (const std::optional<Interleaved>& sum : sums) {
      if (sum) sum->add_to(*out, first);
    }
  }

  Vector roots_;
  std::vector<Index> codes_;
  Matrix offsets_;
  std::vector<Index> starts_;
  std::vector<double> values_;
  // One of these is used. Short indices keep the copy of a float matrix near the size of the original.
  std::vector<std::uint16_t> short_columns_;
  std::vector<std::uint32_t> long_columns_;
};

}  // namespace separa::detail
