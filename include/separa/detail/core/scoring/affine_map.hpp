// A model's coefficients in its own scalar type, packed for the product kernel.
#pragma once

#include <algorithm>

#include "separa/detail/core/scoring/observation.hpp"
#include "separa/detail/linalg/product.hpp"
#include "separa/kernel/one_row.hpp"

namespace separa::detail {

/// A model's value in its own scalar type, which must be able to hold it.
template <class T>
T checked_cast(double value) {
  const auto result = static_cast<T>(value);
  if (!is_finite(result)) {
    fail(ErrorCode::out_of_range, "the model holds the value ", value, ", which overflows a ",
         sizeof(T) == 4 ? "float; rescale the data or use double" : "double; rescale the data");
  }
  return result;
}

template <class Result, class Source>
Result checked_cast_all(const Source& source) {
  Result result;
  result.resize(source.rows(), source.cols());
  for (Index j = 0; j < source.cols(); ++j) {
    for (Index i = 0; i < source.rows(); ++i)
      result(i, j) = checked_cast<typename Result::Scalar>(source(i, j));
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
      : center_(checked_cast_all<VectorOf<T>>(center)), outputs_(outputs), triangular_(triangular) {
    for_each_band(0, [&](const Band& band) { layer_size_ += band.size(); });
    packed_ = allocate<VectorOf<T>>(layers * layer_size_, 1);
  }

  /// One layer. Null biases are zeros.
  AffineMap(const Vector& center, View<double> coefficients, const double* biases = nullptr,
            bool triangular = false)
      : AffineMap(center, coefficients.cols, triangular, 1) {
    const Scratch<double> moved(outputs_);  // The biases make up for rounding the center to T.
    for (Index k = 0; k < outputs_; ++k) {
      double sum = biases != nullptr ? biases[k] : 0;
      for (Index j = 0; sizeof(T) == 4 && j < center.size(); ++j) {
        sum += (static_cast<double>(center_(j)) - center(j)) * coefficients(j, k);
      }
      moved[k] = sum;
    }
    set(0, coefficients, moved.data());
  }

  /// The biases are the map's values at `center()`. Threads may set different layers at once.
  void set(Index layer, View<double> coefficients, const double* biases) {
    for_each_band(layer, [&](const Band& band) {
      pack_band(band, coefficients.block(0, band.first, band.depth - 1, band.outputs));
      for (Index k = 0; k < band.outputs; ++k) {
        *band.panels(packed_.data()).address(k, 0) = checked_cast<T>(biases[band.first + k]);
      }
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

  /// Maps every row of X. Contiguous columns are written in place, and others through a block of scratch.
  template <class Source>
  void map_rows(View<Source> X, const Output<T>& out) const {
    const bool in_place = out.row_stride == 1 && outputs_ > 0;
    for_each_block<T>(X, in_place ? 0 : outputs_, X.cols * outputs_,
                      [&](RowBlock<T, Source>& block, T* scratch) {
                        T* target = in_place ? &out(block.first(), 0) : scratch;
                        const Index stride = in_place ? out.col_stride : block.capacity();
                        block.pack(center_);
                        apply(block, block.count(), target, stride);
                        block.require_finite_results(target, outputs_, stride);
                        if (!in_place) out.write(Scores<T>{scratch, block.first(), block.count(), stride});
                      });
  }

  /// |y|^2 for one row, given as u = [1, x - center].
  T squared_norm_of(const T* u, Index layer) const {
    T sum = 0;
    for_each_band(layer, [&](const Band& band) {
      sum += kernel::run(
          kernel::SquaredProduct<T>{band.panels(packed_.data()), u, band.outputs, band.depth, triangular_});
    });
    return sum;
  }

  /// The same for a short row, of a square map or less, which is then one panel. The row is centered here.
  template <class Source, int Size>
  SEPARA_INLINE T squared_norm_at(Observation<Source, Size> x, const T* center, Index layer) const {
    using Column = Eigen::Map<const Eigen::Array<T, Size, 1>>;
    const T* panel = packed_.data() + layer * layer_size_;
    Eigen::Array<T, Size, 1> y = Column(panel);
    SEPARA_UNROLL
    for (Index j = 0; j < Size; ++j)
      y += Column(panel + (1 + j) * height) * (x.template as<T>(j) - center[j]);
    for (Index i = outputs_; i < Size; ++i) y(i) = 0;
    return y.square().sum();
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
    const Index step = triangular_ ? kernel::band_width : outputs_;
    for (Index first = 0, offset = layer * layer_size_; first < outputs_; first += step) {
      const Index end = smaller(first + step, outputs_);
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
    checked_cast_all<MatrixOf<T>>(matrix_of(coefficients));  // Names the value.
  }

  VectorOf<T> center_;
  VectorOf<T> packed_;  // Each band's panels of [bias, coefficients'].
  Index layer_size_ = 0;
  Index outputs_ = 0;
  bool triangular_ = false;
};

}  // namespace separa::detail
