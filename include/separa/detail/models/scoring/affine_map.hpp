// A model's coefficients in its own scalar type, packed for the product kernel.
#pragma once

#include <algorithm>

#include "separa/detail/models/scoring/row_block.hpp"

namespace separa::detail {

/// A model's value in its own scalar type, which must be able to hold it.
template <class T>
T narrow(double value) {
  const auto result = static_cast<T>(value);
  if (!is_finite(result)) {
    fail(ErrorCode::out_of_range, "the model holds the value ", value, ", which overflows a ",
         sizeof(T) == 4 ? "float; rescale the data or use double" : "double; rescale the data");
  }
  return result;
}

template <class Result, class Source>
Result narrow_all(const Source& source) {
  Result result;
  result.resize(source.rows(), source.cols());
  for (Index j = 0; j < source.cols(); ++j) {
    for (Index i = 0; i < source.rows(); ++i) result(i, j) = narrow<typename Result::Scalar>(source(i, j));
  }
  return result;
}

/// y_k = biases_k + sum_j coefficients(j, k) (x_j - center_j). Centering first keeps the digits of offset
/// data. Several maps of one shape, the layers, can share a center.
template <class T>
class AffineMap {
 public:
  AffineMap() = default;

  /// Every layer must then be `set`. `triangular` promises that coefficients(j, k) is 0 for
  /// j > k + inputs - outputs.
  AffineMap(const Vector& center, Index outputs, bool triangular, Index layers)
      : center_(narrow_all<VectorOf<T>>(center)), outputs_(outputs), triangular_(triangular) {
    for_each_band(0, [&](const Band& band) { layer_size_ += band.size(); });
    packed_ = PagedArray<T>(layers * layer_size_);
  }

  /// One layer.
  AffineMap(const Vector& center, View<double> coefficients, const double* biases = nullptr,
            bool triangular = false)
      : AffineMap(center, coefficients.cols, triangular, 1) {
    set(0, center, coefficients, biases);
  }

  /// Null biases are zeros. Threads may set different layers at once.
  void set(Index layer, const Vector& center, View<double> coefficients, const double* biases) {
    for_each_band(layer, [&](const Band& band) {
      pack_band(band, coefficients.block(0, band.first, band.depth - 1, band.outputs));
      set_biases(band, biases, center);
    });
  }

  bool empty() const { return outputs_ == 0; }
  const VectorOf<T>& center() const { return center_; }

  /// Maps the first `rows` rows of a block that is packed about this map's center. With
  /// `Store::add_squares` the stride must be 0.
  template <class Block>
  void apply(Block& block, Index rows, T* out, Index stride, Store mode = Store::assign, T alpha = 1,
             Index layer = 0) const {
    for_each_band(layer, [&](const Band& band) {
      run_product<T, T>({block.panels(), band.panels(packed_.data()), rows, band.outputs, band.depth,
                         out + band.first * stride, stride, mode, triangular_ ? Shape::lower_b : Shape::full,
                         alpha, block.next(), true});
    });
  }

  /// Maps every row of X.
  template <class Result = MatrixOf<T>, class Source>
  Result map_rows(View<Source> X) const {
    require_width(X.rows, X.cols, center_.size());
    auto result = allocate<Result>(X.rows, outputs_);
    for_each_block<T>(X, 0, X.cols * outputs_, [&](RowBlock<T, Source>& block, T*) {
      T* out = outputs_ > 0 ? result.data() + block.first() : nullptr;
      block.pack(center_);
      apply(block, block.count(), out, X.rows);
      block.require_finite_results(out, outputs_, X.rows);
    });
    return result;
  }

 private:
  static constexpr Index height = kernel::panel_height<T>;

  /// Consecutive outputs, stored only as deep as the last one needs. That halves a triangular map.
  struct Band {
    Index first;
    Index outputs;
    Index depth;
    Index offset;

    Index size() const { return kernel::Panels<T>::size_for(outputs, depth); }
    template <class Entry>
    kernel::Panels<Entry> panels(Entry* storage) const {
      return {storage + offset, kernel::Panels<T>::stride_for(depth)};
    }
  };

  /// How many inputs output k depends on.
  Index reach(Index k) const { return center_.size() - (triangular_ ? outputs_ - 1 - k : 0); }

  template <class Visit>
  void for_each_band(Index layer, const Visit& visit) const {
    const Index step = triangular_ ? 64 : outputs_;
    for (Index first = 0, offset = layer * layer_size_; first < outputs_; first += step) {
      const Index end = std::min(first + step, outputs_);
      const Band band{first, end - first, reach(end - 1) + 1, offset};
      visit(band);
      offset += band.size();
    }
  }

  /// Leaves zeros for the biases.
  void pack_band(const Band& band, View<double> coefficients) {
    const kernel::Panels<T> panels = band.panels(packed_.data());
    pack(coefficients.transposed(), panels.from_col(1));
    const Index strips = (band.outputs + height - 1) / height;
    for (Index s = 0; s < strips; ++s) std::fill_n(panels.address(s * height, 0), height, T(0));
    if (kernel::run(kernel::AllFinite<T>{panels.data, band.depth * height, strips, panels.stride})) return;
    narrow_all<MatrixOf<T>>(matrix_of(coefficients));  // Names the value.
  }

  /// The biases also make up for rounding the center to T.
  void set_biases(const Band& band, const double* biases, const Vector& center) {
    for (Index k = 0; k < band.outputs; k += height) {
      T* strip = band.panels(packed_.data()).address(k, 0);
      double sums[height] = {};
      if (biases != nullptr) std::copy_n(biases + band.first + k, std::min(height, band.outputs - k), sums);
      for (Index j = 1; sizeof(T) == 4 && j < band.depth; ++j) {
        const double rounding = static_cast<double>(center_(j - 1)) - center(j - 1);
        SEPARA_UNROLL
        for (Index lane = 0; lane < height; ++lane) {
          sums[lane] += rounding * static_cast<double>(strip[j * height + lane]);
        }
      }
      for (Index lane = 0; lane < height; ++lane) strip[lane] = narrow<T>(sums[lane]);
    }
  }

  VectorOf<T> center_;
  PagedArray<T> packed_;  // Each band's panels of [bias, coefficients'].
  Index layer_size_ = 0;
  Index outputs_ = 0;
  bool triangular_ = false;
};

}  // namespace separa::detail
