// Products with a matrix of many rows and few columns that is never stored whole.
#pragma once

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "separa/detail/linalg/product.hpp"

namespace separa::detail {

/// A column-major matrix in a reusable buffer. Its columns start an odd number of whole cache lines apart, so
/// that no vector straddles two lines and the columns do not compete for the same cache sets.
struct Aligned {
  static constexpr Index line = kernel::panel_height<double>;

  Index rows;
  Index cols;
  Index stride;
  double* data;

  Aligned(Matrix& buffer, Index height, Index width)
      : rows(height), cols(width), stride((kernel::round_up(height, line) / line | 1) * line) {
    if (buffer.size() < stride * cols + line) buffer.resize(stride * cols + line, 1);
    data = on_cache_line(buffer.data());
  }

  View<double> view() const { return kernel::make_view<double>(data, rows, cols, 1, stride); }
};

/// A matrix that exists only a strip of rows at a time.
struct Strips {
  struct Buffers {
    Matrix input;
    Matrix strip;
    /// For the products to prefetch: what the next strip is made from, and then any copy that it will fill.
    std::vector<kernel::Lookahead> next{kernel::Lookahead()};

    template <class T>
    void expect_input(View<T> block) {
      next.assign(1, kernel::Lookahead(block));
    }

    void expect_copy(View<double> block) {
      if (block.rows > 0) next.emplace_back(block);
    }
  };
  Index rows;
  Index cols;
  /// Makes rows [first, first + count), using the buffers if it must.
  std::function<View<double>(Index first, Index count, Buffers& buffers)> make;
  Index threads = part_count(static_cast<double>(rows * cols) * static_cast<double>(cols));

  Index parts() const { return threads; }

  /// Calls `visit(part, first, strip, buffers)` on every strip.
  void for_each(const std::function<void(Index, Index, View<double>, Buffers&)>& visit) const {
    for_each_part(parts(), rows, [&](Index part, Index begin, Index end) {
      Buffers buffers;
      const Index height = kernel::strip_height(cols);
      for (Index first = begin; first < end; first += height) {
        visit(part, first, make(first, smaller(height, end - first), buffers), buffers);
      }
    });
  }

  /// This matrix times `right`. Both must outlive the result.
  Strips times(const Matrix& right) const {
    return {rows, right.cols(), [this, &right](Index first, Index count, Buffers& buffers) {
              buffers.strip = multiply(make(first, count, buffers), view(right));
              return view(buffers.strip);
            }};
  }

  /// This matrix times `right`, whole.
  template <class T>
  MatrixOf<T> product(const Matrix& right) const {
    auto result = allocate<MatrixOf<T>>(rows, right.cols());
    const PanelScratch<double> packed(right.cols(), cols);
    pack(view(right).transposed(), packed.panels());
    for_each([&](Index, Index first, View<double> strip, Buffers& buffers) {
      const PanelScratch<double> left(strip.rows, cols);
      pack(strip, left.panels());
      const auto multiply_to = [&](double* out, Index stride) {
        run_product<double, double>({left.panels(), packed.panels(), strip.rows, right.cols(), cols, out,
                                     stride, Store::assign, Shape::full, 1, buffers.next.data()});
      };
      if constexpr (std::is_same_v<T, double>) {
        multiply_to(&result(first, 0), rows);
      } else {
        Matrix exact(strip.rows, right.cols());
        multiply_to(exact.data(), strip.rows);
        for (Index j = 0; j < exact.cols(); ++j) {
          for (Index i = 0; i < exact.rows(); ++i) result(first + i, j) = static_cast<T>(exact(i, j));
        }
      }
    });
    return result;
  }

  /// A' A
  Matrix gram() const {
    std::vector<Matrix> sums(static_cast<std::size_t>(parts()));
    for (Matrix& sum : sums) sum = zeros(cols, cols);
    for_each([&](Index part, Index, View<double> strip, Buffers& buffers) {
      // A product prefetches one block, so the strip is cut into as many pieces as there are blocks.
      const Index pieces = size_of(buffers.next);
      for (Index piece = 0; piece < pieces; ++piece) {
        const Index first = strip.rows * piece / pieces;
        const View<double> terms = strip.middle_rows(first, strip.rows * (piece + 1) / pieces - first);
        rank_update(at(sums, part).data(), cols, terms.transposed(), 1,
                    &at(buffers.next, pieces - 1 - piece));
      }
    });
    return symmetric_sum(std::move(sums));
  }
};

}  // namespace separa::detail
